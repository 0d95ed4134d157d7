"""Making and listing reports."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ews.domain.banks import BanksAsked
from ews.language import reading_in
from ews.library.base import Day, OnWorkspace, as_day, as_scenario

if TYPE_CHECKING:
    import pandas as pd


class Reporting(OnWorkspace):
    def reports(self, *, kind: str | None = None, bank: BanksAsked = None) -> pd.DataFrame:
        """The reports that were issued, newest first. Each `path` is within reports/."""
        from ews.operations.reports import list_reports

        return list_reports(self._workspace, kind=kind, bank_id=bank).to_frame()

    def bank_report(
        self, bank: str, *, as_of: Day | None = None, language: str | None = None
    ) -> bytes:
        """Any bank's report as a PDF, made now and not recorded."""
        from ews.operations.reports import bank_pdf

        with reading_in(self._workspace.language(language)):
            return bank_pdf(self._workspace, str(bank), as_day(as_of))[1]

    def monthly_report(
        self,
        month: Day | None = None,
        *,
        examiner: str | None = None,
        region: str | None = None,
        language: str | None = None,
        out: str | PathLike[str] | None = None,
    ) -> list[Path]:
        """Issue the PDF and workbook of a month, given as "2024-03" or any of its days.

        With `out`, write copies there instead.
        """
        from ews.operations.reports.monthly import monthly_report

        if isinstance(month, str) and month.count("-") == 1:
            month += "-01"
        return monthly_report(
            self._workspace, as_day(month),
            examiner=examiner, region=region, language=language, out=Path(out) if out else None,
        )  # fmt: skip

    def stress_report(
        self,
        scenario: str | PathLike[str] | None = None,
        *,
        as_of: Day | None = None,
        language: str | None = None,
        out: str | PathLike[str] | None = None,
        **changes: object,
    ) -> list[Path]:
        """Write the PDF and workbook of a stress test to `out`, or else to reports/stress."""
        from ews.operations.reports.stress import stress_report

        return stress_report(
            self._workspace, as_scenario(scenario), changes,
            as_of=as_day(as_of), language=language, out=Path(out) if out else None,
        )  # fmt: skip
