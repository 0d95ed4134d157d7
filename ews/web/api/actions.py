"""Working an alert. Each call needs the examiner role, and returns the alert as it then is."""

from http import HTTPStatus

from fastapi import APIRouter

from ews.operations import workflow
from ews.web.api.queries import get_alert
from ews.web.api.shapes import AlertWithEvents
from ews.web.guards import TheWorkspace, TokenHolder
from ews.web.inputs import Id
from ews.web.work_inputs import (
    Acknowledgement,
    Assignment,
    Closing,
    Note,
    Opening,
    Regrading,
    Snooze,
)

router = APIRouter(prefix="/alerts", tags=["Actions"])


@router.post("", status_code=HTTPStatus.CREATED)
def open_alert(workspace: TheWorkspace, user: TokenHolder, body: Opening) -> AlertWithEvents:
    """Open an alert by hand, as on a tip-off. A higher severity raises the one that is open."""
    alert_id = workflow.open_alert(workspace, body.bank, body.reason, body.severity, by=user.name)
    return get_alert(workspace, alert_id)


@router.post("/{alert_id}/severity")
def set_severity(
    workspace: TheWorkspace, user: TokenHolder, alert_id: Id, body: Regrading
) -> AlertWithEvents:
    """Raise or lower an alert that was opened by hand."""
    workflow.set_severity(workspace, alert_id, **dict(body), by=user.name)
    return get_alert(workspace, alert_id)


@router.post("/{alert_id}/acknowledge")
def acknowledge(
    workspace: TheWorkspace, user: TokenHolder, alert_id: Id, body: Acknowledgement | None = None
) -> AlertWithEvents:
    workflow.acknowledge(workspace, alert_id, **dict(body or {}), by=user.name)
    return get_alert(workspace, alert_id)


@router.post("/{alert_id}/assign")
def assign(
    workspace: TheWorkspace, user: TokenHolder, alert_id: Id, body: Assignment
) -> AlertWithEvents:
    workflow.assign(workspace, alert_id, **dict(body), by=user.name)
    return get_alert(workspace, alert_id)


@router.post("/{alert_id}/note")
def add_note(
    workspace: TheWorkspace, user: TokenHolder, alert_id: Id, body: Note
) -> AlertWithEvents:
    workflow.add_note(workspace, alert_id, body.note, by=user.name)
    return get_alert(workspace, alert_id)


@router.post("/{alert_id}/snooze")
def snooze(
    workspace: TheWorkspace, user: TokenHolder, alert_id: Id, body: Snooze
) -> AlertWithEvents:
    """Set an alert aside until a day. An escalation wakes it early."""
    workflow.snooze(workspace, alert_id, **dict(body), by=user.name)
    return get_alert(workspace, alert_id)


@router.post("/{alert_id}/close")
def close(
    workspace: TheWorkspace, user: TokenHolder, alert_id: Id, body: Closing
) -> AlertWithEvents:
    """Close an alert. It reopens at a higher severity, for a new reason, or on `review_on`."""
    workflow.close(workspace, alert_id, **dict(body), by=user.name)
    return get_alert(workspace, alert_id)
