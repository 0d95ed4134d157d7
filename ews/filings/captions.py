"""Matching captions, whatever their case, spacing, punctuation and accents."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from ews.filings.units import units_in

LAST_BRACKETS = re.compile(r"(?<=\w) ?[(\[][^()\[\]]*[)\]]\s*$")
# What marks an account code that a workbook stores as a number.
EXPONENT = re.compile(r"(?<=\d)e0$")


def without_unit(caption: str) -> str:
    """Turn `Cash (USD millions)` into `Cash`."""
    return LAST_BRACKETS.sub(lambda found: "" if units_in(found[0]) else found[0], caption)


@lru_cache(maxsize=4096)
def snake_case(caption: str) -> str:
    """Turn `FX loans, total` into `fx_loans_total`."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", caption).casefold()))


@lru_cache(maxsize=4096)
def caption_key(caption: str) -> str:
    """Reduce a caption to its letters and digits. Account 1.11 stays apart from 11.1."""
    plain = EXPONENT.sub("", unicodedata.normalize("NFKD", without_unit(caption)).casefold())
    return re.sub(r"(?<=\d)([\W_]+)(?=\d)|[\W_]+", lambda gap: "." if gap[1] else "", plain)


def matching_keys(pattern: str, keys: Collection[str]) -> list[str]:
    """Return the keys that a caption names. A final `*` stands for any ending."""
    wanted = caption_key(pattern)
    if pattern.endswith("*"):
        return [key for key in keys if key.startswith(wanted)]
    return [wanted] if wanted in keys else []


def quoted(text: object, longest: int = 40) -> str:
    """Show a piece of a file in a message: short, and on one line."""
    shown = " ".join(str(text).split())
    return repr(shown if len(shown) <= longest else f"{shown[:longest]}…")
