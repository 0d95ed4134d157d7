-- Which alerts has nobody touched since a given day, such as thirty days ago?
SELECT alert_id, bank_id, bank_name, kind, severity, opened_on, touched_on, assignee
FROM alerts_now
WHERE status <> 'closed' AND coalesce(touched_on, opened_on) <= :day
ORDER BY coalesce(touched_on, opened_on), alert_id;
