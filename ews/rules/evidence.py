"""All that limits are held against: each kind of filing, and those that were set aside."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.filing_kinds import MAIN_RETURN, SOUND_DAYS, Basis, FilingKind
from ews.domain.formula import Formula, parse_formula
from ews.domain.indicator import Indicator
from ews.domain.items import ITEMS
from ews.ratios.compute import Ledger
from ews.ratios.gaps import Gaps
from ews.ratios.return_timeline import ReturnTimeline
from ews.ratios.standing import Standing
from ews.ratios.timeline import Column, Timeline, latest_rows
from ews.rules.judgement import LastKnown, Lately, Measured
from ews.sector.doubtful import Doubtful
from ews.sector.merge import KEY
from ews.sector.returns import is_by_day
from ews.sector.sector import UnusableFiling
from ews.sector.solvency import negative_equity

# Conditions can name these beside the figures.
SYSTEMIC: Final = "systemic"
SHOWS_INSOLVENCY: Final = "shows_negative_equity"


class _ScoredLedger(Ledger):
    """The scored filings with what only rules read. The rest is worked out once, by `scoring`."""

    def __init__(
        self, standing: Standing, filings: pd.DataFrame, indicators: Mapping[str, Indicator]
    ) -> None:
        self._scoring = scoring = standing.ledger
        sector = standing.sector
        super().__init__(filings, indicators, sector.stand_ins, sector.own_income, scoring.timeline)
        added = {*indicators, *filings} - {*scoring.indicators, *scoring.filings}
        formulas = (parse_formula(each.formula) for each in scoring.indicators.values())
        # An indicator that names one of those has a value only here.
        is_alike = added.isdisjoint(name.lower() for each in formulas for name in each.names)
        self._shared = {*ITEMS, *scoring.indicators} - added if is_alike else set()

    def column(self, name: str) -> Column:
        return self._scoring.column(name) if name in self._shared else super().column(name)


@dataclass(frozen=True)
class MainFilings:
    """Main returns of one basis, or with no `kind` those that are scored."""

    kind: FilingKind | None
    ledger: Ledger

    @cached_property
    def latest(self) -> Measured:
        return Measured(self.ledger, latest_rows(self.ledger.filings), self._is_scored)

    @cached_property
    def gaps(self) -> Gaps:
        return Gaps(self.ledger, self.latest.rows)

    def last_known(self, measures: Sequence[Formula]) -> Measured:
        """The banks whose latest filing leaves out some of a measure that an earlier one gave."""
        rows = self.latest.rows
        differs = np.zeros(len(rows), bool)
        for measure in measures:
            fullest = self.gaps.fullest_rows(measure)
            differs |= (fullest != rows) & ~np.isnan(self.ledger.evaluate(measure)[fullest])
        return LastKnown(self.ledger, rows[differs], self._is_scored)

    def banks_with_new_gaps(self, measures: Sequence[Formula]) -> frozenset[str]:
        names = {name for measure in measures for name in measure.names}
        rows = self.latest.rows[self.gaps.are_new(names)]
        return frozenset(self.ledger.filings["bank_id"].iloc[rows])

    @cached_property
    def _is_scored(self) -> Column:
        is_latest = ~self.ledger.filings["bank_id"].duplicated(keep="last").to_numpy()
        return is_latest & (self.kind is None)


@dataclass(frozen=True)
class OtherReturn:
    """One return, among the main filings of its basis, which give the figures that it lacks."""

    kind: FilingKind
    ledger: Ledger
    is_own: Column
    is_scored: Column
    is_by_day: bool
    sound_filings_to_clear: int

    def lately(self, measures: Sequence[Formula], *, only_last: bool = False) -> Measured:
        """Its filings that last gave a measure or, if it is by the day, that are not yet past.

        One is past after SOUND_DAYS, and enough later filings.
        """
        lingers = self.is_by_day and not only_last
        days, count = (SOUND_DAYS, self.sound_filings_to_clear) if lingers else (0, 1)
        gives = np.zeros(len(self.is_own), bool)
        for measure in measures:
            if not np.isnan(self.ledger.evaluate(measure)[self.is_own]).all():
                gives[self._gaps.recent_rows(measure, days, count)] = True
        rows = np.flatnonzero(gives & self.is_own)
        return Lately(self.ledger, rows, self.is_scored, self._gaps)

    @cached_property
    def _gaps(self) -> Gaps:
        return Gaps(self.ledger, latest_rows(self.ledger.filings))


@dataclass(frozen=True)
class SetAsideFilings:
    """Set-aside filings of one kind, each `measured` beside its bank's `usable` ones."""

    doubtful: Doubtful
    measured: Measured
    usable: Ledger

    def filing_at(self, row: int) -> UnusableFiling:
        filing: UnusableFiling = self.doubtful.filings[row - self.measured.rows[0]]
        return filing

    def filed_since(self, filing: UnusableFiling) -> Measured:
        usable = self.usable.filings
        is_later = usable["period"] > pd.Timestamp(filing.reason.period)
        rows = np.flatnonzero(is_later & (usable["bank_id"] == filing.bank_id))
        return Measured(self.usable, rows, np.ones(len(usable), bool))


