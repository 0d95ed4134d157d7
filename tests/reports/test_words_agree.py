"""No sentence may contradict the figures beside it."""

import csv
import math
from dataclasses import replace
from datetime import date

import pytest
from msgspec import structs

from ews.domain import reasons as codes
from ews.domain.built_in import BUILT_IN
from ews.domain.indicator import Component
from ews.domain.periods import month_end
from ews.domain.scores import RuleResult
from ews.domain.vocabulary import RuleOutcome
from ews.operations import workflow
from ews.operations.dossier import load_dossier
from ews.operations.ingest import ingest
from ews.operations.nightly import run_night
from ews.operations.reports import bank_pdf
from ews.operations.reports.monthly import monthly_report
from ews.operations.reports.monthly_review import monthly_review
from ews.operations.workspace import init_workspace, open_workspace
from ews.output import words
from ews.reports.moves import Move, trend_of
from ews.reports.reasons import say
from tests.reports.conftest import at

LIMITS = """
[[rules.limits]]
rule = "capital_adequacy"
breached_when = "R2 < 10%"
grades = [{ name = "Inside the buffer", breached_when = "R2 < 12.5%", severity = "watch" }]
"""
# What sets some banks' last filing apart from the other banks'.
LAST = {
    "B3": {"regulatory_capital": 840},
    "B4": {"regulatory_capital": 699.9},
    "B5": {"regulatory_capital": 630},
    "B6": {"total_equity": 1000, "net_income": -200},
    "B7": {"regulatory_capital": None},
    "B8": {"total_equity": 3000},
}


def filing(number, months_ago):
    """Every bank's bad loans go from 11% to 26% in a year, and keep their order."""
    period = month_end(date(2024, 12, 31), -months_ago)
    figures = {
        "bank_id": f"B{number}",
        "period": period,
        "total_assets": 10_000,
        "total_equity": 1500 + 10 * number,
        "regulatory_capital": 1400 + 10 * number,
        "risk_weighted_assets": 7000,
        "gross_loans": 1000,
        "nonperforming_loans": 260 - 12.5 * months_ago - number / 10,
        "net_income": (100 + number) * period.month / 12,
    }
    return figures | (LAST.get(f"B{number}", {}) if not months_ago else {})


