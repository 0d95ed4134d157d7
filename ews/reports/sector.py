"""What is said of the sector as a whole: in the shell, on its page and in the monthly report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Final, NamedTuple

from ews.domain.aggregates import (
    CORE_SOUNDNESS,
    FOR_THE_SECTOR,
    LARGEST_BANKS,
    TOTALS,
    YEARLY_INCOME,
    Aggregate,
    Figure,
    SectorFigures,
)
from ews.domain.built_in import BUILT_IN
from ews.domain.indicator import Indicator
from ews.domain.items import ITEMS
from ews.domain.periods import month_end
from ews.domain.phrases import listed, mid_sentence
from ews.output import charts, words
from ews.output.axes import Axis, time_axis
from ews.reports.trends import HEIGHT, MEDIAN_PEN, UNITS, WIDTH, Trend

# The first of each that the sector has.
LEADING: Final = (
    ("R1",), ("R2",), ("R6", "allowance_to_loans"), ("R9",), ("R12",),
    ("liquid_assets_ratio", "liquidity_ratio", "R14"),
)  # fmt: skip
GROWTH: Final = {
    "total_assets": "asset_growth",
    "gross_loans": "loan_growth",
    "total_deposits": "deposit_growth",
}
HEADLINES: Final = 6
MEDIAN_MARK: Final = "*"
ON_MEDIANS: Final = f"{MEDIAN_MARK} The median bank’s ratio, as there are no amounts to add up."
ON_SUMS: Final = (
    "A ratio is a sum over a sum, among the banks that have both, so large banks weigh most."
    " Growth is that of the banks that filed at both dates, takeovers included."
)


class RatioLine(NamedTuple):
    key: str
    label: str
    value: str
    year_before: str
    median: str
    covers: str


class AmountLine(NamedTuple):
    key: str
    label: str
    value: str
    year_before: str
    growth: str
    covers: str


class BriefLine(NamedTuple):
    """One group or period. `ratios` are the leading ones."""

    of: Aggregate
    assets: str
    growth: str
    ratios: list[str]


@dataclass(frozen=True)
class SectorReview:
    figures: SectorFigures
    amount_unit: int
    on_medians: ClassVar[str] = ON_MEDIANS

    @cached_property
    def now(self) -> Aggregate:
        return next(each for each in self.figures.whole if each.period == self.figures.period)

    @cached_property
    def year_before(self) -> dict[str, Figure]:
        period = month_end(self.now.period, -12)
        return next((each.figures for each in self.figures.whole if each.period == period), {})

    @cached_property
    def indicators(self) -> dict[str, Indicator]:
        """Those that the sector has for the period."""
        return {e.key: e for e in self.figures.indicators if e.key in self.now.figures}

    @cached_property
    def leading(self) -> list[Indicator]:
        return [self.indicators[key] for key in leading_keys(list(self.indicators))]

    @property
    def has_sums(self) -> bool:
        return any(not self.now.figures[key].is_median for key in self.indicators)

    @property
    def heading(self) -> str:
        banks = words.counted(self.now.banks, "bank")
        return f"{banks}, on filings of {words.day(self.now.period)}"

    @property
    def headlines(self) -> list[tuple[str, str]]:
        """A few figures, each with its caption."""
        found = []
        if assets := self.now.value("total_assets"):
            found.append((words.short_amount(assets * self.amount_unit), TOTALS["total_assets"]))
        growth = [each for key, each in self.indicators.items() if key == "asset_growth"]
        for each in (*growth, *self.leading):
            figure = self.now.figures[each.key]
            aside = ", median" if figure.is_median else ", same banks" * (each in growth)
            found.append((words.shown(each, figure.value), each.label + aside))
        return found[:HEADLINES]

    @property
    def amounts(self) -> list[AmountLine]:
        return [
            AmountLine(
                key,
                label,
                self.amount(figure),
                self.amount(self.year_before.get(key)),
                self.ratio(GROWTH[key], self.now) if key in GROWTH else "",
                self._covers(figure),
            )
            for key, label in TOTALS.items()
            if (figure := self.now.figures.get(key))
            and not (key == "net_income" and YEARLY_INCOME in self.now.figures)
        ]

    @property
    def leading_ratios(self) -> list[RatioLine]:
        return self._lines(each.key for each in self.leading)

    @property
    def soundness(self) -> list[RatioLine]:
        return self._lines(key for key in CORE_SOUNDNESS if key in self.indicators)

    @property
    def soundness_lacking(self) -> str:
        lacking = [
            mid_sentence(CORE_SOUNDNESS[k]) for k in CORE_SOUNDNESS if k not in self.indicators
        ]
        names = listed([*lacking, "loan concentration by economic activity"])
        return f"The main return does not give the {names}."

    @property
    def other_ratios(self) -> list[RatioLine]:
        shown = {*CORE_SOUNDNESS, *(GROWTH[key] for key in GROWTH.keys() & self.now.figures)}
        return self._lines(key for key in self.indicators if key not in shown)

    @property
    def groups(self) -> list[BriefLine]:
        """Those of the period, the largest first."""
        groups = [each for each in self.figures.groups if each.period == self.now.period]
        return self.in_brief(sorted(groups, key=lambda e: (-(e.share_of_assets or 0), -e.banks)))

    def in_brief(self, aggregates: Iterable[Aggregate]) -> list[BriefLine]:
        return [
            BriefLine(
                each,
                self.amount(each.figures.get("total_assets")),
                self.ratio("asset_growth", each),
                [self.ratio(indicator.key, each) for indicator in self.leading],
            )
            for each in aggregates
        ]

    @property
    def size(self) -> str:
        """The sector's assets, their growth and their concentration, in words."""
        banks = f"{words.counted(self.now.banks, 'bank')} filed for {words.day(self.now.period)}"
        if (assets := self.now.value("total_assets")) is None:
            return f"{banks}."
        said = [f"{banks}, with assets of {words.amount(assets * self.amount_unit)}."]
        if (growth := self.now.figures.get("asset_growth")) and not growth.is_median:
            move = f"{'grew' if growth.value >= 0 else 'shrank'} {words.percent(abs(growth.value))}"
            said.append(f"Those that also filed a year before {move}.")
        return " ".join([*said, self.concentration])

    @property
    def leads_with_median(self) -> bool:
        periods = (self.now.figures, self.year_before)
        return any(of[e.key].is_median for of in periods for e in self.leading if e.key in of)

    @property
    def concentration(self) -> str:
        if self.now.herfindahl_index is None:
            return ""
        index = f"The Herfindahl index of assets is {words.number(self.now.herfindahl_index)}"
        largest = f"The five largest hold {words.percent(self.now.top_five_share)} of assets. "
        return f"{largest * (self.now.banks > LARGEST_BANKS)}{index}, on a scale to 10,000."

    @cached_property
    def trends(self) -> list[Trend]:
        return [self._trend(each) for each in self.leading] if self.figures.charted[1:] else []

    @property
    def notes(self) -> list[str]:
        """How the figures were made, and what they leave out."""
        marked = (*self.figures.whole, *self.figures.groups)
        has_median = any(f.is_median for each in marked for f in each.figures.values())
        return [*[ON_SUMS] * self.has_sums, *[ON_MEDIANS] * has_median, *self._on_counting()]

    @property
    def absent(self) -> str:
        """Empty unless some bank is missing from the totals."""
        counting = self.figures.counting
        if not counting.absent:
            return ""
        assets = counting.absent_assets and words.amount(counting.absent_assets * self.amount_unit)
        return (
            f"Not counted: {words.counted(counting.absent, 'bank')} with no usable filing for this"
            " date and no exit on record"
            + (f" (assets when last filed: {assets})." if assets else ".")
        )

    def amount(self, figure: Figure | None) -> str:
        """Write it in the one unit that suits the sector's size, unless it would vanish there."""
        if figure is None:
            return words.MISSING
        sizes = (abs(self.now.value(key) or 0) for key in TOTALS)
        scale = words.scale_for(max(sizes) * self.amount_unit)
        if abs(units := figure.value * self.amount_unit) < scale.size / 10:
            return words.short_amount(units)
        return scale.write_short(units)

    def ratio(self, key: str, of: Aggregate) -> str:
        return self._shown(key, of.figures.get(key))

    def _shown(self, key: str, figure: Figure | None) -> str:
        if figure is None:
            return words.MISSING
        indicator = self.indicators.get(key) or BUILT_IN[key]
        return words.shown(indicator, figure.value) + MEDIAN_MARK * figure.is_median

    def _lines(self, keys: Iterable[str]) -> list[RatioLine]:
        return [
            RatioLine(
                key,
                self.indicators[key].label,
                self.ratio(key, self.now),
                self._shown(key, self.year_before.get(key)),
                words.shown(self.indicators[key], self.now.figures[key].median),
                self._covers(self.now.figures[key]),
            )
            for key in keys
        ]

    def _covers(self, figure: Figure) -> str:
        if figure.banks == self.now.banks:
            return "All banks"
        banks = words.counted(figure.banks, "bank")
        if self.now.herfindahl_index is None:
            return f"{banks} of {self.now.banks:,}"
        return f"{banks}, {words.percent(figure.coverage, 0)} of assets"

    def _on_counting(self) -> Iterator[str]:
        counting = self.figures.counting
        if counting.on_consolidated:
            banks = words.counted(counting.on_consolidated, "bank")
            yield f"Consolidated figures are used for {banks} with no solo filing."
        if counting.in_parent:
            yield f"They take in {words.counted(counting.in_parent, 'bank')}, not counted again."
        if counting.branches:
            branches = words.counted(counting.branches, "branch", "branches")
            yield f"What rests on capital leaves out {branches}."
        if counting.stand_ins:
            items = [mid_sentence(ITEMS[e].label) if e in ITEMS else e for e in counting.stand_ins]
            yield f"Stand-ins are used where these are not filed: {listed(items)}."

    def _trend(self, indicator: Indicator) -> Trend:
        """A line never joins a median to a ratio of sums."""
        key, whole = indicator.key, self.figures.charted
        is_median = self.now.figures[key].is_median
        figures = [each.figures.get(key) for each in whole]
        days = [each.period.toordinal() for each in whole]
        values = [f.value if f and f.is_median == is_median else None for f in figures]
        medians = [f.median if f and not is_median else None for f in figures]
        dotted = slice(None) if None in values else slice(-1, None)
        chart = charts.plot(
            charts.Line(days, medians, pen=MEDIAN_PEN, width=0.9),
            charts.Line(days, values),
            charts.Dots(days[dotted], values[dotted]),
            x=time_axis([each.period for each in whole], labels=3),
            y=Axis(unit=UNITS[indicator.shown_as]),
            width=WIDTH,
            height=HEIGHT,
            description=f"{indicator.label} of the sector over time",
        )
        return Trend(indicator.label, self.ratio(key, self.now), chart)


def leading_keys(known: Sequence[str]) -> list[str]:
    chosen = [next((key for key in keys if key in known), None) for keys in LEADING]
    others = [key for key in known if key not in FOR_THE_SECTOR]
    return list(filter(None, chosen)) or others[: len(LEADING)]
