"""The bank register: who examines each bank, its peers, its rating and its other ids and names."""

import re

import numpy as np
import pandas as pd

from ews.filings.captions import listed, quoted
from ews.filings.cells import Days, Floats, as_strings, one_spelling
from ews.filings.dates import read_dates
from ews.filings.delivery import Delivery, ReadOptions
from ews.filings.numbers import read_numbers
from ews.filings.profiles.profile import Profile
from ews.filings.reading.banks import read_banks
from ews.filings.reading.triage import REPEATED_ROWS, Cause, Triage
from ews.filings.table import BANK, Table, role_key
from ews.language.recorded import recorded

ROLES = (
    "bank_id", "valid_from", "bank_name", "examiner", "region",
    "peer_group", "systemic", "rating", "type", "group", "other_ids", "other_names",
)  # fmt: skip
FLAGS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "x", "sí", "si", "так", "да"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "ні", "нет"], False),
}
RATINGS = range(1, 6)
# Fewer than a figure's, since NA or ND may be a region, and Nan an examiner.
BLANKS = ["-", "–", "—", "n/a", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "н/д"]


def read_register(table: Table, profile: Profile, options: ReadOptions) -> Delivery:
    keys = {role: role_key(role) for role in ROLES if role_key(role) in table.columns}
    written = pd.DataFrame({role: as_strings(table.text(keys.get(role))) for role in ROLES})
    written = written.mask(written.isin(BLANKS))
    days: Days = np.full(len(table), np.datetime64("NaT", "D"))
    if date_key := keys.get("valid_from"):
        days = read_dates(table, date_key, profile.date_order or options.date_order)
    rows = written.assign(
        valid_from=days.astype("datetime64[s]"),
        region=one_spelling(written.region),
        peer_group=one_spelling(written.peer_group),
        type=written.type.str.normalize("NFKC").str.casefold(),
        group=one_spelling(written.group),
        systemic=written.systemic.str.lower().map(FLAGS).astype("boolean"),
        rating=_ratings(table, keys.get("rating")),
    )

    triage = Triage(table)
    is_heading = written.bank_id.isin([table.captions[BANK]])
    has_details = written.bank_id.notna() & (written.count(axis=1) > 1) & ~is_heading
    has_content = has_details | rows[["valid_from", "examiner", "rating"]].notna().any(axis=1)
    banks = read_banks(table, profile, triage, (has_content & ~is_heading).to_numpy())
    rows["bank_id"] = as_strings(banks.ids)
    _check_read(written.valid_from, rows, "bad_date", recorded("a date like 2024-03-31"), triage)
    _check_read(written.systemic, rows, "bad_entry", recorded("yes or no"), triage)
    _check_read(written.rating, rows, "bad_entry", recorded("a whole number from 1 to 5"), triage)
    _check_duplicates(rows, triage)
    rows = rows.assign(
        row=table.rows,
        other_ids=[_split(cell, r"[;|,]") for cell in rows.other_ids.fillna("")],
        other_names=[_split(cell, r"[;|]") for cell in rows.other_names.fillna("")],
    )
    unread = listed([table.captions[key] for key in table.unclaimed])
    return Delivery(
        "register",
        profile.source,
        rows[triage.kept].reset_index(drop=True),
        triage.rejections(banks.ids, banks.names),
        dict(triage.left_out),
        notes=[recorded("These columns were not read: {columns}.", columns=unread)]
        if table.unclaimed
        else [],
    )


def _ratings(table: Table, key: str | None) -> Floats:
    values = read_numbers(table, [key], ".")[key].values if key else np.full(len(table), np.nan)
    return np.where(np.isin(values, RATINGS), values, np.nan)


def _check_read(
    written: pd.Series, rows: pd.DataFrame, cause: Cause, allowed: str, triage: Triage
) -> None:
    triage.set_aside(
        (written.notna() & rows[written.name].isna()).to_numpy(),
        cause,
        lambda index: recorded(
            "{column} is {text}; it must be {allowed}.",
            column=str(written.name),
            text=quoted(written.iloc[index]),
            allowed=allowed,
        ),
        str(written.name),
    )


def _check_duplicates(rows: pd.DataFrame, triage: Triage) -> None:
    triage.leave_out(rows.duplicated().to_numpy(), REPEATED_ROWS)
    twice = rows[triage.kept].duplicated(["bank_id", "valid_from"], keep=False)
    triage.set_aside(
        twice.reindex(rows.index, fill_value=False).to_numpy(),
        "duplicate",
        recorded(
            "Another row has the same bank and date but other details. Keep one, or date them."
        ),
    )


def _split(cell: str, separators: str) -> list[str]:
    return [part.strip() for part in re.split(separators, cell) if part.strip()]
