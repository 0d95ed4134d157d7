"""Reading back what was known about the sector on a day."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date

import pandas as pd

from ews.domain.periods import MONTHS_PER_FILING
from ews.operations.workspace import Workspace
from ews.sector import merge
from ews.sector.events import BankEvent, clean_events, filers_meant
from ews.sector.fiscal_year import CALENDAR_JURISDICTIONS, FEWEST_YEARS, year_end_month
from ews.sector.merge import KEY, figure_columns
from ews.sector.register import current_register, distress_from_ratings
from ews.sector.sector import Sector
from ews.sector.side_returns import months_between_periods, side_periods
from ews.store import filings as queries
from ews.store.database import Connection
from ews.store.filings.register import last_periods_ever, read_events, read_register
from ews.store.filings.set_aside import filings_in_doubt
from ews.store.filings.versions import read_versions

SIZE = [*KEY, "total_assets"]


@dataclass(frozen=True)
class Viewpoint:
    """A day and a last load: what came after either is not seen."""

    connection: Connection
    as_of: date
    load_id: int | None
    # A bank that the register knows under a former id is seen under its present one.
    present_ids: Mapping[str, str]

    @classmethod
    def of(cls, connection: Connection, as_of: date, load_id: int | None = None) -> "Viewpoint":
        return cls(connection, as_of, load_id, queries.known_aliases(connection, "id", load_id))

    def periods(self, since: date | None = None, until: date | None = None) -> list[date]:
        available = queries.periods_available(self.connection, self.as_of, self.load_id)
        return [each for each in available if (since or date.min) <= each <= (until or date.max)]

    def with_former_ids(self, bank_ids: Collection[str]) -> list[str]:
        former = (old for old, present in self.present_ids.items() if present in bank_ids)
        return [*bank_ids, *former]

    def filings(
        self, periods: list[date], bank_ids: Collection[str] | None, *, as_first_known: bool = False
    ) -> pd.DataFrame:
        versions = read_versions(
            self.connection,
            periods,
            as_of=self.as_of,
            bank_ids=None if bank_ids is None else self.with_former_ids(set(bank_ids)),
            load_id=self.load_id,
        )
        if as_first_known:
            filings = merge.as_first_known(self._undoubted(versions, None))
        else:
            versions = self._undoubted(versions, self.as_of)
            filings = merge.as_known_on(versions, pd.Timestamp(self.as_of))
        filings = self._under_present_ids(filings)
        if filings["bank_name"].hasnans:
            names = filings["bank_id"].map(queries.bank_names(self.connection))
            filings = filings.assign(bank_name=filings["bank_name"].fillna(names))
        return filings.drop(columns=["load_id", "loaded_on"]).reset_index(drop=True)

    def with_fiscal_years(self, filings: pd.DataFrame, frequency: str | None) -> pd.DataFrame:
        """Fill in the month in which the year ends, where no filing says and it is not December."""
        if queries.jurisdiction_loaded(self.connection, self.load_id) in CALENDAR_JURISDICTIONS:
            return filings
        periods = self.periods()
        is_yearly = len(periods) >= FEWEST_YEARS and (
            queries.months_per_filing(self.connection, self.as_of, self.load_id) == 12
        )
        if frequency == "annual" or (frequency is None and is_yearly):
            months = filings["period"].dt.month
        else:
            sample = queries.sample_filings(self.connection, self.as_of, self.load_id)
            months = pd.Series(year_end_month(sample), filings.index)
        stated = filings.reindex(columns=merge.INCOME_BASIS)
        is_found = stated.isna().all(axis="columns") & (months != 12)
        if not is_found.any():
            return filings
        return filings.assign(
            fiscal_year_end_month=stated["fiscal_year_end_month"].mask(is_found, months)
        )

    def stand_ins(self) -> dict[str, str]:
        sources = queries.sources_loaded(self.connection, self.load_id)
        return {item: formula for each in sources for item, formula in each.stand_ins.items()}

    def register_entries(self) -> pd.DataFrame:
        entries = read_register(self.connection, self.as_of, self.load_id)
        return entries.assign(bank_id=self._present(entries["bank_id"]))

    def events(self, register_entries: pd.DataFrame) -> pd.DataFrame:
        last_ever: dict[str, date] = {}
        for bank_id, period in last_periods_ever(self.connection).items():
            present = self.present_ids.get(bank_id, bank_id)
            last_ever[present] = max(period, last_ever.get(present, period))
        reported = [
            event._replace(bank_id=self.present_ids.get(event.bank_id, event.bank_id))
            for event in read_events(self.connection, self.as_of, self.load_id)
        ] + distress_from_ratings(register_entries)
        meant = filers_meant({event.bank_id for event in reported} - last_ever.keys(), last_ever)
        of_filers = [
            event._replace(bank_id=meant.get(event.bank_id, event.bank_id))
            for event in reported
            if event.bank_id in last_ever or event.bank_id in meant
        ]
        outlasted = [
            event
            for event in of_filers
            if event.event != "distress" and event.date < last_ever[event.bank_id]
        ]
        events = pd.DataFrame(
            clean_events(of_filers, self._last_periods(outlasted)), columns=BankEvent._fields
        )
        return events.astype({"bank_id": "str", "date": "datetime64[us]", "event": "str"})

    def _last_periods(self, exits: list[BankEvent]) -> dict[str, date]:
        """Return the latest period that is known yet for each of these exits' banks."""
        if not exits:
            return {}
        periods = self.periods(since=min(event.date for event in exits))
        filed = self.filings(periods, {event.bank_id for event in exits})
        return dict(zip(filed["bank_id"], filed["period"].dt.date, strict=True))

    def _undoubted(self, versions: pd.DataFrame, day: date | None) -> pd.DataFrame:
        doubted = filings_in_doubt(self.connection, day, self.load_id)
        if not doubted or "total_assets" not in versions:
            return versions
        filings = {(bank_id, period) for bank_id, period, _ in doubted}
        is_suspect = versions["bank_id"].isin({bank_id for bank_id, _ in filings})
        is_suspect &= versions["period"].isin(pd.to_datetime([period for _, period in filings]))
        hidden = [
            index
            for index, bank_id, period, assets in versions.loc[is_suspect, SIZE].itertuples()
            # An income statement that came ahead of a doubted balance sheet shares the doubt.
            if (bank_id, period.date(), assets) in doubted
            or (pd.isna(assets) and (bank_id, period.date()) in filings)
        ]
        if not hidden:
            return versions
        kept = versions.drop(index=hidden)
        return kept.drop(columns=[key for key in figure_columns(kept) if kept[key].isna().all()])

    def _under_present_ids(self, filings: pd.DataFrame) -> pd.DataFrame:
        if not self.present_ids or not filings["bank_id"].isin(self.present_ids).any():
            return filings
        renamed = filings.assign(bank_id=self._present(filings["bank_id"]))
        return merge.first_values(
            renamed.sort_values([*KEY, "load_id"], ascending=[True, True, False])
        )

    def _present(self, bank_ids: pd.Series) -> pd.Series:
        return bank_ids.map(self.present_ids).astype("str").fillna(bank_ids)


