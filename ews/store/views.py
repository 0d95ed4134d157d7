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
from ews.store.tables.runs import assessments, counts, scores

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


def _views() -> dict[str, Query]:
    """docs/queries.md describes each."""
    return {
        "alerts_now": only(alert_history, OF_AN_ALERT).where(
            alert_states.c.valid_until == date.max
        ),
        "alert_history": only(alert_history, (*OF_AN_ALERT, "valid_from", "valid_until")),
        "alert_timeline": only(alert_timeline, EVENT_COLUMNS),
        "score_history": sa.select(
            *assessments.c["assessment_id", "as_of", "model_id"], *scores.c[OF_A_SCORE]
        )
        .join_from(scores, assessments)
        .where(counts(assessments.c.assessment_id)),
        "measures_now": measures_now(),
        "watch_list": sa.select(*banks_on_alert(matching(AlertFilter())).c[OF_A_WATCHED_BANK]),
    }


def create_views(connection: Connection) -> None:
    for name, query in _views().items():
        connection.execute(CreateView(query, name, or_replace=are_replaced_in_place(connection)))


def are_replaced_in_place(connection: Connection) -> bool:
    """PostgreSQL drops no view that a user's own view reads, and a dropped one loses its grants."""
    return connection.dialect.name == "postgresql"


def drop_views(connection: Connection) -> None:
    for name in _views():
        connection.exec_driver_sql(f"DROP VIEW IF EXISTS {name}")
