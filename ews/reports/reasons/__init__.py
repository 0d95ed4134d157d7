"""Every reason, caveat and note in words. A code without a sentence is a type error."""

from ews.domain import reasons as codes
from ews.domain.reasons import Reason
from ews.language import tr
from ews.language.recorded import Wording, localised
from ews.reports.filing_kinds import say_in
from ews.reports.reasons.alerts import on_alert
from ews.reports.reasons.caveats import on_indicators, on_kind_of_bank, on_score_caveat
from ews.reports.reasons.events import on_event
from ews.reports.reasons.measures import on_measure
from ews.reports.reasons.scores import on_score


def say(reason: Reason) -> str:
    if isinstance(reason, str | Wording):
        return localised(reason)
    if isinstance(reason, codes.OnMeasure):
        return on_measure(reason)
    if isinstance(reason, codes.OnKindOfBank):
        return on_kind_of_bank(reason)
    if isinstance(reason, codes.IndicatorCaveat):
        return on_indicators(reason)
    if isinstance(reason, codes.ScoreReason):
        return on_score(reason)
    if isinstance(reason, codes.ScoreCaveat):
        return on_score_caveat(reason)
    if isinstance(reason, codes.AroundReasons):
        return _around_others(reason)
    if isinstance(reason, codes.AlertReason):
        return on_alert(reason)
    return on_event(reason)


def _around_others(reason: codes.AroundReasons) -> str:
    match reason:
        case codes.Several(parts):
            return " ".join(map(say, parts))
        case codes.Hovering(passed):
            return f"{tr('Only just back inside its limit.')} {say(passed)}"
        case codes.Improved(period, before):
            earlier = tr("Before that: {reason}", reason=say(before))
            return f"{_how_better(before, str(period))} {earlier}"
        case codes.InOtherFiling(kind, news, period):
            return say_in(kind, say(news), period)
        case codes.InDoubt(news, None, message):
            doubt = tr(
                "The filing that shows this is in doubt, and set aside: {cause}", cause=say(message)
            )
        case codes.InDoubt(news, period, message):
            doubt = tr(
                "The filing of {period} that shows this is in doubt, and set aside: {cause}",
                period=period,
                cause=say(message),
            )
        case codes.FilingSetAside(period, _, message):
            return tr(
                "The filing of {period} was set aside: {cause}", period=period, cause=say(message)
            )
    return f"{say(news)} {doubt}"


def _how_better(before: Reason, period: str) -> str:
    """A bank leaves the weakest few when others sink, though it is no better itself."""
    match before:
        case codes.Several(parts=(first, *_)):
            return _how_better(first, period)
        case codes.WeakComponent():
            return tr("No longer among the weakest in the filing of {period}.", period=period)
        case codes.UnsoundBy(by_rank=True) | codes.RankerAlone(by_rank=True):
            return tr(
                "No longer picked out by the models in the filing of {period}.", period=period
            )
    return tr("Better in the filing of {period}.", period=period)
