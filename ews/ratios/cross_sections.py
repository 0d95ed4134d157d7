"""Peer groups and percentiles for any filing, among the banks that were live at its period."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from ews.domain.indicator import Indicator
from ews.ratios.compute import Ledger
from ews.ratios.peers import PeerGrouping, risk_percentiles
from ews.ratios.timeline import Column
from ews.sector.bank_rows import among, are_last, bank_numbers
from ews.sector.calendar import calendar_of, month_numbers
from ews.sector.population import live_until, population_of
from ews.sector.sector import Sector
from ews.settings import Settings


def among_peers(
    sector: Sector,
    rows: Column,
    indicators: Mapping[str, Indicator],
    settings: Settings,
    *,
    as_latest: bool,
) -> pd.DataFrame:
    """Return the `peer_groups` of the filings at some positions, and each indicator's percentile.

    With `as_latest`, a live bank is compared with the others' latest filings, as a run does.
    """
    ledger = Ledger(sector.filings, indicators, sector.stand_ins, sector.own_income)
    values, total_assets = ledger.frame(), ledger.column("total_assets")
    bank_of = bank_numbers(sector.filings)
    banks = pd.Index(sector.filings["bank_id"][are_last(sector.filings)])
    grouping, fewest = PeerGrouping(banks, sector.register, settings), settings.peers.fewest_peers
    percentiles = np.full((len(rows), len(indicators)), np.nan)
    peer_group, too_small = np.full((2, len(rows)), None)
    for peers, chosen in _cross_sections(sector, rows, settings, as_latest):
        groups, why_not_own = grouping.among(bank_of[peers], total_assets[peers])
        at = np.searchsorted(peers, rows[chosen])
        peer_group[chosen], too_small[chosen] = groups[at], why_not_own[at]
        if indicators:
            theirs = values.iloc[peers]
            ranked = risk_percentiles(theirs, indicators, pd.Series(groups, theirs.index), fewest)
            percentiles[chosen] = ranked.to_numpy()[at]
    compared = pd.DataFrame(percentiles, rows, list(indicators))
    return compared.assign(peer_group=peer_group, too_small=too_small)


def _cross_sections(
    sector: Sector, rows: Column, settings: Settings, as_latest: bool
) -> Iterator[tuple[Column, Column]]:
    """Yield the positions of each set of peers, and the places in `rows` of those among them."""
    if not len(rows):
        return
    filings, calendar = sector.filings, calendar_of(sector.filings, settings)
    waiting = np.arange(len(rows))
    if as_latest:
        live = population_of(sector, calendar, settings).with_usable_filing
        latest = np.flatnonzero(are_last(filings))
        peers = latest[among(filings["bank_id"].iloc[latest], live)]
        is_live = np.isin(rows, peers)
        yield peers, waiting[is_live]
        waiting = waiting[~is_live]
    # Narrow numbers, since all of them are compared once for each period.
    month = month_numbers(filings["period"]).astype(np.int16)
    ends, wanted = live_until(sector, calendar, settings).astype(np.int16), month[rows[waiting]]
    for each in np.unique(wanted):
        yield np.flatnonzero((month <= each) & (each < ends)), waiting[wanted == each]
