"""Model versions and their governance."""

import sqlalchemy as sa

from ews.store.tables.base import metadata

models = sa.Table("models", metadata, sa.Column("model_id", sa.Integer, primary_key=True))
