"""All that scoring needs of the classical models: equations, their rule, and filling of gaps."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ews.domain.models import StoredEquation
from ews.domain.statistics import METHODS, Method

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
class IntegratedModel:
    """Flags a bank if any model does: a Z below its cut-off, or a probability above its own."""

    equations: Mapping[str, LinearScore]
    cutoffs: Mapping[str, float]

    @property
    def variables(self) -> list[str]:
        names = (name for equation in self.equations.values() for name in equation.coefficients)
        return list(dict.fromkeys(names))

    def assess(self, ratios: pd.DataFrame) -> pd.DataFrame:
        """Return mda, logit, probit, a flag for each, and flagged. A missing score has no flag."""
        scores = {kind: equation.score(ratios) for kind, equation in self.equations.items()}
        return self.judge(scores).set_axis(ratios.index)

    def judge(self, scores: Mapping[str, ArrayLike]) -> pd.DataFrame:
        return pd.DataFrame({**scores, **self.flags(scores)})

    def flags(self, scores: Mapping[str, ArrayLike]) -> dict[str, Flags]:
        flags = {
            f"{kind}_flag": equation.direction * (np.asarray(scores[kind]) - self.cutoffs[kind]) > 0
            for kind, equation in self.equations.items()
        }
        return {**flags, "flagged": np.any(list(flags.values()), axis=0)}

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        equations = stored["equations"]
        return cls({k: LinearScore.from_json(equations[k]) for k in METHODS}, stored["cutoffs"])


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

    def filled(self, ratios: pd.DataFrame, name: str) -> Floats:
        """Return one ratio with the median in its gaps, but not clipped."""
        values = ratios[name].to_numpy(float)
        return np.where(np.isnan(values), self.medians[name], values)

    def clipped(self, ratios: pd.DataFrame, name: str) -> Floats:
        return self.filled(ratios, name).clip(self.lows[name], self.highs[name])

    def apply(self, ratios: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(
            {name: self.clipped(ratios, name) for name in self.medians}, ratios.index
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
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
