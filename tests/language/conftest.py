"""A pseudo-language: English in Greek letters, so that any Latin word left was not translated."""

import re
import string

import pytest
from babel.messages import Catalog
from babel.messages.pofile import write_po

from scripts.messages import extracted

GREEK = "αβψδεφγηιξκλμνοπθρστυωςχυζ"
LETTERS = str.maketrans(string.ascii_letters, GREEK + GREEK.upper())
# Names that stay as they are in any language: of items, files, settings, formats and methods.
IS_A_NAME = re.compile(
    r"[\w./:\[\]-]*\w[_./]\w[\w./:\[\]-]*|\w*\d\w*|\b(?:ews|CSV|PDF|Excel|API|CAMEL|Exp)\b"
)


def in_greek(text):
    return re.sub(r"(\{\w+\})|[^{]+", lambda part: part[1] or part[0].translate(LETTERS), text)


def latin_words(text):
    return re.findall(r"[A-Za-z]{2,}", IS_A_NAME.sub(" ", text))


@pytest.fixture(scope="session")
def pseudo_language(tmp_path_factory):
    """A folder that holds el.po."""
    catalogue = Catalog("el", fuzzy=False)
    for each in extracted():
        if each.id and each.context != "CLDR date pattern":
            text = tuple(map(in_greek, each.id)) if each.pluralizable else in_greek(each.id)
            catalogue.add(each.id, text, context=each.context)
    folder = tmp_path_factory.mktemp("languages")
    with (folder / "el.po").open("wb") as stream:
        write_po(stream, catalogue)
    return folder
