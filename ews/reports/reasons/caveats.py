"""What a reader should know before trusting a score or a ratio."""

from typing import assert_never

from ews.domain import reasons as codes
from ews.domain.phrases import listed, some_of
from ews.language import tr, trn
from ews.reports.peer_groups import say_peer_group
from ews.reports.reasons.figures import phrase_of, phrases_of, say_want, spelt


def on_score_caveat(caveat: codes.ScoreCaveat) -> str:
    match caveat:
        case codes.OlderFiling(period, None):
            return tr(
                "The figures rest on an older filing, of {period}: most banks have filed since.",
                period=period,
            )
        case codes.OlderFiling(period, set_aside):
            return tr(
                "The figures rest on an older filing, of {period}: that of {later} is set aside.",
                period=period,
                later=set_aside,
            )
        case codes.OnConsolidated():
            return tr("The score rests on consolidated figures, as the bank files no solo ones.")
        case codes.CarriedInputs(terms):
            return tr(
                "The score rests on an older filing for {ratios}, which the latest does not give.",
                ratios=some_of(phrases_of(terms)),
            )
        case codes.ImputedInputs(terms):
            return tr(
                "The score imputes a typical bank's value for {ratios}.",
                ratios=some_of(phrases_of(terms)),
            )
        case codes.WrittenCaveat(text):
            return text
    assert_never(caveat)


def on_indicators(caveat: codes.IndicatorCaveat) -> str:
    ratios = listed(phrases_of(caveat.terms))
    match caveat:
        case codes.WorstCase():
            return tr("Negative capital makes the worst case of {ratios}.", ratios=ratios)
        case codes.NotComputed(wanted):
            return _not_computed(wanted, ratios)
        case codes.CannotBeTrue(item):
            return tr(
                "Withheld, as the figure filed for {item} cannot be true: {ratios}.",
                item=phrase_of(item),
                ratios=ratios,
            )
        case codes.ReadyRatioOverruled():
            return tr(
                "Computed from the filed items, which belie the safer ratio that was filed:"
                " {ratios}.",
                ratios=ratios,
            )
        case codes.EquityBelied():
            return tr(
                "The balance sheet does not add up, so equity is taken as assets less liabilities,"
                " which is less than was filed: {ratios}.",
                ratios=ratios,
            )
        case codes.Annualised():
            return tr("Income is annualised from part of a year in {ratios}.", ratios=ratios)
        case codes.BasisInferred(months):
            return trn(
                "The filings show that this one's income covers {count} month, and it is read so"
                " in {ratios}.",
                "The filings show that this one's income covers {count} months, and it is read so"
                " in {ratios}.",
                months,
                ratios=ratios,
            )
        case codes.Substituted():
            return _substituted(caveat, ratios)
        case codes.NotFiled():
            return tr("Not filed, so derived or stood in for: {items}.", items=ratios)
        case codes.ComputedWithout(item):
            return tr(
                "Computed without {item}, for which no usable figure is filed: {ratios}.",
                item=phrase_of(item),
                ratios=ratios,
            )
    assert_never(caveat)


def _substituted(caveat: codes.Substituted, ratios: str) -> str:
    values = {"item": phrase_of(caveat.item), "formula": spelt(caveat.formula)}
    if caveat.is_identity:
        return tr("No figure is filed for {item}; it is derived as {formula}.", **values)
    return tr(
        "No figure is filed for {item}; the stand-in, used in {ratios}, is {formula}.",
        ratios=ratios,
        **values,
    )


def _not_computed(wanted: codes.Want | None, ratios: str) -> str:
    if wanted == "income_basis":
        return tr(
            "Withheld, as the filings leave in doubt which months income covers: {ratios}; set"
            " basis under [income] in ews.toml, or income_months in the file.",
            ratios=ratios,
        )
    if wanted == "unit":
        return tr(
            "Withheld, as the unit changed by a rate that is not known: {ratios}; give it under"
            " [[unit_changes]] in ews.toml.",
            ratios=ratios,
        )
    if wanted is None:
        return tr("Not computed, as the denominator is zero: {ratios}.", ratios=ratios)
    return tr("Not computed for want of {item}: {ratios}.", item=say_want(wanted), ratios=ratios)


def on_kind_of_bank(reason: codes.OnKindOfBank) -> str:
    match reason:
        case codes.NotForBranch():
            return tr(
                "A branch has no capital of its own, so no ratio or limit on capital applies."
            )
        case codes.NoCapitalOfItsOwn():
            return tr("The register calls it a branch, which has no capital of its own.")
        case codes.ScoredThroughMembers():
            return tr("The register shows it to be a group, whose members are scored in its place.")
        case codes.TooFewPeers(peer_group, 1):
            return tr(
                "It is compared with all banks, as its peer group ({group}) has only this bank.",
                group=say_peer_group(peer_group),
            )
        case codes.TooFewPeers(peer_group, banks):
            return trn(
                "It is compared with all banks, as its peer group ({group}) has only {count} bank.",
                "It is compared with all banks, as its peer group ({group}) has only {count}"
                " banks.",
                banks,
                group=say_peer_group(peer_group),
            )
    assert_never(reason)
