"""Every code has a sentence, and comes back from the database as it went in."""

import math
from datetime import date
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Struct
from msgspec.structs import fields
from pydantic_core import from_json

from ews.domain import reasons
from ews.domain.built_in import BUILT_IN
from ews.domain.filing_kinds import FilingKind
from ews.domain.indicator import ShownAs, Term
from ews.domain.reasons import Reason
from ews.domain.vocabulary import RuleOutcome
from ews.language.recorded import Sentence, Wording
from ews.reports.reasons import say
from ews.store.database import as_domain, as_stored, json_text

CODES = [each for each in get_args(Reason) if issubclass(each, reasons.Coded)]
WORDS = st.sampled_from(["logit", "mda"])
TERMS = st.builds(Term, WORDS, st.just("A ratio"), st.sampled_from(ShownAs), st.booleans())
VALUES = {
    float: st.floats(-1e6, 1e6) | st.just(math.inf),
    int: st.integers(1, 5000),
    str: WORDS,
    Term: TERMS,
    Reason: st.just(reasons.NegativeEquity(-0.1)) | WORDS,
    Wording | str: st.just(Sentence("Equity is negative.")) | WORDS,
    FilingKind: st.builds(
        FilingKind, st.sampled_from(["solo", "consolidated"]), st.sampled_from(["main", "weekly"])
    ),
    reasons.Want: TERMS | st.sampled_from([12, "unit", "income_basis"]),
    reasons.Want | None: TERMS | st.sampled_from([None, 12, "unit", "income_basis"]),
    tuple[reasons.AgainstLimit, ...]: st.just((reasons.AgainstLimit(RuleOutcome.BREACHED, ()),)),
}


def any_of(kind):
    if kind in VALUES:
        return VALUES[kind]
    if isinstance(kind, type) and issubclass(kind, Struct):
        return st.builds(kind, **{each.name: any_of(each.type) for each in fields(kind)})
    arguments = get_args(kind)
    if ... in arguments:
        return st.lists(any_of(arguments[0]), min_size=1, max_size=2).map(tuple)
    is_union = arguments and all(isinstance(each, type) for each in arguments)
    return st.one_of(*map(any_of, arguments)) if is_union else st.from_type(kind)


@pytest.mark.parametrize("code", CODES, ids=lambda code: code.__name__)
@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.data())
def test_a_reason_reads_the_same_after_it_was_stored(code, data):
    reason = data.draw(any_of(code))

    [stored] = as_domain(Reason, [from_json(json_text(as_stored(reason)))])

    assert stored == reason
    assert say(stored)


def test_what_is_stored_is_the_code_and_its_values():
    reason = reasons.FilingOverdue(date(2024, 3, 31), date(2024, 5, 15))

    assert as_stored(reason) == {
        "code": "filing_overdue",
        "period": "2024-03-31",
        "due_on": "2024-05-15",
    }
    assert say(reason) == "The filing of 2024-03-31 was due on 2024-05-15 and has not come."


@pytest.mark.parametrize(
    ("key", "own", "peers", "points", "expected"),
    [
        (
            "capital_ratio_change", -0.0304, -0.002, 1,
            "Core capital fell 3.0 points in a year; peers' fell 0.2.",
        ),
        (
            "capital_ratio_change", 0.0104, -0.0003, -1,
            "In its favour, core capital rose 1.0 points in a year; peers' fell 0.03.",
        ),
        ("loan_growth", 0.412, 0, 1, "Loans rose 41.2% in a year; peers' did not change."),
        (
            "R6", 0.0787, 0.0149, 1,
            "Its non-performing loan ratio is 7.87%, against 1.49% for its peers.",
        ),
    ],
)  # fmt: skip
def test_a_driver_is_worded_as_a_banker_would(key, own, peers, points, expected):
    indicator = BUILT_IN[key]

    assert say(reasons.Driver(indicator.term, indicator.component, own, peers, points)) == expected
