"""The integrated rule for a whole sector, with cut-offs chosen for the rule as a whole.

Three cut-offs that are each best alone flag too many once "any" joins them. Here all three sit at
one percentile of their own scores, and the errors of the rule choose that percentile.
"""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.statistics import LINKS, METHODS, Cutoff, ErrorCost, FitStatistics
from ews.models.classical.binary import fit_binary
from ews.models.classical.cutoffs import CutoffRule, choose_cutoff
from ews.models.classical.discriminant import fit_mda
from ews.models.classical.paper import gather
from ews.models.classical.stepwise import Selection
from ews.models.linear import Flags, Floats, IntegratedModel, LinearScore

# The paper's band ends at 75, which presumes that half the banks are unsound.
BAND: Final = CutoffRule(25, 99.9)
# Missing a bank that only breaches a threshold costs this share of missing one that fails.
BREACH_STAKE: Final = 0.2
USUAL_MISS_COST: Final = 75.0
# An equation has one variable for this many unsound banks, up to a number that people can read.
BANKS_PER_VARIABLE: Final = 3
MAX_VARIABLES: Final = 10


class SectorRule:
    """The three equations, fitted on clipped values, and the cost of every cut-off."""

    def __init__(
        self,
        values: pd.DataFrame,
        sample: pd.DataFrame,
        signs: Mapping[str, int],
        miss_cost: float | None,
    ) -> None:
        equations, self._statistics = _fit_equations(values, sample, signs)
        self._scores = {kind: equation.score(values) for kind, equation in equations.items()}
        self._costs = _Costs(sample, miss_cost)
        curves = [
            choose_cutoff(
                self._scores[kind],
                sample["unsound"],
                weights=sample["weight"],
                rule=BAND,
                direction=equation.direction,
            )["curve"]
            for kind, equation in equations.items()
        ]
        self._tried = []
        for points in zip(*curves, strict=True):
            cutoffs = {kind: each["cutoff"] for kind, each in zip(equations, points, strict=True)}
            rule = IntegratedModel(equations, cutoffs)
            self._tried.append(self._priced(rule, points[0]["percentile"]))

    @property
    def cheapest(self) -> IntegratedModel:
        return min(self._tried, key=lambda priced: priced.together["cost"]).rule

    def statistics_at(self, rule: IntegratedModel) -> FitStatistics:
        """Return the fits' statistics, with each curve and the point where the rule now stands."""
        chosen, statistics = self._priced(rule), deepcopy(self._statistics)
        for kind in METHODS:
            curve = [priced.alone[kind] for priced in self._tried]
            statistics[kind]["cutoff"] = {"curve": curve, **chosen.alone[kind]}
        statistics["rule"] = {
            "miss_cost": self._costs.miss_cost,
            "curve": [priced.together for priced in self._tried],
            **chosen.together,
        }
        return statistics

    def _priced(self, rule: IntegratedModel, percentile: float | None = None) -> "_PricedRule":
        """Unless its cut-offs were drawn at one percentile, the rule's is the mean of three."""
        flags = rule.flags(self._scores)
        alone: dict[str, Cutoff] = {
            kind: {
                **self._costs.of(flags[f"{kind}_flag"], percentile),
                "cutoff": cutoff,
            }
            for kind, cutoff in rule.cutoffs.items()
        }
        percentile = percentile or fmean(each["percentile"] for each in alone.values())
        return _PricedRule(rule, alone, self._costs.of(flags["flagged"], percentile))


@dataclass(frozen=True)
class _PricedRule:
    rule: IntegratedModel
    alone: Mapping[str, Cutoff]
    together: ErrorCost


def flagging(
    rule: IntegratedModel, scores: pd.DataFrame, most: int, *, never_nobody: bool = False
) -> IntegratedModel:
    """Return the rule that flags as many of these banks as it can, up to `most`.

    With `never_nobody`, each equation flags its riskiest bank at least, and those that tie with it.
    """
    by_kind: dict[str, Floats] = {kind: scores[kind].to_numpy() for kind in METHODS}
    risks = {
        kind: np.sort(equation.direction * by_kind[kind])[::-1]
        for kind, equation in rule.equations.items()
    }
    for place in reversed(range(never_nobody, min(most, len(scores)) + 1)):
        cutoffs = {
            kind: equation.direction * _just_under(risks[kind], place)
            for kind, equation in rule.equations.items()
        }
        rule = replace(rule, cutoffs=cutoffs)
        if rule.flags(by_kind)["flagged"].sum() <= most:
            break
    return rule


def _just_under(riskiest_first: Floats, place: int) -> float:
    """Go halfway from that place to the next score. A tie that most banks share is not passed."""
    if not len(riskiest_first):
        return 0.0
    last = riskiest_first[max(place - 1, 0)]
    lower = riskiest_first[riskiest_first < last]
    is_ordinary = len(lower) < len(riskiest_first) - max(place, len(riskiest_first) / 2)
    return float(last if not place or not len(lower) or is_ordinary else (last + lower[0]) / 2)


def _fit_equations(
    values: pd.DataFrame, sample: pd.DataFrame, signs: Mapping[str, int]
) -> tuple[dict[str, LinearScore], FitStatistics]:
    unsound, weights = sample["unsound"].to_numpy(), sample["weight"].to_numpy()
    affordable = sample["bank"][unsound].nunique() // BANKS_PER_VARIABLE
    selection = Selection(signs=signs, max_variables=min(MAX_VARIABLES, affordable))
    # As in a matched sample: else the spread within groups would be that of the sound banks alone.
    balanced = np.where(unsound, weights, weights * (weights @ unsound) / (weights @ ~unsound))
    mda = fit_mda(values, unsound, weights=balanced, selection=selection)
    logit, probit = (
        fit_binary(
            link, values, unsound, weights=weights, banks=sample["bank"], selection=selection
        )
        for link in LINKS
    )
    return gather(mda, logit, probit)


class _Costs:
    """Prices the errors made on a sample. A cost of 1 is that of flagging nobody."""

    def __init__(self, sample: pd.DataFrame, miss_cost: float | None) -> None:
        weights, unsound = sample["weight"].to_numpy(), sample["unsound"].to_numpy()
        self.unsound, self.sound = weights * unsound, weights * ~unsound
        shares = self.unsound * np.where(sample["event"], 1, BREACH_STAKE)
        # Unless told to, never count flagging nobody as worse than flagging everybody.
        self.miss_cost = miss_cost or min(USUAL_MISS_COST, self.sound.sum() / shares.sum())
        self.stakes = shares * self.miss_cost

    def of(self, flagged: Flags, percentile: float | None) -> ErrorCost:
        """The percentile is by default the share of the sample that is not flagged."""
        missed, false_alarms = self.unsound @ ~flagged, self.sound @ flagged
        unsound, sound = self.unsound.sum(), self.sound.sum()
        return {
            "percentile": percentile or 100 * (missed + sound - false_alarms) / (unsound + sound),
            "type_i_error": missed / unsound,
            "type_ii_error": false_alarms / sound,
            "cost": (self.stakes @ ~flagged + false_alarms) / self.stakes.sum(),
        }
