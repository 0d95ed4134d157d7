"""What the filings that no bank is scored on add to the findings, and to what alerts may do."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import pandas as pd
from msgspec.structs import replace

from ews.alerts import findings
from ews.domain.alerts import Episode, Finding, JudgedOn, LiveBank
from ews.domain.filing_kinds import FilingId
from ews.domain.items import ESTIMATED_UNIT
from ews.domain.periods import Calendar, month_end
from ews.domain.reasons import (
    FilingOverdue,
    InOtherFiling,
    NegativeEquity,
    NoMainReturn,
    Reason,
    Several,
)
from ews.domain.trouble import IncomeWithheld, OthersInOtherUnit, Trouble, WithheldInOthers
from ews.domain.vocabulary import AlertKind, Severity
from ews.ratios.compute import Ledger
from ews.ratios.standing import Standing
from ews.rules.apply import AppliedRule, RuleResults
from ews.sector.population import Population
from ews.sector.returns import MONTHS_UNTIL_GIVEN_UP, Awaited
from ews.sector.sector import Sector, UnusableFiling
from ews.sector.vanished import vanished_from_others


@dataclass(frozen=True)
class OtherFilingNews:
    sector: Sector
    calendar: Calendar
    population: Population
    rules: RuleResults
    awaited: Awaited

    def found(self) -> Iterator[Finding]:
        """Yield insolvency, breaches and the lack of a main return. Those in doubt come first."""
        for kind, applied in self._applied.items():
            for filing, judgement in applied.in_doubt:
                if filing in self.sector.other_unusable:
                    reason = _reason(kind, judgement.reason, _id_of(filing), is_dated=False)
                    yield _resting_on(findings.from_doubtful(filing, kind, reason), _id_of(filing))
            for bank_id, rests_on in applied.rests_on.items():
                breach, severity = applied.judgements[bank_id]
                if severity:
                    reason = _reason(kind, breach, rests_on, is_dated=True)
                    finding = findings.from_breach(bank_id, kind, severity, reason)
                    yield _resting_on(finding, rests_on)
        live = self.population.live
        # Where no bank has a main return yet, that says nothing of any one.
        for bank_id in live.index[~live["files_main"]] if live["usable"].any() else ():
            if bank_id not in self.sector.groups:
                yield findings.from_thin_filing(bank_id, NoMainReturn())

    def trouble(self, standing: Standing, used: Collection[str]) -> Iterator[Trouble]:
        """`used` names the figures that mean something here."""
        sector, filed = self.sector, self.population.other_filings
        yield from (each for each in self.awaited.of_most if sector.as_of > each.due_on)
        yield from vanished_from_others(sector, filed, used)
        for kind, filings in filed.items():
            latest = filings.drop_duplicates("bank_id", keep="last")
            ledger = Ledger(latest, standing.ledger.indicators, sector.stand_ins, sector.own_income)
            for each in Standing(ledger, sector, standing.settings).withheld():
                # No setting can make whole months of income that ends inside one.
                if kind.is_main or not isinstance(each, IncomeWithheld):
                    yield WithheldInOthers(kind, each)
            marks = latest.reindex(columns=[ESTIMATED_UNIT])[ESTIMATED_UNIT].fillna(0)
            if marks.any():
                yield OthersInOtherUnit(kind, tuple(latest["bank_id"][marks != 0]))

    @cached_property
    def late_returns(self) -> dict[str, list[FilingOverdue]]:
        return {
            bank_id: due
            for bank_id, owed in self.awaited.of_banks.items()
            if (due := [each for each in owed if self.sector.as_of > each.due_on])
        }

    def with_overdue(self, found: list[Finding], on_alert: Collection[str]) -> list[Finding]:
        """Add the late returns to each bank's one finding of that kind. They raise no other."""
        late = {each.bank_id: each for each in found if each.kind == AlertKind.OVERDUE}
        others = [each for each in found if each.kind != AlertKind.OVERDUE]
        warned = {*on_alert, *(each.bank_id for each in others)}
        for bank_id, due in self.late_returns.items():
            reasons: list[Reason] = list(due)
            causes = [f"{each.period}:{':'.join(each.kind or ())}" for each in due]
            if main := late.get(bank_id):
                reasons, causes = [main.reason, *reasons], [*main.causes, *causes]
            severity = Severity.HIGH if bank_id in warned else Severity.WATCH
            reason = Several(tuple(reasons))
            late[bank_id] = Finding(bank_id, AlertKind.OVERDUE, severity, reason, tuple(causes))
        return [*others, *late.values()]

    def banks_for(
        self, banks: Mapping[str, LiveBank], episodes: Sequence[Episode]
    ) -> dict[str, LiveBank]:
        """Tell the banks whose alerts rest on other filings what has become of those."""
        resting = defaultdict(list)
        for each in episodes:
            if each.bank_id in banks and (filing := each.other_filing):
                resting[each.bank_id].append(filing)
        return dict(banks) | {
            bank_id: replace(
                banks[bank_id],
                judged_on=dict(self._judged_on(bank_id)),
                outdated=frozenset(e for e in filings if self._is_outdated(bank_id, e)),
            )
            for bank_id, filings in resting.items()
        }

    def _judged_on(self, bank_id: str) -> Iterable[tuple[tuple[str, str], JudgedOn]]:
        for kind, applied in self._applied.items():
            for basis, judged in applied.judged_on.get(bank_id, {}).items():
                yield (kind, basis), judged

    def _is_outdated(self, bank_id: str, filing: FilingId) -> bool:
        """An old filing may be only out of sight."""
        if filing.period < self._seen_from:
            return False
        if not filing.version:
            aside = (each for each in self.sector.other_unusable if each.bank_id == bank_id)
            return filing not in map(_id_of, aside)
        is_scored = filing.kind == self.sector.kind_scored(bank_id)
        filed = self.sector.filings_of(None if is_scored else filing.kind)
        of_day = filed[filed["period"] == pd.Timestamp(filing.period)]
        return not (of_day["version"][of_day["bank_id"] == bank_id] == filing.version).any()

    @cached_property
    def _seen_from(self) -> date:
        return month_end(self.calendar.period, -MONTHS_UNTIL_GIVEN_UP)

    @cached_property
    def _applied(self) -> dict[str, AppliedRule]:
        solvency = self.rules.solvency
        return self.rules.by_rule | ({AlertKind.NEGATIVE_EQUITY: solvency} if solvency else {})


def _id_of(filing: UnusableFiling) -> FilingId:
    return FilingId(filing.kind, filing.reason.period, 0)


def _reason(kind: str, breach: Reason, filing: FilingId, *, is_dated: bool) -> Reason:
    if kind != AlertKind.NEGATIVE_EQUITY:
        return breach
    return InOtherFiling(filing.kind, NegativeEquity(), filing.period if is_dated else None)


def _resting_on(finding: Finding, filing: FilingId) -> Finding:
    """A breach in another kind of filing is a new reason, to one who closed the alert."""
    main, *rest = finding.causes
    return replace(finding, causes=(f"{main}:{':'.join(filing.kind)}", *rest, filing.cause))
