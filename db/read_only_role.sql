-- A PostgreSQL role that can read the documented views and nothing else. Run this as the database's
-- owner, after `ews init`, then: GRANT ews_reader TO some_login;
DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'ews_reader') THEN
        CREATE ROLE ews_reader NOLOGIN;
    END IF;
END
$$;

GRANT SELECT ON alerts_now, alert_history, alert_timeline, score_history, watch_list, measures_now
    TO ews_reader;
