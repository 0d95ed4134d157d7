"""Scales and round tick values for charts."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from ews.language import current_language
from ews.output import words

ROUND_STEPS = (1, 2, 5, 10)
# Labels this far apart need no month.
DAYS_FOR_YEARS_ALONE = 2 * 365


@dataclass(frozen=True)
class Axis:
    """What is left unset is chosen to fit the data. `ticks` pairs a value with its label."""

    title: str = ""
    unit: str = ""
    low: float | None = None
    high: float | None = None
    ticks: Sequence[tuple[float, str]] | None = None


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    def onto(self, start: float, end: float) -> Callable[[float], float]:
        """Return the map from values to coordinates. What is out of range lands on the edge."""
        stretch = (end - start) / ((self.high - self.low) or 1)
        return lambda value: round(
            start + (min(self.high, max(self.low, value)) - self.low) * stretch, 1
        )


def fit(axis: Axis, values: Iterable[float], intervals: int) -> Scale:
    """Span the values in about so many round steps."""
    known = [*values, *(bound for bound in (axis.low, axis.high) if bound is not None)] or [0.0]
    low = min(known) if axis.low is None else axis.low
    high = max(known) if axis.high is None else axis.high
    if axis.ticks is not None:
        return Scale(low, high, axis.ticks)
    if high - low <= 1e-9 * max(1, abs(high)):
        margin = max(abs(high) / 10, 0.01)
        low, high = low - (margin if low else 0), high + margin
    step = _round_step((high - low) / intervals)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    low = first * step if axis.low is None else low
    high = last * step if axis.high is None else high
    marks = [count * step for count in range(first, last + 1)]
    shown = [mark for mark in marks if low - step / 1e6 <= mark <= high + step / 1e6]
    return Scale(low, high, [(mark, _label(mark, step, axis.unit)) for mark in shown])


def time_axis(days: Sequence[date], labels: int = 2) -> Axis:
    """Label the first and last of some days, and evenly between. Plot them by `toordinal`."""
    first, last = days[0].toordinal(), days[-1].toordinal()
    if first == last:
        return Axis(low=first - 1, high=last + 1, ticks=[(first, words.short_month(days[0]))])
    gap = (last - first) / (labels - 1)
    label = _year if gap >= DAYS_FOR_YEARS_ALONE else words.short_month
    ticks = [(first, label(days[0]))]
    for day in days[1:-1]:
        if day.toordinal() - ticks[-1][0] >= gap * 0.9 and last - day.toordinal() >= gap * 0.7:
            ticks.append((day.toordinal(), label(day)))
    return Axis(low=first, high=last, ticks=[*ticks, (last, label(days[-1]))])


def _year(day: date) -> str:
    return str(day.year)


def _round_step(rough: float) -> float:
    power = 10.0 ** math.floor(math.log10(rough))
    return next(step * power for step in ROUND_STEPS if step * power >= rough * (1 - 1e-9))


def _label(value: float, step: float, unit: str) -> str:
    factor = 100 if unit == "%" else 1
    decimals = max(0, -math.floor(math.log10(step * factor) + 1e-9))
    written = words.number(value * factor, decimals)
    return current_language().percent.format(written) if unit == "%" else written + unit
