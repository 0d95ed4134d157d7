"""What stands in for missing and extreme values, learnt from the training rows alone."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Filling:
    """A missing value becomes the median; one beyond a bound, infinity too, becomes that bound."""

    medians: Mapping[str, float]
    lows: Mapping[str, float]
    highs: Mapping[str, float]

    @classmethod
    def learn(cls, ratios: pd.DataFrame, clipped_share: float = 0.0) -> Self:
        """The bounds cut that share off each tail. A ratio that no row has is left out."""
        finite = ratios.where(np.isfinite(ratios)).dropna(axis=1, how="all")
        quantiles = finite.quantile([0.5, clipped_share, 1 - clipped_share]).to_dict("records")
        return cls(*quantiles)

    def apply(self, ratios: pd.DataFrame) -> pd.DataFrame:
        names = list(self.medians)
        medians, lows, highs = (
            [values[name] for name in names] for values in (self.medians, self.lows, self.highs)
        )
        values = ratios[names].to_numpy(float)
        filled = np.clip(np.where(np.isnan(values), medians, values), lows, highs)
        return pd.DataFrame(filled, ratios.index, names)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**stored)
