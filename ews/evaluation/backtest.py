"""Walking forward through the years: each is scored by a model that knew only what came before."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Final

import pandas as pd

from ews.domain.periods import month_end
from ews.models.classical.sample import FitError
from ews.models.training.fit import Training, train_model
from ews.models.training.history import History
from ews.models.weakest import rank_by_weakest_component
from ews.ratios.standing import HISTORY_MONTHS, standing_of
from ews.sector.sector import Sector
from ews.settings import Settings

if TYPE_CHECKING:
    from ews.models.estimators.challengers import Challenger

BASELINE: Final = "texas_ratio"


@dataclass(frozen=True)
class Year:
    """`predictions` is indexed like the history's filings, and has a row for each of the year's."""

    predictions: pd.DataFrame
    refit: dict[str, Any]


def years_with_filings(history: History, first: int, last: int) -> list[int]:
    years = history.filings["period"].dt.year.unique().tolist()
    return sorted(year for year in years if first <= year <= last)


def predict_year(
    year: int,
    sector: Sector,
    history: History,
    settings: Settings,
    challengers: Mapping[str, "Challenger"],
) -> Year:
    """Train on the day that the year's first filing became usable, and score all of the year's."""
    filings = history.filings[history.filings["period"].dt.year == year]
    day = filings["usable_on"].min().date()
    refit = {"year": year, "trained_as_of": day.isoformat()}
    refit |= dict.fromkeys(["unsound_banks", "failed_banks", "no_model_because"])
    try:
        training = train_model(history.known_on(day), settings)
    except FitError as why_not:
        predictions = pd.concat(_by_weakest_component(filings, sector, settings))
        refit["no_model_because"] = str(why_not)
    else:
        model = training.model
        filed = history.values_of(filings, model.inputs)
        values = model.with_gaps_carried(filed, history.last_known(filings, model.inputs))
        predictions = model.assess(values).drop(columns="scorable")
        for name, challenger in challengers.items():
            predictions[name] = _challenge(challenger, training, history, values)
        if examples := training.examples:
            refit |= {f"{each}_banks": examples.banks(each) for each in ("unsound", "failed")}
    predictions[BASELINE] = history.values_of(filings, [BASELINE])
    return Year(predictions.assign(has_model=refit["no_model_because"] is None), refit)


def _by_weakest_component(
    filings: pd.DataFrame, sector: Sector, settings: Settings
) -> Iterator[pd.DataFrame]:
    """What a run falls back on, period by period."""
    for period, rows in filings.groupby("period"):
        since = pd.Timestamp(month_end(period, -HISTORY_MONTHS))
        then = sector.filings[sector.filings["period"].between(since, period)]
        standing = standing_of(replace(sector, filings=then), rows["bank_id"], settings)
        ranked = rank_by_weakest_component(standing, settings)
        yield ranked.loc[rows["bank_id"], ["score", "flagged"]].set_axis(rows.index)


def _challenge(
    challenger: "Challenger", training: Training, history: History, values: pd.DataFrame
) -> Any:
    """A challenger gets the same labels and the same filled and clipped inputs."""
    if training.examples is None:
        raise FitError("Challengers need labels to learn from, and published equations have none.")
    filling, sample = training.model.filling, training.examples.sample
    learnt_from = filling.apply(history.values_of(sample, filling.medians))
    return challenger.fit(learnt_from, sample["unsound"])(filling.apply(values))
