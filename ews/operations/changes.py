"""What runs and people changed."""

from datetime import date

from ews.domain.alerts import AlertFilter
from ews.domain.changes import Change, Stretch
from ews.errors import EwsError
from ews.language import tr
from ews.operations.alerts import ask
from ews.operations.workspace import Workspace
from ews.output import words
from ews.reports.news import WhatChanged
from ews.store import changes, runs
from ews.store.database import Connection


def what_changed(
    workspace: Workspace, wanted: AlertFilter, change: Change | None = None
) -> WhatChanged:
    """Return the changes since a filter's `since`, or else from the last run with news on.

    Of the filter's other fields, those that choose a day, banks or a page count.
    """
    since, until = wanted.since, wanted.as_of
    if since and since > (last := until or workspace.today()):
        raise EwsError(tr("Changes are known only up to {day}.", day=words.day(last)))

    def read(
        connection: Connection, _: AlertFilter, ids: list[str] | None, __: date
    ) -> WhatChanged:
        run = None if since else changes.last_run_with_news(connection, until)
        stretch = Stretch(since=since, until=until)
        if run:
            stretch = changes.from_run_on(connection, run, until)
        changed = changes.changed_banks(connection, stretch, ids)
        changed = [each for each in changed if change in (None, each.change)]
        banks = changes.in_full(connection, stretch, changed[wanted.offset :][: wanted.limit])
        assessment = runs.assessment_on(connection, until)
        return WhatChanged(since, run, changed, banks, assessment.rules if assessment else {})

    return ask(workspace, wanted, read)
