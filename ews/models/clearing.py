"""How far a bank's indicators must move for the integrated rule to clear it."""

import math
from statistics import NormalDist
from typing import Final

import numpy as np
import pandas as pd

from ews.models.model import Model
from ews.sector.solvency import NEGATIVE_EQUITY, is_insolvent

SHARES_OF_THE_WAY: Final = np.arange(1, 11) / 10


def clearing_values(model: Model, values: pd.DataFrame) -> pd.DataFrame:
    """Return, for each of the rule's variables, the nearest value past which no model flags.

    The other inputs are held still. It is NaN where no value of that one would be enough.
    """
    filling, rule = model.filling, model.rule
    shape = (len(values), len(rule.variables))
    lowest = np.full(shape, [filling.lows[key] for key in rule.variables], dtype=float)
    highest = np.full(shape, [filling.highs[key] for key in rule.variables], dtype=float)
    for kind, equation in rule.equations.items():
        read = model.as_read_by(equation, values).reindex(columns=rule.variables)
        excess = equation.direction * (equation.index(read) - _as_index(kind, rule.cutoffs[kind]))
        slopes = equation.direction * np.array([equation.coefficients.get(k, 0) for k in read])
        with np.errstate(divide="ignore", invalid="ignore"):
            crossing = read.to_numpy() - excess[:, None] / slopes
        highest = np.where(slopes > 0, np.minimum(highest, crossing), highest)
        lowest = np.where(slopes < 0, np.maximum(lowest, crossing), lowest)
        lowest[(excess[:, None] > 0) & (slopes == 0)] = np.inf
    current = values[rule.variables].to_numpy()
    possible = (lowest < highest) & np.isfinite(current) & ~is_insolvent(values)[:, None]
    needed = np.where(possible, np.clip(current, lowest, highest), np.nan)
    return pd.DataFrame(needed, values.index, rule.variables)


def clearing_share(model: Model, values: pd.DataFrame, peers: pd.DataFrame) -> pd.Series:
    """Return the share of the way to its peers' medians that all inputs must go to clear a bank."""
    peers = peers.assign(**{NEGATIVE_EQUITY: values[NEGATIVE_EQUITY]})[values.columns]
    own, shares = values.to_numpy(float), SHARES_OF_THE_WAY[:, None]
    with np.errstate(invalid="ignore"):
        moved = np.where(np.isinf(own), own, own + shares[:, None] * (peers.to_numpy(float) - own))
    flagged = model.judge(pd.DataFrame(np.vstack(moved), columns=values.columns))["flagged"]
    enough = np.where(flagged.to_numpy().reshape(len(shares), len(own)), np.nan, shares)
    return pd.Series(np.fmin.reduce(enough), values.index)


def _as_index(kind: str, cutoff: float) -> float:
    """Put a cut-off on the scale of its equation's weighted sum."""
    if kind == "mda":
        return cutoff
    if not 0 < cutoff < 1:
        return math.copysign(math.inf, cutoff - 0.5)
    return math.log(cutoff / (1 - cutoff)) if kind == "logit" else NormalDist().inv_cdf(cutoff)
