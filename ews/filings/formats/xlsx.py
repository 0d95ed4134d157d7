"""The xlsx workbooks that need a closer look: for their formats, formulas or stray cells."""

import posixpath
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Final

from defusedxml import ElementTree

from ews.errors import EwsError
from ews.filings.addresses import cell_at, column_number
from ews.filings.cells import UNCALCULATED
from ews.filings.formats.calamine import DAMAGED_WORKBOOK
from ews.filings.formats.shown import Merged, as_shown, padded_width
from ews.filings.limits import check_rows
from ews.filings.sheet import Sheet, is_sparse

WORKBOOK_PART: Final = "xl/workbook.xml"
LINKS_PART: Final = "xl/_rels/workbook.xml.rels"
STYLES_PART: Final = "xl/styles.xml"

NUMBER_FORMAT: Final = re.compile(rb'formatCode="([^"]*)"')
FILLED_CELL: Final = re.compile(rb'[<:]c [^<>]*?\br="([A-Z]{1,9})(\d{1,12})"[^<>]*(?<!/)>')
MERGED: Final = re.compile(rb'[<:]mergeCell ref="([A-Z]+\d+):([A-Z]+\d+)"')
VALUE: Final = re.compile(rb"[<:](v|is)>")
# The end of a formula, and then no result, or a zero.
NO_RESULT: Final = re.compile(rb"f(?:>| [^<>]*/>)\s*<(?:/(?:\w+:)?c>|(?:\w+:)?v(?: ?/>|></))")
ZERO_RESULT: Final = re.compile(rb"f(?:>| [^<>]*/>)\s*<(?:\w+:)?v>0</")
# A program that cannot calculate sets this, and a spreadsheet clears it on saving.
ASKS_TO_BE_CALCULATED: Final = re.compile(rb'fullCalcOnLoad="(1|true)"')


def is_plain(archive: zipfile.ZipFile) -> bool:
    """Say whether the stored values are all that there is to know, and lie close together."""
    names = archive.namelist()
    formats = NUMBER_FORMAT.findall(archive.read(STYLES_PART)) if STYLES_PART in names else []
    if any(padded_width(code.decode()) for code in formats):
        return False
    doubtful = [NO_RESULT, ZERO_RESULT] if _asks_to_be_calculated(archive) else [NO_RESULT]
    sheets = (archive.read(name) for name in names if re.fullmatch(r"xl/worksheets/.*\.xml", name))
    return all(
        _is_compact(xml) and not any(each.search(xml) for each in doubtful) for xml in sheets
    )


def _asks_to_be_calculated(archive: zipfile.ZipFile) -> bool:
    return ASKS_TO_BE_CALCULATED.search(archive.read(WORKBOOK_PART)) is not None


def _is_compact(xml: bytes) -> bool:
    filled, last_row, columns = 0, 0, set()
    for cell in FILLED_CELL.finditer(xml):
        filled, last_row = filled + 1, max(last_row, int(cell[2]))
        columns.add(cell[1])
    if not filled:
        # Cells need not give their addresses, and then the extent is not known.
        return VALUE.search(xml) is None
    return not is_sparse(last_row, max(map(column_number, columns)), filled)


def read_cell_by_cell(archive: zipfile.ZipFile, path: Path) -> list[Sheet]:
    from openpyxl import load_workbook

    doubts_zeros = _asks_to_be_calculated(archive)
    options = {"read_only": True, "keep_links": False}
    try:
        with (
            # It warns of each feature that it would not write back.
            warnings.catch_warnings(action="ignore"),
            path.open("rb") as stream,
            closing(load_workbook(stream, data_only=True, **options)) as results,
            closing(load_workbook(stream, **options)) as formulas,
        ):
            merged = _merged_cells(archive)
            return [
                _read_sheet(
                    sheet,
                    formulas[sheet.title],
                    merged.get(sheet.title, []),
                    doubts_zeros=doubts_zeros,
                )
                for sheet in results.worksheets
                if sheet.sheet_state == "visible"
            ]
    except (ArithmeticError, LookupError, SyntaxError, TypeError, ValueError) as error:
        raise EwsError(DAMAGED_WORKBOOK) from error


def _merged_cells(archive: zipfile.ZipFile) -> dict[str, Merged]:
    """Find each sheet's merged cells, which openpyxl does not give when it only reads."""
    links = ElementTree.fromstring(archive.read(LINKS_PART))
    parts = {link.get("Id"): link.get("Target", "") for link in links}
    found = {}
    for sheet in ElementTree.fromstring(archive.read(WORKBOOK_PART)).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        part = posixpath.normpath(posixpath.join("/xl", parts.get(link, "")))[1:]
        corners = MERGED.findall(archive.read(part)) if part in archive.namelist() else []
        found[sheet.get("name")] = [
            (*cell_at(a.decode()), *cell_at(b.decode())) for a, b in corners
        ]
    return found


def _read_sheet(results: Any, formulas: Any, merged: Merged, *, doubts_zeros: bool) -> Sheet:
    calculated = {place for place, cell in _cells(formulas) if cell.data_type == "f"}
    values: dict[tuple[int, int], object] = {}
    for place, cell in _cells(results):
        if cell.value is not None:
            values[place] = as_shown(cell.value, cell.number_format)
        elif place in calculated and cell.data_type != "str":
            values[place] = UNCALCULATED
    if doubts_zeros:
        # Such a program writes 0 for want of a result. Other results show that it had them.
        settled = {at[1] for at in calculated if values.get(at) not in (0, UNCALCULATED)}
        values |= {at: UNCALCULATED for at in calculated if at[1] not in settled}
    sheet = Sheet.from_cells([(*at, value) for at, value in values.items()], results.title, merged)
    return replace(sheet, has_uncalculated=UNCALCULATED in values.values())


def _cells(sheet: Any) -> Iterator[tuple[tuple[int, int], Any]]:
    from openpyxl.cell.read_only import EMPTY_CELL

    # Otherwise every row is padded to the extent that the file claims, which may be wrong.
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(), 1):
        check_rows(number)
        for cell in row:
            if cell is not EMPTY_CELL:
                yield (cell.row - 1, cell.column - 1), cell
