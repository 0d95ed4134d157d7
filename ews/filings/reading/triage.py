"""Sorting a table's rows into those that load, those set aside and those left out by design."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from math import isnan
from typing import Final, Literal, get_args

import numpy as np
import pyarrow as pa

from ews.domain.filing_kinds import SOLO_MAIN, FilingKind
from ews.errors import EwsError
from ews.filings.cells import Days, Floats, Mask, is_empty
from ews.filings.delivery import Rejection
from ews.filings.limits import MAX_SET_ASIDE_ROWS
from ews.filings.table import MISALIGNED, PART, Table
from ews.language.recorded import introduced, recorded, recorded_n

# docs/reference/files.md explains each.
Cause = Literal[
    "misaligned_row", "bad_bank_id", "bad_period", "future_period", "stray_period", "bad_number",
    "no_figures", "duplicate", "impossible_value", "wrong_sign", "unbalanced", "percent_ratio",
    "wrong_sum", "bad_unit", "bad_kind", "bad_date", "bad_event", "bad_entry",
]  # fmt: skip
CAUSES: Final = get_args(Cause)
# Why rows are left out.
TOTALS: Final = recorded("totals")
REPEATED_ROWS: Final = recorded("repeated rows")

# A sentence, or a function that gives one for the row at an index.
Explanation = str | Callable[[int], str]


@dataclass(frozen=True)
class _SetAside:
    index: int
    cause: Cause
    message: str
    column: str | None


class Triage:
    """A row keeps the first verdict that it gets. Checks pass masks, so clean rows cost nothing."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.kept: Mask = np.ones(len(table), bool)
        self.left_out: Counter[str] = Counter()
        self._set_aside: list[_SetAside] = []
        self._caveats: defaultdict[int, list[str]] = defaultdict(list)

    def leave_out(self, rows: Mask, reason: str | None) -> None:
        """Drop rows that are no error. Those without a reason are not even counted."""
        if reason and (count := int((rows & self.kept).sum())):
            self.left_out[reason] += count
        self.kept &= ~rows

    def set_aside(
        self, rows: Mask, cause: Cause, why: Explanation, column: str | None = None
    ) -> None:
        indices = np.flatnonzero(rows & self.kept).tolist()
        if len(self._set_aside) + len(indices) > MAX_SET_ASIDE_ROWS:
            raise EwsError(
                recorded_n(
                    "Over {count} row is at fault, such as row {row}: {fault}",
                    "Over {count} rows are at fault, such as row {row}: {fault}",
                    MAX_SET_ASIDE_ROWS,
                    row=str(self.table.rows[indices[0]]),
                    fault=_explain(why, indices[0]),
                )
            )
        self._set_aside += [_SetAside(i, cause, _explain(why, i), column) for i in indices]
        self.kept[indices] = False

    def set_aside_misaligned(self) -> None:
        if MISALIGNED in self.table.columns:
            self.set_aside(
                ~is_empty(self.table.columns[MISALIGNED]),
                "misaligned_row",
                recorded(
                    "The row has more or fewer cells than the header, so values may be in the wrong"
                    " columns. Look for a missing cell, an unquoted separator or a file cut short."
                ),
            )

    def add_caveat(self, rows: Mask, why: Explanation) -> None:
        for index in np.flatnonzero(rows & self.kept).tolist():
            self._caveats[index].append(_explain(why, index))

    def caveats(self) -> pa.Array:
        positions = np.full(len(self.table), len(self._caveats))
        positions[list(self._caveats)] = range(len(self._caveats))
        return pa.array([*map(" ".join, self._caveats.values()), None], pa.string()).take(positions)

    def faults(self) -> dict[int, tuple[Cause, str]]:
        return {each.index: (each.cause, each.message) for each in self._set_aside}

    def rejections(
        self,
        ids: pa.Array,
        names: pa.Array,
        periods: Days | None = None,
        figures: Mapping[str, Floats] | None = None,
        kind_of: Callable[[int], FilingKind] = lambda index: SOLO_MAIN,
    ) -> list[Rejection]:
        faults = sorted(self._set_aside, key=lambda each: each.index)
        at = np.array([each.index for each in faults], np.int64)
        days: list[date | None] = [None] * len(at) if periods is None else periods[at].tolist()
        filed: list[dict[str, float]] = [{} for _ in faults]
        for key, values in (figures or {}).items() if faults else ():
            for of_row, value in zip(filed, values[at].tolist(), strict=True):
                if not isnan(value):
                    of_row[key] = value
        banks = ids.take(at).to_pylist(), names.take(at).to_pylist()
        return [
            Rejection(
                each.cause, self._placed(each), row, each.column,
                bank_id, name, day, given or None, kind_of(each.index),
            )
            for each, row, bank_id, name, day, given in zip(
                faults, self.table.rows[at].tolist(), *banks, days, filed, strict=True
            )
        ]  # fmt: skip

    def _placed(self, fault: _SetAside) -> str:
        if (parts := self.table.columns.get(PART)) is None:
            return fault.message
        return introduced(self.table.parts.get(parts[fault.index].as_py(), ""), fault.message)


def _explain(why: Explanation, index: int) -> str:
    return why if isinstance(why, str) else why(index)
