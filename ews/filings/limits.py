"""How large a file may be, and the refusal of one that is larger."""

from collections.abc import Callable
from pathlib import Path
from typing import Final

from ews.errors import EwsError
from ews.language.recorded import recorded, recorded_n

# Thirty years of every US bank are 220 MB and 943,615 rows.
MAX_FILE_BYTES: Final = 1_000_000_000
MAX_UNPACKED_BYTES: Final = 1_000_000_000
MAX_XML_BYTES: Final = 20_000_000
MAX_ROWS: Final = 5_000_000
MAX_COLUMNS: Final = 5_000
MAX_CELLS: Final = 150_000_000
MAX_SET_ASIDE_ROWS: Final = 50_000


def check_limit(count: int, limit: int, counted: Callable[[int], str]) -> None:
    if count > limit:
        raise EwsError(
            recorded(
                "It has {so_many}, and the limit is {limit}. Split it up.",
                so_many=counted(count),
                limit=limit,
            )
        )


def check_file_size(path: Path) -> None:
    check_limit(
        path.stat().st_size,
        MAX_FILE_BYTES,
        lambda count: recorded_n("{count} byte", "{count} bytes", count),
    )


def check_unpacked(size: int) -> None:
    check_limit(
        size,
        MAX_UNPACKED_BYTES,
        lambda count: recorded_n(
            "{count} byte when unpacked", "{count} bytes when unpacked", count
        ),
    )


def check_rows(rows: int) -> None:
    check_limit(rows, MAX_ROWS, count_rows)


def check_shape(rows: int, columns: int) -> None:
    check_rows(rows)
    check_limit(columns, MAX_COLUMNS, count_columns)
    check_limit(
        rows * columns, MAX_CELLS, lambda count: recorded_n("{count} cell", "{count} cells", count)
    )


def count_rows(count: int) -> str:
    return recorded_n("{count} row", "{count} rows", count)


def count_columns(count: int) -> str:
    return recorded_n("{count} column", "{count} columns", count)
