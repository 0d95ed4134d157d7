"""A trained model: all that it takes to score a bank, and nothing of how it was fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Final, Self

import numpy as np
import pandas as pd
from msgspec import convert

from ews.domain.formula import parse_formula
from ews.domain.indicator import Indicator
from ews.domain.models import Definition, StarterShare
from ews.domain.statistics import METHODS
from ews.models.linear import Filling, Flags, Floats, IntegratedModel, LinearScore
from ews.models.ranker import Ranker
from ews.sector.solvency import NEGATIVE_EQUITY, is_insolvent, negative_equity

# The name under which negative equity adds its points, and counts as a cause.
INSOLVENCY: Final = "negative_equity"
BY_FIGURES: Final = "score_by_figures"
# Stored under its key and this, a figure is from an older filing, and reports pass over it.
CARRIED: Final = ":carried"
# The figures that show whether capital is gone are inputs of every model.
SOLVENCY: Final = ("R1", "R5", "leverage_ratio", NEGATIVE_EQUITY)
MODEL_FLAGS: Final = [f"{kind}_flag" for kind in METHODS]
FLAGS: Final = [*MODEL_FLAGS, "flagged"]
# An indicator can be an input if it is known for this share of the filings.
LEAST_COVERAGE: Final = 0.5
# A bank is scored if it has this share of the rule's inputs, and of the ranker's.
LEAST_KNOWN_SHARE: Final = 0.5
# The least score of a bank with negative equity: odds of some fifty to one on being unsound.
INSOLVENT_SCORE: Final = 4.0
# No history of failures supports certainty.
MAX_PROBABILITY: Final = 0.99
STORED_AS: Final = {"ranker": "scorecard"}


@dataclass(frozen=True)
class Model:
    """The rule says who is flagged, and the ranker puts banks in order.

    definitions: the indicators as they were defined when it was trained.
    filling: each input's typical value, and the bounds that the rule's equations clip it to.
    failure: the probability of failure as a logit of `risk_terms`, where the history supports one.
    published: the equations came from elsewhere, so no typical values can fill their gaps.
    starter: the starter's part in it, if any.
    model_id: its version, once it is stored.
    """

    definitions: Mapping[str, Indicator]
    filling: Filling
    rule: IntegratedModel
    ranker: Ranker
    failure: LinearScore | None
    horizon_months: int
    published: bool = False
    caveats: Sequence[str] = ()
    starter: StarterShare | None = None
    model_id: int | None = None

    @property
    def variables(self) -> list[str]:
        """The indicators that carry weight in the rule or the score."""
        return list(dict.fromkeys([*self.rule.variables, *self.ranker.curves]))

    @property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys([*self.variables, *SOLVENCY]))

    def assess(self, indicators: pd.DataFrame) -> pd.DataFrame:
        """Return the three scores, their flags, flagged, score and probability of each row.

        A row with too few of the inputs has no scores and no flags, and `scorable` is false.
        """
        values = self.inputs_of(indicators)
        terms, scorable = self.risk_terms(values), self.scorable(values)
        scores = {
            key: np.where(scorable, each, np.nan)
            for key, each in self._equation_scores(values).items()
        }
        ranked = {
            "score": np.where(scorable, terms["score"], np.nan),
            "probability": np.where(scorable, self._probability(terms), np.nan),
        }
        verdicts = {**scores, **self.rule.flags(scores), **ranked, "scorable": scorable}
        return pd.DataFrame(verdicts, values.index)

    def judge(self, values: pd.DataFrame) -> pd.DataFrame:
        """Apply the integrated rule alone, to inputs that may have gaps."""
        return self.rule.judge(self._equation_scores(values)).set_axis(values.index)

    def _equation_scores(self, values: pd.DataFrame) -> dict[str, Floats]:
        return {
            kind: equation.score(self.as_read_by(equation, values))
            for kind, equation in self.rule.equations.items()
        }

    def inputs_of(self, indicators: pd.DataFrame) -> pd.DataFrame:
        """Pick the inputs, as numbers. Stored ones hold None, infinity as text and CARRIED keys."""
        values = indicators.reindex(columns=self.inputs).astype(float)
        carried = {key: key + CARRIED for key in self.inputs if key + CARRIED in indicators}
        for key, name in carried.items():
            values[key] = indicators[name].astype(float).fillna(values[key])
        # Format 0001 stored no answer, and went by these two ratios.
        either = negative_equity(values[["R1", "R5"]])
        return values.fillna({NEGATIVE_EQUITY: pd.Series(either, values.index)})

    def points(self, values: pd.DataFrame) -> pd.DataFrame:
        """Return each input's part of the score, and what negative equity adds.

        That lifts a bank above every solvent one. If its tier 1 capital is still positive, as when
        the losses on its securities are unrealised, it is lifted among the worst, not above them.
        """
        curves = self.ranker.curves.items()
        points = {key: curve.at(self.filling.filled(values, key)) for key, curve in curves}
        score = self.ranker.intercept + sum(points.values())
        to_the_top = np.where(values["leverage_ratio"] > 0, 0, self.ranker.span)
        lift = np.logaddexp(score + to_the_top, INSOLVENT_SCORE) - score
        points[INSOLVENCY] = np.where(is_insolvent(values), lift, 0)
        return pd.DataFrame(points, values.index)

    def risk_terms(self, values: pd.DataFrame) -> pd.DataFrame:
        """Return the score, the same without what insolvency adds, and the two kinds of that.

        Banks with no capital of any kind are alike: their own record gives their probability.
        """
        points, insolvent = self.points(values), is_insolvent(values)
        score = self.ranker.intercept + points.to_numpy().sum(axis=1)
        no_capital = insolvent & ~(values["leverage_ratio"] > 0).to_numpy()
        terms = {
            "score": score,
            BY_FIGURES: np.where(no_capital, INSOLVENT_SCORE, score - points[INSOLVENCY]),
            INSOLVENCY: no_capital,
            "negative_equity_with_tier_1": insolvent & ~no_capital,
        }
        return pd.DataFrame(terms, values.index, dtype=float)

    def as_read_by(self, equation: LinearScore, values: pd.DataFrame) -> pd.DataFrame:
        """Fill and clip an equation's inputs. A worst case becomes the bound that is riskier.

        With negative equity every input of a fitted equation is a worst case.
        """
        filling, all_worst = self.filling, is_insolvent(values) & (not self.published)
        read = {}
        for key, weight in equation.coefficients.items():
            worst = (filling.highs if equation.direction * weight > 0 else filling.lows)[key]
            is_worst = all_worst | np.isinf(values[key].to_numpy())
            read[key] = np.where(is_worst, worst, filling.clipped(values, key))
        return pd.DataFrame(read, values.index)

    def _probability(self, terms: pd.DataFrame) -> Floats | float:
        if self.failure is None:
            return np.nan
        return np.minimum(self.failure.score(terms), MAX_PROBABILITY)

    def scorable(self, values: pd.DataFrame) -> Flags:
        known = values.notna()
        if self.published:
            return known[self.variables].all(axis=1).to_numpy()
        groups = (self.rule.variables, list(self.ranker.curves))
        shares = [known[self._of_one_filing(keys) or keys].mean(axis=1) for keys in groups if keys]
        return (np.min(shares, axis=0) >= LEAST_KNOWN_SHARE) | is_insolvent(values)

    def _of_one_filing(self, keys: list[str]) -> list[str]:
        """A new bank has no past, and is no less scorable for that."""
        return [key for key in keys if not parse_formula(self.definitions[key].formula).looks_back]

    def to_json(self) -> Definition:
        fields = asdict(self)
        del fields["model_id"]
        return {STORED_AS.get(name, name): value for name, value in fields.items()}

    @classmethod
    def from_json(cls, stored: Definition, model_id: int | None = None) -> Self:
        return cls(
            definitions=convert(stored["definitions"], dict[str, Indicator]),
            filling=Filling.from_json(stored["filling"]),
            rule=IntegratedModel.from_json(stored["rule"]),
            ranker=convert(stored[STORED_AS["ranker"]], Ranker),
            failure=stored["failure"] and LinearScore.from_json(stored["failure"]),
            horizon_months=stored["horizon_months"],
            published=stored["published"],
            caveats=tuple(stored["caveats"]),
            starter=convert(stored.get("starter"), StarterShare | None),
            model_id=model_id,
        )
