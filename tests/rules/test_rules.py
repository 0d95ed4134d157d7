import tomllib
from datetime import date

import pandas as pd
import pytest
from pydantic import ValidationError

from ews.domain.periods import month_end
from ews.errors import EwsError
from ews.reports.reasons import say
from ews.reports.trouble import say_trouble
from ews.rules.apply import apply_rules
from tests.ratios.sectors import sector_of, standing_in

YEAR_ENDS = ("2022-12-31", "2023-12-31")


def assess(*rows, jurisdiction=None, toml=""):
    sector = sector_of(*rows, jurisdiction=jurisdiction)
    standing = standing_in(sector, **tomllib.loads(toml))
    return apply_rules(standing, standing.settings)


def outcomes_of(results):
    rows = [
        (bank_id, rule, reason.outcome, say(reason), severity)
        for rule, applied in results.by_rule.items()
        for bank_id, (reason, severity) in applied.judgements.items()
    ]
    return pd.DataFrame(
        rows, columns=["bank_id", "rule", "outcome", "detail", "severity"], dtype=object
    )


def outcome_of(rule, *rows, bank="A", **options):
    outcomes = outcomes_of(assess(*rows, **options)).set_index(["bank_id", "rule"])
    return outcomes.loc[bank, rule] if (bank, rule) in outcomes.index else None


def verdict(rule, *rows, **options):
    """The severity of a breach, "screen", "passed", "not_assessed" or "no such rule"."""
    found = outcome_of(rule, *rows, **options)
    if found is None:
        return "no such rule"
    return (found.severity or "screen") if found.outcome == "breached" else found.outcome


def on_both_sides(last, rule, figures, **options):
    """The verdicts on the same figures in the last quarter before a change, and in the next."""
    periods = (month_end(date.fromisoformat(last), months) for months in (0, 3))
    return [verdict(rule, figures | {"period": each}, **options) for each in periods]


STRONG = {"total_assets": 1000, "tier1_capital": 100, "R2": 0.15, "R3": 0.14}


def leverage_only(percent):
    return {"total_assets": 1000, "tier1_capital": percent * 10}


@pytest.mark.parametrize(
    ("rule", "figures", "last", "before", "after"),
    [
        ("tier1_capital", {"R3": 0.042}, "2012-12-31", "passed", "critical"),
        ("tier1_capital", {"R3": 0.05}, "2013-12-31", "passed", "critical"),
        ("tier1_capital", {"R3": 0.058}, "2014-12-31", "passed", "critical"),
        ("cet1_capital", {"cet1_ratio": 0.03}, "2012-12-31", "no such rule", "critical"),
        ("cet1_capital", {"cet1_ratio": 0.037}, "2013-12-31", "passed", "critical"),
        ("cet1_capital", {"cet1_ratio": 0.042}, "2014-12-31", "passed", "critical"),
        ("leverage", leverage_only(2.9), "2017-12-31", "no such rule", "critical"),
    ],
)
def test_a_filing_meets_the_basel_minimum_of_its_period(rule, figures, last, before, after):
    assert on_both_sides(last, rule, figures) == [before, after]


CBLR = "community_bank_leverage"
BUILDER = {"construction_loans": 120, "regulatory_capital": 100}


@pytest.mark.parametrize(
    ("rule", "figures", "last", "before", "after"),
    [
        ("capital_category", STRONG | {"R3": 0.07}, "2014-12-31", "passed", "watch"),
        ("capital_category", STRONG | {"R3": 0.05}, "2014-12-31", "watch", "critical"),
        ("capital_category", leverage_only(10), "2019-12-31", "not_assessed", "passed"),
        ("cet1_category", {"cet1_ratio": 0.06}, "2014-12-31", "no such rule", "watch"),
        (CBLR, leverage_only(9), "2019-12-31", "no such rule", "screen"),
        (CBLR, leverage_only(8), "2020-03-31", "watch", "passed"),
        (CBLR, leverage_only(8.5), "2020-12-31", "passed", "screen"),
        (CBLR, leverage_only(8.8), "2021-12-31", "passed", "screen"),
        (CBLR, leverage_only(8.8), "2026-06-30", "screen", "passed"),
        ("property_concentration", BUILDER, "2006-09-30", "no such rule", "screen"),
    ],
)
def test_a_us_filing_is_judged_by_the_rule_of_its_period(rule, figures, last, before, after):
    assert on_both_sides(last, rule, figures, jurisdiction="US") == [before, after]


@pytest.mark.parametrize(
    ("figures", "sentence"),
    [
        ({"R2": 0.099}, "Not well capitalised: capital adequacy ratio is 9.90%, under 10%."),
        ({"R2": 0.09998}, "Not well capitalised: capital adequacy ratio is 9.998%, under 10%."),
        ({"tier1_capital": 39}, "Undercapitalised: leverage ratio is 3.90%, under 4%."),
        ({"R3": 0.039}, "Significantly undercapitalised: tier 1 ratio is 3.90%, under 4%."),
        (
            {"tier1_capital": 20},
            "Critically undercapitalised: tangible equity ratio (tier 1) is 2.00%, 2% or less.",
        ),
    ],
)
def test_the_worst_capital_category_that_fits_is_named(figures, sentence):
    assert outcome_of("capital_category", STRONG | figures, jurisdiction="US").detail == sentence


