import math
import re
from datetime import date
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ews.domain.built_in import BUILT_IN
from ews.output import charts, words
from ews.output.axes import Axis, fit
from ews.reports.file_names import bank_report_name
from ews.reports.verdict import write_score

quick = settings(max_examples=100, derandomize=True, deadline=None)
figures = st.floats(-1e15, 1e15)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (words.number(-1234.56, 1), "−1,234.6"),
        (words.percent(-0.00001), "0.0%"),
        (words.percent(math.nan), "–"),
        (words.amount(209_026_000 * 1000), "209.0 billion"),
        (words.statistic(0.0000123, 4), "1.23e−5"),
        (words.day("2009-03-31"), "31 March 2009"),
        (words.typeset("On 2009-03-31 it was -2% (B-2)."), "On 31 March 2009 it was −2% (B-2)."),
    ],
)
def test_numbers_and_dates_are_written_for_people(written, expected):
    assert written == expected


@quick
@given(st.floats(0, 1))
def test_a_probability_is_never_shown_as_certain(probability):
    assert words.probability(probability) not in ("0.0%", "100.0%")
    assert write_score("logit", probability) not in ("0.0000", "1.0000")


@quick
@given(figures, st.sampled_from(["R1", "R5"]))
def test_any_ratio_fits_its_column(value, key):
    assert len(words.shown(BUILT_IN[key], value)) <= 9


@quick
@given(st.lists(figures, max_size=6), st.sampled_from(["", "%"]))
def test_an_axis_spans_its_values_with_distinct_labels(values, unit):
    scale = fit(Axis(unit=unit), values, 3)

    slack = (scale.high - scale.low) * 1e-6
    assert all(scale.low - slack <= value <= scale.high + slack for value in values)
    labels = [label for _, label in scale.ticks]
    assert 2 <= len(set(labels)) == len(labels) <= 6


@quick
@given(st.lists(st.none() | figures | st.sampled_from([math.nan, math.inf]), max_size=6))
def test_a_chart_of_any_values_is_well_formed(values):
    xs = list(range(len(values)))

    drawn = charts.plot(
        charts.Band(xs, values, values),
        charts.Line(xs, values, "<A&B>"),
        charts.Dots(xs, values),
        charts.Bars(xs, values),
    )

    assert "<A&B>" in "".join(ElementTree.fromstring(drawn).itertext())
    assert not re.search("nan|inf|None", drawn)


def test_a_missing_value_breaks_a_line():
    drawn = charts.Line([1, 2, 3, 4, 5], [1, 2, None, 4, 5]).draw(int, int)

    assert 'd="M1 1L2 2M4 4L5 5"' in drawn


@quick
@given(
    st.sets(st.text(min_size=1) | st.sampled_from(["a/b", "a-b", "a b", ".."]), min_size=2),
    st.text(),
)
def test_file_names_are_safe_and_never_shared(bank_ids, bank_name):
    names = {bank_report_name(each, bank_name, date(2024, 3, 31)) for each in bank_ids}

    assert len(names) == len(bank_ids)
    for name in names:
        assert re.fullmatch(r"[^\W_][\w+-]*\.pdf", name)
        assert len(name.encode()) < 200


@pytest.mark.parametrize("most", range(30, 150, 7))
def test_a_long_reason_is_never_cut_inside_a_figure(most):
    reason = (
        "Undercapitalised: capital adequacy ratio is 7.25%, under 8%; leverage ratio is 3.125%,"
        " under 4%. Core capital fell 12.75 points in a year, from USD 1,234.5 million."
    )

    kept = words.shortened(reason, most).removesuffix("…")

    assert 0 < len(kept) <= most
    assert re.match(r"[.,;:]? [a-zA-Z]", reason.removeprefix(kept))
    assert not kept[-1].isdigit()
