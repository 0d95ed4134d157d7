"""What a workspace tells the readers."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Whatever is None is found from the file."""

    today: date
    profile: str | None = None
    profiles_folder: Path | None = None
    encoding: str | None = None
    amount_unit: int = 1000
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
