"""A fitted equation: all that scoring needs of a discriminant, logit or probit model."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Method = Literal["mda", "logit", "probit"]

_erfc = np.vectorize(math.erfc, otypes=[float])


@dataclass(frozen=True)
class LinearScore:
    """Coefficients are in the ratios' own units. A missing input gives a missing score."""

    kind: Method
    intercept: float
    coefficients: Mapping[str, float]

    @property
    def direction(self) -> int:
        """+1 where a higher score is riskier. A high discriminant score is sound."""
        return -1 if self.kind == "mda" else 1

    def index(self, ratios: pd.DataFrame) -> Floats:
        """The weighted sum: Z, the log-odds or the probit's normal deviate."""
        total = np.full(len(ratios), self.intercept, dtype=float)
        for name, coefficient in self.coefficients.items():
            total += coefficient * ratios[name].to_numpy(float)
        return total

    def score(self, ratios: pd.DataFrame) -> Floats:
        """Z for the discriminant model, else the probability of being unsound."""
        index = self.index(ratios)
        if self.kind == "logit":
            with np.errstate(over="ignore"):
                return 1 / (1 + np.exp(-index))
        return _erfc(-index / math.sqrt(2)) / 2 if self.kind == "probit" else index

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**stored)


@dataclass(frozen=True)
class Fit:
    equation: LinearScore
    statistics: dict[str, Any]


def plain(content: Any) -> Any:
    """Return nested statistics as strict JSON holds them, with None for what is not finite."""
    if isinstance(content, Mapping):
        return {key: plain(value) for key, value in content.items()}
    if isinstance(content, list | tuple | np.ndarray):
        return [plain(value) for value in content]
    if isinstance(content, np.generic):
        content = content.item()
    return None if isinstance(content, float) and not math.isfinite(content) else content
