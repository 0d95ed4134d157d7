"""The unit that a file states for its amounts: "USD millions", "(в тыс. грн)", "in €bn"."""

import re
from collections.abc import Iterable
from typing import Final

from ews.errors import EwsError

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


def units_in(text: str) -> set[int]:
    return {int(str(found.lastgroup)[1:]) for found in STATEMENT.finditer(text)}


def stated_unit(texts: Iterable[str]) -> float | None:
    """Return the currency units in one amount, if these titles or captions say."""
    units = [unit for text in texts for unit in units_in(text)]
    return only_unit(units) if units else None


def only_unit(units: Iterable[float]) -> float:
    smallest, *others = sorted(set(units))
    if others:
        raise EwsError(
            f"It states more than one unit for the same amounts: {smallest:,.0f} and "
            f"{others[0]:,.0f}. Leave one, or set `unit` in a profile."
        )
    return smallest
