"""Dates and periods as people write them: 31.03.2024, 1-May-23, 2024Q1, 45382."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from datetime import date, timedelta
from functools import cache

import numpy as np

from ews.domain.periods import month_end, period_of
from ews.errors import EwsError
from ews.filings.captions import quoted
from ews.filings.cells import DateOrder, Days, distinct_texts
from ews.filings.table import Table
from ews.language.recorded import recorded

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
# A spreadsheet writes months in its user's language. No name means two months among these.
OTHER_LANGUAGES = ("es", "es_PE", "pt", "fr", "ru", "uk")
# As in "al 31 de marzo de 2024" and "по состоянию на 31 марта 2024 г."
FILLERS = {"al", "de", "del", "за", "на", "по", "состоянию", "станом", "г", "года", "р", "року"}
# As in "1 квартал 2024" and "IV trimestre de 2024".
QUARTERS = re.compile(r"\b(?:([1-4])(?:er|do|to|o)?|(i{1,3}|iv)) (?:квартал|кв|trimestre)\b")
ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
EXCEL_DAY_ZERO, UNIX_DAY_ZERO = date(1899, 12, 30), date(1970, 1, 1)
# From 1970 on, so that 20241, meant as a quarter, is not taken for a day in 1955.
EXCEL_DAYS = range(25_569, 80_000)
UNIX_MIDNIGHTS = range(86_400_000, 86_400_000 * 50_000, 86_400_000)
TIME_OF_DAY = re.compile(r"[t ]\d\d?:\d\d.*|(?<=\d)(st|nd|rd|th)\b|(?<=^\d{5})\.\d+(e0)?$|\.0$")
Y, YY = r"(?P<year>(19|2\d)\d\d)", r"(?P<year>(19|2\d)?\d\d)"
M, D, NAME = r"(?P<month>\d\d?)", r"(?P<day>\d\d?)", r"(?P<month>(?u:[^\W\d_]){3,10})"
Q = r"(?P<quarter>[1-4])"

# Each form is matched after its separators have become single spaces.
DAY_FORMS = (
    rf"{Y}(?P<month>\d\d)(?P<day>\d\d)",
    rf"{Y} {M} {D}",
    rf"{Y} {NAME} {D}",
    rf"{D} ?{NAME} ?{YY}",
    rf"{NAME} {D} {YY}",
)
ORDERED_FORMS = {"dmy": rf"{D} {M} {YY}", "mdy": rf"{M} {D} {YY}"}
PERIOD_FORMS = (
    rf"{Y} ?q{Q}",
    rf"q{Q} ?{YY}",
    rf"{Q} ?q ?{YY}",
    rf"{Y} ?h(?P<half>[12])",
    rf"{Y} ?m?(?P<month>\d\d)",
    rf"{Y} ?m{M}",
    rf"{Y} {NAME}",
    rf"{M} {Y}",
    rf"{NAME} ?{YY}",
    rf"(fy ?)?{Y}",
)

Parser = Callable[[str, DateOrder], date | None]


def parse_day(text: str, order: DateOrder) -> date | None:
    words = _words(text)
    number = int(words) if words.isdecimal() else 0
    if number in EXCEL_DAYS:
        return EXCEL_DAY_ZERO + timedelta(number)
    if number in UNIX_MIDNIGHTS:
        return UNIX_DAY_ZERO + timedelta(milliseconds=number)
    # Nobody who writes dots puts the month first.
    order = "dmy" if re.match(r"\D*\d+\. ?\d+\.", text) else order
    return _first_form(words, (*DAY_FORMS, ORDERED_FORMS[order]), 12)


def parse_written(text: str, order: DateOrder, year_end_month: int = 12) -> date | None:
    """Read a day, or a quarter, month or year as its last day."""
    return parse_day(text, order) or _first_form(_words(text), PERIOD_FORMS, year_end_month)


def period_parser(year_end_month: int = 12, first_names_its_month: bool = False) -> Parser:
    """Return a parser that reads the 1st as the day before, or else as its own month's end."""

    def parse(text: str, order: DateOrder) -> date | None:
        day = parse_written(text, order, year_end_month)
        if day is None or day.day != 1:
            return day
        return month_end(day) if first_names_its_month else period_of(day)

    return parse


def is_period(day: date | None) -> bool:
    return day is not None and day == month_end(day)


def read_dates(table: Table, key: str, order: DateOrder | None, parse: Parser = parse_day) -> Days:
    """Read a column of dates, NaT where one is missing or unreadable."""
    texts, which = distinct_texts(table.columns[key])
    if order:
        days = [parse(text, order) for text in texts]
    else:
        readings = {text: (parse(text, "dmy"), parse(text, "mdy")) for text in texts}
        side = _settle_order(readings, table.captions[key], periods=parse is not parse_day)
        days = [readings[text][side] or readings[text][1 - side] for text in texts]
    return np.array(days, "datetime64[D]")[which]


def _settle_order(
    readings: Mapping[str, tuple[date | None, date | None]], caption: str, *, periods: bool
) -> int:
    """Return 0 for day first and 1 for month first, going by the dates that read one way only."""
    two_ways = [text for text, (one, other) in readings.items() if one and other and one != other]
    if not two_ways:
        return 0
    tests: list[Callable[[date | None], bool]] = [bool, is_period] if periods else [bool]
    for is_valid in tests:
        sides = {int(is_valid(b)) for a, b in readings.values() if is_valid(a) != is_valid(b)}
        if len(sides) == 1:
            return sides.pop()
        if sides:
            break
    raise EwsError(
        recorded(
            "Column {column}: the date {text} is ambiguous, as the file does not show whether the"
            " day or the month comes first. Write dates as 2024-03-31, or set date_order to"
            ' "dmy" or "mdy" under [ingest] in ews.toml.',
            column=quoted(caption),
            text=quoted(two_ways[0]),
        )
    )


def _words(text: str) -> str:
    plain = TIME_OF_DAY.sub("", unicodedata.normalize("NFKC", text[:60]).lower())
    words = " ".join(word for word in re.findall(r"[^\W_]+", plain) if word not in FILLERS)
    return QUARTERS.sub(lambda found: f"q{found[1] or ROMAN[found[2]]}", words)


def _first_form(words: str, forms: tuple[str, ...], year_end_month: int) -> date | None:
    found = next(filter(None, (re.fullmatch(form, words, re.ASCII) for form in forms)), None)
    if found is None:
        return None
    parts = found.groupdict()
    year = int(parts["year"])
    if year < 100:
        year += 2000 if year < 69 else 1900
    try:
        first = date(year, _month(parts, year_end_month), 1)
        return first.replace(day=int(parts["day"])) if "day" in parts else month_end(first)
    except ValueError:
        return None


def _month(parts: Mapping[str, str], year_end_month: int) -> int:
    match parts:
        case {"quarter": quarter}:
            return 3 * int(quarter)
        case {"half": half}:
            return 6 * int(half)
        case {"month": month} if month.isdigit():
            return int(month)
        case {"month": name}:
            return _month_named(name, enumerate(MONTHS, 1)) or _month_named(name, _other_months())
    return year_end_month


def _month_named(start: str, names: Iterable[tuple[int, str]]) -> int:
    """Return the one month whose name begins so, or else 0."""
    found = {number for number, name in names if name.startswith(start)}
    return found.pop() if len(found) == 1 else 0


@cache
def _other_months() -> list[tuple[int, str]]:
    from babel.dates import get_month_names

    return [
        (number, name.lower())
        for language in OTHER_LANGUAGES
        for context in ("format", "stand-alone")
        for number, name in get_month_names("wide", context, language).items()
    ]
