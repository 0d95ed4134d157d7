"""Who may use the pages and the API. Passwords and tokens are kept only as hashes."""

import sqlalchemy as sa

from ews.roles import Role
from ews.store.tables.base import Moment, metadata, one_of

users = sa.Table(
    "users",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("password_hash", sa.Text, nullable=False),
    sa.Column("added_on", sa.Date, nullable=False),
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
    # Revoking a token brings this forward to that moment.
    sa.Column("expires_at", Moment, nullable=False),
)
