"""Reading captions: which are the same, which figure one names, and what unit it states.

Case, spacing, punctuation and accents make no difference.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Final

from ews.domain.built_in import BUILT_IN
from ews.domain.items import ITEMS
from ews.errors import EwsError
from ews.language.recorded import first_few, recorded

LAST_BRACKETS = re.compile(r"(?<=\w) ?[(\[][^()\[\]]*[)\]]\s*$")
# What marks an account code that a workbook stores as a number.
EXPONENT = re.compile(r"(?<=\d)e0$")

# A stated unit, as in "USD millions", "(в тыс. грн)" or "in €bn".
CURRENCY: Final = r"(?:(?-i:[A-Z]{3})|[A-Z]{0,2}[$€£¥₴₹]|rs\.?|dollars|euros?|pounds)"
# Larger units first, so that "miles de millones" is not taken for "miles".
WORDS_BY_UNIT: Final = {
    10**9: r"billions?|thousands of millions|miles de millones|milliard\w*|(?-i:bn|Bn)|mrd|млрд",
    10**7: r"crores?",
    # In capitals, MN is Minnesota, or Peru's "moneda nacional".
    10**6: r"million\w*|millones|milh[õo]es|(?-i:mn|Mn)|mln|mio|млн|мільйон\w*|миллион\w*"
    r"|(?<=[$€£¥])mm?|(?<=(?-i:[A-Z]{3}) )(?-i:m)",
    10**5: r"lakhs?",
    10**3: r"thousands?|(?<!\d,)['’]?000['’]?s?|miles|milhares|milliers|tausend|tsd"
    r"|т[иы]с(?:яч\w*)?|(?<=[$€£¥])k",
    1: rf"whole (?:units|{CURRENCY})|(?<=in )units(?! of)",
}
UNIT: Final = "|".join(f"(?P<_{unit}>{words})" for unit, words in WORDS_BY_UNIT.items())
# A unit comes after "in" or a currency, or else stands apart from the words around it.
# Anywhere else it is part of a name or of an amount: "Million Oaks Bank", "over $1 billion".
INTRODUCED: Final = rf"(?P<introduced>\b(?:in|en|em|в|у) |(?<!\w){CURRENCY} ?)"
STARTS_APART: Final = r"^|[(\[:,] ?"
ENDS_APART: Final = rf"(?= ?(?:$|[^\w\s]|(?:{CURRENCY}|of|de|d|грн|руб\w*)(?!\w)))"
STATEMENT: Final = re.compile(
    rf"(?:{INTRODUCED}|{STARTS_APART})(?:{UNIT})(?!\w)(?(introduced)|{ENDS_APART})", re.IGNORECASE
)
UNIT_CAPTIONS: Final = ("unit", "units")
# In a cell that holds nothing else, these are units too.
POWER_OF_TEN: Final = re.compile(r"10{0,12}(?:[., '’_]000){0,5}(?:[.,]00?)?")
SHORT_UNITS: Final = {"units": 1, "unit": 1, "ones": 1, "k": 10**3, "m": 10**6, "mm": 10**6}


def without_unit(caption: str) -> str:
    """Turn `Cash (USD millions)` into `Cash`."""
    return LAST_BRACKETS.sub(lambda found: "" if units_in(found[0]) else found[0], caption)


@lru_cache(maxsize=4096)
def snake_case(caption: str) -> str:
    """Turn `FX loans, total` into `fx_loans_total`."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", caption).casefold()))


@lru_cache(maxsize=16384)
def caption_key(caption: str) -> str:
    """Reduce a caption to its letters and digits. Account 1.11 stays apart from 11.1."""
    plain = EXPONENT.sub("", unicodedata.normalize("NFKD", without_unit(caption)).casefold())
    plain = plain.replace("&amp;", "&")
    return re.sub(r"(?<=\d)([\W_]+)(?=\d)|[\W_]+", lambda gap: "." if gap[1] else "", plain)


def quoted(text: object, longest: int = 40) -> str:
    """Show a piece of a file in a message: short, and on one line."""
    shown = " ".join(str(text).split())
    return repr(shown if len(shown) <= longest else f"{shown[:longest]}…")


def listed(captions: Sequence[str], most: int = 12) -> str:
    return first_few([*map(quoted, captions)], most) or recorded("none")


def units_in(text: str) -> set[int]:
    return {int(str(found.lastgroup)[1:]) for found in STATEMENT.finditer(text)}


def unit_named(cell: str) -> int | None:
    """Read a cell that is only a unit: a power of ten such as `1,000`, or words like `EUR mn`."""
    text = " ".join(cell.split())
    if POWER_OF_TEN.fullmatch(text):
        return int(re.sub(r"[.,]0{1,2}$|\D", "", text))
    if exponent := re.fullmatch(r"(?:1(?:\.0+)?e\+?|10\^)(0?\d|1[0-5])", text, re.IGNORECASE):
        return int(10 ** int(exponent[1]))
    units = units_in(text) or units_in(text.lower())
    return units.pop() if len(units) == 1 else SHORT_UNITS.get(text.lower())


def stated_unit(texts: Iterable[str]) -> float | None:
    """Return the currency units in one amount, if these titles or captions say."""
    units = [unit for text in texts for unit in units_in(text)]
    return only_unit(units) if units else None


def only_unit(units: Iterable[float]) -> float:
    smallest, *others = sorted(set(units))
    if others:
        raise EwsError(
            recorded(
                "It states more than one unit for the same amounts: {one} and {other}. Leave one,"
                " or set `unit` in a profile.",
                one=round(smallest),
                other=round(others[0]),
            )
        )
    return smallest


# The figures that a file can give by name: items, and indicators worked out beforehand.
READY_RATIOS: Final = BUILT_IN
KNOWN_FIGURES: Final = (*READY_RATIOS, *ITEMS)
FIGURE_BY_CAPTION_KEY: Final = {caption_key(name): name for name in KNOWN_FIGURES}
