"""Walking forward through the years: each is scored by a model that knew only what came before."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final

import pandas as pd

from ews.assess import assess
from ews.domain.backtests import Refit
from ews.models.classical.sample import FitError
from ews.models.linear import Floats
from ews.models.model import MODEL_FLAGS
from ews.models.scoring import model_inputs
from ews.models.training.fit import Training, train_model
from ews.models.training.history import History
from ews.sector.sector import Sector
from ews.settings import Settings

if TYPE_CHECKING:
    from ews.models.estimators.family import Challenger

BASELINE: Final = "texas_ratio"


@dataclass(frozen=True)
class Year:
    """`predictions` is indexed like the history's filings, and has a row for each of the year's."""

    predictions: pd.DataFrame
    refit: Refit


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
    try:
        training, why_not = train_model(history.known_on(day), settings), None
    except FitError as error:
        training, why_not = None, str(error)
    model, examples = (training.model, training.examples) if training else (None, None)

    verdicts, inputs = [], []
    for period, rows in filings.groupby("period"):
        assessment = assess(sector.at(period.date()), model, settings)
        verdicts.append(_of_filings(assessment.verdicts, rows))
        if model and challengers:
            inputs.append(_of_filings(model_inputs(model, assessment.standing).used, rows))
    predictions = pd.concat(verdicts)
    if model:
        # A filing that could not be scored was missed by every model.
        predictions[MODEL_FLAGS] = predictions[MODEL_FLAGS].fillna(False)
    for name, challenger in challengers.items():
        if training:
            predictions[name] = _challenge(challenger, training, history, pd.concat(inputs))
    predictions[BASELINE] = history.values_of(filings, [BASELINE])
    refit = Refit(
        year=year,
        trained_as_of=day.isoformat(),
        unsound_banks=examples.banks("unsound") if examples else None,
        failed_banks=examples.banks("failed") if examples else None,
        no_model_because=why_not,
    )
    return Year(predictions.assign(has_model=model is not None), refit)


def _of_filings(by_bank: pd.DataFrame, filings: pd.DataFrame) -> pd.DataFrame:
    return by_bank.reindex(filings["bank_id"]).set_axis(filings.index)


def _challenge(
    challenger: "Challenger", training: Training, history: History, values: pd.DataFrame
) -> Floats:
    """A challenger gets the same labels and the same filled and clipped inputs."""
    if training.examples is None:
        raise FitError("Challengers need labels to learn from, and published equations have none.")
    filling, sample = training.model.filling, training.examples.sample
    learnt_from = filling.apply(history.values_of(sample, filling.medians))
    return challenger.fit(learnt_from, sample["unsound"])(filling.apply(values))
