"""Governing models: which is active, how its challengers differ, and how far it has drifted."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from ews.domain.models import Definition, ModelHealth, ModelSummary
from ews.domain.scores import ScoreFigures
from ews.errors import EwsError, NotFoundError
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.store import models, runs
from ews.store.database import Connection
from ews.store.scores import scores_in

LISTED = (
    "model_id", "status", "preset", "labels", "trained_as_of", "trained_at", "first_period",
    "last_period", "filings", "banks", "unsound_banks", "failed_banks", "activated_at",
    "activated_by", "reason", "program_version", "own_weight",
)  # fmt: skip


@dataclass(frozen=True)
class ShownModel:
    summary: ModelSummary
    definition: Definition
    health: ModelHealth

    def to_json(self) -> dict[str, object]:
        return asdict(self.summary) | {"definition": self.definition} | asdict(self.health)


def list_models(workspace: Workspace) -> Listing:
    with workspace.database.reading() as connection:
        return Listing.of(LISTED, models.list_models(connection))


def show_model(workspace: Workspace, model_id: int | None = None) -> ShownModel:
    """Return a version's summary and definition, with its health if the last run used it."""
    with workspace.database.reading() as connection:
        if model_id is None and not (model_id := models.active_model_id(connection)):
            raise NotFoundError("No model is active. Train one with `ews train`.")
        summary = models.model_summary(connection, model_id)
        definition = models.model_definition(connection, model_id)
        last = runs.assessment_on(connection, workspace.today())
        if last and last.model_id == model_id:
            return ShownModel(summary, definition, model_health(connection, last.assessment_id))
    return ShownModel(summary, definition, ModelHealth())


def activate(workspace: Workspace, model_id: int, reason: str, *, by: str) -> bool:
    """Make a version the one that runs use. Return whether that changed anything."""
    if not reason.strip():
        raise EwsError("An activation needs a reason, for the record. Give one with --reason.")
    with workspace.database.writing() as connection:
        if models.model_summary(connection, model_id).status == "active":
            return False
        models.add_activation(connection, model_id, workspace.now(), by, reason.strip())
    return True


def model_health(
    connection: Connection, assessment_id: int, scores: Sequence[ScoreFigures] | None = None
) -> ModelHealth:
    """Return the drift of an assessment's model, and how each challenger differed from it.

    Give its `scores` if they are at hand.
    """
    from ews.evaluation.drift import drift_of

    scores = scores or scores_in(connection, ScoreFigures, assessment_id)
    model_id = runs.assessment_by_id(connection, assessment_id).model_id
    summary = models.model_summary(connection, model_id) if model_id else None
    drift = drift_of(summary, scores) if summary and scores else []
    if not (challengers := runs.challenger_scores_in(connection, assessment_id)):
        return ModelHealth(drift, [])
    from ews.evaluation.challengers import compare_challengers

    return ModelHealth(drift, compare_challengers(scores, challengers))
