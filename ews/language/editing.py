"""The .po file that a supervisor fills in, and how far each language has got."""

import io
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import write_po

from ews.language import ENGLISH
from ews.language.catalogues import SHIPPED, files_of, locale_of, parse_catalogue, read_catalogue


def english_messages() -> Catalog:
    """Each catalogue that ships has them all."""
    english = Catalog(project="ews")
    for each in parse_catalogue(min(SHIPPED.glob("*.po"))):
        if each.id:
            english.add(each.id, None, each.locations, each.flags, context=each.context)
    return english


def editable(code: str, folder: Path) -> bytes:
    """Return the workspace's file with the messages that it lacks, or else a first one."""
    files = files_of(code, folder)
    catalogue = parse_catalogue(files[0]) if files else Catalog(project="ews", fuzzy=False)
    catalogue.locale = locale_of(code)
    return brought_up_to_date(catalogue, english_messages(), keep_obsolete=True)


def brought_up_to_date(catalogue: Catalog, english: Catalog, *, keep_obsolete: bool) -> bytes:
    catalogue.update(english, no_fuzzy_matching=True, update_creation_date=False)
    for message in catalogue:
        # Babel takes "5% of" for a placeholder, and editors would then refuse the translation.
        message.flags.discard("python-format")
    written = io.BytesIO()
    write_po(written, catalogue, width=0, ignore_obsolete=not keep_obsolete, include_lineno=False)
    return written.getvalue()


def share_translated(code: str, folder: Path) -> float:
    if code.partition("_")[0] == ENGLISH.code:
        return 1
    wanted = {(each.context, each.id) for each in english_messages() if each.id}
    done = {(e.context, e.id) for file in files_of(code, folder) for e in read_catalogue(file)}
    return len(wanted & done) / len(wanted)
