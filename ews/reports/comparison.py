"""Several banks side by side, from what runs recorded."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Final, NamedTuple, TypeVar

from markupsafe import Markup

from ews.domain.indicator import Component, Indicator
from ews.domain.items import ITEMS, KEY_ITEMS, ItemKind
from ews.domain.measures import IN_FORCE, Measure
from ews.language import in_english, tr
from ews.output import charts, words
from ews.output.axes import Axis, time_axis
from ews.output.listing import Listing
from ews.reports.dossier import Dossier
from ews.reports.names import named
from ews.reports.peer_groups import say_peer_group
from ews.reports.trend_limits import HeldTo, limits_of, lines_of
from ews.reports.trends import CHARTS, UNITS, Trend, charted, own_layers

WIDTH, HEIGHT = 260, 140
# Those that are least like the limits' come first.
BANK_PENS: Final = (0, 2, 4, 1, 3)
MOST_BANKS: Final = len(BANK_PENS)
OF_SCORE: Final = ("period", "rank", "score", "probability", "flagged", "peer_group")

Key = TypeVar("Key")


class Cell(NamedTuple):
    text: str
    note: str = ""
    is_past_limit: bool = False


class Row(NamedTuple):
    label: str
    cells: list[Cell]


@dataclass(frozen=True)
class Comparison:
    """Each bank is shown on its own latest filing, and ranked among its own peers."""

    banks: Sequence[Dossier]

    @property
    def periods_differ(self) -> bool:
        return len({each.period for each in self.banks if each.period}) > 1

    @property
    def swatches(self) -> list[Markup]:
        return [charts.swatch(charts.Line([], [], pen=pen)) for pen in BANK_PENS]

    @cached_property
    def indicators(self) -> dict[str, Indicator]:
        """The ratios on any of their scorecards."""
        return {
            key: indicator
            for bank in self.banks
            for key, indicator in bank.indicators.items()
            if any(key in each for each in self._shown)
        }

    @property
    def standing(self) -> list[Row]:
        """The verdict comes first. A row that no bank has is left out."""
        scores = [bank.score for bank in self.banks]
        texts: dict[str, Sequence[str | None]] = {
            tr("Verdict"): [bank.verdict.level for bank in self.banks],
            tr("Latest filing"): [words.short_day(each.period) for each in self.banks],
            tr("Rank by risk, where 1 is riskiest"): list(map(_rank, self.banks)),
            tr("Probability of failure"): list(map(_probability, self.banks)),
            tr("Peer group"): [say_peer_group(e.peer_group) if e else None for e in scores],
        }
        return [
            Row(label, [Cell(text or words.MISSING) for text in own])
            for label, own in texts.items()
            if any(own)
        ]

    @property
    def measures(self) -> list[list[Measure]]:
        return [[e for e in bank.measures if e.state in IN_FORCE] for bank in self.banks]

    @property
    def groups(self) -> list[tuple[Row, list[Row]]]:
        """Each component with its ratios."""
        return [
            (
                self._row(named(component), _on_component, component),
                [self._row(tr(each.label), _on_ratio, each.key) for each in ratios],
            )
            for component in Component
            if (ratios := [e for e in self.indicators.values() if e.component == component])
        ]

    @property
    def amounts(self) -> list[Row]:
        """Income as filed may cover different months, so it is compared only as ratios."""
        return [
            self._row(tr(ITEMS[key].label), _on_amount, key)
            for key in self._items
            if any(_latest(bank, key) is not None for bank in self.banks)
        ]

    @property
    def trends(self) -> list[Trend]:
        chosen = [charted(bank) for bank in self.banks]
        keys = dict.fromkeys(e[at] for at in range(CHARTS) for e in chosen if at < len(e))
        return [self._trend(key) for key in list(keys)[:CHARTS]]

    @property
    @in_english()
    def listing(self) -> Listing:
        """One row for each bank. Amounts are as filed, and a worst case is left empty."""
        figures = [*self.indicators, *self._items]
        components = [each for each in Component if any(each in e.components for e in self.banks)]
        columns = ["bank_id", "bank_name", "live", "severity", "kinds", "measure_ids", *OF_SCORE]
        columns += [*figures, *(f"{each}_percentile" for each in components)]
        rows = [
            [
                *(bank.bank_id, bank.bank_name, not bank.has_left),
                bank.severity and str(bank.severity),
                [each.kind for each in bank.alerts],
                [each.measure_id for each in measures],
                *(getattr(bank.score, name, None) for name in OF_SCORE),
                *(_finite(_latest(bank, key)) for key in figures),
                *(bank.score and bank.score.components.get(each) for each in components),
            ]
            for bank, measures in zip(self.banks, self.measures, strict=True)
        ]
        return Listing(columns, rows)

    @property
    def _items(self) -> list[str]:
        return [key for key in KEY_ITEMS if ITEMS[key].kind is not ItemKind.INCOME]

    @cached_property
    def _shown(self) -> list[set[str]]:
        return [{row.key for rows in e.scorecard.values() for row in rows} for e in self.banks]

    def _row(self, label: str, cell: Callable[[Dossier, Key], Cell], key: Key) -> Row:
        return Row(label, [cell(bank, key) for bank in self.banks])

    def _trend(self, key: str) -> Trend:
        indicator = self.indicators[key]
        drawn = [
            (b, pen) for b, pen in zip(self.banks, BANK_PENS, strict=False) if key in b.figures
        ]
        days: set[date] = {period for bank, _ in drawn for period in bank.periods}
        shared = _shared_limits([bank for bank, _ in drawn], key)
        chart = charts.plot(
            *(each.line for each in shared),
            *(layer for bank, pen in drawn for layer in own_layers(bank, key, pen)),
            x=time_axis(sorted(days)),
            y=Axis(unit=UNITS[indicator.shown_as]),
            width=WIDTH,
            height=HEIGHT,
            description=tr("{ratio} of each bank over time", ratio=tr(indicator.label)),
        )
        return Trend(tr(indicator.label), "", chart, shared)


def _shared_limits(banks: Sequence[Dossier], key: str) -> list[HeldTo]:
    """A limit is drawn only if every bank is under it. The table gives each bank's own."""
    first, *others = (list(limits_of(bank, key)) for bank in banks)
    return [each for each in first if all(each in own for own in others)]


