"""One simulated bank, quarter by quarter. Amounts are in thousands and rates are per year."""

import math
from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Economy:
    """`stress` runs from 0 in good times to 1 at the bottom of a downturn."""

    stress: float
    interest_rate: float


class SimulatedBank:
    """Bold lending earns more in good times and sours in bad ones. Luck decides the rest."""

    def __init__(self, luck: Random) -> None:
        self.luck = luck
        self.boldness = luck.gauss(0, 1)
        self.trouble = 0.0
        self.assets = math.exp(luck.gauss(13.3, 1.2))
        self.capital_target = max(0.075, luck.gauss(0.108 - 0.008 * self.boldness, 0.016))
        self.cost_rate = luck.gauss(0.029, 0.0035)
        self.fee_rate = luck.uniform(0.006, 0.012)
        self.demand_share = luck.uniform(0.25, 0.5)
        self.uninsured_share = luck.betavariate(4, 9)
        self.loan_share = 0.62 + 0.05 * self.boldness
        self.borrowed_share = 0.07
        self.central_bank_share = 0.0
        self.equity = self.assets * self.capital_target
        self.bad_loans = self.loans * 0.015
        self.foreclosed = self.bad_loans * 0.15
        self.coverage = luck.uniform(0.3, 0.45)
        self.income: dict[str, float] = {}
        # These matter only under stress. They have luck of their own, which leaves the story alone.
        taste = Random(self.assets)
        self.fx_share = taste.betavariate(2, 10)
        self.open_position_share = taste.gauss(-0.05, 0.12)
        self.gap_share = taste.gauss(-0.06, 0.08)
        self.duration = taste.uniform(1, 5)
        self.concentration = taste.uniform(0.03, 0.16)

    @property
    def loans(self) -> float:
        return self.assets * self.loan_share

    @property
    def allowance(self) -> float:
        return 0.009 * (self.loans - self.bad_loans) + self.coverage * self.bad_loans

    @property
    def capital_ratio(self) -> float:
        return self.equity / self.assets

    def live_through(self, economy: Economy) -> None:
        allowance_before = self.allowance
        self._grow(economy)
        charge_offs = self._sour(economy)
        self._earn(economy, provisions=self.allowance - allowance_before + charge_offs)
        self.income["net_charge_offs"] = charge_offs
        self._settle_with_owners()

    def fails(self, economy: Economy) -> bool:
        """Most failures follow the loss of capital. A few, runs and frauds, come unannounced."""
        insolvency = 0.75 / (1 + math.exp(min(50, (self.capital_ratio - 0.028) / 0.006)))
        sudden = 0.0002 + 0.006 * economy.stress * self.borrowed_share
        return self.luck.random() < insolvency + sudden

    def absorb(self, other: "SimulatedBank") -> None:
        self.assets += other.assets
        self.equity += other.equity
        self.bad_loans += other.bad_loans
        self.foreclosed += other.foreclosed

    def balance_sheet(self) -> dict[str, float]:
        liabilities = self.assets - self.equity
        liquid = 0.96 * self.assets - (self.loans - self.allowance) - self.foreclosed
        deposits = self._deposits()
        tier1 = self.equity - 0.004 * self.assets
        risk_weighted = (0.92 + 0.04 * self.boldness) * self.loans + 0.1 * self.assets
        return {
            "total_assets": self.assets,
            "total_liabilities": liabilities,
            "total_equity": self.equity,
            "intangible_assets": self.equity - tier1,
            "tier1_capital": tier1,
            "cet1_capital": tier1,
            "regulatory_capital": tier1 + min(0.0125 * risk_weighted, max(tier1, 0)),
            "risk_weighted_assets": risk_weighted,
            "gross_loans": self.loans,
            "nonperforming_loans": self.bad_loans,
            "loan_loss_allowance": self.allowance,
            "specific_provisions": self.coverage * self.bad_loans,
            "foreclosed_real_estate": self.foreclosed,
            "cash": 0.3 * liquid,
            "securities": 0.7 * liquid,
            "earning_assets": self.loans - self.bad_loans + 0.9 * liquid,
            "current_assets": liquid + 0.25 * (self.loans - self.bad_loans),
            "current_liabilities": self.demand_share * deposits + self.borrowed_share * liabilities,
            "total_deposits": deposits,
            "demand_deposits": self.demand_share * deposits,
            "uninsured_deposits": self.uninsured_share * deposits,
            "borrowings": self.borrowed_share * liabilities,
            "central_bank_funding": self.central_bank_share * liabilities,
            "fx_loans": self.fx_share * self.loans,
            "net_open_position": self.open_position_share * self.fx_share * self.loans,
            "repricing_gap": self.gap_share * self.assets,
            "securities_duration": self.duration,
            "largest_exposures": self.concentration * self.loans,
        }

    def _deposits(self) -> float:
        return (0.985 - self.borrowed_share - self.central_bank_share) * (self.assets - self.equity)

    def _grow(self, economy: Economy) -> None:
        luck, weakness = self.luck, max(0, 0.07 - self.capital_ratio)
        self.boldness = min(2.5, 0.985 * self.boldness + luck.gauss(0, 0.17))
        pace = (0.016 + 0.009 * self.boldness) * (1 - 1.2 * economy.stress) - 0.6 * weakness
        self.assets *= 1 + pace + luck.gauss(0, 0.012)
        wanted = 0.63 + 0.055 * self.boldness
        self.loan_share += 0.15 * (wanted - self.loan_share) + luck.gauss(0, 0.007)
        wanted = max(0.01, 0.08 + 0.045 * self.boldness)
        self.borrowed_share += 0.2 * (wanted - self.borrowed_share)
        self.central_bank_share = 0.7 * self.central_bank_share + 1.2 * weakness
        self.demand_share = min(0.8, self.demand_share * luck.gauss(1, 0.015))
        self.uninsured_share = min(0.9, self.uninsured_share * luck.gauss(1, 0.015))

    def _sour(self, economy: Economy) -> float:
        """Let some loans go bad and some bad ones leave the books. Return the charge-offs."""
        luck = self.luck
        large_default = luck.uniform(0.8, 1.9) if luck.random() < 0.02 else 0
        self.trouble = 0.87 * self.trouble + luck.gauss(0, 0.2) + large_default
        exposure = (0.2 + 0.75 * economy.stress) * self.boldness + 1.5 * economy.stress
        souring = min(0.06, 0.0028 * math.exp(exposure + self.trouble))
        charge_offs, seized, cured = (share * self.bad_loans for share in (0.1, 0.025, 0.09))
        self.bad_loans += souring * (self.loans - self.bad_loans) - charge_offs - seized - cured
        self.foreclosed = 0.85 * self.foreclosed + seized
        return charge_offs

    def _earn(self, economy: Economy, provisions: float) -> None:
        luck, rate, sheet = self.luck, economy.interest_rate, self.balance_sheet()
        loan_rate = rate + 0.037 + 0.002 * self.boldness + luck.gauss(0, 0.001)
        deposit_rate = rate * (1 - self.demand_share) + 0.001 * self.boldness
        on_loans = loan_rate * (self.loans - self.bad_loans) / 4
        on_deposits = deposit_rate * sheet["total_deposits"] / 4
        interest_income = on_loans + (rate + 0.006) * sheet["securities"] / 4
        borrowed = sheet["borrowings"] + sheet["central_bank_funding"]
        interest_expense = on_deposits + (rate + 0.008) * borrowed / 4
        fees = self.fee_rate * self.assets * luck.gauss(1, 0.12) / 4
        running_costs = 0.8 * self.cost_rate * self.assets * luck.gauss(1, 0.04) / 4
        costs = running_costs + 0.02 * self.foreclosed
        pretax = interest_income - interest_expense + fees - costs - provisions
        self.income = {
            "interest_income": interest_income,
            "interest_expense": interest_expense,
            "loan_interest_income": on_loans,
            "deposit_interest_expense": on_deposits,
            "noninterest_income": fees,
            "noninterest_expense": costs,
            "salaries": 0.53 * running_costs,
            "provisions": provisions,
            "pretax_income": pretax,
            "net_income": pretax - 0.22 * max(pretax, 0),
        }

    def _settle_with_owners(self) -> None:
        """Spare capital is paid out. A weak bank is sometimes rescued, which fools the models."""
        self.equity += self.income["net_income"]
        spare = self.equity - self.capital_target * self.assets
        if spare > 0:
            self.equity -= 0.25 * spare
        elif self.capital_ratio < 0.065 and self.luck.random() < 0.05:
            self.equity -= self.luck.uniform(0.6, 1) * spare
            self.boldness -= 1
