"""Notes on what happened to an alert."""

from typing import Final, assert_never

from ews.domain import reasons as codes
from ews.domain.phrases import mid_sentence
from ews.domain.vocabulary import Ending
from ews.language import later, tr
from ews.reports.names import named

REOPENED_BECAUSE: Final = {
    "severity": later("Alert {number} was closed by hand, but the severity is now higher."),
    "reason": later("Alert {number} was closed by hand, but there is a new reason."),
    "review": later("Alert {number} was closed by hand, but its review date has come."),
}
EXIT_SENTENCES: Final = {
    Ending.FAILURE: later("The bank's failure is recorded on {day}."),
    Ending.MERGER: later("The bank's merger is recorded on {day}."),
}


def on_event(note: codes.EventNote) -> str:
    if isinstance(note, codes.ClosingNote):
        return _on_closing(note)
    match note:
        case codes.SeverityChanged(before, now):
            severity = mid_sentence(named(before, "Severity"))
            if now.level > before.level:
                return tr("Raised from {severity}.", severity=severity)
            return tr("Lowered from {severity}.", severity=severity)
        case codes.FurtherMeasure():
            return tr("A further measure is overdue or missed.")
        case codes.Reopened(alert_id, because):
            return tr(REOPENED_BECAUSE[because], number=alert_id)
        case codes.SoundFiling(period):
            return tr("Sound on this count in the filing of {period}.", period=period)
        case codes.AssignedTo(assignee):
            return tr("Assigned to {assignee}.", assignee=assignee)
        case codes.SnoozedUntil(day, remark):
            return f"{tr('Until {day}.', day=day)} {remark or ''}".strip()
        case codes.RunVoided(run_id, why):
            return tr("Run {number} was voided: {reason}", number=run_id, reason=why)
        case codes.NoteOnBank(text):
            return text
        case codes.SnoozeEnded():
            return tr("The snooze ended.")
    assert_never(note)


def _on_closing(note: codes.ClosingNote) -> str:
    match note:
        case codes.ExitRecorded(ending, day):
            return tr(
                EXIT_SENTENCES.get(ending, later("The bank's closure is recorded on {day}.")),
                day=day,
            )
        case codes.EvidenceCorrected(period):
            return tr(
                "The filing of {period}, its only evidence, was amended or withdrawn.",
                period=period,
            )
        case codes.NewId(bank_id):
            return tr("The register now knows this bank as {bank}.", bank=bank_id)
        case codes.StoppedFiling():
            return tr("The bank stopped filing, and no exit is recorded for it.")
        case codes.Replaced():
            return tr("A model now scores the sector, and its alert takes the place of this one.")
    assert_never(note)
