"""How a bank stands to one rule in each kind of filing, and on the whole."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from ews.domain.alerts import JudgedOn
from ews.domain.filing_kinds import INTERIM_RETURN, SOUND_DAYS, FilingId, FilingKind
from ews.domain.vocabulary import RuleOutcome
from ews.ratios.compute import Ledger
from ews.rules.evidence import MainFilings, OtherReturn
from ews.rules.in_force import RuleInForce
from ews.rules.judgement import Judgement


class Verdict(NamedTuple):
    """A judgement with the filing that it rests on.

    judged_on: how far that kind of filing is known, unless it leaves out too much to say.
    """

    judgement: Judgement
    filing: FilingId
    judged_on: JudgedOn | None
    is_scored: bool = False

    @property
    def figures_of(self) -> date:
        """The day of the latest figure that it quotes."""
        periods = (each.period or self.filing.period for each in self.judgement.reason.figures)
        return max(periods, default=self.filing.period)


def in_main_return(in_force: RuleInForce, main: MainFilings) -> dict[int, Judgement]:
    """Judge each bank's latest row, or an earlier one that is worse in what that leaves out."""
    judgements = in_force.judge(main.latest, main.kind)
    for row, earlier in in_force.judge(main.last_known(in_force.rule.measures), main.kind).items():
        if earlier.gravity > (judgements[row].gravity if row in judgements else 0):
            judgements[row] = earlier
    return judgements


def in_other_return(in_force: RuleInForce, other: OtherReturn) -> Iterator[tuple[str, Verdict]]:
    """Yield each bank's latest judgement, or else a graver one that is not yet past."""
    rule = in_force.rule
    lately = other.lately(rule.limited_measures, only_last=rule.by_latest_filing)
    judged = in_force.judge(lately, other.kind)
    rows = sorted(judged)
    telling = [
        (bank_id, filing, judged[row])
        for row, (bank_id, filing) in zip(
            rows, filings_at(other.ledger, rows, other.kind), strict=True
        )
        if _tells_of(filing.period, judged[row])
    ]
    for bank_id, of_bank in groupby(telling, lambda each: each[0]):
        *earlier, (_, last_filing, last) = of_bank
        filing, worst = last_filing, last
        for _, its_filing, each in reversed(earlier):
            if each.severity and each.gravity > worst.gravity:
                filing, worst = its_filing, each
        if worst.severity and not last.severity:
            worst = worst._replace(reason=replace(worst.reason, is_sound_since=other.is_by_day))
        yield bank_id, Verdict(worst, filing, JudgedOn(last_filing.period, other.is_by_day))


def filings_at(ledger: Ledger, rows: list[int], kind: FilingKind) -> list[tuple[str, FilingId]]:
    chosen = ledger.filings.reindex(columns=["bank_id", "period", "version"]).iloc[rows]
    periods = chosen["period"].to_numpy("datetime64[D]").tolist()
    described = zip(chosen["bank_id"].tolist(), periods, chosen["version"].tolist(), strict=True)
    return [(bank_id, FilingId(kind, day, version)) for bank_id, day, version in described]


def _tells_of(day: date, judgement: Judgement) -> bool:
    """A breach that rests only on the main return's figures is not the other return's."""
    reason = judgement.reason
    if reason.outcome == RuleOutcome.BREACHED and reason.figures:
        return any(each.period == day for each in reason.figures)
    return reason.outcome != RuleOutcome.NOT_ASSESSED


def on_each_basis(verdicts: Sequence[Verdict]) -> dict[str, Verdict]:
    """The gravest of a bank's returns counts, and of equals the latest. Give the scored first."""
    found = {}
    for basis in dict.fromkeys(each.filing.kind.basis for each in verdicts):
        on_it = [each for each in verdicts if each.filing.kind.basis == basis]
        standing = [each for each in on_it if not _is_outdated(each, on_it)]
        worst = max(standing, key=lambda e: (e.judgement.gravity, bool(e.judged_on), e.figures_of))
        days = (each.judged_on for each in standing if each.judged_on)
        found[basis] = worst._replace(judged_on=max(days, default=None))
    return found


def _is_outdated(verdict: Verdict, others: Sequence[Verdict]) -> bool:
    """Tell whether a figure has moved to another return, from the main one or from no name."""
    filing = verdict.filing
    is_carried = filing.kind.is_main and verdict.figures_of < filing.period
    return (is_carried or filing.kind.return_name == INTERIM_RETURN) and any(
        each.judged_on and each.judged_on.period >= verdict.figures_of + timedelta(SOUND_DAYS)
        for each in others
        if each.filing.kind != filing.kind and not each.filing.kind.is_main
    )


def on_the_whole(by_basis: Mapping[str, Verdict], *, names_its_basis: bool) -> Verdict:
    """The graver basis counts, and of equals the first. Its reason tells of a breach on both."""

    def named(verdict: Verdict) -> Judgement:
        if verdict.is_scored and not names_its_basis:
            return verdict.judgement
        reason = replace(verdict.judgement.reason, kind=verdict.filing.kind)
        return verdict.judgement._replace(reason=reason)

    worst, *others = sorted(by_basis.values(), key=lambda each: -each.judgement.gravity)
    also = tuple(named(each).reason for each in others if each.judgement.gravity)
    judgement = named(worst)
    return worst._replace(judgement=judgement._replace(reason=replace(judgement.reason, also=also)))
