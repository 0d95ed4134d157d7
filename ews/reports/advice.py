"""Where an examiner might start, given a bank's alerts and its weakest ratios."""

from ews.domain.built_in import BUILT_IN
from ews.domain.indicator import Component
from ews.domain.reasons import Compared
from ews.domain.vocabulary import AlertKind
from ews.language import later, tr
from ews.output import words
from ews.reports.bank_record import BankRecord, ScorecardRow
from ews.reports.filing_kinds import say_kind
from ews.reports.other_filings import breaches_in
from ews.reports.reasons.figures import phrase_of, say_value

STEPS = 3
# A component is worth a look from this percentile on, and so is any one ratio from the next.
WEAK_COMPONENT, WEAK_RATIO = 0.75, 0.95

FOR_ALERT = {
    AlertKind.NEGATIVE_EQUITY: (
        later("Solvency"),
        later(
            "Verify the loss, ask if the owners can recapitalise at once, and ready a"
            " resolution plan."
        ),
    ),
    "run_risk": (
        later("Run risk"),
        later(
            "Test a fast outflow of uninsured deposits against assets at market value, and what can"
            " be pledged the same day."
        ),
    ),
    AlertKind.UNMET_MEASURE: (
        later("The supervisory measure"),
        later("Ask the board why it is not met, then extend it or take a stronger one."),
    ),
    AlertKind.UNSCORABLE: (later("The filing"), later("Obtain a complete, corrected return.")),
    AlertKind.OVERDUE: (
        later("The late filing"),
        later("Ask why it is late, and for the latest management accounts."),
    ),
    AlertKind.RESTATEMENT: (
        later("The restatement"),
        later("Find what changed, and which control missed it."),
    ),
    AlertKind.MANUAL: (
        later("The examiner's concern"),
        later("Follow up the matter on which the alert was opened."),
    ),
}
FOR_COMPONENT = {
    Component.CAPITAL: later("Review the capital plan, payouts and the owners' support."),
    Component.ASSET_QUALITY: later("Review large problem loans, collateral and provisions."),
    Component.MANAGEMENT: later("Review the business plan, costs and board oversight."),
    Component.EARNINGS: later("Separate one-off items from the core result, and test the budget."),
    Component.LIQUIDITY: later("Review funding sources, maturities and fallback plans."),
    Component.OTHER: later("Review the figures behind it."),
}
FOR_INDICATOR = {
    "construction_to_assets": later(
        "Review concentration limits, appraisals and interest reserves."
    ),
    "foreclosed_to_assets": later(
        "Check the book values of foreclosed property against recent sales."
    ),
    "past_due_to_loans": later(
        "Review early arrears, and loans that were rolled over or restructured."
    ),
    "asset_growth": later("Establish what drove the change in size, and how it was funded."),
    "loan_growth": later("Establish what drove the change in lending, and sample recent loans."),
    "brokered_share": later("Check when brokered deposits mature, and what could replace them."),
    "uninsured_share": later("List the largest depositors, and test the loss of several at once."),
    "central_bank_share": later(
        "Review the plan to repay the central bank, and the collateral left."
    ),
    "deposit_growth": later("Establish which deposits moved, and at what price."),
}


def first_steps(bank: BankRecord) -> list[tuple[str, str]]:
    """Return up to three subjects, each with what to do."""
    kinds = {alert.kind for alert in bank.alerts}
    steps = [(tr(name), tr(step)) for kind, (name, step) in FOR_ALERT.items() if kind in kinds]
    is_warned_of = bool(bank.alerts or bank.closed_in_breach)
    warned = kinds | {row.key for row in bank.closed_in_breach}
    breached = _in_breach(bank, warned)
    steps += (
        step for each, step in _in_other_filings(bank, warned).items() if each not in breached
    )
    # A limit is absolute: a bank can breach it and still rank well among weak peers.
    weakest_first = sorted(
        bank.scorecard,
        key=lambda each: (each not in breached, -(bank.components[each].percentile or 0)),
    )
    for component in (each for each in weakest_first if each.named() not in dict(steps)):
        worst = max(bank.scorecard[component], key=lambda row: row.percentile or 0)
        worst = breached.get(component, worst)
        is_weak = (bank.components[component].percentile or 0) >= WEAK_COMPONENT
        is_weak |= component in breached
        if is_weak or (worst.percentile or 0) >= WEAK_RATIO or (is_warned_of and not steps):
            action = FOR_INDICATOR.get(worst.key, FOR_COMPONENT[component])
            evidence = f"{words.mid_sentence(worst.label)} ({worst.values[-1]})"
            steps.append(_step(component, action, evidence))
    return steps[:STEPS]


def _step(component: Component, action: str, evidence: str) -> tuple[str, str]:
    return component.named(), f"{tr(action)} {tr('Start from {ratio}.', ratio=evidence)}"


def _in_other_filings(bank: BankRecord, warned: set[str]) -> dict[Component, tuple[str, str]]:
    steps: dict[Component, tuple[str, str]] = {}
    for filed, figure in breaches_in(bank, warned):
        term = figure.term
        indicator = bank.indicators.get(term.key) or BUILT_IN.get(term.key)
        component = indicator.component if indicator else Component.OTHER
        values = {
            "ratio": f"{phrase_of(term)} ({say_value(term, figure.value)})",
            "kind_of_filing": say_kind(filed.kind),
        }
        if figure.period:
            period = words.day(figure.period)
            evidence = tr("{ratio} in its {kind_of_filing} of {period}", period=period, **values)
        else:
            evidence = tr("{ratio} in its {kind_of_filing}", **values)
        steps.setdefault(component, _step(component, FOR_COMPONENT[component], evidence))
    return steps


def _in_breach(bank: BankRecord, warned: set[str]) -> dict[Component, ScorecardRow]:
    """Return a ratio of each component that is past a limit which raised an alert."""
    figures = {each.term.key: each for each in bank.past_limits(warned)}
    return {
        component: _as_breached(bank, row, figures[row.key])
        for component, rows in bank.scorecard.items()
        for row in reversed(rows)
        if row.key in figures
    }


def _as_breached(bank: BankRecord, row: ScorecardRow, figure: Compared) -> ScorecardRow:
    """A breach in an earlier filing is not the scorecard's last value."""
    if not figure.period:
        return row
    value = words.shown(bank.indicators[row.key], figure.value)
    return row._replace(
        values=[tr("{value} on {period}", value=value, period=words.day(figure.period))]
    )
