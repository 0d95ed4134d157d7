"""Judging each bank by the limits in force, on the worst that its filings show."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final

import pandas as pd
from msgspec.structs import replace

from ews.domain.alerts import JudgedOn
from ews.domain.filing_kinds import Basis, FilingId, FilingKind
from ews.domain.runs import RuleHeading
from ews.domain.trouble import Trouble
from ews.domain.vocabulary import AlertKind, RuleOutcome, Severity
from ews.ratios.standing import Standing
from ews.rules.evidence import SHOWS_INSOLVENCY, Evidence, MainFilings, SetAsideFilings
from ews.rules.in_force import RuleInForce, applies_to_nobody
from ews.rules.judgement import Judgement
from ews.rules.mistakes import mistakes_in, vetted
from ews.rules.rulebook import Rule, indicators_of, rulebooks_for, rules_of
from ews.rules.verdicts import (
    Verdict,
    filings_at,
    in_main_return,
    in_other_return,
    on_each_basis,
    on_the_whole,
)
from ews.sector.doubtful import Doubtful
from ews.sector.sector import UnusableFiling
from ews.settings import Settings
from ews.settings.rules import Limit

# Insolvency is sought in each kind of filing as a breach is.
SOLVENCY_RULE: Final = Rule(
    AlertKind.NEGATIVE_EQUITY,
    "",
    "critical",
    [Limit(rule=AlertKind.NEGATIVE_EQUITY, breached_when=f"{SHOWS_INSOLVENCY} > 0")],
)


@dataclass(frozen=True)
class AppliedRule:
    """How the banks stand to one rule. Those that it does not apply to have no judgement.

    judgements: by bank.
    rests_on: the filing behind each judgement that is not on the scored one.
    judged_on: by basis, how far it is known for each bank that has other filings.
    with_new_gaps: the banks whose scored filing leaves out a figure that the rule used to have.
    in_doubt: breaches of a legal limit in the filings that were set aside.
    """

    heading: RuleHeading
    judgements: dict[str, Judgement]
    rests_on: dict[str, FilingId]
    judged_on: dict[str, dict[str, JudgedOn]]
    with_new_gaps: frozenset[str]
    in_doubt: list[tuple[UnusableFiling, Judgement]]


@dataclass(frozen=True)
class RuleResults:
    """Each rule that applies to some bank, and the slips in the workspace's own limits.

    solvency: negative equity as a rule, if there are other filings than the scored ones.
    names: all that the rules' conditions name.
    on_capital: the rules that rest on capital, in whole or in part.
    rules: every rule, without the mistakes in its limits.
    """

    by_rule: dict[str, AppliedRule]
    trouble: list[Trouble]
    evidence: Evidence
    solvency: AppliedRule | None = None
    names: set[str] = field(default_factory=set)
    on_capital: Sequence[str] = ()
    rules: Sequence[Rule] = ()

    @property
    def headings(self) -> dict[str, RuleHeading]:
        return {key: each.heading for key, each in self.by_rule.items()}


def apply_rules(
    standing: Standing,
    settings: Settings,
    other_filings: Mapping[FilingKind, pd.DataFrame] | None = None,
    doubtful: Sequence[Doubtful] = (),
) -> RuleResults:
    """`other_filings` are the live banks' that still count. `doubtful` ones were set aside."""
    sector, own = standing.sector, settings.rules.limits
    rulebooks = rulebooks_for(sector.jurisdiction, settings)
    indicators = indicators_of(rulebooks, standing.ledger.indicators)
    evidence = Evidence(standing, indicators, other_filings or {})
    in_doubt = list(map(evidence.in_doubt, doubtful))
    known, rules = evidence.of_every_figure, rules_of(rulebooks, settings)
    sound = [vetted(rule, own, known) for rule in rules]
    results = {
        rule.key: result for rule in sound if (result := apply_rule(rule, evidence, in_doubt))
    }
    slips = [
        slip
        for limit in own
        for slip in (
            *applies_to_nobody(limit, sector, [*settings.returns]),
            *mistakes_in(limit, known),
        )
    ]
    of_others = [each for each in in_doubt if each.doubtful.kind]
    solvency = (
        apply_rule(SOLVENCY_RULE, evidence, of_others) if other_filings or of_others else None
    )
    names = {name for rule in rules for name in rule.limited_names}
    on_capital = [rule.key for rule in rules if known.needs_capital(rule.limited_names)]
    return RuleResults(results, slips, evidence, solvency, names, on_capital, sound)


