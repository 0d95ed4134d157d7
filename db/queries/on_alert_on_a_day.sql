-- Who was on alert on a given day, and why?
SELECT alert_id, bank_id, bank_name, kind, severity, status, opened_on, reason
FROM alert_history
WHERE valid_from <= :day AND valid_until > :day AND status <> 'closed'
ORDER BY bank_id, alert_id;
