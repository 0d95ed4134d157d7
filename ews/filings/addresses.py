"""Cells and columns as spreadsheets name them: B3, AC."""

import re
from typing import Final

ADDRESS: Final = re.compile(r"\$?([A-Za-z]{1,3})\$?([1-9]\d{0,6})")


def cell_at(address: str) -> tuple[int, int]:
    """Return the row and column, from 0, of an address such as B3."""
    if not (found := ADDRESS.fullmatch(address.strip())):
        raise ValueError(f"{address!r} is not the address of a cell, such as B3.")
    return int(found[2]) - 1, column_number(found[1].upper().encode()) - 1


def column_at(text: str) -> int | None:
    """Return the column, from 0, of a profile's `=C`. None if the text is a caption."""
    found = re.fullmatch(r"\s*=([A-Z]{1,3})\s*", text)
    return column_number(found[1].encode()) - 1 if found else None


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def column_letters(index: int) -> str:
    before, last = divmod(index, 26)
    return (column_letters(before - 1) if before else "") + chr(65 + last)
