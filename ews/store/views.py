"""The stable SQL interface, made of the same queries that answer the shell and the pages."""

from datetime import date

import sqlalchemy as sa
from sqlalchemy.schema import CreateView

from ews.domain.alerts import BANK_FACTS, EVENT_COLUMNS, AlertFilter
from ews.store.alert_queries import (
    alert_history,
    alert_timeline,
    banks_on_alert,
    matching,
    only,
)
from ews.store.bank_facts import Query
from ews.store.database import Connection
from ews.store.measures import measures_now
from ews.store.tables.alerts import alert_states
from ews.store.tables.runs import SCORE_COLUMNS, assessments, counts, score_ranks, score_versions

OF_AN_ALERT = (
    "alert_id", "bank_id", "bank_name", "kind", "severity", "status", "opened_on", "closed_on",
    "closed_as", "review_on", "reason", "period", "assignee", "snoozed_until", "touched_on",
)  # fmt: skip
OF_A_SCORE = (
    "bank_id", "bank_name", "period", "mda", "logit", "probit", "mda_flag", "logit_flag",
    "probit_flag", "flagged", "score", "probability", "rank", "unscorable", "peer_group",
    "examiner", "region",
)  # fmt: skip
OF_A_WATCHED_BANK = (
    *("bank_id", "bank_name", "severity", "level", "since", "alerts"),
    *(name for name in BANK_FACTS if name != "score"),
)
SAME_VERSION = score_versions.c.version_id == score_ranks.c.version_id


def _views(connection: Connection) -> dict[str, Query]:
    """Each is after those that it reads. docs/reference/python-and-sql.md describes them."""
    return {
        "scores": _scores(connection),
        "alerts_now": only(alert_history, OF_AN_ALERT).where(
            alert_states.c.valid_until == date.max
        ),
        "alert_history": only(alert_history, (*OF_AN_ALERT, "valid_from", "valid_until")),
        "alert_timeline": only(alert_timeline, EVENT_COLUMNS),
        "score_history": sa.select(
            *assessments.c["assessment_id", "as_of", "model_id"],
            *(SCORE_COLUMNS[name] for name in OF_A_SCORE),
        )
        .select_from(assessments.join(score_ranks).join(score_versions, SAME_VERSION))
        .where(counts(assessments.c.assessment_id)),
        "measures_now": measures_now(),
        "watch_list": sa.select(*banks_on_alert(matching(AlertFilter())).c[OF_A_WATCHED_BANK]),
    }


def _scores(connection: Connection) -> Query:
    if _is_postgresql(connection):
        return sa.select(*SCORE_COLUMNS.values()).join_from(score_ranks, score_versions)
    # To outer-join a view that is itself a join, SQLite would first copy out every row of it.
    return sa.select(
        *(
            column
            if column.table is score_ranks
            else sa.select(column).where(SAME_VERSION).scalar_subquery().label(name)
            for name, column in SCORE_COLUMNS.items()
        )
    )


def create_views(connection: Connection) -> None:
    for name, query in _views(connection).items():
        connection.execute(CreateView(query, name, or_replace=_is_postgresql(connection)))


def detach_views(connection: Connection) -> None:
    """Leave the tables free to change, until `create_views`.

    PostgreSQL drops no view that a user's own view reads, and a dropped one loses its grants.
    So there each view keeps its columns, and reads nothing.
    """
    if not _is_postgresql(connection):
        drop_views(connection)
        return
    inspector = sa.inspect(connection)
    for name in _stored_views(connection):
        columns = inspector.get_columns(name)
        blanks = (sa.cast(sa.null(), each["type"]).label(each["name"]) for each in columns)
        connection.execute(CreateView(sa.select(*blanks), name, or_replace=True))


def drop_views(connection: Connection) -> None:
    for name in reversed(_stored_views(connection)):
        connection.exec_driver_sql(f"DROP VIEW {name}")


def _stored_views(connection: Connection) -> list[str]:
    stored = sa.inspect(connection).get_view_names()
    return [name for name in _views(connection) if name in stored]


def _is_postgresql(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"
