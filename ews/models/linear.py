"""A fitted equation: all that scoring needs of a discriminant, logit or probit model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ews.domain.models import Method, StoredEquation

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Content = TypeVar("Content")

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

    def to_json(self) -> StoredEquation:
        return {"kind": self.kind, "intercept": self.intercept, "coefficients": self.coefficients}

    @classmethod
    def from_json(cls, stored: StoredEquation) -> Self:
        return cls(**stored)


@dataclass(frozen=True)
class Fit(Generic[Content]):
    equation: LinearScore
    statistics: Content


def plain(content: Content) -> Content:
    """Return nested statistics as strict JSON holds them, with None for what is not finite."""
    return _plain(content)


def _plain(content: Any) -> Any:
    if isinstance(content, Mapping):
        return {key: _plain(value) for key, value in content.items()}
    if isinstance(content, list | tuple | np.ndarray):
        return [_plain(value) for value in content]
    if isinstance(content, np.generic):
        content = content.item()
    return None if isinstance(content, float) and not math.isfinite(content) else content
