-- The stable SQL interface, alike on SQLite and PostgreSQL. docs/queries.md describes each view.

-- Every alert as it stood from valid_from up to, but not on, valid_until.
CREATE VIEW alert_history AS
SELECT
    alert_id, bank_id, bank_name, kind, severity, status, opened_on,
    closed_on, closed_as, review_on, reason, period, assignee,
    CASE WHEN status = 'snoozed' THEN snoozed_until END AS snoozed_until,
    touched_on, valid_from, valid_until
FROM alert_states;

-- Every alert as it stands now.
CREATE VIEW alerts_now AS
SELECT
    alert_id, bank_id, bank_name, kind, severity, status, opened_on,
    closed_on, closed_as, review_on, reason, period, assignee,
    CASE WHEN status = 'snoozed' THEN snoozed_until END AS snoozed_until,
    touched_on
FROM alert_states
WHERE valid_until = '9999-12-31';

-- Everything that a run or a person did to an alert. The actor is null where a run did it.
CREATE VIEW alert_timeline AS
SELECT
    e.event_id, e.happened_on, e.recorded_at, a.bank_id, a.bank_name, a.alert_id, a.kind,
    e.action, e.actor, e.severity, e.assignee, e.closed_as, e.reason, e.note, e.run_id
FROM alert_events e
JOIN alerts a ON a.alert_id = e.alert_id;

-- Every score that a run recorded.
CREATE VIEW score_history AS
SELECT
    r.assessment_id, r.as_of, r.model_id, s.bank_id, s.bank_name, s.period,
    s.mda, s.logit, s.probit, s.mda_flag, s.logit_flag, s.probit_flag, s.flagged,
    s.score, s.probability, s.rank, s.unscorable, s.peer_group, s.examiner, s.region
FROM scores s
JOIN assessments r ON r.assessment_id = s.assessment_id;

-- One row for each bank that is on alert now.
CREATE VIEW watch_list AS
SELECT
    w.bank_id, b.bank_name,
    CASE w.level WHEN 2 THEN 'critical' WHEN 1 THEN 'high' ELSE 'watch' END AS severity,
    w.level, w.since, w.alerts, s.rank, s.probability, s.examiner, s.region
FROM (
    SELECT
        bank_id, min(opened_on) AS since, count(*) AS alerts,
        max(CASE severity WHEN 'critical' THEN 2 WHEN 'high' THEN 1 ELSE 0 END) AS level
    FROM alerts
    WHERE closed_on IS NULL
    GROUP BY bank_id
) w
JOIN banks b ON b.bank_id = w.bank_id
LEFT JOIN scores s
    ON s.bank_id = w.bank_id AND s.assessment_id = (SELECT max(assessment_id) FROM assessments);
