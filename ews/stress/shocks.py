"""What each shock costs a bank, and the entries that it makes in its accounts."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Final

import numpy as np

from ews.ratios.timeline import Column
from ews.stress.scenario import OTHER_ASSETS, Scenario

CAPITAL: Final = ("total_equity", "tier1_capital", "cet1_capital", "regulatory_capital")
ASSETS: Final = ("total_assets", "leverage_assets")
LIQUID: Final = ("current_assets", "high_quality_liquid_assets")
# Cash and balances with banks, in the order that they pay a run. Overnight loans come back unasked.
AT_HAND: Final = ("cash", "due_from_banks", "fed_funds_sold")
KINDS_OF_DEPOSIT: Final = (
    *("demand_deposits", "core_deposits", "brokered_deposits", "uninsured_deposits"),
)
NEVER_NEGATIVE: Final = (
    *("risk_weighted_assets", "leverage_assets", "earning_assets", "current_liabilities"),
    *("nonperforming_loans", "securities", *AT_HAND, *LIQUID),
)


class Cause(StrEnum):
    """The parts of the loss."""

    BAD_LOANS = "bad_loans"
    WRITE_OFFS = "write_offs"
    INTEREST_RATES = "interest_rates"
    CURRENCY = "currency"
    DEPOSIT_RUN = "deposit_run"


class Entries(Mapping[str, Column]):
    """What is added to each item. It is summed when read, as a search reads only a few."""

    def __init__(self, filed: Callable[[str], Column], zero: Column) -> None:
        self._filed, self._zero = filed, zero
        self._posted: dict[str, list[Column]] = defaultdict(list)

    def post(self, amount: Column | float, *items: str) -> None:
        known = _or_zero(amount)
        for item in items if known.any() else ():
            self._posted[item].append(known)

    def __getitem__(self, item: str) -> Column:
        if item not in self._posted:
            return self._zero
        total = sum(self._posted[item], self._zero)
        return (
            np.fmax(total, -np.maximum(self._filed(item), 0)) if item in NEVER_NEGATIVE else total
        )

    def __contains__(self, item: object) -> bool:
        return item in self._posted

    def __iter__(self) -> Iterator[str]:
        return iter(self._posted)

    def __len__(self) -> int:
        return len(self._posted)


@dataclass(frozen=True)
class Effect:
    """Each array has a value for each bank.

    changes: what is added to each item. Those of income are a year's.
    losses: by cause, and missing where no part of it was assessed. A gain is below zero.
    lacking: for a key of the scenario and an item, the banks that the shock passed by for it.
    is_assessed: some shock could be applied, or the scenario has none.
    """

    changes: Entries
    losses: dict[Cause, Column]
    tax_relief: Column
    profit: Column
    liquidity_shortfall: Column
    lacking: dict[tuple[str, str], Column]
    is_assessed: Column

    @property
    def loss(self) -> Column:
        gross = sum(map(_or_zero, self.losses.values()), -self.tax_relief)
        return np.where(self.is_assessed, gross + 0.0, np.nan)


def effect_of(
    scenario: Scenario,
    exposure: Callable[[str], Column],
    times: Column | float = 1.0,
    new_capital: Column | float = 0.0,
) -> Effect:
    """Apply the shocks at some `times` their size, with `new_capital` beyond the scenario's."""
    accounts = _Accounts(scenario, exposure, times)
    accounts.pay_in(scenario.capital_injection + new_capital)
    profit = accounts.earn()
    accounts.depreciate()
    accounts.write_off()
    accounts.provide()
    accounts.raise_rates()
    unpaid = accounts.pay_out()
    return accounts.closed(profit, unpaid)


