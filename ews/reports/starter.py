"""The starter model, and the weight of the sector's own fit beside it, in words."""

from datetime import date

from ews.domain.models import Evidence, StarterShare
from ews.language.recorded import (
    digits,
    joined,
    joined_with_and,
    localised,
    percentage,
    recorded,
    recorded_n,
)


def name_of(starter: StarterShare) -> str:
    if not (own := starter.own_weight):
        return recorded("the starter")
    return recorded(
        "{starter} starter, {own} own fit", starter=percentage(1 - own), own=percentage(own)
    )


def in_brief(starter: StarterShare) -> str:
    countries = joined_with_and([recorded(each.country) for each in starter.fitted_on])
    if not starter.own_weight:
        return recorded(
            "This is the starter model, fitted on banks of {countries}.", countries=countries
        )
    return recorded(
        "This is {share} the starter model, fitted on banks of {countries}.",
        share=percentage(1 - starter.own_weight),
        countries=countries,
    )


def _origin_of(starter: StarterShare) -> str:
    """Name it and what it was fitted on."""
    sources = joined_with_and([each.described for each in starter.fitted_on])
    if not starter.own_weight:
        return recorded(
            "This is the starter model, fitted on banks of {countries}.", countries=sources
        )
    return recorded(
        "This model is {share} the sector's own fit. The rest is the starter model, fitted on banks"
        " of {countries}.",
        share=percentage(starter.own_weight),
        countries=sources,
    )


def account_of(starter: StarterShare) -> list[str]:
    """Say how it is applied, and why the sector's own fit has the weight that it has."""
    period = date.fromisoformat(starter.period)
    said = [
        _origin_of(starter),
        recorded("The starter compares each bank with the sector as of {period}.", period=period),
    ]
    if starter.evidence:
        said.append(_earned(starter.evidence, starter.unfitted_because))
    return [localised(each) for each in said]


def _earned(evidence: Evidence, unfitted_because: str | None) -> str:
    if not (banks := evidence.unsound_banks):
        return recorded(
            "The sector's own history shows no unsound bank yet, so its own fit has no weight."
        )
    if unfitted_because:
        shown = recorded_n(
            "The sector's own history shows {count} unsound bank, but its own fit has no weight.",
            "The sector's own history shows {count} unsound banks, but its own fit has no weight.",
            banks,
        )
        return joined([shown, unfitted_because])
    if evidence.event_banks:
        shown = recorded_n(
            "The sector's own history shows {count} unsound bank, {number} of them with a failure"
            " or distress.",
            "The sector's own history shows {count} unsound banks, {number} of them with a failure"
            " or distress.",
            banks,
            number=evidence.event_banks,
        )
    else:
        shown = recorded_n(
            "The sector's own history shows {count} unsound bank, none of them with a failure or"
            " distress.",
            "The sector's own history shows {count} unsound banks, none of them with a failure or"
            " distress.",
            banks,
        )
    earned = recorded(
        "A bank with neither counts a third, which makes {counted} and earns the own fit {share} of"
        " the weight. At {needed} it stands alone.",
        counted=digits(f"{evidence.counted:g}"),
        share=percentage(evidence.weight),
        needed=digits(f"{evidence.needed:g}"),
    )
    return joined([shown, earned])
