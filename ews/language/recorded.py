"""Sentences that are made in one place, perhaps stored, and read later in any language.

    recorded("The period {period} has not ended yet.", period=day)
    recorded_n("{count} row is at fault.", "{count} rows are at fault.", len(rows))

Each is its English text, so commands, logs, files and SQL need know nothing of this. It also keeps
its message and values, which the store saves beside the English. A template, `say`, `localised` and
`format`, and so `tr`, put it into the reader's language. Any other operation on it gives plain
English, so put sentences together with `joined`. An error that is made from one keeps it in `str`.
"""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Self

from msgspec import Struct

from ews.errors import nearest
from ews.language import ENGLISH, current_language, tr, trc, trn, written_date


class _Part(Struct, frozen=True, tag_field="code", omit_defaults=True, gc=False):
    """The tags and the fields' names are stored, so they never change."""

    def __format__(self, spec: str) -> str:
        return format(localised(self), spec)


class Sentence(_Part, frozen=True, tag="sentence"):
    """A message of the catalogue. With a `plural`, `count` chooses the form."""

    message: str
    values: "tuple[tuple[str, Wording | str], ...]" = ()
    plural: str | None = None
    count: int = 0


class Joined(_Part, frozen=True, tag="joined"):
    parts: "tuple[Wording | str, ...]"
    between: str = " "


class Number(_Part, frozen=True, tag="number"):
    """As English writes it, such as 1,234.5 or 12%."""

    digits: str


class Day(_Part, frozen=True, tag="day"):
    day: date


class Phrase(_Part, frozen=True, tag="phrase"):
    """A label, and how it stands inside an English sentence."""

    label: str
    english: str


Wording = Sentence | Joined | Number | Day | Phrase
# An int is a quantity. Give a year, an id or the number of a row as text.
Value = str | int | date


class Recorded(str):
    __slots__ = ("wording",)
    wording: Wording

    def __new__(cls, english: str, wording: Wording) -> Self:
        made = super().__new__(cls, english)
        made.wording = wording
        return made

    def __reduce__(self) -> tuple[type[Self], tuple[str, Wording]]:
        return type(self), (english(self), self.wording)

    def __str__(self) -> Self:
        return self

    def __format__(self, spec: str) -> str:
        return format(localised(self), spec)


def recorded(message: str, /, **values: Value) -> Recorded:
    """Without values its braces stay as they are, so the message may be any label."""
    texts, kept = _taken_apart(values)
    return Recorded(message.format_map(texts) if values else message, Sentence(message, kept))


def recorded_n(singular: str, plural: str, count: int, /, **values: Value) -> Recorded:
    """Record a message that depends on a number, which fills `{count}`."""
    texts, kept = _taken_apart(values)
    text = (singular if count == 1 else plural).format(count=f"{count:,}", **texts)
    return Recorded(text, Sentence(singular, kept, plural, int(count)))


def joined(parts: Iterable[str | None], between: str = " ") -> str:
    """Put whole sentences, or the items of a list, one after another. Leave out empty ones."""
    given = [part for part in parts if part]
    if len(given) == 1:
        return given[0]
    text = between.join(given)
    if not any(isinstance(part, Recorded) for part in given):
        return text
    return Recorded(text, Joined(tuple(map(wording_of, given)), between))


def joined_with_and(items: Sequence[str]) -> str:
    if len(items) < 2:
        return joined(items)
    return recorded("{others} and {last}", others=joined(items[:-1], ", "), last=items[-1])


def first_few(items: Sequence[str], most: int) -> str:
    """Write "a, b and 3 more"."""
    names, more = joined(items[:most], ", "), len(items) - most
    if more < 1:
        return names
    return recorded_n("{names} and {count} more", "{names} and {count} more", more, names=names)


def introduced(subject: str, text: str) -> str:
    """Write "a.csv: The file is empty."."""
    return joined([subject, text], ": ")


def remarked(subject: str, remark: str) -> str:
    """Write "a.csv (generic)", or without a remark only the subject."""
    return joined([subject, " (", remark, ")"], "") if remark else subject


def suggestion(word: str | None) -> str:
    return recorded("Did you mean {word}?", word=word) if word else ""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Offer the nearest known word, as text to append to a message that is not recorded."""
    return f" {suggestion(found)}" if (found := nearest(word, known)) else ""


def digits(written: str) -> Recorded:
    """Mark a number that is written the English way, so that it gets the reader's separators."""
    return Recorded(written, Number(written))


def percentage(fraction: float, decimals: int = 0) -> Recorded:
    return digits(f"{fraction:.{decimals}%}")


def dated(day: date) -> Recorded:
    return Recorded(day.isoformat(), Day(day))


def recorded_label(label: str, in_english: str) -> Recorded:
    return Recorded(in_english, Phrase(label, in_english))


def english(text: str) -> str:
    """Return plain text, for a library that takes nothing else."""
    return str.__str__(text)


def wording_of(text: str) -> Wording | str:
    return text.wording if isinstance(text, Recorded) else english(text)


def localised(text: str | _Part) -> str:
    """Put a recorded sentence into the reader's language. Any other text stays as it is."""
    match text:
        case Recorded():
            return english(text) if current_language() is ENGLISH else localised(text.wording)
        case Sentence(message, values, None):
            return tr(message, **dict(values))
        case Sentence(singular, values, str(plural), count):
            return trn(singular, plural, count, **dict(values))
        case Joined(parts, between):
            return between.join(map(localised, parts))
        case Number(written):
            language = current_language()
            number = written.removesuffix("%").translate(language.separators)
            return language.percent.format(number) if written.endswith("%") else number
        case Day(day):
            if current_language().code == ENGLISH.code:
                return day.isoformat()
            return written_date(day, trc("CLDR date pattern", "d MMMM y"))
        case Phrase(label, in_english):
            own = tr(label)
            lowered = own[:1].lower() + own[1:] if own[1:2].islower() else own
            return in_english if own == label else lowered
    assert isinstance(text, str)
    return text


def _taken_apart(
    values: dict[str, Value],
) -> tuple[dict[str, str], tuple[tuple[str, Wording | str], ...]]:
    texts, kept = {}, []
    for name, value in values.items():
        if not isinstance(value, str):
            value = dated(value) if isinstance(value, date) else digits(f"{value:,}")
        texts[name] = english(value)
        kept.append((name, wording_of(value)))
    return texts, tuple(kept)