@dataclass(frozen=True)
class Evidence:
    """`other_filings` are those of the live banks that still count."""

    standing: Standing
    indicators: Mapping[str, Indicator]
    other_filings: Mapping[FilingKind, pd.DataFrame]

    @cached_property
    def main_returns(self) -> list[MainFilings]:
        scored, others = self._with_extras(self.standing.ledger.filings), self.other_filings.items()
        return [
            MainFilings(None, _ScoredLedger(self.standing, scored, self.indicators)),
            *(MainFilings(kind, self._ledger_of(each)) for kind, each in others if kind.is_main),
        ]

    @cached_property
    def other_returns(self) -> list[OtherReturn]:
        return [self._among_main(kind) for kind in self.other_filings if not kind.is_main]

    def ledgers(self) -> Iterator[tuple[FilingKind | None, Ledger, Column]]:
        """Yield each kind of filing, the scored first, with its ledger and its own rows in that."""
        for main in self.main_returns:
            yield main.kind, main.ledger, np.ones(len(main.ledger.filings), bool)
        yield from ((each.kind, each.ledger, each.is_own) for each in self.other_returns)

    @cached_property
    def of_every_figure(self) -> Ledger:
        """No rows, but a column for all that any kind of filing has."""
        kinds = (self.standing.ledger.filings, *self.standing.sector.other_filings.values())
        return self._ledger_of(pd.concat([each.iloc[:0] for each in kinds]))

    def in_doubt(self, doubtful: Doubtful) -> SetAsideFilings:
        usable, set_aside = self.standing.sector.filings_of(doubtful.kind), doubtful.for_limits
        usable = usable[usable["bank_id"].isin(set_aside["bank_id"])]
        beside = usable[~usable.set_index(KEY).index.isin(set_aside.set_index(KEY).index)]
        ledger = self._ledger_of(pd.concat([beside, set_aside], ignore_index=True))
        rows = np.arange(len(beside), len(ledger.filings))
        measured = Measured(ledger, rows, np.ones(len(ledger.filings), bool))
        return SetAsideFilings(doubtful, measured, self._ledger_of(usable))

    def _among_main(self, kind: FilingKind) -> OtherReturn:
        own, settings = self.other_filings[kind], self.standing.settings
        main = self._main_on(kind.basis)
        main = main[main["bank_id"].isin(own["bank_id"].unique())]
        both = pd.concat([main, own], ignore_index=True).sort_values(KEY, kind="stable")
        is_own = both.index.to_numpy() >= len(main)
        is_scored = both.index.isin(latest_rows(main)) & self._is_scored_on(kind.basis, both)
        return OtherReturn(
            kind,
            self._ledger_of(both, ReturnTimeline(both, is_own)),
            is_own,
            is_scored,
            is_by_day(kind, own["period"].drop_duplicates().dt.date, settings),
            settings.alerts.sound_filings_to_clear,
        )

    def _main_on(self, basis: str) -> pd.DataFrame:
        scored = self.standing.ledger.filings
        rest = self.other_filings.get(FilingKind(basis, MAIN_RETURN), scored.iloc[:0])
        return pd.concat([scored[self._is_scored_on(basis, scored)], rest], ignore_index=True)

    def _is_scored_on(self, basis: str, filings: pd.DataFrame) -> Column:
        on_consolidated = filings["bank_id"].isin(self.standing.sector.on_consolidated).to_numpy()
        is_scored = filings["bank_id"].isin(self.standing.banks).to_numpy()
        return is_scored & (on_consolidated == (basis == Basis.CONSOLIDATED))

    def _ledger_of(self, filings: pd.DataFrame, timeline: Timeline | None = None) -> Ledger:
        sector, beside = self.standing.sector, self._with_extras(filings)
        return Ledger(beside, self.indicators, sector.stand_ins, sector.own_income, timeline)

    def _with_extras(self, filings: pd.DataFrame) -> pd.DataFrame:
        """Add what conditions can name beside the figures."""
        sector = self.standing.sector
        extras: dict[str, object] = {"amount_unit": self.standing.settings.amount_unit}
        if len(systemic := sector.banks_with(SYSTEMIC, True)) and SYSTEMIC not in filings:
            extras[SYSTEMIC] = filings["bank_id"].isin(systemic).astype(float)
        if self.other_filings or sector.other_unusable:
            extras[SHOWS_INSOLVENCY] = negative_equity(filings)
        return filings.assign(**extras)
