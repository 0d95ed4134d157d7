"""Studies of a table in a file. They need no workspace, but use one's settings if there is one."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from ews.errors import EwsError
from ews.filings.delivery import ReadOptions
from ews.language import reading_in
from ews.language.catalogues import load_language
from ews.language.recorded import introduced
from ews.operations.reports.printing import print_report
from ews.operations.workspace import LANGUAGES, find_root, system_clock
from ews.output.stationery import Stationery
from ews.reports.study_figures import draw_curves, draw_tree
from ews.reports.study_tables import PRINTED_ROWS, columns_of, verdict
from ews.reports.templates import fill
from ews.settings import Settings
from ews.studies.cases import Roles, is_text
from ews.studies.reading import read_table
from ews.studies.recipes import recipe_named
from ews.studies.results import Study
from ews.studies.run import run_study


def study(
    recipe: str,
    path: Path,
    roles: Roles,
    *,
    score: Path | None = None,
    seed: int = 0,
    root: Path | None = None,
) -> Study:
    """Run a recipe on the table in a file, and score the table in `score`."""
    declared, settings = recipe_named(recipe), _settings(root)
    options = ReadOptions(
        today=system_clock().date(),
        encoding=settings.encoding,
        decimal_mark=settings.ingest.decimal_mark,
        date_order=settings.ingest.date_order,
    )
    notes: list[str] = []

    def read(file: Path, expected: Collection[str], texts: Collection[str] = ()) -> pd.DataFrame:
        remarks: list[str] = []
        try:
            table = read_table(
                file,
                options,
                remarks,
                expected=expected,
                time_column=roles.time,
                text_columns=[*texts, roles.id or ""],
            )
        except EwsError as error:
            raise EwsError(f"{file}: {error}") from error
        notes.extend(introduced(file.name, remark) for remark in remarks)
        return table

    table = read(path, [roles.label.partition("=")[0]] if roles.label else [])
    texts = [name for name in table if is_text(table[name])]
    to_score = read(score, list(table), texts) if score else None
    return run_study(declared, table, roles, to_score=to_score, seed=seed, notes=notes)


def study_pdf(
    result: Study, table_name: str, *, language: str | None = None, root: Path | None = None
) -> bytes:
    settings, folder = _settings(root), find_root(root)
    with reading_in(load_language(language or settings.language, folder / LANGUAGES)):
        return _printed(result, table_name, Stationery.of(settings.reports, folder))


def _printed(result: Study, table_name: str, stationery: Stationery) -> bytes:
    html = fill(
        "study.html",
        stationery,
        study=result,
        table_name=table_name,
        verdict=verdict(result),
        columns_of=columns_of,
        draw_curves=draw_curves,
        draw_tree=draw_tree,
        printed_rows=PRINTED_ROWS,
    )
    return print_report(html, stationery).content


def _settings(root: Path | None) -> Settings:
    file = find_root(root) / "ews.toml"
    return Settings.from_toml(file) if file.is_file() else Settings()
