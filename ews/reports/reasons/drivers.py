"""What sets a bank apart from its peers, as a banker would put it."""

import math
from typing import Final

from ews.domain import reasons as codes
from ews.domain.built_in import BUILT_IN
from ews.domain.indicator import ShownAs, Term
from ews.domain.phrases import decimals_apart, mid_sentence
from ews.language import figure, later, tr, trn
from ews.output.words import capitalised
from ews.reports.reasons.figures import phrase_of, points, say_apart, say_move, with_unit

# The built-in indicators that are a year's change in something, and what that is.
CHANGES: Final = {
    "capital_ratio_change": later("Core capital"),
    "bad_assets_change": later("The bad-asset ratio"),
    "capital_growth": later("Core capital"),
    "asset_growth": later("Assets"),
    "loan_growth": later("Loans"),
    "deposit_growth": later("Deposits"),
}
# Those that the models made up, whose labels would tell a board little.
EXPLAINED: Final = {
    "stressed_capital": later(
        "If half of its bad assets were lost, capital would be {value} of assets in a year,"
        " against {peers} for its peers."
    ),
    "forward_capital": later(
        "Another year with the same result would leave equity at {value} of assets, against"
        " {peers} for its peers."
    ),
    "capital_stability": later(
        "Its capital ratio is {value} its usual swing, against {peers} for its peers."
    ),
    "z_score": later(
        "Equity and a year's profit are {value} the usual swing in profit, against {peers} for its"
        " peers."
    ),
    "troubled_assets_to_capital": later(
        "Bad and overdue assets are {value} of capital and allowance, against {peers} for its"
        " peers."
    ),
    "latest_provisions": later(
        "Provisions are running at {value} of assets a year, against {peers} for its peers."
    ),
    "latest_return": later(
        "Return on assets is running at {value} a year, against {peers} for its peers."
    ),
}


def say_driver(driver: codes.Driver) -> str:
    return _weighed(_against_peers(driver), driver.points)


def say_mover(mover: codes.Mover) -> str:
    term, before, now = mover.term, mover.before, mover.now
    if not (change := _change_of(term)) or not math.isfinite(before + now):
        return _weighed(f"{say_move(term, before, now)}.", mover.points)
    sentence = tr(
        "{change}; at the filing before, {earlier}.",
        change=_own_change(term, *change, now, before),
        earlier=_earlier_change(term, before, now),
    )
    return _weighed(sentence, mover.points)


def _weighed(sentence: str, risk_points: float) -> str:
    if risk_points > 0:
        return sentence
    return tr("In its favour, {sentence}", sentence=mid_sentence(sentence))


def _against_peers(driver: codes.Driver) -> str:
    term, own, median = driver.term, driver.value, driver.peer_median
    value, peers = say_apart(term, own, median)
    values = {"ratio": phrase_of(term), "value": value, "peers": peers}
    if driver.is_older:
        return tr(
            "Its {ratio} was {value} in an older filing, against {peers} for its peers.", **values
        )
    if math.isinf(own):
        return tr("Its {ratio} is at its worst, as capital is negative.", ratio=phrase_of(term))
    if (change := _change_of(term)) and math.isfinite(own + median):
        return f"{_own_change(term, *change, own, median)}; {_peers_change(term, median, own)}."
    if term.key in EXPLAINED and _is_built_in(term):
        return tr(EXPLAINED[term.key], value=value, peers=peers)
    return tr("Its {ratio} is {value}, against {peers} for its peers.", **values)


def _is_built_in(term: Term) -> bool:
    """A supervisor may have given the key another meaning."""
    return term == BUILT_IN[term.key].term


def _change_of(term: Term) -> tuple[str, int] | None:
    """Return what it is a change in, and over how many months."""
    if term.change_in:
        return capitalised(tr(term.change_in)), term.over_months
    return (tr(CHANGES[term.key]), 12) if term.key in CHANGES and _is_built_in(term) else None


def _own_change(term: Term, subject: str, months: int, change: float, other: float) -> str:
    span = tr("in a year") if months == 12 else trn("in {count} month", "in {count} months", months)
    distance = _distance(term, change, other)
    if not change:
        return tr("{subject} did not change {in_a_span}", subject=subject, in_a_span=span)
    values = {"subject": subject, "in_a_span": span}
    values["distance"] = points(distance) if term.in_points else distance
    if change > 0:
        return tr("{subject} rose {distance} {in_a_span}", **values)
    return tr("{subject} fell {distance} {in_a_span}", **values)


def _peers_change(term: Term, change: float, other: float) -> str:
    if not change:
        return tr("peers' did not change")
    if change > 0:
        return tr("peers' rose {distance}", distance=_distance(term, change, other))
    return tr("peers' fell {distance}", distance=_distance(term, change, other))


def _earlier_change(term: Term, change: float, other: float) -> str:
    if not change:
        return tr("there was no change")
    if change > 0:
        return tr("the rise was {distance}", distance=_distance(term, change, other))
    return tr("the fall was {distance}", distance=_distance(term, change, other))


def _distance(term: Term, change: float, other: float) -> str:
    """One decimal, or as many as tell it from the other and from none. Points go unnamed."""
    if term.shown_as != ShownAs.PERCENT:
        return say_apart(term, abs(change), abs(other))[0]
    decimals = max(decimals_apart(change * 100, each * 100, 1) for each in (0, other))
    spec = f",.{decimals}f"
    return figure(abs(change) * 100, spec) if term.in_points else with_unit(term, abs(change), spec)
