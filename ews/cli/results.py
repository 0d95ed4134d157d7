"""Printing a result that has several tables."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer

from ews.cli.options import Format
from ews.cli.output import Shown, as_table, chosen_format, emit
from ews.output.listing import Listing, to_json, to_workbook


@dataclass(frozen=True)
class Table:
    sheet: str
    title: str
    rows: Sequence[Mapping[str, Any]]
    shown: Shown

    @property
    def listing(self) -> Listing:
        return Listing.of_records(list(self.rows[0]), self.rows)


def show_results(
    results: Mapping[str, Any],
    parts: Sequence[str | Table],
    format: Format | None,
    out: Path | None,
) -> None:
    """JSON holds all the results, a workbook each table, and CSV the first table."""
    parts = [part for part in parts if isinstance(part, str) or part.rows]
    tables = {part.sheet: part.listing for part in parts if isinstance(part, Table)}
    match chosen_format(format, out):
        case Format.JSON:
            emit(to_json(results), out)
        case Format.CSV:
            emit(next(iter(tables.values())).to_csv(), out)
        case Format.XLSX if out is None and sys.stdout.isatty():
            raise typer.BadParameter("A workbook needs a file: add --out FILE.xlsx.")
        case Format.XLSX:
            emit(to_workbook(tables), out)
        case Format.TABLE:
            styled = out is None and sys.stdout.isatty()
            emit("\n".join(_written(part, styled) for part in parts).encode(), out)


def _written(part: str | Table, styled: bool) -> str:
    if isinstance(part, str):
        return f"{part}\n"
    return f"{part.title}\n{as_table(part.listing, part.shown, styled=styled)}"
