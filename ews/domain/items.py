"""The catalogue of line items: one name for each quantity that a filing can hold."""

from dataclasses import dataclass
from enum import Enum
from typing import Final


class ItemKind(Enum):
    BALANCE = "balance"
    INCOME = "income"
    BASIS = "basis"
    YEARS = "years"


@dataclass(frozen=True)
class Item:
    key: str
    label: str
    kind: ItemKind = ItemKind.BALANCE


ITEMS: Final = {
    item.key: item
    for item in (
        Item("total_assets", "Total assets"),
        Item("total_liabilities", "Total liabilities"),
        Item("total_equity", "Equity"),
        Item("minority_interest", "Minority interest"),
        Item("intangible_assets", "Intangible assets"),
        Item("tier1_capital", "Tier 1 capital"),
        Item("cet1_capital", "Common equity tier 1 capital"),
        Item("regulatory_capital", "Regulatory capital"),
        Item("risk_weighted_assets", "Risk-weighted assets"),
        Item("leverage_assets", "Assets for the leverage ratio"),
        Item("gross_loans", "Gross loans"),
        Item("nonperforming_loans", "Non-performing loans"),
        Item("past_due_30_89", "Loans 30 to 89 days overdue"),
        Item("loan_loss_allowance", "Loan-loss allowance"),
        Item("specific_provisions", "Specific provisions"),
        Item("foreclosed_real_estate", "Foreclosed property"),
        Item("construction_loans", "Construction and land loans"),
        Item("nonresidential_loans", "Non-residential property loans"),
        Item("owner_occupied_loans", "Owner-occupied non-residential property loans"),
        Item("multifamily_loans", "Multifamily property loans"),
        Item("unsecured_property_loans", "Loans for commercial property, not secured on it"),
        Item("commercial_loans", "Commercial loans"),
        Item("residential_loans", "Residential mortgages"),
        Item("consumer_loans", "Consumer loans"),
        Item("total_deposits", "Deposits"),
        Item("demand_deposits", "Demand deposits"),
        Item("core_deposits", "Core deposits"),
        Item("brokered_deposits", "Brokered deposits"),
        Item("uninsured_deposits", "Uninsured deposits"),
        Item("borrowings", "Borrowings"),
        Item("central_bank_funding", "Funding from the central bank"),
        Item("cash", "Cash and balances with banks"),
        Item("due_from_banks", "Balances with other banks, where not counted in cash"),
        Item("fed_funds_sold", "Overnight lending and reverse repos"),
        Item("securities", "Securities"),
        Item("htm_cost", "Held-to-maturity securities at cost"),
        Item("htm_fair_value", "Held-to-maturity securities at fair value"),
        Item("afs_cost", "Available-for-sale securities at cost"),
        Item("afs_fair_value", "Available-for-sale securities at fair value"),
        Item("trading_assets", "Trading assets"),
        Item("earning_assets", "Earning assets"),
        Item("current_assets", "Current assets"),
        Item("current_liabilities", "Current liabilities"),
        Item("high_quality_liquid_assets", "High-quality liquid assets"),
        Item("net_cash_outflows", "Net cash outflows over 30 days of stress"),
        Item("available_stable_funding", "Available stable funding"),
        Item("required_stable_funding", "Required stable funding"),
        Item("repricing_gap", "Assets less liabilities that reprice within a year"),
        Item("securities_duration", "Modified duration of securities", ItemKind.YEARS),
        Item("net_open_position", "Assets less liabilities in foreign currency"),
        Item("fx_loans", "Loans in foreign currency"),
        Item("largest_exposures", "Loans to the largest borrowers"),
        Item("net_charge_offs", "Net charge-offs", ItemKind.INCOME),
        Item("salaries", "Salaries", ItemKind.INCOME),
        Item("interest_income", "Interest income", ItemKind.INCOME),
        Item("interest_expense", "Interest expense", ItemKind.INCOME),
        Item("loan_interest_income", "Interest on loans", ItemKind.INCOME),
        Item("deposit_interest_expense", "Interest on deposits", ItemKind.INCOME),
        Item("noninterest_income", "Non-interest income", ItemKind.INCOME),
        Item("noninterest_expense", "Non-interest expense", ItemKind.INCOME),
        Item("provisions", "Provisions for loan losses", ItemKind.INCOME),
        Item("pretax_income", "Pre-tax income", ItemKind.INCOME),
        Item("net_income", "Net income", ItemKind.INCOME),
        Item("income_months", "Months that income covers, if not the year to date", ItemKind.BASIS),
        Item("fiscal_year_end_month", "Last month of the fiscal year, if not 12", ItemKind.BASIS),
    )
}


# Any of these follows from the other two.
IDENTITIES: Final = {
    "total_assets": "total_liabilities + total_equity + optional(minority_interest)",
    "total_liabilities": "total_assets - total_equity - optional(minority_interest)",
    "total_equity": "total_assets - total_liabilities - optional(minority_interest)",
}
# A balance sheet that is out by the first does not add up. By less than the second, it is rounded.
UNBALANCED_SHARE_OF_ASSETS: Final = 0.01
ROUNDING_SHARE_OF_ASSETS: Final = 0.001
# The amounts that a bank's report tabulates.
KEY_ITEMS: Final = ("total_assets", "gross_loans", "total_deposits", "total_equity", "net_income")
# The items that are sums of money.
AMOUNTS: Final = frozenset(
    key for key, item in ITEMS.items() if item.kind in (ItemKind.BALANCE, ItemKind.INCOME)
)
# Balances of one side less the other, which are as often below zero as above.
NET_POSITIONS: Final = ("repricing_gap", "net_open_position")
# What shocks act on. Supervisors also give these names to ratios, so a workspace may have a column
# or an indicator of its own under one. Such an indicator is not the item.
SHOCK_INPUTS: Final = frozenset(
    {*NET_POSITIONS, "securities_duration", "fx_loans", "largest_exposures"}
)
# The amounts that are money in any workspace. Whether the others are is told from their figures.
SURE_AMOUNTS: Final = AMOUNTS - SHOCK_INPUTS
# A column beside the items. Amounts can be compared only between filings that have it alike.
ESTIMATED_UNIT: Final = "unit:estimated"
# Another. It marks the parts of a filing that seem to be in another unit than the rest.
PARTS_IN_DOUBT: Final = "unit:parts_in_doubt"
# Another. It is 1 in the filings of a branch, which has no capital of its own.
NO_CAPITAL: Final = "capital:none"
# Another. It is 1 where a stress test has made the figures, which are then not doubted.
SHOCKED: Final = "figures:shocked"
# Before the name of an income item, the column of what a stress test adds to a year of it.
SHOCK_TO: Final = "shock:"
