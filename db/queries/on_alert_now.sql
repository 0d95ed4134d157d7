-- Who is on alert now? Worst first.
SELECT bank_id, bank_name, severity, since, alerts, rank
FROM watch_list
ORDER BY level DESC, coalesce(systemic, FALSE) DESC, rank NULLS LAST, bank_id;
