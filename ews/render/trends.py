"""A bank's ratios over time, against the middle half of its peers."""

import math
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from ews.ratios.indicator import Component, ShownAs
from ews.render import charts, words
from ews.render.axes import Axis, time_axis

if TYPE_CHECKING:
    from ews.render.dossier import Dossier

CHARTS = 6
WIDTH, HEIGHT = 208, 118
# The first of each that the bank files is always drawn, so that reports can be laid side by side.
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


def trends_of(dossier: "Dossier") -> list[Trend]:
    """Draw the staples, then the ratios on which the bank stands worst."""
    drawable = {
        row.key: row.percentile or 0
        for rows in dossier.scorecard.values()
        for row in rows
        if any(value is not None and math.isfinite(value) for value in dossier.figures[row.key])
    }
    staples = [next((key for key in keys if key in drawable), None) for keys in STAPLES]
    worst_first = sorted(drawable, key=lambda key: -drawable[key])
    worst_first.sort(key=lambda key: dossier.indicators[key].component in MOVE_TOGETHER)
    chosen = list(dict.fromkeys([*filter(None, staples), *worst_first]))[:CHARTS]
    return [_trend(dossier, key) for key in chosen]


def _trend(dossier: "Dossier", key: str) -> Trend:
    indicator, values = dossier.indicators[key], dossier.figures[key]
    days = [period.toordinal() for period in dossier.periods]
    quartiles = (dossier.quartiles(key, period) for period in dossier.periods)
    lower, median, upper = zip(*quartiles, strict=True)
    chart = charts.plot(
        charts.Band(days, lower, upper),
        charts.Line(days, median, pen=MEDIAN_PEN, width=0.9),
        charts.Line(days, values),
        charts.Dots(days[-1:], values[-1:]),
        x=time_axis(dossier.periods),
        y=Axis(unit=UNITS[indicator.shown_as]),
        width=WIDTH,
        height=HEIGHT,
        description=f"{indicator.label} over time, against peers",
    )
    return Trend(indicator.label, words.shown(indicator, values[-1]), chart)
