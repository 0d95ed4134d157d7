"""The integrated rule: a bank is unsound if any of the three models says so."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ews.domain.models import METHODS
from ews.models.linear import LinearScore


@dataclass(frozen=True)
class IntegratedModel:
    """A Z below its cut-off is flagged, and a probability above its own."""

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
        flags = {
            f"{kind}_flag": equation.direction * (np.asarray(scores[kind]) - self.cutoffs[kind]) > 0
            for kind, equation in self.equations.items()
        }
        return pd.DataFrame({**scores, **flags, "flagged": np.any(list(flags.values()), axis=0)})

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        equations = stored["equations"]
        return cls({k: LinearScore.from_json(equations[k]) for k in METHODS}, stored["cutoffs"])
