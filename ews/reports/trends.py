"""A bank's ratios over time, against the middle half of its peers."""

import math
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from markupsafe import Markup

from ews.domain.indicator import Component, ShownAs
from ews.domain.periods import months_between
from ews.language import tr
from ews.output import charts
from ews.output.axes import Axis, time_axis
from ews.reports.bank_record import BankRecord
from ews.reports.trend_limits import HeldTo, lines_of, targets_of

CHARTS = 6
WIDTH, HEIGHT = 208, 101
# One of each is always drawn, so that reports can be laid side by side: the first that has a legal
# limit, or else the first that the bank files.
STAPLES = (
    ("R1", "R2"),
    ("R6",),
    ("R9",),
    ("liquid_assets_ratio", "liquidity_ratio", "R14"),
)
# A second ratio from these would repeat the first one's shape.
MOVE_TOGETHER = (Component.CAPITAL, Component.EARNINGS)
UNITS = {ShownAs.PERCENT: "%", ShownAs.TIMES: "×", ShownAs.NUMBER: ""}
MEDIAN_PEN = 3


class Trend(NamedTuple):
    label: str
    latest: str
    chart: Markup
    held_to: Sequence[HeldTo] = ()


def trends_of(bank: BankRecord) -> list[Trend]:
    return [_trend(bank, key) for key in charted(bank)]


def charted(bank: BankRecord) -> list[str]:
    """Choose the staples, the ratios past a limit or under a target, then those that rank worst."""
    drawable = {
        row.key: row.percentile or 0
        for rows in bank.scorecard.values()
        for row in rows
        if any(value is not None and math.isfinite(value) for value in bank.figures[row.key])
    }
    limits = [
        each for step in bank.trail.limits[-1:] for each in step.limits if each.key in drawable
    ]
    by_law = {each.key for each in limits if each.is_critical}
    staples = [
        min((key for key in keys if key in drawable), key=lambda e: e not in by_law, default=None)
        for keys in STAPLES
    ]
    pressing = {each.key for each in limits if each.is_breached_by(bank.figures[each.key][-1])}
    targeted = set(targets_of(bank))
    worst_first = sorted(drawable, key=lambda key: -drawable[key])
    worst_first.sort(key=lambda key: bank.indicators[key].component in MOVE_TOGETHER)
    # One line crossed in a component is enough to show.
    crossed = {
        bank.indicators[key].component: key for key in reversed(worst_first) if key in pressing
    }
    shown = {bank.indicators[key].component for key in staples if key and key in pressing}
    first = targeted | {key for component, key in crossed.items() if component not in shown}
    worst_first.sort(key=lambda key: (key not in targeted, key not in first))
    return list(dict.fromkeys([*filter(None, staples), *worst_first]))[:CHARTS]


def _trend(bank: BankRecord, key: str) -> Trend:
    indicator, held_to = bank.indicators[key], lines_of(bank, key)
    # A new bank is drawn against all the history that its peers have.
    peer_periods = bank.peer_periods(key) or bank.periods
    quartiles = [bank.quartiles(key, period) for period in peer_periods]
    peer_days, lower, median, upper = _series(
        peer_periods, quartiles, bank.assessment.months_per_filing
    )
    label = tr(indicator.label)
    chart = charts.plot(
        charts.Band(peer_days, lower, upper),
        charts.Line(peer_days, median, pen=MEDIAN_PEN, width=0.9),
        *(each.line for each in held_to),
        *own_layers(bank, key),
        x=time_axis(sorted({*bank.periods, *peer_periods})),
        y=Axis(unit=UNITS[indicator.shown_as]),
        width=WIDTH,
        height=HEIGHT,
        description=tr("{ratio} over time, against peers", ratio=label),
    )
    return Trend(label, bank.latest(key), chart, held_to)


def own_layers(bank: BankRecord, key: str, pen: int = 0) -> list[charts.Layer]:
    rows = [[value] for value in bank.figures[key]]
    days, own = _series(bank.periods, rows, bank.trail.months_per_filing)
    # A value between two gaps would be a line of no length.
    dotted = slice(None) if None in own else slice(-1, None)
    return [charts.Line(days, own, pen=pen), charts.Dots(days[dotted], own[dotted], pen=pen)]


def _series(
    periods: Sequence[date], rows: Sequence[charts.Values], months_per_filing: int
) -> list[charts.Values]:
    """Return days and each column of the rows, with a blank wherever filings are missing."""
    points: list[charts.Values] = []
    for previous, period, row in zip([periods[0], *periods], periods, rows, strict=False):
        if months_between(previous, period) > 2 * months_per_filing:
            points.append([None] * (len(row) + 1))
        points.append([period.toordinal(), *row])
    return list(zip(*points, strict=True))
