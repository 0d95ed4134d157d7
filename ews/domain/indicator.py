"""An indicator: one formula on a bank's filings, and how to read its value."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

from ews.domain.formula import parse_formula
from ews.domain.phrases import mid_sentence


class Component(StrEnum):
    """The CAMEL components, in the order that reports show them."""

    CAPITAL = "capital"
    ASSET_QUALITY = "asset_quality"
    MANAGEMENT = "management"
    EARNINGS = "earnings"
    LIQUIDITY = "liquidity"
    OTHER = "other"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


class Riskier(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"
    # Far from the peers' median, on whichever side.
    EITHER = "either"

    @property
    def sign(self) -> int:
        """+1 where higher values are riskier, -1 where lower ones are, else 0."""
        return {"higher": 1, "lower": -1}.get(self, 0)


class ShownAs(StrEnum):
    PERCENT = "percent"
    TIMES = "times"
    NUMBER = "number"

    def write(self, value: float | None) -> str:
        """Write a value for people."""
        if value is None or math.isnan(value):
            return "n/a"
        if math.isinf(value):
            return "worst case"
        if self == "percent":
            return f"{value:z.2%}" if abs(value) < 10 else f"{value:,.0%}"
        if self == "times":
            return f"{value:z,.2f}×"
        # A plain number may be an amount, or a fraction that fixed decimals would hide.
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:z.4g}"


@dataclass(frozen=True)
class Indicator:
    """Those `on_scorecard` are rows of a bank's report. All are candidates for the models."""

    key: str
    label: str
    formula: str
    component: Component = Component.OTHER
    riskier: Riskier = Riskier.EITHER
    shown_as: ShownAs = ShownAs.PERCENT
    source: str = ""
    on_scorecard: bool = False

    @property
    def worst_case(self) -> float:
        """The value that it takes where it would divide by negative capital."""
        return -math.inf if self.riskier == Riskier.LOWER else math.inf

    def show(self, value: float | str | None) -> str:
        """Write a value for people. A stored worst case is the text "inf" or "-inf"."""
        return self.shown_as.write(float(value) if isinstance(value, str) else value)

    @cached_property
    def phrase(self) -> str:
        """Its label as it stands inside a sentence."""
        return mid_sentence(self.label)

    @cached_property
    def is_in_points(self) -> bool:
        """A change in a percentage is told in points."""
        return self.shown_as == ShownAs.PERCENT and parse_formula(self.formula).is_change

    def say(self, value: float) -> str:
        """Write a value as it stands in a sentence."""
        if math.isinf(value):
            return "at its worst, as capital is negative"
        return _points(value) if self.is_in_points and not math.isnan(value) else self.show(value)

    def say_move(self, before: float, now: float) -> str:
        """Write "fell 2.46 points, from 6.09% to 3.63%"."""
        if math.isinf(now):
            return f"went from {self.say(before)} to its worst, as capital turned negative"
        if math.isinf(before):
            return f"recovered to {self.say(now)}, as capital is no longer negative"
        verb = "rose" if now > before else "fell"
        if self.shown_as == ShownAs.PERCENT and not self.is_in_points:
            verb += f" {_points(abs(now - before))},"
        return f"{verb} from {self.say(before)} to {self.say(now)}"

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        typed: dict[str, Any] = {
            "component": Component(stored["component"]),
            "riskier": Riskier(stored["riskier"]),
            "shown_as": ShownAs(stored["shown_as"]),
        }
        return cls(**{**stored, **typed})


def _points(change: float) -> str:
    return f"{change * 100:z,.2f} points"
