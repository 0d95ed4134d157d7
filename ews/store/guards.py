"""Triggers that keep the record permanent, and its second copies true to it."""

from collections.abc import Iterator
from contextlib import contextmanager

from ews.store.database import Connection
from ews.store.tables.base import in_step

PERMANENT = (
    "later_supplies", "repeats", "voided_filings", "withdrawals", "assessments", "score_ranks",
    "score_versions", "assessment_parts", "departures", "measure_checks",
)  # fmt: skip
# Voiding a run puts right the days in these.
DATED = ("filings", "load_periods", "alert_events", "assignments", "measure_revisions")
# Nobody may make these changes.
REFUSED = (
    *((change, table) for table in PERMANENT for change in ("update", "delete")),
    *(("delete", table) for table in (*DATED, "alerts")),
    ("update", "filing_blocks"),
)
# What repeats the events and the filings changes only along with them.
ONLY_IN_STEP = (
    *(("update", table) for table in (*DATED, "alerts", "alert_states")),
    ("update of loaded_on", "loads"),
    ("delete", "alert_states"),
    ("delete", "filing_blocks"),
)
REFUSAL = "'This record is permanent.'"
NOT_IN_STEP = f"NOT EXISTS (SELECT 1 FROM {in_step.name})"


@contextmanager
def keeping_in_step(connection: Connection) -> Iterator[None]:
    """Let this transaction, which no other can see into, bring a second copy up to date."""
    connection.execute(in_step.insert().values(held=True))
    yield
    connection.execute(in_step.delete())


def create_guards(connection: Connection) -> None:
    is_postgresql = connection.dialect.name == "postgresql"
    for function, changes, condition in (
        ("refuse_change", REFUSED, "1 = 1"),
        ("refuse_change_out_of_step", ONLY_IN_STEP, NOT_IN_STEP),
    ):
        action = f"WHEN {condition} BEGIN SELECT RAISE(ABORT, {REFUSAL}); END"
        if is_postgresql:
            action = f"EXECUTE FUNCTION {function}()"
            connection.exec_driver_sql(
                f"CREATE FUNCTION {function}() RETURNS trigger LANGUAGE plpgsql"
                " SET search_path FROM CURRENT AS $$ BEGIN"
                f" IF {condition} THEN RAISE EXCEPTION {REFUSAL}; END IF;"
                " RETURN coalesce(NEW, OLD); END $$"
            )
        for change, table in changes:
            connection.exec_driver_sql(
                f"CREATE TRIGGER {_name(change, table)} BEFORE {change} ON {table}"
                f" FOR EACH ROW {action}"
            )
    for table in (
        dict.fromkeys(table for _, table in (*REFUSED, *ONLY_IN_STEP)) if is_postgresql else ()
    ):
        connection.exec_driver_sql(
            f"CREATE TRIGGER no_truncate_{table} BEFORE TRUNCATE ON {table}"
            " EXECUTE FUNCTION refuse_change()"
        )


def drop_guards(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        functions = "refuse_change, refuse_change_out_of_step"
        connection.exec_driver_sql(f"DROP FUNCTION IF EXISTS {functions} CASCADE")
        return
    for change, table in (*REFUSED, *ONLY_IN_STEP):
        connection.exec_driver_sql(f"DROP TRIGGER IF EXISTS {_name(change, table)}")


def _name(change: str, table: str) -> str:
    return f"no_{change.split()[0]}_{table}"
