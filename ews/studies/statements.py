"""Accrual features and the restatement label, from one row of statements per firm and year."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ews.errors import EwsError
from ews.filings.captions import quoted
from ews.studies.cases import Roles, describe_rows, find_column, is_text

FIRM, YEAR, LABEL = "firm", "year", "restated"
MATERIAL_CHANGE = 0.05
ITEMS = (
    "total_assets", "cash", "receivables", "inventories", "fixed_assets", "short_term_debt",
    "long_term_debt", "total_liabilities", "preferred_stock", "sales", "net_income",
    "net_income_before_audit", "market_value", "employees",
)  # fmt: skip
TELLING_ITEMS = ("total_assets", "sales", "net_income")


def from_statements(table: pd.DataFrame, roles: Roles) -> pd.DataFrame | None:
    """Put the features in the amounts' place, if the table is one of statements.

    That takes a firm, a year and the telling items. The table's own columns win over computed ones.
    """
    found = {name: item for item in ITEMS if (name := find_column(table, item))}
    firm, year = roles.id or find_column(table, FIRM), roles.time or find_column(table, YEAR)
    if not set(TELLING_ITEMS) <= set(found.values()) or not firm or not year:
        return None
    about = describe_rows(table, replace(roles, id=firm, time=year, size=None))
    excluded = [name for each in roles.exclude if (name := find_column(table, each))]
    amounts = table.drop(columns=excluded).rename(columns=found)
    features = accrual_features(amounts, about["id"], about["year"])
    new = [name for name in features if not find_column(table, name)]
    return table.drop(columns=list(found)).join(features[new])


def restated(before_audit: pd.Series, after_audit: pd.Series) -> pd.Series:
    """1 where the audit moved profit by over 5%, as any change of sign does; NaN if not known."""
    change = (after_audit - before_audit).abs()
    # The small allowance keeps a change of exactly 5% from tipping over by rounding.
    is_material = change > MATERIAL_CHANGE * before_audit.abs() * (1 + 1e-9)
    return is_material.astype(float).where(change.notna())


def accrual_features(statements: pd.DataFrame, firms: pd.Series, years: pd.Series) -> pd.DataFrame:
    """Return the features that the items allow, and the label if profit before audit is given."""
    if texts := [name for name in ITEMS if name in statements and is_text(statements[name])]:
        raise EwsError(f"The column {quoted(texts[0])} must hold numbers.")
    keys = pd.MultiIndex.from_arrays([firms, years])
    if (faulty := keys.duplicated() | firms.isna() | years.isna()).any():
        raise EwsError(
            f"Row {faulty.idxmax()} repeats or lacks its firm and year. Statements need one row "
            "per firm and year."
        )

    def last(values: pd.Series, years_ago: int = 1) -> pd.Series:
        earlier = pd.MultiIndex.from_arrays([firms, years - years_ago])
        return values.set_axis(keys).reindex(earlier).set_axis(values.index)

    # Most firms have no preferred stock, so a table without the column is taken to mean that.
    s = statements.assign(preferred_stock=statements.get("preferred_stock", 0.0))
    s = s.reindex(columns=ITEMS)
    average_assets = (s.total_assets + last(s.total_assets)) / 2
    # The accruals of Richardson, Sloan, Soliman and Tuna are the change in working capital,
    # non-current operating assets and financial assets, whose terms cancel down to this.
    non_cash_equity = s.total_assets - s.total_liabilities - s.preferred_stock - s.cash
    cash_sales = s.sales - (s.receivables - last(s.receivables))
    average_roa = s.net_income / average_assets
    label = restated(s.net_income_before_audit, s.net_income)
    features = {
        "rsst_acc": (non_cash_equity - last(non_cash_equity)) / average_assets,
        "ch_rec": (s.receivables - last(s.receivables)) / average_assets,
        "ch_inv": (s.inventories - last(s.inventories)) / average_assets,
        "soft_assets": (s.total_assets - s.fixed_assets - s.cash) / s.total_assets,
        "inv_ta": s.inventories / s.total_assets,
        "ch_cs": cash_sales / last(cash_sales) - 1,
        "ch_roa": average_roa - last(average_roa),
        "roa": s.net_income / s.total_assets,
        "sale_ta": s.sales / s.total_assets,
        "sale_rec": s.sales / s.receivables,
        "ch_emp": s.employees / last(s.employees) - s.total_assets / last(s.total_assets),
        "btm": (s.total_assets - s.total_liabilities) / s.market_value,
        "lev": (s.short_term_debt + s.long_term_debt) / s.total_assets,
        "past_restatements": last(label) + last(label, 2) + last(label, 3),
        LABEL: label,
    }
    return pd.DataFrame(features).replace([np.inf, -np.inf], np.nan).dropna(axis=1, how="all")
