"""A model in use: how far today's banks are from its training, and how its challengers differ."""

from collections.abc import Mapping
from typing import Final, Literal

import numpy as np
import pandas as pd

from ews.domain.models import (
    ChallengerComparison,
    Drift,
    ModelHealth,
    ReferenceBins,
    TrainingSummary,
)
from ews.language import tr
from ews.models.linear import Floats, plain

QUANTILES: Final = np.arange(1, 10) / 10
# The usual readings of the population stability index.
MODERATE, MAJOR = 0.1, 0.25
# Added to each bin's count, so that an empty bin has a logarithm.
HALF_A_BANK: Final = 0.5


def health_of(
    summary: TrainingSummary | None, active: pd.DataFrame, challengers: pd.DataFrame
) -> ModelHealth:
    """Both frames have bank_id, flagged and score. `active` adds inputs, `challengers` model_id."""
    both = challengers.merge(active, on="bank_id", suffixes=("", "_active"))
    compared = [_compared(int(model_id), rows) for model_id, rows in both.groupby("model_id")]
    if summary is None or active.empty:
        return ModelHealth([], compared)
    values = pd.DataFrame(active["inputs"].tolist(), columns=summary.inputs)
    values = values.assign(score=active["score"]).astype(float)
    labels = {key: each.name for key, each in summary.indicators.items()} | {
        "score": tr("The score")
    }
    return ModelHealth(drift(summary.reference, values, labels), compared)


def _compared(model_id: int, both: pd.DataFrame) -> ChallengerComparison:
    flagged, by_active = both["flagged"], both["flagged_active"]
    ranks = both[["score", "score_active"]].astype(float).corr("spearman")
    return ChallengerComparison(
        model_id=model_id,
        banks=len(both),
        flagged=int(flagged.sum()),
        flagged_by_both=int((flagged & by_active).sum()),
        only_challenger=int((flagged & ~by_active).sum()),
        only_active=int((~flagged & by_active).sum()),
        rank_correlation=plain(ranks.iloc[0, 1]),
    )


def reference_bins(values: pd.DataFrame, weights: Floats) -> dict[str, ReferenceBins]:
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
    reference: Mapping[str, ReferenceBins], values: pd.DataFrame, labels: Mapping[str, str]
) -> list[Drift]:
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
        table.append(
            Drift(
                variable=key,
                psi=index,
                reading=_reading(beyond_chance),
                missing_then=bins["shares"][-1],
                missing_now=float(counts[-1] / len(values)),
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
