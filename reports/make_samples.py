"""Remake the sample reports, and the picture in the README, from the demo. Needs pdftoppm."""

import shutil
import subprocess
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from ews.language import reading_in
from ews.operations.demo import make_demo
from ews.operations.reports import bank_pdf
from ews.operations.reports.monthly import monthly_report
from ews.operations.workspace import open_workspace

HERE = Path(__file__).parent
PICTURE = HERE.parent / "docs" / "bank-report.png"
SUFFIXES = {"en": "", "ru": "_ru", "es": "_es"}
# The last day of a month in which filings arrived. A fixed day keeps the samples the same.
TODAY = datetime(2025, 11, 30, 12, tzinfo=UTC)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        demo = make_demo(Path(folder), clock=lambda: TODAY)
        workspace = open_workspace(Path(folder), clock=lambda: TODAY)
        banks = demo.watch_list.records()
        # The worst banks trip every rule at once; one a step behind shows more of the report.
        shown = next((bank for bank in banks if bank["severity"] == "high"), banks[0])
        for code, suffix in SUFFIXES.items():
            with reading_in(workspace.language(code)):
                _, content = bank_pdf(workspace, shown["bank_id"])
            (HERE / f"bank-report{suffix}.pdf").write_bytes(content)
        for made in monthly_report(workspace):
            shutil.copyfile(made, HERE / f"monthly-report{made.suffix}")
        shutil.copyfile(demo.reports["Model report"], HERE / "model-report.pdf")
        shutil.copyfile(demo.reports["Stress report"], HERE / "stress-report.pdf")
        workspace.database.close()
    page_one = ["pdftoppm", "-png", "-r", "110", "-singlefile"]
    subprocess.run([*page_one, HERE / "bank-report.pdf", PICTURE.with_suffix("")], check=True)


if __name__ == "__main__":
    main()
