"""Finding and reading .po files: those that ship, and a workspace's own, which come first."""

import io
from collections import ChainMap
from collections.abc import Iterator, Mapping
from functools import lru_cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from string import Formatter
from typing import TYPE_CHECKING, Final

from ews.errors import EwsError
from ews.language import ENGLISH, Language

if TYPE_CHECKING:
    from babel import Locale
    from babel.messages import Catalog, Message

SHIPPED: Final = Path(__file__).with_name("locales")
LARGEST_CATALOGUE: Final = 10 * 2**20


def available_languages(folder: Path | None = None) -> dict[str, str]:
    """Return each language's code and its name in itself, such as ru: Русский."""
    files = [*SHIPPED.glob("*.po"), *(folder.glob("*.po") if folder else ())]
    names = {}
    for code in [ENGLISH.code, *sorted({file.stem for file in files})]:
        try:
            name = _locale(code).display_name or code
        except EwsError:
            continue
        names[code] = name[:1].upper() + name[1:]
    return names


def load_language(
    code: str,
    folder: Path | None = None,
    labels: Mapping[str, Mapping[str, str]] | None = None,
    currency: str | None = None,
) -> Language:
    """Return a language such as es, or es_MX, which takes from es what it does not have itself.

    labels: the supervisor's own, by language and then by the label that they translate.
    """
    codes = list(dict.fromkeys([code, code.partition("_")[0]]))
    own = ChainMap(*(dict((labels or {}).get(each, {})) for each in codes))
    locale = None if code == ENGLISH.code else _locale(code)
    paths = (place / f"{each}.po" for each in codes for place in filter(None, [folder, SHIPPED]))
    files = tuple((path, path.stat().st_mtime_ns) for path in paths if path.is_file())
    if not files and ENGLISH.code not in codes:
        known = ", ".join(available_languages(folder))
        raise EwsError(
            f"There is no translation into {code}. Choose one of {known}, or put {code}.po in the"
            " workspace's languages folder."
        )
    translations = _chained(files, tuple(own.items()))
    if locale is None:
        return Language(code, translations, currency=currency)
    symbols, pattern = locale.number_symbols["latn"], locale.percent_formats[None]
    separators = str.maketrans({".": symbols["decimal"], ",": symbols["group"]})
    percent = pattern.prefix[0] + "{}" + pattern.suffix[0]
    return Language(code, translations, separators, percent, currency)


def _locale(code: str) -> "Locale":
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
        chain.add_fallback(_compiled(read_catalogue(path)))
    return chain


def _compiled(catalogue: "Catalog") -> GNUTranslations:
    from babel.messages.mofile import write_mo

    compiled = io.BytesIO()
    write_mo(compiled, catalogue)
    return GNUTranslations(io.BytesIO(compiled.getvalue()))


def read_catalogue(path: Path) -> "Catalog":
    """Return a file's finished translations. Refuse one that would drop or invent a value."""
    from babel.messages.pofile import PoFileError, read_po

    if path.stat().st_size > LARGEST_CATALOGUE:
        raise EwsError(f"{path} is over {LARGEST_CATALOGUE // 2**20} MB, too large for a .po file.")
    try:
        lines = io.StringIO(path.read_text("utf-8-sig"))
        catalogue = read_po(lines, _locale(path.stem), abort_invalid=True)
    except (PoFileError, ValueError) as error:
        raise EwsError(f"{path} is not a valid .po file in UTF-8: {error}") from None
    catalogue.charset = "utf-8"
    for message in [each for each in catalogue if each.id]:
        if message.fuzzy or not all(_forms(message.string)):
            catalogue.delete(message.id, message.context)
        elif fault := next(_faults(message), None):
            raise EwsError(f"{path}, line {message.lineno}: {fault}")
    return catalogue


def _faults(message: "Message") -> Iterator[str]:
    wanted = _placeholders(_forms(message.id)[-1])
    # A plural form may spell its number out, or leave it to the sentence around it.
    optional = {"{count}"} if message.pluralizable else set()
    for form in _forms(message.string):
        try:
            given = _placeholders(form)
        except ValueError:
            yield "the translation has a brace that is not paired."
            continue
        yield from (f"the translation lacks {each}." for each in sorted(wanted - given - optional))
        yield from (f"the English has no {each}." for each in sorted(given - wanted - optional))


def _forms(text: str | tuple[str, ...] | list[str] | None) -> tuple[str, ...]:
    return tuple(text) if isinstance(text, tuple | list) else (text or "",)


def _placeholders(text: str) -> set[str]:
    return {
        f"{{{name}{f'!{conversion}' if conversion else ''}{f':{spec}' if spec else ''}}}"
        for _, name, spec, conversion in Formatter().parse(text)
        if name is not None
    }
