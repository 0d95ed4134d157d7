"""Checks on a filing's figures. What cannot be true is set aside; what is odd gets a caveat."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Final

import numpy as np

from ews.domain.items import (
    IDENTITIES,
    ITEMS,
    NET_POSITIONS,
    ROUNDING_SHARE_OF_ASSETS,
    UNBALANCED_SHARE_OF_ASSETS,
    ItemKind,
)
from ews.filings.cells import Floats, Mask
from ews.filings.reading.triage import Cause, Triage
from ews.filings.table import Table
from ews.language import later
from ews.language.recorded import digits, recorded

Figures = Mapping[str, Floats]

NEVER_NEGATIVE: Final = (
    "total_liabilities",
    "gross_loans",
    "nonperforming_loans",
    "total_deposits",
    "risk_weighted_assets",
    "leverage_assets",
)
MAY_BE_NEGATIVE: Final = (
    "total_equity",
    "minority_interest",
    "tier1_capital",
    "cet1_capital",
    "regulatory_capital",
)
# Ledgers often keep these below zero, which would turn costs into profit.
POSITIVE_BY_CONVENTION: Final = (
    "loan_loss_allowance",
    "specific_provisions",
    "salaries",
    "interest_expense",
    "deposit_interest_expense",
    "noninterest_expense",
)
WITHIN_ASSETS: Final = ("total_equity", "gross_loans", "cash", "securities", "total_deposits")
MOST_TIMES_ASSETS: Final = 10
# Capital leaves out some losses, so at a bank with no debts it can pass assets, but not by so much.
CAPITAL_TIMES_ASSETS: Final = 2
LONGEST_DURATION_YEARS: Final = 30

ROUNDING_AMOUNT: Final = 3
MOST_DECIMALS: Final = 6


def validate(figures: Figures, triage: Triage, unit: float = 1) -> None:
    """`unit` is what one of the file's own units comes to in these figures."""
    _check_signs(figures, triage)
    _check_parts(figures, triage)
    _check_balance(figures, triage, unit)
    _check_basis(figures, triage)
    _check_duration(figures, triage)


def balance_sheet_faults(filings: Sequence[Mapping[str, float]]) -> dict[int, tuple[Cause, str]]:
    """Check that the parts of each balance sheet fit together. Return the faults by position."""
    keys = {"total_liabilities", "minority_interest", "nonperforming_loans", *WITHIN_ASSETS}
    figures = {
        key: np.array([filing.get(key, np.nan) for filing in filings])
        for key in ("total_assets", *keys)
    }
    triage = Triage(Table({}, {}, np.arange(len(filings))))
    _check_parts(figures, triage)
    _check_balance(figures, triage)
    return triage.faults()


def cannot_be_true(key: str, filed: Callable[[str], Floats]) -> Mask:
    """Mark a balance or a cost that is below zero, or a part above assets, by more than rounding.

    Such a filing may load, with a caveat, but no ratio uses that figure.
    """
    values, assets = filed(key), filed("total_assets")
    if key == "securities_duration":
        return (values < 0) | (values > LONGEST_DURATION_YEARS)
    is_balance = key in ITEMS and ITEMS[key].kind is ItemKind.BALANCE and key not in NET_POSITIONS
    if key in MAY_BE_NEGATIVE and key != "total_equity":
        return values > CAPITAL_TIMES_ASSETS * assets
    if key == "total_equity" or not (is_balance or key in POSITIVE_BY_CONVENTION):
        return np.zeros(len(values), bool)
    wrong = values < -ROUNDING_SHARE_OF_ASSETS * np.nan_to_num(assets)
    if key == "noninterest_expense":
        # Refunds can outweigh running costs, so alone this is no slip of the sign.
        wrong &= filed("interest_expense") < 0
    if key in WITHIN_ASSETS:
        wrong |= values - _allowed_excess(filed, key) > (1 + UNBALANCED_SHARE_OF_ASSETS) * assets
    return wrong


def _check_signs(figures: Figures, triage: Triage) -> None:
    for key, values in figures.items():
        if key == "total_assets":
            why = partial(
                _figure_is, figures, key, later("{item}: {amount}; it must be above zero.")
            )
            triage.set_aside(values <= 0, "impossible_value", why, key)
        if key not in ITEMS or key in NET_POSITIONS or not (negative := values < 0).any():
            continue
        if key in NEVER_NEGATIVE:
            why = partial(
                _figure_is, figures, key, later("{item}: {amount}; it cannot be negative.")
            )
            triage.set_aside(negative, "impossible_value", why, key)
        elif key in POSITIVE_BY_CONVENTION and negative.sum() > max(1, (values > 0).sum()):
            advice = later(
                "{item}: {amount}, and negative for most banks. Give it as positive, or turn it in"
                " a profile."
            )
            triage.set_aside(negative, "wrong_sign", partial(_figure_is, figures, key, advice), key)
        elif key in POSITIVE_BY_CONVENTION or (
            ITEMS[key].kind is ItemKind.BALANCE and key not in MAY_BE_NEGATIVE
        ):
            triage.add_caveat(
                negative, partial(_figure_is, figures, key, later("{item}: {amount}, below zero."))
            )


