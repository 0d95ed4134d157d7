"""Peer groups and percentiles for any filing, among the banks that were live at its period."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from ews.domain.indicator import Indicator
from ews.domain.vocabulary import EXITS
from ews.ratios.compute import Ledger
from ews.ratios.peers import peer_groups, risk_percentiles
from ews.ratios.timeline import Column
from ews.sector.calendar import current_period
from ews.sector.population import slower_filers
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
    """Return the peer group of the filings at some positions, and each indicator's percentile.

    With `as_latest`, a live bank is compared with the others' latest filings, as a run does.
    """
    ledger = Ledger(sector.filings, indicators, sector.stand_ins)
    values, total_assets = ledger.frame(), ledger.column("total_assets")
    compared = []
    for peers, chosen in _cross_sections(sector, rows, settings, as_latest):
        banks = pd.Index(sector.filings["bank_id"].iloc[peers])
        groups = peer_groups(pd.Series(total_assets[peers], banks), sector.register, settings)
        groups.index = peers
        percentiles = risk_percentiles(
            values.iloc[peers].set_axis(peers), indicators, groups, settings.peers.fewest_peers
        )
        compared.append(percentiles.assign(peer_group=groups).loc[chosen])
    if not compared:
        return pd.DataFrame(columns=[*indicators, "peer_group"])
    return pd.concat(compared).loc[rows]


def _cross_sections(
    sector: Sector, rows: Column, settings: Settings, as_latest: bool
) -> Iterator[tuple[Column, Column]]:
    """Yield the positions of each set of peers, and which of `rows` are compared within it."""
    filings = sector.filings
    month = filings["period"].to_numpy("datetime64[M]").astype(int)
    own_months = filings["bank_id"].map(slower_filers(sector)).fillna(sector.months_per_filing)
    months_live = settings.alerts.periods_until_stopped * own_months.to_numpy(int)
    exited = sector.events.loc[sector.events["event"].isin(EXITS), "bank_id"]
    is_last = ~filings["bank_id"].duplicated(keep="last").to_numpy()
    has_left = is_last & filings["bank_id"].isin(exited).to_numpy()
    if as_latest and len(rows):
        counts = filings["period"].value_counts()
        now = current_period(dict(zip(counts.index.date, counts, strict=True)))
        is_live = is_last & ~has_left & (month > np.datetime64(now, "M").astype(int) - months_live)
        yield np.flatnonzero(is_live), rows[is_live[rows]]
        rows = rows[~is_live[rows]]
    # A filing speaks for its bank until the next one, or until the bank has left or stopped filing.
    superseded = np.where(is_last, month + months_live, np.roll(month, -1))
    ends = np.where(has_left, month + 1, np.minimum(superseded, month + months_live))
    for each in np.unique(month[rows]):
        yield np.flatnonzero((month <= each) & (each < ends)), rows[month[rows] == each]
