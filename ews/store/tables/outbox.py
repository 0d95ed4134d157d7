"""Notifications. A destination is a mail address, or the word "webhook"."""

import sqlalchemy as sa

from ews.store.tables.base import Moment, metadata

# How far each destination has been told.
subscriptions = sa.Table(
    "subscriptions",
    metadata,
    sa.Column("destination", sa.Text, primary_key=True),
    sa.Column("last_event_id", sa.Integer, nullable=False),
    sa.Column("last_run_id", sa.Integer, nullable=False),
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
)
