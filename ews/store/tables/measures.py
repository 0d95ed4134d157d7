"""Supervisory measures. Rows are only ever added. See domain.measures."""

import sqlalchemy as sa

from ews.domain.measures import MeasureStatus
from ews.store.tables.base import Json, Moment, metadata, one_of

measure_revisions = sa.Table(
    "measure_revisions",
    metadata,
    sa.Column("measure_id", sa.Integer, primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True),
    sa.Column("bank_id", sa.ForeignKey("banks.bank_id"), nullable=False),
    sa.Column("happened_on", sa.Date, nullable=False),
    sa.Column("recorded_at", Moment, nullable=False),
    sa.Column("actor", sa.Text, nullable=False),
    sa.Column("note", sa.Text),
    sa.Column("type", sa.Text, nullable=False),
    sa.Column("requirement", sa.Text),
    sa.Column("legal_basis", sa.Text),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("deadline", sa.Date, nullable=False),
    sa.Column("target", sa.Text),
    sa.Column("status", sa.Text, nullable=False),
    one_of("status", MeasureStatus),
)

measure_checks = sa.Table(
    "measure_checks",
    metadata,
    sa.Column("measure_id", sa.Integer, primary_key=True),
    sa.Column("assessment_id", sa.ForeignKey("assessments.assessment_id"), primary_key=True),
    sa.Column("bank_id", sa.ForeignKey("banks.bank_id"), nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("target", sa.Text),
    sa.Column("outcome", sa.Text),
    sa.Column("period", sa.Date),
    # In English, for SQL. Reports and pages word the code beside it.
    sa.Column("finding", sa.Text),
    sa.Column("coded_finding", Json),
    sa.Column("bank_left_as", sa.Text),
)
