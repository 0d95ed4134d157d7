"""The bank register: dated entries, of which later ones amend earlier ones."""

from datetime import date
from typing import Final

import pandas as pd

from ews.sector.events import BankEvent

ATTRIBUTES: Final = ["examiner", "region", "peer_group", "systemic"]
# The date of an entry that was given none.
ALWAYS: Final = date(1900, 1, 1)
WEAK_RATING: Final = 4


def current_register(entries: pd.DataFrame) -> pd.DataFrame:
    """Return each bank's latest attributes, from entries in order. A blank erases nothing."""
    return entries.astype({"systemic": "boolean"}).groupby("bank_id")[ATTRIBUTES].last()


def distress_from_ratings(entries: pd.DataFrame) -> list[BankEvent]:
    dated = entries[entries["valid_from"] > pd.Timestamp(ALWAYS)].astype({"rating": "float64"})
    ratings = dated.groupby(["bank_id", "valid_from"])["rating"].last()
    weak = ratings.index[ratings >= WEAK_RATING]
    return [BankEvent(bank_id, day.date(), "distress") for bank_id, day in weak]


def aliases_in(entries: pd.DataFrame) -> dict[tuple[str, str], str]:
    """Map the kind and text of each other id or name to its bank."""
    found = {}
    for entry in entries.itertuples():
        for other_id in entry.other_ids:
            found["scheme_id" if ":" in other_id else "id", other_id] = entry.bank_id
        for other_name in entry.other_names:
            found["name", other_name] = entry.bank_id
    return found
