"""Who is live: a bank that has neither left nor stopped filing."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.alerts import Exit
from ews.domain.filing_kinds import FilingKind
from ews.domain.periods import Calendar
from ews.domain.reasons import ExitRecorded, NewId
from ews.domain.runs import StoppedBank
from ews.domain.vocabulary import EXITS, Ending
from ews.sector.bank_rows import among, are_last
from ews.sector.calendar import Months, frequencies, month_numbers
from ews.sector.doubtful import doubtful_filings
from ews.sector.events import WINDING_DOWN
from ews.sector.merge import KEY
from ews.sector.returns import still_filed
from ews.sector.sector import Sector
from ews.sector.solvency import negative_equity
from ews.settings import Settings

MONTHS_LISTED_AS_STOPPED: Final = 12


@dataclass(frozen=True)
class Population:
    """`live` is indexed by bank_id, and holds bank_name, the last `period` filed and `usable`.

    A bank that `files_main` has the period of its main return, and any other that of its latest.
    other_filings: those of the live banks that still count.
    stopped: the last period of each bank that no longer files, though no exit is recorded.
    """

    live: pd.DataFrame
    stopped: Mapping[str, date]
    lately_stopped: list[StoppedBank]
    exits: Mapping[str, Exit]
    other_filings: Mapping[FilingKind, pd.DataFrame]

    @property
    def last_main_periods(self) -> dict[str, date]:
        periods = self.live["period"][self.live["files_main"]]
        return dict(zip(periods.index.tolist(), periods, strict=True))

    @property
    def with_usable_filing(self) -> pd.Index:
        return self.live.index[self.live["usable"]]


def population_of(sector: Sector, calendar: Calendar, settings: Settings) -> Population:
    """Any return keeps its bank live. A main one does so even if it was set aside."""
    exits, columns = exits_of(sector), ["bank_id", "bank_name", "period"]
    filed = sector.filings[columns][are_last(sector.filings)]
    with_usable = filed["bank_id"]
    heard = (each for each in sector.unusable if each.keeps_its_bank_live)
    if unusable := [(each.bank_id, each.bank_name, each.reason.period) for each in heard]:
        filed = pd.concat([filed, pd.DataFrame(unusable, columns=columns).astype(filed.dtypes)])
    others, main = still_filed(sector, calendar), _last_of_each([filed])
    of_others = _last_of_each([filed[:0], *(each[columns] for each in others.values())])
    latest = pd.concat([main, of_others]).drop_duplicates("bank_id")
    latest["usable"] = among(latest["bank_id"], with_usable)
    latest["files_main"] = among(latest["bank_id"], main["bank_id"])
    latest = latest.set_index("bank_id").sort_index().drop(index=list(exits), errors="ignore")

    steps = np.array(
        [calendar.frequency_of(bank_id) for bank_id in latest.index.tolist()], np.int64
    )
    now = np.datetime64(calendar.period, "M").astype(np.int64)
    last_heard = _last_of_each([main, of_others]).set_index("bank_id")["period"][latest.index]
    steps = np.maximum(steps, calendar.months_per_filing)
    months_stopped = now - _month_of_stopping(month_numbers(last_heard), steps, settings)
    # A group may file less often than banks do, and is live while its filings count.
    months_stopped[~latest["files_main"].to_numpy()] = -1
    latest["period"] = latest["period"].dt.date
    stopped = last_heard[months_stopped >= 0].dt.date.to_dict()
    exits |= _wound_down(sector, stopped)
    is_lately = (months_stopped >= 0) & (months_stopped < MONTHS_LISTED_AS_STOPPED)
    lately = latest[is_lately].drop(index=list(exits), errors="ignore")
    insolvent = lately.index.isin(_last_seen_insolvent(sector, lately.index)).tolist()
    live = latest[months_stopped < 0]
    of_live = {kind: each[among(each["bank_id"], live.index)] for kind, each in others.items()}
    return Population(
        live=live,
        stopped=stopped,
        lately_stopped=list(
            map(StoppedBank, lately.index, lately["bank_name"], lately["period"], insolvent)
        ),
        exits=exits,
        other_filings={kind: e.reset_index(drop=True) for kind, e in of_live.items() if len(e)},
    )


def _last_of_each(filed: list[pd.DataFrame]) -> pd.DataFrame:
    in_order = pd.concat(filed).sort_values("period", kind="stable")
    return in_order.drop_duplicates("bank_id", keep="last")


def live_until(sector: Sector, calendar: Calendar, settings: Settings) -> Months:
    """Return the first month in which each filing no longer stands for a live bank.

    That is when the bank files again, has left, or has stopped filing.
    """
    filings = sector.filings
    months = month_numbers(filings["period"])
    steps = np.maximum(frequencies(filings), calendar.months_per_filing)
    stopped = _month_of_stopping(_last_heard_of(sector, months), steps, settings)
    is_last = are_last(filings)
    has_left = is_last & among(filings["bank_id"], exits_of(sector))
    superseded = np.minimum(np.roll(months, -1), stopped)
    return np.select([has_left, is_last], [months + 1, stopped], superseded)


def _last_seen_insolvent(sector: Sector, banks: pd.Index) -> pd.Index:
    """Go by each bank's last filing that shows its equity. One set aside counts if it is bad."""
    usable = sector.filings[among(sector.filings["bank_id"], banks)]
    doubtful = doubtful_filings([e for e in sector.unusable if e.bank_id in banks], usable).figures
    filings = pd.concat([usable, doubtful[negative_equity(doubtful) == 1]], ignore_index=True)
    filings = filings.sort_values("period", kind="stable")
    last = pd.Series(negative_equity(filings), filings["bank_id"]).groupby("bank_id").last()
    return last.index[last == 1]


