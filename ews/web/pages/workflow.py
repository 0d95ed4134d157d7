"""The forms with which an examiner works an alert."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from ews.operations import workflow
from ews.operations.alerts import show_alert
from ews.web.guards import SignedIn, TheWorkspace
from ews.web.inputs import Acknowledgement, Assignment, Closing, Id, Note, Opening, Snooze
from ews.web.responses import bank_address, go_to

router = APIRouter(prefix="/alerts")


@router.post("")
def open_alert(
    request: Request, workspace: TheWorkspace, user: SignedIn, form: Annotated[Opening, Form()]
) -> Response:
    alert_id = workflow.open_alert(workspace, form.bank, form.reason, form.severity, by=user.name)
    return _back_to_bank(request, alert_id, "is open")


@router.post("/{alert_id}/acknowledge")
def acknowledge(
    request: Request,
    workspace: TheWorkspace,
    user: SignedIn,
    alert_id: Id,
    form: Annotated[Acknowledgement, Form()],
) -> Response:
    workflow.acknowledge(workspace, alert_id, form.note, by=user.name)
    return _back_to_bank(request, alert_id, "is acknowledged")


@router.post("/{alert_id}/assign")
def assign(
    request: Request,
    workspace: TheWorkspace,
    user: SignedIn,
    alert_id: Id,
    form: Annotated[Assignment, Form()],
) -> Response:
    workflow.assign(workspace, alert_id, form.to, by=user.name)
    return _back_to_bank(request, alert_id, "is assigned")


@router.post("/{alert_id}/note")
def add_note(
    request: Request,
    workspace: TheWorkspace,
    user: SignedIn,
    alert_id: Id,
    form: Annotated[Note, Form()],
) -> Response:
    workflow.add_note(workspace, alert_id, form.note, by=user.name)
    return _back_to_bank(request, alert_id, "has your note")


@router.post("/{alert_id}/snooze")
def snooze(
    request: Request,
    workspace: TheWorkspace,
    user: SignedIn,
    alert_id: Id,
    form: Annotated[Snooze, Form()],
) -> Response:
    workflow.snooze(workspace, alert_id, form.until, form.note, by=user.name)
    return _back_to_bank(request, alert_id, "is snoozed")


@router.post("/{alert_id}/close")
def close(
    request: Request,
    workspace: TheWorkspace,
    user: SignedIn,
    alert_id: Id,
    form: Annotated[Closing, Form()],
) -> Response:
    workflow.close(workspace, alert_id, form.reason, form.review_on, by=user.name)
    return _back_to_bank(request, alert_id, "is closed")


def _back_to_bank(request: Request, alert_id: int, outcome: str) -> Response:
    alert, _ = show_alert(request.app.state.workspace, alert_id)
    return go_to(request, bank_address(alert.bank_id), f"Alert {alert_id} {outcome}.")
