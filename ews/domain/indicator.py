"""An indicator: one formula on a bank's filings, and how to read its value."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import cached_property
from typing import Final, Self

from msgspec import Struct, convert

from ews.domain.formula import parse_formula
from ews.domain.phrases import mid_sentence
from ews.language import figure, in_english, later, tr, trc, trn
from ews.language.recorded import recorded_label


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
        return COMPONENT_LABELS[self]

    def named(self) -> str:
        return tr(self.label)


COMPONENT_LABELS: Final = {
    Component.CAPITAL: later("Capital"),
    Component.ASSET_QUALITY: later("Asset quality"),
    Component.MANAGEMENT: later("Management"),
    Component.EARNINGS: later("Earnings"),
    Component.LIQUIDITY: later("Liquidity"),
    Component.OTHER: later("Other"),
}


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
            return trc("in place of a figure", "n/a")
        if math.isinf(value):
            return trc("in place of a figure", "worst case")
        if self == "percent":
            return figure(value, "z.2%" if abs(value) < 10 else ",.0%")
        if self == "times":
            return f"{figure(value, 'z,.2f')}×"
        # A plain number may be an amount, or a fraction that fixed decimals would hide.
        return figure(value, ",.0f" if abs(value) >= 1000 else "z.4g")


class Term(Struct, frozen=True, array_like=True, omit_defaults=True):
    """An indicator or item as a reason names it, whatever is later redefined."""

    key: str
    label: str
    shown_as: ShownAs = ShownAs.NUMBER
    # A change in a percentage is told in points.
    in_points: bool = False
    # If it is a change in another indicator: that one's label, and the span.
    change_in: str = ""
    over_months: int = 0

    @property
    def name(self) -> str:
        """Its label in the reader's language."""
        if not self.change_in:
            return tr(self.label)
        return trn(
            "{count}-month change in {ratio}",
            "{count}-month change in {ratio}",
            self.over_months,
            ratio=mid_sentence(tr(self.change_in)),
        )

    @property
    def phrase(self) -> str:
        """Its name as it stands inside a sentence."""
        name = self.name
        return name if name == self.key else mid_sentence(name)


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
    change_in: str = ""
    over_months: int = 0

    @property
    def worst_case(self) -> float:
        """The value that it takes where it would divide by negative capital."""
        return -math.inf if self.riskier == Riskier.LOWER else math.inf

    def show(self, value: float | None) -> str:
        return self.shown_as.write(value)

    @cached_property
    def term(self) -> Term:
        in_points = self.shown_as == ShownAs.PERCENT and parse_formula(self.formula).is_change
        return Term(
            self.key, self.label, self.shown_as, in_points, self.change_in, self.over_months
        )

    @property
    def name(self) -> str:
        return self.term.name

    @property
    def phrase(self) -> str:
        return self.term.phrase

    @property
    def recorded_phrase(self) -> str:
        with in_english():
            return recorded_label(self.label, self.phrase)

    def to_json(self) -> dict[str, str | bool | int]:
        unused = () if self.change_in else ("change_in", "over_months")
        return {key: value for key, value in asdict(self).items() if key not in unused}

    @classmethod
    def from_json(cls, stored: Mapping[str, object]) -> Self:
        return convert(stored, cls)
