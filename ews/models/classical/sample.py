"""Labelled rows in the form that the fits work on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ews.domain.statistics import Method
from ews.errors import EwsError
from ews.language.recorded import recorded
from ews.models.linear import Flags, Floats, LinearScore

# A spread this small beside the mean is rounding error, not variation.
CONSTANT_SPREAD = 1e-12


class FitError(EwsError):
    """The rows cannot support the model that was asked for."""


def row_weights(weights: ArrayLike | None, rows: int) -> Floats:
    """Weights are frequencies: a row of weight 3 counts as three rows."""
    return np.ones(rows) if weights is None else np.asarray(weights, dtype=float)


@dataclass(frozen=True)
class Sample:
    """`values` has one standardised variable per row; constant variables are left out."""

    names: list[str]
    values: Floats
    means: Floats
    spreads: Floats
    unsound: Flags
    weights: Floats
    # A number for each row's bank, where that is known.
    banks: NDArray[np.intp] | None

    @classmethod
    def of(
        cls,
        ratios: pd.DataFrame,
        unsound: ArrayLike,
        weights: ArrayLike | None,
        banks: ArrayLike | None = None,
    ) -> Self:
        counts = row_weights(weights, len(ratios))
        used = counts > 0
        counts, labels = counts[used], np.asarray(unsound, dtype=bool)[used]
        if labels.all() or not labels.any():
            raise FitError(
                recorded("A model needs both sound and unsound cases; these are of one class.")
            )
        values = np.ascontiguousarray(ratios.to_numpy(float).T.compress(used, axis=1))
        if not np.isfinite(values).all():
            raise ValueError("Fill missing and infinite values before fitting.")
        means = values @ counts / counts.sum()
        values -= means[:, None]
        spreads = np.sqrt(values**2 @ counts / counts.sum())
        varies = spreads > CONSTANT_SPREAD * np.abs(means)
        standardised = values[varies] / spreads[varies, None]
        names = list(ratios.columns[varies])
        numbers = None if banks is None else pd.factorize(np.asarray(banks)[used])[0]
        if numbers is not None and (numbers < 0).any():
            raise ValueError("Name the bank of every row, or of none.")
        return cls(names, standardised, means[varies], spreads[varies], labels, counts, numbers)

    @property
    def size(self) -> float:
        return float(self.weights.sum())

    @property
    def unsound_size(self) -> float:
        return float(self.weights[self.unsound].sum())

    def to_own_units(self, chosen: Sequence[int]) -> Floats:
        """The matrix that takes (intercept, slopes) from standardised to the ratios' own units."""
        scales = 1 / self.spreads[list(chosen)]
        matrix = np.diag([1.0, *scales])
        matrix[0, 1:] = -self.means[list(chosen)] * scales
        return matrix

    def equation(self, kind: Method, chosen: Sequence[int], standardised: Floats) -> LinearScore:
        intercept, *slopes = (self.to_own_units(chosen) @ standardised).tolist()
        names = [self.names[variable] for variable in chosen]
        return LinearScore(kind, intercept, dict(zip(names, slopes, strict=True)))
