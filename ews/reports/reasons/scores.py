"""Why a bank has its score, or none."""

import math
from typing import assert_never

from ews.domain import reasons as codes
from ews.domain.indicator import Component
from ews.domain.phrases import listed, mid_sentence, ordinal, some_of
from ews.language import figure, tr, trn
from ews.reports.reasons.drivers import say_driver, say_mover
from ews.reports.reasons.figures import phrase_of, phrases_of, say_apart


def on_score(reason: codes.ScoreReason) -> str:
    match reason:
        case codes.Driver():
            return say_driver(reason)
        case codes.Mover():
            return say_mover(reason)
        case codes.EquityIsWorstCase():
            return tr("Its equity is negative.")
        case codes.NothingStandsOut():
            return tr("No ratio sets it far apart from its peers.")
        case codes.ClearsPast():
            return _clears_past(reason)
        case codes.ClearsTogether(share):
            if share is None:
                return tr("No one indicator could move far enough to clear the flag.")
            return tr(
                "No one indicator could clear the flag: together they would have to move"
                " {share} of the way to its peers' medians.",
                share=figure(max(share, 0.01), ".0%"),
            )
        case codes.WeakComponent():
            return _weak_component(reason)
        case codes.LacksInputs(missing, inputs):
            return trn(
                "Its filing lacks {missing} of the model's {count} input: {ratios}.",
                "Its filing lacks {missing} of the model's {count} inputs: {ratios}.",
                inputs,
                missing=len(missing),
                ratios=some_of(phrases_of(missing)),
            )
        case codes.NothingToRank():
            return tr("No indicator of its soundness can be computed from its filing.")
        case codes.ScoreBelied():
            return tr(
                "It has no score, as a filing that is set aside shows worse than the one in use."
            )
    assert_never(reason)


def _clears_past(reason: codes.ClearsPast) -> str:
    now, needed = say_apart(reason.term, reason.value, reason.needed)
    values = {"ratio": phrase_of(reason.term), "now": now, "needed": needed}
    if reason.by_rank:
        return tr(
            "It would be inside today's cut-offs if its {ratio} moved from {now} past {needed},"
            " all else unchanged.",
            **values,
        )
    return tr(
        "The flag would clear if its {ratio} moved from {now} past {needed}, all else unchanged.",
        **values,
    )


def _weak_component(weak: codes.WeakComponent) -> str:
    is_own = weak.component is Component.OTHER
    name = tr("the supervisor's own measure") if is_own else mid_sentence(weak.component.named())
    evidence = listed([_evidence(each) for each in weak.evidence])
    values = {"component": name, "place": _place(weak), "evidence": evidence}
    if weak.is_weakest:
        return tr("It is weakest on {component}, {place}: {evidence}.", **values)
    return tr("It is also weak on {component}, {place}: {evidence}.", **values)


def _place(weak: codes.WeakComponent) -> str:
    from_worst, banks = weak.place, weak.banks
    if banks == 1:
        return tr("with no bank to compare")
    # Banks that tie share the worst of their places.
    if weak.evidence and all(math.isclose(e.value, e.sector_median) for e in weak.evidence):
        return tr("though it is level with the sector")
    if from_worst - 1 > banks / 2:
        return trn(
            "though {worse} of {count} bank are worse",
            "though {worse} of {count} banks are worse",
            banks,
            worse=figure(from_worst - 1, ","),
        )
    if from_worst == 1:
        return trn("the worst of {count} bank", "the worst of {count} banks", banks)
    return trn(
        "the {ordinal} worst of {count} bank",
        "the {ordinal} worst of {count} banks",
        banks,
        ordinal=ordinal(from_worst),
    )


def _evidence(evidence: codes.AgainstMedian) -> str:
    value, median = say_apart(evidence.term, evidence.value, evidence.sector_median)
    values = {"ratio": phrase_of(evidence.term), "value": value}
    if evidence.is_older:
        stated = tr("its {ratio} was {value} in an older filing", **values)
    else:
        stated = tr("its {ratio} is {value}", **values)
    if math.isinf(evidence.value):
        return stated
    return tr("{stated} (sector median {median})", stated=stated, median=median)
