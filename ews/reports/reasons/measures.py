"""The reasons that concern supervisory measures, in words."""

from typing import Final, assert_never

from ews.domain import reasons as codes
from ews.language import later, tr

# A form offers these beside the types in use. What a person picks is stored as their own text.
USUAL_TYPES: Final = (
    later("Capital increase"),
    later("Liquidity requirement"),
    later("Remedial plan"),
    later("Restriction of business"),
    later("Restriction of dividends"),
    later("Change of management"),
    later("Additional reporting"),
    later("Written warning"),
    later("Fine"),
)


def name_of_type(typed: str) -> str:
    """Any other stays as it was written, though the catalogue may have the same words."""
    return tr(typed) if typed in USUAL_TYPES else typed


def on_measure(reason: codes.OnMeasure) -> str:
    match reason:
        case codes.MeasureUnmet():
            return _unmet(reason)
        case codes.NoFilingToJudge():
            return tr("The bank has no current filing by which to judge the target.")
        case codes.FigureLeftOut(period):
            return tr(
                "The filing of {period} leaves out a figure that the target rests on.",
                period=period,
            )
        case codes.MeasuresInOrder():
            return tr("No measure is overdue or missed any longer.")
    assert_never(reason)


def _unmet(unmet: codes.MeasureUnmet) -> str:
    named = {"id": unmet.measure_id, "type": name_of_type(unmet.type), "deadline": unmet.deadline}
    if unmet.missed_in:
        return tr(
            "Measure {id} ({type}), due on {deadline}, is missed in the filing of {period}.",
            period=unmet.missed_in,
            **named,
        )
    if unmet.target:
        return tr(
            "Measure {id} ({type}) was due on {deadline}, and its target is not shown to be met.",
            **named,
        )
    return tr("Measure {id} ({type}) was due on {deadline}, and is not completed.", **named)
