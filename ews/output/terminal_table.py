"""A table for a terminal. rich draws it; this chooses widths at which no word is split or cut.

Left to choose, rich squeezes all columns alike, dates and ids among them, and it has no cell that
spans a row. So each row is a grid of its own, with whatever had no room in a paragraph beneath it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.constrain import Constrain
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

GAP = 2
INDENT = 4
# Text this long reads better beneath its row than squeezed into a column.
PROSE_WIDTH = 48
NARROWEST_TEXT = 18


@dataclass(frozen=True, eq=False)
class Column:
    heading: str
    cells: Sequence[str]
    is_number: bool


def draw_table(columns: Sequence[Column], width: int, *, styled: bool = False) -> str:
    """Return the table's lines. Where even single words do not fit, they run over the width."""
    widths = _widths(columns, width)
    beneath = [column for column in columns if column not in widths]

    def parts() -> Iterator[RenderableType]:
        yield _row(widths, [Text(column.heading, "bold") for column in widths])
        yield Constrain(Rule(style="none"), _total(widths))
        for number in range(len(columns[0].cells)):
            yield _row(widths, [Text(column.cells[number]) for column in widths])
            for text in filter(None, (column.cells[number] for column in beneath)):
                yield Padding.indent(Text(text, overflow="fold"), INDENT)

    # Unless it is given a height too, rich takes a dumb terminal to be 80 columns wide.
    console = Console(
        width=max(width, _total(widths)), height=1, force_terminal=styled, force_jupyter=False
    )
    with console.capture() as drawn:
        console.print(Group(*parts()))
    return "".join(f"{line.rstrip()}\n" for line in drawn.get().splitlines())


def _row(widths: dict[Column, int], texts: Sequence[Text]) -> Table:
    row = Table.grid(padding=(0, GAP))
    for column, width in widths.items():
        row.add_column(width=width, justify="right" if column.is_number else "left")
    row.add_row(*texts)
    return row


def _widths(columns: Sequence[Column], room: int) -> dict[Column, int]:
    """Give a width to each column that stays in the row: wrap headings first, and then text."""
    longest = {each: max(map(cell_len, each.cells), default=0) for each in columns}
    widths = {
        each: max(longest[each], *map(cell_len, each.heading.split("\n"))) for each in columns
    }
    least = {each: max(min(longest[each], NARROWEST_TEXT), _longest_word(each)) for each in columns}
    for column in reversed(columns[1:]):
        is_prose = longest[column] > PROSE_WIDTH
        # A name leaves the row too, but only if wrapping it would not be enough.
        is_name = longest[column] > NARROWEST_TEXT and any(" " in cell for cell in column.cells)
        if (is_prose and _total(widths) > room) or (is_name and _total(least) > room):
            del widths[column], least[column]
    for column in sorted(widths, key=lambda each: (widths[each] == longest[each], -widths[each])):
        widths[column] = max(least[column], widths[column] - max(0, _total(widths) - room))
    return widths


def _longest_word(column: Column) -> int:
    return max(map(cell_len, " ".join([column.heading, *column.cells]).split()), default=1)


def _total(widths: dict[Column, int]) -> int:
    return sum(widths.values()) + GAP * (len(widths) - 1)
