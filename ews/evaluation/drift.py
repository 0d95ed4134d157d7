"""How far today's banks are from those on which a model was trained."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Final, Literal

import numpy as np
from numpy.typing import NDArray

from ews.domain.models import Drift, ReferenceBins, TrainingSummary
from ews.domain.scores import ScoreFigures
from ews.language import tr

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]

QUANTILES: Final = np.arange(1, 10) / 10
# The usual readings of the population stability index.
MODERATE, MAJOR = 0.1, 0.25
# Added to each bin's count, so that an empty bin has a logarithm.
HALF_A_BANK: Final = 0.5


def drift_of(summary: TrainingSummary, scores: Sequence[ScoreFigures]) -> list[Drift]:
    values = {key: [each.inputs.get(key) for each in scores] for key in summary.reference}
    values["score"] = [each.score for each in scores]
    labels = {key: each.name for key, each in summary.indicators.items()}
    return drift(summary.reference, values, labels | {"score": tr("The score")})


def reference_bins(values: "pd.DataFrame", weights: Floats) -> dict[str, ReferenceBins]:
    """Return each column's deciles, and the share of rows between them and then missing."""
    reference: dict[str, ReferenceBins] = {}
    for key in values:
        column = values[key].to_numpy(float)
        if (known := np.isfinite(column)).any():
            edges = np.unique(
                np.quantile(column[known], QUANTILES, weights=weights[known], method="inverted_cdf")
            )
            shares = _counts(column, edges, weights) / weights.sum()
            reference[key] = {"edges": edges.tolist(), "shares": shares.tolist()}
    return reference


def drift(
    reference: Mapping[str, ReferenceBins],
    values: Mapping[str, Sequence[float | None]],
    labels: Mapping[str, str],
) -> list[Drift]:
    """Return each variable's population stability index, largest first.

    A few banks give a large index by chance alone, so the reading allows for what chance gives.
    """
    table = []
    for key, bins in reference.items():
        column = np.array(values[key], float)
        counts = _counts(column, np.array(bins["edges"]), None)
        expected = _expected_shares(bins["shares"], counts) * len(column) + HALF_A_BANK
        now, then = (counts + HALF_A_BANK) / expected.sum(), expected / expected.sum()
        index = float((now - then) @ np.log(now / then))
        beyond_chance = index - len(bins["edges"]) / len(column)
        table.append(
            Drift(
                variable=key,
                psi=index,
                reading=_reading(beyond_chance),
                missing_then=bins["shares"][-1],
                missing_now=float(counts[-1] / len(column)),
                label=labels[key],
            )
        )
    return sorted(table, key=lambda row: -row.psi)


def _reading(index: float) -> Literal["stable", "moderate", "major"]:
    return "major" if index >= MAJOR else "moderate" if index >= MODERATE else "stable"


def _expected_shares(shares: list[float], counts: Floats) -> Floats:
    """Fewer gaps are no drift: a history's first year has no growth rates, for one."""
    known, missing = np.array(shares[:-1]), min(shares[-1], counts[-1] / counts.sum())
    return np.append(known / known.sum() * (1 - missing), missing)


def _counts(column: Floats, edges: Floats, weights: Floats | None) -> Floats:
    bins = np.where(np.isnan(column), len(edges) + 1, np.searchsorted(edges, column))
    return np.bincount(bins, weights, minlength=len(edges) + 2).astype(float)
