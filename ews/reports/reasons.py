"""Every reason, caveat and note in words. A code without a sentence is a type error."""

import math
from collections.abc import Iterator, Sequence
from typing import Final, assert_never

from ews.domain import reasons as codes
from ews.domain.built_in import BUILT_IN
from ews.domain.filing_kinds import SOUND_DAYS
from ews.domain.formula import parse_formula
from ews.domain.indicator import Component, ShownAs, Term
from ews.domain.items import ITEMS
from ews.domain.phrases import decimals_apart, listed, mid_sentence, ordinal, some_of
from ews.domain.reasons import Reason
from ews.domain.vocabulary import RuleOutcome
from ews.language.recorded import Wording, localised
from ews.reports.filing_kinds import say_in, say_kind

# Limits are multiples of this many points.
ROUND_FIGURES: Final = 0.5
METHOD_NAMES: Final = {"mda": "MDA", "logit": "logit", "probit": "probit"}
BEYOND_LIMIT: Final = {"<": "under {}", "<=": "{} or less", ">": "over {}", ">=": "{} or more"}
REOPENED_BECAUSE: Final = {
    "severity": "the severity is now higher",
    "reason": "there is a new reason",
    "review": "its review date has come",
}


def say(reason: Reason) -> str:
    if isinstance(reason, str | Wording):
        return localised(reason)
    if isinstance(reason, codes.OnKindOfBank):
        return _on_kind_of_bank(reason)
    if isinstance(reason, codes.IndicatorCaveat):
        return _on_indicators(reason)
    if isinstance(reason, codes.ScoreReason):
        return _on_score(reason)
    if isinstance(reason, codes.ScoreCaveat):
        return _caveat_on_score(reason)
    if isinstance(reason, codes.AlertReason):
        return _on_alert(reason)
    return _on_event(reason)


def say_value(term: Term, value: float) -> str:
    if math.isinf(value):
        return "at its worst, as capital is negative"
    return (
        _points(value) if term.in_points and not math.isnan(value) else term.shown_as.write(value)
    )


def say_apart(term: Term, one: float, other: float) -> tuple[str, str]:
    """Write a value and another, with more decimals if they would look the same.

    Nor is the first rounded onto a round figure, since a limit may lie just there.
    """
    said = say_value(term, one), say_value(term, other)
    if not math.isfinite(one):
        return said
    scale, unit = _unit(term)
    one, other = one * scale, other * scale
    decimals = decimals_apart(one, other, 2)
    if said[0] == said[1] and round(one, decimals) != round(other, decimals):
        return f"{one:z,.{decimals}f}{unit}", f"{other:z,.{decimals}f}{unit}"
    decimals = decimals_apart(one, round(one / ROUND_FIGURES) * ROUND_FIGURES, 2)
    return (f"{one:z,.{decimals}f}{unit}", said[1]) if decimals > 2 and said[0] != said[1] else said


def _unit(term: Term) -> tuple[int, str]:
    if term.shown_as == ShownAs.PERCENT:
        return 100, " points" if term.in_points else "%"
    return 1, "×" if term.shown_as == ShownAs.TIMES else ""


def say_move(term: Term, before: float, now: float) -> str:
    """Write "fell 2.46 points, from 6.09% to 3.63%"."""
    if math.isinf(now):
        return f"went from {say_value(term, before)} to its worst, as capital turned negative"
    if math.isinf(before):
        return f"recovered to {say_value(term, now)}, as capital is no longer negative"
    verb = "rose" if now > before else "fell"
    # The difference is that of the figures as they are shown, so that the reader's sum comes out.
    distance = abs(round(now, 4) - round(before, 4))
    end, start = say_apart(term, now, before)
    is_in_percent = term.shown_as == ShownAs.PERCENT and not term.in_points and abs(now) < 10
    if is_in_percent and distance and end == say_value(term, now):
        verb += f" {_points(distance)},"
    return f"{verb} from {start} to {end}"


def _points(change: float) -> str:
    return f"{change * 100:z,.2f} points"


