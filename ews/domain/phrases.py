"""Small parts of sentences."""

from collections.abc import Sequence
from typing import Final

from ews.language import figure, later, tr
from ews.language.recorded import first_few, joined_with_and, localised

MOST_DECIMALS: Final = 8
MOST_NAMED: Final = 5
ORDINALS: Final = {1: later("{number}st"), 2: later("{number}nd"), 3: later("{number}rd")}


def listed(words: Sequence[str]) -> str:
    """Join words as in "a, b and c"."""
    return localised(joined_with_and(words))


def some_of(names: Sequence[str]) -> str:
    """Write "A, B and C", or the first few and how many more there are."""
    return localised(recorded_some_of(names))


def recorded_some_of(names: Sequence[str]) -> str:
    return first_few(names, MOST_NAMED) if len(names) > MOST_NAMED + 1 else joined_with_and(names)


def ordinal(number: int) -> str:
    """Write 1st, 12th or 2,003rd."""
    last_digit = 0 if number % 100 in (11, 12, 13) else number % 10
    return tr(ORDINALS.get(last_digit, later("{number}th")), number=figure(number, ","))


def mid_sentence(label: str) -> str:
    """Lower a label's first letter, unless it begins an acronym or a name."""
    keeps_capital = label[1:2].isupper() or label[1:2].isdigit() or label.startswith("Texas")
    return label if keeps_capital else label[:1].lower() + label[1:]


def decimals_apart(one: float, other: float, usual: int) -> int:
    """Return the decimals that tell two numbers apart, or the usual ones if they are equal."""
    enough = (n for n in range(usual, MOST_DECIMALS + 1) if round(one, n) != round(other, n))
    return next(enough, usual)
