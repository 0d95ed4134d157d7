"""The bank register: who examines each bank, its peers, its rating and its other ids and names."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ews.filings.banks import read_banks
from ews.filings.captions import quoted
from ews.filings.dates import read_dates
from ews.filings.delivery import Delivery
from ews.filings.options import ReadOptions
from ews.filings.profile import Profile
from ews.filings.sheet import Days
from ews.filings.table import Table
from ews.filings.text import as_strings, is_empty
from ews.filings.triage import Triage

FLAGS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "x", "si", "так", "да"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "ні", "нет"], False),
}
RATINGS = {str(rating): float(rating) for rating in range(1, 6)}
DETAILS = ["bank_name", "examiner", "region", "peer_group", "other_ids", "other_names"]


def read_register(table: Table, profile: Profile, options: ReadOptions) -> Delivery:
    keys = {role: table.find(captions) for role, captions in profile.columns}
    written = pd.DataFrame(
        {role: as_strings(table.text(keys[role])) for role in (*DETAILS, "systemic", "rating")}
    )
    triage = Triage(table)
    days = _read_days(table, keys["valid_from"], profile, options)
    has_content = written.notna().any(axis=1).to_numpy() | ~np.isnat(days)
    banks = read_banks(table, profile, triage, has_content)
    dates = table.text(keys["valid_from"])
    triage.set_aside(
        np.isnat(days) & ~is_empty(dates),
        "bad_date",
        lambda i: f"{quoted(dates[i])} is not a date like 2024-03-31.",
        "valid_from",
    )
    rows = written.assign(
        row=table.rows,
        bank_id=as_strings(banks.ids),
        valid_from=days.astype("datetime64[s]"),
        systemic=_choose(written.systemic, FLAGS, "yes or no", triage).astype("boolean"),
        rating=_choose(written.rating, RATINGS, "1 to 5", triage).astype(float),
    )
    triage.leave_out(rows.drop(columns="row").duplicated().to_numpy(), "repeated rows")
    twice = rows[triage.kept].duplicated(["bank_id", "valid_from"], keep=False)
    triage.set_aside(
        twice.reindex(rows.index, fill_value=False).to_numpy(),
        "duplicate",
        "Another row has the same bank and date but other details. Keep one, or date them.",
    )
    rows["other_ids"] = [_split(cell, r"[;|,]") for cell in rows.other_ids.fillna("")]
    rows["other_names"] = [_split(cell, r"[;|]") for cell in rows.other_names.fillna("")]
    unread = [table.captions[key] for key in table.columns.keys() - keys.values() if key[0] != "_"]
    return Delivery(
        "register",
        profile.source,
        rows[triage.kept].reset_index(drop=True),
        triage.rejections(banks.ids, banks.names),
        dict(triage.left_out),
        notes=[f"The column {quoted(caption)} was not read." for caption in sorted(unread)],
    )


def _read_days(table: Table, key: str | None, profile: Profile, options: ReadOptions) -> Days:
    if key is None:
        return np.full(len(table), np.datetime64("NaT", "D"))
    return read_dates(table, key, profile.date_order or options.date_order)


def _choose(
    cells: pd.Series, known: Mapping[str, object], allowed: str, triage: Triage
) -> pd.Series:
    """Look each cell up, and set aside what is not known."""
    words = cells.fillna("").str.lower().str.replace(r"[.,]0$", "", regex=True)
    chosen = words.map(known.get)
    triage.set_aside(
        (chosen.isna() & ~words.isin(["", "-", "n/a", "na"])).to_numpy(),
        "bad_entry",
        lambda i: f"{cells.name} is {quoted(cells.iloc[i])}; it must be {allowed}.",
        str(cells.name),
    )
    return chosen


def _split(cell: str, separators: str) -> list[str]:
    return [part.strip() for part in re.split(separators, cell) if part.strip()]
