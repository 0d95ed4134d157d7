"""Reading a measure's target as a person typed it, and finding what it cannot mean."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Final

from ews.domain.built_in import BUILT_IN
from ews.domain.condition import Comparison, Condition, parse_condition
from ews.domain.formula import Formula, FormulaError, parse_formula
from ews.domain.indicator import Indicator, ShownAs
from ews.domain.items import ITEMS
from ews.errors import EwsError, nearest
from ews.language import tr
from ews.language.numbers import TYPED_NUMBER, DoubtfulNumberError, with_point
from ews.ratios.catalogue import unknown_names
from ews.ratios.compute import CAPITAL
from ews.rules.mistakes import Clause, in_percent_instead, settled_by_logic, terms_in
from ews.rules.ranges import settled_by_range

SIGNS_AS_PRINTED: Final = str.maketrans({"≥": ">=", "≤": "<=", "−": "-"})
LIMIT: Final = re.compile(rf"([<>]=?)\s*({TYPED_NUMBER})(?:\s*(%))?")
# No supervisor asks for less, so `R2 >= 0.12%` meant 12%.
LEAST_ASKED: Final = dict.fromkeys(CAPITAL, 0.01) | {"lcr": 0.05, "nsfr": 0.05}


def parse_target(text: str) -> Condition:
    try:
        target = parse_condition(LIMIT.sub(_plain_limit, text.translate(SIGNS_AS_PRINTED)))
    except DoubtfulNumberError as error:
        raise EwsError(str(error)) from None
    except FormulaError as error:
        raise EwsError(
            tr(
                "The target {target} cannot be read. Compare a ratio or an item with a number, by"
                " >=, >, <= or <, as in R2 >= 12%. Join several by the words and, or.",
                target=repr(text),
            )
        ) from error
    if not all(each.sign for each in target.comparisons):
        raise EwsError(tr("A target cannot be met by leaving a figure out."))
    return target


def _plain_limit(limit: re.Match[str]) -> str:
    sign, number, percent = limit.groups("")
    return f"{sign} {with_point(number)}{percent}"


def slips_in(
    target: Condition, indicators: Mapping[str, Indicator], filed: Collection[str]
) -> Iterator[str]:
    """Say why it cannot mean what it says. `filed` names the figures that filings have."""
    known = [*indicators, *filed]
    names = dict.fromkeys(name for each in target.comparisons for name in each.measure.names)
    for name in (each.name for each in unknown_names("", names, known, is_rule=True)):
        every = [*ITEMS, *known]
        alike = next((each for each in every if each.lower() == name.lower()), None)
        if alike := alike or nearest(name, every):
            yield tr(
                "No ratio or item is called {name}. Did you mean {other}?", name=name, other=alike
            )
        else:
            yield tr("No ratio or item is called {name}.", name=name)
    for term in terms_in(target):
        if isinstance(term, Comparison):
            yield from _slips_of_unit(term, indicators)
        elif (holds := settled_by_logic(term)) is not None:
            yield _foregone(term, holds)


def _slips_of_unit(term: Comparison, indicators: Mapping[str, Indicator]) -> Iterator[str]:
    meant, holds = None, settled_by_range(term, indicators)
    if term.in_percent and _is_amount(term.measure, indicators):
        yield tr(
            "The target {target} compares an amount with a percentage. Name a ratio, or give an"
            " amount in the unit of the filings.",
            target=term,
        )
    elif term.in_percent and 0 < term.limit < LEAST_ASKED.get(str(term.measure), 0):
        meant = replace(term, limit=term.limit * 100)
    elif holds is not None and not (meant := in_percent_instead(term, indicators)):
        yield _foregone(term, holds)
    if meant:
        yield tr(
            "The target {target} looks like a slip of unit. Did you mean {meant}?",
            target=term,
            meant=meant,
        )


def _foregone(term: Clause, holds: bool) -> str:
    if holds:
        return tr("Every bank would meet the target {target}. Check it.", target=term)
    return tr("No bank could meet the target {target}. Check it.", target=term)


def _is_amount(measure: Formula, indicators: Mapping[str, Indicator]) -> bool:
    def is_amount(name: str) -> bool:
        indicator = indicators.get(name) or BUILT_IN.get(name)
        if indicator is None:
            return name.lower() in ITEMS
        is_plain = indicator.shown_as == ShownAs.NUMBER
        return is_plain and parse_formula(indicator.formula).is_money(ITEMS.__contains__)

    return measure.is_money(is_amount)
