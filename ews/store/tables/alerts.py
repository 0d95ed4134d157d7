"""Alerts and the append-only record of what happened to them."""

import sqlalchemy as sa

from ews.domain.vocabulary import Action, AlertStatus, Ending, Severity
from ews.store.tables.base import Json, Moment, metadata, one_of


def _shown() -> list[sa.schema.SchemaItem]:
    """The fields that events set and people see."""
    return [
        sa.Column("bank_name", sa.Text),
        sa.Column("severity", sa.Text),
        sa.Column("status", sa.Text),
        # In English, for SQL and listings. Reports and pages word the code beside it.
        sa.Column("reason", sa.Text),
        sa.Column("coded_reason", Json),
        sa.Column("period", sa.Date),
        sa.Column("assignee", sa.Text),
        sa.Column("snoozed_until", sa.Date),
        sa.Column("closed_on", sa.Date),
        sa.Column("closed_as", sa.Text),
        sa.Column("review_on", sa.Date),
        one_of("severity", Severity),
        one_of("status", AlertStatus),
        one_of("closed_as", Ending),
    ]


def _state() -> list[sa.schema.SchemaItem]:
    """All the fields that events set. An alert holds the latest value of each."""
    return [
        *_shown(),
        # What was wrong, as codes: a new one reopens what a person closed.
        sa.Column("causes", Json),
        # See Finding.basis.
        sa.Column("basis", sa.Text),
        # How many filings in a row, up to `period`, have been sound.
        sa.Column("sound_filings", sa.Integer),
    ]


STATE_FIELDS = [part.name for part in _state() if isinstance(part, sa.Column)]
STILL_OPEN = sa.text("closed_on IS NULL")

alerts = sa.Table(
    "alerts",
    metadata,
    sa.Column("alert_id", sa.Integer, primary_key=True),
    sa.Column("bank_id", sa.ForeignKey("banks.bank_id"), nullable=False, index=True),
    sa.Column("kind", sa.Text, nullable=False, index=True),
    sa.Column("opened_on", sa.Date, nullable=False),
    *_state(),
    sa.Index(
        "one_open_alert_per_bank_and_kind",
        "bank_id",
        "kind",
        unique=True,
        sqlite_where=STILL_OPEN,
        postgresql_where=STILL_OPEN,
    ),
)

# A state field is null where the event left it as it was.
alert_events = sa.Table(
    "alert_events",
    metadata,
    sa.Column("event_id", sa.Integer, primary_key=True),
    sa.Column("alert_id", sa.ForeignKey("alerts.alert_id"), nullable=False, index=True),
    sa.Column("happened_on", sa.Date, nullable=False, index=True),
    sa.Column("recorded_at", Moment, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    # Either a run did it or a person did.
    sa.Column("run_id", sa.ForeignKey("runs.run_id"), index=True),
    sa.Column("actor", sa.Text),
    sa.Column("note", sa.Text),
    sa.Column("coded_note", Json),
    *_state(),
    one_of("action", Action),
    sa.CheckConstraint("(run_id IS NULL) <> (actor IS NULL)", name="run_or_person"),
)

# What the events add up to: each alert as it stood from `valid_from` up to, but not on,
# `valid_until`, which is the last possible date for its present state.
alert_states = sa.Table(
    "alert_states",
    metadata,
    sa.Column("alert_id", sa.ForeignKey("alerts.alert_id"), primary_key=True),
    sa.Column("valid_from", sa.Date, primary_key=True),
    sa.Column("valid_until", sa.Date, nullable=False),
    sa.Column("bank_id", sa.ForeignKey("banks.bank_id"), nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("opened_on", sa.Date, nullable=False),
    sa.Column("touched_on", sa.Date),
    *_shown(),
    # These two hold all that counting and placing banks needs, so only the rows shown are read.
    sa.Index("all_states", "valid_until", "bank_id", "severity", "bank_name"),
    sa.Index(
        "open_states",
        *("valid_until", "bank_id", "valid_from", "severity"),
        *("opened_on", "touched_on", "closed_on"),
        sqlite_where=STILL_OPEN,
        postgresql_where=STILL_OPEN,
    ),
)