def test_a_bank_exactly_at_the_minimum_meets_it():
    figures = {"regulatory_capital": 0.88, "risk_weighted_assets": 11}

    assert verdict("capital_adequacy", figures) == "passed"
    assert verdict("capital_adequacy", figures | {"regulatory_capital": 0.8799}) == "critical"


def test_national_rules_apply_only_to_that_nations_data():
    us, other = (assess(STRONG, jurisdiction=each).headings for each in ("US", "PE"))

    assert us["capital_category"].citation == "12 CFR 324.403"
    assert "capital_category" not in other
    assert "capital_adequacy" in other.keys() - us.keys()


@pytest.mark.parametrize("jurisdiction", ["US", None])
def test_a_rule_whose_inputs_are_absent_is_never_passed(jurisdiction):
    outcomes = outcomes_of(assess({"total_assets": 1000}, jurisdiction=jurisdiction))

    assert set(outcomes["outcome"]) == {"not_assessed"}


def test_a_rule_that_is_not_assessed_says_what_it_lacks():
    found = outcome_of("capital_adequacy", {"regulatory_capital": 5})

    assert found.detail == "Cannot be judged without risk-weighted assets."


RUNNABLE = {"total_assets": 1000, "total_equity": 70, "total_deposits": 900}
RUNNABLE |= {"uninsured_deposits": 800, "cash": 100, "securities": 500}


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        ({"htm_cost": 400, "htm_fair_value": 390}, "passed"),
        ({"htm_cost": 400, "htm_fair_value": 345}, "high"),
        ({"htm_cost": 400, "htm_fair_value": 380, "securities": 310}, "high"),
        ({}, "not_assessed"),
        ({"securities": 290}, "high"),
        ({"securities": 0, "uninsured_deposits": 540}, "passed"),
    ],
)
def test_run_risk_needs_flighty_deposits_and_thin_cover_or_hidden_losses(figures, expected):
    assert verdict("run_risk", RUNNABLE | figures) == expected


SOUND = {"total_assets": 1000, "total_equity": 100, "total_deposits": 800, "cash": 100}
SOUND |= {"securities": 400, "gross_loans": 450, "nonperforming_loans": 9, "net_income": 10}
SOUND |= {"loan_loss_allowance": 10, "central_bank_funding": 0}


@pytest.mark.parametrize(
    ("rule", "figures", "expected"),
    [
        ("texas_ratio", {"nonperforming_loans": 111}, "high"),
        ("texas_ratio", {"total_equity": -50}, "high"),
        ("thin_equity", {"total_equity": 29}, "high"),
        ("sharp_deterioration", {"net_income": -26}, "watch"),
        ("rising_bad_loans", {"nonperforming_loans": 33}, "watch"),
        ("fast_growth", {"total_assets": 1301}, "screen"),
        ("thin_liquidity", {"cash": 60, "securities": 39}, "watch"),
        ("deposit_outflow", {"total_deposits": 630}, "screen"),
        ("deposit_outflow", {"total_deposits": 630, "securities": 140}, "watch"),
        ("central_bank_reliance", {"central_bank_funding": 230}, "screen"),
        ("central_bank_reliance", {"central_bank_funding": 410}, "watch"),
    ],
)
def test_a_rule_of_thumb_passes_a_sound_bank_and_catches_a_weak_one(rule, figures, expected):
    history = [SOUND | {"period": period} for period in ("2022-12-31", "2023-09-30")]

    assert verdict(rule, *history, SOUND) == "passed"
    assert verdict(rule, *history, SOUND | figures) == expected


def test_a_bank_in_profit_is_not_said_to_be_losing_its_negative_equity():
    assert verdict("sharp_deterioration", SOUND | {"total_equity": -5, "net_income": 1}) == "passed"
    assert verdict("sharp_deterioration", SOUND | {"total_equity": -5, "net_income": -1}) == "watch"


def test_a_change_in_a_ratio_is_told_in_points():
    peers = [{"bank_id": f"P{n}", "period": day, "R6": 0.02} for n in range(5) for day in YEAR_ENDS]
    history = {"period": "2022-12-31", "R6": 0.02}, {"R6": 0.08}

    found = outcome_of("rising_bad_loans", *history, *peers)

    assert found.severity is None
    assert found.detail == (
        "The year's rise in the non-performing loan ratio is 6.00 points, over 5 points."
    )


