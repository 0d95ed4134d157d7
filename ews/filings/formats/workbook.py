"""Excel and OpenDocument workbooks: which library reads which, and the sheets that a person sees.

Calamine is the quickest. But it knows nothing of formats or formulas, and it fills the whole
rectangle out to a sheet's farthest cell, which can end the process for want of memory. So it
reads here only an xlsx file that was looked over first. Other formats are read in a worker.
"""

import io
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Final

from ews.errors import EwsError
from ews.filings.formats import calamine, ods, xlsx
from ews.filings.formats.shown import FilledSheet
from ews.filings.sheet import Sheet
from ews.language.recorded import recorded
from ews.system.workers import Failure, Job, Pool

XLSB_PART: Final = "xl/workbook.bin"
# What a worker may use: enough to start with, and enough for a workbook that is full of figures.
BASE_MEMORY_BYTES: Final = 250_000_000
MEMORY_PER_UNPACKED_BYTE: Final = 40


def is_zipped_workbook(archive: zipfile.ZipFile) -> bool:
    return not {xlsx.WORKBOOK_PART, XLSB_PART, ods.CONTENT_PART}.isdisjoint(archive.namelist())


def read_zipped_workbook(archive: zipfile.ZipFile, path: Path) -> list[Sheet]:
    if xlsx.WORKBOOK_PART not in archive.namelist():
        read = calamine.filled_cells if XLSB_PART in archive.namelist() else ods.filled_cells
        return _read_in_worker(read, _unpacked_with_zeros_kept(archive))
    if xlsx.is_plain(archive):
        sheets = calamine.visible_sheets(path.read_bytes())
        return [Sheet.from_rows(rows, name, merged) for name, rows, merged in sheets]
    return xlsx.read_cell_by_cell(archive, path)


def read_old_workbook(path: Path) -> list[Sheet]:
    from ews.filings.formats import xls

    return _read_in_worker(xls.filled_cells, path.read_bytes())


def _read_in_worker(read: Callable[[bytes], list[FilledSheet]], content: bytes) -> list[Sheet]:
    memory_bytes = BASE_MEMORY_BYTES + MEMORY_PER_UNPACKED_BYTE * len(content)
    with Pool(Job(read, memory_bytes=memory_bytes), size=1) as worker:
        ((_, sheets),) = worker.do_all([(None, content)], ahead=1)
    if isinstance(sheets, Failure):
        raise EwsError(
            recorded(
                "It is not a workbook, or it is damaged, has a password, or has a stray cell far"
                " from the rest. Save it as plain xlsx."
            )
        )
    return [Sheet.from_cells(cells, name, merged) for name, cells, merged in sheets]


def _unpacked_with_zeros_kept(archive: zipfile.ZipFile) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            part = archive.read(name)
            copy.writestr(name, ods.with_zeros_kept(part) if name == ods.CONTENT_PART else part)
    return content.getvalue()
