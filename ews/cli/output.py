"""What commands print: results on standard output, everything else on standard error."""

import shutil
import sys
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import typer

from ews.cli.options import Format
from ews.cli.table import Column, lay_out
from ews.output.listing import Listing
from ews.system.files import write_whole

TABLE_ROWS = 50
PIPED_WIDTH = 160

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
    shown = shown or dict.fromkeys(listing.columns, "")
    records = listing.records()
    columns = [
        Column(
            heading=key.replace("_", " "),
            cells=[_cell(record[key], spec) for record in records],
            is_number=any(type(record[key]) in (int, float) for record in records),
        )
        for key, spec in shown.items()
    ]
    heading, body = lay_out(columns, shutil.get_terminal_size((PIPED_WIDTH, 0)).columns)
    top = [title, *heading] if title else heading
    lines = [typer.style(line, bold=True) if styled else line for line in top] + body
    return "\n".join(lines) + "\n"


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
