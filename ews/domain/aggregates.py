"""How the sector stands as a whole: its amounts, and its ratios as sums over sums."""

from datetime import date
from enum import StrEnum
from typing import Final

from msgspec import Struct

from ews.domain.built_in import BUILT_IN
from ews.domain.indicator import Component, Indicator, Riskier
from ews.domain.items import ITEMS
from ews.language import later

YEARLY_INCOME: Final = "yearly_net_income"
# The amounts that are added up, with their labels.
TOTALS: Final = {
    **{
        key: ITEMS[key].label
        for key in (
            "total_assets", "gross_loans", "nonperforming_loans", "total_deposits",
            "total_liabilities", "total_equity", "regulatory_capital", "risk_weighted_assets",
        )
    },
    "net_income": later("Net income, as filed"),
    YEARLY_INCOME: later("Net income over a year"),
}  # fmt: skip
# The group of the banks that have none.
NOT_STATED: Final = later("Not stated")
LARGEST_BANKS: Final = 5
HERFINDAHL_SCALE: Final = 10_000

_NET_INTEREST: Final = "interest_income - interest_expense"
# Those of the IMF's core indicators that no built-in one gives. No bank is judged by them.
FOR_THE_SECTOR: Final = {
    key: Indicator(key, label, formula, component, riskier, source="IMF")
    for key, label, formula, component, riskier in (
        (
            "fsi_provision_coverage",
            later("Provisions to non-performing loans"),
            "specific_provisions / nonperforming_loans",
            Component.ASSET_QUALITY,
            Riskier.LOWER,
        ),
        (
            "fsi_return_on_assets",
            later("Pre-tax return on average assets"),
            "pretax_income / average(total_assets)",
            Component.EARNINGS,
            Riskier.LOWER,
        ),
        (
            "fsi_interest_share",
            later("Interest margin to gross income"),
            f"({_NET_INTEREST}) / ({_NET_INTEREST} + noninterest_income)",
            Component.EARNINGS,
            Riskier.EITHER,
        ),
        (
            "fsi_short_term_cover",
            later("Liquid assets to short-term liabilities"),
            "current_assets / current_liabilities",
            Component.LIQUIDITY,
            Riskier.LOWER,
        ),
        (
            "fsi_open_position",
            later("Net open currency position to capital"),
            "net_open_position / regulatory_capital",
            Component.OTHER,
            Riskier.EITHER,
        ),
    )
}
# The core indicators for deposit takers in the IMF's Financial Soundness Indicators Compilation
# Guide of 2019, but for loan concentration by economic activity, which no item gives.
CORE_SOUNDNESS: Final = {
    key: (BUILT_IN | FOR_THE_SECTOR)[key].label
    for key in (
        "R2", "R3", "cet1_ratio", "leverage_ratio", "R7", "R6", "fsi_provision_coverage",
        "fsi_return_on_assets", "return_on_average_equity", "fsi_interest_share", "cost_to_income",
        "liquid_assets_ratio", "fsi_short_term_cover", "lcr", "nsfr", "fsi_open_position",
    )
}  # fmt: skip


class Grouping(StrEnum):
    PEER_GROUP = "peer_group"
    TYPE = "type"
    REGION = "region"


class Figure(Struct, frozen=True, array_like=True):
    """An amount or a ratio of some banks together.

    coverage: their share of all assets, or of all banks where most file no assets.
    median: the middle bank's ratio. It is the value too, if the ratio `is_median`.
    """

    value: float
    banks: int
    coverage: float
    median: float | None = None
    is_median: bool = False


class Aggregate(Struct, frozen=True):
    """The banks that filed for one period, or a `group` of them. An unknown figure is absent.

    share_of_assets: the group's, in the sector.
    herfindahl_index: the sum of the squared percentage shares of assets, so 10,000 at most.
    """

    period: date
    group: str | None
    banks: int
    figures: dict[str, Figure]
    share_of_assets: float | None
    herfindahl_index: float | None
    top_five_share: float | None

    def value(self, key: str) -> float | None:
        return self.figures[key].value if key in self.figures else None


class Counting(Struct, frozen=True):
    """What a reader must know of how one period was added up.

    absent: the banks that had not left, but have no usable filing for it.
    absent_assets: what they last filed.
    stand_ins: the items that a formula stood in for, at some bank.
    """

    on_consolidated: int = 0
    in_parent: int = 0
    branches: int = 0
    absent: int = 0
    absent_assets: float | None = None
    stand_ins: list[str] = []


class SectorFigures(Struct, frozen=True):
    """Aggregates are in order of period. `counting` is of `period`, the one that is shown first.

    partial_periods: those that only a few banks filed.
    """

    period: date
    indicators: list[Indicator]
    whole: list[Aggregate]
    counting: Counting
    by: Grouping | None = None
    groups: list[Aggregate] = []
    partial_periods: list[date] = []

    @property
    def charted(self) -> list[Aggregate]:
        return [each for each in self.whole if each.period not in self.partial_periods]
