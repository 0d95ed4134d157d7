"""Model versions, their activations and backtests. Nothing here needs pandas."""

from dataclasses import asdict
from datetime import date, datetime
from typing import Any, Literal

import sqlalchemy as sa
from msgspec import convert

from ews.domain.backtests import BacktestResults, StoredBacktest
from ews.domain.indicator import Indicator
from ews.domain.models import (
    Activation,
    Definition,
    ModelSummary,
    ModelVersion,
    NewModel,
    StarterShare,
)
from ews.errors import NotFoundError
from ews.language.recorded import recorded
from ews.store.database import Connection, fetch, records
from ews.store.tables.models import backtests, model_activations, models
from ews.store.tables.runs import counts
from ews.store.wording import with_wording

HEADINGS = ("model_id", "preset", "labels", "trained_as_of", "trained_at", "program_version")
MODEL_COUNTS = counts(models.c.model_id)
ACTIVATION_COUNTS = counts(model_activations.c.activation_id)


def governance_fingerprint(connection: Connection) -> str:
    """Return text that changes whenever a model is added or activated."""
    ids = (models.c.model_id, model_activations.c.activation_id)
    return ".".join(str(connection.scalar(sa.select(sa.func.max(each))) or 0) for each in ids)


def _known_by(day: date | None) -> sa.ColumnElement[bool]:
    trained = models.c.trained_as_of
    return MODEL_COUNTS & (trained.is_(None) | (trained <= (day or date.max)))


def active_model_id(connection: Connection, as_of: date | None = None) -> int | None:
    """Return the model that a run as of a day uses: none that has seen a later day's data.

    It is the last that a person activated, or what runs have since renewed that to. Without one,
    it is the newest that a run trained for itself.
    """
    made, trained = model_activations.c, models.c.trained_as_of
    query = sa.select(made.model_id, made.activation_id, trained).join(models)
    query = query.where(_known_by(as_of), ACTIVATION_COUNTS).limit(1)
    by_person = query.where(made.actor.is_not(None)).order_by(made.activation_id.desc())
    if chosen := connection.execute(by_person).first():
        # What a replay of an earlier day trained for itself renews nothing.
        is_renewal = trained >= (chosen.trained_as_of or date.max)
        is_later = made.activation_id > chosen.activation_id
        query = query.where((made.activation_id == chosen.activation_id) | (is_later & is_renewal))
    return connection.scalar(query.order_by(trained.desc().nulls_last(), made.activation_id.desc()))


def challenger_ids(connection: Connection, as_of: date | None = None) -> list[int]:
    """Return the models that have never been active, newest first."""
    never_active = models.c.model_id.not_in(
        sa.select(model_activations.c.model_id).where(ACTIVATION_COUNTS)
    )
    query = sa.select(models.c.model_id).where(never_active, _known_by(as_of))
    return list(connection.scalars(query.order_by(models.c.model_id.desc())))


def list_models(connection: Connection, model_id: int | None = None) -> list[ModelVersion]:
    """Return each version's status, data window and last activation, newest first."""
    parts = (models.c.summary[name].label(name) for name in ("window", "starter"))
    query = sa.select(*models.c[HEADINGS], models.c.last_load_id, *parts).where(MODEL_COUNTS)
    if model_id is not None:
        query = query.where(models.c.model_id == model_id)
    active = active_model_id(connection)
    last = {each.model_id: each for each in activations(connection)}
    versions = []
    for row in records(connection, query.order_by(models.c.model_id.desc())):
        row |= row.pop("window")
        starter = convert(row.pop("starter"), StarterShare | None)
        activation = last.get(row["model_id"])
        former: Literal["retired", "challenger"] = "retired" if activation else "challenger"
        versions.append(
            ModelVersion(
                **row,
                own_weight=starter.own_weight if starter else float(bool(row["filings"])),
                status="active" if row["model_id"] == active else former,
                activated_at=activation.activated_at if activation else None,
                activated_by=activation.actor if activation else None,
                reason=activation.reason if activation else None,
            )
        )
    return versions


def activations(connection: Connection, model_id: int | None = None) -> list[Activation]:
    query = (
        sa.select(model_activations)
        .where(ACTIVATION_COUNTS)
        .order_by(model_activations.c.activation_id)
    )
    if model_id is not None:
        query = query.where(model_activations.c.model_id == model_id)
    return fetch(connection, Activation, query)


def model_summary(connection: Connection, model_id: int) -> ModelSummary:
    """Return a version's row of `list_models`, with its statistics and all its activations."""
    summary = _stored(connection, models.c.summary, model_id)
    summary["indicators"] = {
        key: Indicator.from_json(each) for key, each in summary["indicators"].items()
    }
    summary["starter"] = convert(summary.get("starter"), StarterShare | None)
    (version,) = list_models(connection, model_id)
    return ModelSummary(**vars(version), **summary, activations=activations(connection, model_id))


def model_definition(connection: Connection, model_id: int) -> Definition:
    return _stored(connection, models.c.definition, model_id)


def _stored(connection: Connection, column: sa.Column[Any], model_id: int) -> dict[str, Any]:
    # Checked against the ids first: PostgreSQL would refuse a number too large to be one.
    if model_id not in connection.scalars(sa.select(models.c.model_id).where(MODEL_COUNTS)).all():
        raise NotFoundError(
            recorded(
                "There is no model {number}. `ews models list` shows them all.",
                number=str(model_id),
            )
        )
    query = sa.select(column, models.c.wording).where(models.c.model_id == model_id)
    stored: dict[str, Any] = records(connection, query)[0][column.name]
    return stored


def find_model(connection: Connection, fingerprint: str, as_of: date) -> int | None:
    query = sa.select(models.c.model_id).where(models.c.fingerprint == fingerprint)
    return connection.scalar(query.where(_known_by(as_of)).order_by(models.c.model_id.desc()))


def add_model(connection: Connection, model: NewModel, trained_at: datetime) -> int:
    insert = models.insert().values(**with_wording(asdict(model)), trained_at=trained_at)
    insert = insert.returning(models.c.model_id)
    return int(connection.execute(insert).scalar_one())


def add_activation(
    connection: Connection, model_id: int, at: datetime, actor: str | None, reason: str
) -> None:
    values = {"model_id": model_id, "activated_at": at, "actor": actor, "reason": reason}
    connection.execute(model_activations.insert(), with_wording(values))


def add_backtest(connection: Connection, made_at: datetime, results: BacktestResults) -> None:
    connection.execute(backtests.insert(), with_wording({"made_at": made_at, "results": results}))


def list_backtests(connection: Connection) -> list[StoredBacktest]:
    """The newest first."""
    query = sa.select(backtests).where(counts(backtests.c.backtest_id))
    found: list[StoredBacktest] = []
    for row in records(connection, query.order_by(backtests.c.backtest_id.desc())):
        results: BacktestResults = row["results"]
        found.append({"made_at": row["made_at"], **results})
    return found
