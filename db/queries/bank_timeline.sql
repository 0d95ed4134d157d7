-- When did we first warn about this bank, and who did what about it?
SELECT happened_on, alert_id, kind, action, severity, actor, reason, note
FROM alert_timeline
WHERE bank_id = :bank_id
ORDER BY happened_on, event_id;
