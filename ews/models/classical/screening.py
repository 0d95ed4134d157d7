"""How far each ratio alone tells the groups apart.

The tests are worked from weighted moments and ranks: scipy.stats takes no weights and is slow to
import. Missing and infinite values are left out ratio by ratio.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc, fdtr, fdtrc, stdtr

from ews.domain.statistics import MomentTests, RankTests, Screening
from ews.models.classical.sample import row_weights
from ews.models.linear import Flags, Floats, plain

SIGNIFICANCE = 0.05


def screen(
    ratios: pd.DataFrame, unsound: ArrayLike, *, weights: ArrayLike | None = None
) -> list[Screening]:
    """Return one row per ratio, with None for a test that its values cannot support."""
    labels, counts = np.asarray(unsound, dtype=bool), row_weights(weights, len(ratios))
    table: list[Screening] = []
    for name in ratios:
        values = ratios[name].to_numpy(float)
        known = np.isfinite(values)
        rows = values[known], labels[known], counts[known]
        with np.errstate(divide="ignore", invalid="ignore"):
            table.append({"variable": name, **_moment_tests(*rows), **_rank_tests(*rows)})
    return plain(table)


def _moments(values: Floats, counts: Floats) -> tuple[float, float, float]:
    size = counts.sum()
    mean = values @ counts / size
    return size, mean, (values - mean) ** 2 @ counts / np.maximum(size - 1, 0)


def _moment_tests(values: Floats, unsound: Flags, counts: Floats) -> MomentTests:
    n0, mean0, variance0 = _moments(values, counts * ~unsound)
    n1, mean1, variance1 = _moments(values, counts * unsound)
    freedom = n0 + n1 - 2
    pooled = ((n0 - 1) * variance0 + (n1 - 1) * variance1) / freedom
    t = (mean0 - mean1) / np.sqrt(pooled * (1 / n0 + 1 / n1))
    wilks_lambda, wilks_p = 1 / (1 + t**2 / freedom), fdtrc(1, freedom, t**2)

    ratio = variance0 / variance1
    variance_p = 2 * np.minimum(fdtr(n0 - 1, n1 - 1, ratio), fdtrc(n0 - 1, n1 - 1, ratio))
    if welch := variance_p < SIGNIFICANCE:
        error0, error1 = variance0 / n0, variance1 / n1
        t = (mean0 - mean1) / np.sqrt(error0 + error1)
        freedom = (error0 + error1) ** 2 / (error0**2 / (n0 - 1) + error1**2 / (n1 - 1))
    return {
        "sound_mean": mean0,
        "sound_sd": np.sqrt(variance0),
        "unsound_mean": mean1,
        "unsound_sd": np.sqrt(variance1),
        "wilks_lambda": wilks_lambda,
        "wilks_p": wilks_p,
        "variance_f": ratio,
        "variance_p": variance_p,
        "t_test": "Welch" if welch else "pooled",
        "t": t,
        "t_p": 2 * stdtr(freedom, -abs(t)),
    }


def _rank_tests(values: Floats, unsound: Flags, counts: Floats) -> RankTests:
    """Mann-Whitney's U by the normal approximation; its z squared is Kruskal-Wallis's H."""
    _, level = np.unique(values, return_inverse=True)
    tied = np.bincount(level, counts)
    ranks = (np.cumsum(tied) - (tied - 1) / 2)[level]
    n0, n1, n = counts @ ~unsound, counts @ unsound, counts.sum()
    u = float(ranks @ (counts * unsound) - n1 * (n1 + 1) / 2)
    variance = n0 * n1 / 12 * (n + 1 - (tied**3 - tied).sum() / (n * (n - 1)))
    h = (u - n0 * n1 / 2) ** 2 / variance if len(tied) > 1 else np.nan
    return {
        "mann_whitney_u": min(u, float(n0 * n1) - u),
        "kruskal_wallis_h": h,
        "rank_p": chdtrc(1, h),
    }