def _on_score(reason: codes.ScoreReason) -> str:
    match reason:
        case codes.Driver():
            return _driver(reason)
        case codes.Mover(term, before, now, points):
            effect = "raised" if points > 0 else "lowered"
            return f"Its {term.phrase} {say_move(term, before, now)}, which {effect} the risk."
        case codes.EquityIsWorstCase():
            return "Its equity is negative, which is the worst case."
        case codes.NothingStandsOut():
            return "No indicator takes its score far from that of its peers."
        case codes.ClearsPast(term, value, needed, by_rank):
            start, end = say_apart(term, value, needed)
            then = "It would be inside today's cut-offs" if by_rank else "The flag would clear"
            return f"{then} if its {term.phrase} moved from {start} past {end}, all else unchanged."
        case codes.ClearsTogether(share):
            if share is None:
                return "No one indicator could move far enough to clear the flag."
            return (
                "No one indicator could clear the flag: together they would have to move"
                f" {max(share, 0.01):.0%} of the way to its peers' medians."
            )
        case codes.WeakComponent():
            return _weak_component(reason)
        case codes.LacksInputs(missing, inputs):
            names = _first_few(missing)
            return f"Its filing lacks {len(missing)} of the model's {inputs} inputs: {names}."
        case codes.NothingToRank():
            return "No indicator of its soundness can be computed from its filing."
        case codes.ScoreBelied():
            return "It has no score, as a filing that is set aside shows worse than the one in use."
    assert_never(reason)


def _driver(driver: codes.Driver) -> str:
    term, effect = driver.term, "raises" if driver.points > 0 else "lowers"
    value, median = say_apart(term, driver.value, driver.peer_median)
    stated = f"{term.phrase} {_is_or_was(value, driver.is_older)} (peer median {median})"
    if driver.component == Component.OTHER:
        return f"Its {stated}, which {effect} the risk."
    verb = effect.removesuffix("s") if driver.component == Component.EARNINGS else effect
    return f"{driver.component.label} {verb} the risk: its {stated}."


def _weak_component(weak: codes.WeakComponent) -> str:
    is_own = weak.component is Component.OTHER
    name = "The supervisor's own measure" if is_own else weak.component.label
    verb = "are" if weak.component is Component.EARNINGS else "is"
    what = "its weakest component" if weak.is_weakest else "also weak"
    evidence = listed([_evidence(each) for each in weak.evidence])
    return f"{name} {verb} {what}, {_place(weak)}: {evidence}."


def _place(weak: codes.WeakComponent) -> str:
    from_worst, banks = weak.place, weak.banks
    if banks == 1:
        return "with no bank to compare"
    # Banks that tie share the worst of their places.
    if weak.evidence and all(math.isclose(e.value, e.sector_median) for e in weak.evidence):
        return "though it is level with the sector"
    if from_worst - 1 > banks / 2:
        return f"though {from_worst - 1:,} of {banks:,} banks are worse"
    worst = "worst" if from_worst == 1 else f"{ordinal(from_worst)} worst"
    return f"the {worst} of {banks:,} banks"


def _evidence(evidence: codes.AgainstMedian) -> str:
    term = evidence.term
    value, median = say_apart(term, evidence.value, evidence.sector_median)
    stated = f"its {term.phrase} {_is_or_was(value, evidence.is_older)}"
    return stated if math.isinf(evidence.value) else f"{stated} (sector median {median})"


def _is_or_was(value: str, is_older: bool) -> str:
    return f"was {value} in an older filing" if is_older else f"is {value}"


def _first_few(terms: Sequence[Term]) -> str:
    return some_of([term.phrase for term in terms])


def _caveat_on_score(caveat: codes.ScoreCaveat) -> str:
    match caveat:
        case codes.OlderFiling(period, set_aside):
            why = (
                f"that of {set_aside} is set aside" if set_aside else "most banks have filed since"
            )
            return f"The figures rest on an older filing, of {period}: {why}."
        case codes.OnConsolidated():
            return "The score rests on consolidated figures, as the bank files no solo ones."
        case codes.CarriedInputs(terms):
            return (
                f"The score rests on an older filing for {_first_few(terms)},"
                " which the latest does not give."
            )
        case codes.ImputedInputs(terms):
            return f"The score imputes a typical bank's value for {_first_few(terms)}."
        case codes.WrittenCaveat(text):
            return text
    assert_never(caveat)


# Why something is withheld, and what brings it back.
WITHHELD = {
    "income_basis": (
        "the filings leave in doubt which months income covers",
        "set basis under [income] in ews.toml, or income_months in the file",
    ),
    "unit": (
        "the unit changed by a rate that is not known",
        "give it under [[unit_changes]] in ews.toml",
    ),
}


