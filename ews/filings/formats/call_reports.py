"""The FFIEC's bulk Call Reports: a zip of tab-separated schedules, joined on IDRSSD."""

import re
import zipfile
from collections.abc import Collection, Mapping
from datetime import date

from ews.errors import EwsError
from ews.filings.sheet import Sheet, text_column

PANEL_OF_REPORTERS = re.compile(r"Call Bulk POR (\d\d)(\d\d)(\d{4})\.txt$")
SCHEDULE = re.compile(r"(^|/)FFIEC CDR Call Schedule .*\.txt$")
# A bare code means the first of these that a bank fills: the whole bank before domestic offices.
PREFIXES = ("RCFD", "RCON", "RCFA", "RCOA", "RCFW", "RIAD")

# For each column, its text for each IDRSSD.
Facts = dict[str, dict[str, str]]


def is_call_reports(archive: zipfile.ZipFile) -> bool:
    return any(SCHEDULE.search(name) for name in archive.namelist())


def read_call_reports(archive: zipfile.ZipFile, captions: Collection[str]) -> Sheet:
    """Give one row a bank: who it is, the report date, and the codes among `captions`."""
    panels = [found for name in archive.namelist() if (found := PANEL_OF_REPORTERS.search(name))]
    if len(panels) != 1:
        raise EwsError(
            "A zip of Call Reports must hold one quarter, with its POR file. Download it again."
        )
    facts = _read_schedule(archive, panels[0].string, None)
    banks = list(facts.pop("IDRSSD", {}))
    codes = {caption.upper()[-4:] for caption in captions}
    for name in filter(SCHEDULE.search, archive.namelist()):
        for code, values in _read_schedule(archive, name, codes).items():
            facts[code] = values | facts.get(code, {})
    month, day, year = panels[0].groups()
    return call_report_sheet(banks, f"{year}-{month}-{day}", facts)


def call_report_sheet(banks: list[str], day: date | str, facts: Facts) -> Sheet:
    columns: dict[str, Mapping[str, object]] = {
        "IDRSSD": {bank: bank for bank in banks},
        "Report date": dict.fromkeys(banks, day),
        **facts,
    }
    for prefix in reversed(PREFIXES):
        for code in filter(lambda code: code.startswith(prefix), facts):
            columns[code[4:]] = {**columns.get(code[4:], {}), **facts[code]}
    cells = [text_column(map(values.get, banks)) for values in columns.values()]
    return Sheet(cells, captions=list(columns), usual_mark=".")


def _read_schedule(archive: zipfile.ZipFile, name: str, codes: set[str] | None) -> Facts:
    with archive.open(name) as stream:
        header = stream.readline().decode("latin-1").rstrip("\r\n").replace('"', "").split("\t")
        wanted = [n for n, code in enumerate(header) if codes is None or code[4:] in codes]
        if not wanted:
            return {}
        # Text cells hold bare line feeds and stray quotes, so this is not CSV.
        rows = [line.split("\t") for line in stream.read().decode("latin-1").split("\r\n") if line]
    if any(len(row) != len(header) for row in rows):
        raise EwsError(f"{name} has rows of the wrong width. Download the zip again.")
    return {
        header[n]: {row[0]: row[n] for row in rows if row[0] and row[n] not in ("", "CONF")}
        for n in wanted
    }
