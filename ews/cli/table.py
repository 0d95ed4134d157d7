"""Laying out a table for a terminal, so that no date, number or word is ever split."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len

GAP = "  "
INDENT = "    "
# Text this long reads better on its own line than squeezed into a column.
PROSE_LENGTH = 48
NARROWEST_TEXT = 18


@dataclass(eq=False)
class Column:
    heading: str
    cells: list[str]
    is_number: bool
    width: int = 0

    def __post_init__(self) -> None:
        self.width = max(self.longest_cell, cell_len(self.heading))

    @property
    def longest_cell(self) -> int:
        return max(map(cell_len, self.cells), default=0)

    @property
    def least_width(self) -> int:
        words = (word for text in (self.heading, *self.cells) for word in text.split())
        return max(min(self.longest_cell, NARROWEST_TEXT), *map(cell_len, words), 1)

    def lines(self, text: str) -> list[str]:
        parts = textwrap.wrap(text, self.width, break_long_words=False, break_on_hyphens=False)
        padded = ((part, " " * (self.width - cell_len(part))) for part in parts or [""])
        return [fill + part if self.is_number else part + fill for part, fill in padded]


def lay_out(columns: Sequence[Column], width: int) -> tuple[list[str], list[str]]:
    """Return the heading's lines and the body's. Prose that does not fit goes under its row."""
    beside = list(columns)
    for column in reversed(columns[1:]):
        is_prose = column.longest_cell > PROSE_LENGTH
        # A name goes there too, but only if wrapping it would not be enough.
        is_name = any(" " in cell for cell in column.cells) and column.longest_cell > NARROWEST_TEXT
        least = sum(each.least_width + len(GAP) for each in beside) - len(GAP)
        if (is_prose and _total_width(beside) > width) or (is_name and least > width):
            beside.remove(column)
    beneath = [column for column in columns if column not in beside]
    _narrow(beside, width)

    heading = list(_row(beside, [column.heading for column in beside]))
    body = ["─" * _total_width(beside)]
    for number in range(len(columns[0].cells)):
        body += _row(beside, [column.cells[number] for column in beside])
        for column in beneath:
            text = column.cells[number]
            body += textwrap.wrap(text, width, initial_indent=INDENT, subsequent_indent=INDENT)
    return heading, body


def _total_width(columns: Sequence[Column]) -> int:
    return sum(column.width for column in columns) + len(GAP) * (len(columns) - 1)


def _narrow(columns: Sequence[Column], width: int) -> None:
    """Wrap headings first, and then the widest text."""
    for column in sorted(columns, key=lambda each: (each.width == each.longest_cell, -each.width)):
        if (excess := _total_width(columns) - width) > 0:
            column.width = max(column.least_width, column.width - excess)


def _row(columns: Sequence[Column], texts: Sequence[str]) -> Iterator[str]:
    wrapped = [column.lines(text) for column, text in zip(columns, texts, strict=True)]
    for parts in zip_longest(*wrapped):
        cells = (part or " " * column.width for part, column in zip(parts, columns, strict=True))
        yield GAP.join(cells).rstrip()
