"""The validators' report on a model."""

from pathlib import Path

from ews.domain.models import ModelHealth
from ews.domain.runs import ReportSubject
from ews.errors import EwsError
from ews.language import reading_in
from ews.operations.models import model_health
from ews.operations.reports import archive
from ews.operations.reports.printing import print_report
from ews.operations.workspace import Workspace
from ews.reports.backtests import backtest_of
from ews.reports.model_review import ModelReview
from ews.reports.templates import fill
from ews.store import models, runs
from ews.store.database import Connection


def model_report(
    workspace: Workspace,
    model_id: int | None = None,
    *,
    language: str | None = None,
    out: Path | None = None,
) -> list[Path]:
    """Report on a model, by default the active one. Where none is fitted, say why."""
    stationery = archive.stationery_of(workspace)
    readers = workspace.language(language)
    with workspace.database.reading() as connection, reading_in(readers):
        review = _review(connection, model_id)
    archive.check_destination(workspace, out)
    name = review.model.model_id if review.model else "none"
    with reading_in(readers):
        pdf, flaws = print_report(fill("model.html", stationery, review=review), stationery)
        series = archive.series_in_language(workspace, f"models/model_{name}.pdf")
    subject = ReportSubject(kind="model", series=series, as_of=workspace.today(), flaws=flaws)
    return archive.hand_out(workspace, [(subject, pdf)], out)


def _review(connection: Connection, model_id: int | None) -> ModelReview:
    if model_id is None:
        model_id = models.active_model_id(connection)
    model = None if model_id is None else models.model_summary(connection, model_id)
    used = [each for each in runs.assessment_history(connection) if each.model_id == model_id]
    if not model and not used:
        raise EwsError("There is no model to report on yet. Start `ews train` or `ews run`.")
    health = ModelHealth()
    if used:
        health = model_health(connection, used[-1].assessment_id)
    return ModelReview(
        model=model,
        versions=models.list_models(connection),
        last_use=used[-1] if used else None,
        health=health,
        backtest=backtest_of(model, models.list_backtests(connection)),
    )
