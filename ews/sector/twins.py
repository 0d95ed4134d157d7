"""Knowing a corrected row by its figures, where the mistake was in what names its filing."""

from collections.abc import Collection, Iterable, Sequence
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.filing_kinds import FilingKind
from ews.domain.loads import SetAsideRow
from ews.domain.vocabulary import DATE_AT_FAULT, TIED
from ews.filings.captions import caption_key
from ews.filings.cells import Integers
from ews.sector.merge import INCOME_BASIS, SAME_WITHIN

# One amount in common may be chance, even if it is both assets and equity.
FEWEST_ALIKE: Final = 2


def corrected_twins(
    still_open: Iterable[SetAsideRow],
    new_versions: Sequence[tuple[FilingKind, pd.DataFrame]],
    filers: Collection[str],
) -> set[int]:
    """Return the ids of the rows whose twin a file has just stored, under another date, id or kind.

    A row is known by most of its figures, as one of them may have been corrected as well. The
    id of a bank that has filings, or another name, is never taken for a mistake.
    """
    suspects = [row for row in still_open if row.cause != TIED and _may_be_misnamed(row, filers)]
    if not (suspects and new_versions):
        return set()
    stored = _Stored(pd.concat([rows.assign(**kind._asdict()) for kind, rows in new_versions]))
    return {row.set_aside_id for row in suspects if stored.has_twin(row, row.bank_id in filers)}


def _may_be_misnamed(row: SetAsideRow, filers: Collection[str]) -> bool:
    is_at_fault = row.cause in (*DATE_AT_FAULT, "bad_kind") or row.bank_id not in filers
    return is_at_fault and len(_telling_figures(row)) >= FEWEST_ALIKE


def _telling_figures(row: SetAsideRow) -> dict[str, float]:
    figures = (row.figures or {}).items()
    return {key: float(value) for key, value in figures if value and key not in INCOME_BASIS}


class _Stored:
    """A file's new versions as plain arrays, since each of thousands of rows may be looked for."""

    def __init__(self, versions: pd.DataFrame) -> None:
        self._columns = {name: column.to_numpy() for name, column in versions.items()}
        self._rows_of_bank = versions.groupby("bank_id").indices
        self._blank = np.full(len(versions), np.nan)

    def has_twin(self, row: SetAsideRow, is_of_a_filer: bool) -> bool:
        candidates, figures = self._candidates(row, is_of_a_filer), _telling_figures(row)
        values = np.array(list(figures.values()))
        given = np.array([self._columns.get(key, self._blank)[candidates] for key in figures]).T
        is_alike = np.isclose(given, values, rtol=SAME_WITHIN, atol=0)
        return any(
            len(set(values[is_alike[at]])) >= FEWEST_ALIKE and self._may_be_of(row, candidates[at])
            for at in np.flatnonzero(2 * is_alike.sum(axis=1) > len(figures))
        )

    def _candidates(self, row: SetAsideRow, is_of_a_filer: bool) -> Integers:
        """Return the positions of those that agree with it in all that is not at fault."""
        found = np.arange(len(self._blank))
        if is_of_a_filer:
            found = self._rows_of_bank.get(row.bank_id, found[:0])
        if row.cause not in DATE_AT_FAULT:
            found = found[self._columns["period"][found] == np.datetime64(row.period, "D")]
        if row.cause != "bad_kind":
            found = found[self._columns["basis"][found] == row.basis]
        # A day that is no month's end is also put right by naming its return.
        if row.cause not in ("bad_kind", "bad_period"):
            found = found[self._columns["return_name"][found] == row.return_name]
        return found

    def _may_be_of(self, row: SetAsideRow, position: int) -> bool:
        if self._columns["bank_id"][position] == row.bank_id:
            return True
        names = (row.bank_name, self._columns["bank_name"][position])
        return len({caption_key(name) for name in names if isinstance(name, str)}) < 2
