"""Which banks are judged on a day: those that have neither left nor stopped filing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ews.alerts.episodes import Exit
from ews.domain.periods import MONTHS_PER_FILING
from ews.domain.vocabulary import EXITS, Ending
from ews.sector.calendar import Calendar
from ews.sector.sector import Sector

# A bank's own frequency is the shortest of this many gaps, so that one missed filing is no habit.
GAPS_COMPARED = 3
MONTHS_LISTED_AS_STOPPED = 12


@dataclass(frozen=True)
class Population:
    """Both frames are indexed by bank_id and hold bank_name, the last `period` and `usable`."""

    live: pd.DataFrame
    lately_stopped: pd.DataFrame
    exits: Mapping[str, Exit]


def slower_filers(sector: Sector) -> dict[str, int]:
    """Return the months between filings of each bank that files less often than the sector."""
    banks = sector.filings["bank_id"]
    months = pd.Series(sector.filings["period"].to_numpy("datetime64[M]").astype(int))
    is_recent = banks.ne(banks.shift(-GAPS_COMPARED))
    gaps = months.diff()[is_recent & banks.eq(banks.shift())]
    shortest = gaps.groupby(banks).min()
    return {
        bank_id: step
        for step in sorted(MONTHS_PER_FILING.values())
        if step > sector.months_per_filing
        for bank_id in shortest.index[shortest >= step]
    }


def population_of(
    sector: Sector,
    set_aside: Sequence[Mapping[str, Any]],
    present_ids: Mapping[str, str],
    calendar: Calendar,
    periods_until_stopped: int,
) -> Population:
    """A filing that was set aside was still filed, and keeps its bank live."""
    left = sector.events[sector.events["event"].isin(EXITS)].sort_values("date")
    exits = {
        bank_id: Exit(Ending(event), f"The bank's {event} is recorded on {day:%Y-%m-%d}.")
        for bank_id, day, event in left[["bank_id", "date", "event"]].itertuples(index=False)
    }
    exits |= {
        former: Exit(Ending.NEW_ID, f"The register now knows this bank as {present}.")
        for former, present in present_ids.items()
    }

    columns = ["bank_id", "bank_name", "period"]
    usable = sector.filings[columns].drop_duplicates("bank_id", keep="last")
    usable["period"] = usable["period"].dt.date
    filed = pd.concat([usable, pd.DataFrame(set_aside, columns=columns)])
    latest = filed.sort_values("period", kind="stable").drop_duplicates("bank_id", keep="last")
    latest["usable"] = latest["bank_id"].isin(usable["bank_id"])
    latest = latest.set_index("bank_id").sort_index().drop(index=list(exits), errors="ignore")

    behind = [calendar.periods_behind(*each) for each in latest["period"].items()]
    past_stopping = pd.Series(behind, latest.index, int) - periods_until_stopped
    is_recent = past_stopping < MONTHS_LISTED_AS_STOPPED // sector.months_per_filing
    return Population(latest[past_stopping < 0], latest[(past_stopping >= 0) & is_recent], exits)
