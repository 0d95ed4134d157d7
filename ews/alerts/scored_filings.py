"""What the filings that banks are scored on, and those set aside in their place, show is wrong."""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cache, partial
from hashlib import sha256
from itertools import compress

from msgspec.structs import replace

from ews.alerts import findings
from ews.alerts.severity import LONG_MONTHS, gravest_breach, standing_out
from ews.domain.alerts import Finding
from ews.domain.formula import parse_formula
from ews.domain.indicator import Indicator
from ews.domain.reasons import InOtherFiling, NegativeEquity, PastLimit
from ews.domain.scores import Figures, Score
from ews.domain.vocabulary import AlertKind
from ews.models.accounts import Account, known_in
from ews.models.model import Model
from ews.ratios.standing import Standing
from ews.rules.apply import RuleResults
from ews.sector.doubtful import Doubtful
from ews.sector.solvency import negative_equity


def in_doubt(
    doubtful: Sequence[Doubtful], standing: Standing, rules: RuleResults
) -> Iterator[Finding]:
    """Bad news stands until a later usable filing answers the same question."""
    for filings, figures, _ in (each for each in doubtful if not each.kind):
        for each in compress(filings, negative_equity(figures) == 1):
            if not standing.shows_equity_after(each.bank_id, each.reason.period):
                yield findings.from_doubtful(each, AlertKind.NEGATIVE_EQUITY, NegativeEquity())
    for rule, applied in rules.by_rule.items():
        for filing, judgement in applied.in_doubt:
            if filing not in standing.sector.other_unusable:
                yield findings.from_doubtful(filing, rule, judgement.reason)


def from_scores(
    scores: Mapping[str, Score],
    accounts: Mapping[str, Account],
    model: Model | None,
    median_score: float,
    standing: Standing,
    rules: RuleResults,
) -> Iterator[Finding]:
    @cache
    def months_before() -> dict[str, Figures]:
        earlier = known_in(standing.at_least_before(LONG_MONTHS))
        return dict(zip(standing.banks.tolist(), earlier, strict=True))

    def past_limit(score: Score) -> PastLimit | None:
        if score.probability is not None:
            return None
        judged = (each.judgements.get(score.bank_id) for each in rules.by_rule.values())
        breaches = [each.reason for each in judged if each and each.severity]
        return gravest_breach(breaches, months_before()[score.bank_id])

    insolvent = set(standing.banks[standing.insolvent])
    far_riskier = standing_out(scores, model, median_score)
    for bank_id, score in scores.items():
        if is_insolvent := bank_id in insolvent:
            yield findings.from_insolvency(bank_id, _insolvency(standing, bank_id))
        account = accounts[bank_id]
        if account.too_thin:
            yield findings.from_thin_filing(bank_id, account.too_thin)
        stands_out = bank_id in far_riskier
        if finding := findings.from_score(
            score,
            account.causes,
            model,
            standing.settings.alerts,
            insolvent=is_insolvent,
            stands_out=stands_out,
            past_limit=past_limit(score) if score.flagged or stands_out else None,
        ):
            yield finding


def _insolvency(standing: Standing, bank_id: str) -> NegativeEquity:
    share = standing.ledger.column("R1")[standing.latest[standing.banks.get_loc(bank_id)]]
    is_old = math.isnan(standing.negative_equity[bank_id])
    return NegativeEquity(float(share) if -math.inf < share < 0 else None, is_old)


def from_rules(rules: RuleResults) -> Iterator[Finding]:
    reads_sector = cache(partial(_reads_sector, rules.evidence.indicators))
    versions = rules.evidence.standing.filings["version"]
    for rule, applied in rules.by_rule.items():
        for bank_id, (reason, severity) in applied.judgements.items():
            if severity and bank_id not in applied.rests_on:
                finding = findings.from_breach(bank_id, rule, severity, reason)
                # Any bank's amendment moves a sector's mean, which is no news of this one.
                own = tuple(each for each in reason.figures if not reads_sector(each.term.key))
                if own != reason.figures:
                    rest = (replace(reason, figures=own), [each.limit for each in reason.figures])
                    digest = sha256(repr(rest).encode()).hexdigest()[:16]
                    finding = replace(finding, basis=f"version {versions[bank_id]}, {digest}")
                yield finding


def _reads_sector(indicators: Mapping[str, Indicator], formula: str) -> bool:
    """Tell whether it takes a sector's mean, itself or by way of indicators."""
    parsed = parse_formula(formula)
    # An indicator that names itself reads the figure filed under that name.
    return parsed.reads_sector or any(
        _reads_sector({k: v for k, v in indicators.items() if k != name}, indicators[name].formula)
        for name in parsed.names
        if name in indicators
    )


def from_filings(standing: Standing, last_filed: Mapping[str, date]) -> Iterator[Finding]:
    sector, filed_on = standing.sector, standing.filings["available_on"]
    for each in sector.restatements:
        # It counts against a bank until that files again, and for one run at least.
        if each.bank_id in filed_on.index and (
            each.is_new or each.reason.loaded_on >= filed_on[each.bank_id].date()
        ):
            found = findings.from_restatement(
                each.bank_id, each.reason, standing.settings.amount_unit
            )
            is_scored = each.kind == sector.kind_scored(each.bank_id)
            named = InOtherFiling(each.kind, each.reason)
            yield found if is_scored else replace(found, reason=named)
    for filing in sector.unusable:
        if filing.is_dated and last_filed.get(filing.bank_id) == filing.reason.period:
            yield findings.from_set_aside(filing.bank_id, filing.reason)
