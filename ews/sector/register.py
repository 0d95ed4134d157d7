"""The bank register: dated entries, of which later ones amend earlier ones."""

from datetime import date
from typing import Final

import pandas as pd

from ews.domain.loads import Alias, AliasKind
from ews.filings.cells import one_spelling
from ews.sector.events import BankEvent

ATTRIBUTES: Final = ["examiner", "region", "peer_group", "systemic", "type", "group"]
GROUPINGS: Final = ("region", "peer_group", "group")
# The date of an entry that was given none.
ALWAYS: Final = date(1900, 1, 1)
WEAK_RATING: Final = 4
# The types of bank that have no capital of their own.
BRANCHES: Final = (
    "branch", "foreign branch", "foreign bank branch", "branch of a foreign bank",
    "branch of foreign bank", "sucursal", "sucursal de banco extranjero", "филиал",
    "филиал иностранного банка",
)  # fmt: skip


def current_register(entries: pd.DataFrame) -> pd.DataFrame:
    """Return each bank's latest attributes, from entries in order. A blank erases nothing."""
    groups = {name: one_spelling(entries[name]) for name in GROUPINGS if entries[name].count()}
    return (
        entries.assign(**groups)
        .astype({"systemic": "boolean"})
        .groupby("bank_id")[ATTRIBUTES]
        .last()
    )


def branches_in(register: pd.DataFrame) -> pd.Index:
    return register.index[register.reindex(columns=["type"])["type"].isin(BRANCHES)]


def distress_from_ratings(entries: pd.DataFrame) -> list[BankEvent]:
    dated = entries[entries["valid_from"] > pd.Timestamp(ALWAYS)].astype({"rating": "float64"})
    ratings = dated.groupby(["bank_id", "valid_from"])["rating"].last()
    weak = ratings.index[ratings >= WEAK_RATING]
    return [BankEvent(bank_id, day.date(), "distress") for bank_id, day in weak]


def dated_entries(rows: pd.DataFrame) -> pd.DataFrame:
    """Return one entry for each bank and date. An entry without a date has always held."""
    dated = rows.assign(valid_from=rows["valid_from"].fillna(pd.Timestamp(ALWAYS)))
    return dated.groupby(["bank_id", "valid_from"], as_index=False).last()


def unlike_the_last(entries: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """Return the entries that differ from the last earlier one for their bank and date."""
    columns = [column for column in earlier.columns if column != "load_id"]
    last = earlier.drop_duplicates(["bank_id", "valid_from"], keep="last")
    stored = {tuple(row) for row in last[columns].to_numpy(object, na_value=None)}
    given = entries[columns].to_numpy(object, na_value=None)
    return entries.loc[[tuple(row) not in stored for row in given]]


def aliases_in(entries: pd.DataFrame) -> list[Alias]:
    """Return each other id or name once, for the last bank that lists it."""
    banks: dict[tuple[AliasKind, str], str] = {}
    for entry in entries.itertuples():
        for other_id in entry.other_ids:
            banks["scheme_id" if ":" in other_id else "id", other_id] = entry.bank_id
        for other_name in entry.other_names:
            banks["name", other_name] = entry.bank_id
    return [Alias(kind, alias, bank_id) for (kind, alias), bank_id in banks.items()]
