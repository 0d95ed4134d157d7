"""Listing indicators. They are computed on demand from the filings, and never stored."""

import logging
from collections.abc import Mapping
from datetime import date
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.built_in import CORE_RATIOS
from ews.domain.indicator import Indicator
from ews.domain.periods import month_end, period_of
from ews.operations.sector import load_sector
from ews.operations.workspace import Workspace
from ews.ratios.catalogue import indicator_catalogue, unknown_inputs
from ews.ratios.compute import Ledger
from ews.ratios.cross_sections import among_peers
from ews.ratios.notes import notes_as_text
from ews.ratios.standing import HISTORY_MONTHS
from ews.ratios.timeline import Column, latest_rows
from ews.sector.sector import Sector
from ews.settings import Settings
from ews.store.filings import find_bank

log = logging.getLogger(__name__)

NAMING: Final = ["bank_id", "bank_name", "period"]


def list_ratios(
    workspace: Workspace,
    period: str | None = None,
    bank: str | None = None,
    as_of: date | None = None,
    *,
    percentiles: bool = False,
) -> pd.DataFrame:
    """Return the indicators of one period, of "all" periods, or else of each bank's latest.

    The columns are bank_id, bank_name, period, R1 to R15, the other indicators, peer_group, on
    request each indicator's KEY_percentile, and notes. An infinite value is a worst case.
    """
    settings, as_of = workspace.settings, as_of or workspace.today()
    chosen = None if period in (None, "all") else period_of(date.fromisoformat(str(period)))
    with workspace.database.reading() as connection:
        own = sector = load_sector(
            workspace,
            connection,
            as_of,
            since=chosen and month_end(chosen, -HISTORY_MONTHS),
            until=chosen,
            bank_ids=[find_bank(connection, bank)] if bank else None,
        )
        rows = _rows_asked_for(own.filings, period, chosen)
        listed = own.filings[NAMING].iloc[rows].reset_index(drop=True)
        if bank and len(rows):
            since = month_end(listed["period"].min(), -HISTORY_MONTHS)
            sector = load_sector(workspace, connection, as_of, since=since, until=chosen)

    catalogue = indicator_catalogue(settings.indicators)
    for sentence in unknown_inputs(catalogue, sector.filings.columns) if len(rows) else ():
        log.warning(sentence)
    indicators = {key: catalogue[key] for key in (*CORE_RATIOS, *catalogue)}
    ledger = Ledger(own.filings, indicators, own.stand_ins)
    values = ledger.frame()
    values = values if len(rows) == len(values) else values.iloc[rows].reset_index(drop=True)
    compared = among_peers(
        sector,
        rows if sector is own else _positions_in(sector, listed),
        indicators if percentiles else {},
        settings,
        as_latest=period is None,
    ).reset_index(drop=True)
    peer_group = compared.pop("peer_group")
    notes = notes_as_text(ledger, rows, _noted(indicators, values, settings), brief=not bank)
    parts = [listed, values, peer_group, compared.add_suffix("_percentile"), notes.rename("notes")]
    return pd.concat(parts, axis=1)


def _rows_asked_for(filings: pd.DataFrame, period: str | None, chosen: date | None) -> Column:
    if chosen:
        return np.flatnonzero(filings["period"] == pd.Timestamp(chosen))
    if period is None:
        return latest_rows(filings)
    return np.arange(len(filings))


def _positions_in(sector: Sector, listed: pd.DataFrame) -> Column:
    filings = sector.filings
    is_listed = filings["bank_id"].isin(listed["bank_id"]) & filings["period"].isin(
        listed["period"]
    )
    return np.flatnonzero(is_listed)


def _noted(
    indicators: Mapping[str, Indicator], values: pd.DataFrame, settings: Settings
) -> dict[str, str]:
    """Nobody misses an indicator that no filing gives, unless it is a core ratio or their own."""
    expected = {*CORE_RATIOS, *settings.indicators}
    return {
        key: key
        for key, indicator in indicators.items()
        if key in expected or (indicator.on_scorecard and values[key].notna().any())
    }
