"""Making, issuing and listing reports. What is slow to import waits until there is work."""

from pathlib import Path

from ews.operations.reports import archive, due
from ews.operations.reports.banks import Outcome, bank_pdf, issue_bank_reports, report_on_banks
from ews.operations.reports.issued import issued_file, list_reports
from ews.operations.workspace import Workspace

__all__ = [
    "Outcome",
    "bank_pdf",
    "issue_bank_reports",
    "issue_monthly_report_if_due",
    "issued_file",
    "list_reports",
    "report_on_banks",
]


def issue_monthly_report_if_due(workspace: Workspace) -> list[Path]:
    """Issue last month's report, once, from the day of the month that the settings name."""
    archive.settle(workspace)
    month = due.month_due(workspace)
    if month is None:
        return []
    from ews.operations.reports.monthly import monthly_report

    return monthly_report(workspace, month)