def _latest(bank: Dossier, key: str) -> float | None:
    return bank.figures.get(key, [None])[-1]


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _rank(bank: Dossier) -> str | None:
    """The rank that a bank had before it left is not one among today's banks."""
    if bank.has_left or not (rank := bank.score and bank.score.rank):
        return None
    return tr("{rank} of {banks}", rank=words.number(rank), banks=words.number(bank.banks_ranked))


def _probability(bank: Dossier) -> str | None:
    probability = bank.score.probability if bank.score else None
    return None if probability is None else words.probability(probability)


def _on_component(bank: Dossier, component: Component) -> Cell:
    percentile = bank.score.components.get(component) if bank.score else None
    if percentile is None:
        return Cell("")
    return Cell("", tr("Risk percentile {number}", number=words.percentile(percentile)))


def _on_ratio(bank: Dossier, key: str) -> Cell:
    if key not in bank.figures or key not in bank.indicators:
        return Cell(words.MISSING)
    in_force = (each for step in bank.trail.limits[-1:] for each in step.limits if each.key == key)
    is_past = any(each.is_breached_by(_latest(bank, key)) for each in in_force)
    held_to = [each.caption for each in lines_of(bank, key) if each.caption]
    return Cell(bank.latest(key), " · ".join(held_to), is_past)


def _on_amount(bank: Dossier, key: str) -> Cell:
    value = _latest(bank, key)
    return Cell(words.amount(None if value is None else value * bank.amount_unit))
