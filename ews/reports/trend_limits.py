"""The lines that a bank's ratio is held to: its limits over time, and its measures' targets."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Final, NamedTuple

from ews.domain.condition import parse_condition
from ews.domain.indicator import ShownAs
from ews.domain.measures import IN_FORCE
from ews.language import figure, tr
from ews.output import charts
from ews.reports.bank_record import BankRecord

PENS: Final = {True: charts.LIMIT_PEN, False: charts.WARNING_PEN}


class HeldTo(NamedTuple):
    """`caption` gives its present value, and is empty for a limit that no longer holds."""

    line: charts.Steps
    caption: str


def lines_of(bank: BankRecord, key: str) -> list[HeldTo]:
    return [*limits_of(bank, key), *_target_line(bank, key)]


def limits_of(bank: BankRecord, key: str) -> Iterator[HeldTo]:
    steps = bank.trail.limits
    starts = [bank.periods[e.start].toordinal() if e.start else -math.inf for e in steps]
    values = defaultdict[tuple[bool, bool], list[float | None]](lambda: [None] * len(steps))
    for number, step in enumerate(steps):
        for each in (each for each in step.limits if each.key == key):
            values[each.is_critical, each.is_floor][number] = each.value
    for (is_critical, is_floor), own in sorted(values.items(), reverse=True):
        line = charts.Steps(starts, own, pen=PENS[is_critical])
        if own[-1] is None:
            yield HeldTo(line, "")
        elif not is_critical:
            yield HeldTo(line, tr("Warning level {value}", value=_exact(bank, key, own[-1])))
        elif is_floor:
            yield HeldTo(line, tr("Minimum {value}", value=_exact(bank, key, own[-1])))
        else:
            yield HeldTo(line, tr("Maximum {value}", value=_exact(bank, key, own[-1])))


def targets_of(bank: BankRecord) -> dict[str, float]:
    """What the most pressing target asks of each ratio in any case: `a or b` asks for neither."""
    return {
        str(each.measure): each.limit
        for measure in reversed(bank.measures)
        if measure.target and measure.state in IN_FORCE
        for each in parse_condition(measure.target).opposite.deciding
    }


def _target_line(bank: BankRecord, key: str) -> Iterator[HeldTo]:
    if (value := targets_of(bank).get(key)) is not None:
        line = charts.Steps([-math.inf], [value], pen=charts.TARGET_PEN)
        yield HeldTo(line, tr("Target {value}", value=_exact(bank, key, value)))


def _exact(bank: BankRecord, key: str, value: float) -> str:
    """Write 8% or 7.125%: a limit is never rounded."""
    indicator = bank.indicators[key]
    is_percent = indicator.shown_as == ShownAs.PERCENT
    decimals = len(f"{value * 100 if is_percent else value:.8f}".rstrip("0").partition(".")[2])
    written = figure(value, f",.{decimals}{'%' if is_percent else 'f'}").replace("-", "−")
    return written + "×" * (indicator.shown_as == ShownAs.TIMES)
