"""Storing filings' versions, and storing them anew without a file that no longer counts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import partial
from math import nan

import pandas as pd

from ews.domain.filing_kinds import MAIN_KINDS, FilingKind
from ews.domain.loads import InputFile, Load, LoadKind
from ews.domain.vocabulary import JUMP, TIED
from ews.filings.delivery import Rejection
from ews.operations.ingest.summary import Counted
from ews.sector import admission, merge, rejections, rivals
from ews.sector.amendments import Amendment, MergedPeriod, StoredPeriod, merge_period
from ews.sector.jump_review import VersionSize, asset_ranges, review_jumps, shared_periods
from ews.sector.jumps import SMALLEST_JUMP
from ews.sector.merge import Submission
from ews.sector.strays import Strays
from ews.settings import Settings
from ews.store.database import Connection
from ews.store.filings import banks, loads, versions
from ews.store.filings.files import file_history
from ews.store.filings.register import last_periods_ever, read_register
from ews.store.filings.set_aside import change_set_aside, list_set_aside

SUMMARISED = ["bank_id", "period", "bank_name", "total_assets"]


@dataclass
class StoredFilings:
    """What became of a file's rows."""

    counts: Counter[str] = field(default_factory=Counter)
    # The rows that contradict the filings which they amend, or an equally new file.
    conflicts: list[Rejection] = field(default_factory=list)
    amendments: list[tuple[FilingKind, date, Amendment]] = field(default_factory=list)
    new_versions: list[tuple[FilingKind, pd.DataFrame]] = field(default_factory=list)
    has_repeats: bool = False


