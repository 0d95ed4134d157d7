"""Banks side by side, the limits on their charts, and asking for several banks at once."""

import re
from datetime import date

import pytest
from typer.testing import CliRunner

from ews.cli import app
from ews.errors import EwsError
from ews.operations.dossier import load_dossier
from ews.operations.events import list_events
from ews.operations.set_aside import list_set_aside
from tests.measures.conftest import capital
from tests.operation.supervisor import JUNE, SEPTEMBER
from tests.web.conftest import one_database

OWN_LIMITS = """
[[rules.limits]]
rule = "capital_adequacy"
bank = "A"
since = 2024-06-30
breached_when = "R2 < 10.125%"
grades = [{ breached_when = "R2 < 12%", severity = "watch" }]
"""

pytestmark = one_database


def capital_chart(desk, bank, as_of=None):
    trend = load_dossier(desk.workspace, bank, as_of).trends[0]
    return trend.label, {each.caption: each.line.ys for each in trend.held_to}, trend.chart


def test_a_chart_shows_each_limit_from_when_it_held_for_that_bank(desk):
    desk.use(OWN_LIMITS)
    desk.quarter(JUNE, capital(13))
    desk.require(SEPTEMBER, "R2 >= 14% and R1 >= 5%")
    desk.use("")

    label, lines, chart = capital_chart(desk, "A")

    assert label == "Capital adequacy ratio"
    assert lines == {
        "Minimum 10.125%": [0.08, 0.10125],
        "Warning level 12%": [None, 0.12],
        "Target 14%": [0.14],
    }
    assert not re.search("nan|inf", chart)
    assert capital_chart(desk, "B")[1] == {"Minimum 8%": [0.08]}
    assert capital_chart(desk, "A", date(2024, 5, 1))[1] == {"Minimum 8%": [0.08]}


def test_of_graded_limits_a_chart_shows_the_first_critical_one_and_the_warning_before_it(desk):
    desk.use('jurisdiction = "US"')
    desk.run_again()

    assert list(capital_chart(desk, "A")[1]) == ["Minimum 8%", "Warning level 10%"]


def test_a_limit_that_needs_another_ratio_too_is_not_drawn(desk):
    (limits,) = load_dossier(desk.workspace, "A").trail.limits

    # One rule warns of a loss, but only with much of equity gone.
    assert {"R2", "R9"}.intersection(each.key for each in limits.limits) == {"R2"}


def test_banks_are_compared_in_the_order_asked_each_on_its_own_latest_filing(desk):
    desk.quarter(JUNE, capital(7), banks="ABC")

    now = desk.ews.compare("D", "A", "A")
    then = desk.ews.compare(["A", "B"], as_of="2024-05-01")

    assert now.bank_id.tolist() == ["D", "A"]
    assert now.R2.tolist() == pytest.approx([105 / 700, 49 / 700])
    assert now.period.dt.month.tolist() == [3, 6]
    assert now.severity[1] == "critical"
    assert then.R2.tolist() == pytest.approx([70 / 700, 105 / 700])
    with pytest.raises(EwsError, match="5 banks"):
        desk.ews.compare(*"ABCDEF")


def test_every_list_takes_several_banks(desk):
    desk.quarter(JUNE, capital(7))
    for bank in "ABC":
        desk.require(JUNE, bank=bank)
        desk.table([{"bank_id": bank, "date": "2024-07-01", "event": "distress"}])
        desk.table([{"bank_id": bank, "period": "2023-12-31", "total_assets": -1}])
    desk.run_again()
    ews, both = desk.ews, ["A", "C"]

    for listed in (ews.alerts, ews.scores, ews.ratios, ews.filings, ews.stress, ews.measures):
        assert set(listed(bank=both).bank_id) == set(both), listed
    for listed in (list_events, list_set_aside):
        assert {row["bank_id"] for row in listed(desk.workspace, bank=both).records()} == set(both)
    with pytest.raises(EwsError, match="'Z'"):
        ews.alerts(bank=["A", "Z"])


REPEATS = [
    ("ratios --bank A --bank B", 0, r"(?s)A .*10\.00%.*B .*15\.00%"),
    ("stress --bank A --bank B --format csv", 0, "for 2 banks"),
    ("compare A B", 0, r"Capital adequacy ratio +10\.00% +15\.00%"),
    ("scores --period all --period all", 0, "rank"),
    ("scores --period all --period=2024-03-31", 2, "--period: it takes one value"),
    ("alerts list --severity high --severity watch", 2, "--severity: it takes one value"),
    ("alerts assign 1 --to ana --to bo", 2, "'ana' and 'bo'"),
    ("alerts close 1 --reason --by --by ana --by bo", 2, "'ana' and 'bo'"),
    ("ingest file.csv --bank A --bank B", 2, "--bank: it takes one value"),
    ("-wone status --workspace two", 2, "'one' and 'two'"),
    ("stress --set npl_increase=1 --set npl_increase=2", 2, "two values"),
]


def test_a_repeated_option_is_taken_in_full_or_refused(desk):
    environment = {"EWS_WORKSPACE": str(desk.workspace.root)}

    for line, exit_code, said in REPEATS:
        done = CliRunner().invoke(app, line.split(), env=environment)

        assert done.exit_code == exit_code, (line, done.output)
        assert re.search(said, done.output), (line, done.output)
