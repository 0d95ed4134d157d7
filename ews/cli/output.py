"""What commands print: results on standard output, everything else on standard error."""

import shutil
import sys
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import typer

from ews.cli.options import Format
from ews.files import write_whole
from ews.render.listing import Listing

TABLE_ROWS = 50
PIPED_WIDTH = 200

# The columns that a table for people shows, each with a format spec such as ".1%" or a function.
Shown = Mapping[str, str | Callable[[Any], str]]


def say(message: str) -> None:
    typer.echo(message, err=True)


def chosen_format(format: Format | None, out: Path | None) -> Format:
    if format is None and out is not None:
        return {f".{each}": each for each in Format}.get(out.suffix.lower(), Format.CSV)
    return format or Format.TABLE


def emit(content: bytes, out: Path | None) -> None:
    if out is None:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
    elif out.exists() and not out.is_file():
        out.write_bytes(content)
    else:
        write_whole(out, content)
        say(f"Wrote {out}")


def show(
    listing: Listing,
    format: Format | None,
    out: Path | None,
    *,
    shown: Shown | None = None,
    when_empty: str = "Nothing to list.",
) -> None:
    """Give every row and column as a file, or the first rows of the `shown` columns as a table."""
    match chosen_format(format, out):
        case Format.CSV:
            emit(listing.to_csv(), out)
        case Format.JSON:
            emit(listing.to_json(), out)
        case Format.XLSX if out is None and sys.stdout.isatty():
            raise typer.BadParameter("A workbook needs a file: add --out FILE.xlsx.")
        case Format.XLSX:
            emit(listing.to_xlsx(), out)
        case Format.TABLE if not listing.rows:
            say(when_empty)
        case Format.TABLE if out is not None:
            emit(as_table(listing, shown).encode(), out)
        case Format.TABLE:
            print_table(Listing(listing.columns, listing.rows[:TABLE_ROWS]), shown)
            if len(listing.rows) > TABLE_ROWS:
                say(f"The first {TABLE_ROWS} of {len(listing.rows):,}. --format csv gives all.")


def print_table(listing: Listing, shown: Shown | None = None, title: str | None = None) -> None:
    typer.echo(as_table(listing, shown, title, styled=sys.stdout.isatty()), nl=False)


def print_fields(fields: Mapping[str, Any]) -> None:
    """Print one labelled line for each field that has a value."""
    width = max(map(len, fields)) + 2
    for name, value in fields.items():
        if value is not None:
            typer.echo(f"{name.replace('_', ' ').capitalize():{width}}{_cell(value, '')}")


def as_table(
    listing: Listing, shown: Shown | None = None, title: str | None = None, *, styled: bool = False
) -> str:
    from rich import box, console, table, text

    shown = shown or dict.fromkeys(listing.columns, "")
    records = listing.records()
    grid = table.Table(
        box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True, title=title
    )
    grid.title_justify, grid.title_style = "left", "bold"
    for column in shown:
        is_number = any(type(record[column]) in (int, float) for record in records)
        heading = text.Text(column.replace("_", " "))
        grid.add_column(heading, justify="right" if is_number else "left", overflow="fold")
    for record in records:
        grid.add_row(*(text.Text(_cell(record[key], spec)) for key, spec in shown.items()))
    width = shutil.get_terminal_size((PIPED_WIDTH, 0)).columns
    screen = console.Console(width=width, force_terminal=styled)
    with screen.capture() as captured:
        screen.print(grid)
    return captured.get()


def _cell(value: Any, spec: str | Callable[[Any], str]) -> str:
    if value is None:
        return ""
    if callable(spec):
        written = spec(value)
    elif isinstance(value, bool):
        written = "yes" if value else "no"
    elif isinstance(value, datetime):
        written = format(value, spec or "%Y-%m-%d %H:%M")
    else:
        written = format(value, spec or (",.4f" if isinstance(value, float) else ""))
    # Users' text must not drive the terminal.
    return "".join(character if character.isprintable() else " " for character in written)
