"""The command that runs a published method on any labelled table."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ews.cli.options import Format, FormatOption, LanguageOption, OutOption, WorkspaceOption
from ews.cli.output import as_table, chosen_format, emit, say, show
from ews.output.listing import Listing, to_json, to_workbook
from ews.studies import NAMES

if TYPE_CHECKING:
    from ews.studies.results import Study, StudyTable

app = typer.Typer()
TERMINAL_ROWS = 20


def _known_recipe(name: str) -> str:
    if name not in NAMES:
        raise typer.BadParameter(f"Choose from {', '.join(NAMES)}.")
    return name


def _column(name: str, help: str, metavar: str = "COLUMN") -> Any:
    return typer.Option(name, metavar=metavar, help=help)


@app.command(
    epilog="Example: ews study credit-scoring loans.csv --label status=bad --pdf loans.pdf"
)
def study(
    recipe: Annotated[str, typer.Argument(callback=_known_recipe, help=f"{', '.join(NAMES)}.")],
    table: Annotated[Path, typer.Argument(help="A CSV, Excel, JSON or Parquet file.")],
    label: Annotated[
        str | None, _column("--label", "The outcome, and its bad value if not 1.", "COLUMN[=VALUE]")
    ] = None,
    exclude: Annotated[list[str] | None, _column("--exclude", "Not an input. Repeatable.")] = None,
    keep: Annotated[
        list[str] | None, _column("--keep", "An input, though it alone separates the classes.")
    ] = None,
    time: Annotated[str | None, _column("--time", "Test on the latest periods.")] = None,
    id: Annotated[
        str | None, _column("--id", "Whose row it is; folds keep these together.")
    ] = None,
    size: Annotated[str | None, _column("--size", "What soundness matches on.")] = None,
    score: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Also score this unlabelled table.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Fixes folds and samples.")] = 0,
    pdf: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a report with figures.")
    ] = None,
    language: LanguageOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Run a published method on any labelled table. Needs no workspace."""
    from ews.operations import study as operation
    from ews.studies.cases import Roles

    if out and out.suffix.lower() == ".pdf" and not format and not pdf:
        pdf, out = out, None
    roles = Roles(label, exclude or (), keep or (), id, time, size)
    result = operation.study(recipe, table, roles, score=score, seed=seed, root=workspace)
    for note in result.notes:
        say(note)
    _give(result, chosen_format(format, out), out)
    if pdf:
        emit(operation.study_pdf(result, table.name, language=language, root=workspace), pdf)


def _give(result: "Study", format: Format, out: Path | None) -> None:
    from ews.reports.study_tables import verdict

    match format:
        case Format.JSON:
            emit(to_json(result.to_json()), out)
        case Format.XLSX if out:
            emit(to_workbook({table.key: _listing(table) for table in result.tables}), out)
        case Format.TABLE:
            parts = [
                f"{result.title}\n{textwrap.fill(verdict(result), 80)}\n",
                *map(_as_text, result.tables),
            ]
            emit("\n".join(parts).encode(), out)
        case _:
            show(_listing(result.scores or result.model_table), format, out)


def _listing(table: "StudyTable") -> Listing:
    return Listing.of_records(list(table.rows[0]), table.rows)


def _as_text(table: "StudyTable") -> str:
    from ews.reports.study_tables import columns_of

    columns = columns_of(table)
    # Stacked headings keep a wide table inside 80 characters.
    width = 8 if len(columns) > 6 else 20
    headings = [textwrap.fill(each.heading, width, break_long_words=False) for each in columns]
    cells = [[row[column.key] for column in columns] for row in table.rows[:TERMINAL_ROWS]]
    shown = {heading: column.write for heading, column in zip(headings, columns, strict=True)}
    grid = as_table(Listing(headings, cells), shown)
    lines = [table.title, grid.rstrip("\n"), table.note]
    if len(table.rows) > TERMINAL_ROWS:
        lines.append(f"The first {TERMINAL_ROWS} of {len(table.rows):,}. --format json gives all.")
    return "\n".join(filter(None, lines)) + "\n"
