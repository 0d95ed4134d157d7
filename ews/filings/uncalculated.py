"""Refusing a workbook whose formulas were written by a program and never worked out."""

from collections.abc import Sequence

import numpy as np

from ews.errors import EwsError
from ews.filings.captions import quoted
from ews.filings.cells import UNCALCULATED, matches
from ews.filings.reading.banks import TOTAL
from ews.filings.sheet import Sheet
from ews.filings.table import Table
from ews.language.recorded import joined, recorded

ADVICE = recorded(
    "Open it, recalculate with Ctrl+Alt+F9 (in LibreOffice, Ctrl+Shift+F9), and save it."
)


def check_calculated(sheets: Sequence[Sheet], table: Table | None) -> None:
    """Formulas in a row of totals, or outside the table, are not read and so do no harm."""
    if not any(sheet.has_uncalculated for sheet in sheets):
        return
    if table is None or UNCALCULATED in table.captions.values():
        raise EwsError(joined([recorded("The workbook was never calculated."), ADVICE]))
    columns = {key: table.text(key) for key in table.columns}
    is_total = np.any([matches(cells, TOTAL) for cells in columns.values()], axis=0)
    for key, cells in columns.items():
        if (found := matches(cells, f"^{UNCALCULATED}$") & ~is_total).any():
            fault = recorded(
                "The workbook was never calculated: the formula in row {row}, column {column} has"
                " no result.",
                row=str(table.rows[found][0]),
                column=quoted(table.captions[key]),
            )
            raise EwsError(joined([fault, ADVICE]))
