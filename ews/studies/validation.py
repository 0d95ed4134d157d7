"""Which rows are held out, and what the models made of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Generic

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from ews.domain.statistics import ErrorRates
from ews.errors import EwsError
from ews.language.recorded import joined, recorded, recorded_n
from ews.models.classical.cutoffs import error_rates
from ews.models.classical.paper import later_rows
from ews.models.linear import Flags, Floats
from ews.studies.cases import MIN_CASES, Cases
from ews.studies.methods import Fitted, Predictions
from ews.studies.results import ModelResult

MIN_HELD_OUT_CASES = 3
# A small table's results turn on how it is split, so it is split again, up to five times.
STEADY_ROWS, MAX_REPEATS = 400, 5


def split(cases: Cases, folds: int, repeats: int, seed: int) -> tuple[list[Flags], str]:
    """Return the rows that each fit holds out, and a description of the whole."""
    if "period" in cases.about:
        return _later_holdout(cases)
    repeats = max(repeats, min(MAX_REPEATS, STEADY_ROWS // len(cases.unsound)))
    groups = _groups(cases)
    if groups is not None:
        owners = min(len(set(groups[rows])) for rows in (cases.unsound, ~cases.unsound))
        if owners < folds:
            raise EwsError(
                f"Too few cases: one class has {owners} different ids, and {folds}-fold validation "
                f"needs {folds}. Add rows, or use --time to test on later periods."
            )
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    random, positions = np.random.RandomState(seed), np.arange(len(cases.unsound))
    held_out = [
        np.isin(positions, test)
        for _ in range(repeats)
        for _, test in splitter(folds, shuffle=True, random_state=random).split(
            positions, cases.unsound, groups
        )
    ]
    described = [
        recorded("{number}-fold cross-validation", number=folds),
        recorded_n("repeated {count} time", "repeated {count} times", repeats)
        if repeats > 1
        else "",
        "" if groups is None else recorded("with each id's rows kept together"),
    ]
    return held_out, joined(described, ", ")


def _groups(cases: Cases) -> np.ndarray | None:
    if "id" not in cases.about or not cases.about["id"].dropna().duplicated().any():
        return None
    codes, _ = pd.factorize(cases.about["id"])
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)


def _later_holdout(cases: Cases) -> tuple[list[Flags], str]:
    later = later_rows(cases.about["period"], cases.unsound)
    earlier_cases, later_cases = (
        np.bincount(cases.unsound[rows], minlength=2).min() for rows in (~later, later)
    )
    if earlier_cases < MIN_CASES or later_cases < MIN_HELD_OUT_CASES:
        raise EwsError(
            f"Too few cases for a later holdout: it needs {MIN_CASES} of each class in the earlier "
            f"periods and {MIN_HELD_OUT_CASES} in the later, and finds {earlier_cases} and "
            f"{later_cases}. Add periods, or --exclude the column to cross-validate instead."
        )
    first = cases.about["period"][later].min()
    shown = first.date() if isinstance(first, pd.Timestamp) else f"{first:.10g}"
    return [later], recorded_n(
        "a holdout of the {count} row from {period} on",
        "a holdout of the {count} rows from {period} on",
        later.sum(),
        period=shown,
    )


@dataclass(frozen=True)
class Fold(Generic[Fitted]):
    fitted: Fitted
    held_out: Cases
    predictions: Predictions


@dataclass(frozen=True)
class Validation(Generic[Fitted]):
    """`fitted` is the fit that tables describe: on the earlier rows if there is a holdout."""

    titles: dict[str, str]
    fitted: Fitted
    folds: list[Fold[Fitted]]

    @cached_property
    def predictions(self) -> Predictions:
        return Predictions.joined([fold.predictions for fold in self.folds])

    @cached_property
    def unsound(self) -> Flags:
        return np.concatenate([fold.held_out.unsound for fold in self.folds])

    def errors(self, name: str) -> ErrorRates:
        return model_errors(self.predictions, self.unsound, name)

    def rankings(self, name: str) -> Iterator[tuple[Flags, Floats]]:
        """The outcomes and risks of each fold in which the model judged rows of both classes."""
        for fold in self.folds:
            risks = fold.predictions.risks[name].to_numpy()
            unsound = fold.held_out.unsound[~np.isnan(risks)]
            if unsound.any() and not unsound.all():
                yield unsound, risks[~np.isnan(risks)]

    @cached_property
    def results(self) -> list[ModelResult]:
        """The held-out results of each listed model. A ROC AUC is the mean of the folds'."""
        return list(map(self._result_of, self.titles))

    def _result_of(self, name: str) -> ModelResult:
        judged = self.predictions.risks[name].notna().to_numpy()
        once = judged & ~self.predictions.risks.index.duplicated()
        areas = [roc_auc_score(*ranking) for ranking in self.rankings(name)]
        area = float(np.mean(areas)) if areas else None
        low, high = (None, None) if area is None else _interval(area, self.unsound[once])
        errors = self.errors(name)
        return {
            "name": name,
            "title": self.titles[name],
            "roc_auc": area,
            "roc_auc_low": low,
            "roc_auc_high": high,
            "type_i_error": errors["type_i_error"],
            "type_ii_error": errors["type_ii_error"],
            "accuracy": errors["accuracy"],
            "held_out_rows": int(once.sum()),
        }


def model_errors(predictions: Predictions, unsound: Flags, name: str) -> ErrorRates:
    judged = predictions.risks[name].notna().to_numpy()
    return error_rates(predictions.flags[name][judged], unsound[judged])


def expected_loss(errors: ErrorRates, cost: float, prior: float | None = None) -> float | None:
    """Mean cost per row, if a miss costs `cost` false alarms and `prior` of all rows are unsound.

    With the sample's own share it is the relative error cost; on the training rows with a given
    prior it is the resubstitution risk.
    """
    if prior is None:
        rows = errors["unsound"] + errors["sound"]
        return (cost * errors["missed"] + errors["false_alarms"]) / rows if rows else None
    type_i, type_ii = errors["type_i_error"], errors["type_ii_error"]
    if type_i is None or type_ii is None:
        return None
    return prior * cost * type_i + (1 - prior) * type_ii


def _interval(area: float, unsound: Flags) -> tuple[float, float]:
    """Hanley and McNeil's standard error, as a 95% interval."""
    bad, good = unsound.sum(), (~unsound).sum()
    variance = (
        area * (1 - area)
        + (bad - 1) * (area / (2 - area) - area**2)
        + (good - 1) * (2 * area**2 / (1 + area) - area**2)
    ) / (bad * good)
    margin = 1.96 * float(np.sqrt(max(variance, 0)))
    return max(area - margin, 0.0), min(area + margin, 1.0)
