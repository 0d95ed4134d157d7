"""Banks, the files that were taken in, and what they held."""

import sqlalchemy as sa

from ews.store.tables.base import metadata

banks = sa.Table(
    "banks",
    metadata,
    sa.Column("bank_id", sa.Text, primary_key=True),
    sa.Column("bank_name", sa.Text, nullable=False),
)
