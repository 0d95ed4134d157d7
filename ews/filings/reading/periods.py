"""Which period each row is for, and the dates that cannot be trusted."""

from collections.abc import Callable, Collection, Iterator
from datetime import date
from functools import partial
from typing import Final, NamedTuple

import numpy as np
import pyarrow as pa

from ews.domain.filing_kinds import MAIN_RETURN
from ews.domain.periods import is_slip_in_year, month_end, months_between
from ews.domain.vocabulary import STRAY
from ews.filings.captions import quoted
from ews.filings.cells import Days, Mask
from ews.filings.dates import parse_written, period_parser, read_dates
from ews.filings.delivery import ReadOptions
from ews.filings.profiles.profile import Profile
from ews.filings.reading.kinds import Kinds, is_unnamed_return
from ews.filings.reading.triage import Triage
from ews.filings.table import PERIOD, Table
from ews.language.recorded import joined, recorded

# A bank that files yearly can be this late, so a period further from all others stands alone.
LATEST_MONTHS: Final = 24
# A mistyped date is on this many rows at most, or this share of them, beside some that are right.
FEW_ROWS: Final = 2
FEW_SHARE: Final = 0.05
RIGHT_ROWS_FOR_EACH: Final = 3


class Dated(NamedTuple):
    """`periods` is NaT where a day is none. The dates may show `kinds` to be no main return."""

    periods: Days
    kinds: Kinds
    # The 1sts may name their months.
    is_first_in_doubt: bool


def read_periods(
    table: Table,
    profile: Profile,
    options: ReadOptions,
    ids: pa.Array,
    kinds: Kinds,
    figures: Callable[[], Collection[str]],
    triage: Triage,
) -> Dated:
    """The main return is dated by a month's end, and any other by any day."""
    year_end, order = profile.fiscal_year_end_month or 12, profile.date_order or options.date_order

    def days_if(first_names_its_month: bool) -> Days:
        return read_dates(table, PERIOD, order, period_parser(year_end, first_names_its_month))

    days = days_if(profile.first_of_month == "own_month")
    if is_unnamed_return(kinds, days[triage.kept], figures):
        kinds = kinds.with_return(options.unnamed_return)
    is_main = kinds.of_returns([MAIN_RETURN])
    by_month = is_main | kinds.of_returns(options.returns_by_month)
    if not (profile.first_of_month or by_month.all()):
        written = read_dates(table, PERIOD, order, partial(parse_written, year_end_month=year_end))
        days = np.where(by_month, days, written)
    periods = _check_periods(table, days, is_main, options.today, triage)
    _check_strays(periods, ids, triage, table.captions[PERIOD])
    main = triage.kept & is_main
    if profile.first_of_month or not _all_precede_a_quarter_s_last_month(periods[main]):
        return Dated(periods, kinds, False)
    return Dated(periods, kinds, bool((days_if(True) != days)[main].all()))


def _all_precede_a_quarter_s_last_month(periods: Days) -> bool:
    months_after_january = periods.astype("datetime64[M]").astype(np.int64)
    return len(periods) > 0 and bool((months_after_january % 3 == 1).all())


def _check_periods(table: Table, days: Days, is_main: Mask, today: date, triage: Triage) -> Days:
    next_days = days + np.timedelta64(1, "D")
    is_period = np.where(is_main, next_days == next_days.astype("datetime64[M]"), ~np.isnat(days))
    is_future = is_period & (days > np.datetime64(today))

    def why(index: int) -> str:
        if (cell := table.columns[PERIOD][index].as_py()) is None:
            return recorded("The period is missing.")
        if not is_main[index]:
            return recorded("{text} cannot be read as a date. Write 2024-03-15.", text=quoted(cell))
        fault = recorded(
            "{text} cannot be read as a month's end. Write 2024-03-31 or 2024Q1.", text=quoted(cell)
        )
        if np.isnat(days[index]):
            return fault
        return joined([fault, recorded("If it is another return, add a column `return`.")])

    caption = table.captions[PERIOD]
    triage.set_aside(~is_period, "bad_period", why, caption)
    triage.set_aside(
        is_future,
        "future_period",
        lambda i: recorded("The period {period} has not ended yet.", period=days[i].item()),
        caption,
    )
    return np.where(is_period, days, np.datetime64("NaT", "D"))


def _check_strays(periods: Days, ids: pa.Array, triage: Triage, caption: str) -> None:
    """Set aside a rare, lone date where one slip in its year keeps its bank from a usual period."""
    kept = triage.kept.copy()
    distinct, counts = np.unique(periods[kept], return_counts=True)
    rows = dict(zip(distinct.tolist(), counts.tolist(), strict=True))
    lone = [day for day in rare_periods(rows) if _is_alone(day, rows)]
    usual = rows.keys() - lone
    for stray in lone:
        for meant in _dates_meant(stray, usual):
            have_it = ids.filter(kept & (periods == np.datetime64(meant)))
            lacks_it: Mask = ~np.isin(ids.to_numpy(zero_copy_only=False), have_it.to_pylist())
            triage.set_aside(
                (periods == np.datetime64(stray)) & lacks_it,
                STRAY,
                recorded(
                    "The period {period} is years from any other in the file, and the bank has no"
                    " row for {meant}. Correct the year, or accept the row if it is right.",
                    period=stray,
                    meant=meant,
                ),
                caption,
            )


def rare_periods(rows: dict[date, int]) -> list[date]:
    """Give the number of a file's rows for each period."""
    total = sum(rows.values())
    most = min(max(FEW_ROWS, FEW_SHARE * total), total / (RIGHT_ROWS_FOR_EACH + 1))
    return [day for day, count in rows.items() if count <= most]


def _is_alone(day: date, rows: dict[date, int]) -> bool:
    return all(abs(months_between(day, other)) > LATEST_MONTHS for other in rows if other != day)


def _dates_meant(stray: date, usual: set[date]) -> Iterator[date]:
    """Yield each usual period that is a slip away, or the one that would continue a run of them."""
    steps = {abs(months_between(one, other)) for one in usual for other in usual} - {0}
    step = min(steps, default=0)
    beside = {month_end(day, side * step) for day in usual for side in (-1, 1) if step <= 12}
    for day in (*sorted(usual, reverse=True), *sorted(beside - usual, reverse=True)):
        if is_slip_in_year(stray, day):
            yield day
