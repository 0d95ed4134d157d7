"""The tables of what reaches people: accounts, issued reports, trouble and notifications."""

import sqlalchemy as sa

from ews.domain.vocabulary import REPORT_KINDS, Role
from ews.store.tables.base import Json, Moment, metadata, one_of

users = sa.Table(
    "users",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("password_hash", sa.Text, nullable=False),
    sa.Column("added_on", sa.Date, nullable=False),
    # Null: the workspace's.
    sa.Column("language", sa.Text),
    one_of("role", Role),
)

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("token_id", sa.Integer, primary_key=True),
    sa.Column("token_hash", sa.Text, nullable=False, unique=True),
    sa.Column("name", sa.ForeignKey("users.name"), nullable=False),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("issued_at", Moment, nullable=False),
    # Revoking a token puts this in the distant past.
    sa.Column("expires_at", Moment, nullable=False),
)


# Rows are only ever added: a report that changes is a new edition in a new file.
reports = sa.Table(
    "reports",
    metadata,
    sa.Column("report_id", sa.Integer, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    # The path of its first edition, which names the series.
    sa.Column("series", sa.Text, nullable=False),
    sa.Column("edition", sa.Integer, nullable=False),
    sa.Column("bank_id", sa.ForeignKey("banks.bank_id"), index=True),
    sa.Column("bank_name", sa.Text),
    sa.Column("period", sa.Date),
    sa.Column("as_of", sa.Date, nullable=False),
    # The filings, model and alert state that a bank's report shows. A change makes it due again.
    sa.Column("basis", sa.Text),
    # Relative to the workspace's reports folder.
    sa.Column("path", sa.Text, nullable=False, unique=True),
    sa.Column("sha256", sa.Text, nullable=False, index=True),
    sa.Column("issued_at", Moment, nullable=False),
    sa.Column("run_id", sa.ForeignKey("runs.run_id")),
    # The characters and files that the PDF lacks.
    sa.Column("flaws", Json),
    sa.UniqueConstraint("series", "edition"),
    one_of("kind", REPORT_KINDS),
)


# How far each destination has been told.
subscriptions = sa.Table(
    "subscriptions",
    metadata,
    sa.Column("destination", sa.Text, primary_key=True),
    sa.Column("last_event_id", sa.Integer, nullable=False),
    sa.Column("last_run_id", sa.Integer, nullable=False),
    sa.Column("last_entry_id", sa.Integer, nullable=False, server_default="0"),
)

# A message points to a stretch of the record and is worded when it is sent, so that it obeys
# that day's settings on naming banks.
outbox = sa.Table(
    "outbox",
    metadata,
    sa.Column("message_id", sa.Integer, primary_key=True),
    # The same in every attempt, so that a receiver can drop a repeat.
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("destination", sa.Text, nullable=False),
    sa.Column("after_event_id", sa.Integer, nullable=False),
    sa.Column("last_event_id", sa.Integer, nullable=False),
    sa.Column("after_run_id", sa.Integer, nullable=False),
    sa.Column("last_run_id", sa.Integer, nullable=False),
    sa.Column("queued_at", Moment, nullable=False),
    sa.Column("sent_at", Moment),
    sa.Column("problem", sa.Text),
    sa.Column("after_entry_id", sa.Integer, nullable=False, server_default="0"),
    sa.Column("last_entry_id", sa.Integer, nullable=False, server_default="0"),
)

# One row for each time that a trouble arose. A dismissed one is kept from view until it ends.
troubles = sa.Table(
    "troubles",
    metadata,
    sa.Column("entry_id", sa.Integer, primary_key=True),
    sa.Column("trouble_id", sa.Text, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("trouble", Json, nullable=False),
    sa.Column("wording", Json),
    sa.Column("raised_at", Moment, nullable=False),
    sa.Column("ended_at", Moment),
    sa.Column("dismissed_at", Moment),
    sa.Column("dismissed_by", sa.Text),
    sa.Column("reason", sa.Text),
)
