"""Telling people about exits, alerts, failed runs and trouble, through an outbox."""

import os
from datetime import date, datetime
from functools import partial
from uuid import uuid4

from ews.domain.changes import Change
from ews.domain.trouble import RunFailed, Undelivered
from ews.domain.vocabulary import RunStatus
from ews.errors import EwsError, TemplateError
from ews.language import reading_in, tr
from ews.operations.trouble import review_record
from ews.operations.workspace import Workspace
from ews.output import cards
from ews.output.listing import Listing, to_json
from ews.reports.digest import CUT_SHORT, MOST_LISTED, Digest, News, digest_of, worth_telling
from ews.reports.trouble import say_trouble
from ews.store import changes, outbox, runs
from ews.store.database import Connection
from ews.store.outbox import Mark
from ews.store.trouble import raised_between
from ews.system.files import OWNER_ONLY_FILE

WEBHOOK = "webhook"
MAIL_WIDTH = 72
NOTHING_LEFT = "Dropped: all that it told of had been mended, dismissed or voided."


def destinations(workspace: Workspace) -> list[str]:
    addresses = list(dict.fromkeys(workspace.settings.notify.mail_to))
    return [*addresses, WEBHOOK] if _webhook_url(workspace) else addresses


def announce(workspace: Workspace, as_of: date | None = None) -> list[str]:
    """Send all that is new or waiting. Return a sentence for each destination that failed."""
    review_record(workspace, as_of)
    queue_news(workspace)
    return deliver(workspace)


def subscribe(workspace: Workspace) -> None:
    """A new destination starts with the latest run, and hears nothing of the history before it."""
    wanted = destinations(workspace)
    with workspace.database.writing() as connection:
        told = outbox.subscribed(connection)
        marks = {each: told.get(each) or outbox.before_latest_run(connection) for each in wanted}
        outbox.subscribe_only(connection, marks)


def queue_news(workspace: Workspace) -> None:
    """Queue a digest of all that each destination has not been told."""
    subscribe(workspace)
    with workspace.database.writing() as connection:
        told, end = outbox.subscribed(connection), outbox.end_of_record(connection)
        for destination, after in told.items():
            if not _news(workspace, connection, destination, after, end).is_empty:
                outbox.queue(connection, destination, after, end, workspace.now())
        outbox.subscribe_only(connection, dict.fromkeys(told, end))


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
    _send(workspace, destination, News(), uuid4().hex, workspace.now())


def list_messages(workspace: Workspace) -> Listing:
    columns = ["message_id", "destination", "queued_at", "sent_at", "problem"]
    with workspace.database.reading() as connection:
        return Listing(columns, outbox.list_messages(connection, columns))


def _deliver_to(workspace: Workspace, destination: str) -> str | None:
    with workspace.database.reading() as connection:
        messages = outbox.waiting(connection, destination)
    problem = None
    for message in messages:
        with workspace.database.reading() as connection:
            news = _news(workspace, connection, destination, message.after, message.last)
        try:
            if not news.is_empty:
                _send(workspace, destination, news, message.key, message.queued_at)
        except EwsError as error:
            with workspace.database.writing() as connection:
                outbox.record_attempt(connection, message, sent_at=None, problem=str(error))
            problem = say_trouble(Undelivered(destination, str(error)))
            # A template may fail on one digest and suit the next; a server that is down takes none.
            if isinstance(error, TemplateError):
                continue
            break
        with workspace.database.writing() as connection:
            remark = NOTHING_LEFT if news.is_empty else None
            outbox.record_attempt(connection, message, sent_at=workspace.now(), problem=remark)
    return problem


def _news(
    workspace: Workspace, connection: Connection, destination: str, after: Mark, last: Mark
) -> News:
    raised = raised_between(connection, after.entry_id, last.entry_id)
    # A run that fails as the one before it did raises nothing new, and so is not announced.
    failed_runs = [
        run
        for run in outbox.failed_runs(connection, after, last)
        if run["status"] == RunStatus.INTERRUPTED or RunFailed(run["error"]) in raised
    ]
    # A destination would hear that it cannot be reached only once it can.
    trouble = [
        each
        for each in raised
        if not isinstance(each, RunFailed)
        and not (isinstance(each, Undelivered) and each.destination == destination)
    ]
    stretch = outbox.between(after, last)
    changed = [e for e in changes.changed_banks(connection, stretch) if e.change != Change.WORKED]
    lowest = workspace.settings.notify.lowest_severity
    banks = worth_telling(changes.in_full(connection, stretch, changed), lowest)
    assessment = runs.assessment_on(connection) if banks else None
    return News(banks, failed_runs, trouble, assessment.rules if assessment else {})


def _send(
    workspace: Workspace, destination: str, news: News, key: str, queued_at: datetime
) -> None:
    """What people read is in the workspace's language. What programs read is in English."""
    # Imported here, so that a night with nothing to send pays for none of them.
    from ews.output.network import post_webhook, send_mail

    settings = workspace.settings.notify
    make_digest = partial(
        digest_of,
        news,
        key=key,
        queued_at=queued_at.astimezone(workspace.settings.timezone),
        url=workspace.settings.web.public_url,
        name_banks=settings.name_banks,
    )
    if destination == WEBHOOK:
        url, body = _webhook_url(workspace), vars(make_digest())
        with reading_in(workspace.language()):
            digest = make_digest()
            # Chat servers show `text` to people.
            body = body | {"text": digest.text}
            if settings.webhook_card or (settings.webhook_card is None and cards.is_workflow(url)):
                text = _as_text(workspace, digest, news, cards.LONGEST_LINE)
                body |= cards.as_message(text, digest.url, tr(CUT_SHORT))
        post_webhook(url, to_json(body), allow_http=settings.webhook_allow_http)
    else:
        with reading_in(workspace.language()):
            digest = make_digest()
            text = _as_text(workspace, digest, news, MAIL_WIDTH)
        send_mail(
            settings,
            destination,
            subject=digest.text,
            body=text,
            key=digest.id,
            dated=digest.queued_at,
        )


def _as_text(workspace: Workspace, digest: Digest, news: News, width: int) -> str:
    from ews.reports.alert_history import ending_in_words
    from ews.reports.news import WhatChanged
    from ews.reports.templates import render

    banks = news.banks if workspace.settings.notify.name_banks else []
    context = {
        "digest": digest,
        "news": WhatChanged(None, None, banks, banks[:MOST_LISTED], news.rules),
        "since": news.since,
        "ending_in_words": ending_in_words,
        "width": width,
    }
    return render("mail/digest.txt", workspace.templates, context)


def _webhook_url(workspace: Workspace) -> str:
    in_settings = workspace.settings.notify.webhook_url
    return os.environ.get("EWS_WEBHOOK_URL") or (
        in_settings.get_secret_value() if in_settings else ""
    )
