"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ews.errors import EwsError
from ews.filings.sheet import Sheet, check_shape

WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
FILLED_CELL = re.compile(rb'[<:]c [^<>]*?\br="([A-Z]{1,9})(\d{1,12})"[^<>]*(?<!/)>')
UNCALCULATED = re.compile(rb'(?<!t="str")><f>[^<]*</f>(<v ?/>|<v></v>)?</c>')
STYLES = "xl/styles.xml"
PADDING_FORMAT = re.compile(rb'formatCode="00+"')

# By sheet, row and column, the text of the numbers that are shown with leading zeros.
Padded = Mapping[str, Mapping[tuple[int, int], str]]


def is_zipped_workbook(archive: zipfile.ZipFile) -> bool:
    return not WORKBOOK_PARTS.isdisjoint(archive.namelist())


def inspect_xlsx(archive: zipfile.ZipFile) -> tuple[str, ...]:
    """Check each sheet's extent, and return a note if formulas have no results.

    One stray cell far from the rest would have the library fill memory with empty ones.
    """
    uncalculated = False
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            xml = archive.read(name)
            rows = max((int(cell[2]) for cell in FILLED_CELL.finditer(xml)), default=0)
            letters = {cell[1] for cell in FILLED_CELL.finditer(xml)}
            check_shape(rows, max(map(_column_number, letters), default=0))
            uncalculated |= UNCALCULATED.search(xml) is not None
    note = "Some formulas have no saved result and count as missing. Open and save the workbook."
    return (note,) if uncalculated else ()


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def padded_numbers(archive: zipfile.ZipFile, path: Path) -> Padded:
    """Find ids such as 007 that are stored as 7. Only the slower library reads formats."""
    if STYLES not in archive.namelist() or not PADDING_FORMAT.search(archive.read(STYLES)):
        return {}
    import openpyxl

    with path.open("rb") as stream:
        try:
            sheets = openpyxl.load_workbook(stream, data_only=True, keep_links=False).worksheets
        except (KeyError, SyntaxError, TypeError, ValueError) as error:
            raise zipfile.BadZipFile from error
    return {
        sheet.title: {
            (cell.row - 1, cell.column - 1): str(cell.value).zfill(len(cell.number_format))
            for row in sheet.iter_rows()
            for cell in row
            if type(cell.value) is int and re.fullmatch("00+", cell.number_format)
        }
        for sheet in sheets
    }


def read_workbook(path: Path, padded: Padded) -> list[Sheet]:
    """Read the sheets that a person sees."""
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            return [
                _read_sheet(workbook, sheet.name, padded)
                for sheet in workbook.sheets_metadata
                if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            ]
    except PasswordError:
        raise EwsError("The workbook has a password. Save a copy without one.") from None
    except CalamineError:
        raise EwsError("It is not a workbook, or a damaged one. Save it again as xlsx.") from None


def _read_sheet(workbook: CalamineWorkbook, name: str, padded: Padded) -> Sheet:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (row_index, column_index), text in padded.get(name, {}).items():
        rows[row_index][column_index] = text
    return Sheet.from_rows(
        [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in rows],
        name,
    )
