"""Matching captions, whatever their case, spacing, punctuation and accents."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

# The usual unit in brackets, or the exponent that marks an account code stored as a number.
AFTERTHOUGHT = re.compile(
    r"(?<=\w) ?\((in )?(\w{3},? |\W)?(thousands?|'?000s?)( of)?( \w+)?\)\s*$|(?<=\d)e0$"
)


@lru_cache(maxsize=4096)
def snake_case(caption: str) -> str:
    """Turn `FX loans, total` into `fx_loans_total`."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", caption).casefold()))


@lru_cache(maxsize=4096)
def caption_key(caption: str) -> str:
    """Reduce a caption to its letters and digits. Account 1.11 stays apart from 11.1."""
    plain = AFTERTHOUGHT.sub("", unicodedata.normalize("NFKD", caption).casefold())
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
