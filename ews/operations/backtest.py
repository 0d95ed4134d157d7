"""Measuring the models on the workspace's own history."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

import pandas as pd

from ews.domain.backtests import BacktestResults
from ews.domain.periods import month_end
from ews.domain.statistics import METHODS
from ews.domain.vocabulary import Labels, Preset
from ews.errors import EwsError
from ews.evaluation.backtest import BASELINE, predict_year, years_with_filings
from ews.evaluation.backtest_results import backtest_results
from ews.models.model import FLAGS
from ews.models.starter.lessons import lessons_apart_from
from ews.models.training.fit import one_thread
from ews.models.training.history import History, has_adverse
from ews.operations.train import with_method
from ews.operations.workspace import Workspace
from ews.store import models
from ews.store.sector import SectorReader
from ews.system.terminal import track

if TYPE_CHECKING:
    from ews.models.estimators.family import Challenger

PREDICTED = [*METHODS, *FLAGS, "score", "probability", "has_model"]
ALWAYS_MEASURED = {*METHODS, "score", "integrated", BASELINE}


@dataclass(frozen=True)
class Backtest:
    results: BacktestResults
    predictions: pd.DataFrame


def backtest(
    workspace: Workspace,
    first_year: int,
    last_year: int,
    *,
    horizon_months: int | None = None,
    preset: Preset | str | None = None,
    labels: Labels | str | None = None,
    challengers: Sequence[str] = (),
) -> Backtest:
    """Refit once a year, score every filing as it was first known, and keep the results."""
    if first_year > last_year:
        raise EwsError(f"--from {first_year} is later than --to {last_year}.")
    rivals = _challengers_named(challengers)
    horizon_months = horizon_months or workspace.settings.horizon_months
    settings = with_method(workspace.settings, preset, labels)
    settings = settings.model_copy(update={"horizon_months": horizon_months})
    with workspace.database.reading() as connection:
        reader = SectorReader(connection, settings, workspace.today())
        by_erosion = not has_adverse(reader.events)
        # Erosion shows in the filings that come after the last year.
        last_outcome = month_end(date(last_year, 12, 31), horizon_months)
        until = last_outcome if by_erosion else date(last_year, 12, 31)
        sector = reader.sector(until=until, as_first_known=True)
    history = History.of(sector, settings)
    if not (years := years_with_filings(history, first_year, last_year)):
        raise EwsError(f"No filing is of {first_year} to {last_year}. `ews filings` lists them.")
    lessons = lessons_apart_from(sector.jurisdiction, range(years[0], last_outcome.year + 1))
    with one_thread():
        walked = [
            predict_year(year, sector, history, settings, lessons, rivals)
            for year in track(years, "Refitting")
        ]
    predicted = pd.concat(year.predictions for year in walked)
    predicted = predicted.reindex(columns=[*PREDICTED, *rivals, BASELINE])
    outcomes = history.erosions if by_erosion else history.outcomes
    rows = outcomes(horizon_months).join(predicted, how="inner")
    refits, sources = [year.refit for year in walked], [each.source for each in lessons]
    results = backtest_results(rows, refits, settings, rivals, sources, by_erosion=by_erosion)
    with workspace.database.writing() as connection:
        models.add_backtest(connection, workspace.now(), results)
    predictions = rows[["bank_id", "period", *PREDICTED, *rivals]].assign(
        outcome=rows["event"].astype("Int8").where(rows["settled"])
    )
    predictions = predictions.astype(dict.fromkeys(FLAGS, "boolean"))
    return Backtest(results, predictions.sort_values(["period", "bank_id"], ignore_index=True))


def _challengers_named(names: Sequence[str]) -> dict[str, "Challenger"]:
    if not (wanted := [name for name in names if name not in ALWAYS_MEASURED]):
        return {}
    from ews.models.estimators.family import CHALLENGERS, challenger

    return dict(CHALLENGERS) if "all" in wanted else {name: challenger(name) for name in wanted}
