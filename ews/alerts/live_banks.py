"""What each live bank's filing leaves unanswered, so that no alert eases on a gap."""

from collections.abc import Mapping
from datetime import date

import pandas as pd
from msgspec.structs import replace

from ews.domain.alerts import LiveBank
from ews.domain.reasons import NoCapitalOfItsOwn, ScoredThroughMembers
from ews.domain.scores import Score
from ews.domain.vocabulary import SCORE_KINDS, AlertKind, RuleOutcome
from ews.models.accounts import Account
from ews.ratios.standing import Standing
from ews.rules.apply import RuleResults

# These are known with no filing at all.
ALWAYS_ANSWERED = {AlertKind.OVERDUE, AlertKind.UNMET_MEASURE}


def live_banks(
    live: pd.DataFrame,
    standing: Standing,
    scores: Mapping[str, Score],
    accounts: Mapping[str, Account],
    results: RuleResults,
    *,
    has_model: bool,
) -> dict[str, LiveBank]:
    """`live` is that of the `Population`."""
    rules, without_equity = results.by_rule, set(standing.banks[standing.negative_equity.isna()])

    def unscored(bank_id: str, name: str, last_filed: date) -> LiveBank:
        is_group = bank_id in standing.sector.groups
        of_score = (*SCORE_KINDS, AlertKind.UNSCORABLE) if is_group else ()
        why = {str(kind): ScoredThroughMembers() for kind in of_score}
        unanswered = frozenset({*AlertKind, *rules} - ALWAYS_ANSWERED)
        return LiveBank(name, last_filed, unanswered, not_applicable=why)

    def live_bank(bank_id: str, name: str, last_filed: date) -> LiveBank:
        score = scores.get(bank_id)
        if score is None or score.period != last_filed:
            return unscored(bank_id, name, last_filed)
        kinds = {rule for rule, r in score.rules.items() if r.outcome == RuleOutcome.NOT_ASSESSED}
        kinds.update(rule for rule, each in rules.items() if bank_id in each.with_new_gaps)
        if score.unscorable or score.periods_behind or accounts[bank_id].has_new_gaps:
            kinds.update(SCORE_KINDS)
        if bank_id in without_equity:
            kinds.add(AlertKind.NEGATIVE_EQUITY)
        if not has_model:
            kinds.update([AlertKind.UNSOUND, AlertKind.FAILURE_RISK])
        bank = LiveBank(name, last_filed, frozenset(kinds), score.filing_version)
        if bank_id not in standing.branches:
            return bank
        on_capital = {AlertKind.NEGATIVE_EQUITY, *results.on_capital} - score.rules.keys()
        return replace(bank, not_applicable=dict.fromkeys(on_capital, NoCapitalOfItsOwn()))

    rows = zip(live.index, live["bank_name"], live["period"], strict=True)
    return {bank_id: live_bank(bank_id, name, period) for bank_id, name, period in rows}