def _check_parts(figures: Figures, triage: Triage) -> None:
    if "nonperforming_loans" in figures and "gross_loans" in figures:
        above = figures["nonperforming_loans"] > figures["gross_loans"]
        why = partial(
            _figure_is,
            figures,
            "nonperforming_loans",
            later("{item}: {amount}, more than gross loans."),
        )
        triage.set_aside(above, "impossible_value", why, "nonperforming_loans")
    for key in WITHIN_ASSETS:
        if key in figures and "total_assets" in figures:
            assets = figures["total_assets"]
            excess = _allowed_excess(lambda name: figures.get(name, np.full(1, np.nan)), key)
            values = figures[key] - np.nan_to_num(excess)
            most = 1.01 if key == "total_equity" else MOST_TIMES_ASSETS
            why = partial(
                _figure_is, figures, key, later("{item}: {amount}, more than total assets.")
            )
            triage.set_aside(values > most * assets, "impossible_value", why, key)
            triage.add_caveat(values > assets, why)


def _allowed_excess(filed: Callable[[str], Floats], key: str) -> Floats:
    """Gross loans can pass assets by their allowance, and deposits by a lack of equity."""
    if key == "gross_loans":
        return filed("loan_loss_allowance")
    if key != "total_deposits":
        return np.zeros(1)
    shortfall = np.fmax(-filed("total_equity"), filed("total_liabilities") - filed("total_assets"))
    return np.maximum(shortfall, 0)


def _check_balance(figures: Figures, triage: Triage, unit: float = 1) -> None:
    if not {"total_assets", "total_liabilities", "total_equity"} <= figures.keys():
        return
    assets = figures["total_assets"]
    minority = np.nan_to_num(figures.get("minority_interest", 0))
    gap = np.abs(assets - figures["total_liabilities"] - figures["total_equity"] - minority)
    if (apart := np.flatnonzero(gap > 0)).size:
        sides = [figures[key][apart] for key in IDENTITIES]
        gap[apart[gap[apart] < 1.5 * rounding_step(sides, unit)]] = 0

    def why(index: int) -> str:
        return recorded(
            "Assets differ from liabilities plus equity by {amount} ({share} of assets).",
            amount=amount_text(gap[index]),
            share=digits(f"{gap[index] / assets[index]:.2%}"),
        )

    triage.set_aside(gap >= UNBALANCED_SHARE_OF_ASSETS * assets, "unbalanced", why, "total_assets")
    triage.add_caveat(gap > np.minimum(ROUNDING_AMOUNT, ROUNDING_SHARE_OF_ASSETS * assets), why)


def rounding_step(amounts: Sequence[Floats], unit: float) -> Floats:
    """Return what each row's amounts were rounded to: the unit, or its tenth, and so on."""
    in_units = np.nan_to_num(np.array(amounts) / unit)
    step = np.full(in_units.shape[1], 10.0**-MOST_DECIMALS)
    for decimals in reversed(range(MOST_DECIMALS)):
        is_round = np.isclose(in_units, in_units.round(decimals), rtol=1e-14, atol=1e-9).all(axis=0)
        step[is_round] = 10.0**-decimals
    return step * unit


def _check_basis(figures: Figures, triage: Triage) -> None:
    for key, values in figures.items():
        if key in ITEMS and ITEMS[key].kind is ItemKind.BASIS:
            wrong = ~np.isnan(values) & ~np.isin(values, range(1, 13))
            why = recorded("{column} must be a whole number from 1 to 12.", column=key)
            triage.set_aside(wrong, "impossible_value", why, key)


def _check_duration(figures: Figures, triage: Triage) -> None:
    if (key := "securities_duration") in figures:
        wrong = cannot_be_true(key, lambda _: figures[key])
        advice = later("{item}: {amount}, but should be in years, from 0 to {most}.")
        triage.add_caveat(
            wrong, partial(_figure_is, figures, key, advice, most=LONGEST_DURATION_YEARS)
        )


def _figure_is(figures: Figures, key: str, message: str, index: int, **values: int) -> str:
    item, amount = recorded(ITEMS[key].label), amount_text(figures[key][index])
    return recorded(message, item=item, amount=amount, **values)


def amount_text(value: float) -> str:
    return digits(f"{value:,.2f}".removesuffix(".00"))