def test_a_large_property_book_is_a_concentration_only_if_it_grew_fast():
    book = {"construction_loans": 50, "multifamily_loans": 0, "regulatory_capital": 100}
    book |= {"owner_occupied_loans": 0}
    now = book | {"nonresidential_loans": 250}

    for earlier, expected in [(150, "screen"), (151, "passed")]:
        then = book | {"nonresidential_loans": earlier, "period": "2020-12-31"}
        assert verdict("property_concentration", then, now, jurisdiction="US") == expected


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        ({"owner_occupied_loans": 100}, "screen"),
        ({"owner_occupied_loans": 101}, "passed"),
        ({"owner_occupied_loans": 101, "unsecured_property_loans": 1}, "screen"),
        ({}, "not_assessed"),
        ({"nonresidential_loans": 249}, "passed"),
        ({"construction_loans": 100}, "screen"),
    ],
)
def test_owner_occupied_property_is_no_concentration(figures, expected):
    book = {"construction_loans": 50, "multifamily_loans": 0, "regulatory_capital": 100}
    then = book | {"nonresidential_loans": 90, "owner_occupied_loans": 40, "period": "2020-12-31"}
    now = book | {"nonresidential_loans": 350} | figures

    assert verdict("property_concentration", then, now, jurisdiction="US") == expected
    if "owner_occupied_loans" not in figures:
        found = outcome_of("property_concentration", then, now, jurisdiction="US")
        assert "commercial property lending" not in found.detail.lower()


OWN_LIMITS = """
[[rules.limits]]
rule = "capital_adequacy"
bank = "007"
since = 2023-01-01
until = 2024-12-31
breached_when = "R2 < 0.14"
citation = "Order 12"

[[rules.limits]]
rule = "capital_adequacy"
since = 2023-07-01
breached_when = "R2 < 0.10"
citation = "Banking Act"
"""


@pytest.mark.parametrize(
    ("bank", "period", "ratio", "expected"),
    [
        ("008", "2023-06-30", 0.09, "passed"),
        ("008", "2023-09-30", 0.09, "critical"),
        ("008", "2023-09-30", 0.13, "passed"),
        ("007", "2022-12-31", 0.13, "passed"),
        ("007", "2024-12-31", 0.13, "critical"),
        ("007", "2025-03-31", 0.13, "passed"),
    ],
)
def test_a_banks_own_limit_outranks_the_workspaces_while_it_lasts(bank, period, ratio, expected):
    filing = {"bank_id": bank, "period": period, "R2": ratio}

    assert verdict("capital_adequacy", filing, bank=bank, toml=OWN_LIMITS) == expected


def test_one_banks_order_is_not_cited_to_another():
    results = assess({"bank_id": "007", "R2": 0.2}, {"bank_id": "008", "R2": 0.2}, toml=OWN_LIMITS)

    cited = outcomes_of(results)[outcomes_of(results)["detail"].str.contains("Order 12")]

    assert cited["bank_id"].tolist() == ["007"]
    assert results.headings["capital_adequacy"].citation == "Banking Act"


OWN_RULEBOOK = """
[rules]
rulebooks = []
limits = [{rule = "fx", title = "Open position", breached_when = "fx_gap / total_equity > 0.2"}]
"""


@pytest.mark.parametrize(("equity", "expected"), [(60, None), (40, "critical"), (-40, "critical")])
def test_a_workspace_can_replace_every_rule_with_its_own(equity, expected):
    outcomes = outcomes_of(assess({"fx_gap": 10, "total_equity": equity}, toml=OWN_RULEBOOK))

    assert outcomes[["rule", "severity"]].values.tolist() == [["fx", expected]]


def test_a_rule_can_be_turned_off():
    assert verdict("fast_growth", SOUND, toml='rules.off = ["fast_growth"]') == "no such rule"
    assert outcomes_of(assess(SOUND, toml="rules.rulebooks = []")).empty


def limit(rule="leverage", condition="R1 < 0.1", more=""):
    return f'[[rules.limits]]\nrule = "{rule}"\nbreached_when = "{condition}"\n{more}'


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('rules.off = ["fast_groth"]', "Did you mean fast_growth"),
        (limit(rule="capital_adequasy"), "needs a title. Did you mean capital_adequacy"),
        (limit(rule="overdue"), "is a kind of alert"),
        (limit(condition="R1"), "compares formulas with numbers"),
        (limit(condition="R1 == 0"), "compares formulas with numbers"),
        (limit(condition="print(R1) < 1"), "arithmetic only"),
        (limit(more="since = 2024-01-01\nuntil = 2023-01-01"), "earlier than since"),
    ],
)
def test_a_mistake_in_the_limits_is_named(toml, message):
    with pytest.raises((EwsError, ValidationError), match=message):
        assess(SOUND, toml=toml)


def test_a_limit_that_can_never_bite_is_warned_of():
    toml = limit(condition="leverage_rato < 0.05", more='bank = "7"')

    assert list(map(say_trouble, assess(SOUND, toml=toml).trouble)) == [
        "A limit of leverage is for bank 7, which has not filed.",
        "The rule leverage uses leverage_rato, which no filing has. Did you mean leverage_ratio?",
    ]


def test_a_limit_can_rest_on_an_indicator_that_names_what_only_rules_know():
    toml = """
    amount_unit = 1000
    indicators.size.formula = "total_assets * amount_unit"
    rules.limits = [{rule = "large", title = "Large", breached_when = "size > 5000"}]
    """

    verdicts = [verdict("large", {"total_assets": each}, toml=toml) for each in (4, 6)]

    assert verdicts == ["passed", "critical"]