def _on_indicators(caveat: codes.IndicatorCaveat) -> str:
    names = listed([term.phrase for term in caveat.terms])
    match caveat:
        case codes.WorstCase():
            return f"Negative capital makes the worst case of {names}."
        case codes.NotComputed(wanted):
            return _not_computed(wanted, names)
        case codes.CannotBeTrue(item):
            return f"Withheld, as the figure filed for {item.phrase} cannot be true: {names}."
        case codes.ReadyRatioOverruled():
            return (
                "Computed from the filed items, which belie the safer ratio that was filed:"
                f" {names}."
            )
        case codes.EquityBelied():
            return (
                "The balance sheet does not add up, so equity is taken as assets less liabilities,"
                f" which is less than was filed: {names}."
            )
        case codes.Annualised():
            return f"Income is annualised from part of a year in {names}."
        case codes.BasisInferred(months):
            return (
                f"The filings show that this one's income covers {months} month"
                f"{'s' * (months > 1)}, and it is read so in {names}."
            )
        case codes.Substituted(item, formula, is_identity):
            how = "it is derived as" if is_identity else f"the stand-in, used in {names}, is"
            return f"No figure is filed for {item.phrase}; {how} {spelt(formula)}."
        case codes.NotFiled():
            return f"Not filed, so derived or stood in for: {names}."
        case codes.ComputedWithout(item):
            return f"Computed without {item.phrase}, for which no usable figure is filed: {names}."
    assert_never(caveat)


def _on_kind_of_bank(reason: codes.OnKindOfBank) -> str:
    match reason:
        case codes.NotForBranch():
            return "A branch has no capital of its own, so no ratio or limit on capital applies."
        case codes.NoCapitalOfItsOwn():
            return "The register calls it a branch, which has no capital of its own."
        case codes.ScoredThroughMembers():
            return "The register shows it to be a group, whose members are scored in its place."
        case codes.TooFewPeers(peer_group, banks):
            size = "only this bank" if banks == 1 else f"only {banks} banks"
            return f"It is compared with all banks, as its peer group ({peer_group}) has {size}."
    assert_never(reason)


def _not_computed(wanted: codes.Want | None, names: str) -> str:
    if isinstance(wanted, str):
        cause, fix = WITHHELD[wanted]
        return f"Withheld, as {cause}: {names}; {fix}."
    if wanted is None:
        return f"Not computed, as the denominator is zero: {names}."
    return f"Not computed for want of {_wanted(wanted)}: {names}."


def _wanted(want: codes.Want) -> str:
    if isinstance(want, Term):
        return want.phrase
    if want == "unit":
        return "the rate of a change of unit"
    if want == "income_basis":
        return "a settled basis for income"
    return f"the figure from {want} months before"


def spelt(formula: str) -> str:
    def label(name: str) -> str:
        named = ITEMS.get(name) or BUILT_IN.get(name)
        return mid_sentence(named.label) if named else name

    words = parse_formula(formula).spelt(label)
    return words.replace("_", " ").replace("*", "×").replace(" - ", " − ")


def _on_alert(reason: codes.AlertReason) -> str:
    match reason:
        case codes.AgainstLimit():
            return " ".join(_all_against_limit(reason))
        case codes.UnsoundBy(methods, by_rank):
            return f"{'Among the riskiest' if by_rank else 'Unsound'} by {_models(methods)}."
        case codes.PastLimit(figure, is_far):
            how = "far past a limit" if is_far else "past a limit, as it was months before"
            return f"It is also {how}: {_compared(figure)}."
        case codes.Hovering(passed):
            return f"Only just back inside its limit. {say(passed)}"
        case codes.RankerAlone():
            return "At risk by the ranking model alone."
        case codes.NegativeEquity():
            return _negative_equity(reason)
        case codes.Improved(period, before):
            return f"{_how_better(before)} in the filing of {period}. Before that: {say(before)}"
        case codes.Several(parts):
            return " ".join(map(say, parts))
    return _on_filing(reason)


def _on_filing(reason: codes.FilingReason) -> str:
    match reason:
        case codes.FilingSetAside(period, _, message):
            return f"The filing of {period} was set aside: {message}"
        case codes.InDoubt(news, period, message):
            filing = f"The filing of {period}" if period else "The filing"
            return f"{say(news)} {filing} that shows this is in doubt, and set aside: {message}"
        case codes.FellSilent(period):
            return (
                f"The bank has stopped filing: its last filing is of {period}, and no exit is"
                " recorded. Load its failure, merger or closure, or close its alerts."
            )
        case codes.ProfitRestated(period, loaded_on, old, new):
            decimals = decimals_apart(old, new, 0 if max(abs(old), abs(new)) >= 100 else 2)
            figures = f"from {old:,.{decimals}f} to {new:,.{decimals}f}"
            return f"Profit for {period} was restated on {loaded_on}, {figures}."
        case codes.FilingOverdue(period, due_on, kind):
            filing = say_kind(kind) if kind else "filing"
            return f"The {filing} of {period} was due on {due_on} and has not come."
        case codes.InOtherFiling(kind, news, period):
            return say_in(kind, say(news), period)
        case codes.NoMainReturn():
            return "The bank has filed other returns, but no main return to score."
        case codes.AlsoOverdue(period):
            return f"The filing of {period} is overdue."
    assert_never(reason)


