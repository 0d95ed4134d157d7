"""Telling a file's format from its first bytes. Names mislead: many `.XLS` files are xlsx."""

import zipfile
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import chardet

from ews.errors import EwsError
from ews.filings.formats.call_reports import is_call_reports, read_call_reports, read_xbrl
from ews.filings.formats.code_pages import likely_encodings
from ews.filings.formats.containers import ZIP, Member, refusing_damage, signature_of
from ews.filings.formats.delimited import read_delimited
from ews.filings.formats.records import is_json, read_json, read_parquet
from ews.filings.formats.stata import STATA, read_stata
from ews.filings.formats.workbook import is_zipped_workbook, read_old_workbook, read_zipped_workbook
from ews.filings.sheet import Sheet
from ews.language.recorded import joined, recorded

PARQUET, OLD_EXCEL = b"PAR1", b"\xd0\xcf\x11\xe0"
ENCODING_ADVICE = recorded("Save it as UTF-8, or set `encoding` or `jurisdiction` in ews.toml.")
FORMAT_ADVICE = recorded("Save it as CSV, TSV, xlsx, xls, JSON, Parquet or Stata.")


class EncodingError(EwsError):
    """The text is not in the encoding that was stated."""


def read_sheets(
    file: Member,
    encoding: str | None = None,
    jurisdiction: str | None = None,
    captions: Collection[str] = (),
) -> list[Sheet]:
    """Read any supported file. Of a Call Report's thousands of codes, only `captions` are read."""
    path, signature = file.path, signature_of(file.path)
    if signature.startswith(PARQUET):
        sheets = [read_parquet(path)]
    elif signature.startswith(ZIP):
        sheets = _read_zip(path, captions)
    elif signature.startswith(OLD_EXCEL):
        sheets = read_old_workbook(path)
    elif STATA.match(signature):
        sheets = [read_stata(path)]
    else:
        sheets = [_read_text(path.read_bytes(), encoding, jurisdiction)]
    return [replace(sheet, file_name=file.name) for sheet in sheets]


def _read_text(content: bytes, stated_encoding: str | None, jurisdiction: str | None) -> Sheet:
    encoding = stated_encoding or _detect_encoding(content, jurisdiction)
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        fault = recorded("It is not text in the encoding {encoding}.", encoding=encoding)
        raise EncodingError(joined([fault, ENCODING_ADVICE])) from None
    if not text or text.isspace():
        raise EwsError(recorded("The file is empty. Export it again."))
    if text.lstrip().startswith("<"):
        return read_xbrl(text)
    sheet = read_json(text) if is_json(text) else read_delimited(text)
    if text.isascii() or encoding.lower().startswith("utf"):
        return sheet
    guess = joined(
        [recorded("It was read as {encoding}. Names garbled?", encoding=encoding), ENCODING_ADVICE]
    )
    return replace(sheet, is_in_code_page=True, notes=() if stated_encoding else (guess,))


def _detect_encoding(content: bytes, jurisdiction: str | None) -> str:
    likely = likely_encodings(jurisdiction)
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=likely)
    if found["encoding"] is None:
        fault = recorded("Its content is {type}, not a table.", type=str(found["mime_type"]))
        raise EwsError(joined([fault, FORMAT_ADVICE]))
    return found["encoding"]


def _read_zip(path: Path, captions: Collection[str]) -> list[Sheet]:
    with refusing_damage(), zipfile.ZipFile(path) as archive:
        if is_call_reports(archive):
            return [read_call_reports(archive, captions)]
        if not is_zipped_workbook(archive):
            raise EwsError(joined([recorded("It is a document, not a table."), FORMAT_ADVICE]))
        return read_zipped_workbook(archive, path)
