"""Where each live bank stands: its latest indicators, beside its peers'."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ews.domain.formula import parse_formula
from ews.domain.indicator import Indicator
from ews.domain.items import ESTIMATED_UNIT, ITEMS, KEY_ITEMS
from ews.domain.peer_groups import WHOLE_SECTOR
from ews.domain.periods import TREND_MONTHS, TREND_PERIODS, Calendar, month_end
from ews.domain.reasons import Reason
from ews.domain.scores import PeerGroup, Trail
from ews.domain.trouble import FigureWithheld, IncomeWithheld, PartInOtherUnit, Withheld
from ews.ratios.bands import peer_bands
from ews.ratios.catalogue import indicator_catalogue
from ews.ratios.components import component_percentiles, component_strains
from ews.ratios.compute import Ledger
from ews.ratios.gaps import Gaps
from ews.ratios.notes import caveats_on, spanning_units, withheld_indicators
from ews.ratios.peers import peer_groups, risk_percentiles
from ews.ratios.timeline import Column, latest_rows, take
from ews.sector.bank_rows import among
from ews.sector.calendar import frequencies
from ews.sector.sector import Sector
from ews.sector.solvency import has_no_capital, when_last_filed
from ews.sector.units.of_part import is_in_other_unit
from ews.settings import Settings


@dataclass(frozen=True)
class Standing:
    """Each part is worked out when first asked for. Frames have a row for each bank, by its id.

    `ledger` holds all the filings of the live banks.
    """

    ledger: Ledger
    sector: Sector
    settings: Settings

    def by_definitions(self, indicators: Mapping[str, Indicator]) -> Self:
        """Return the same banks, with the indicators as they were defined at some other time."""
        if all(self.ledger.indicators.get(key) == each for key, each in indicators.items()):
            return self
        ledger = Ledger(
            self.ledger.filings, indicators, self.sector.stand_ins, self.sector.own_income
        )
        return type(self)(ledger, self.sector, self.settings)

    @cached_property
    def latest(self) -> Column:
        """The position in the ledger of each bank's latest filing."""
        return latest_rows(self.ledger.filings)

    @cached_property
    def filings(self) -> pd.DataFrame:
        return self.ledger.filings.iloc[self.latest].set_index("bank_id")

    @property
    def banks(self) -> pd.Index:
        return self.filings.index

    @cached_property
    def indicators(self) -> dict[str, Indicator]:
        """Those that some live bank has a value for, in the order that reports show them."""
        return {key: self.ledger.indicators[key] for key in self._history}

    @cached_property
    def values(self) -> pd.DataFrame:
        return self._values_at(self.latest)

    @cached_property
    def previous(self) -> pd.DataFrame:
        return self._values_at(self.ledger.timeline.previous_rows[self.latest])

    def at_least_before(self, months: int) -> pd.DataFrame:
        """The values of that many months before, or of the filing before if a bank files less."""
        rows = self.ledger.timeline.rows_ago(months)[self.latest]
        files_less = frequencies(self.ledger.filings)[self.latest] > months
        return self._values_at(rows).mask(pd.Series(files_less, self.banks), self.previous, axis=0)

    @cached_property
    def gaps(self) -> Gaps:
        return Gaps(self.ledger, self.latest)

    def last_known(self, keys: Iterable[str]) -> pd.DataFrame:
        """Return the latest values, but none better for what its filing leaves out."""
        known = {}
        for key in filter(self.ledger.indicators.__contains__, keys):
            column, sign = self.ledger.column(key), self.ledger.indicators[key].riskier.sign
            latest, fullest = (
                column[self.latest],
                column[self.gaps.fullest_rows(parse_formula(key))],
            )
            is_riskier = fullest > latest if sign > 0 else (fullest < latest) & (sign < 0)
            known[key] = np.where(np.isnan(latest) | is_riskier, fullest, latest)
        return pd.DataFrame(known, self.banks, dtype=float)

    @cached_property
    def negative_equity(self) -> pd.Series:
        """1 or 0 as the latest filing shows it, and NaN where that leaves equity out."""
        return pd.Series(self._negative_equity[self.latest], self.banks)

    @cached_property
    def branches(self) -> pd.Index:
        return self.banks[has_no_capital(self.filings)]

    @cached_property
    def insolvent(self) -> pd.Series:
        return pd.Series(self._insolvent_at(self.latest), self.banks)

    def rows_after(self, bank_id: str, period: date) -> Column:
        """Return the positions in the ledger of a bank's later filings."""
        filings = self.ledger.filings
        own = np.flatnonzero(filings["bank_id"] == bank_id)
        return own[filings["period"].to_numpy()[own] > np.datetime64(period)]

    def shows_equity_after(self, bank_id: str, period: date) -> bool:
        return not np.isnan(self._negative_equity[self.rows_after(bank_id, period)]).all()

    @cached_property
    def peer_group(self) -> pd.Series:
        return self._peer_groups["peer_group"]

    @cached_property
    def _peer_groups(self) -> pd.DataFrame:
        total_assets = pd.Series(self.ledger.column("total_assets")[self.latest], self.banks)
        return peer_groups(total_assets, self.sector.register, self.settings)

    @cached_property
    def percentiles(self) -> pd.DataFrame:
        """From 0 to 1 among peers, where higher is always riskier."""
        return self._percentiles_of(self.values)

    @cached_property
    def components(self) -> pd.DataFrame:
        """The same for each CAMEL component, which is no better for a figure that is left out."""
        known = self.last_known(key for key, each in self.indicators.items() if each.on_scorecard)
        return self._components_of(self._percentiles_of(self.values.assign(**known)), self.latest)

    @cached_property
    def components_year_ago(self) -> pd.DataFrame:
        rows = self.ledger.timeline.rows_ago(12)[self.latest]
        return self._components_of(self._percentiles_of(self._values_at(rows)), rows)

    @cached_property
    def bands(self) -> pd.DataFrame:
        """peer_group, period, indicator, lower, median and upper, over the recent periods."""
        fewest_peers = self.settings.peers.fewest_peers
        return peer_bands(self.ledger.filings, self._history, self.peer_group, fewest_peers)

    @cached_property
    def caveats(self) -> dict[str, tuple[Reason, ...]]:
        noted = self.indicators.keys() | withheld_indicators(self.ledger, self.latest)
        on_card = {key for key in noted if self.ledger.indicators[key].on_scorecard}
        keys = on_card | spanning_units(self.ledger, self.latest)
        shown = [each.term for key, each in self.ledger.indicators.items() if key in keys]
        caveats, pattern_of = caveats_on(self.ledger, self.latest, shown)
        by_bank = dict(zip(self.banks, (caveats[each] for each in pattern_of), strict=True))
        too_small = self._peer_groups["too_small"].dropna()
        return {**by_bank, **{key: (each, *by_bank[key]) for key, each in too_small.items()}}

    def withheld(self) -> Iterator[Withheld]:
        """Yield each kind of figure in the latest filings that no ratio may use."""
        if (in_doubt := self.ledger.timeline.income_in_doubt[self.latest]).any():
            yield IncomeWithheld(tuple(self.banks[in_doubt]))
        in_other_unit = defaultdict(list)
        for item in filter(self.ledger.has, ITEMS):
            is_apart = is_in_other_unit(item, self.filings)
            for bank_id in self.banks[is_apart]:
                in_other_unit[bank_id].append(item)
            if (impossible := self.ledger.impossible(item)[self.latest] & ~is_apart).any():
                yield FigureWithheld(item, tuple(self.banks[impossible]))
        for items in sorted(set(map(tuple, in_other_unit.values()))):
            banks = sorted(key for key, own in in_other_unit.items() if tuple(own) == items)
            yield PartInOtherUnit(items, tuple(banks))

    def peers(self) -> list[PeerGroup]:
        sizes = self.peer_group.value_counts().to_dict()
        if WHOLE_SECTOR in sizes:
            sizes[WHOLE_SECTOR] = len(self.banks)
        groups = {name: PeerGroup(name, banks, defaultdict(dict)) for name, banks in sizes.items()}
        for band in self.bands.itertuples():
            groups[band.peer_group].quartiles[band.indicator][band.period.date()] = [
                value if math.isfinite(value) else None
                for value in (band.lower, band.median, band.upper)
            ]
        return list(groups.values())

    def trails(self, calendar: Calendar) -> dict[str, Trail]:
        """Return each bank's scorecard ratios and key amounts over the last few years."""
        filings = self.ledger.filings
        shown = [key for key, each in self.ledger.indicators.items() if each.on_scorecard]
        columns = {key: self.ledger.column(key) for key in shown}
        # An amount that was converted at an estimated rate may size a bank, but is not shown.
        is_exact = np.nan_to_num(self.ledger.filed(ESTIMATED_UNIT)) == 0
        columns |= {key: np.where(is_exact, self.ledger.credible(key), np.nan) for key in KEY_ITEMS}
        columns = {key: each for key, each in columns.items() if not np.isnan(each).all()}
        keys = tuple(columns)
        figures = np.array(list(columns.values()), "<f8").reshape(len(keys), len(filings))
        periods = filings["period"].to_numpy("datetime64[D]").tolist()
        versions, sources = filings["version"].tolist(), self.filings["source"].tolist()
        too_old = (
            filings["period"] < pd.Timestamp(month_end(calendar.period, -TREND_MONTHS))
        ).to_numpy()
        ends = self.latest + 1
        starts = np.append(0, ends)[:-1]
        starts += np.add.reduceat(too_old, starts) if len(starts) else 0
        # A monthly filer's trail has a period more, so that it spans a whole year.
        longest = TREND_PERIODS + (self.ledger.timeline.rows_ago(12)[self.latest] == ends - 13)
        spans = map(slice, np.clip(starts, ends - longest, ends - 1).tolist(), ends.tolist())
        return {
            bank_id: Trail(
                periods[span],
                versions[span],
                calendar.frequency_of(bank_id),
                source,
                keys,
                figures[:, span].tobytes(),
            )
            for bank_id, source, span in zip(self.banks.tolist(), sources, spans, strict=True)
        }

    @cached_property
    def _history(self) -> pd.DataFrame:
        history = self.ledger.frame()
        return history.loc[:, history.iloc[self.latest].notna().any()]

    @cached_property
    def _negative_equity(self) -> Column:
        return self.ledger.negative_equity()

    def _insolvent_at(self, rows: Column) -> Column:
        return (
            take(when_last_filed(self._negative_equity, self.ledger.filings["bank_id"]), rows) == 1
        )

    def _values_at(self, rows: Column) -> pd.DataFrame:
        values = take(self._history.to_numpy(float), rows)
        return pd.DataFrame(values, self.banks, self._history.columns)

    def _percentiles_of(self, values: pd.DataFrame) -> pd.DataFrame:
        fewest_peers = self.settings.peers.fewest_peers
        return risk_percentiles(values, self.indicators, self.peer_group, fewest_peers)

    def _components_of(self, percentiles: pd.DataFrame, rows: Column) -> pd.DataFrame:
        strains = component_strains(percentiles, self.indicators, self._insolvent_at(rows))
        return component_percentiles(strains, self.peer_group, self.settings.peers.fewest_peers)


def standing_of(sector: Sector, live_bank_ids: Iterable[str], settings: Settings) -> Standing:
    """Compare each live bank's latest filing with the others'. One with no filing is left out."""
    filings = sector.filings[among(sector.filings["bank_id"], list(live_bank_ids))]
    indicators = indicator_catalogue(settings.indicators, filings)
    ledger = Ledger(filings, indicators, sector.stand_ins, sector.own_income)
    return Standing(ledger, sector, settings)
