"""Workbooks as calamine reads them. It imports little, so that a worker starts at once."""

import io
from collections.abc import Iterator

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ews.errors import EwsError
from ews.filings.formats.shown import FilledSheet, Merged
from ews.language.recorded import recorded

DAMAGED_WORKBOOK = recorded("It is not a workbook, or a damaged one. Save it again as xlsx.")


def visible_sheets(
    content: bytes, with_merged: bool = True
) -> Iterator[tuple[str, list[list[object]], Merged]]:
    """Yield each sheet's name, rows and merged cells."""
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            for each in workbook.sheets_metadata:
                if (each.typ, each.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
                    sheet = workbook.get_sheet_by_name(each.name, load_merged_cells=with_merged)
                    corners = sheet.merged_cell_ranges if with_merged else None
                    yield each.name, _rows(sheet), [(*a, *b) for a, b in corners or ()]
    except PasswordError:
        raise EwsError(recorded("The workbook has a password. Save a copy without one.")) from None
    except CalamineError:
        raise EwsError(DAMAGED_WORKBOOK) from None


def filled_cells(content: bytes, with_merged: bool = True) -> list[FilledSheet]:
    return [
        (
            name,
            [(r, c, v) for r, row in enumerate(rows) for c, v in enumerate(row) if v != ""],
            merged,
        )
        for name, rows, merged in visible_sheets(content, with_merged)
    ]


def _rows(sheet: CalamineSheet) -> list[list[object]]:
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in rows]