def _how_better(before: Reason) -> str:
    """A bank leaves the weakest few when others sink, though it is no better itself."""
    match before:
        case codes.Several(parts=(first, *_)):
            return _how_better(first)
        case codes.WeakComponent():
            return "No longer among the weakest"
        case codes.UnsoundBy(by_rank=True) | codes.RankerAlone(by_rank=True):
            return "Off this list"
    return "Better"


def _models(methods: Sequence[str]) -> str:
    if len(methods) == len(METHOD_NAMES):
        return "all three models"
    names = " and ".join(METHOD_NAMES[method] for method in methods)
    return f"the {names} model{'s' if len(methods) > 1 else ''}"


def _negative_equity(reason: codes.NegativeEquity) -> str:
    if reason.is_from_older_filing:
        return "Equity was negative when last filed, and the latest filing leaves it out."
    if not (share := reason.share_of_assets):
        return "Equity is negative."
    return f"Equity is negative, at {share:.{decimals_apart(share * 100, 0, 2)}%} of assets."


def _all_against_limit(reason: codes.AgainstLimit) -> Iterator[str]:
    yield say_in(reason.kind, _against_limit(reason)) if reason.kind else _against_limit(reason)
    if reason.own_limit:
        yield f"This limit is its own: {reason.own_limit}."
    if reason.is_sound_since:
        yield f"Its later figures are sound, but not yet for {SOUND_DAYS} days."
    yield from map(say, reason.also)


def _against_limit(reason: codes.AgainstLimit) -> str:
    if reason.is_mistaken:
        return "Cannot be judged until its limit in ews.toml is put right."
    opening = reason.grade
    if reason.outcome == RuleOutcome.NOT_ASSESSED:
        wanted = listed([_wanted(want) for want in reason.wanted])
        opening = f"Cannot be judged without {wanted or 'a denominator other than zero'}"
    if not reason.figures:
        return f"{opening or 'A figure that this rule requires is missing'}."
    clauses = "; ".join(map(_compared, reason.figures))
    return f"{opening}: {clauses}." if opening else f"{clauses[0].upper()}{clauses[1:]}."


def _compared(figure: codes.Compared) -> str:
    term, value, limit = figure.term, figure.value, _in_full(figure.term, figure.limit)
    said, _ = say_apart(term, value, figure.limit)
    against = (
        f", {BEYOND_LIMIT[figure.sign].format(limit)}" if figure.holds else f" (limit {limit})"
    )
    stated = f"was {said} on {figure.period}" if figure.period else f"is {said}"
    return f"{term.phrase} {stated}{'' if math.isinf(value) else against}"


def _in_full(term: Term, value: float) -> str:
    scale, unit = _unit(term)
    return f"{value * scale:,.10g}{unit}"


def _on_event(note: codes.EventNote) -> str:
    if isinstance(note, codes.ClosingNote):
        return _on_closing(note)
    match note:
        case codes.SeverityChanged(before, now):
            return f"{'Raised' if now.level > before.level else 'Lowered'} from {before}."
        case codes.Reopened(alert_id, because):
            return f"Alert {alert_id} was closed by hand, but {REOPENED_BECAUSE[because]}."
        case codes.SoundFiling(period):
            return f"Sound on this count in the filing of {period}."
        case codes.AssignedTo(assignee):
            return f"Assigned to {assignee}."
        case codes.SnoozedUntil(day, remark):
            return f"Until {day}. {remark or ''}".strip()
        case codes.RunVoided(run_id, why):
            return f"Run {run_id} was voided: {why}"
        case codes.SnoozeEnded():
            return "The snooze ended."
    assert_never(note)


def _on_closing(note: codes.ClosingNote) -> str:
    match note:
        case codes.ExitRecorded(ending, day):
            return f"The bank's {ending} is recorded on {day}."
        case codes.EvidenceCorrected(period):
            return f"The filing of {period}, its only evidence, was amended or withdrawn."
        case codes.NewId(bank_id):
            return f"The register now knows this bank as {bank_id}."
        case codes.StoppedFiling():
            return "The bank stopped filing, and no exit is recorded for it."
        case codes.Replaced():
            return "A model now scores the sector, and its alert takes the place of this one."
    assert_never(note)
