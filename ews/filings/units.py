"""The unit that a file states for its amounts: "USD millions", "(в тыс. грн)", "in €bn"."""

import re
from collections.abc import Iterable
from typing import Final

from ews.errors import EwsError

WORDS_BY_UNIT: Final = {
    1: r"whole \w+|(?<=in )units(?! of)",
    10**3: r"thousands?|['’]?000['’]?s?|miles|milhares|milliers|tausend|tsd|тис\w*|тыс\w*",
    10**5: r"lakhs?",
    10**6: r"million\w*|millones|milh[õo]es|mn|mln|mio|млн|мільйон\w*|миллион\w*",
    10**7: r"crores?",
    10**9: r"billions?|miles de millones|milliard\w*|bn|bln|mrd|млрд",
}
# Larger units first, so that "miles de millones" is not taken for "miles".
UNIT: Final = "|".join(f"(?P<_{unit}>{words})" for unit, words in reversed(WORDS_BY_UNIT.items()))
CURRENCY: Final = r"(?:(?-i:[A-Z]{3})|[A-Z]{0,2}[$€£¥₴₹]|rs\.?|dollars|euros?)"
# A unit follows one of these. After anything else it is part of a name or of an amount.
LEAD_IN: Final = rf"(?:^|[(\[:,] ?|\b(?:in|en|em|в|у) |(?<!\w){CURRENCY} ?)"
# In capitals these are Minnesota, or Peru's "moneda nacional".
NOT_A_UNIT: Final = r"(?<!\d,)(?!(?-i:MN|BN)\b)"
ENDING: Final = rf"(?= ?(?:$|[^\w\s]|{CURRENCY}(?!\w)|(?:of|de|d|unless|except|грн|руб\w*)\b))"
STATEMENT: Final = re.compile(rf"{LEAD_IN}{NOT_A_UNIT}(?:{UNIT})(?!\w){ENDING}", re.IGNORECASE)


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
