"""Comparing what people type with what is on file, whatever the case and accents."""

import re
import unicodedata
from functools import lru_cache
from typing import Final

# What Unicode does not describe as a plainer letter with a mark.
ALIKE: Final = {"ı": "i", "æ": "ae", "œ": "oe", **dict.fromkeys("’‘ʼʻ`", "'")}
NOT_PLAIN: Final = re.compile(r"[^ -_a-~]")


def folded(text: str) -> str:
    """Write Crédito as credito, Łódź as lodz and ЁЛКА as елка."""
    lower = unicodedata.normalize("NFKD", text).casefold()
    return " ".join(NOT_PLAIN.sub(lambda found: _plain(found[0]), lower).split())


@lru_cache(maxsize=4096)
def _plain(letter: str) -> str:
    if unicodedata.combining(letter) or unicodedata.category(letter) == "Cf":
        return ""
    # A stroke, hook or descender is part of its letter, and shows only in the letter's name.
    base, has_mark, _ = unicodedata.name(letter, "").partition(" WITH ")
    try:
        return unicodedata.lookup(base) if has_mark else ALIKE.get(letter, letter)
    except KeyError:
        return letter
