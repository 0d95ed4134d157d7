"""Rows whose year may be mistyped, and that would replace a stored filing with quite another."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property

import pandas as pd

from ews.domain.periods import is_slip_in_year
from ews.domain.vocabulary import STRAY
from ews.filings.delivery import Rejection
from ews.filings.reading.periods import rare_periods
from ews.language.recorded import recorded
from ews.sector import merge
from ews.sector.amendments import StoredPeriod
from ews.sector.bank_rows import among


class Strays:
    """Looks at the whole of one delivery's rows."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self._rows = rows

    @cached_property
    def _counts(self) -> dict[date, int]:
        return {day.date(): n for day, n in self._rows["period"].value_counts().items()}

    @cached_property
    def _rare(self) -> list[date]:
        return rare_periods(self._counts)

    def among(self, rows: pd.DataFrame, stored: StoredPeriod) -> Iterator[Rejection]:
        """Give one period's rows. An amendment changes few figures, and another year's row most."""
        if stored.period not in self._rare:
            return
        rows = rows[among(rows["bank_id"], stored.firsts.index)]
        said, given = stored.submissions(rows["bank_id"]), merge.submissions_in(rows, stored.ranks)
        for bank_id, row, new in zip(rows["bank_id"], rows["row"], given, strict=True):
            old = merge.merged(said[bank_id]).figures
            differing = merge.differing_items(new.figures, old)
            if 2 * len(differing) > len(old) and (meant := self._meant(bank_id, stored.period)):
                message = recorded(
                    "The period {period} is rare in this file, the bank has no row for {meant}, and"
                    " most figures differ from those it filed for {period}. Correct the year, or"
                    " accept the row if it is right.",
                    period=stored.period,
                    meant=meant,
                )
                filing = (bank_id, new.bank_name, stored.period, new.figures, stored.kind)
                yield Rejection(STRAY, message, row, None, *filing)

    def _meant(self, bank_id: str, typed: date) -> date | None:
        own = self._rows.loc[self._rows["bank_id"] == bank_id, "period"].dt.date
        lacking = self._counts.keys() - {*self._rare, *own}
        return max((day for day in lacking if is_slip_in_year(typed, day)), default=None)
