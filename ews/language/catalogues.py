"""Finding and reading .po files: those that ship, and a workspace's own, which come first."""

import io
import logging
from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from gettext import GNUTranslations, NullTranslations, c2py
from pathlib import Path
from string import Formatter
from typing import TYPE_CHECKING, Final

from ews.errors import EwsError
from ews.language import ENGLISH, Language

if TYPE_CHECKING:
    from babel import Locale
    from babel.messages import Catalog, Message

log = logging.getLogger(__name__)

SHIPPED: Final = Path(__file__).with_name("locales")
LARGEST_CATALOGUE: Final = 10 * 2**20


def available_languages(folder: Path | None = None) -> dict[str, str]:
    """Return each language's code and its name in itself, such as ru: Русский."""
    files = [*SHIPPED.glob("*.po"), *(folder.glob("*.po") if folder else ())]
    names = {}
    for code in [ENGLISH.code, *sorted({file.stem for file in files})]:
        with suppress(EwsError):
            names[code] = name_of_language(code)
    return names


def name_of_language(code: str) -> str:
    name = locale_of(code).display_name or code
    return name[:1].upper() + name[1:]


def load_language(
    code: str,
    folder: Path | None = None,
    labels: Mapping[str, Mapping[str, str]] | None = None,
    currency: str | None = None,
) -> Language:
    """Return a language such as es, or es_MX, which takes from es what it does not have itself.

    labels: the supervisor's own, by language and then by the label that they translate.
    """
    codes = _with_parent(code)
    own = ChainMap(*(dict((labels or {}).get(each, {})) for each in codes))
    locale = None if code == ENGLISH.code else locale_of(code)
    files = tuple((path, path.stat().st_mtime_ns) for path in files_of(code, folder))
    if not files and ENGLISH.code not in codes:
        known = ", ".join(available_languages(folder))
        raise EwsError(
            f"There is no translation into {code}. Choose one of {known}, or start one with"
            f" `ews languages edit {code}`."
        )
    translations = _chained(files, tuple(own.items()))
    if locale is None:
        return Language(code, translations, currency=currency)
    symbols, pattern = locale.number_symbols["latn"], locale.percent_formats[None]
    separators = str.maketrans({".": symbols["decimal"], ",": symbols["group"]})
    percent = pattern.prefix[0] + "{}" + pattern.suffix[0]
    return Language(code, translations, separators, percent, currency)


def files_of(code: str, folder: Path | None) -> list[Path]:
    """Return a language's catalogues, in the order in which they are asked."""
    places = [*filter(None, [folder]), SHIPPED]
    paths = (place / f"{each}.po" for each in _with_parent(code) for place in places)
    return [path for path in paths if path.is_file()]


def _with_parent(code: str) -> list[str]:
    return list(dict.fromkeys([code, code.partition("_")[0]]))


def locale_of(code: str) -> "Locale":
    from babel import Locale, UnknownLocaleError

    try:
        if str(locale := Locale.parse(code)) == code:
            return locale
    except (UnknownLocaleError, ValueError):
        pass
    raise EwsError(f"{code} is not the code of a language. Write it as ru, es or pt_BR.")


class _Labels(NullTranslations):
    def __init__(self, labels: Mapping[str, str]) -> None:
        super().__init__()
        self.labels = labels

    def gettext(self, message: str) -> str:
        return self.labels.get(message) or super().gettext(message)


@lru_cache(maxsize=16)
def _chained(
    files: tuple[tuple[Path, int], ...], labels: tuple[tuple[str, str], ...]
) -> NullTranslations:
    """Each file's time is in the cache's key, so a corrected file needs no restart."""
    chain = _Labels(dict(labels)) if labels else NullTranslations()
    for path, _ in files:
        chain.add_fallback(_compiled(path))
    return chain


def _compiled(path: Path) -> GNUTranslations:
    from babel.messages.mofile import write_mo

    catalogue, faults = _usable_part(path, path.stat().st_mtime_ns)
    if faults:
        log.warning("Warning: %s What is faulty is left out.", faults[0])
    compiled = io.BytesIO()
    write_mo(compiled, catalogue)
    return GNUTranslations(io.BytesIO(compiled.getvalue()))


def faults_in(path: Path) -> list[str]:
    return _usable_part(path, path.stat().st_mtime_ns)[1]


def parse_catalogue(path: Path) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po

    if path.stat().st_size > LARGEST_CATALOGUE:
        raise EwsError(f"{path} is over {LARGEST_CATALOGUE // 2**20} MB, too large for a .po file.")
    try:
        lines = io.StringIO(path.read_text("utf-8-sig"))
        catalogue = read_po(lines, locale_of(path.stem), abort_invalid=True)
        c2py(catalogue.plural_expr)
    except (PoFileError, ValueError, LookupError) as error:
        raise EwsError(f"{path} is not a valid .po file in UTF-8: {error}") from None
    catalogue.charset = "utf-8"
    return catalogue


def read_catalogue(path: Path) -> "Catalog":
    """Return a file's finished translations. Refuse one that would drop or invent a value."""
    catalogue, faults = _usable_part(path, path.stat().st_mtime_ns)
    if faults:
        raise EwsError(faults[0])
    return catalogue


@lru_cache(maxsize=16)
def _usable_part(path: Path, _changed_at: int) -> "tuple[Catalog, list[str]]":
    """A slip in a translation must not cost a report, so only the message at fault is dropped."""
    from babel.messages import Catalog

    try:
        catalogue, faults = parse_catalogue(path), []
    except EwsError as error:
        return Catalog(), [str(error)]
    for message in [each for each in catalogue if each.id]:
        is_finished = not message.fuzzy and any(_forms(message.string))
        if fault := is_finished and next(_faults(message), None):
            faults.append(f"{path}, line {message.lineno}: {fault}")
        if fault or not is_finished:
            catalogue.delete(message.id, message.context)
    return catalogue, faults


def _faults(message: "Message") -> Iterator[str]:
    if message.context == "CLDR date pattern" and not _is_date_pattern(str(message.string)):
        yield 'this is the pattern of a date, such as "d MMMM y". Put any word in single quotes.'
    if not all(forms := _forms(message.string)):
        yield f"this needs {len(forms)} plural forms, unless a Plural-Forms header says otherwise."
    wanted = _placeholders(_forms(message.id)[-1])
    # A plural form may spell its number out, or leave it to the sentence around it.
    optional = {"{count}"} if message.pluralizable else set()
    for form in forms:
        try:
            given = _placeholders(form)
        except ValueError:
            yield "the translation has a brace that is not paired."
            continue
        yield from (f"the translation lacks {each}." for each in sorted(wanted - given - optional))
        yield from (f"the English has no {each}." for each in sorted(given - wanted - optional))


def _is_date_pattern(text: str) -> bool:
    from babel.dates import tokenize_pattern

    fields = {value[0] for kind, value in tokenize_pattern(text) if kind == "field"}
    return "y" in fields and fields <= set("dMLyE")


def _forms(text: str | tuple[str, ...] | list[str] | None) -> tuple[str, ...]:
    return tuple(text) if isinstance(text, tuple | list) else (text or "",)


def _placeholders(text: str) -> set[str]:
    return {
        f"{{{name}{f'!{conversion}' if conversion else ''}{f':{spec}' if spec else ''}}}"
        for _, name, spec, conversion in Formatter().parse(text)
        if name is not None
    }
