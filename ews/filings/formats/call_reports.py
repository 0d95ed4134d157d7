"""The FFIEC's Call Reports: a bulk zip of tab-separated schedules, or one bank's in XBRL."""

import re
import zipfile
from collections.abc import Collection, Mapping
from datetime import date
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from ews.errors import EwsError
from ews.filings.cells import text_column
from ews.filings.limits import MAX_XML_BYTES, check_limit
from ews.filings.sheet import Sheet
from ews.language.recorded import recorded, recorded_n

PANEL_OF_REPORTERS = re.compile(r"Call Bulk POR (\d\d)(\d\d)(\d{4})\.txt$")
SCHEDULE = re.compile(r"(^|/)FFIEC CDR Call Schedule .*\.txt$")
# A bare code means the first of these that a bank fills: the whole bank before domestic offices.
PREFIXES = ("RCFD", "RCON", "RCFA", "RCOA", "RCFW", "RIAD")

INSTANCE = "{http://www.xbrl.org/2003/instance}"
XBRL_CODE = re.compile(r"\}(R[CI][A-Z]{2}\w{4})$")

# For each column, its text for each IDRSSD.
Facts = dict[str, dict[str, str]]


def is_call_reports(archive: zipfile.ZipFile) -> bool:
    return any(SCHEDULE.search(name) for name in archive.namelist())


def read_call_reports(archive: zipfile.ZipFile, captions: Collection[str]) -> Sheet:
    """Give one row a bank: who it is, the report date, and the codes among `captions`."""
    panels = [found for name in archive.namelist() if (found := PANEL_OF_REPORTERS.search(name))]
    if len(panels) != 1:
        raise EwsError(
            recorded(
                "A zip of Call Reports must hold one quarter, with its POR file. Download it again."
            )
        )
    facts = _read_schedule(archive, panels[0].string, None)
    banks = list(facts.pop("IDRSSD", {}))
    codes = {caption.upper()[-4:] for caption in captions}
    for name in filter(SCHEDULE.search, archive.namelist()):
        for code, values in _read_schedule(archive, name, codes).items():
            facts[code] = values | facts.get(code, {})
    month, day, year = panels[0].groups()
    return _call_report_sheet(banks, f"{year}-{month}-{day}", facts)


def _call_report_sheet(banks: list[str], day: date | str, facts: Facts) -> Sheet:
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
        raise EwsError(
            recorded("{file} has rows of the wrong width. Download the zip again.", file=name)
        )
    return {
        header[n]: {row[0]: row[n] for row in rows if row[0] and row[n] not in ("", "CONF")}
        for n in wanted
    }


def read_xbrl(text: str) -> Sheet:
    """Give the facts of the report date as the bulk files do: in thousands of dollars."""
    root = _parse_xml(text)
    contexts = {
        context.get("id"): (
            context.findtext(f".//{INSTANCE}identifier", "").strip(),
            (
                context.findtext(f".//{INSTANCE}instant")
                or context.findtext(f".//{INSTANCE}endDate", "")
            ).strip(),
        )
        for context in root.iter(f"{INSTANCE}context")
    }
    report_date = max((day for _, day in contexts.values()), default="")
    units = root.iter(f"{INSTANCE}unit")
    dollars = {unit.get("id") for unit in units if "".join(unit.itertext()).strip().endswith("USD")}
    facts: Facts = {}
    for element in root:
        bank, day = contexts.get(element.get("contextRef"), ("", None))
        if (code := XBRL_CODE.search(element.tag)) and day == report_date and element.text:
            in_thousands = "e-3" if element.get("unitRef") in dollars else ""
            facts.setdefault(code[1], {})[bank] = element.text.strip() + in_thousands
    if not facts:
        raise EwsError(
            recorded("It is XML, but not a Call Report in XBRL. Save the table as CSV or xlsx.")
        )
    banks = sorted({bank for values in facts.values() for bank in values})
    return _call_report_sheet(banks, report_date, facts)


def _characters(count: int) -> str:
    return recorded_n("{count} character of XML", "{count} characters of XML", count)


def _parse_xml(text: str) -> Element:
    check_limit(len(text), MAX_XML_BYTES, _characters)
    if re.search(r"<html|<table", text[:2000], re.IGNORECASE):
        raise EwsError(
            recorded("It is a web page. Open it in a spreadsheet and save it as CSV or xlsx.")
        )
    try:
        return ElementTree.fromstring(text.lstrip(), forbid_dtd=True)
    except DefusedXmlException:
        raise EwsError(
            recorded("The XML declares a document type or entities, as no filing does.")
        ) from None
    except ParseError as error:
        raise EwsError(
            recorded("The XML is cut short or damaged: {cause}.", cause=str(error))
        ) from None
