"""Model versions and their governance."""

import sqlalchemy as sa

from ews.store.tables.base import Json, Moment, metadata

models = sa.Table(
    "models",
    metadata,
    sa.Column("model_id", sa.Integer, primary_key=True),
    sa.Column("preset", sa.Text, nullable=False),
    # Both are null for published equations, which owe nothing to this sector's history.
    sa.Column("labels", sa.Text),
    sa.Column("trained_as_of", sa.Date),
    sa.Column("trained_at", Moment, nullable=False),
    sa.Column("last_load_id", sa.Integer, nullable=False),
    sa.Column("program_version", sa.Text, nullable=False),
    # A hash of `definition`: training that comes out the same adds no version.
    sa.Column("fingerprint", sa.Text, nullable=False, index=True),
    # Model.to_json(): all that scoring needs.
    sa.Column("definition", Json, nullable=False),
    # The data window, settings and statistics.
    sa.Column("summary", Json, nullable=False),
    sa.Column("wording", Json),
)

model_activations = sa.Table(
    "model_activations",
    metadata,
    sa.Column("activation_id", sa.Integer, primary_key=True),
    sa.Column("model_id", sa.ForeignKey("models.model_id"), nullable=False),
    sa.Column("activated_at", Moment, nullable=False),
    # Null where a run trained or renewed the model.
    sa.Column("actor", sa.Text),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("wording", Json),
)

backtests = sa.Table(
    "backtests",
    metadata,
    sa.Column("backtest_id", sa.Integer, primary_key=True),
    sa.Column("made_at", Moment, nullable=False),
    sa.Column("results", Json, nullable=False),
    sa.Column("wording", Json),
)
