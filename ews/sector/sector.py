"""What was known about a banking sector on one date: the input of all the domain logic."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import pandas as pd


@dataclass(frozen=True)
class Sector:
    """Filings, events and register as they were available on `as_of`.

    filings: one row per bank and period, sorted by both, on a plain range index. Columns are
        bank_id, period, bank_name, version, source, available_on and caveat, then one float column
        for each item, ready ratio or other figure that some row has. Dates are datetime64.
    events: bank_id, date, event. Exits that filings followed are gone, and twin exits are one.
        An on-site rating of 4 or 5 is here as distress.
    register: indexed by bank_id; examiner, region, peer_group, systemic. Unlisted banks are absent.
    stand_ins: for an item that the sources lack, the formula that takes its place.
    """

    as_of: date
    filings: pd.DataFrame
    events: pd.DataFrame
    register: pd.DataFrame
    jurisdiction: str | None
    months_per_filing: int
    stand_ins: Mapping[str, str]
