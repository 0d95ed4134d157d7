"""What is said of the sector as a whole: in the shell, on its page and in the monthly report."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Final, NamedTuple

from ews.domain.aggregates import (
    CORE_SOUNDNESS,
    FOR_THE_SECTOR,
    HERFINDAHL_SCALE,
    LARGEST_BANKS,
    NOT_STATED,
    TOTALS,
    YEARLY_INCOME,
    Aggregate,
    Figure,
    Grouping,
    SectorFigures,
)
from ews.domain.built_in import BUILT_IN
from ews.domain.indicator import Indicator
from ews.domain.periods import month_end
from ews.domain.phrases import listed, mid_sentence
from ews.language import tr, trn
from ews.output import charts, words
from ews.output.axes import Axis, time_axis
from ews.reports.peer_groups import say_peer_group
from ews.reports.scenarios import item_in_words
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
        return trn(
            "{count} bank, on filings of {day}",
            "{count} banks, on filings of {day}",
            self.now.banks,
            day=words.day(self.now.period),
        )

    @property
    def on_medians(self) -> str:
        return f"{MEDIAN_MARK} {tr('The median bank’s ratio, as there are no amounts to add up.')}"

    @property
    def headlines(self) -> list[tuple[str, str]]:
        """A few figures, each with its caption."""
        found = []
        if assets := self.now.value("total_assets"):
            caption = words.naming_currency(tr(TOTALS["total_assets"]))
            found.append((words.short_amount(assets * self.amount_unit), caption))
        growth = [each for key, each in self.indicators.items() if key == "asset_growth"]
        for each in (*growth, *self.leading):
            figure, caption = self.now.figures[each.key], tr(each.label)
            if figure.is_median:
                caption = tr("{ratio}, median", ratio=caption)
            elif each in growth:
                caption = tr("{growth}, same banks", growth=caption)
            found.append((words.shown(each, figure.value), caption))
        return found[:HEADLINES]

    @property
    def amounts(self) -> list[AmountLine]:
        return [
            AmountLine(
                key,
                tr(label),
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
        labels = (label for key, label in CORE_SOUNDNESS.items() if key not in self.indicators)
        lacking = [mid_sentence(tr(each)) for each in labels]
        names = listed([*lacking, tr("loan concentration by economic activity")])
        return tr("The main return does not give these: {ratios}.", ratios=names)

    @property
    def other_ratios(self) -> list[RatioLine]:
        shown = {*CORE_SOUNDNESS, *(GROWTH[key] for key in GROWTH.keys() & self.now.figures)}
        return self._lines(key for key in self.indicators if key not in shown)

    @property
    def groups(self) -> list[BriefLine]:
        """Those of the period, the largest first. Peer groups go by the size of their banks."""
        groups = [each for each in self.figures.groups if each.period == self.now.period]
        are_peers = self.figures.by == Grouping.PEER_GROUP

        def size(of: Aggregate) -> tuple[float, int]:
            return (of.share_of_assets or 0) / (of.banks if are_peers else 1), of.banks

        return self.in_brief(sorted(groups, key=size, reverse=True))

    def name_of(self, of: Aggregate) -> str:
        return say_group(of.group, self.figures.by)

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
        banks, day = self.now.banks, words.day(self.now.period)
        if (assets := self.now.value("total_assets")) is None:
            return trn(
                "{count} bank filed for {day}.", "{count} banks filed for {day}.", banks, day=day
            )
        said = [
            trn(
                "{count} bank filed for {day}, with assets of {amount}.",
                "{count} banks filed for {day}, with assets of {amount}.",
                banks,
                day=day,
                amount=words.amount(assets * self.amount_unit),
            )
        ]
        if (growth := self.now.figures.get("asset_growth")) and not growth.is_median:
            share = words.percent(abs(growth.value))
            if growth.value >= 0:
                said.append(tr("Those that also filed a year before grew {share}.", share=share))
            else:
                said.append(tr("Those that also filed a year before shrank {share}.", share=share))
        return " ".join([*said, self.concentration])

    @property
    def leads_with_median(self) -> bool:
        periods = (self.now.figures, self.year_before)
        return any(of[e.key].is_median for of in periods for e in self.leading if e.key in of)

    @property
    def concentration(self) -> str:
        if self.now.herfindahl_index is None:
            return ""
        index = tr(
            "The Herfindahl index of assets is {index}, on a scale to {most}.",
            index=words.number(self.now.herfindahl_index),
            most=words.number(HERFINDAHL_SCALE),
        )
        if self.now.banks <= LARGEST_BANKS:
            return index
        share = words.percent(self.now.top_five_share)
        return f"{tr('The five largest hold {share} of assets.', share=share)} {index}"

    @cached_property
    def trends(self) -> list[Trend]:
        return [self._trend(each) for each in self.leading] if self.figures.charted[1:] else []

    def notes(self, shown: Collection[str] | None = None) -> Iterator[str]:
        """How the figures were made, and what they leave out. Some keys or all are `shown`."""
        if self.has_sums:
            yield tr(
                "A ratio is a sum over a sum, among the banks that have both, so large banks weigh"
                " most. Growth is that of the banks that filed at both dates, takeovers included."
            )
        marked = (each.figures.items() for each in (*self.figures.whole, *self.figures.groups))
        if any(f.is_median for each in marked for key, f in each if not shown or key in shown):
            yield self.on_medians
        yield from self._on_counting()

    @property
    def absent(self) -> str:
        """Empty unless some bank is missing from the totals."""
        counting = self.figures.counting
        if not counting.absent:
            return ""
        said = trn(
            "Not counted: {count} bank with no usable filing for this date and no exit on record.",
            "Not counted: {count} banks with no usable filing for this date and no exit on record.",
            counting.absent,
        )
        if not counting.absent_assets:
            return said
        amount = words.amount(counting.absent_assets * self.amount_unit)
        return f"{said} {tr('The assets last filed were {amount}.', amount=amount)}"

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
                tr(self.indicators[key].label),
                self.ratio(key, self.now),
                self._shown(key, self.year_before.get(key)),
                words.shown(self.indicators[key], self.now.figures[key].median),
                self._covers(self.now.figures[key]),
            )
            for key in keys
        ]

    def _covers(self, figure: Figure) -> str:
        if figure.banks == self.now.banks:
            return tr("All banks")
        if self.now.herfindahl_index is None:
            whole = words.number(self.now.banks)
            return trn("{count} bank of {all}", "{count} banks of {all}", figure.banks, all=whole)
        return trn(
            "{count} bank, {share} of assets",
            "{count} banks, {share} of assets",
            figure.banks,
            share=words.percent(figure.coverage, 0),
        )

    def _on_counting(self) -> Iterator[str]:
        counting = self.figures.counting
        if counting.on_consolidated:
            yield trn(
                "Consolidated figures are used for {count} bank with no solo filing.",
                "Consolidated figures are used for {count} banks with no solo filing.",
                counting.on_consolidated,
            )
        if counting.in_parent:
            yield trn(
                "They take in {count} bank, not counted again.",
                "They take in {count} banks, not counted again.",
                counting.in_parent,
            )
        if counting.branches:
            yield trn(
                "What rests on capital leaves out {count} branch.",
                "What rests on capital leaves out {count} branches.",
                counting.branches,
            )
        if items := listed(list(map(item_in_words, counting.stand_ins))):
            yield tr("Stand-ins are used where these are not filed: {items}.", items=items)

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
            description=tr("{ratio} of the sector over time", ratio=tr(indicator.label)),
        )
        return Trend(tr(indicator.label), self.ratio(key, self.now), chart)


def say_group(name: str | None, by: Grouping | None) -> str:
    if name is None:
        return tr("The sector")
    if name == NOT_STATED:
        return tr(NOT_STATED)
    return say_peer_group(name) if by == Grouping.PEER_GROUP else name


def leading_keys(known: Sequence[str]) -> list[str]:
    chosen = [next((key for key in keys if key in known), None) for keys in LEADING]
    others = [key for key in known if key not in FOR_THE_SECTOR]
    return list(filter(None, chosen)) or others[: len(LEADING)]