def apply_rule(
    rule: Rule, evidence: Evidence, doubtful: Sequence[SetAsideFilings]
) -> AppliedRule | None:
    sector, (scored, *_) = evidence.standing.sector, evidence.main_returns
    in_force = RuleInForce(rule, sector)
    by_row = in_main_return(in_force, scored)
    judgements, gaps = scored.latest.by_bank(by_row), scored.banks_with_new_gaps(rule.measures)
    rests_on, judged_on = dict[str, FilingId](), {}
    for bank_id, verdicts in _of_other_filings(in_force, evidence, by_row, gaps).items():
        by_basis = on_each_basis(verdicts)
        worst = on_the_whole(by_basis, names_its_basis=bank_id in sector.consolidating)
        judgements[bank_id] = worst.judgement
        rests_on |= {} if worst.is_scored else {bank_id: worst.filing}
        judged_on[bank_id] = {key: e.judged_on for key, e in by_basis.items() if e.judged_on}
    in_doubt = [each for some in doubtful for each in _in_doubt(in_force, some)]
    if not judgements and not in_doubt:
        return None
    heading = RuleHeading(rule.title, in_force.citation)
    return AppliedRule(heading, judgements, rests_on, judged_on, gaps, in_doubt)


def _of_other_filings(
    in_force: RuleInForce, evidence: Evidence, by_row: Mapping[int, Judgement], gaps: frozenset[str]
) -> dict[str, list[Verdict]]:
    """Return all the verdicts on each bank that has more to go by than its solo main return."""
    sector, (scored, *others) = evidence.standing.sector, evidence.main_returns
    verdicts = defaultdict(list)
    if not (evidence.other_filings or sector.on_consolidated):
        return {}
    for bank_id, verdict in _as_verdicts(scored, by_row, gaps):
        if bank_id in sector.on_consolidated:
            kind = FilingKind(Basis.CONSOLIDATED.value)
            verdict = verdict._replace(filing=verdict.filing._replace(kind=kind))
        verdicts[bank_id].append(verdict)
    for main in others:
        its_gaps = main.banks_with_new_gaps(in_force.rule.measures)
        for bank_id, verdict in _as_verdicts(main, in_main_return(in_force, main), its_gaps):
            verdicts[bank_id].append(verdict)
    for other in evidence.other_returns:
        for bank_id, verdict in in_other_return(in_force, other):
            verdicts[bank_id].append(verdict)
    return verdicts


def _as_verdicts(
    main: MainFilings, by_row: Mapping[int, Judgement], gaps: frozenset[str]
) -> Iterator[tuple[str, Verdict]]:
    filings = filings_at(main.ledger, list(by_row), main.kind or FilingKind())
    for (bank_id, filing), judgement in zip(filings, by_row.values(), strict=True):
        is_known = judgement.reason.outcome != RuleOutcome.NOT_ASSESSED and bank_id not in gaps
        judged_on = JudgedOn(filing.period) if is_known else None
        yield bank_id, Verdict(judgement, filing, judged_on, is_scored=main.kind is None)


def _in_doubt(
    in_force: RuleInForce, some: SetAsideFilings
) -> Iterator[tuple[UnusableFiling, Judgement]]:
    """Bad news stands until a later usable filing answers the same question."""
    kind, unrecorded = some.doubtful.kind, RuleInForce(in_force.rule, in_force.sector)
    for row, judgement in in_force.judge(some.measured, kind).items():
        if judgement.severity == Severity.CRITICAL:
            since = some.filed_since(filing := some.filing_at(row))
            outcomes = [each.reason.outcome for each in unrecorded.judge(since, kind).values()]
            if outcomes.count(RuleOutcome.NOT_ASSESSED) == len(since.rows):
                yield filing, judgement._replace(reason=replace(judgement.reason, kind=kind))
