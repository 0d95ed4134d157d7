"""An indicator's name, value and move, as sentences give them."""

import math
from collections.abc import Iterable
from typing import Final

from ews.domain import reasons as codes
from ews.domain.built_in import BUILT_IN
from ews.domain.formula import parse_formula
from ews.domain.indicator import ShownAs, Term
from ews.domain.items import ITEMS
from ews.domain.phrases import decimals_apart, mid_sentence
from ews.language import ENGLISH, current_language, figure, tr, trn
from ews.output.words import capitalised

# Limits are multiples of this many points.
ROUND_FIGURES: Final = 0.5
MOST_DECIMALS_OFF_ROUND: Final = 3


def phrase_of(term: Term) -> str:
    """Name it inside a sentence. One that a limit's formula makes was recorded in English."""
    is_item = term.key in ITEMS and term.label == mid_sentence(ITEMS[term.key].label)
    is_formula = is_item or (not term.key.isidentifier() and term.label != term.key)
    is_english = current_language().code == ENGLISH.code
    return spelt(term.key) if is_formula and not is_english else term.phrase


def phrases_of(terms: Iterable[Term]) -> list[str]:
    return [phrase_of(term) for term in terms]


def spelt(formula: str) -> str:
    def label(name: str) -> str:
        named = ITEMS.get(name) or BUILT_IN.get(name)
        return mid_sentence(tr(named.label)) if named else name

    words = parse_formula(formula).spelt(label)
    return words.replace("_", " ").replace("*", "×").replace(" - ", " − ")


def say_want(want: codes.Want) -> str:
    if isinstance(want, Term):
        return phrase_of(want)
    if want == "unit":
        return tr("the rate of a change of unit")
    if want == "income_basis":
        return tr("a settled basis for income")
    return trn(
        "the figure from {count} month before", "the figure from {count} months before", int(want)
    )


def say_value(term: Term, value: float) -> str:
    if math.isinf(value):
        return tr("at its worst, as capital is negative")
    if term.in_points and not math.isnan(value):
        return with_unit(term, value, "z,.2f")
    return term.shown_as.write(value)


def with_unit(term: Term, value: float, spec: str) -> str:
    """`spec` formats the figure as it is read: in points or percent, and not as a fraction."""
    if term.shown_as != ShownAs.PERCENT:
        return figure(value, spec) + "×" * (term.shown_as == ShownAs.TIMES)
    number = figure(value * 100, spec)
    return points(number) if term.in_points else current_language().percent.format(number)


def points(number: str) -> str:
    return tr("{figure} points", figure=number)


def say_apart(term: Term, one: float, other: float) -> tuple[str, str]:
    """Write a value and another, with more decimals if they would look the same.

    The first takes one more to stay off a round figure, since a limit may lie just there.
    """
    said = say_value(term, one), say_value(term, other)
    if not math.isfinite(one):
        return said
    scale = 100 if term.shown_as == ShownAs.PERCENT else 1
    first, second = one * scale, other * scale
    decimals = decimals_apart(first, second, 2)
    if said[0] == said[1] and round(first, decimals) != round(second, decimals):
        return with_unit(term, one, f"z,.{decimals}f"), with_unit(term, other, f"z,.{decimals}f")
    decimals = decimals_apart(first, round(first / ROUND_FIGURES) * ROUND_FIGURES, 2)
    if 2 < decimals <= MOST_DECIMALS_OFF_ROUND and said[0] != said[1]:
        return with_unit(term, one, f"z,.{decimals}f"), said[1]
    return said


def say_move(term: Term, before: float, now: float) -> str:
    """Write "Tier 1 ratio fell 2.46 points, from 6.09% to 3.63%", without a full stop."""
    ratio = capitalised(phrase_of(term))
    if math.isinf(now):
        return tr(
            "{ratio} went from {before} to its worst, as capital turned negative",
            ratio=ratio,
            before=say_value(term, before),
        )
    if math.isinf(before):
        return tr(
            "{ratio} recovered to {now}, as capital is no longer negative",
            ratio=ratio,
            now=say_value(term, now),
        )
    # The difference is that of the figures as they are shown, so that the reader's sum comes out.
    distance = abs(round(now, 4) - round(before, 4))
    end, start = say_apart(term, now, before)
    values = {"ratio": ratio, "before": start, "now": end}
    is_in_percent = term.shown_as == ShownAs.PERCENT and not term.in_points and abs(now) < 10
    if not (is_in_percent and distance and end == say_value(term, now)):
        if now > before:
            return tr("{ratio} rose from {before} to {now}", **values)
        return tr("{ratio} fell from {before} to {now}", **values)
    values["distance"] = points(figure(distance * 100, ",.2f"))
    if now > before:
        return tr("{ratio} rose {distance}, from {before} to {now}", **values)
    return tr("{ratio} fell {distance}, from {before} to {now}", **values)
