"""Storing deliveries, within one transaction."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property
from itertools import groupby

import pandas as pd

from ews.domain.vocabulary import REFUSED, UNMAPPED, SetAsideStatus
from ews.filings.delivery import Delivery, Rejection, Source
from ews.operations.ingest import rejections
from ews.operations.ingest.jumps import review_jumps
from ews.operations.ingest.summary import FileOutcome
from ews.operations.ingest.versions import add_supplies
from ews.operations.workspace import Workspace
from ews.sector.events import BankEvent
from ews.sector.merge import PROVENANCE
from ews.sector.register import ALWAYS, aliases_in
from ews.store.database import Connection
from ews.store.filings import jurisdiction_loaded, known_aliases, periods_available
from ews.store.filings import loads as records
from ews.store.filings.loads import Load, Origin
from ews.store.filings.register import add_aliases, add_events, add_register_entries
from ews.store.filings.set_aside import Row, close_set_aside, list_set_aside
from ews.store.filings.versions import write_versions


class Intake:
    """Take any number of files, then `finish` before the transaction commits."""

    def __init__(self, workspace: Workspace, connection: Connection) -> None:
        self.settings, self.connection, self.now = workspace.settings, connection, workspace.now()
        self._periods = set(periods_available(connection, date.max))
        self._new_versions: list[pd.DataFrame] = []
        self._last_writer: Load | None = None

    def take(self, origin: Origin, delivery: Delivery) -> FileOutcome:
        source = delivery.source
        if clash := self._other_jurisdiction(source):
            return self.refuse(origin, clash)
        source_is_news = records.save_source(self.connection, source)
        load = records.add_load(self.connection, delivery.kind, self.now, origin, source.name)
        own_ids = {("scheme_id", other): bank_id for other, bank_id in delivery.other_ids.items()}
        mappings = add_aliases(self.connection, load, own_ids)
        if delivery.id_scheme:
            mapping = known_aliases(self.connection, "scheme_id")
            delivery = rejections.under_own_ids(delivery, mapping)
        if delivery.kind == "register":
            mappings += add_aliases(self.connection, load, aliases_in(delivery.rows))
        if delivery.kind == "filings":
            counts, conflicts = self._store_filings(load, delivery.rows)
            delivery = rejections.with_rejections(delivery, conflicts)
        else:
            counts = self._store_events_or_register(load, delivery)
        set_aside_changed = self._set_aside(load, delivery)
        stored_rows = counts.total() - counts["rows already supplied"]
        if not (source_is_news or mappings or stored_rows or set_aside_changed):
            records.mark_unchanged(self.connection, load)
        if mappings:
            counts["other ids or names"] = mappings
            counts.update(self._release_mapped_rows())
        left_out = Counter({f"rows left out ({why})": n for why, n in delivery.left_out.items()})
        return FileOutcome(
            origin.file,
            origin.sha256,
            source.name,
            counts,
            delivery.notes,
            left_out,
            len(delivery.rejections),
        )

    def refuse(self, origin: Origin, message: str) -> FileOutcome:
        load = records.add_load(
            self.connection, "refusal", self.now, replace(origin, read_with=None)
        )
        if not rejections.record_refusal(self.connection, load, Rejection(REFUSED, message)):
            records.mark_unchanged(self.connection, load)
        return FileOutcome(origin.file, origin.sha256, refusal=message)

    def take_set_aside(
        self,
        rows: Iterable[Row],
        status: SetAsideStatus,
        by: str | None = None,
        reason: str | None = None,
    ) -> None:
        """Load rows that were set aside, each as from its own file and source."""
        mapping = known_aliases(self.connection, "scheme_id")
        for _, grouped in groupby(rows, lambda row: row.file_load_id):
            first, *_ = of_one_file = list(grouped)
            origin = Origin(first.file, first.archived_as, first.sha256)
            load = records.add_load(self.connection, "decision", self.now, origin, first.source)
            self._store_filings(load, rejections.as_filings(of_one_file, mapping), is_accepted=True)
            close_set_aside(
                self.connection, of_one_file, status, load.load_id, closed_by=by, reason=reason
            )

    def close_set_aside(
        self, rows: Sequence[Row], status: SetAsideStatus, by: str, reason: str
    ) -> None:
        """Record a decision that adds no figures."""
        if rows:
            load = records.add_load(self.connection, "decision", self.now, Origin(rows[0].file))
            close_set_aside(
                self.connection, rows, status, load.load_id, closed_by=by, reason=reason
            )

    def finish(self) -> None:
        """Bring the banks' names and bounds up to date, and look for jumps."""
        if self._last_writer is None:
            return
        versions = pd.concat(self._new_versions, ignore_index=True)
        names = versions[["bank_id", "bank_name", "period"]].rename(columns={"period": "named_on"})
        records.name_banks(self.connection, names)
        records.widen_bounds(self.connection, versions)
        review_jumps(self.connection, self._last_writer, set(versions["bank_id"].unique()))

    def available_on(self, period: date) -> date:
        return min(period + timedelta(self.settings.publication_lag_days), self.now.date())

    def _other_jurisdiction(self, source: Source) -> str | None:
        own = self.settings.jurisdiction or jurisdiction_loaded(self.connection)
        if own and source.jurisdiction not in (None, own):
            return (
                f"It is from {source.jurisdiction}, and this workspace is for {own}. Two countries'"
                " bank ids would collide: give each a workspace of its own with `ews init`."
            )
        return None

    def _store_events_or_register(self, load: Load, delivery: Delivery) -> Counter[str]:
        rows = delivery.rows
        if rows.empty:
            return Counter()
        if delivery.kind == "events":
            events = map(BankEvent, rows["bank_id"], rows["date"].dt.date, rows["event"])
            what, added = "new events", add_events(self.connection, load, events)
        else:
            what, added = "new rows of the register", self._store_register(load, rows)
        return Counter({what: added, "rows already supplied": len(rows) - added})

    def _store_filings(
        self, load: Load, rows: pd.DataFrame, *, is_accepted: bool = False
    ) -> tuple[Counter[str], list[Rejection]]:
        """Return a tally, and the rows that contradict the filings which they amend."""
        self._know_banks(rows["bank_id"].unique().tolist())
        if taken := rows.columns.intersection(PROVENANCE).tolist():
            rows = rows.rename(columns={name: f"filed_{name}" for name in taken})
        counts: Counter[str] = Counter()
        conflicts = []
        for timestamp, filed in rows.groupby("period"):
            period = timestamp.date()
            versions = filed.assign(version=1, source=load.source)
            if period in self._periods:
                merged = add_supplies(
                    self.connection, load, period, versions, is_accepted=is_accepted
                )
                versions = merged.versions
                counts.update(merged.counts)
                conflicts += merged.rejections
            else:
                counts["new filings"] += len(versions)
            if not versions.empty:
                write_versions(self.connection, load, period, self.available_on(period), versions)
                self._periods.add(period)
                self._last_writer = load
                remembered = ["bank_id", "period", "bank_name", "total_assets"]
                self._new_versions.append(versions.reindex(columns=remembered))
        return counts, conflicts

    def _store_register(self, load: Load, rows: pd.DataFrame) -> int:
        self._know_banks(rows["bank_id"])
        dated = rows.assign(valid_from=rows["valid_from"].fillna(pd.Timestamp(ALWAYS)))
        added = add_register_entries(self.connection, load, dated)
        names = added[["bank_id", "bank_name"]].assign(named_on=added["valid_from"])
        records.name_banks(self.connection, names)
        return len(added)

    def _set_aside(self, load: Load, delivery: Delivery) -> bool:
        rows = [
            rejections.as_row(rejection, delivery.kind)
            | {"available_on": self.available_on(rejection.period or load.loaded_on)}
            for rejection in delivery.rejections
        ]
        if named := [row for row in rows if row["bank_id"]]:
            names = pd.DataFrame(named, columns=["bank_id", "bank_name"])
            self._know_banks(names["bank_id"])
            records.name_banks(self.connection, names.assign(named_on=pd.Timestamp(date.min)))
        return rejections.record_rejections(self.connection, load, delivery, rows)

    def _release_mapped_rows(self) -> Counter[str]:
        mapping = known_aliases(self.connection, "scheme_id")
        waiting = list_set_aside(self.connection, status=SetAsideStatus.OPEN, cause=UNMAPPED)
        mapped = [row for row in waiting if row.unmapped_id in mapping]
        self.take_set_aside(mapped, SetAsideStatus.RELEASED)
        return Counter({"waiting filings released": len(mapped)})

    @cached_property
    def _bank_ids(self) -> set[str]:
        return records.stored_bank_ids(self.connection)

    def _know_banks(self, bank_ids: Iterable[str]) -> None:
        if new := set(bank_ids) - self._bank_ids:
            records.add_banks(self.connection, sorted(new))
            self._bank_ids.update(new)
