from contextlib import suppress
from math import e, nan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ews.domain.formula import MAX_DEPTH, MAX_LENGTH, FormulaError, parse_formula

COLUMNS = {"a": [6.0], "b": [3.0], "zero": [0.0], "gap": [nan]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a - b * 2 + 1", 1),
        ("-(a + b) / b", -3),
        ("b ** 2", 9),
        ("a\n  / b", 2),
        ("a + gap", nan),
        ("a / zero", nan),
        ("zero / a", 0),
        ("gap ** 0", nan),
        ("a ** 9 ** 9", nan),
        ("first(gap, b, a)", 3),
        ("first(zero, a)", 0),
        ("a + optional(gap)", 6),
        ("total(a, gap, b)", 9),
        ("total(gap, gap)", nan),
        ("min(a, b, 4)", 3),
        ("max(a, gap)", nan),
        ("abs(b - a)", 3),
        (f"log(a / a * {e})", 1),
        ("log(zero)", nan),
    ],
)
def test_arithmetic_keeps_missing_apart_from_zero(text, expected):
    result = parse_formula(text).evaluate(COLUMNS.__getitem__)

    assert result == pytest.approx([expected], nan_ok=True)


@pytest.mark.parametrize(
    "text",
    ["open(a)", "a.real", "a[0]", "'text'", "a if b else 1", "a < b", "a ^ 2", "True", "abs(*a)",
     "lambda: a", "[a for a in b]", "min(a, b, key=a)", "1j"],
)  # fmt: skip
def test_anything_but_arithmetic_is_refused(text):
    with pytest.raises(FormulaError, match="arithmetic only"):
        parse_formula(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(a + b", "Check its brackets"),
        ("avrage(a)", "Did you mean average"),
        ("ago(a)", r"ago\(x, months\)"),
        ("ago(a, -3)", "1 to 36 months"),
        ("ago(a, b)", "1 to 36 months"),
        ("a * 1" + "0" * 400, "1e100 at most"),
        ("a+" * MAX_LENGTH + "a", "2,000 characters at most"),
        ("-" * (MAX_DEPTH + 1) + "a", "100 operations deep"),
        ("-" * (MAX_LENGTH - 1) + "a", "100 operations deep"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(FormulaError, match=message):
        parse_formula(text)


def test_a_formula_names_its_columns_and_not_its_functions():
    assert parse_formula("first(b, a) / average(b)").names == ("b", "a")


PIECES = [*COLUMNS, *"+-*/(),", "**", "1", "1e99", "first(", "log(", "total(", "ago("]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map(" ".join))
def test_any_text_is_either_refused_or_gives_floats(text):
    with suppress(FormulaError):
        assert parse_formula(text).evaluate(COLUMNS.__getitem__).dtype == np.float64
