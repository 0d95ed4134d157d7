"""One bank's Call Report in XBRL."""

import re
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from ews.errors import EwsError
from ews.filings.formats.call_reports import Facts, call_report_sheet
from ews.filings.limits import MAX_XML_BYTES, check_limit
from ews.filings.sheet import Sheet

INSTANCE = "{http://www.xbrl.org/2003/instance}"
CODE = re.compile(r"\}(R[CI][A-Z]{2}\w{4})$")


def read_xbrl(text: str) -> Sheet:
    """Give the facts of the report date as the bulk files do: in thousands of dollars."""
    root = _parse(text)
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
        if (code := CODE.search(element.tag)) and day == report_date and element.text:
            in_thousands = "e-3" if element.get("unitRef") in dollars else ""
            facts.setdefault(code[1], {})[bank] = element.text.strip() + in_thousands
    if not facts:
        raise EwsError("It is XML, but not a Call Report in XBRL. Save the table as CSV or xlsx.")
    banks = sorted({bank for values in facts.values() for bank in values})
    return call_report_sheet(banks, report_date, facts)


def _parse(text: str) -> Element:
    check_limit(len(text), MAX_XML_BYTES, "characters of XML")
    if re.search(r"<html|<table", text[:2000], re.IGNORECASE):
        raise EwsError("It is a web page. Open it in a spreadsheet and save it as CSV or xlsx.")
    try:
        return ElementTree.fromstring(text.lstrip(), forbid_dtd=True)
    except DefusedXmlException:
        raise EwsError("The XML declares a document type or entities, as no filing does.") from None
    except ParseError as error:
        raise EwsError(f"The XML is cut short or damaged: {error}.") from None
