"""A workspace's limits that cannot mean what they say, and how banks are judged meanwhile."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from operator import attrgetter
from typing import Any

from ews.domain.condition import TESTS, Comparison, Condition, parse_condition
from ews.domain.indicator import Indicator
from ews.domain.reasons import AgainstLimit
from ews.domain.trouble import ForegoneLimit, Trouble
from ews.domain.vocabulary import RuleOutcome
from ews.ratios.catalogue import unknown_names
from ews.ratios.compute import Ledger
from ews.rules.judgement import Judgement
from ews.rules.ranges import settled_by_range
from ews.rules.rulebook import Rule
from ews.settings.rules import Limit

Clause = Comparison | Condition
UNASSESSED = Judgement(AgainstLimit(RuleOutcome.NOT_ASSESSED, (), is_mistaken=True), None)


class MistakenLimit(Limit):
    """What is sound of a limit, which may be nothing. It can catch a bank, but never pass one.

    The limit that it would have replaced stays in force beside it.
    """


def mistakes_in(limit: Limit, ledger: Ledger) -> list[Trouble]:
    terms = (term for condition in limit.conditions for term in terms_in(condition))
    return list(
        dict.fromkeys(each for term in terms for each in _mistakes(limit.rule, term, ledger))
    )


def vetted(rule: Rule, own: list[Limit], ledger: Ledger) -> Rule:
    """Return the rule with a `MistakenLimit` in the place of each of `own` that is one."""
    limits = [_vetted(rule, limit, ledger) if limit in own else limit for limit in rule.limits]
    return replace(rule, limits=limits)


def despite_mistake(
    rows: list[int], own: list[Judgement], otherwise: Mapping[int, Judgement]
) -> list[Judgement]:
    """Give each filing its worse breach, of what is sound of a limit or of the limit before it."""
    judged = dict(zip(rows, own, strict=False))
    both = ((judged.get(row, UNASSESSED), otherwise.get(row, UNASSESSED)) for row in rows)
    return [max(UNASSESSED, *each, key=attrgetter("gravity")) for each in both]


def terms_in(term: Clause) -> Iterator[Clause]:
    yield term
    for inner in term.terms if isinstance(term, Condition) else ():
        yield from terms_in(inner)


def _mistakes(rule: str, term: Clause, ledger: Ledger) -> Iterator[Trouble]:
    """Those of the term itself, and not of the terms inside it."""
    if isinstance(term, Condition):
        if (holds := settled_by_logic(term)) is not None:
            yield ForegoneLimit(rule, str(term), holds)
        return
    known = [*ledger.indicators, *ledger.filings]
    yield from unknown_names(rule, term.measure.names, known, is_rule=True)
    if (holds := settled_by_range(term, ledger.indicators)) is not None:
        meant = in_percent_instead(term, ledger.indicators)
        yield ForegoneLimit(rule, str(term), holds, str(meant) if meant else None)


def in_percent_instead(term: Comparison, indicators: Mapping[str, Indicator]) -> Comparison | None:
    """Return it with a percent sign, if it lacks one and would then depend on the bank."""
    meant = replace(term, limit=term.limit / 100)
    is_likely = not term.in_percent and settled_by_range(meant, indicators) is None
    return replace(meant, in_percent=True) if is_likely else None


def settled_by_logic(condition: Condition) -> bool | None:
    """No value is `x < 1 and x > 2`, and every one is `x > 1 or x < 2`."""
    tests = [(t, TESTS[t.sign]) for t in condition.terms if isinstance(t, Comparison) and t.sign]
    join, foregone = (all, False) if condition.every_term else (any, True)
    for measure in {str(term.measure) for term, _ in tests}:
        own = [(term.limit, test) for term, test in tests if str(term.measure) == measure]
        values = [math.nextafter(at, to) for at, _ in own for to in (-math.inf, at, math.inf)]
        if all(join(test(value, at) for at, test in own) == foregone for value in values):
            return foregone
    return None


def _vetted(rule: Rule, limit: Limit, ledger: Ledger) -> Limit:
    def sound(term: Clause) -> Clause | None:
        """Return what still makes it hold for certain."""
        # A figure that no filing has is indeed missing.
        asks_if_missing = isinstance(term, Comparison) and not term.sign
        if not asks_if_missing and any(_mistakes(rule.key, term, ledger)):
            return None
        if isinstance(term, Comparison):
            return term
        kept = tuple(filter(None, map(sound, term.terms)))
        is_lost = len(kept) < len(term.terms) if term.every_term else not kept
        return None if is_lost else replace(term, terms=kept)

    if all(sound(each) == each for each in limit.conditions):
        return limit
    parts = ((each, sound(parse_condition(each.breached_when))) for each in rule.grades(limit))
    grades = [each.model_copy(update={"breached_when": str(part)}) for each, part in parts if part]
    left: dict[str, Any] = dict(limit) | {"breached_when": None, "grades": grades}
    if limit.applies_when and sound(scope := parse_condition(limit.applies_when)) != scope:
        # Nobody can say which banks it is for.
        left |= {"applies_when": None, "grades": []}
    return MistakenLimit.model_construct(**left)
