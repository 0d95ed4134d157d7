"""The filings that no bank is scored on: which of them still count, and which are awaited."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Final, NamedTuple

import numpy as np
import pandas as pd

from ews.domain.filing_kinds import CONSOLIDATED_MAIN, FilingKind
from ews.domain.periods import DAYS_PER_FILING, MONTHS_PER_FILING, Calendar, month_end, period_of
from ews.domain.reasons import FilingOverdue
from ews.domain.trouble import ReturnStale
from ews.sector.bank_rows import among
from ews.sector.calendar import frequencies, month_numbers
from ews.sector.merge import KEY
from ews.sector.sector import Sector
from ews.settings import Settings

# A bank has given up a return that it has not filed for this long, or for two of its periods.
MONTHS_UNTIL_GIVEN_UP: Final = 12
# With fewer filers, each is late by itself. With more, a return that most lack is one trouble.
FEWEST_FOR_A_FEED: Final = 3
# A daily return may pause this long, over holidays.
LONGEST_PAUSE: Final = timedelta(10)


def is_by_day(kind: FilingKind, periods: Iterable[date], settings: Settings) -> bool:
    """Tell whether a return is weekly or daily, as declared or else as its dates show."""
    if declared := settings.returns.get(kind.return_name):
        return declared.is_by_day
    return any(day.day > 1 and day != month_end(day) for day in periods)


def still_filed(sector: Sector, calendar: Calendar) -> dict[FilingKind, pd.DataFrame]:
    """Return the other filings, without those of a kind that their bank has given up."""
    now, kept = np.datetime64(calendar.period, "M").astype(np.int64), {}
    for kind, filings in sector.other_filings.items():
        allowed = np.maximum(MONTHS_UNTIL_GIVEN_UP, 2 * frequencies(filings))
        is_recent = now - month_numbers(filings["period"]) <= allowed
        is_kept = pd.Series(is_recent, filings.index).groupby(filings["bank_id"]).transform("last")
        if is_kept.any():
            kept[kind] = filings[is_kept].reset_index(drop=True)
    return kept


class Awaited(NamedTuple):
    """By bank, the filings that it owes or soon will, and the returns that most banks owe."""

    of_banks: Mapping[str, list[FilingOverdue]]
    of_most: list[ReturnStale]

    def due_days(self) -> Iterator[date]:
        yield from (each.due_on for owed in self.of_banks.values() for each in owed)
        yield from (each.due_on for each in self.of_most)


def awaited_filings(
    filed: Mapping[FilingKind, pd.DataFrame], sector: Sector, settings: Settings
) -> Awaited:
    """A bank owes the declared returns that it has filed before, and so its consolidated one."""
    of_banks: dict[str, list[FilingOverdue]] = {}
    of_most = []
    for schedule in _schedules(filed, sector, settings):
        for bank_id, missing in schedule.owed():
            owed = FilingOverdue(missing, schedule.due_on(missing), schedule.kind)
            of_banks.setdefault(bank_id, []).append(owed)
        of_most += schedule.of_most()
    return Awaited(of_banks, of_most)


def next_filings(
    filed: Mapping[FilingKind, pd.DataFrame], sector: Sector, settings: Settings
) -> Iterator[tuple[str, FilingKind, date, date, date]]:
    """Yield, for each return that a bank owes: both, its last date, its next, and the due day."""
    for schedule in _schedules(filed, sector, settings):
        for bank_id, last, following in schedule.next_dates():
            yield bank_id, schedule.kind, last, following, schedule.due_on(following)


def _schedules(
    filed: Mapping[FilingKind, pd.DataFrame], sector: Sector, settings: Settings
) -> Iterator["_Schedule"]:
    for kind, filings in filed.items():
        if kind == CONSOLIDATED_MAIN or kind.return_name in settings.returns:
            yield _Schedule(kind, _heard(kind, filings, sector), settings)


def _heard(kind: FilingKind, filings: pd.DataFrame, sector: Sector) -> pd.DataFrame:
    """A filing that was set aside was still filed."""
    aside = [
        (each.bank_id, each.reason.period)
        for each in sector.other_unusable
        if each.kind == kind and each.is_dated
    ]
    both = [filings[KEY], pd.DataFrame(aside, columns=KEY).astype(filings[KEY].dtypes)]
    heard = pd.concat(both)
    return (
        heard[among(heard["bank_id"], filings["bank_id"])]
        .drop_duplicates()
        .sort_values(KEY, ignore_index=True)
    )


@dataclass(frozen=True)
class _Schedule:
    """`heard` has the bank and date of each filing of one kind, sorted by both."""

    kind: FilingKind
    heard: pd.DataFrame
    settings: Settings

    def due_on(self, day: date) -> date:
        return day + timedelta(self.settings.due_days_of(self.kind.return_name))

    def owed(self) -> Iterator[tuple[str, date]]:
        """Yield each bank's next date, where others show that it is due or too few file to tell."""
        by_the_clock = self._frequency and len(self._last) < FEWEST_FOR_A_FEED
        for bank_id, _, missing in self.next_dates():
            if by_the_clock or self._most_have_filed(missing):
                yield bank_id, missing

    def next_dates(self) -> Iterator[tuple[str, date, date]]:
        """Yield each bank with its last date and its next, where that can be told."""
        for bank_id, last, months in self._last.itertuples():
            if following := self._next_after(last, months):
                yield bank_id, last, following

    def of_most(self) -> list[ReturnStale]:
        is_daily = self._frequency == "daily"
        if not self._frequency or len(self._last) < (1 if is_daily else FEWEST_FOR_A_FEED):
            return []
        missing = self._next_after(self._reached, 0) or self._reached + LONGEST_PAUSE
        return [ReturnStale(self.kind, self._reached, self.due_on(missing))]

    def _next_after(self, last: date, own_months: int) -> date | None:
        if self._frequency == "daily":
            return next((day for day in self._days_most_filed if day > last), None)
        if self._frequency in DAYS_PER_FILING:
            return last + timedelta(DAYS_PER_FILING[self._frequency])
        months = MONTHS_PER_FILING[self._frequency] if self._frequency else own_months
        return month_end(period_of(last), months) if months else None

    def _most_have_filed(self, day: date) -> bool:
        """A holiday may bring a weekly date forward, and a month may end on its last weekday."""
        return self._reached >= day - timedelta(0 if self._frequency == "daily" else 3)

    @cached_property
    def _frequency(self) -> str | None:
        declared = self.settings.returns.get(self.kind.return_name)
        return declared.frequency if declared else None

    @cached_property
    def _last(self) -> pd.DataFrame:
        """By bank: its last date, and the months between its filings."""
        paced = self.heard.assign(period=self.heard["period"].dt.date, own=frequencies(self.heard))
        return paced.drop_duplicates("bank_id", keep="last").set_index("bank_id")

    @cached_property
    def _reached(self) -> date:
        """The latest date that most of the banks have filed, or gone past."""
        in_order: list[date] = sorted(self._last["period"])
        return in_order[(len(in_order) - 1) // 2]

    @cached_property
    def _days_most_filed(self) -> list[date]:
        filers = self.heard["period"].value_counts().sort_index()
        begun = np.sort(self.heard.drop_duplicates("bank_id")["period"].to_numpy())
        could_have = np.searchsorted(begun, filers.index.to_numpy(), side="right")
        return list(filers.index[2 * filers > could_have].date)
