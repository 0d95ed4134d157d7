"""The integrated rule for a whole sector, with cut-offs chosen for the rule as a whole.

Three cut-offs that are each best alone flag too many once "any" joins them. Here all three sit at
one percentile of their own scores, and the errors of the rule choose that percentile.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Final

import numpy as np
import pandas as pd

from ews.models.binary import fit_binary
from ews.models.cutoffs import CutoffRule, choose_cutoff, error_rates
from ews.models.discriminant import fit_mda
from ews.models.integrated import KINDS, IntegratedModel
from ews.models.linear import Fit, Flags
from ews.models.stepwise import Selection
from ews.settings.models import ModelSettings

Statistics = dict[str, Any]

# The paper's band ends at 75, which presumes that half the banks are unsound.
BAND: Final = (25, 99.9)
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
    costs = _costs(sample, settings)
    curves = {
        kind: choose_cutoff(
            scores[kind],
            sample["unsound"],
            weights=sample["weight"],
            rule=costs,
            direction=equation.direction,
        )["curve"]
        for kind, equation in rule.equations.items()
    }
    tried, joint_curve = [], []
    for points in zip(*curves.values(), strict=True):
        cutoffs = {kind: point["cutoff"] for kind, point in zip(curves, points, strict=True)}
        tried.append(replace(rule, cutoffs=cutoffs))
        errors = _errors(_flagged(tried[-1], scores), sample, costs)
        joint_curve.append(errors | {"percentile": points[0]["percentile"]})
    statistics = {
        kind: fits[kind].statistics | {"cutoff": {"curve": curves[kind]}} for kind in KINDS
    }
    cheapest = tried[np.argmin([point["cost"] for point in joint_curve])]
    return cheapest, statistics | {"rule": {"curve": joint_curve}}


def within_capacity(rule: IntegratedModel, scores: pd.DataFrame, capacity: int) -> IntegratedModel:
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


def with_chosen_cutoffs(
    statistics: Statistics,
    rule: IntegratedModel,
    values: pd.DataFrame,
    sample: pd.DataFrame,
    settings: ModelSettings,
) -> Statistics:
    """Add to each curve of `fit_rule` the point at which the rule finally stands."""
    flags, costs = rule.assess(values), _costs(sample, settings)
    chosen = {}
    for kind in KINDS:
        errors = _errors(flags[f"{kind}_flag"].to_numpy(), sample, costs)
        cutoff = statistics[kind]["cutoff"] | errors | {"cutoff": rule.cutoffs[kind]}
        chosen[kind] = statistics[kind] | {"cutoff": cutoff}
    joint = _errors(flags["flagged"].to_numpy(), sample, costs)
    joint["percentile"] = np.mean([chosen[kind]["cutoff"]["percentile"] for kind in KINDS]).item()
    return chosen | {"rule": statistics["rule"] | joint}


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


def _costs(sample: pd.DataFrame, settings: ModelSettings) -> CutoffRule:
    """Turn the cost of one miss, in false alarms, into a weight on the rate of false alarms."""
    unsound, weights = sample["unsound"], sample["weight"]
    return CutoffRule(*BAND, weights[~unsound].sum() / weights[unsound].sum() / settings.miss_cost)


def _errors(flagged: Flags, sample: pd.DataFrame, costs: CutoffRule) -> dict[str, float]:
    """Return both errors of some flags, their cost, and the percentile at which they begin."""
    errors = error_rates(flagged, sample["unsound"], weights=sample["weight"])
    return {
        "percentile": 100 * float(np.average(~flagged, weights=sample["weight"])),
        "type_i_error": errors["type_i_error"],
        "type_ii_error": errors["type_ii_error"],
        "cost": errors["type_i_error"] + costs.false_alarm_weight * errors["type_ii_error"],
    }


def _flagged(rule: IntegratedModel, scores: Mapping[str, Any]) -> Flags:
    return rule.judge({kind: np.asarray(scores[kind]) for kind in KINDS})["flagged"].to_numpy()
