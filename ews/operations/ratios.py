"""Listing indicators. They are computed on demand from the filings, and never stored."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.banks import BanksAsked
from ews.domain.built_in import CORE_RATIOS
from ews.domain.filing_kinds import CONSOLIDATED_MAIN, Basis, FilingKind
from ews.domain.formula import parse_formula
from ews.domain.indicator import Indicator, Term
from ews.domain.periods import TREND_MONTHS, month_end
from ews.domain.trouble import IncomeWithheld
from ews.operations.kinds import kinds_asked_for, period_asked_for, side_by_side
from ews.operations.workspace import Workspace
from ews.ratios.catalogue import indicator_catalogue, unknown_inputs
from ews.ratios.compute import Ledger
from ews.ratios.cross_sections import among_peers
from ews.ratios.notes import caveats_on
from ews.ratios.return_timeline import ReturnTimeline
from ews.ratios.timeline import Column, Timeline, rows_leading_up_to
from ews.reports.reasons import say
from ews.reports.trouble import say_trouble
from ews.sector.bank_rows import are_last
from ews.sector.merge import KEY
from ews.sector.sector import Sector
from ews.settings import Settings
from ews.store.filings import find_banks
from ews.store.sector import SectorReader

log = logging.getLogger(__name__)

NAMING: Final = ["bank_id", "bank_name", "period"]


def list_ratios(
    workspace: Workspace,
    period: str | None = None,
    bank: BanksAsked = None,
    as_of: date | None = None,
    *,
    percentiles: bool = False,
    basis: str | None = None,
    return_name: str | None = None,
) -> pd.DataFrame:
    """Return the indicators of one period, of "all" periods, or else of each bank's latest.

    The columns are bank_id, bank_name, period, R1 to R15, the other indicators, peer_group, on
    request each indicator's KEY_percentile, and notes. An infinite value is a worst case.
    `attrs["filed"]` names the figures that the filings have, on which a label can depend.

    Without a basis or a return, they are of the filings that banks are scored on. Only those have
    peers. A last column `basis` tells solo from consolidated, if some are not as asked.
    """
    with workspace.database.reading() as connection:
        bank_ids: list[str | None] = [*(find_banks(connection, bank) or ())] or [None]
    asked = (period, as_of or workspace.today(), percentiles, basis, return_name)
    # How much history is read depends on when a bank last filed.
    frame, *others = (_ratios_of(workspace, each, *asked) for each in bank_ids)
    if not others:
        return frame
    together = pd.concat([frame, *others], ignore_index=True)
    together.attrs["filed"] = list(
        {key for each in (frame, *others) for key in each.attrs["filed"]}
    )
    return together.fillna({"basis": Basis.SOLO.value}) if "basis" in together else together


def _ratios_of(
    workspace: Workspace,
    bank_id: str | None,
    period: str | None,
    as_of: date,
    percentiles: bool,
    basis: str | None,
    return_name: str | None,
) -> pd.DataFrame:
    settings = workspace.settings
    with workspace.database.reading() as connection:
        reader = SectorReader(connection, settings, as_of)
        kinds = kinds_asked_for(reader.available, basis, return_name)
        chosen = period_asked_for(period, kinds[0], reader.available)
        if bank_id and period is None and kinds[0].is_main:
            sector = reader.recent_sector(bank_id)
        else:
            since = chosen and month_end(chosen, -TREND_MONTHS)
            sector = reader.sector(since, chosen, in_full=kinds)
    asked = _Asked(sector, settings, period, chosen, bank_id, percentiles)
    for unknown in (
        unknown_inputs(asked.catalogue, sector.figures_filed) if sector.filings.size else ()
    ):
        log.warning(say_trouble(unknown))
    if not kinds[0].is_main:
        frame = side_by_side({kind: asked.of_others(kind) for kind in kinds})
    else:
        frame = asked.of_scored()
        on_consolidated = frame["bank_id"].isin(sector.on_consolidated)
        if basis:
            scored = frame[on_consolidated == (basis == Basis.CONSOLIDATED)].reset_index(drop=True)
            others = asked.of_others(kinds[0])
            both = pd.concat([scored, others]) if len(others) else scored
            frame = both.sort_values(KEY, ignore_index=True)
        elif bank_id in sector.groups:
            frame = asked.of_others(CONSOLIDATED_MAIN).assign(basis=Basis.CONSOLIDATED.value)
        elif on_consolidated.any():
            frame["basis"] = np.where(on_consolidated, Basis.CONSOLIDATED, Basis.SOLO)
    frame.attrs["filed"] = list(sector.figures_filed)
    return frame


@dataclass(frozen=True)
class _Asked:
    sector: Sector
    settings: Settings
    period: str | None
    chosen: date | None
    bank_id: str | None
    percentiles: bool

    @cached_property
    def catalogue(self) -> dict[str, Indicator]:
        catalogue = indicator_catalogue(self.settings.indicators)
        return {key: catalogue[key] for key in (*CORE_RATIOS, *catalogue)}

    def of_scored(self) -> pd.DataFrame:
        rows = self._rows_in(self.sector.filings)
        ranked, as_latest = self.catalogue if self.percentiles else {}, self.period is None
        compared = among_peers(self.sector, rows, ranked, self.settings, as_latest=as_latest)
        own, rows = self._with_their_history(self.sector.filings, rows)
        return self._listed(own, None, rows, compared.reset_index(drop=True), is_main=True)

    def of_others(self, kind: FilingKind) -> pd.DataFrame:
        filings = self.sector.filings_of(kind)
        own, rows = self._with_their_history(filings, self._rows_in(filings))
        timeline = None if kind.is_main else ReturnTimeline(own, np.ones(len(own), bool))
        no_peers = pd.DataFrame(np.nan, range(len(rows)), list(self.catalogue) * self.percentiles)
        compared = no_peers.assign(peer_group=None, too_small=None)
        return self._listed(own, timeline, rows, compared, is_main=kind.is_main)

    def _rows_in(self, filings: pd.DataFrame) -> Column:
        if self.chosen:
            rows = np.flatnonzero(filings["period"] == pd.Timestamp(self.chosen))
        else:
            rows = np.arange(len(filings)) if self.period else np.flatnonzero(are_last(filings))
        return rows[filings["bank_id"].iloc[rows] == self.bank_id] if self.bank_id else rows

    def _with_their_history(
        self, filings: pd.DataFrame, rows: Column
    ) -> tuple[pd.DataFrame, Column]:
        """Return the filings on which some rows' indicators rest, and those rows among them."""
        formulas = (parse_formula(each.formula) for each in self.catalogue.values())
        if len(rows) == len(filings) or any(each.reads_sector for each in formulas):
            return filings, rows
        needed = rows_leading_up_to(filings, rows, TREND_MONTHS)
        return filings.iloc[needed], np.searchsorted(needed, rows)

    def _listed(
        self,
        own: pd.DataFrame,
        timeline: Timeline | None,
        rows: Column,
        compared: pd.DataFrame,
        *,
        is_main: bool,
    ) -> pd.DataFrame:
        listed, sector = own[NAMING].iloc[rows].reset_index(drop=True), self.sector
        ledger = Ledger(own, self.catalogue, sector.stand_ins, sector.own_income, timeline)
        if len(in_doubt := listed["bank_id"][ledger.timeline.income_in_doubt[rows]].unique()):
            log.warning(say_trouble(IncomeWithheld(tuple(in_doubt))))
        values = ledger.frame().reset_index(drop=True)
        values = values if len(rows) == len(values) else values.iloc[rows].reset_index(drop=True)
        peer_group, too_small = compared.pop("peer_group"), compared.pop("too_small").dropna()
        expected = {*CORE_RATIOS, *self.settings.indicators} if is_main else set()
        noted = _noted(self.catalogue, values, expected)
        caveats, pattern_of = caveats_on(ledger, rows, noted, brief=not self.bank_id)
        texts = np.array([" ".join(map(say, each)) for each in caveats], object)
        notes = pd.Series(texts[pattern_of], dtype=object, name="notes")
        notes[too_small.index] = [f"{say(e)} {notes[at]}".strip() for at, e in too_small.items()]
        parts = [listed, values, peer_group, compared.add_suffix("_percentile"), notes]
        return pd.concat(parts, axis=1)


def _noted(
    indicators: Mapping[str, Indicator], values: pd.DataFrame, expected: set[str]
) -> list[Term]:
    """Nobody misses an indicator that no filing gives, unless it is expected."""
    return [
        Term(key, label=key)
        for key, indicator in indicators.items()
        if key in expected or (indicator.on_scorecard and values[key].notna().any())
    ]