def load_sector(
    workspace: Workspace,
    connection: Connection,
    as_of: date,
    *,
    since: date | None = None,
    until: date | None = None,
    bank_ids: Collection[str] | None = None,
    last_load_id: int | None = None,
    as_first_known: bool = False,
) -> Sector:
    """Return the sector as it was known on a day.

    `since` and `until` bound the filings' periods, both inclusive, and leave the events whole.
    `last_load_id` hides all that was loaded or accepted later.
    `as_first_known` gives each filing as it stood on the day when it became available.
    Periods that hold only a side return are left out of the whole sector's filings.
    """
    settings = workspace.settings
    view = Viewpoint.of(connection, as_of, last_load_id)
    entries = view.register_entries()
    events, register = view.events(entries), current_register(entries)
    if bank_ids is not None:
        events = events[events["bank_id"].isin(bank_ids)].reset_index(drop=True)
        register = register[register.index.isin(bank_ids)]
    filings = view.filings(view.periods(since, until), bank_ids, as_first_known=as_first_known)
    months_per_filing = queries.months_per_filing(connection, as_of, last_load_id)
    if bank_ids is None and len(thin := side_periods(filings)):
        filings = filings[~filings["period"].isin(thin)].reset_index(drop=True)
        months_per_filing = months_between_periods(filings)
    return Sector(
        as_of=as_of,
        filings=view.with_fiscal_years(filings, settings.frequency),
        events=events,
        register=register,
        jurisdiction=settings.jurisdiction or queries.jurisdiction_loaded(connection, last_load_id),
        months_per_filing=MONTHS_PER_FILING.get(settings.frequency or "", months_per_filing),
        stand_ins=view.stand_ins(),
    )
