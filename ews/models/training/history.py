"""A sector's history, and what became of each filing's bank, as that was known on a day."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Final, Self

import numpy as np
import pandas as pd

from ews.domain.indicator import Indicator
from ews.domain.items import ESTIMATED_UNIT
from ews.domain.periods import month_end
from ews.domain.vocabulary import EXITS
from ews.language.recorded import percentage, recorded
from ews.models.linear import Flags
from ews.ratios.catalogue import indicator_catalogue, trends_of
from ews.ratios.compute import Ledger
from ews.sector.calendar import current_period
from ews.sector.events import WINDING_DOWN
from ews.sector.sector import Sector
from ews.sector.solvency import NEGATIVE_EQUITY, when_last_filed
from ews.settings import Settings

DAYS_IN_YEAR: Final = 365
# Wider than any span of days, so that a search never lands in another bank's rows.
BANK_STRIDE: Final = 1 << 24
ADVERSE_EVENTS: Final = ("failure", "distress")
# A bank's equity has eroded when it is under this share of assets and this share of what it was.
THIN_EQUITY, LEFT_AFTER_EROSION = 0.08, 0.5
ERODES: Final = recorded(
    "files under half of its equity and under {share} of assets", share=percentage(THIN_EQUITY)
)


@dataclass(frozen=True)
class History:
    """A sector's filings and events, with the indicators worked out once.

    filings: bank_id, period, usable_on, total_assets and its ESTIMATED_UNIT; `bank`, a number for
        each bank_id; and `too_late`, where the bank had gone, or was winding down, when the filing
        became usable. They are in order of bank and period.
    values: the indicators and NEGATIVE_EQUITY, to be looked up by the index of `filings`.
    events: bank_id, bank, date, event.
    """

    as_of: date
    filings: pd.DataFrame
    values: pd.DataFrame
    events: pd.DataFrame
    indicators: Mapping[str, Indicator]

    @classmethod
    def of(cls, sector: Sector, settings: Settings) -> Self:
        catalogue = indicator_catalogue(settings.indicators, sector.filings)
        indicators = catalogue | trends_of(catalogue, sector.filings)
        filed = sector.filings
        numbers, bank_ids = pd.factorize(filed["bank_id"])
        # An amendment arrives later than this, but the bank's outcome is timed from the original.
        published = filed["period"] + pd.Timedelta(days=settings.publication_lag_days)
        filings = filed.reindex(columns=["bank_id", "period", "total_assets", ESTIMATED_UNIT])
        filings = filings.assign(
            bank=numbers, usable_on=np.minimum(filed["available_on"], published)
        )
        events = sector.events.assign(bank=bank_ids.get_indexer(sector.events["bank_id"]))
        events = events[events["bank"] >= 0]
        exits = cls._keys(events[events["event"].isin(EXITS)], "date", "D")
        days_since_exit = _gap_to_next(-cls._keys(filings, "usable_on", "D"), -exits)
        filings["too_late"] = days_since_exit <= WINDING_DOWN.days
        ledger = Ledger(filed, indicators, sector.stand_ins, sector.own_income)
        values = ledger.frame()
        values[NEGATIVE_EQUITY] = when_last_filed(ledger.negative_equity(), filed["bank_id"])
        return cls(sector.as_of, filings, values, events, indicators)

    def known_on(self, day: date) -> Self:
        filings = self.filings[self.filings["usable_on"] <= pd.Timestamp(day)]
        events = self.events[self.events["date"] <= pd.Timestamp(day)]
        return type(self)(day, filings, self.values, events, self.indicators)

    def values_of(self, rows: pd.DataFrame, keys: Collection[str] | None = None) -> pd.DataFrame:
        """The indicators of some of the filings."""
        names = self.values.columns if keys is None else keys
        columns = {key: self.values[key].to_numpy()[rows.index] for key in names}
        return pd.DataFrame(columns, rows.index)

    def latest_filings(self) -> pd.DataFrame:
        """The filings of the latest period that most banks have filed."""
        period = pd.Timestamp(current_period(self.filings))
        return self.filings[self.filings["period"] == period]

    def outcomes(self, horizon_months: int) -> pd.DataFrame:
        """Add to the filings what followed each within the horizon.

        `event` is a failure or distress, and `days_to_event` counts to the next, however far off.
        An outcome is `settled` if the filing came in time and its whole window has passed.
        """
        horizon_days = DAYS_IN_YEAR * horizon_months // 12
        days_open = (pd.Timestamp(self.as_of) - self.filings["usable_on"]).dt.days
        days_to_event = self._days_to_next(ADVERSE_EVENTS)
        return self.filings.assign(
            settled=(days_open >= horizon_days) & ~self.filings["too_late"],
            failed=self._days_to_next(["failure"]) <= horizon_days,
            event=days_to_event <= horizon_days,
            days_to_event=days_to_event,
        )

    def breaches_within(self, breached: Flags, horizon_months: int) -> Flags:
        """Mark each filing where it, or one of its bank's within the horizon, is `breached`."""
        months = self._keys(self.filings, "period", "M")
        return _gap_to_next(months, months[breached]) <= horizon_months

    def erodes_within(self, horizon_months: int) -> Flags:
        """Mark each filing whose bank goes on to file thin capital, and under half of this one's.

        Tier 1 capital counts where it is the larger: unrealised losses on securities teach little.
        """
        share = self.values_of(self.filings, ["R1", "leverage_ratio"]).max(axis=1).to_numpy()
        return np.isfinite(self._months_to_erosion(share, horizon_months))

    def erosions(self, horizon_months: int) -> pd.DataFrame:
        """Return `outcomes` with erosion as the event. Only a bank with equity can lose it."""
        rows, share = self.outcomes(horizon_months), self.values_of(self.filings, ["R1"])["R1"]
        months = self._months_to_erosion(share.to_numpy(), horizon_months)
        return rows.assign(
            settled=self.sees_through(horizon_months) & (share > 0) & ~rows["too_late"],
            event=np.isfinite(months),
            vanishes=self.stop_within(horizon_months),
            days_to_event=months * DAYS_IN_YEAR / 12,
        )

    def _months_to_erosion(self, share: np.ndarray, horizon_months: int) -> np.ndarray:
        months = self._keys(self.filings, "period", "M")
        # Where only ratios are filed, or the unit has changed, the share must do for the amount.
        amount = share * self.filings["total_assets"].to_numpy()
        unit = self.filings[ESTIMATED_UNIT].fillna(0).to_numpy()
        wait = np.full(len(months), np.inf)
        later = np.flatnonzero(share < THIN_EQUITY)
        for back in range(1, horizon_months + 1):
            later = later[later >= back]
            later = later[months[later] - months[later - back] <= horizon_months]
            earlier = later - back
            by_amount = ~np.isnan(amount[later] + amount[earlier]) & (unit[later] == unit[earlier])
            then, now = (np.where(by_amount, amount[at], share[at]) for at in (earlier, later))
            gaps = months[later] - months[earlier]
            gaps = np.where(now < then * LEFT_AFTER_EROSION, gaps, np.inf)
            wait[earlier] = np.minimum(wait[earlier], gaps)
        return wait

    def sees_through(self, horizon_months: int) -> Flags:
        """Mark the filings that the sector's own have followed for the whole horizon."""
        last = month_end(current_period(self.filings), -horizon_months)
        return (self.filings["period"] <= pd.Timestamp(last)).to_numpy()

    def stop_within(self, horizon_months: int) -> Flags:
        """Mark the filings whose bank files for less than the horizon after them."""
        months = pd.Series(self._keys(self.filings, "period", "M"))
        last = months.groupby(self.filings["bank"].to_numpy()).transform("max")
        return (last - months < horizon_months).to_numpy()

    def _days_to_next(self, kinds: Collection[str]) -> np.ndarray:
        happened = self._keys(self.events[self.events["event"].isin(kinds)], "date", "D")
        return 1 + _gap_to_next(self._keys(self.filings, "usable_on", "D") + 1, happened)

    @staticmethod
    def _keys(rows: pd.DataFrame, column: str, unit: str) -> np.ndarray:
        times = rows[column].to_numpy().astype(f"datetime64[{unit}]").astype(np.int64)
        return rows["bank"].to_numpy(np.int64) * BANK_STRIDE + times


def has_adverse(events: pd.DataFrame) -> bool:
    return bool(events["event"].isin(ADVERSE_EVENTS).any())


def _gap_to_next(keys: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """The time from each key to the first mark of the same bank at or after it, else infinity."""
    marks = np.append(np.sort(marks), np.inf)
    gaps = marks[np.searchsorted(marks, keys)] - keys
    return np.where(gaps < BANK_STRIDE / 2, gaps, np.inf)
