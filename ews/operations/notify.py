"""Telling people about new and escalated alerts and failed runs, through an outbox."""

import os
from uuid import uuid4

from ews.errors import EwsError, TemplateError
from ews.operations.workspace import Workspace
from ews.output.listing import Listing, to_json
from ews.reports.digest import Digest, digest_of
from ews.store import outbox
from ews.system.files import OWNER_ONLY_FILE

WEBHOOK = "webhook"


def destinations(workspace: Workspace) -> list[str]:
    addresses = list(dict.fromkeys(workspace.settings.notify.mail_to))
    return [*addresses, WEBHOOK] if _webhook_url(workspace) else addresses


def queue_news(workspace: Workspace) -> None:
    """Queue a digest of all that each destination has not been told.

    A new destination starts with the latest run, and hears nothing of the history before it.
    """
    wanted = destinations(workspace)
    with workspace.database.reading() as connection:
        if not wanted and not outbox.subscribed(connection):
            return
    lowest = workspace.settings.notify.lowest_severity
    with workspace.database.writing() as connection:
        told, end = outbox.subscribed(connection), outbox.end_of_record(connection)
        for destination in wanted:
            after = told.get(destination) or outbox.before_latest_run(connection)
            events = outbox.alert_news(connection, after, end, lowest)
            if events or outbox.failed_runs(connection, after, end):
                outbox.queue(connection, destination, after, end, workspace.now())
        outbox.subscribe_only(connection, wanted, end)


def deliver(workspace: Workspace) -> list[str]:
    """Send what is waiting, oldest first. Return a sentence for each destination that failed."""
    wanted = destinations(workspace)
    if not wanted:
        return []
    from filelock import FileLock

    # Senders take turns, or both would find the same message waiting.
    with FileLock(workspace.root / ".outbox.lock", mode=OWNER_ONLY_FILE):
        problems = [_deliver_to(workspace, destination) for destination in wanted]
    return [problem for problem in problems if problem]


def send_trial(workspace: Workspace, destination: str) -> None:
    """Send an empty digest at once, to try the settings."""
    url = workspace.settings.web.public_url
    digest = digest_of(
        [], [], key=uuid4().hex, queued_at=workspace.now(), url=url, name_banks=False
    )
    _send(workspace, destination, digest)


def list_messages(workspace: Workspace) -> Listing:
    columns = ["message_id", "destination", "queued_at", "sent_at", "problem"]
    with workspace.database.reading() as connection:
        return Listing(columns, outbox.list_messages(connection, columns))


def _deliver_to(workspace: Workspace, destination: str) -> str | None:
    with workspace.database.reading() as connection:
        messages = outbox.waiting(connection, destination)
    problem = None
    for message in messages:
        try:
            _send(workspace, destination, _digest(workspace, message))
        except EwsError as error:
            with workspace.database.writing() as connection:
                outbox.record_attempt(connection, message, sent_at=None, problem=str(error))
            problem = f"The digest for {destination} waits in the outbox: {str(error).rstrip('.')}."
            # A template may fail on one digest and suit the next; a server that is down takes none.
            if isinstance(error, TemplateError):
                continue
            break
        with workspace.database.writing() as connection:
            outbox.record_attempt(connection, message, sent_at=workspace.now(), problem=None)
    return problem


def _digest(workspace: Workspace, message: outbox.Message) -> Digest:
    settings = workspace.settings
    stretch = message.after, message.last
    with workspace.database.reading() as connection:
        return digest_of(
            outbox.alert_news(connection, *stretch, settings.notify.lowest_severity),
            outbox.failed_runs(connection, *stretch),
            key=message.key,
            queued_at=message.queued_at.astimezone(settings.timezone),
            url=settings.web.public_url,
            name_banks=settings.notify.name_banks,
        )


def _send(workspace: Workspace, destination: str, digest: Digest) -> None:
    # Imported here, so that a night with nothing to send pays for none of them.
    from ews.output.network import post_webhook, send_mail
    from ews.reports.templates import render

    settings = workspace.settings.notify
    if destination == WEBHOOK:
        body = to_json(vars(digest))
        post_webhook(_webhook_url(workspace), body, allow_http=settings.webhook_allow_http)
    else:
        text = render("mail/digest.txt", workspace.templates, {"digest": digest})
        send_mail(
            settings,
            destination,
            subject=digest.text,
            body=text,
            key=digest.id,
            dated=digest.queued_at,
        )


def _webhook_url(workspace: Workspace) -> str:
    in_settings = workspace.settings.notify.webhook_url
    return os.environ.get("EWS_WEBHOOK_URL") or (
        in_settings.get_secret_value() if in_settings else ""
    )
