-- The stable SQL interface, alike on SQLite and PostgreSQL. docs/queries.md describes each view.

-- Every alert as it stands now.
CREATE VIEW alerts_now AS
SELECT
    a.alert_id, a.bank_id, a.bank_name, a.kind, a.severity, a.status, a.opened_on,
    a.closed_on, a.closed_as, a.review_on, a.reason, a.period, a.assignee,
    CASE WHEN a.status = 'snoozed' THEN a.snoozed_until END AS snoozed_until,
    (SELECT max(e.happened_on) FROM alert_events e
     WHERE e.alert_id = a.alert_id AND e.actor IS NOT NULL) AS touched_on
FROM alerts a;

-- Every alert as it stood from valid_from up to, but not on, valid_until.
-- An event holds only the fields that it set, so each field is the latest one set by that day.
CREATE VIEW alert_history AS
SELECT
    alert_id, bank_id, bank_name, kind, severity, status, opened_on,
    closed_on, closed_as, review_on, reason, period, assignee,
    CASE WHEN status = 'snoozed' THEN snoozed_until END AS snoozed_until,
    touched_on, valid_from, valid_until
FROM (
    SELECT
        a.alert_id, a.bank_id, a.kind, a.opened_on,
        CASE WHEN a.closed_on <= d.happened_on THEN a.closed_on END AS closed_on,
        CASE WHEN a.closed_on <= d.happened_on THEN a.closed_as END AS closed_as,
        CASE WHEN a.closed_on <= d.happened_on THEN a.review_on END AS review_on,
        (SELECT e.bank_name FROM alert_events e
         WHERE e.alert_id = a.alert_id AND e.happened_on <= d.happened_on
           AND e.bank_name IS NOT NULL ORDER BY e.event_id DESC LIMIT 1) AS bank_name,
        (SELECT e.severity FROM alert_events e
         WHERE e.alert_id = a.alert_id AND e.happened_on <= d.happened_on
           AND e.severity IS NOT NULL ORDER BY e.event_id DESC LIMIT 1) AS severity,
        (SELECT e.status FROM alert_events e
         WHERE e.alert_id = a.alert_id AND e.happened_on <= d.happened_on
           AND e.status IS NOT NULL ORDER BY e.event_id DESC LIMIT 1) AS status,
        (SELECT e.reason FROM alert_events e
         WHERE e.alert_id = a.alert_id AND e.happened_on <= d.happened_on
           AND e.reason IS NOT NULL ORDER BY e.event_id DESC LIMIT 1) AS reason,
        (SELECT e.period FROM alert_events e
         WHERE e.alert_id = a.alert_id AND e.happened_on <= d.happened_on
           AND e.period IS NOT NULL ORDER BY e.event_id DESC LIMIT 1) AS period,
        (SELECT e.assignee FROM alert_events e
         WHERE e.alert_id = a.alert_id AND e.happened_on <= d.happened_on
           AND e.assignee IS NOT NULL ORDER BY e.event_id DESC LIMIT 1) AS assignee,
        (SELECT e.snoozed_until FROM alert_events e
         WHERE e.alert_id = a.alert_id AND e.happened_on <= d.happened_on
           AND e.snoozed_until IS NOT NULL ORDER BY e.event_id DESC LIMIT 1) AS snoozed_until,
        (SELECT max(e.happened_on) FROM alert_events e
         WHERE e.alert_id = a.alert_id AND e.happened_on <= d.happened_on
           AND e.actor IS NOT NULL) AS touched_on,
        d.happened_on AS valid_from,
        coalesce(
            (SELECT min(e.happened_on) FROM alert_events e
             WHERE e.alert_id = a.alert_id AND e.happened_on > d.happened_on),
            '9999-12-31'
        ) AS valid_until
    FROM alerts a
    JOIN alert_events d ON d.alert_id = a.alert_id
    WHERE NOT EXISTS (
        SELECT 1 FROM alert_events e
        WHERE e.alert_id = d.alert_id AND e.happened_on = d.happened_on AND e.event_id > d.event_id
    )
) days;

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