def _last_heard_of(sector: Sector, months: Months) -> Months:
    """Return each filing's month, or that of the last one after it that was set aside."""
    heard, banks = months.copy(), {each.bank_id for each in sector.unusable}
    theirs = np.flatnonzero(among(sector.filings["bank_id"], banks))
    rows_of = pd.Series(theirs).groupby(sector.filings["bank_id"].iloc[theirs].to_numpy()).agg(list)
    for each in (each for each in sector.unusable if each.keeps_its_bank_live):
        month = np.datetime64(each.reason.period, "M").astype(np.int64)
        if before := [row for row in rows_of.get(each.bank_id, ()) if months[row] <= month]:
            heard[before[-1]] = max(heard[before[-1]], month)
    return heard


def _month_of_stopping(filed: Months, steps: Months, settings: Settings) -> Months:
    return filed + settings.alerts.periods_until_stopped * steps


def exits_of(sector: Sector) -> dict[str, Exit]:
    """A bank that files on after its failure has not left."""
    last = sector.filings[KEY][are_last(sector.filings)]
    left = sector.events[sector.events["event"].isin(EXITS)].merge(last, "left", on="bank_id")
    return _as_exits(left[~(left["date"] < left["period"])]) | {
        former: Exit(Ending.NEW_ID, NewId(present))
        for former, present in sector.present_ids.items()
    }


def _wound_down(sector: Sector, stopped: Mapping[str, date]) -> dict[str, Exit]:
    failures = sector.events[sector.events["event"] == "failure"]
    is_wound_down = [
        stopped.get(bank_id, date.max) - day.date() <= WINDING_DOWN
        for bank_id, day in zip(failures["bank_id"], failures["date"], strict=True)
    ]
    return _as_exits(failures.loc[is_wound_down])


def _as_exits(events: pd.DataFrame) -> dict[str, Exit]:
    in_order = events.sort_values("date")[["bank_id", "date", "event"]]
    return {
        bank_id: Exit(Ending(event), ExitRecorded(Ending(event), day.date()))
        for bank_id, day, event in in_order.itertuples(index=False)
    }
