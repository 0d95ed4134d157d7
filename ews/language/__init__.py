"""The reader's language. Wording asks for it here, so nothing has to pass it along.

    tr("Assigned to {assignee}.", assignee=name)
    trn("{count} bank is late.", "{count} banks are late.", len(late))
    trc("alert status", "Open")        # a short word that has several meanings
    TITLE = later("Watch list")        # shown later, with tr(TITLE)

A message is a whole sentence or caption, written as a literal so that `make messages` finds it.
Templates have the same functions. The language is English except inside `reading_in`, which only
the making of a page, report or mail enters. What is stored or exported never depends on it.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from gettext import NullTranslations
from typing import Final


@dataclass(frozen=True, eq=False)
class Language:
    """How words, numbers and money are written for one reader."""

    code: str = "en"
    translations: NullTranslations = field(default_factory=NullTranslations)
    # From the English decimal point and thousands' comma to its own, for `str.translate`.
    separators: Mapping[int, str] = field(default_factory=dict)
    percent: str = "{}%"
    currency: str | None = None

    @property
    def tag(self) -> str:
        """Its code as HTML writes it."""
        return self.code.replace("_", "-")


ENGLISH: Final = Language()
_current = ContextVar("language", default=ENGLISH)


def current_language() -> Language:
    return _current.get()


@contextmanager
def reading_in(language: Language) -> Iterator[None]:
    token = _current.set(language)
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def in_english() -> Iterator[None]:
    """For what is stored or exported while a page is being made. It is also a decorator."""
    with reading_in(ENGLISH):
        yield


def tr(message: str, /, **values: object) -> str:
    """Translate a message or a label. Without values, its braces stay as they are."""
    # To gettext, the empty message means the catalogue's header.
    text = message and _current.get().translations.gettext(message)
    return text.format_map(values) if values else text


def trn(singular: str, plural: str, count: int, /, **values: object) -> str:
    """Translate a message that depends on a number, which fills `{count}`."""
    return plural_form(singular, plural, count).format(count=figure(count, ","), **values)


def plural_form(singular: str, plural: str, count: int) -> str:
    return _current.get().translations.ngettext(singular, plural, int(count))


def trc(context: str, message: str, /, **values: object) -> str:
    text = _current.get().translations.pgettext(context, message)
    return text.format_map(values) if values else text


def later(message: str) -> str:
    """Mark a text for the catalogue. Whoever shows it calls `tr`."""
    return message


def figure(value: float, spec: str) -> str:
    """Write a number as `format` does, with the reader's separators and percent sign."""
    language, text = _current.get(), format(value, spec)
    if language.separators:
        text = text.translate(language.separators)
    return language.percent.format(text[:-1]) if spec.endswith("%") else text


def written_date(day: date, pattern: str) -> str:
    """Write a date in the reader's language, by a CLDR pattern."""
    return _written_date(day, pattern, _current.get().code)


@lru_cache(maxsize=4096)
def _written_date(day: date, pattern: str, code: str) -> str:
    from babel.dates import format_date

    return format_date(day, pattern, code)