class FilingWriter:
    """Use one for a transaction, and `finish` before that commits."""

    def __init__(self, connection: Connection, now: datetime, settings: Settings) -> None:
        self.connection, self.now, self.settings = connection, now, settings
        self.files = file_history(connection)
        self._periods = versions.periods_stored(connection)
        self._new_versions: list[pd.DataFrame] = []
        self._filers: set[str] = set()
        self._versions_in_filers = 0
        self._voided_banks: set[str] = set()
        self._last_change: Load | None = None

    def add_load(
        self,
        kind: LoadKind,
        file: InputFile,
        source: str | None = None,
        first: Load | None = None,
        loaded_on: date | None = None,
    ) -> Load:
        """Record a load. `first` is an earlier one of the same file."""
        load = loads.add_load(
            self.connection, kind, self.now, file, source,
            first_load_id=first.file_id if first else None, loaded_on=loaded_on,
        )  # fmt: skip
        self.files.add(load)
        return load

    def continue_load(self, load_id: int, loaded_on: date | None = None) -> Load:
        """Record a load that stores more of what an earlier one brought."""
        first = self.files.loads[load_id]
        file = InputFile(first.file.name, first.file.archived_as, first.file.sha256)
        return self.add_load("decision", file, first.source, first, loaded_on)

    def store(
        self,
        load: Load,
        rows: pd.DataFrame,
        *,
        came_along: Collection[str | None] = (),
        is_accepted: bool = False,
    ) -> StoredFilings:
        """It may not contradict an equally new file among those whose hashes `came_along`."""
        done = StoredFilings()
        for kind, period, filed, strays in _by_kind_and_period(rows):
            new = admission.as_first_versions(filed, load.source)
            bank_ids = new["bank_id"].tolist() if (kind, period) in self._periods else []
            if bank_ids and versions.may_have_filed(self.connection, kind, period, bank_ids):
                stored = self._read(kind, period, bank_ids)
                if tied := [] if is_accepted else self._tied(load, new, stored, came_along):
                    new = new[~new["bank_id"].isin([each.bank_id for each in tied])]
                    done.conflicts += tied
                if slipped := [] if is_accepted else list(strays.among(new, stored)):
                    new = new[~new["bank_id"].isin([each.bank_id for each in slipped])]
                    done.conflicts += slipped
                merged = merge_period(new, stored, load, is_accepted=is_accepted)
                versions.write_amendments(self.connection, load, kind, period, merged)
                done.counts.update(_tally(merged))
                done.conflicts += merged.rejections
                done.amendments += [(kind, period, each) for each in merged.amendments]
                done.has_repeats |= bool(merged.repeats)
                new = merged.versions
            else:
                done.counts[Counted.NEW_FILINGS] += len(new)
            if not new.empty:
                self._write_versions(load, kind, period, new)
                done.new_versions.append((kind, new))
        return done

    def withdraw(self, decision: Load, load_ids: Collection[int]) -> int:
        """Rebuild every filing in which some loads had a part, and return how many they were."""
        remaining = {}
        for kind, period in sorted(versions.periods_stored(self.connection, load_ids)):
            stored = self._read(kind, period, None)
            remaining[kind, period] = {
                bank_id: [each for each in said if each.load_id not in load_ids]
                for bank_id, said in stored.submissions(stored.banks_in(load_ids)).items()
            }
        self._rebuild(decision, remaining)
        return sum(map(len, remaining.values()))

    def filers(self) -> set[str]:
        """Return the banks that have filed, in this transaction or before."""
        self._filers = self._filers or set(last_periods_ever(self.connection))
        for added in self._new_versions[self._versions_in_filers :]:
            self._filers.update(added["bank_id"].tolist())
        self._versions_in_filers = len(self._new_versions)
        return self._filers

    def summarise_anew(self, load: Load, bank_ids: Collection[str]) -> None:
        """Have `finish` work out some banks' names, bounds and jumps from all that is in use."""
        self._voided_banks.update(bank_ids)
        self._last_change = load

    def finish(self) -> None:
        """Bring the banks' names and bounds up to date, and look for jumps."""
        if self._last_change is None or not (self._new_versions or self._voided_banks):
            return
        connection, anew = self.connection, self._voided_banks
        changed = self._new_versions
        if anew:
            changed = [each[~each["bank_id"].isin(anew)] for each in changed]
            standing = pd.concat(map(self._summarised_anew, {*MAIN_KINDS, *dict(self._periods)}))
            banks.forget_summaries(connection, anew)
            # A bank of which nothing is left keeps its name, for the sake of its past alerts.
            unnamed = standing.assign(bank_name=standing["bank_id"], ever=pd.Timestamp(date.min))
            banks.name_banks(connection, unnamed, "ever")
            entries = read_register(connection, date.max, None)
            banks.name_banks(connection, entries[entries["bank_id"].isin(anew)], "valid_from")
            changed.append(standing)
        new = pd.concat(changed, ignore_index=True)
        banks.name_banks(connection, new, "period")
        banks.widen_bounds(connection, new)
        self._review_jumps(self._last_change, banks.banks_spanning(connection, SMALLEST_JUMP))

    def _summarised_anew(self, kind: FilingKind) -> pd.DataFrame:
        periods = sorted(period for each, period in self._periods if each == kind)
        return _summarised(
            kind,
            versions.read_versions(self.connection, kind, periods, bank_ids=self._voided_banks),
        )

    def _read(self, kind: FilingKind, period: date, bank_ids: list[str] | None) -> StoredPeriod:
        return versions.read_period(self.connection, kind, period, self.files, bank_ids)

    def _write_versions(
        self, load: Load, kind: FilingKind, period: date, new: pd.DataFrame
    ) -> None:
        day = admission.available_on(
            period, load.loaded_on, self.settings.lag_days_of(kind.return_name)
        )
        versions.write_versions(self.connection, load, kind, period, day, new)
        self._periods.add((kind, period))
        self._last_change = load
        self._new_versions.append(_summarised(kind, new))

    def _rebuild(
        self,
        decision: Load,
        remaining: Mapping[tuple[FilingKind, date], Mapping[str, list[Submission]]],
    ) -> None:
        """Void some filings, and store what remains of them as on the days when it came."""
        by_load = defaultdict(list)
        for (kind, period), of_banks in remaining.items():
            versions.void_filings(self.connection, decision, kind, period, of_banks)
            self.summarise_anew(decision, of_banks)
            for bank_id, said in of_banks.items():
                for each in said:
                    by_load[each.load_id].append((bank_id, period, kind, each))
        for load_id in sorted(by_load):
            load = self.continue_load(load_id, self.files.loads[load_id].loaded_on)
            self.store(load, merge.as_rows(by_load[load_id]), is_accepted=True)
        # Changes to the set-aside list must not be dated back with those loads.
        self._last_change = decision

    def _tied(
        self,
        load: Load,
        rows: pd.DataFrame,
        stored: StoredPeriod,
        came_along: Collection[str | None],
    ) -> list[Rejection]:
        """Return the rows that an equally new file contradicts, and take its rows out of use."""
        equally_new = self.files.equally_new(load, came_along)
        tied_before = {
            row.bank_id
            for row in list_set_aside(self.connection, cause=TIED)
            if (row.kind, row.period) == (stored.kind, stored.period)
            and self.files.loads[row.file_load_id].file_id in equally_new | {load.file_id}
        }
        found = rivals.tied_submissions(rows, stored, equally_new) if equally_new else {}
        if found:
            self._take_back(stored, found)
        if not (found or tied_before):
            return []
        tied = rows[rows["bank_id"].isin({*found, *tied_before})]
        return rivals.tied_rejections(tied.assign(**stored.kind._asdict()))

    def _take_back(self, stored: StoredPeriod, tied: Mapping[str, list[Submission]]) -> None:
        decision = self.add_load("decision", InputFile("files saved at the same time"))
        remaining = {
            bank_id: [each for each in said if each not in tied[bank_id]]
            for bank_id, said in stored.submissions(tied).items()
        }
        self._rebuild(decision, {(stored.kind, stored.period): remaining})
        set_aside = [
            rejections.filing_to_set_aside(row, self.files.loads[each.load_id], self.settings)
            for bank_id, said in tied.items()
            for each in said
            for row in rivals.tied_rejections(
                merge.as_rows([(bank_id, stored.period, stored.kind, each)])
            )
        ]
        change_set_aside(self.connection, decision, set_aside)

    def _review_jumps(self, load: Load, bank_ids: set[str]) -> None:
        recorded = defaultdict(list)
        for row in list_set_aside(self.connection, cause=JUMP):
            recorded[str(row.bank_id), row.kind].append(row)
        bank_ids |= self._voided_banks & {bank_id for bank_id, _ in recorded}
        if not bank_ids:
            return
        histories: list[list[VersionSize]] = []
        for kind in MAIN_KINDS:
            sizes = versions.read_sizes(self.connection, kind, bank_ids)
            count_sized = partial(versions.count_sized, self.connection, kind)
            shared = shared_periods(sizes.values(), count_sized)
            changes = [
                change
                for bank_id in sorted(bank_ids)
                for change in review_jumps(sizes.get(bank_id, []), recorded[bank_id, kind], shared)
            ]
            change_set_aside(self.connection, load, changes)
            histories += sizes.values()
        banks.set_bounds(self.connection, asset_ranges(histories))


