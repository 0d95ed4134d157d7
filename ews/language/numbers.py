"""Reading a number as a person types it."""

import re
from typing import Final

from ews.language import figure, tr

# Spaces may part the thousands, and the decimal mark is a point or a comma.
TYPED_NUMBER: Final = r"[+-]?(?:\d{1,3}(?:\s\d{3})+(?!\d)|\d+|(?=[.,]\d))(?:[.,]\d+)*"
MAY_BE_THOUSANDS: Final = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")


class DoubtfulNumberError(ValueError):
    """It has a mark that may stand between thousands."""


def with_point(typed: str) -> str:
    """Write a `TYPED_NUMBER` as Python does. In 5,000 and 5.000 it must be the reader's mark."""
    digits, doubtful = "".join(typed.split()), MAY_BE_THOUSANDS.fullmatch(typed)
    plain = digits.replace(",", ".")
    if plain.count(".") > 1 or (doubtful and doubtful[1] not in figure(0.5, ".1f")):
        raise DoubtfulNumberError(
            tr("Write {number} with no point or comma between thousands.", number=typed)
        )
    return plain
