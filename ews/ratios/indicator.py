"""An indicator: one formula on a bank's filings, and how to read its value."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, Self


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
