"""The forms with which an examiner works a bank, or one of its alerts."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from ews.language import later, tr, trn
from ews.operations import bank_work, workflow
from ews.operations.alerts import show_alert
from ews.output import words
from ews.web import work_inputs as inputs
from ews.web.guards import SignedIn, TheWorkspace
from ews.web.inputs import BankId, Id
from ews.web.responses import bank_address, go_to

Acknowledgement = Annotated[inputs.Acknowledgement, Form()]
AssigneeChoice = Annotated[inputs.AssigneeChoice, Form()]
Closing = Annotated[inputs.Closing, Form()]
Note = Annotated[inputs.Note, Form()]
Opening = Annotated[inputs.Opening, Form()]
Regrading = Annotated[inputs.Regrading, Form()]
Snooze = Annotated[inputs.Snooze, Form()]
TakingUp = Annotated[inputs.TakingUp, Form()]

router = APIRouter()


@router.post("/banks/{bank_id:path}/take-up")
def take_up_bank(
    request: Request, workspace: TheWorkspace, user: SignedIn, bank_id: BankId, form: TakingUp
) -> Response:
    taken = bank_work.take_up(workspace, bank_id, **dict(form), by=user.name)
    done = trn("{count} alert is acknowledged.", "{count} alerts are acknowledged.", len(taken))
    return go_to(request, bank_address(bank_id), done)


@router.post("/banks/{bank_id:path}/assign")
def assign_bank(
    request: Request, workspace: TheWorkspace, user: SignedIn, bank_id: BankId, form: AssigneeChoice
) -> Response:
    to = bank_work.assign(workspace, bank_id, **dict(form), by=user.name)
    done = tr("The bank is no longer assigned.")
    if to:
        done = tr("The bank is assigned to {assignee}.", assignee=to)
    return go_to(request, bank_address(bank_id), done)


@router.post("/banks/{bank_id:path}/snooze")
def snooze_bank(
    request: Request, workspace: TheWorkspace, user: SignedIn, bank_id: BankId, form: Snooze
) -> Response:
    bank_work.snooze(workspace, bank_id, **dict(form), by=user.name)
    done = tr("The bank is snoozed until {day}.", day=words.day(form.until))
    return go_to(request, bank_address(bank_id), done)


@router.post("/banks/{bank_id:path}/note")
def add_note_on_bank(
    request: Request, workspace: TheWorkspace, user: SignedIn, bank_id: BankId, form: Note
) -> Response:
    bank_work.add_note(workspace, bank_id, form.note, by=user.name)
    return go_to(request, bank_address(bank_id), tr("Your note is in the timeline."))


@router.post("/alerts")
def open_alert(
    request: Request, workspace: TheWorkspace, user: SignedIn, form: Opening
) -> Response:
    alert_id = workflow.open_alert(workspace, **dict(form), by=user.name)
    return _back_to_bank(request, alert_id, later("Alert {id} is open."))


@router.post("/alerts/{alert_id}/severity")
def set_severity(
    request: Request, workspace: TheWorkspace, user: SignedIn, alert_id: Id, form: Regrading
) -> Response:
    workflow.set_severity(workspace, alert_id, **dict(form), by=user.name)
    return _back_to_bank(request, alert_id, later("Alert {id} has its new severity."))


@router.post("/alerts/{alert_id}/acknowledge")
def acknowledge(
    request: Request, workspace: TheWorkspace, user: SignedIn, alert_id: Id, form: Acknowledgement
) -> Response:
    workflow.acknowledge(workspace, alert_id, **dict(form), by=user.name)
    return _back_to_bank(request, alert_id, later("Alert {id} is acknowledged."))


@router.post("/alerts/{alert_id}/assign")
def assign(
    request: Request, workspace: TheWorkspace, user: SignedIn, alert_id: Id, form: AssigneeChoice
) -> Response:
    workflow.assign(workspace, alert_id, **dict(form), by=user.name)
    done = later("Alert {id} is assigned.") if form.to else later("Alert {id} is not assigned.")
    return _back_to_bank(request, alert_id, done)


@router.post("/alerts/{alert_id}/note")
def add_note(
    request: Request, workspace: TheWorkspace, user: SignedIn, alert_id: Id, form: Note
) -> Response:
    workflow.add_note(workspace, alert_id, form.note, by=user.name)
    return _back_to_bank(request, alert_id, later("Alert {id} has your note."))


@router.post("/alerts/{alert_id}/snooze")
def snooze(
    request: Request, workspace: TheWorkspace, user: SignedIn, alert_id: Id, form: Snooze
) -> Response:
    workflow.snooze(workspace, alert_id, **dict(form), by=user.name)
    return _back_to_bank(request, alert_id, later("Alert {id} is snoozed."))


@router.post("/alerts/{alert_id}/close")
def close(
    request: Request, workspace: TheWorkspace, user: SignedIn, alert_id: Id, form: Closing
) -> Response:
    workflow.close(workspace, alert_id, **dict(form), by=user.name)
    return _back_to_bank(request, alert_id, later("Alert {id} is closed."))


def _back_to_bank(request: Request, alert_id: int, done: str) -> Response:
    alert, _ = show_alert(request.app.state.workspace, alert_id)
    return go_to(request, bank_address(alert.bank_id), tr(done, id=alert_id))
