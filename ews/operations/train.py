"""Training a model on the workspace's history, and keeping it as a version."""

import hashlib
import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from typing import TYPE_CHECKING

from ews.domain.models import ModelSummary, NewModel
from ews.domain.periods import months_between
from ews.domain.vocabulary import Labels, Preset
from ews.errors import EwsError
from ews.language.recorded import recorded
from ews.operations import freshness
from ews.operations.workspace import Workspace
from ews.settings import Settings
from ews.settings.assessing import ModelSettings
from ews.store import filings, models, runs
from ews.store.database import Connection
from ews.version import __version__

if TYPE_CHECKING:
    from ews.models.model import Model
    from ews.models.training.fit import Training
    from ews.models.training.history import History

log = logging.getLogger(__name__)

FITTED_ELSEWHERE = (Preset.STARTER, Preset.KAZAKHSTAN)
# The settings that a command can give in place of those of ews.toml.
METHOD: dict[str, type[StrEnum]] = {"preset": Preset, "labels": Labels}


@dataclass(frozen=True)
class Trained:
    model_id: int
    is_new: bool
    summary: ModelSummary


@dataclass(frozen=True)
class _Draft:
    training: "Training"
    history: "History"
    settings: Settings
    last_load_id: int

    def version(self) -> NewModel:
        from ews.evaluation.training_summary import summarise
        from ews.models.training.fit import one_thread

        model, examples = self.training.model, self.training.examples
        is_starter = model.starter and not model.starter.own_weight
        preset = Preset.STARTER if is_starter else self.settings.models.preset
        labels = examples.labels if examples else None
        definition = model.to_json()
        with one_thread():
            summary = summarise(self.training, self.history, self.settings)
        # The kind of errors counts, so that a version with ordinary ones can be fitted anew.
        errors = [summary.logit["standard_errors"]] if summary.logit else []
        identity = json.dumps([preset, labels, definition, *errors])
        return NewModel(
            preset=preset,
            labels=labels,
            trained_as_of=None if model.published else self.history.as_of,
            last_load_id=self.last_load_id,
            program_version=__version__,
            fingerprint=hashlib.sha256(identity.encode()).hexdigest(),
            definition=definition,
            summary=summary,
        )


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
    return _keep(workspace, draft, None if challenger else recorded("Activated on training."), by)


def model_for_run(
    workspace: Workspace, as_of: date, *, store: bool = True
) -> tuple["Model | None", str | None]:
    """Return the model for a run. Else say why there is none.

    A run trains one if there is none, and renews one that the starter has a part in. An own fit
    that a person chose is theirs to replace. While the last run stands, so does its model.
    """
    from ews.models.classical.sample import FitError

    active, settings = None, workspace.settings
    with workspace.database.reading() as connection:
        if model_id := models.active_model_id(connection, as_of):
            active = stored_model(connection, model_id)
            summary = models.model_summary(connection, model_id) if active.starter else None
            if not summary or (summary.own_weight and summary.activated_by):
                return active, None
            last = runs.assessment_on(connection, as_of)
            if last and freshness.stands(workspace, connection, last, as_of):
                return active, None
            # It keeps the method that was asked for. The other settings are today's.
            settings = _with_models(settings, {key: summary.settings[key] for key in METHOD})

    try:
        draft = _fit(workspace, as_of, settings)
    except FitError as why_not:
        return active, None if active else str(why_not)
    if active and draft.training.changes_nothing_of(active):
        return active, None
    if not store:
        return draft.training.model, None
    reason = (
        recorded("The run as of {day} renewed model {model}.", day=as_of, model=str(model_id))
        if active
        else recorded("The run as of {day} found no model and trained one.", day=as_of)
    )
    kept = _keep(workspace, draft, reason, None)
    log.info("%s It is now model %d.", reason, kept.model_id)
    return replace(draft.training.model, model_id=kept.model_id), None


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
    # A published model is challenged by what the settings would train, and so is the starter.
    preset = active.preset if active.labels else None
    trained = train(workspace, preset=preset, labels=active.labels, challenger=True)
    if trained.is_new:
        log.info("Trained model %d as a challenger.", trained.model_id)
    return trained


def with_method(
    settings: Settings, preset: Preset | str | None, labels: Labels | str | None
) -> Settings:
    """Return the settings with a preset and labels in place of their own, where given."""
    given = {key: name for key, name in (("preset", preset), ("labels", labels)) if name}
    for key, name in given.items():
        if name not in list(kind := METHOD[key]):
            raise EwsError(f"There is no {key} called {name!r}. Choose from {', '.join(kind)}.")
    chosen = _with_models(settings, given)
    if labels and (preset := chosen.models.preset) in FITTED_ELSEWHERE:
        raise EwsError(f"The {preset} preset is not fitted here, so it takes no --labels.")
    return chosen


def _with_models(settings: Settings, changes: Mapping[str, object]) -> Settings:
    changed = ModelSettings.model_validate({**settings.models.model_dump(), **changes})
    return settings.model_copy(update={"models": changed})


def _fit(workspace: Workspace, as_of: date, settings: Settings) -> _Draft:
    """Decades of filings are read only if they may be of use."""
    from ews.assess import assess
    from ews.models.classical.sample import FitError
    from ews.models.starter.lessons import shipped_lessons
    from ews.models.starter.takeover import Learnt
    from ews.models.training.fit import one_thread
    from ews.models.training.history import History
    from ews.store.sector import SectorReader

    preset = settings.models.preset
    with workspace.database.reading() as connection:
        reader = SectorReader(connection, settings, as_of)
        sector = reader.recent_sector() if preset in FITTED_ELSEWHERE else reader.sector()
        load_id = filings.last_load_id(connection)
    if sector.filings.empty and preset != Preset.KAZAKHSTAN:
        raise FitError(
            recorded(
                "No main return was known on {day}. Upload some, or load them with `ews ingest`.",
                day=as_of,
            )
        )
    with one_thread():
        learnt = Learnt.of(History.of(sector, settings), settings)
        training = learnt.own_alone(settings) or learnt.model_for(
            assess(sector, None, settings).standing, shipped_lessons(), settings
        )
    return _Draft(training, learnt.history, settings, load_id)


def _keep(workspace: Workspace, draft: _Draft, activation: str | None, by: str | None) -> Trained:
    """Store a model unless its twin is there, and activate it if a reason for that is given."""
    now, version = workspace.now(), draft.version()
    with workspace.database.writing() as connection:
        twin = models.find_model(connection, version.fingerprint, draft.history.as_of)
        model_id = twin or models.add_model(connection, version, now)
        if activation and models.active_model_id(connection) != model_id:
            models.add_activation(connection, model_id, now, by, activation)
        return Trained(model_id, twin is None, models.model_summary(connection, model_id))
