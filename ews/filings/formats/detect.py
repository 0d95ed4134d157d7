"""Telling a file's format from its first bytes. Names mislead: many `.XLS` files are xlsx."""

import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path

import chardet

from ews.errors import EwsError
from ews.filings.formats.call_reports import is_call_reports, read_call_reports
from ews.filings.formats.delimited import read_delimited
from ews.filings.formats.records import is_json, read_json, read_parquet
from ews.filings.formats.workbook import check_xlsx_extent, is_zipped_workbook, read_workbook
from ews.filings.formats.xbrl import read_xbrl
from ews.filings.limits import MAX_UNPACKED_BYTES, check_file_size, check_limit
from ews.filings.sheet import Sheet

PARQUET, ZIP, OLD_EXCEL = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
FORMATS = "CSV, TSV, xlsx, xls, JSON or Parquet"


def read_sheets(path: Path, encoding: str | None, captions: Collection[str]) -> list[Sheet]:
    """Read any supported file. Of a Call Report's thousands of codes, only `captions` are read."""
    if not path.is_file():
        raise EwsError("It is not a file.")
    check_file_size(path)
    with path.open("rb") as stream:
        signature = stream.read(4)
    if signature == PARQUET:
        return [read_parquet(path)]
    if signature == ZIP:
        return _read_zip(path, captions)
    if signature == OLD_EXCEL:
        return read_workbook(path)
    text = _decode(path.read_bytes(), encoding)
    if not text or text.isspace():
        raise EwsError("The file is empty. Export it again.")
    if text.lstrip().startswith("<"):
        return [read_xbrl(text)]
    return [read_json(text) if is_json(text) else read_delimited(text)]


def _read_zip(path: Path, captions: Collection[str]) -> list[Sheet]:
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            check_limit(unpacked, MAX_UNPACKED_BYTES, "bytes when unpacked")
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise EwsError("The zip has a password. Unpack it, and load the files in it.")
            if is_call_reports(archive):
                return [read_call_reports(archive, captions)]
            if not is_zipped_workbook(archive):
                raise EwsError(
                    "The zip is neither a workbook nor FFIEC bulk Call Reports. "
                    "Unpack it, and load the files in it."
                )
            check_xlsx_extent(archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError):
        raise EwsError("The zip or workbook is cut short or damaged. Copy it again.") from None
    return read_workbook(path)


def _decode(content: bytes, encoding: str | None) -> str:
    if encoding is None:
        found = chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)
        encoding = found["encoding"]
        if encoding is None:
            raise EwsError(f"It is not a table but {found['mime_type']}. Save it as {FORMATS}.")
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise EwsError(
            f"It is not text in the encoding {encoding}. "
            "Save it as UTF-8, or set `encoding` in ews.toml."
        ) from None
