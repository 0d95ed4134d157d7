"""Options that several commands share."""

import atexit
import getpass
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ews.domain.filing_kinds import Basis

if TYPE_CHECKING:
    from ews.operations.workspace import Workspace

SOME_INPUT_SET_ASIDE = 3


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    XLSX = "xlsx"


def parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date. Write it as 2024-03-31.") from None


def date_option(*names: str, help: str) -> Any:
    return typer.Option(*names, parser=parse_date, metavar="DATE", help=help)


def _check_period(text: str | None) -> str | None:
    return text if text in (None, "all") else parse_date(str(text)).isoformat()


def period_option(default: str) -> Any:
    return typer.Option(
        "--period", metavar="DATE|all", callback=_check_period, help=f"Default: {default}."
    )


LanguageOption = Annotated[
    str | None,
    typer.Option(
        metavar="CODE", help="en, ru, es or one that you added. Default: the workspace's."
    ),
]
WorkspaceOption = Annotated[
    Path | None,
    typer.Option(
        "--workspace", "-w", metavar="DIR", help="Default: EWS_WORKSPACE, else the current folder."
    ),
]
FormatOption = Annotated[
    Format | None, typer.Option("--format", help="Default: by the ending of --out, else table.")
]
OutOption = Annotated[Path | None, typer.Option("--out", metavar="FILE", help="Write to a file.")]
AsOfOption = Annotated[date | None, date_option("--as-of", help="As things stood on this day.")]
BankOption = Annotated[
    list[str] | None,
    typer.Option("--bank", metavar="BANK", help="A bank's id, or part of its name. Repeatable."),
]
BasisOption = Annotated[
    Basis | None,
    typer.Option("--basis", help="Default: solo, or consolidated for a bank that files no solo."),
]
ReturnOption = Annotated[
    str | None, typer.Option("--return", metavar="NAME", help="Default: the main return.")
]
ByOption = Annotated[
    str | None, typer.Option("--by", metavar="NAME", help="Who acts. Default: your login.")
]
ReasonOption = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why, for the record.")]
NoteOption = Annotated[str | None, typer.Option(metavar="TEXT", help="A remark for the record.")]
BankArgument = Annotated[str, typer.Argument(help="A bank's id, or part of its name.")]
PeriodOption = Annotated[str | None, period_option("each bank's latest")]
ScenarioArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="[SCENARIO]",
        help="A shipped or saved name, or a TOML file. Default: adverse, or only what --set says.",
    ),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key of the scenario. Repeatable."),
]


def changes_in(settings: list[str] | None) -> dict[str, str]:
    changes: dict[str, str] = {}
    for text in settings or ():
        key, equals, value = text.partition("=")
        if not equals:
            raise typer.BadParameter(f"{text!r} is not KEY=VALUE, as in --set npl_increase=0.5.")
        if changes.setdefault(key.strip(), value.strip()) != value.strip():
            raise typer.BadParameter(f"--set gives {key.strip()} two values. Give one.")
    return changes


def actor(by: str | None) -> str:
    return by or getpass.getuser()


def workspace_at(folder: Path | None) -> "Workspace":
    from ews.operations.workspace import open_workspace

    workspace = open_workspace(folder)
    # The last to close a SQLite database empties its log, so that ews.db alone is whole.
    atexit.register(workspace.database.close)
    return workspace
