"""What commands print: results on standard output, everything else on standard error."""

import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from ews.cli.options import Format
from ews.output.listing import Listing, frame_to_csv, frame_to_json, to_json, to_workbook
from ews.system.files import writing_whole

if TYPE_CHECKING:
    import pandas as pd

TABLE_ROWS = 50
PIPED_WIDTH = 160

# The columns that a table for people shows, each with a format spec such as ".1%" or a function.
Shown = Mapping[str, str | Callable[[Any], str]]


@dataclass(frozen=True)
class TitledTable:
    """One of the several tables of a result."""

    sheet: str
    title: str
    rows: Sequence[Mapping[str, object]]
    shown: Shown

    @property
    def listing(self) -> Listing:
        return Listing.of_records(list(self.rows[0]), self.rows)


def say(message: str) -> None:
    typer.echo("\n".join(map(printable, message.split("\n"))), err=True)


def chosen_format(format: Format | None, out: Path | None) -> Format:
    if format is None and out is not None:
        return {f".{each}": each for each in Format}.get(out.suffix.lower(), Format.CSV)
    return format or Format.TABLE


def emit(content: bytes | Iterable[bytes], out: Path | None) -> None:
    pieces = [content] if isinstance(content, bytes) else content
    if out is None:
        sys.stdout.flush()
        sys.stdout.buffer.writelines(pieces)
    elif out.exists() and not out.is_file():
        with out.open("wb") as device:
            device.writelines(pieces)
    else:
        with writing_whole(out) as file:
            file.writelines(pieces)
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
        case Format.XLSX:
            _check_workbook_has_a_file(out)
            emit(listing.to_xlsx(), out)
        case Format.TABLE if not listing.rows:
            say(when_empty)
        case Format.TABLE if out is not None:
            emit(as_table(listing, shown).encode(), out)
        case Format.TABLE:
            print_table(Listing(listing.columns, listing.rows[:TABLE_ROWS]), shown)
            if len(listing.rows) > TABLE_ROWS:
                say(f"The first {TABLE_ROWS} of {len(listing.rows):,}. --format csv gives all.")


def show_frame(
    frame: "pd.DataFrame",
    format: Format | None,
    out: Path | None,
    *,
    shown: Shown,
    when_empty: str,
) -> None:
    """Like `show`, for a frame that may have a million rows."""
    match chosen_format(format, out):
        case Format.CSV:
            emit(frame_to_csv(frame), out)
        case Format.JSON:
            emit(frame_to_json(frame), out)
        case Format.XLSX:
            show(Listing.of_frame(frame), format, out)
        case Format.TABLE:
            shown = {column: spec for column, spec in shown.items() if column in frame}
            listing = Listing.of_frame(frame[list(shown)])
            show(listing, format, out, shown=shown, when_empty=when_empty)


def show_results(
    results: object, parts: Sequence[str | TitledTable], format: Format | None, out: Path | None
) -> None:
    """JSON holds all the results, a workbook each table, and CSV the first table."""
    parts = [part for part in parts if isinstance(part, str) or part.rows]
    tables = {part.sheet: part.listing for part in parts if isinstance(part, TitledTable)}
    match chosen_format(format, out):
        case Format.JSON:
            emit(to_json(results), out)
        case Format.CSV:
            emit(next(iter(tables.values())).to_csv(), out)
        case Format.XLSX:
            _check_workbook_has_a_file(out)
            emit(to_workbook(tables), out)
        case Format.TABLE:
            styled = out is None and sys.stdout.isatty()
            texts = (
                f"{part}\n"
                if isinstance(part, str)
                else f"{part.title}\n{as_table(part.listing, part.shown, styled=styled)}"
                for part in parts
            )
            emit("\n".join(texts).encode(), out)


def print_table(listing: Listing, shown: Shown | None = None, title: str | None = None) -> None:
    typer.echo(as_table(listing, shown, title, styled=sys.stdout.isatty()), nl=False)


def print_fields(fields: Mapping[str, object]) -> None:
    """Print one labelled line for each field that has a value."""
    width = max(map(len, fields)) + 2
    for name, value in fields.items():
        if value is not None:
            typer.echo(f"{name.replace('_', ' ').capitalize():{width}}{_cell(value, '')}")


def as_table(
    listing: Listing, shown: Shown | None = None, title: str | None = None, *, styled: bool = False
) -> str:
    # Imported here, so that CSV and JSON do not wait for rich.
    from ews.output.terminal_table import Column, draw_table

    shown = shown or dict.fromkeys(listing.columns, "")
    records = listing.records()
    columns = [
        Column(
            heading="\n".join(map(printable, key.replace("_", " ").split("\n"))),
            cells=[_cell(record[key], spec) for record in records],
            is_number=any(type(record[key]) in (int, float) for record in records),
        )
        for key, spec in shown.items()
    ]
    table = draw_table(columns, shutil.get_terminal_size((PIPED_WIDTH, 0)).columns, styled=styled)
    return f"{typer.style(title, bold=True) if styled else title}\n{table}" if title else table


def flush_right(cells: Iterable[str]) -> list[str]:
    width = max(map(len, cells := list(cells)))
    return [cell.rjust(width) for cell in cells]


def _check_workbook_has_a_file(out: Path | None) -> None:
    if out is None and sys.stdout.isatty():
        raise typer.BadParameter("A workbook needs a file: add --out FILE.xlsx.")


def _cell(value: object, spec: str | Callable[[Any], str]) -> str:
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
    return printable(written)


def printable(text: str) -> str:
    """Users' text must not drive the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
