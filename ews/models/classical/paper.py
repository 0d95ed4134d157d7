"""The paper's pipeline: match, screen, fit three stepwise models, cut off, and combine."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ews.domain.models import (
    LINKS,
    METHODS,
    BinaryStatistics,
    DiscriminantStatistics,
    FitStatistics,
    ModelErrors,
)
from ews.models.classical.binary import fit_binary
from ews.models.classical.cutoffs import choose_cutoff, errors_of_model
from ews.models.classical.discriminant import fit_mda
from ews.models.classical.matching import match_by_size
from ews.models.classical.screening import screen
from ews.models.filling import Filling
from ews.models.integrated import IntegratedModel
from ews.models.linear import Fit, LinearScore

FLAG_COLUMNS = {kind: f"{kind}_flag" for kind in METHODS} | {"integrated": "flagged"}


def fit_integrated(
    ratios: pd.DataFrame, unsound: ArrayLike, *, banks: ArrayLike | None = None
) -> tuple[IntegratedModel, FitStatistics]:
    """Fit the three models on finite ratios. Return them, and each one's statistics by its name."""
    mda = fit_mda(ratios, unsound)
    logit, probit = (fit_binary(link, ratios, unsound, banks=banks) for link in LINKS)
    equations, statistics = gather(mda, logit, probit)
    for kind in METHODS:
        scores, direction = equations[kind].score(ratios), equations[kind].direction
        statistics[kind]["cutoff"] = choose_cutoff(scores, unsound, direction=direction)
    cutoffs: dict[str, float] = {kind: statistics[kind]["cutoff"]["cutoff"] for kind in METHODS}
    return IntegratedModel(equations, cutoffs), statistics


def gather(
    mda: Fit[DiscriminantStatistics], logit: Fit[BinaryStatistics], probit: Fit[BinaryStatistics]
) -> tuple[dict[str, LinearScore], FitStatistics]:
    """Return the three fits' equations, and their statistics, by name."""
    return (
        {"mda": mda.equation, "logit": logit.equation, "probit": probit.equation},
        {"mda": mda.statistics, "logit": logit.statistics, "probit": probit.statistics},
    )


def error_table(
    verdicts: pd.DataFrame, unsound: ArrayLike, years: ArrayLike | None = None
) -> list[ModelErrors]:
    """Return the errors of each model and of the rule."""
    return [
        row
        for name, column in FLAG_COLUMNS.items()
        for row in errors_of_model(name, verdicts[column], unsound, years)
    ]


@dataclass(frozen=True)
class PaperFit:
    filling: Filling
    model: IntegratedModel
    statistics: FitStatistics

    def assess(self, ratios: pd.DataFrame) -> pd.DataFrame:
        return self.model.assess(self.filling.apply(ratios))


def fit_paper(
    ratios: pd.DataFrame,
    unsound: ArrayLike,
    *,
    sizes: ArrayLike | None = None,
    periods: ArrayLike | None = None,
    years: ArrayLike | None = None,
    held_out: ArrayLike | None = None,
    banks: ArrayLike | None = None,
    seed: int = 0,
) -> PaperFit:
    """Run the whole pipeline on a labelled table, which may have gaps.

    Everything, cut-offs included, is fitted on a matched sample of the rows not `held_out`. Errors
    are given for that sample and for all the held-out rows. `banks` names each row's bank, and
    makes the logit's and the probit's standard errors clustered by it.
    """
    labels = np.asarray(unsound, dtype=bool)
    later = np.zeros(len(labels), dtype=bool) if held_out is None else np.asarray(held_out)
    fitted = ~later
    fitted[~later] = match_by_size(
        labels[~later], _among(sizes, ~later), _among(periods, ~later), seed=seed
    )
    filling = Filling.learn(ratios[fitted])
    model, statistics = fit_integrated(
        filling.apply(ratios[fitted]), labels[fitted], banks=_among(banks, fitted)
    )

    def errors(rows: np.ndarray) -> list[ModelErrors]:
        verdicts = model.assess(filling.apply(ratios[rows]))
        return error_table(verdicts, labels[rows], _among(years, rows))

    statistics |= {
        "screening": screen(ratios[fitted], labels[fitted]),
        "errors": errors(fitted),
        "held_out_errors": errors(later) if later.any() else [],
    }
    return PaperFit(filling, model, statistics)


def _among(values: ArrayLike | None, rows: np.ndarray) -> np.ndarray | None:
    return None if values is None else np.asarray(values)[rows]
