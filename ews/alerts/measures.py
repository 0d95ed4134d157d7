"""Checking supervisory measures against the filings, and alerting on those that are not met."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from msgspec.structs import replace

from ews.domain.alerts import Finding, LiveBank
from ews.domain.filing_kinds import FilingKind
from ews.domain.measures import (
    ALERTING,
    Check,
    Measure,
    MeasureState,
    MeasureStatus,
    TargetOutcome,
    state_of,
)
from ews.domain.reasons import (
    FilingOverdue,
    FilingSetAside,
    MeasureUnmet,
    NoFilingToJudge,
    Reason,
    Several,
)
from ews.domain.vocabulary import AlertKind, Severity
from ews.rules.evidence import Evidence
from ews.rules.targets import TargetVerdict, judge_target
from ews.sector.population import Population
from ews.sector.sector import Sector


@dataclass(frozen=True)
class MeasureNews:
    """Each measure comes with its last recorded check. `late` has each bank's late filings."""

    measures: Sequence[Measure]
    sector: Sector
    population: Population
    evidence: Evidence
    late: Mapping[str, Sequence[FilingOverdue]]

    def new_checks(self) -> Iterator[Check]:
        """Yield those that differ from the last. A closed measure only follows its bank's id."""
        yield from (check for measure, check in self._open if check != measure.check)
        for each in self.measures:
            if each.status != MeasureStatus.OPEN and self._bank_of(each) != each.bank_id:
                last = each.check or Check(measure_id=each.measure_id, bank_id="", state=each.state)
                yield replace(last, bank_id=self._bank_of(each))

    def found(self) -> Iterator[Finding]:
        """A bank has one finding, which tells of its missed measures and then its overdue ones."""
        unmet = defaultdict(list)
        for state in ALERTING:
            for measure, check in (each for each in self._open if each[1].state == state):
                unmet[check.bank_id].append((measure, check))
        for bank_id, own in unmet.items():
            severity = Severity.HIGH if own[0][1].state == MeasureState.MISSED else Severity.WATCH
            reason = Several(tuple(part for each in own for part in _reasons(*each)))
            causes = tuple(f"{m.measure_id}:{m.deadline}:{check.state}" for m, check in own)
            yield Finding(bank_id, AlertKind.UNMET_MEASURE, severity, reason, causes)

    def silent_banks(self, period: date) -> dict[str, LiveBank]:
        """A measure holds for a bank that files nothing, until its exit is recorded."""
        population = self.population
        return {
            bank_id: LiveBank(each.bank_name, population.stopped.get(bank_id, period))
            for each in self.measures
            for bank_id in [self._bank_of(each)]
            if bank_id not in population.live.index and bank_id not in population.exits
        }

    def deadlines(self) -> Iterator[date]:
        return (each.deadline for each, check in self._open if check.state == MeasureState.PENDING)

    @cached_property
    def _open(self) -> list[tuple[Measure, Check]]:
        still_open = [each for each in self.measures if each.status == MeasureStatus.OPEN]
        banks = defaultdict(set)
        for each in still_open:
            if each.target:
                banks[each.target].add(self._bank_of(each))
        verdicts = {
            (target, bank_id): verdict
            for target, bank_ids in banks.items()
            for bank_id, verdict in judge_target(target, bank_ids, self.evidence).items()
        }
        return [
            (each, self._check(each, verdicts.get((each.target or "", self._bank_of(each)))))
            for each in still_open
        ]

    def _bank_of(self, measure: Measure) -> str:
        return self.sector.present_ids.get(measure.recorded_for, measure.recorded_for)

    def _check(self, measure: Measure, verdict: TargetVerdict | None) -> Check:
        bank_id, last = self._bank_of(measure), measure.target_check
        exit = self.population.exits.get(bank_id)
        check = Check(measure_id=measure.measure_id, bank_id=bank_id, state=measure.state)
        # Silence does not mend a shortfall.
        is_silent = bank_id in self.population.stopped
        if last and (exit or (is_silent and last.outcome == TargetOutcome.NOT_MET)):
            check = replace(last, bank_id=bank_id)
        elif measure.target:
            outcome, period, finding = self._judged(bank_id, verdict)
            check = replace(
                check, target=measure.target, outcome=outcome, period=period, coded_finding=finding
            )
        check = replace(check, bank_left_as=exit.ending if exit else None)
        return replace(check, state=state_of(measure, check, self.sector.as_of))

    def _judged(
        self, bank_id: str, verdict: TargetVerdict | None
    ) -> tuple[TargetOutcome, date | None, Reason]:
        if verdict is None:
            return TargetOutcome.NOT_JUDGED, None, NoFilingToJudge()
        if verdict.outcome == TargetOutcome.MET:
            for wanting in self._wanting(bank_id, verdict.kind):
                if wanting.period > verdict.period:
                    return TargetOutcome.NOT_JUDGED, wanting.period, wanting
        return verdict.outcome, verdict.period, verdict.finding

    def _wanting(
        self, bank_id: str, kind: FilingKind | None
    ) -> Iterator[FilingSetAside | FilingOverdue]:
        """An old filing does not show a target met, if a later one is set aside or overdue."""
        for each in self.sector.other_unusable if kind else self.sector.unusable:
            if each.bank_id == bank_id and each.is_dated and kind in (None, each.kind):
                yield each.reason
        yield from (each for each in self.late.get(bank_id, ()) if each.kind == kind)


def _reasons(measure: Measure, check: Check) -> Iterator[Reason]:
    missed_in = check.period if check.state == MeasureState.MISSED else None
    yield MeasureUnmet(
        measure.measure_id, measure.type, measure.deadline, measure.target, missed_in
    )
    if check.coded_finding:
        yield check.coded_finding