class _Accounts:
    """The entries of one scenario. A figure that is missing makes no entry, and is noted."""

    def __init__(
        self, scenario: Scenario, exposure: Callable[[str], Column], times: Column | float
    ) -> None:
        self.scenario, self.filed, self.times = scenario, exposure, times
        self.zero = np.zeros(len(exposure("total_assets")))
        self.changes = Entries(exposure, self.zero)
        self._add = self.changes.post
        self.losses: dict[Cause, Column] = {}
        self.lacking: dict[tuple[str, str], Column] = {}

    def pay_in(self, amount: Column | float) -> None:
        self._add(amount, *CAPITAL, *ASSETS, "cash", *LIQUID)

    def earn(self) -> Column:
        """Income already holds a year's profit, so this adds only to the balance sheet."""
        if not self.scenario.profit_retained:
            return self.zero
        profit = self.scenario.profit_retained * self._needed("profit_retained", "net_income")
        self._add(profit, *CAPITAL, *ASSETS)
        return _or_zero(profit)

    def depreciate(self) -> None:
        if not self.scenario.depreciation:
            return
        rise = np.maximum(self.scenario.depreciation * self.times, -1)
        gain = rise * self._needed("depreciation", "net_open_position")
        self._lose(Cause.CURRENCY, -gain)
        self._add(gain, "noninterest_income")
        revalued = rise * self._needed("depreciation", "fx_loans")
        self._add(revalued, "fx_loans", "gross_loans", "earning_assets", *ASSETS)
        self._add(revalued, "total_liabilities", "risk_weighted_assets")

    def write_off(self) -> None:
        for item in sorted(key for key, share in self.scenario.loan_losses.items() if share):
            held = np.maximum(self._needed(f"loan_losses.{item}", item), 0)
            lost = self._share(self.scenario.loan_losses[item]) * held
            if item not in OTHER_ASSETS:
                lost = _at_most(lost, self._net_loans)
                self._add(-lost, *{item, "gross_loans"})
            else:
                self._add(-lost, item, *(() if item == "foreclosed_real_estate" else LIQUID))
            self._lose_on_credit(Cause.WRITE_OFFS, lost)
            self._add(lost, "net_charge_offs")
        self._keep_bad_loans_within_loans()

    def provide(self) -> None:
        scenario, rises = self.scenario, []
        if scenario.npl_increase:
            bad = self._needed("npl_increase", "nonperforming_loans")
            rises.append(scenario.npl_increase * self.times * bad)
        if scenario.default_rate:
            loans, bad = (
                self._needed("default_rate", key) for key in ("gross_loans", "nonperforming_loans")
            )
            rises.append(self._share(scenario.default_rate) * np.maximum(loans - bad, 0))
        if scenario.fx_default_rate:
            loans = self._needed("fx_default_rate", "fx_loans") + self.changes["fx_loans"]
            rises.append(self._share(scenario.fx_default_rate) * np.maximum(loans, 0))
        for rise in rises:
            bad = _or_zero(self.filed("nonperforming_loans"))
            good = self._now("gross_loans") - bad - self.changes["nonperforming_loans"]
            turned = _at_most(rise, good)
            provision = _at_most(scenario.provision_rate * turned, self._net_loans)
            self._add(turned, "nonperforming_loans")
            self._add(provision, "loan_loss_allowance", "specific_provisions")
            self._lose_on_credit(Cause.BAD_LOANS, provision)

    def raise_rates(self) -> None:
        if not self.scenario.rate_rise:
            return
        rise = self.scenario.rate_rise * self.times
        gain = rise * self._needed("rate_rise", "repricing_gap")
        self._lose(Cause.INTEREST_RATES, -gain)
        self._add(np.maximum(gain, 0), "interest_income")
        self._add(np.maximum(-gain, 0), "interest_expense")

        held = self._needed("rate_rise", "securities") + self.changes["securities"]
        years = np.where(held == 0, 0, self.filed("securities_duration"))
        if (assumed := self.scenario.assumed_duration) is not None:
            years = np.where(np.isnan(years), assumed, years)
        self.lacking["rate_rise", "securities_duration"] = np.isnan(years)
        self._lose_on_securities(Cause.INTEREST_RATES, held * np.minimum(years * rise, 1))

    def pay_out(self) -> Column:
        """Return what cannot be paid. It stays in deposits, so that the accounts still balance."""
        if not self.scenario.deposit_outflow:
            return self.zero
        needed = ("total_deposits", "cash", "securities")
        deposits, *liquid = (self._needed("deposit_outflow", key) for key in needed)
        owed = self._share(self.scenario.deposit_outflow) * deposits + 0 * sum(liquid)
        unpaid = owed
        for item in AT_HAND:
            used = np.minimum(unpaid, np.fmax(self._now(item), 0))
            self._add(-used, item)
            unpaid = unpaid - used
        haircut = self.scenario.securities_haircut
        raised = np.minimum(unpaid, np.maximum(self._now("securities"), 0) * (1 - haircut))
        # What would fetch nothing is not sold.
        lost = raised * (haircut / (1 - haircut) if haircut < 1 else 0)
        self._add(-raised, "securities", "earning_assets")
        self._lose_on_securities(Cause.DEPOSIT_RUN, lost)

        paid = owed - unpaid + raised
        self._add(-paid, "total_deposits", "total_liabilities", "current_liabilities")
        self._add(-paid, *ASSETS, *LIQUID)
        share = paid / np.where(deposits > 0, deposits, np.nan)
        for item in KINDS_OF_DEPOSIT:
            self._add(-share * self.filed(item), item)
        return unpaid - raised

    def closed(self, profit: Column, unpaid: Column) -> Effect:
        loss = sum(map(_or_zero, self.losses.values()), self.zero)
        relief = self.scenario.tax_rate * loss
        self._add(-loss, "pretax_income")
        self._add(relief - loss, "net_income", *CAPITAL, *ASSETS)
        known = [~np.isnan(each) for each in self.losses.values()]
        is_assessed = np.any(known, axis=0) if known else self.zero == 0
        return Effect(self.changes, self.losses, relief, profit, unpaid, self.lacking, is_assessed)

    def _keep_bad_loans_within_loans(self) -> None:
        if "gross_loans" in self.changes:
            excess = self._now("nonperforming_loans") - self._now("gross_loans")
            lent_less = np.maximum(-self.changes["gross_loans"], 0)
            self._add(-np.clip(excess, 0, lent_less), "nonperforming_loans")

    @property
    def _net_loans(self) -> Column:
        """No bank can lose more on its loans than they stand at in its books."""
        allowance = _or_zero(self.filed("loan_loss_allowance"))
        return self._now("gross_loans") - allowance - self.changes["loan_loss_allowance"]

    def _lose_on_credit(self, cause: Cause, amount: Column) -> None:
        self._lose(cause, amount)
        self._add(amount, "provisions")
        self._add(-amount, "risk_weighted_assets", "earning_assets")

    def _lose_on_securities(self, cause: Cause, amount: Column) -> None:
        self._lose(cause, amount)
        self._add(-amount, "securities", "earning_assets", "noninterest_income", *LIQUID)

    def _lose(self, cause: Cause, amount: Column) -> None:
        if (so_far := self.losses.get(cause)) is not None:
            amount = np.where(np.isnan(amount), so_far, _or_zero(so_far) + amount)
        self.losses[cause] = amount

    def _needed(self, key: str, item: str) -> Column:
        self.lacking[key, item] = np.isnan(self.filed(item))
        return self.filed(item)

    def _now(self, item: str) -> Column:
        return self.filed(item) + self.changes[item]

    def _share(self, share: float) -> Column:
        return np.minimum(share * self.times, self.zero + 1)


def _or_zero(amount: Column | float) -> Column:
    return np.where(np.isnan(amount), 0.0, amount)


def _at_most(amount: Column, ceiling: Column) -> Column:
    """A ceiling that is not known holds nothing down."""
    return np.where(amount > ceiling, np.maximum(ceiling, 0), amount)
