"""All that a stress test says, in the shell, on a page and in its report."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sized
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final, NamedTuple

from markupsafe import Markup

from ews.domain.items import ITEMS
from ews.domain.vocabulary import Severity
from ews.output import words
from ews.output.listing import Listing
from ews.output.waterfall import waterfall
from ews.reports.alert_history import title_of
from ews.reports.reasons.figures import spelt
from ews.reports.scenarios import say_lack, say_lacks, shocks_in_words
from ews.stress.minima import LARGEST_MULTIPLE
from ews.stress.outcome import MOMENTS, RATIOS, Outcome
from ews.stress.shocks import Cause

# The inputs that a source may only estimate, and the shock that reads each.
STOOD_IN_FOR: Final = {
    "securities_duration": "rate_rise",
    "repricing_gap": "rate_rise",
    "net_open_position": "depreciation",
}
COLUMNS: Final = (
    *("bank_id", "bank_name", "period", "total_assets", "loss"),
    *("R1_before", "R1_after", "R2_before", "R2_after"),
    *("capital_shortfall", "liquidity_shortfall", "breaking_point"),
    *("severity_before", "severity_after", "breaches", "not_assessed"),
    *(f"loss_{cause}" for cause in Cause),
    *("tax_relief", "profit", "equity_before", "equity_after"),
    *(f"{key}_{moment}" for key in RATIOS if key not in ("R1", "R2") for moment in MOMENTS),
)
CANNOT_PAY: Final = "Cannot pay its depositors"
CAUSES: Final = {
    Cause.BAD_LOANS: "New bad loans",
    Cause.WRITE_OFFS: "Write-offs",
    Cause.INTEREST_RATES: "Interest rates",
    Cause.CURRENCY: "Currency",
    Cause.DEPOSIT_RUN: "Forced sales",
}


class Comparison(NamedTuple):
    label: str
    before: float | None
    after: float | None


@dataclass(frozen=True)
class StressReview:
    """What the templates are given. Amounts are in the workspace's unit."""

    name: str
    outcome: Outcome

    @cached_property
    def listing(self) -> Listing:
        """A row for each bank, with those that break first at the top."""
        banks, lacks = self.outcome.banks, self.outcome.lacks
        not_assessed = {key: say_lacks(tuple(each)) for key, each in lacks.items()}
        breaches = {key: "; ".join(titles) for key, titles in self.breaches.items()}
        worded = banks.assign(
            bank_id=banks.index,
            breaches=banks.index.map(breaches),
            not_assessed=banks.index.map(not_assessed),
        )
        return Listing.of_frame(worded[list(COLUMNS)])

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return self.listing.records()

    @cached_property
    def breaches(self) -> dict[str, list[str]]:
        """By bank, the alerts that the shocked figures would raise, the gravest first."""
        outcome, rules = self.outcome, self.outcome.before.rules.headings
        unpaid = outcome.banks.index[outcome.banks["liquidity_shortfall"] > 0]
        titles = defaultdict(list, {bank_id: [CANNOT_PAY] for bank_id in unpaid})
        for bank_id, findings in outcome.findings.items():
            titles[bank_id] += [title_of(each.kind, rules, each.reason) for each in findings]
        return dict(titles)

    @property
    def shocks(self) -> list[str]:
        return shocks_in_words(self.outcome.scenario, self.outcome.before.settings.amount_unit)

    def money(self, amount: float | None, *, short: bool = False) -> str:
        units = amount and amount * self.outcome.before.settings.amount_unit
        return words.short_amount(units) if short else words.amount(units)

    @cached_property
    def totals(self) -> dict[str, float | None]:
        outcome, banks = self.outcome, self.outcome.assessed
        amounts = ("total_assets", "loss", "capital_shortfall", "liquidity_shortfall")
        return {
            "banks": len(outcome.banks),
            "banks_assessed": len(banks),
            "banks_partly_assessed": int(banks.index.isin(outcome.lacks).sum()),
            "banks_short": int(outcome.is_short.sum()),
            "banks_short_already": int((outcome.is_short & (banks["breaking_point"] == 0)).sum()),
            "banks_short_of_capital": int(banks["in_breach"].sum()),
            "banks_short_of_cash": int((banks["liquidity_shortfall"] > 0).sum()),
            "banks_insolvent": int((banks["equity_after"] < 0).sum()),
            "share_of_assets_short": outcome.share_of_assets_short,
            **{key: outcome.total(key) for key in (*amounts, "equity_before", "equity_after")},
            **{f"{k}_{at}": outcome.sector_ratio(k, at) for k in ("R1", "R2") for at in MOMENTS},
        }

    @property
    def headline(self) -> str:
        totals, banks = self.totals, len(self.outcome.banks)
        if not totals["banks_assessed"]:
            return "No shock could be assessed: the filings lack the items that it acts on."
        if not self._of_what:
            return "No minimum of capital can be computed, so no shortfall is known."
        if totals["banks_assessed"] == 1:
            who = "It" if banks == 1 else "The one bank assessed"
            would = "would" if totals["banks_short"] else "would not"
            return f"{who} {would} fall short of {self._of_what}."
        tested = f"the {words.counted(len(self.outcome.assessed), 'bank')} assessed"
        if not totals["banks_short"]:
            return f"None of {tested} would fall short of {self._of_what}."
        share = totals["share_of_assets_short"]
        held = f", with {words.percent(share)} of their assets," if share is not None else ""
        return f"{totals['banks_short']:,} of {tested}{held} would fall short of {self._of_what}."

    @property
    def summary(self) -> list[str]:
        totals, is_one = self.totals, len(self.outcome.banks) == 1
        if (loss := totals["loss"]) is None:
            return []
        said = [f"The {'gain' if loss < 0 else 'loss'} is {self.money(abs(loss))}."]
        if capital := totals["capital_shortfall"]:
            said.append(f"It would take {self.money(capital)} to restore the minima.")
        if cash := totals["liquidity_shortfall"]:
            at = "" if is_one else f" at {self._banks('banks_short_of_cash')}"
            said.append(f"Withdrawals of {self.money(cash)} could not be paid{at}.")
        if totals["banks_insolvent"]:
            said.append(f"{'It' if is_one else self._banks('banks_insolvent')} would be insolvent.")
        if totals["banks_short_already"]:
            who = "It" if is_one else self._banks("banks_short_already")
            said.append(f"{who} fell short before any shock.")
        if totals["banks_partly_assessed"]:
            at = "" if is_one else f" for {self._banks('banks_partly_assessed')}"
            said.append(f"Part of the test was not assessed{at}, so the truth may be worse.")
        if passed_by := len(self.outcome.banks) - len(self.outcome.assessed):
            said.append(f"{words.counted(passed_by, 'bank')} could not be assessed at all.")
        return said

    @property
    def ratios(self) -> list[Comparison]:
        """The sector's, as sums over sums. One bank's own are shown whatever their bases."""
        outcome, known = self.outcome, self.outcome.before.standing.ledger.indicators

        def of(key: str, moment: str) -> float | None:
            own = self.rows[0][f"{key}_{moment}"] if len(outcome.banks) == 1 else None
            return outcome.sector_ratio(key, moment) if own is None else float(own)

        compared = (Comparison(known[k].label, of(k, "before"), of(k, "after")) for k in RATIOS)
        return [each for each in compared if each.before is not None]

    @property
    def severities(self) -> list[Comparison]:
        """How many of the banks assessed would be on alert."""
        before, after = (Counter(self.outcome.assessed[f"severity_{at}"]) for at in MOMENTS)
        return [Comparison(each, before[each], after[each]) for each in reversed(Severity)]

    @property
    def steps(self) -> list[tuple[str, float]]:
        """What takes equity from before to after, among the banks that file it."""
        banks = self.outcome.counted
        banks = banks[banks["equity_before"].notna()]
        if banks.empty:
            return []
        parts = ((label, banks[f"loss_{cause}"]) for cause, label in CAUSES.items())
        gains = {
            "Tax relief": banks["tax_relief"].sum(),
            "Profit": banks["profit"].sum(),
            "New capital": self.outcome.scenario.capital_injection * len(banks),
        }
        return [
            ("Before", banks["equity_before"].sum()),
            *((label, -losses.sum()) for label, losses in parts if losses.count()),
            *((label, amount) for label, amount in gains.items() if amount),
            ("After", banks["equity_after"].sum()),
        ]

    @property
    def scale(self) -> tuple[float, str]:
        """How many of the workspace's units make the one that suits the steps, and its name."""
        unit = self.outcome.before.settings.amount_unit
        largest = max(abs(amount) for _, amount in self.steps) * unit
        scale = words.scale_for(largest, least=10, smallest=words.UNITS)
        return scale.size / unit, scale.caption

    @property
    def waterfall(self) -> Markup:
        size, name = self.scale
        steps = [(label, amount / size) for label, amount in self.steps]
        return waterfall(steps, words.capitalised(name), "Equity before and after, by shock")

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
        return [CAUSES[each] for each in self.outcome.causes_unassessed]

    @property
    def assumptions(self) -> list[str]:
        scenario = self.outcome.scenario
        asked = {"profit": scenario.profit_retained, "tax relief": scenario.tax_rate}
        left_out = " and no ".join(what for what, share in asked.items() if not share)
        judge = "the active model" if self.outcome.before.model else "its weakest component"
        return [
            "The shocks fall at once on each bank's latest filing. No bank reacts, and none harms"
            " another." + (f" There is no {left_out}." if left_out else ""),
            f"Each bank is judged by its own limits and by {judge}, against unshocked peers.",
            "The capital shortfall restores the legal minima, without buffers.",
            "The breaking point is the multiple of the shocks at which capital or cash first falls"
            f" short. It is 0 if it already has, and blank if it has not by {LARGEST_MULTIPLE}.",
            *self.particular_assumptions,
        ]

    @property
    def particular_assumptions(self) -> Iterator[str]:
        """Those that come of these banks' filings."""
        outcome = self.outcome

        def of(banks: Sized) -> str:
            return "this bank" if len(outcome.banks) == 1 else words.counted(len(banks), "bank")

        if banks := outcome.assumed_duration:
            yield (
                f"A duration of {outcome.scenario.assumed_duration:g} years is assumed for the"
                f" securities of {of(banks)}, as none is filed."
            )
        stand_ins = outcome.before.sector.stand_ins
        for item, shock in STOOD_IN_FOR.items():
            if item in stand_ins and getattr(outcome.scenario, shock):
                yield (
                    f"Where no figure is filed for {words.mid_sentence(ITEMS[item].label)}, it is"
                    f" estimated as {spelt(stand_ins[item])}. That may be far out."
                )
        if len(thin := outcome.assessed[outcome.assessed["on_book_equity"] == 1]):
            yield (
                f"No legal minimum can be computed for {of(thin)}, so the limit on equity to assets"
                " takes its place."
            )
        if banks := outcome.carried:
            yield f"An earlier filing gives a missing item for {of(banks)}."
        if len(behind := outcome.assessed[outcome.assessed["period"] < outcome.period]):
            yield f"The latest filing of {of(behind)} is older than {words.day(outcome.period)}."
        if len(members := outcome.assessed.drop(index=outcome.counted.index)):
            yield f"Totals leave out {of(members)}, already in a parent's consolidated figures."
        ledger = outcome.before.standing.ledger
        if any(map(ledger.has, ledger.indicators)):
            yield "A ratio that is filed ready moves only where its items are known too."

    @property
    def _of_what(self) -> str:
        """Name what is short or, where nothing is, what was tested."""
        totals = self.totals
        short = [kind for kind in ("capital", "cash") if totals[f"banks_short_of_{kind}"]]
        tested = {
            "capital": totals["capital_shortfall"] is not None,
            "cash": self.outcome.scenario.deposit_outflow and totals["liquidity_shortfall"] == 0,
        }
        kinds = short or [kind for kind, is_tested in tested.items() if is_tested]
        return (" and " if short and totals["banks"] == 1 else " or ").join(kinds)

    def _banks(self, key: str) -> str:
        return words.counted(int(self.totals[key] or 0), "bank")
