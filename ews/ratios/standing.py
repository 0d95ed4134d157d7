"""Where each live bank stands: its latest indicators, beside its peers'."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Final

import pandas as pd

from ews.domain.indicator import Indicator
from ews.ratios.bands import peer_bands
from ews.ratios.catalogue import indicator_catalogue
from ews.ratios.components import component_percentiles, component_strains
from ews.ratios.compute import Ledger, is_insolvent
from ews.ratios.notes import notes_on
from ews.ratios.peers import peer_groups, risk_percentiles
from ews.ratios.timeline import Column, latest_rows, take
from ews.sector.sector import Sector
from ews.settings import Settings

# Twelve quarters of trend, and the year before them that trailing income and growth need.
HISTORY_MONTHS: Final = 48


@dataclass(frozen=True)
class Standing:
    """Every frame but `bands` is indexed by bank_id, with one row per live bank.

    indicators: those that some live bank has a value for, in the order that reports show them.
    filings: each bank's latest usable filing.
    values, previous: its indicators in that filing and in the one before.
    last_known: `values`, with its own figures of the past year in the gaps. Scores rest on these.
    percentiles: 0 to 1 among peers, where higher is always riskier.
    components, components_year_ago: the same for each CAMEL component.
    bands: peer_group, period, indicator, lower, median, upper: quartiles over recent periods.
    caveats: sentences on annualised income, stand-ins and missing inputs.
    """

    indicators: Mapping[str, Indicator]
    filings: pd.DataFrame
    values: pd.DataFrame
    previous: pd.DataFrame
    last_known: pd.DataFrame
    peer_group: pd.Series
    percentiles: pd.DataFrame
    components: pd.DataFrame
    components_year_ago: pd.DataFrame
    bands: pd.DataFrame
    caveats: pd.Series


def standing_of(sector: Sector, live_bank_ids: Iterable[str], settings: Settings) -> Standing:
    """Compare each live bank's latest filing with the others'. One with no filing is left out."""
    filings = sector.filings[sector.filings["bank_id"].isin(list(live_bank_ids))]
    catalogue = indicator_catalogue(settings.indicators)
    ledger = Ledger(filings, catalogue, sector.stand_ins)
    latest = latest_rows(filings)
    banks = pd.Index(filings["bank_id"].iloc[latest])
    history = ledger.frame()
    history = history.loc[:, history.iloc[latest].notna().any()]
    indicators = {key: catalogue[key] for key in history}
    total_assets = pd.Series(ledger.column("total_assets")[latest], banks)
    groups = peer_groups(total_assets, sector.register, settings)
    fewest_peers = settings.peers.fewest_peers

    def values_at(rows: Column) -> pd.DataFrame:
        return pd.DataFrame(take(history.to_numpy(float), rows), banks, history.columns)

    def compared(rows: Column) -> tuple[pd.DataFrame, pd.DataFrame]:
        values = values_at(rows)
        ranked = risk_percentiles(values, indicators, groups, fewest_peers)
        strains = component_strains(ranked, indicators, is_insolvent(values))
        return ranked, component_percentiles(strains, groups, fewest_peers)

    percentiles, components = compared(latest)
    _, components_year_ago = compared(ledger.timeline.rows_ago(12)[latest])
    shown = {key: each.phrase for key, each in indicators.items() if each.on_scorecard}
    return Standing(
        indicators=indicators,
        filings=filings.iloc[latest].set_index("bank_id"),
        values=values_at(latest),
        previous=values_at(ledger.timeline.previous_rows[latest]),
        last_known=pd.DataFrame(
            ledger.timeline.last_known(history.to_numpy(float), latest), banks, history.columns
        ),
        peer_group=groups,
        percentiles=percentiles,
        components=components,
        components_year_ago=components_year_ago,
        bands=peer_bands(filings, history, groups, fewest_peers),
        caveats=pd.Series(notes_on(ledger, latest, shown), banks, dtype=object),
    )
