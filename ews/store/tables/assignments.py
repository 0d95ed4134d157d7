"""Who looks after each bank, and the teams that a bank can be given to."""

import sqlalchemy as sa

from ews.store.tables.base import Moment, metadata

# Rows are only ever added. See domain/assignments.py.
assignments = sa.Table(
    "assignments",
    metadata,
    sa.Column("assignment_id", sa.Integer, primary_key=True),
    sa.Column("bank_id", sa.ForeignKey("banks.bank_id"), nullable=False),
    sa.Column("kind", sa.Text),
    sa.Column("assignee", sa.Text),
    sa.Column("assigned_on", sa.Date, nullable=False),
    sa.Column("recorded_at", Moment, nullable=False),
    sa.Column("actor", sa.Text, nullable=False),
)

teams = sa.Table("teams", metadata, sa.Column("team", sa.Text, primary_key=True))

team_members = sa.Table(
    "team_members",
    metadata,
    sa.Column("team", sa.ForeignKey("teams.team", ondelete="CASCADE"), primary_key=True),
    sa.Column("name", sa.ForeignKey("users.name", ondelete="CASCADE"), primary_key=True),
)
