"""How large a file may be. Thirty years of every US bank are 220 MB and 943,615 rows."""

from pathlib import Path
from typing import Final

from ews.errors import EwsError

MAX_FILE_BYTES: Final = 1_000_000_000
MAX_UNPACKED_BYTES: Final = 1_000_000_000
MAX_XML_BYTES: Final = 20_000_000
MAX_ROWS: Final = 5_000_000
MAX_COLUMNS: Final = 5_000
MAX_CELLS: Final = 150_000_000
MAX_SET_ASIDE_ROWS: Final = 50_000


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise EwsError(f"It has {count:,} {what}, and the limit is {limit:,}. Split it up.")


def check_file_size(path: Path) -> None:
    check_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")


def check_shape(rows: int, columns: int) -> None:
    check_limit(rows, MAX_ROWS, "rows")
    check_limit(columns, MAX_COLUMNS, "columns")
    check_limit(rows * columns, MAX_CELLS, "cells")
