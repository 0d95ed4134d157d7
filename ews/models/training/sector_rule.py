"""The integrated rule for a whole sector, with cut-offs chosen for the rule as a whole.

Three cut-offs that are each best alone flag too many once "any" joins them. Here all three sit at
one percentile of their own scores, and the errors of the rule choose that percentile.
"""

from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean
from typing import Any, Final

import numpy as np
import pandas as pd

from ews.models.classical.binary import fit_binary
from ews.models.classical.cutoffs import CutoffRule, choose_cutoff
from ews.models.classical.discriminant import fit_mda
from ews.models.classical.stepwise import Selection
from ews.models.integrated import METHODS, IntegratedModel
from ews.models.linear import Fit, Flags
from ews.settings.assessing import ModelSettings

Statistics = dict[str, Any]
Point = dict[str, float]

# The paper's band ends at 75, which presumes that half the banks are unsound.
BAND: Final = CutoffRule(25, 99.9)
# Missing a bank that only breaches a threshold costs this share of missing one that fails.
BREACH_STAKE: Final = 0.2
USUAL_MISS_COST: Final = 75.0
# An equation has one variable for this many unsound banks, up to a number that people can read.
BANKS_PER_VARIABLE: Final = 3
MAX_VARIABLES: Final = 10


def fit_rule(
    values: pd.DataFrame,
    sample: pd.DataFrame,
    signs: Mapping[str, int],
    settings: ModelSettings,
) -> tuple[IntegratedModel, Statistics]:
    """Fit the three equations on clipped values, and cut them off where errors cost least."""
    fits = _fit_equations(values, sample, signs)
    rule = IntegratedModel({kind: fit.equation for kind, fit in fits.items()}, {})
    scores = {kind: equation.score(values) for kind, equation in rule.equations.items()}
    cutoffs = {
        kind: choose_cutoff(
            scores[kind],
            sample["unsound"],
            weights=sample["weight"],
            rule=BAND,
            direction=equation.direction,
        )["curve"]
        for kind, equation in rule.equations.items()
    }
    costs, tried = _Costs(sample, settings.miss_cost), []
    curves: dict[str, list[Point]] = {name: [] for name in (*METHODS, "rule")}
    for points in zip(*cutoffs.values(), strict=True):
        at = {kind: point["cutoff"] for kind, point in zip(cutoffs, points, strict=True)}
        tried.append(replace(rule, cutoffs=at))
        for name, point in costs.of_rule(tried[-1], scores).items():
            curves[name].append(point | {"percentile": points[0]["percentile"]})
    cheapest = tried[np.argmin([point["cost"] for point in curves["rule"]])]
    statistics = {
        kind: fits[kind].statistics | {"cutoff": {"curve": curves[kind]}} for kind in METHODS
    }
    return cheapest, statistics | {"rule": {"miss_cost": costs.miss_cost, "curve": curves["rule"]}}


def within_capacity(rule: IntegratedModel, scores: pd.DataFrame, capacity: int) -> IntegratedModel:
    """Return the rule that flags as many of these banks as `capacity` allows, and no more."""
    riskiest_first = {
        kind: scores[kind].sort_values(ascending=equation.direction < 0).to_numpy()
        for kind, equation in rule.equations.items()
    }
    for place in reversed(range(min(capacity + 1, len(scores)))):
        rule = replace(rule, cutoffs={kind: float(riskiest_first[kind][place]) for kind in METHODS})
        if _judged(rule, scores)["flagged"].sum() <= capacity:
            break
    return rule


def with_chosen_cutoffs(
    statistics: Statistics,
    rule: IntegratedModel,
    values: pd.DataFrame,
    sample: pd.DataFrame,
    settings: ModelSettings,
) -> Statistics:
    """Add to each curve of `fit_rule` the point at which the rule finally stands."""
    points = _Costs(sample, settings.miss_cost).of_rule(rule, rule.assess(values))
    chosen = {
        kind: statistics[kind] | {"cutoff": statistics[kind]["cutoff"] | points[kind]}
        for kind in METHODS
    }
    return chosen | {"rule": statistics["rule"] | points["rule"]}


def _fit_equations(
    values: pd.DataFrame, sample: pd.DataFrame, signs: Mapping[str, int]
) -> dict[str, Fit]:
    unsound, weights = sample["unsound"].to_numpy(), sample["weight"].to_numpy()
    affordable = sample["bank"][unsound].nunique() // BANKS_PER_VARIABLE
    selection = Selection(signs=signs, max_variables=min(MAX_VARIABLES, affordable))
    # As in a matched sample: else the spread within groups would be that of the sound banks alone.
    balanced = np.where(unsound, weights, weights * (weights @ unsound) / (weights @ ~unsound))
    return {
        "mda": fit_mda(values, unsound, weights=balanced, selection=selection),
        "logit": fit_binary("logit", values, unsound, weights=weights, selection=selection),
        "probit": fit_binary("probit", values, unsound, weights=weights, selection=selection),
    }


class _Costs:
    """Prices the errors made on a sample. A cost of 1 is that of flagging nobody."""

    def __init__(self, sample: pd.DataFrame, miss_cost: float | None) -> None:
        weights, unsound = sample["weight"].to_numpy(), sample["unsound"].to_numpy()
        self.unsound, self.sound = weights * unsound, weights * ~unsound
        shares = self.unsound * np.where(sample["event"], 1, BREACH_STAKE)
        # Unless told to, never count flagging nobody as worse than flagging everybody.
        self.miss_cost = miss_cost or min(USUAL_MISS_COST, self.sound.sum() / shares.sum())
        self.stakes = shares * self.miss_cost

    def of_rule(self, rule: IntegratedModel, scores: Mapping[str, Any]) -> dict[str, Point]:
        """Return each model's errors at its cut-off, and under "rule" those of all three."""
        verdicts = _judged(rule, scores)
        points = {
            kind: self._of(verdicts[f"{kind}_flag"].to_numpy()) | {"cutoff": rule.cutoffs[kind]}
            for kind in METHODS
        }
        percentile = fmean(point["percentile"] for point in points.values())
        return points | {
            "rule": self._of(verdicts["flagged"].to_numpy()) | {"percentile": percentile}
        }

    def _of(self, flagged: Flags) -> Point:
        missed, false_alarms = self.unsound @ ~flagged, self.sound @ flagged
        unsound, sound = self.unsound.sum(), self.sound.sum()
        return {
            "percentile": 100 * (missed + sound - false_alarms) / (unsound + sound),
            "type_i_error": missed / unsound,
            "type_ii_error": false_alarms / sound,
            "cost": (self.stakes @ ~flagged + false_alarms) / self.stakes.sum(),
        }


def _judged(rule: IntegratedModel, scores: Mapping[str, Any]) -> pd.DataFrame:
    return rule.judge({kind: np.asarray(scores[kind]) for kind in METHODS})
