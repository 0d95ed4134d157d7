"""What every part of the library has: the workspace, and arguments as Python's users give them."""

from datetime import date, datetime
from enum import StrEnum
from os import PathLike
from pathlib import Path
from typing import TypeVar, overload

from ews.errors import EwsError
from ews.operations.workspace import Workspace

# A date, a pandas Timestamp, or text such as "2024-03-31".
Day = date | str
Choice = TypeVar("Choice", bound=StrEnum)


class OnWorkspace:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace


@overload
def as_day(day: Day) -> date: ...
@overload
def as_day(day: None) -> None: ...
def as_day(day: Day | None) -> date | None:
    if day is None or isinstance(day, date):
        return day.date() if isinstance(day, datetime) else day
    try:
        return date.fromisoformat(day)
    except ValueError:
        raise EwsError(f"{day!r} is not a date. Write it as 2024-03-31.") from None


def as_period(period: Day | None) -> str | None:
    return None if period is None else "all" if period == "all" else as_day(period).isoformat()


def as_choice(among: type[Choice], text: str) -> Choice:
    if text not in list(among):
        raise EwsError(f"{text!r} is no {among.__name__.lower()}. Choose from {', '.join(among)}.")
    return among(text)


def as_scenario(scenario: str | PathLike[str] | None) -> str | Path | None:
    from ews.operations.scenarios import name_or_file

    return Path(scenario) if isinstance(scenario, PathLike) else name_or_file(scenario)
