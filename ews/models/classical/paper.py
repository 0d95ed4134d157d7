"""The paper's pipeline: match, screen, fit three stepwise models, cut off, and combine."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ews.models.classical.binary import fit_binary
from ews.models.classical.cutoffs import (
    PAPER_CUTOFFS,
    CutoffRule,
    choose_cutoff,
    error_rates,
    errors_by_year,
)
from ews.models.classical.discriminant import fit_mda
from ews.models.classical.matching import match_by_size
from ews.models.classical.screening import screen
from ews.models.classical.stepwise import STEPWISE, Selection
from ews.models.filling import Filling
from ews.models.integrated import METHODS, IntegratedModel

FLAG_COLUMNS = {kind: f"{kind}_flag" for kind in METHODS} | {"integrated": "flagged"}


def fit_integrated(
    ratios: pd.DataFrame,
    unsound: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    selection: Selection = STEPWISE,
    cutoff_rule: CutoffRule = PAPER_CUTOFFS,
) -> tuple[IntegratedModel, dict[str, Any]]:
    """Fit the three models on finite ratios. Return them, and each one's statistics by its name."""
    fits = {
        "mda": fit_mda(ratios, unsound, weights=weights, selection=selection),
        "logit": fit_binary("logit", ratios, unsound, weights=weights, selection=selection),
        "probit": fit_binary("probit", ratios, unsound, weights=weights, selection=selection),
    }
    equations = {kind: fit.equation for kind, fit in fits.items()}
    choices = {
        kind: choose_cutoff(
            equation.score(ratios),
            unsound,
            weights=weights,
            rule=cutoff_rule,
            direction=equation.direction,
        )
        for kind, equation in equations.items()
    }
    model = IntegratedModel(equations, {kind: choices[kind]["cutoff"] for kind in METHODS})
    return model, {kind: fits[kind].statistics | {"cutoff": choices[kind]} for kind in METHODS}


def error_table(
    verdicts: pd.DataFrame,
    unsound: ArrayLike,
    years: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
) -> list[dict[str, Any]]:
    """Return the errors of each model and of the rule: by year, then in all (year None)."""
    table = []
    for name, column in FLAG_COLUMNS.items():
        flags = verdicts[column]
        rows = [] if years is None else errors_by_year(flags, unsound, years, weights=weights)
        rows.append({"year": None} | error_rates(flags, unsound, weights=weights))
        table += [{"model": name} | row for row in rows]
    return table


@dataclass(frozen=True)
class PaperFit:
    filling: Filling
    model: IntegratedModel
    statistics: dict[str, Any]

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
    seed: int = 0,
) -> PaperFit:
    """Run the whole pipeline on a labelled table, which may have gaps.

    Everything, cut-offs included, is fitted on a matched sample of the rows not `held_out`. Errors
    are given for that sample and for all the held-out rows.
    """
    labels = np.asarray(unsound, dtype=bool)
    later = np.zeros(len(labels), dtype=bool) if held_out is None else np.asarray(held_out)
    fitted = ~later
    fitted[~later] = match_by_size(
        labels[~later], _among(sizes, ~later), _among(periods, ~later), seed=seed
    )
    filling = Filling.learn(ratios[fitted])
    model, statistics = fit_integrated(filling.apply(ratios[fitted]), labels[fitted])

    def errors(rows: np.ndarray) -> list[dict[str, Any]]:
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
