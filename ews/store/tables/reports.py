"""Reports that were issued."""

import sqlalchemy as sa

from ews.store.tables.base import Moment, metadata, one_of

KINDS = ("bank", "monthly", "workbook", "model")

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
    sa.UniqueConstraint("series", "edition"),
    one_of("kind", KINDS),
)
