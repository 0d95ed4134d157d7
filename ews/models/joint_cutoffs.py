"""Cut-offs chosen for the integrated rule as a whole.

Three cut-offs that are each best alone flag too many once "any" joins them. Here all three sit at
one percentile of their own scores, and the rule's errors choose that percentile.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Final

import numpy as np
import pandas as pd

from ews.models.cutoffs import CutoffRule, error_rates
from ews.models.integrated import KINDS, IntegratedModel
from ews.models.linear import Flags, Floats

# The paper's band ends at 75, which presumes that half the banks are unsound.
BAND: Final = (25, 99.9)


def costed_rule(unsound: Flags, weights: Floats, miss_cost: float) -> CutoffRule:
    """Turn the cost of one miss, in false alarms, into a weight on the rate of false alarms."""
    return CutoffRule(*BAND, (weights @ ~unsound) / (weights @ unsound) / miss_cost)


def cheapest_cutoffs(
    rule: IntegratedModel,
    statistics: Mapping[str, Any],
    scores: pd.DataFrame,
    sample: pd.DataFrame,
    costs: CutoffRule,
) -> tuple[IntegratedModel, list[dict[str, Any]]]:
    """Return the rule at its least costly percentile, and its errors at every percentile."""
    tried, curve = [], []
    for points in zip(*(statistics[kind]["cutoff"]["curve"] for kind in KINDS), strict=True):
        cutoffs = {kind: point["cutoff"] for kind, point in zip(KINDS, points, strict=True)}
        tried.append(replace(rule, cutoffs=cutoffs))
        errors = errors_of(_flagged(tried[-1], scores), sample, costs)
        curve.append(errors | {"percentile": points[0]["percentile"]})
    return tried[np.argmin([point["cost"] for point in curve])], curve


def cutoffs_within(capacity: int, rule: IntegratedModel, scores: pd.DataFrame) -> IntegratedModel:
    """Return the rule that flags as many of these banks as `capacity` allows, and no more."""
    riskiest_first = {
        kind: scores[kind].sort_values(ascending=equation.direction < 0).to_numpy()
        for kind, equation in rule.equations.items()
    }
    for place in reversed(range(min(capacity + 1, len(scores)))):
        rule = replace(rule, cutoffs={kind: float(riskiest_first[kind][place]) for kind in KINDS})
        if _flagged(rule, scores).sum() <= capacity:
            break
    return rule


def errors_of(flagged: Flags, sample: pd.DataFrame, costs: CutoffRule) -> dict[str, float]:
    """Return both errors of some flags, their cost, and the percentile at which they begin."""
    errors = error_rates(flagged, sample["unsound"], weights=sample["weight"])
    return {
        "percentile": 100 * float(np.average(~flagged, weights=sample["weight"])),
        "type_i_error": errors["type_i_error"],
        "type_ii_error": errors["type_ii_error"],
        "cost": errors["type_i_error"] + costs.false_alarm_weight * errors["type_ii_error"],
    }


def _flagged(rule: IntegratedModel, scores: pd.DataFrame) -> Flags:
    return rule.judge({kind: scores[kind].to_numpy() for kind in KINDS})["flagged"].to_numpy()