def _by_kind_and_period(
    rows: pd.DataFrame,
) -> Iterator[tuple[FilingKind, date, pd.DataFrame, Strays]]:
    for kind, of_kind in merge.by_kind(rows):
        strays = Strays(of_kind)
        # Most files have one period, and grouping would copy every figure.
        days = of_kind["period"].unique()
        for day, filed in [(days[0], of_kind)] if len(days) == 1 else of_kind.groupby("period"):
            yield kind, day.date(), filed, strays


def _summarised(kind: FilingKind, new: pd.DataFrame) -> pd.DataFrame:
    """Another return shows only that its bank files, and names it if no main return does."""
    # A view would keep all of the file's figures in memory until the transaction ends.
    rows = new.reindex(columns=SUMMARISED).copy()
    return rows if kind.is_main else rows.assign(period=pd.Timestamp(date.min), total_assets=nan)


def _tally(merged: MergedPeriod) -> dict[str, int]:
    changed = sum(each.changes_the_filing for each in merged.amendments)
    return {
        Counted.NEW_FILINGS: merged.new_filings,
        Counted.REPEATED: merged.repeated_rows,
        Counted.AMENDED: changed,
        Counted.UNCHANGED: sum(each.is_news for each in merged.amendments) - changed,
        Counted.RESTATED: len(merged.restated),
    }
