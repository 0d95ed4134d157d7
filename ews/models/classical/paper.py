"""The paper's pipeline: match, screen, fit three stepwise models, cut off, and combine."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ews.domain.statistics import (
    LINKS,
    METHODS,
    BinaryStatistics,
    DiscriminantStatistics,
    FitStatistics,
    ModelErrors,
)
from ews.language.recorded import recorded
from ews.models.classical.binary import fit_binary
from ews.models.classical.cutoffs import choose_cutoff, errors_of_model
from ews.models.classical.discriminant import fit_mda
from ews.models.classical.screening import screen
from ews.models.linear import Filling, Fit, Flags, IntegratedModel, LinearScore

FLAG_COLUMNS = {kind: f"{kind}_flag" for kind in METHODS} | {"integrated": "flagged"}
# The paper tests on two of its seven years.
LATER_SHARE = 2 / 7

KAZAKHSTAN_CAVEAT = recorded(
    "These published models were fitted on twelve Kazakh banks of 2008-2012."
)
# The equations that the paper itself fitted.
KAZAKHSTAN = IntegratedModel(
    equations={
        "mda": LinearScore("mda", -1.925, {"R8": 37.865, "R13": 36.726, "R14": -1.686}),
        "logit": LinearScore(
            "logit", 9.794, {"R5": -0.516, "R8": -245.762, "R13": -119.94, "R14": 3.804}
        ),
        "probit": LinearScore(
            "probit", 3.247906, {"R8": -75.34322, "R13": -65.96576, "R14": 2.474162}
        ),
    },
    # The paper's probit, unlike its logit, flags a probability of exactly one half.
    cutoffs={"mda": 0.0, "logit": 0.5, "probit": math.nextafter(0.5, 0)},
)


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


def match_by_size(
    unsound: ArrayLike,
    sizes: ArrayLike | None = None,
    periods: ArrayLike | None = None,
    *,
    seed: int = 0,
) -> Flags:
    """Mark every unsound row and, for each, the unused sound row of its period nearest in size.

    The largest banks choose first, having the fewest peers. An unknown size counts as the median;
    with no sizes at all the partners are drawn at random.
    """
    labels = np.asarray(unsound, dtype=bool)
    log_sizes = _log_sizes(sizes, len(labels), seed)
    groups = np.zeros(len(labels)) if periods is None else np.asarray(periods)
    matched = labels.copy()
    for rows in pd.Series(labels).groupby(groups).indices.values():
        sound = rows[~labels[rows]]
        offered = log_sizes[sound]
        for wanted in np.sort(log_sizes[rows[labels[rows]]])[::-1][: len(sound)]:
            nearest = np.abs(offered - wanted).argmin()
            matched[sound[nearest]] = True
            offered[nearest] = np.inf
    return matched


def _log_sizes(sizes: ArrayLike | None, rows: int, seed: int) -> np.ndarray:
    values = np.full(rows, np.nan) if sizes is None else np.asarray(sizes, dtype=float)
    known = np.isfinite(values) & (values > 0)
    if not known.any():
        return np.random.default_rng(seed).random(rows)
    return np.log(np.where(known, values, np.median(values[known])))


def later_rows(periods: ArrayLike, unsound: ArrayLike, share: float = LATER_SHARE) -> Flags:
    """Mark the latest periods, which hold as near as may be that share of the unsound rows.

    Counting unsound rows rather than years leaves enough of them on both sides of the split.
    Nothing is marked if they all fall in one period.
    """
    _, order = np.unique(np.asarray(periods), return_inverse=True)
    cases = np.bincount(order, np.asarray(unsound, dtype=float))
    from_here_on = np.cumsum(cases[::-1])[::-1]
    starts = np.flatnonzero((from_here_on > 0) & (from_here_on < cases.sum()))
    if not len(starts):
        return np.zeros(len(order), dtype=bool)
    return order >= starts[np.abs(from_here_on[starts] - share * cases.sum()).argmin()]
