"""The monthly report as one reader asks for it."""

from datetime import date
from typing import Literal

from ews.domain.periods import month_end, months_between
from ews.operations.reports.archive import series_in_language, stationery_of
from ews.operations.reports.printing import print_report
from ews.operations.workspace import Workspace
from ews.reports.file_names import monthly_report_stem
from ews.store import runs


def monthly_file(
    workspace: Workspace,
    format: Literal["pdf", "xlsx"],
    month: date | None = None,
    *,
    examiner: str | None = None,
    region: str | None = None,
) -> tuple[str, bytes]:
    """Return the name and content of the report or its workbook, unrecorded, for one reader."""
    from ews.operations.reports.monthly_review import monthly_review
    from ews.reports.monthly_workbook import workbook_of
    from ews.reports.templates import fill

    stationery = stationery_of(workspace)
    review = monthly_review(workspace, month, examiner=examiner, region=region)
    stem = monthly_report_stem(review.month, review.examiner, review.region)
    name = series_in_language(workspace, f"{stem}.{format}")
    if format == "xlsx":
        return name, workbook_of(review, stationery)
    return name, print_report(fill("monthly.html", stationery, review=review), stationery).content


def months_on_record(workspace: Workspace) -> list[date]:
    """Return the last day of each month from the latest run's back to the first's."""
    with workspace.database.reading() as connection:
        history, last = runs.assessment_history(connection), runs.last_day_assessed(connection)
    if not (history and last):
        return []
    return [month_end(last, -back) for back in range(months_between(history[0].as_of, last) + 1)]