@pytest.fixture(scope="module")
def sinking(tmp_path_factory):
    root = tmp_path_factory.mktemp("sinking")
    init_workspace(root / "workspace").database.close()
    (root / "workspace" / "ews.toml").write_text(LIMITS)
    workspace = open_workspace(root / "workspace", clock=at("2025-03-20"))
    rows = [filing(number, months) for number in range(12) for months in range(13)]
    with (root / "filings.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    ingest(workspace, [root / "filings.csv"])
    for day in (date(2025, 2, 10), date(2025, 3, 10)):
        run_night(workspace, as_of=day, reports=False)
    yield workspace
    workspace.database.close()


def test_a_component_that_sinks_with_the_sector_is_worse_over_the_year(sinking):
    components = load_dossier(sinking, "B1").components

    assert components["asset_quality"].percentile == components["asset_quality"].year_ago
    assert components["asset_quality"].trend == "▲ Worse"
    assert components["capital"].trend == "Steady"


@pytest.mark.parametrize(
    ("moves", "is_partial", "expected"),
    [
        ({"R6": (0.11, 0.26)}, True, "▲ Worse"),
        ({"R6": (0.26, 0.11)}, False, "▼ Better"),
        ({"R6": (0.26, 0.11)}, True, None),
        ({"R6": (0.0010, 0.0012)}, False, "Steady"),
        ({"R6": (0.26, 0.11), "texas_ratio": (0.5, math.inf)}, False, "Mixed"),
        ({"asset_growth": (0.1, 0.5)}, False, None),
    ],
)
def test_a_trend_claims_no_more_than_the_ratios_show(moves, is_partial, expected):
    made = [Move(BUILT_IN[key], *values, spread=0.02) for key, values in moves.items()]

    assert trend_of(made, is_partial=is_partial) == expected


def test_what_changed_opens_with_a_fall_in_capital_whatever_moved_the_score(sinking):
    bank = load_dossier(sinking, "B6")
    movers = tuple(codes.Mover(BUILT_IN[key].term, 0.02, 0.01, 1) for key in ("R9", "R12", "R14"))
    by_a_model = replace(bank, score=structs.replace(bank.score, changes=movers))

    for each in (bank, by_a_model):
        assert "apital-to-assets ratio fell 5.60 points, from 15.60% to 10.00%" in each.changes[0]


def test_a_bank_inside_its_buffer_is_not_said_to_be_below_the_minimum(sinking):
    summary = load_dossier(sinking, "B3").verdict.summary

    assert "minimum total capital (inside the buffer)" in summary
    assert "trips" not in summary


def test_a_narrow_breach_is_never_shown_as_the_limit_itself(sinking):
    bank = load_dossier(sinking, "B4")

    assert bank.headline_ratio.values[-1] == "9.999%"
    assert "is 9.999%, under 10%" in bank.rules[RuleOutcome.BREACHED][0].detail
    assert "10.00%" not in " ".join([*bank.reasons, *bank.changes])


def test_a_breach_that_was_closed_by_hand_is_still_told(sinking, pages, tmp_path):
    for alert in load_dossier(sinking, "B5").alerts:
        workflow.close(sinking, alert.alert_id, "A plan is agreed", by="Ana")

    page = pages(bank_pdf(sinking, "B5")[1])[0]

    assert "Past a limit, though its alert was closed by hand" in page
    assert "is 9.00%, under 10%" in page
    assert "No warning is in force" not in page
    assert "routine monitoring" not in page
    monthly = " ".join(pages(monthly_report(sinking, date(2025, 3, 1), out=tmp_path)[0]))
    assert "1 bank is still in breach, though a critical alert was closed by hand." in monthly
    assert "B5" in monthly.partition("Closed by hand, and still in breach")[2][:80]
    assert monthly_review(sinking, date(2025, 2, 1)).still_in_breach == []


def test_no_bank_passes_every_rule_while_one_is_not_assessed(sinking):
    for bank_id in ("B7", "B11"):
        summary = load_dossier(sinking, bank_id).verdict.summary

        assert "could not be assessed" in summary
        assert "every" not in summary


def test_a_mover_is_explained_by_its_own_figures(sinking, pages, tmp_path):
    pdf, _ = monthly_report(sinking, date(2025, 3, 1), out=tmp_path)

    text = " ".join(pages(pdf))
    movers = text[text.index("Biggest movers") : text.index("CAMEL heat map")]
    assert "B6" in movers
    assert " fell " in movers
    assert "percentile" not in movers


R2 = BUILT_IN["R2"].term


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        (codes.Mover(R2, 0.08004, 0.08001, 1), "fell from 8.004% to 8.001%"),
        (codes.Mover(R2, 0.08106, 0.07104, 1), "fell 1.01 points, from 8.11% to 7.10%"),
        (codes.Mover(R2, 0.14, 0.09999, 1), "fell from 14.00% to 9.999%"),
        (codes.Driver(R2, "other", 0.09999, 0.15, 1), "9.999%, against 15.00%"),
        (codes.Driver(R2, "other", 0.3 - 0.2, 0.15, 1), "10.00%, against 15.00%"),
        (codes.ClearsPast(R2, 0.08001, 0.08004), "from 8.001% past 8.004%"),
        (codes.Driver(R2, "other", 0.08001, 0.08004, 1), "8.001%, against 8.004%"),
        (codes.NegativeEquity(-0.00002), "at -0.002% of assets"),
        (codes.ProfitRestated(date(2024, 12, 31), date(2025, 3, 1), 0.4, 0.1), "0.40 to 0.10"),
        (
            codes.AgainstLimit("breached", (codes.Compared(R2, 0.079999999, "<", 0.08, True),)),
            "7.9999999%, under 8%",
        ),
    ],
)
def test_figures_that_differ_are_never_written_alike(reason, expected):
    assert expected in say(reason)


def test_a_share_is_never_rounded_to_none_or_all():
    shares = [words.percent(each) for each in (0, 0.0001, 0.9999, 1)]

    assert shares == ["0.0%", "<0.1%", ">99.9%", "100.0%"]


def test_a_weakest_component_that_is_better_than_most_is_not_called_the_worst():
    evidence = (codes.AgainstMedian(R2, 0.2, 0.15),)

    said = say(codes.WeakComponent(Component.EARNINGS, True, 12, 12, evidence))

    assert said.startswith("It is weakest on earnings, though 11 of 12 banks are worse")


def test_a_bank_that_others_sank_below_is_not_called_better():
    weak = codes.WeakComponent(Component.CAPITAL, True, 1, 12, ())

    assert "Better" not in say(codes.Improved(date(2024, 12, 31), codes.Several((weak,))))


def test_a_bank_that_ties_with_all_the_others_is_not_called_the_worst():
    weak = codes.WeakComponent(Component.CAPITAL, True, 1, 12, (codes.AgainstMedian(R2, 0.2, 0.2),))

    assert "level with the sector" in say(weak)


def test_a_breach_in_an_earlier_filing_is_quoted_from_that_filing(sinking):
    bank = load_dossier(sinking, "B4")
    figure = codes.Compared(R2, 0.035, "<", 0.1, True, date(2025, 1, 31))
    result = RuleResult(RuleOutcome.BREACHED, codes.AgainstLimit(RuleOutcome.BREACHED, (figure,)))
    bank = replace(bank, score=structs.replace(bank.score, rules={"capital_adequacy": result}))

    assert any("(3.50% on 31 January 2025)" in step for _, step in bank.to_examine)
