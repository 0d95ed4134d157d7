"""A measure's target: a condition that a bank must meet, judged as a limit of its own."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from ews.domain.condition import parse_condition
from ews.domain.filing_kinds import FilingKind
from ews.domain.measures import TargetOutcome
from ews.domain.reasons import FigureLeftOut, Reason
from ews.domain.vocabulary import RuleOutcome
from ews.rules.apply import apply_rule
from ews.rules.evidence import Evidence
from ews.rules.rulebook import Rule
from ews.settings.rules import Limit


class TargetVerdict(NamedTuple):
    """`kind` is that of the filing which decides, unless that is the scored one."""

    outcome: TargetOutcome
    period: date
    finding: Reason
    kind: FilingKind | None


def judge_target(
    target: str, bank_ids: Collection[str], evidence: Evidence
) -> dict[str, TargetVerdict]:
    """Judge each of the banks that has a filing to go by. It must be met on every basis."""
    missed_when = str(parse_condition(target).opposite)
    limits = [Limit(rule="target", breached_when=missed_when, bank=each) for each in bank_ids]
    applied = apply_rule(Rule("target", "", "high", limits, by_latest_filing=True), evidence, ())
    if applied is None:
        return {}
    verdicts = {}
    for bank_id, (reason, _) in applied.judgements.items():
        other = applied.rests_on.get(bank_id)
        filed = other.period if other else evidence.standing.filings.at[bank_id, "period"].date()
        period = max((each.period or filed for each in reason.figures), default=filed)
        verdict = TargetVerdict(TargetOutcome.NOT_JUDGED, period, reason, other and other.kind)
        if reason.outcome == RuleOutcome.BREACHED:
            verdict = verdict._replace(outcome=TargetOutcome.NOT_MET)
        elif reason.outcome == RuleOutcome.PASSED:
            if other or bank_id not in applied.with_new_gaps:
                verdict = verdict._replace(outcome=TargetOutcome.MET)
            else:
                verdict = verdict._replace(finding=FigureLeftOut(filed))
        verdicts[bank_id] = verdict
    return verdicts
