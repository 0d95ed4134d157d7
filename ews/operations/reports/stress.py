"""The board's report on a stress test."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from ews.domain.runs import ReportSubject
from ews.language import reading_in
from ews.operations.reports import archive
from ews.operations.reports.printing import print_report
from ews.operations.stress import stress
from ews.operations.workspace import Workspace
from ews.reports.file_names import distinct
from ews.reports.stress import StressReview
from ews.reports.stress_workbook import workbook_of
from ews.reports.templates import fill


def stress_report(
    workspace: Workspace,
    source: str | Path | None = None,
    changes: Mapping[str, Any] | None = None,
    *,
    as_of: date | None = None,
    language: str | None = None,
    out: Path | None = None,
) -> list[Path]:
    """Make the PDF and the workbook. Like the test itself, they are not recorded."""
    out = out or workspace.reports / "stress"
    archive.check_destination(workspace, out)
    wanted = workspace.language(language)
    with reading_in(wanted):
        review = stress(workspace, source, changes, as_of=as_of)
        files = [stress_file(workspace, review, ending) for ending in ("pdf", "xlsx")]
    return archive.hand_out(workspace, files, out)


def stress_file(workspace: Workspace, review: StressReview, ending: str) -> archive.Report:
    stationery, outcome = archive.stationery_of(workspace), review.outcome
    if ending == "pdf":
        content, flaws = print_report(fill("stress.html", stationery, review=review), stationery)
    else:
        content, flaws = workbook_of(review, stationery), None
    name = f"stress_{distinct(review.name)}_{outcome.before.sector.as_of}.{ending}"
    subject = ReportSubject(
        kind="stress",
        series=archive.series_in_language(workspace, name),
        as_of=outcome.before.sector.as_of,
        period=outcome.period,
        flaws=flaws,
    )
    return subject, content
