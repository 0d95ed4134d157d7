"""A scenario in words, and what could not be assessed of it."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from ews.domain.built_in import BUILT_IN
from ews.domain.items import ITEMS
from ews.domain.stress import NO_FILING, NO_MINIMUM, Lack
from ews.language import current_language, figure, in_english, later, tr
from ews.output import words
from ews.reports.workbooks import unit_in_words
from ews.stress.scenario import Scenario

SHOCKS = {
    "npl_increase": later("The rise in bad loans"),
    "default_rate": later("The default of good loans"),
    "loan_losses": later("A write-off"),
    "rate_rise": later("The change in interest rates"),
    "depreciation": later("The move in the currency"),
    "fx_default_rate": later("The default of foreign-currency loans"),
    "deposit_outflow": later("The run on deposits"),
    "profit_retained": later("The profit"),
}
# A change in rates acts in two ways, and either is assessed without the other.
PARTS_OF_SHOCKS = {
    Lack("rate_rise", "repricing_gap"): later("The effect of interest rates on income"),
    **dict.fromkeys(
        [Lack("rate_rise", "securities"), Lack("rate_rise", "securities_duration")],
        later("The effect of interest rates on securities"),
    ),
}
# For programs, and so always in English.
WITHOUT_ITEM = {
    NO_FILING: "no usable main return",
    NO_MINIMUM: "no minimum of capital can be computed",
}


def shocks_in_words(scenario: Scenario, amount_unit: int) -> list[str]:
    return list(_sentences(scenario, amount_unit)) or [tr("Nothing happens: it has no shock.")]


def label_of_key(key: str, amount_unit: int) -> str:
    """Name a scenario's key, as a form or a workbook does."""
    if item := key.partition(".")[2]:
        return tr("Written off: {item}", item=item_in_words(item))
    label = tr(Scenario.model_fields[key].title or key)
    unit = unit_in_words(amount_unit) if key == "capital_injection" else ""
    return f"{label}, {unit}" if unit else label


def item_in_words(item: str) -> str:
    return words.mid_sentence(tr(ITEMS[item].label)) if item in ITEMS else item


def say_lack(lack: Lack) -> str:
    """For a reader who has not seen the scenario's keys."""
    if lack.key == NO_FILING:
        return tr("Every shock: there is no usable main return.")
    if lack.item is None:
        return tr("The capital shortfall: no minimum of capital can be computed.")
    key, item = lack.key.partition(".")[0], item_in_words(lack.item)
    if key in SHOCKS:
        shock = PARTS_OF_SHOCKS.get(lack, SHOCKS[key])
        return tr("{shock}: no figure for {item}.", shock=tr(shock), item=item)
    ratio = tr(BUILT_IN[key].label)
    return tr("{ratio} after the shocks: no figure for {item}.", ratio=ratio, item=item)


@lru_cache(maxsize=256)
@in_english()
def say_lacks(lacks: tuple[Lack, ...]) -> str:
    """For a table's cell, by the names that scenarios and files use."""

    def cause(key: str, items: list[str]) -> str:
        return f"{key} lacks {words.listed(items)}" if items else f"{key}: {WITHOUT_ITEM[key]}"

    by_key = groupby(lacks, lambda each: each.key)
    return "; ".join(cause(key, [e.item for e in own if e.item]) for key, own in by_key)


def _sentences(scenario: Scenario, amount_unit: int) -> Iterator[str]:
    yield from _on_loans(scenario)
    if rise := scenario.rate_rise:
        points = figure(abs(rise) * 100, ".6g")
        if points == "1":
            by = tr("one percentage point")
        else:
            by = tr("{figure} percentage points", figure=points)
        if rise > 0:
            yield tr("Interest rates rise by {points}.", points=by)
        else:
            yield tr("Interest rates fall by {points}.", points=by)
    if (rise := scenario.depreciation) > 0:
        yield tr("The price of foreign currency rises by {share}.", share=_percent(rise))
    elif rise:
        yield tr("The price of foreign currency falls by {share}.", share=_percent(-rise))
    if scenario.deposit_outflow:
        yield tr(
            "{share} of deposits are withdrawn. They are paid from cash and balances with banks,"
            " then by selling securities at a loss of {haircut}.",
            share=_percent(scenario.deposit_outflow),
            haircut=_percent(scenario.securities_haircut),
        )
    if share := scenario.profit_retained:
        yield tr("{share} of last year’s result is earned again.", share=_percent(share))
    if share := scenario.tax_rate:
        yield tr("Tax takes {share} of any loss or gain.", share=_percent(share))
    if units := scenario.capital_injection * amount_unit:
        amount = words.amount(units)
        yield tr("Each bank tested receives {amount} of new capital, in cash.", amount=amount)


def _on_loans(scenario: Scenario) -> Iterator[str]:
    if share := scenario.npl_increase:
        yield tr("Bad loans rise by {share}.", share=_percent(share))
    if share := scenario.default_rate:
        yield tr("{share} of good loans turn bad.", share=_percent(share))
    if share := scenario.fx_default_rate:
        yield tr("{share} of foreign-currency loans turn bad.", share=_percent(share))
    if scenario.npl_increase or scenario.default_rate or scenario.fx_default_rate:
        yield tr("{share} of each new bad loan is lost.", share=_percent(scenario.provision_rate))
    written_off = [
        tr("{share} of {loans}", share=_percent(share), loans=item_in_words(key))
        for key, share in scenario.loan_losses.items()
        if share
    ]
    if written_off:
        yield tr("Banks write off {shares}.", shares=words.listed(written_off))


def _percent(share: float) -> str:
    return current_language().percent.format(figure(share * 100, ".6g"))
