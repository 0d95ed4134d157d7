"""Issuing the examiners' monthly report and its workbook."""

from datetime import date
from pathlib import Path

from ews.domain.runs import ReportSubject
from ews.errors import EwsError
from ews.language import reading_in
from ews.operations.reports import archive
from ews.operations.reports.due import WHOLE_MONTH
from ews.operations.reports.monthly_review import monthly_review
from ews.operations.reports.printing import warn_of
from ews.operations.workspace import Workspace
from ews.output.pdf import pdf_workers
from ews.reports.file_names import monthly_report_stem
from ews.reports.monthly_workbook import workbook_of
from ews.reports.templates import fill
from ews.system.workers import Failure


def monthly_report(
    workspace: Workspace,
    month: date | None = None,
    *,
    examiner: str | None = None,
    region: str | None = None,
    language: str | None = None,
    out: Path | None = None,
) -> list[Path]:
    """Make the PDF and the workbook for the month that holds a day; by default, the last run's."""
    stationery = archive.stationery_of(workspace)
    timeout = workspace.settings.reports.timeout_seconds
    # Another process loads WeasyPrint and prints, while this one reads and makes the workbook.
    with reading_in(workspace.language(language)), pdf_workers(stationery, 1, 1, timeout) as pool:
        review = monthly_review(workspace, month, examiner=examiner, region=region)
        archive.check_destination(workspace, out)
        stem = monthly_report_stem(review.month, review.examiner, review.region)
        printing = pool.start(fill("monthly.html", stationery, review=review))
        workbook = workbook_of(review, stationery)
        if isinstance(printed := printing.result(), Failure):
            raise EwsError(f"The monthly report was not made. {printed.cause}")
        pdf, flaws = printed
        warn_of(flaws)
        files = (("monthly", "pdf", pdf), ("workbook", "xlsx", workbook))
        series = {
            ending: archive.series_in_language(workspace, f"monthly/{stem}.{ending}")
            for _, ending, _ in files
        }
    reports = [
        (
            ReportSubject(
                kind=kind,
                series=series[ending],
                as_of=review.now.day,
                period=review.now.assessment.period,
                basis=WHOLE_MONTH if review.month < workspace.today() else "month to date",
                flaws=flaws if content is pdf else None,
            ),
            content,
        )
        for kind, ending, content in files
    ]
    return archive.hand_out(workspace, reports, out)
