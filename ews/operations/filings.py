"""Listing filings, and what amendments changed in them."""

from datetime import date

import numpy as np
import pandas as pd

from ews.domain.items import ITEMS
from ews.domain.periods import period_of
from ews.operations.workspace import Workspace
from ews.sector.merge import KEY, SAME_WITHIN, figure_columns
from ews.store.filings import find_bank
from ews.store.filings.loads import amended_periods, files_by_load
from ews.store.filings.versions import read_versions
from ews.store.sector import SectorReader

NAMING = ["bank_id", "bank_name", "period"]
ABOUT = ["version", "source", "available_on", "caveat"]
PERIODS_AT_A_TIME = 12


def list_filings(
    workspace: Workspace,
    period: str | None = None,
    bank: str | None = None,
    as_of: date | None = None,
) -> pd.DataFrame:
    """Return one period's filings, those of "all" periods, or else each bank's latest."""
    with workspace.database.reading() as connection:
        reader = SectorReader(connection, workspace.settings, as_of or workspace.today())
        bank_ids = [find_bank(connection, bank)] if bank else None
        if period is None:
            filings = _latest_filings(reader, bank_ids)
        else:
            filings = reader.filings(_periods(reader, period), bank_ids)
    return filings[NAMING + figure_columns(filings) + ABOUT].reset_index(drop=True)


def list_changes(
    workspace: Workspace,
    period: str | None = None,
    bank: str | None = None,
    as_of: date | None = None,
) -> pd.DataFrame:
    """Return a row for each figure that a version changed, the latest loads first."""
    with workspace.database.reading() as connection:
        reader = SectorReader(connection, workspace.settings, as_of or workspace.today())
        bank_ids = reader.with_former_ids([find_bank(connection, bank)]) if bank else None
        periods = sorted(amended_periods(connection).intersection(_periods(reader, period)))
        versions = read_versions(connection, periods, bank_ids=bank_ids)
        files = files_by_load(connection)
    versions = versions[versions["loaded_on"] <= pd.Timestamp(reader.as_of)]
    items = figure_columns(versions)
    old, new = versions.groupby(KEY)[items].shift().to_numpy(), versions[items].to_numpy()
    rows, columns = np.nonzero(abs(new - old) > SAME_WITHIN * abs(old))
    changes = versions.iloc[rows].assign(
        item=np.array(items)[columns], old=old[rows, columns], new=new[rows, columns]
    )
    changes = changes.assign(file=changes["load_id"].map(files))
    latest_first = changes.sort_values("load_id", ascending=False, kind="stable")
    described = [*NAMING, "item", "old", "new", "version", "loaded_on", "file"]
    return latest_first[described].reset_index(drop=True)


def _latest_filings(reader: SectorReader, bank_ids: list[str] | None) -> pd.DataFrame:
    """Go through the history a few years at a time, so that it is never all in memory."""
    periods = reader.periods()
    parts = [
        reader.filings(periods[start : start + PERIODS_AT_A_TIME], bank_ids).drop_duplicates(
            "bank_id", keep="last"
        )
        for start in range(0, len(periods) or 1, PERIODS_AT_A_TIME)
    ]
    latest = pd.concat(parts).drop_duplicates("bank_id", keep="last").sort_values("bank_id")
    return latest[sorted(latest.columns, key=[*ITEMS, *latest.columns].index)]


def _periods(reader: SectorReader, period: str | None) -> list[date]:
    if period is None or period == "all":
        return reader.periods()
    chosen = period_of(date.fromisoformat(period))
    return reader.periods(chosen, chosen)
