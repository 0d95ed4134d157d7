"""Training a model on the workspace's history, and keeping it as a version."""

import hashlib
import json
import logging
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from typing import TYPE_CHECKING

from ews.domain.models import ModelSummary, NewModel
from ews.domain.periods import month_end, months_between
from ews.domain.vocabulary import Labels, Preset
from ews.errors import EwsError
from ews.operations.workspace import Workspace
from ews.settings import Settings
from ews.store import filings, models
from ews.store.database import Connection
from ews.version import __version__

if TYPE_CHECKING:
    from ews.models.model import Model
    from ews.models.training.history import History

log = logging.getLogger(__name__)

# Published equations learn nothing from history: this is enough to see that they can be applied.
MONTHS_FOR_PUBLISHED = 24


@dataclass(frozen=True)
class Trained:
    model_id: int
    is_new: bool
    summary: ModelSummary


@dataclass(frozen=True)
class _Draft:
    model: "Model"
    as_of: date
    version: NewModel


def train(
    workspace: Workspace,
    *,
    as_of: date | None = None,
    preset: Preset | str | None = None,
    labels: Labels | str | None = None,
    challenger: bool = False,
    by: str = "ews",
) -> Trained:
    """Fit a model on what was known on a day, and activate it unless it is a challenger."""
    today = workspace.today()
    if as_of and as_of > today:
        raise EwsError(f"{as_of} has not come yet. Leave out --as-of to train as of today.")
    draft = _fit(workspace, as_of or today, with_method(workspace.settings, preset, labels))
    return _keep(workspace, draft, None if challenger else "Activated on training.", by)


def model_for_run(
    workspace: Workspace, as_of: date, *, store: bool = True
) -> tuple["Model | None", str | None]:
    """Return the model for a run, training one if there is none. Else say why not."""
    from ews.models.classical.sample import FitError

    with workspace.database.reading() as connection:
        if model_id := models.active_model_id(connection, as_of):
            return stored_model(connection, model_id), None

    try:
        draft = _fit(workspace, as_of, workspace.settings)
    except FitError as why_not:
        return None, str(why_not)
    if not store:
        return draft.model, None
    kept = _keep(workspace, draft, f"The run as of {as_of} found no model and trained one.", None)
    log.info("No model had been trained by %s, so the run trained model %d.", as_of, kept.model_id)
    return replace(draft.model, model_id=kept.model_id), None


def stored_model(connection: Connection, model_id: int) -> "Model":
    from ews.models.model import Model

    return Model.from_json(models.model_definition(connection, model_id), model_id)


def retrain_if_due(workspace: Workspace) -> Trained | None:
    """Train a challenger if the newest model is old enough and data has come since."""
    months, today = workspace.settings.schedule.retrain_every_months, workspace.today()
    if not months:
        return None
    with workspace.database.reading() as connection:
        versions, load_id = models.list_models(connection), filings.last_load_id(connection)
    if not versions or versions[0].last_load_id == load_id:
        return None
    last = versions[0].trained_as_of or versions[0].trained_at.date()
    if months_between(last, today) - (today.day < last.day) < months:
        return None
    active = next((each for each in versions if each.status == "active"), versions[0])
    # A published model is challenged by what the settings would train.
    preset = active.preset if active.labels else None
    trained = train(workspace, preset=preset, labels=active.labels, challenger=True)
    if trained.is_new:
        log.info("Trained model %d as a challenger.", trained.model_id)
    return trained


def with_method(
    settings: Settings, preset: Preset | str | None, labels: Labels | str | None
) -> Settings:
    """Return the settings with a preset and labels in place of their own, where given."""
    given: dict[str, StrEnum] = {}
    for key, kind, name in (("preset", Preset, preset), ("labels", Labels, labels)):
        if name and name not in list(kind):
            raise EwsError(f"There is no {key} called {name!r}. Choose from {', '.join(kind)}.")
        given |= {key: kind(name)} if name else {}
    chosen = settings.models.model_copy(update=given)
    if labels and chosen.preset == Preset.KAZAKHSTAN:
        raise EwsError("The published equations are not fitted, so they take no --labels.")
    return settings.model_copy(update={"models": chosen})


def _load_history(workspace: Workspace, as_of: date, settings: Settings) -> tuple["History", int]:
    """Return the history and the last load in it. Decades are read only if they may be of use."""
    from ews.models.classical.sample import FitError
    from ews.models.training.examples import chosen_labels
    from ews.models.training.history import History
    from ews.store.sector import SectorReader

    with workspace.database.reading() as connection:
        reader = SectorReader(connection, settings, as_of)
        periods, since = reader.periods(), None
        if settings.models.preset == Preset.KAZAKHSTAN:
            since = month_end(periods[-1], -MONTHS_FOR_PUBLISHED) if periods else None
        elif not periods:
            raise FitError(f"No filing was known on {as_of}. Load some with `ews ingest`.")
        else:
            chosen_labels(reader.events, as_of, settings)
        return History.of(reader.sector(since), settings), filings.last_load_id(connection)


def _fit(workspace: Workspace, as_of: date, settings: Settings) -> _Draft:
    from ews.models.training.examples import examples_for

    history, load_id = _load_history(workspace, as_of, settings)
    examples = examples_for(history, settings)

    # Imported only now: a sector with too few failures comes this far every night.
    from ews.evaluation.training_summary import summarise
    from ews.models.training.fit import fit_model

    training = fit_model(history, examples, settings)
    labels = examples.labels if examples else None
    definition, summary = training.model.to_json(), summarise(training, history, settings)
    # The kind of errors counts, so that a version with ordinary ones can be fitted anew.
    errors = [summary.logit["standard_errors"]] if summary.logit else []
    identity = json.dumps([settings.models.preset, labels, definition, *errors])
    version = NewModel(
        preset=settings.models.preset,
        labels=labels,
        trained_as_of=None if training.model.published else as_of,
        last_load_id=load_id,
        program_version=__version__,
        fingerprint=hashlib.sha256(identity.encode()).hexdigest(),
        definition=definition,
        summary=summary,
    )
    return _Draft(training.model, as_of, version)


def _keep(workspace: Workspace, draft: _Draft, activation: str | None, by: str | None) -> Trained:
    """Store a model unless its twin is there, and activate it if a reason for that is given."""
    now = workspace.now()
    with workspace.database.writing() as connection:
        twin = models.find_model(connection, draft.version.fingerprint, draft.as_of)
        model_id = twin or models.add_model(connection, draft.version, now)
        if activation and models.active_model_id(connection) != model_id:
            models.add_activation(connection, model_id, now, by, activation)
        return Trained(model_id, twin is None, models.model_summary(connection, model_id))
