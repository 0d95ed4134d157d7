"""How far today's banks are from those that a model was trained on."""

from collections.abc import Mapping
from typing import Any, Final

import numpy as np
import pandas as pd

from ews.models.linear import Floats

QUANTILES: Final = np.arange(1, 10) / 10
# The usual readings of the population stability index.
MODERATE, MAJOR = 0.1, 0.25
# Added to each bin's count, so that an empty bin has a logarithm.
HALF_A_BANK: Final = 0.5


def reference_bins(values: pd.DataFrame, weights: Floats) -> dict[str, dict[str, list[float]]]:
    """Return each column's deciles, and the share of rows between them and then missing."""
    reference = {}
    for key in values:
        column = values[key].to_numpy(float)
        if (known := np.isfinite(column)).any():
            edges = np.unique(
                np.quantile(column[known], QUANTILES, weights=weights[known], method="inverted_cdf")
            )
            shares = _counts(column, edges, weights) / weights.sum()
            reference[key] = {"edges": edges.tolist(), "shares": shares.tolist()}
    return reference


def drift(reference: Mapping[str, Any], values: pd.DataFrame) -> list[dict[str, Any]]:
    """Return each variable's population stability index, largest first.

    A few banks give a large index by chance alone, so the reading allows for what chance gives.
    """
    table = []
    for key, bins in reference.items():
        counts = _counts(values[key].to_numpy(float), np.array(bins["edges"]), None)
        expected = _expected_shares(bins["shares"], counts) * len(values) + HALF_A_BANK
        now, then = (counts + HALF_A_BANK) / expected.sum(), expected / expected.sum()
        index = float((now - then) @ np.log(now / then))
        beyond_chance = index - len(bins["edges"]) / len(values)
        shifted = "major" if beyond_chance >= MAJOR else "moderate"
        table.append(
            {
                "variable": key,
                "psi": index,
                "reading": shifted if beyond_chance >= MODERATE else "stable",
                "missing_then": bins["shares"][-1],
                "missing_now": float(counts[-1] / len(values)),
            }
        )
    return sorted(table, key=lambda row: -row["psi"])


def _expected_shares(shares: list[float], counts: Floats) -> Floats:
    """Fewer gaps are no drift: a history's first year has no growth rates, for one."""
    known, missing = np.array(shares[:-1]), min(shares[-1], counts[-1] / counts.sum())
    return np.append(known / known.sum() * (1 - missing), missing)


def _counts(column: Floats, edges: Floats, weights: Floats | None) -> Floats:
    bins = np.where(np.isnan(column), len(edges) + 1, np.searchsorted(edges, column))
    return np.bincount(bins, weights, minlength=len(edges) + 2).astype(float)
