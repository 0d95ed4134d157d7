"""Listing filings, and what amendments changed in them."""

from datetime import date

import numpy as np
import pandas as pd

from ews.domain.banks import BanksAsked
from ews.domain.filing_kinds import KIND_COLUMNS, SOLO_MAIN, FilingKind
from ews.domain.items import ITEMS
from ews.operations.kinds import kinds_asked_for, period_asked_for, side_by_side
from ews.operations.workspace import Workspace
from ews.sector.merge import KEY, SAME_WITHIN, figure_columns
from ews.store.filings import bank_names, find_banks
from ews.store.filings.loads import amended_periods, files_by_load
from ews.store.filings.versions import read_versions
from ews.store.sector import SectorReader

NAMING = ["bank_id", "bank_name", "period"]
ABOUT = ["version", "source", "available_on", "caveat"]
PERIODS_AT_A_TIME = 12


def list_filings(
    workspace: Workspace,
    period: str | None = None,
    bank: BanksAsked = None,
    as_of: date | None = None,
    *,
    basis: str | None = None,
    return_name: str | None = None,
) -> pd.DataFrame:
    """Return one period's filings, those of "all" periods, or else each bank's latest.

    Without a basis they are solo, and consolidated for a bank that has no solo ones. A column
    `basis` then tells them apart.
    """
    with workspace.database.reading() as connection:
        reader = SectorReader(connection, workspace.settings, as_of or workspace.today())
        bank_ids = find_banks(connection, bank)
        filings = side_by_side(
            {
                kind: _latest_filings(reader, kind, bank_ids)
                if period is None
                else reader.filings(_periods(reader, kind, period), bank_ids, kind)
                for kind in kinds_asked_for(reader.available, basis, return_name)
            }
        )
    about = [*ABOUT, *filings.columns.intersection(["basis"])]
    return filings[NAMING + figure_columns(filings) + about].reset_index(drop=True)


def list_changes(
    workspace: Workspace,
    period: str | None = None,
    bank: BanksAsked = None,
    as_of: date | None = None,
    *,
    basis: str | None = None,
    return_name: str | None = None,
    after_load_id: int = 0,
) -> pd.DataFrame:
    """Return a row for each figure that a version changed, the latest loads first.

    If any is of another kind than solo and main, the columns `basis` and `return` say which.
    """
    with workspace.database.reading() as connection:
        reader = SectorReader(connection, workspace.settings, as_of or workspace.today())
        asked = find_banks(connection, bank)
        bank_ids = asked and reader.with_former_ids(asked)
        kinds = kinds_asked_for(reader.available, basis, return_name)
        if not return_name:
            kinds = sorted({*kinds, *(e for e in reader.available if basis in (None, e.basis))})
        changes = pd.concat(
            _changes(reader, kind, period, bank_ids, after_load_id) for kind in kinds
        )
        files, names = files_by_load(connection), bank_names(connection)
    changes = changes[changes["load_id"] > after_load_id]
    changes = changes.assign(
        file=changes["load_id"].map(files),
        bank_name=changes["bank_name"].fillna(changes["bank_id"].map(names)),
    )
    latest_first = changes.sort_values("load_id", ascending=False, kind="stable")
    described = [*NAMING, "item", "old", "new", "version", "loaded_on", "file"]
    if (changes[KIND_COLUMNS] != list(SOLO_MAIN)).any(axis=None):
        described += KIND_COLUMNS
    return latest_first[described].rename(columns={"return_name": "return"}).reset_index(drop=True)


def _changes(
    reader: SectorReader,
    kind: FilingKind,
    period: str | None,
    bank_ids: list[str] | None,
    after_load_id: int,
) -> pd.DataFrame:
    amended = amended_periods(reader.connection, kind, after_load_id).intersection(
        _periods(reader, kind, period)
    )
    versions = read_versions(reader.connection, kind, sorted(amended), bank_ids=bank_ids)
    versions = versions[versions["loaded_on"] <= pd.Timestamp(reader.as_of)]
    items = figure_columns(versions)
    old, new = versions.groupby(KEY)[items].shift().to_numpy(), versions[items].to_numpy()
    rows, columns = np.nonzero(abs(new - old) > SAME_WITHIN * abs(old))
    changed = {
        "item": np.array(items, str)[columns],
        "old": old[rows, columns],
        "new": new[rows, columns],
    }
    return versions.drop(columns=items).iloc[rows].assign(**changed, **kind._asdict())


def _latest_filings(
    reader: SectorReader, kind: FilingKind, bank_ids: list[str] | None
) -> pd.DataFrame:
    """Go through the history a few years at a time, so that it is never all in memory."""
    periods = reader.periods(kind=kind)
    parts = [
        reader.filings(periods[start : start + PERIODS_AT_A_TIME], bank_ids, kind).drop_duplicates(
            "bank_id", keep="last"
        )
        for start in range(0, len(periods) or 1, PERIODS_AT_A_TIME)
    ]
    latest = pd.concat(parts).drop_duplicates("bank_id", keep="last").sort_values("bank_id")
    return latest[sorted(latest.columns, key=[*ITEMS, *latest.columns].index)]


def _periods(reader: SectorReader, kind: FilingKind, period: str | None) -> list[date]:
    chosen = period_asked_for(period, kind, reader.available)
    return reader.periods(chosen, chosen, kind)
