"""Indicators that serve the models alone: what is under way at a bank, and where it leads."""

from typing import Final

from ews.ratios.indicator import Component, Indicator, Riskier

CORE_CAPITAL: Final = "first(tier1_capital, total_equity - optional(intangible_assets))"
CUSHION: Final = f"{CORE_CAPITAL} + optional(loan_loss_allowance)"
BAD_ASSETS: Final = "nonperforming_loans + optional(foreclosed_real_estate)"
PROFIT_BEFORE_PROVISIONS: Final = (
    "interest_income - interest_expense + noninterest_income - noninterest_expense"
)


def _over_a_year(formula: str) -> str:
    return f"{formula} - ago({formula}, 12)"


PREDICTORS: Final = (
    Indicator(
        "stressed_capital",
        "Capital to assets a year on, with half of bad assets lost",
        f"({CUSHION} + net_income - ({BAD_ASSETS}) / 2) / total_assets",
        Component.CAPITAL,
        Riskier.LOWER,
    ),
    Indicator(
        "capital_ratio_change",
        "Change in core capital to assets over a year",
        _over_a_year(f"{CORE_CAPITAL} / total_assets"),
        Component.CAPITAL,
        Riskier.LOWER,
    ),
    Indicator(
        "capital_growth",
        "Core capital growth over a year",
        f"{CORE_CAPITAL} / ago(max({CORE_CAPITAL}, 0), 12) - 1",
        Component.CAPITAL,
        Riskier.LOWER,
    ),
    Indicator(
        "troubled_assets_to_capital",
        "Bad and overdue assets to capital and allowance",
        f"({BAD_ASSETS} + optional(past_due_30_89)) / ({CUSHION})",
        Component.ASSET_QUALITY,
        Riskier.HIGHER,
    ),
    Indicator(
        "bad_assets_change",
        "Change in bad assets to assets over a year",
        _over_a_year(f"({BAD_ASSETS}) / total_assets"),
        Component.ASSET_QUALITY,
        Riskier.HIGHER,
    ),
    Indicator(
        "latest_provisions",
        "Latest period's annualised provisions to assets",
        "latest(provisions) / total_assets",
        Component.ASSET_QUALITY,
        Riskier.HIGHER,
    ),
    Indicator(
        "latest_return",
        "Latest period's annualised return on assets",
        "latest(net_income) / total_assets",
        Component.EARNINGS,
        Riskier.LOWER,
    ),
    Indicator(
        "pre_provision_return",
        "Profit before provisions to assets",
        f"({PROFIT_BEFORE_PROVISIONS}) / total_assets",
        Component.EARNINGS,
        Riskier.LOWER,
    ),
    Indicator(
        "non_core_funding",
        "Share of assets not funded by core deposits",
        "1 - core_deposits / total_assets",
        Component.LIQUIDITY,
        Riskier.HIGHER,
    ),
)

# Each of these is a candidate for the default model only where the indicator beside it is not.
UNDERSTUDIES: Final = {
    # A bank could look safer by providing too little.
    "allowance_to_loans": "R6",
    # These grow without limit as their denominators near zero.
    "provision_coverage": "texas_ratio",
    "cost_to_income": "pre_provision_return",
    "R10": "pre_provision_return",
    # It rises and falls with interest rates, whatever the bank's health.
    "R11": "pre_provision_return",
    # The same figure, but up to a year older.
    "provisions_to_assets": "latest_provisions",
}
