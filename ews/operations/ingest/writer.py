"""Storing deliveries and decisions: read what is there, ask `ews.sector`, record its answer."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import groupby

import pandas as pd

from ews.domain.loads import InputFile, Load, SetAsideChange, SetAsideRow
from ews.domain.vocabulary import REFUSED, TIED, UNMAPPED, SetAsideStatus
from ews.filings.delivery import Delivery
from ews.operations.ingest.filing_writer import FilingWriter, StoredFilings
from ews.operations.ingest.summary import Counted, FileOutcome
from ews.operations.workspace import Workspace
from ews.sector import admission, rejections, rivals
from ews.sector.events import BankEvent
from ews.sector.register import dated_entries, unlike_the_last
from ews.store import trouble
from ews.store.database import Connection
from ews.store.filings import banks, jurisdiction_loaded, known_aliases, loads, periods_available
from ews.store.filings.columns import record_columns
from ews.store.filings.files import add_withdrawals
from ews.store.filings.register import (
    add_aliases,
    add_events,
    add_register_entries,
    read_register,
)
from ews.store.filings.set_aside import change_set_aside, list_set_aside


class LoadWriter:
    """Store any number of files in one transaction, then `finish` before it commits."""

    def __init__(self, workspace: Workspace, connection: Connection) -> None:
        self.settings, self.connection, self.now = workspace.settings, connection, workspace.now()
        self._filings = FilingWriter(connection, self.now, self.settings)
        self.files = self._filings.files

    def store(
        self, file: InputFile, delivery: Delivery, came_along: Collection[str | None] = ()
    ) -> FileOutcome:
        """`came_along` has the hashes of the files that were given with this one."""
        connection, source = self.connection, delivery.source
        jurisdiction = self.settings.jurisdiction or jurisdiction_loaded(connection)
        if clash := admission.jurisdiction_clash(source, jurisdiction):
            return self.refuse(file, clash)
        if delivery.is_first_in_doubt:
            stored = periods_available(connection, date.max)
            if doubt := admission.doubt_on_dates(delivery, self.settings.frequency, stored):
                return self.refuse(file, doubt)
        source_is_news = loads.save_source(connection, source)
        same = self.files.very_same(file)
        first = None if same and same.is_withdrawn else same
        load = self._filings.add_load(delivery.kind, file, source.name, first)
        new_aliases = add_aliases(connection, load, admission.aliases_given(delivery))
        if delivery.id_scheme:
            delivery = admission.under_own_ids(delivery, known_aliases(connection, "scheme_id"))
        if delivery.kind == "filings":
            record_columns(connection, load, delivery.columns)
            self._know_banks(delivery.rows["bank_id"].tolist())
            done = self._filings.store(load, delivery.rows, came_along=() if first else came_along)
            delivery = admission.with_rejections(delivery, done.conflicts)
        else:
            done = StoredFilings(self._store_events_or_register(load, delivery))
        counts, set_aside_changes = done.counts, self._set_aside(load, delivery, done)
        stored_rows = counts.total() - counts[Counted.REPEATED]
        if not (source_is_news or new_aliases or stored_rows or set_aside_changes):
            if self.files.was_read_alike(load) and not (done.amendments or done.has_repeats):
                loads.forget_load(connection, load)
            else:
                loads.mark_unchanged(connection, load)
        if new_aliases:
            counts[Counted.ALIASES] = new_aliases
            counts[Counted.RELEASED] = self._release_mapped_rows()
        return FileOutcome(
            file.name,
            file.sha256,
            source.name,
            counts,
            delivery.notes,
            Counter(delivery.left_out),
            len(delivery.rejections),
            trouble=[] if first else list(rivals.surprises(load, done.amendments, self.files)),
        )

    def refuse(self, file: InputFile, message: str) -> FileOutcome:
        load = self._filings.add_load("refusal", replace(file, read_with=None))
        refusals = list_set_aside(self.connection, cause=REFUSED, file=file.name)
        earlier = [row for row in refusals if not self.files.loads[row.file_load_id].is_withdrawn]
        if changes := rejections.after_refusal(load, message, earlier):
            change_set_aside(self.connection, load, changes)
        else:
            loads.forget_load(self.connection, load)
        return FileOutcome(file.name, file.sha256, refusal=message)

    def store_set_aside(
        self,
        rows: Iterable[SetAsideRow],
        status: SetAsideStatus,
        by: str | None = None,
        reason: str | None = None,
    ) -> None:
        """Load rows that were set aside, each as from its own file and source, and close them."""
        own_ids = known_aliases(self.connection, "scheme_id")
        for load_id, grouped in groupby(rows, lambda row: row.file_load_id):
            of_one_file, load = list(grouped), self._filings.continue_load(load_id)
            filings = rejections.as_filings(of_one_file, own_ids)
            self._know_banks(filings["bank_id"])
            self._filings.store(load, filings, is_accepted=True)
            closings = [row.closing(status, by=by, reason=reason) for row in of_one_file]
            change_set_aside(self.connection, load, closings)
            beaten = rivals.beaten_by(of_one_file, self._open_rows(TIED))
            closings = [row.closing(SetAsideStatus.SUPERSEDED) for row in beaten]
            change_set_aside(self.connection, load, closings)

    def close_set_aside(
        self, rows: Sequence[SetAsideRow], status: SetAsideStatus, by: str, reason: str
    ) -> None:
        """Record a decision that adds no figures."""
        if rows:
            load = self._filings.add_load("decision", InputFile(rows[0].file))
            closings = [row.closing(status, by=by, reason=reason) for row in rows]
            change_set_aside(self.connection, load, closings)

    def withdraw(self, load: Load, *, by: str, reason: str) -> int:
        """Take a file out of use. Return the number of filings in which it had a part."""
        connection, withdrawn = self.connection, self.files.withdraw(load)
        load_ids = {each.load_id for each in withdrawn}
        decision = self._filings.add_load("decision", InputFile(load.file.name))
        entries = read_register(connection, date.max, None)
        named = entries.loc[entries["load_id"].isin(load_ids), "bank_id"]
        self._filings.summarise_anew(decision, named.tolist())
        add_withdrawals(connection, withdrawn, decision, by=by, reason=reason)
        filings = self._filings.withdraw(decision, load_ids)
        stored = list_set_aside(connection)
        changes = rejections.after_withdrawal(load_ids, stored, self.files, by=by, reason=reason)
        change_set_aside(connection, decision, changes)
        self.store_set_aside(rivals.without_rivals(self._open_rows(TIED)), SetAsideStatus.RELEASED)
        standing = (entry.trouble for entry in trouble.unended_entries(connection))
        settled = rivals.settled_by_withdrawing(standing, load_ids)
        trouble.dismiss(connection, settled, self.now, by, reason)
        return filings

    def finish(self) -> None:
        self._filings.finish()

    def _open_rows(self, cause: str) -> list[SetAsideRow]:
        return list_set_aside(self.connection, status=SetAsideStatus.OPEN, cause=cause)

    def _store_events_or_register(self, load: Load, delivery: Delivery) -> Counter[str]:
        rows = delivery.rows
        if rows.empty:
            return Counter()
        if delivery.kind == "events":
            events = map(BankEvent, rows["bank_id"], rows["date"].dt.date, rows["event"])
            what, added = Counted.NEW_EVENTS, add_events(self.connection, load, events)
        else:
            what, added = Counted.NEW_ENTRIES, self._store_register(load, rows)
        return Counter({what: added, Counted.REPEATED: len(rows) - added})

    def _store_register(self, load: Load, rows: pd.DataFrame) -> int:
        self._know_banks(rows["bank_id"])
        entries, earlier = dated_entries(rows), read_register(self.connection, date.max, None)
        if load.first_load_id:
            earlier = earlier[earlier["load_id"].isin(self.files.readings(load))]
        new = unlike_the_last(entries, earlier)
        # A new file's repeats are kept, as the file that gave them first may be withdrawn.
        add_register_entries(self.connection, load, new if load.first_load_id else entries)
        if not new.empty:
            in_order = read_register(self.connection, date.max, None)
            named = in_order[in_order["bank_id"].isin(new["bank_id"])]
            banks.name_banks(self.connection, named, "valid_from")
        return len(new)

    def _set_aside(
        self, load: Load, delivery: Delivery, done: StoredFilings
    ) -> Sequence[SetAsideChange]:
        rejected = rejections.rows_to_set_aside(delivery, load, self.settings)
        if named := [(row.bank_id, row.bank_name) for row in rejected if row.bank_id]:
            names = pd.DataFrame(named, columns=["bank_id", "bank_name"])
            self._know_banks(names["bank_id"])
            banks.name_banks(self.connection, names.assign(ever=pd.Timestamp(date.min)), "ever")
        # Closed rows matter only for telling whether a rejected one is new.
        stored = list_set_aside(self.connection, status=None if rejected else SetAsideStatus.OPEN)
        changes = rejections.after_delivery(
            delivery,
            load,
            rejected,
            stored,
            self.files,
            new_versions=done.new_versions,
            filers=self._filings.filers() if stored else (),
        )
        change_set_aside(self.connection, load, changes)
        return changes

    def _release_mapped_rows(self) -> int:
        own_ids = known_aliases(self.connection, "scheme_id")
        mapped = [row for row in self._open_rows(UNMAPPED) if row.unmapped_id in own_ids]
        self.store_set_aside(mapped, SetAsideStatus.RELEASED)
        return len(mapped)

    @cached_property
    def _bank_ids(self) -> set[str]:
        return banks.stored_bank_ids(self.connection)

    def _know_banks(self, bank_ids: Iterable[str]) -> None:
        if new := set(bank_ids) - self._bank_ids:
            banks.add_banks(self.connection, sorted(new))
            self._bank_ids.update(new)
