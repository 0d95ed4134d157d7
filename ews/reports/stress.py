"""All that a stress test says, in the shell, on a page and in its report."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final, NamedTuple

import pandas as pd
from markupsafe import Markup

from ews.domain.vocabulary import Severity
from ews.language import in_english, later, tr, trc, trn
from ews.output import words
from ews.output.listing import Listing
from ews.output.waterfall import waterfall
from ews.reports.alert_history import title_of
from ews.reports.scenarios import say_lack, say_lacks, shocks_in_words
from ews.reports.stress_assumptions import of_the_filings, of_the_method
from ews.stress.figures import RATIOS
from ews.stress.outcome import MOMENTS, Outcome
from ews.stress.shocks import Cause

COLUMNS: Final = (
    *("bank_id", "bank_name", "period", "total_assets", "loss"),
    *("R1_before", "R1_after", "R2_before", "R2_after"),
    *("capital_shortfall", "liquidity_shortfall", "breaking_point"),
    *("severity_before", "severity_after", "breaches", "not_assessed"),
    *(f"loss_{cause}" for cause in Cause),
    *("tax_relief", "profit", "equity_before", "equity_after"),
    *(f"{key}_{moment}" for key in RATIOS if key not in ("R1", "R2") for moment in MOMENTS),
)
CAUSES: Final = {
    Cause.BAD_LOANS: later("New bad loans"),
    Cause.WRITE_OFFS: later("Write-offs"),
    Cause.INTEREST_RATES: later("Interest rates"),
    Cause.CURRENCY: later("Exchange rate"),
    Cause.DEPOSIT_RUN: later("Forced sales"),
}


class BeforeAndAfter(NamedTuple):
    label: str
    before: float | None
    after: float | None


@dataclass(frozen=True)
class StressReview:
    """What the templates are given. Amounts are in the workspace's unit."""

    name: str
    outcome: Outcome

    @cached_property
    @in_english()
    def frame(self) -> pd.DataFrame:
        """A row for each bank, with those that break first at the top."""
        banks, lacks = self.outcome.banks, self.outcome.lacks
        not_assessed = {key: say_lacks(tuple(each)) for key, each in lacks.items()}
        breaches = {key: "; ".join(titles) for key, titles in self.breaches().items()}
        worded = banks.assign(
            bank_id=banks.index,
            breaches=banks.index.map(breaches),
            not_assessed=banks.index.map(not_assessed),
        )
        return worded[list(COLUMNS)]

    @cached_property
    def listing(self) -> Listing:
        return Listing.of_frame(self.frame)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return self.listing.records()

    def breaches(self) -> dict[str, list[str]]:
        """By bank, the alerts that the shocked figures would raise, the gravest first."""
        outcome, rules = self.outcome, self.outcome.before.rules.headings
        unpaid = outcome.banks.index[outcome.banks["liquidity_shortfall"] > 0]
        titles = defaultdict(list, {key: [tr("Cannot pay its depositors")] for key in unpaid})
        for bank_id, findings in outcome.findings.items():
            titles[bank_id] += [title_of(each.kind, rules, each.reason) for each in findings]
        return dict(titles)

    @property
    def amount_unit(self) -> int:
        return self.outcome.before.settings.amount_unit

    @property
    def shocks(self) -> list[str]:
        return shocks_in_words(self.outcome.scenario, self.amount_unit)

    def money(self, amount: float | None, *, short: bool = False) -> str:
        units = amount and amount * self.amount_unit
        return words.short_amount(units) if short else words.amount(units)

    @cached_property
    def totals(self) -> dict[str, float | None]:
        outcome, banks = self.outcome, self.outcome.assessed
        shortfalls = ("capital_shortfall", "liquidity_shortfall")
        return {
            "banks": len(outcome.banks),
            "banks_assessed": len(banks),
            "banks_partly_assessed": len(outcome.lacks.keys() & banks.index.tolist()),
            "banks_short": int(outcome.is_short.sum()),
            "banks_short_already": int((outcome.is_short & (banks["breaking_point"] == 0)).sum()),
            "banks_short_of_capital": int(banks["in_breach"].sum()),
            "banks_short_of_cash": int((banks["liquidity_shortfall"] > 0).sum()),
            "banks_insolvent": int((banks["equity_after"] < 0).sum()),
            "share_of_assets_short": outcome.share_of_assets_short,
            **{key: outcome.total(key) for key in ("total_assets", "loss")},
            **{key: outcome.total_of_worst(banks[key]) for key in shortfalls},
            **{key: outcome.total(key) for key in ("equity_before", "equity_after")},
            **{f"{k}_{at}": outcome.sector_ratio(k, at) for k in ("R1", "R2") for at in MOMENTS},
        }

    @property
    def headline(self) -> str:
        totals, what = self.totals, self._of_what
        assessed, short = len(self.outcome.assessed), int(self.outcome.is_short.sum())
        if not assessed:
            return tr("No shock could be assessed: the filings lack the items that it acts on.")
        if not what:
            return tr("No minimum of capital can be computed, so no shortfall is known.")
        if totals["banks"] == 1 and short:
            return tr("It would fall short of {what}.", what=what)
        if totals["banks"] == 1:
            return tr("It would not fall short of {what}.", what=what)
        if not short:
            return trn(
                "The {count} bank assessed would not fall short of {what}.",
                "None of the {count} banks assessed would fall short of {what}.",
                assessed,
                what=what,
            )
        values = {"short": words.number(short), "what": what}
        if (share := totals["share_of_assets_short"]) is None:
            return trn(
                "{short} of the {count} bank assessed would fall short of {what}.",
                "{short} of the {count} banks assessed would fall short of {what}.",
                assessed,
                **values,
            )
        return trn(
            "{short} of the {count} bank assessed, with {share} of its assets, would fall short"
            " of {what}.",
            "{short} of the {count} banks assessed, with {share} of their assets, would fall short"
            " of {what}.",
            assessed,
            share=words.percent(share),
            **values,
        )

    @property
    def summary(self) -> list[str]:
        if (loss := self.totals["loss"]) is None:
            return []
        said, amount = [], self.money(abs(loss))
        if loss < 0:
            said.append(tr("The gain is {amount}.", amount=amount))
        elif loss:
            said.append(tr("The loss is {amount}.", amount=amount))
        if capital := self.totals["capital_shortfall"]:
            said.append(
                tr("It would take {amount} to restore the minima.", amount=self.money(capital))
            )
        return [
            *said,
            *(self._of_one_bank() if self.totals["banks"] == 1 else self._of_all_banks()),
        ]

    def _of_one_bank(self) -> Iterator[str]:
        if cash := self.totals["liquidity_shortfall"]:
            yield tr("It could not pay {amount} of withdrawals.", amount=self.money(cash))
        if self.totals["banks_insolvent"]:
            yield tr("It would be insolvent.")
        if self.totals["banks_short_already"]:
            yield tr("It falls short before any shock.")
        if self.totals["banks_partly_assessed"]:
            yield tr("Part of the test was not assessed, so the truth may be worse.")

    def _of_all_banks(self) -> Iterator[str]:
        counts = {key: int(each or 0) for key, each in self.totals.items()}
        if count := counts["banks_short_of_cash"]:
            yield trn(
                "{count} bank could not pay {amount} of withdrawals.",
                "{count} banks could not pay {amount} of withdrawals.",
                count,
                amount=self.money(self.totals["liquidity_shortfall"]),
            )
        if count := counts["banks_insolvent"]:
            yield trn(
                "{count} bank would be insolvent.", "{count} banks would be insolvent.", count
            )
        if count := counts["banks_short_already"]:
            yield trn(
                "{count} bank falls short before any shock.",
                "{count} banks fall short before any shock.",
                count,
            )
        if count := counts["banks_partly_assessed"]:
            yield trn(
                "Part of the test was not assessed for {count} bank, so the truth may be worse.",
                "Part of the test was not assessed for {count} banks, so the truth may be worse.",
                count,
            )
        if count := counts["banks"] - counts["banks_assessed"]:
            yield trn(
                "{count} bank could not be assessed at all.",
                "{count} banks could not be assessed at all.",
                count,
            )

    @property
    def ratios(self) -> list[BeforeAndAfter]:
        """The sector's, as sums over sums. One bank's own are shown whatever their bases."""
        outcome, known = self.outcome, self.outcome.before.standing.ledger.indicators

        def of(key: str, moment: str) -> float | None:
            own = self.rows[0][f"{key}_{moment}"] if len(outcome.banks) == 1 else None
            return outcome.sector_ratio(key, moment) if own is None else float(own)

        compared = (
            BeforeAndAfter(tr(known[k].label), of(k, "before"), of(k, "after")) for k in RATIOS
        )
        return [each for each in compared if each.before is not None]

    @property
    def severities(self) -> list[BeforeAndAfter]:
        """How many of the banks assessed would be on alert."""
        before, after = (Counter(self.outcome.assessed[f"severity_{at}"]) for at in MOMENTS)
        return [BeforeAndAfter(each, before[each], after[each]) for each in reversed(Severity)]

    @property
    def steps(self) -> list[tuple[str, float]]:
        """What takes equity from before to after, among the banks that file it."""
        banks = self.outcome.counted
        banks = banks[banks["equity_before"].notna()]
        if banks.empty:
            return []
        parts = ((tr(label), banks[f"loss_{cause}"]) for cause, label in CAUSES.items())
        gains = {
            tr("Tax relief"): banks["tax_relief"].sum(),
            tr("Profit"): banks["profit"].sum(),
            tr("New capital"): self.outcome.scenario.capital_injection * len(banks),
        }
        return [
            (tr("Before"), banks["equity_before"].sum()),
            *((label, -losses.sum()) for label, losses in parts if losses.count()),
            *((label, amount) for label, amount in gains.items() if amount),
            (tr("After"), banks["equity_after"].sum()),
        ]

    @property
    def scale(self) -> tuple[float, str]:
        """How many of the workspace's units make the one that suits the steps, and its name."""
        unit = self.amount_unit
        largest = max(abs(amount) for _, amount in self.steps) * unit
        scale = words.scale_for(largest, least=10)
        return scale.size / unit, scale.caption

    @property
    def waterfall(self) -> Markup:
        size, name = self.scale
        steps = [(label, amount / size) for label, amount in self.steps]
        return waterfall(steps, words.capitalised(name), tr("Equity before and after, by shock"))

    @cached_property
    def breaking(self) -> list[dict[str, Any]]:
        """The banks that have a breaking point, the lowest first."""
        return [row for row in self.rows if row["breaking_point"] is not None]

    @property
    def broken_by_multiple(self) -> tuple[list[float], list[float]]:
        """The share of the banks assessed that fall short, as the shocks grow to three times."""
        multiples, points = [n / 20 for n in range(61)], self.outcome.assessed["breaking_point"]
        return multiples, [float((points <= each).mean()) for each in multiples]

    @property
    def not_assessed(self) -> list[tuple[str, int]]:
        """Each thing that was not, with the number of banks."""
        counts = Counter(lack for lacks in self.outcome.lacks.values() for lack in lacks)
        return [(say_lack(lack), count) for lack, count in counts.most_common()]

    @property
    def passed_by(self) -> list[str]:
        """The shocks that moved nothing, as no bank has what they act on."""
        return [tr(CAUSES[each]) for each in self.outcome.causes_unassessed]

    @property
    def assumptions(self) -> list[str]:
        return [*of_the_method(self.outcome), *of_the_filings(self.outcome)]

    @property
    def _of_what(self) -> str:
        """Name what is short or, where nothing is, what was tested."""
        totals, has_run = self.totals, self.outcome.scenario.deposit_outflow
        capital, cash = totals["banks_short_of_capital"], totals["banks_short_of_cash"]
        if capital and cash and totals["banks"] == 1:
            return trc("what a bank falls short of", "capital and cash")
        if not (capital or cash):
            capital = totals["capital_shortfall"] is not None
            cash = has_run and totals["liquidity_shortfall"] == 0
        if capital and cash:
            return trc("what a bank falls short of", "capital or cash")
        if cash:
            return trc("what a bank falls short of", "cash")
        return trc("what a bank falls short of", "capital") if capital else ""
