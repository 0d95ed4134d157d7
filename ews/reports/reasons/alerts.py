"""Why an alert is open."""

import math
from collections.abc import Iterator, Sequence
from typing import Final, assert_never

from ews.domain import reasons as codes
from ews.domain.filing_kinds import SOUND_DAYS
from ews.domain.phrases import decimals_apart, listed
from ews.domain.vocabulary import RuleOutcome
from ews.language import figure, later, tr, trn
from ews.output.words import capitalised, with_currency
from ews.reports.filing_kinds import say_in, say_kind
from ews.reports.reasons.figures import phrase_of, say_apart, say_want, with_unit

METHOD_NAMES: Final = {"mda": later("MDA"), "logit": later("logit"), "probit": later("probit")}
BEYOND_LIMIT: Final = {
    "<": later("{stated}, under {limit}"),
    "<=": later("{stated}, {limit} or less"),
    ">": later("{stated}, over {limit}"),
    ">=": later("{stated}, {limit} or more"),
}


def on_alert(reason: codes.AlertReason) -> str:
    match reason:
        case codes.AgainstLimit():
            return " ".join(_all_against_limit(reason))
        case codes.UnsoundBy(methods, by_rank) if by_rank:
            return tr("Among the riskiest by {models}.", models=_models(methods))
        case codes.UnsoundBy(methods):
            return tr("Unsound by {models}.", models=_models(methods))
        case codes.PastLimit(compared, is_far=True):
            return tr("It is also far past a limit: {finding}.", finding=_compared(compared))
        case codes.PastLimit(compared):
            return tr(
                "It is also past a limit, as it was months before: {finding}.",
                finding=_compared(compared),
            )
        case codes.RankerAlone():
            return tr("At risk by the ranking model alone.")
        case codes.NegativeEquity():
            return _negative_equity(reason)
    return _on_filing(reason)


def _on_filing(reason: codes.FilingReason) -> str:
    match reason:
        case codes.FellSilent(period):
            return tr(
                "The bank has stopped filing: its last filing is of {period}, and no exit is"
                " recorded. Load its failure, merger or closure, or close its alerts.",
                period=period,
            )
        case codes.ProfitRestated(period, loaded_on, old, new, amount_unit):
            old, new = old * amount_unit, new * amount_unit
            spec = f",.{decimals_apart(old, new, 0 if max(abs(old), abs(new)) >= 100 else 2)}f"
            return tr(
                "Profit for {period} was restated on {day}, from {before} to {now}.",
                period=period,
                day=loaded_on,
                before=with_currency(figure(old, spec)),
                now=with_currency(figure(new, spec)),
            )
        case codes.FilingOverdue(period, due_on, kind):
            return tr(
                "The {kind_of_filing} of {period} was due on {day} and has not come.",
                kind_of_filing=say_kind(kind) if kind else tr("filing"),
                period=period,
                day=due_on,
            )
        case codes.NoMainReturn():
            return tr("The bank has filed other returns, but no main return to score.")
        case codes.AlsoOverdue(period):
            return tr("The filing of {period} is overdue.", period=period)
    assert_never(reason)


def _models(methods: Sequence[str]) -> str:
    names = [tr(METHOD_NAMES[method]) for method in methods]
    if len(names) == len(METHOD_NAMES):
        return tr("all three models")
    if len(names) == 1:
        return tr("the {method} model", method=names[0])
    return tr("the {methods} models", methods=listed(names))


def _negative_equity(reason: codes.NegativeEquity) -> str:
    if reason.is_from_older_filing:
        return tr("Equity was negative when last filed, and the latest filing leaves it out.")
    if not (share := reason.share_of_assets):
        return tr("Equity is negative.")
    said = figure(share, f".{decimals_apart(share * 100, 0, 2)}%")
    return tr("Equity is negative, at {share} of assets.", share=said)


def _all_against_limit(reason: codes.AgainstLimit) -> Iterator[str]:
    yield say_in(reason.kind, _against_limit(reason)) if reason.kind else _against_limit(reason)
    if reason.own_limit:
        yield tr("This limit is its own: {citation}.", citation=tr(reason.own_limit))
    if reason.is_sound_since:
        yield trn(
            "Its later figures are sound, but not yet for {count} day.",
            "Its later figures are sound, but not yet for {count} days.",
            SOUND_DAYS,
        )
    for other in reason.also:
        yield from _all_against_limit(other)


def _against_limit(reason: codes.AgainstLimit) -> str:
    if reason.is_mistaken:
        return tr("Cannot be judged until its limit in ews.toml is put right.")
    opening = tr(reason.grade or "")
    if reason.outcome == RuleOutcome.NOT_ASSESSED:
        wanted = listed(list(map(say_want, reason.wanted))) or tr("a denominator other than zero")
        opening = tr("Cannot be judged without {items}", items=wanted)
    if not reason.figures:
        return f"{opening}." if opening else tr("A figure that this rule requires is missing.")
    clauses = "; ".join(map(_compared, reason.figures))
    return f"{opening}: {clauses}." if opening else f"{capitalised(clauses)}."


def _compared(compared: codes.Compared) -> str:
    term, value = compared.term, compared.value
    values = {"ratio": phrase_of(term), "value": say_apart(term, value, compared.limit)[0]}
    if compared.period:
        stated = tr("{ratio} was {value} on {period}", period=compared.period, **values)
    else:
        stated = tr("{ratio} is {value}", **values)
    if math.isinf(value):
        return stated
    against = BEYOND_LIMIT[compared.sign] if compared.holds else later("{stated} (limit {limit})")
    return tr(against, stated=stated, limit=with_unit(term, compared.limit, ",.10g"))
