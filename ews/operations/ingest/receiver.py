"""What happens to a file outside the database: it is recognised, read and archived."""

import hashlib
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path

from ews.domain.loads import InputFile
from ews.errors import EwsError
from ews.filings.delivery import Delivery, ReadOptions
from ews.filings.folders import Stamp, stamp_of
from ews.filings.limits import check_file_size
from ews.filings.profiles.lookup import candidate_profiles, profile_files
from ews.filings.reader import read_file
from ews.filings.unrecognised import UnrecognisedFileError
from ews.language.recorded import joined, recorded
from ews.operations.workspace import Workspace
from ews.store.filings import files_read_in_full, jurisdiction_loaded
from ews.store.filings.files import file_history
from ews.system.files import OWNER_ONLY_FOLDER, write_whole
from ews.version import __version__

HASH_DIGITS_IN_PATH = 16
LONGEST_NAME_BYTES = 200
PLAIN_ENDING = re.compile(r"\.[A-Za-z0-9]{1,8}\Z")


@dataclass(frozen=True)
class SentFile:
    """What came with an upload. Its name is text from outside, and never part of a path."""

    name: str
    by: str
    period: date | None
    bank: str | None

    @property
    def kept_as(self) -> str:
        return "upload" + "".join(PLAIN_ENDING.findall(self.name)).lower()


@dataclass(frozen=True)
class ReceivedFile:
    """A file that was read, refused or withdrawn, is still changing, or else was loaded before."""

    path: Path
    stamp: Stamp | None
    file: InputFile
    delivery: Delivery | None = None
    refusal: str | None = None
    is_changing: bool = False
    is_withdrawn: bool = False


class FileReceiver:
    """Holds no connection, so that it can be sent to another process."""

    def __init__(
        self,
        workspace: Workspace,
        saved_times: Mapping[Path, datetime],
        profile: str | None,
        *,
        period: date | None = None,
        bank: str | None = None,
        sent: Mapping[Path, SentFile] | None = None,
        dry_run: bool,
        from_inbox: bool,
        restore: bool,
    ) -> None:
        if profile:
            # A misspelt profile is one error, not a refusal of every file.
            candidate_profiles(workspace.profiles, profile)
        settings = workspace.settings
        self.root, self.archive = workspace.root, workspace.archive
        self.profiles = workspace.profiles
        self.saved_times, self.sent = saved_times, sent or {}
        self.dry_run, self.from_inbox, self.restore = dry_run, from_inbox, restore
        self.options = ReadOptions(
            today=workspace.today(),
            profile=profile,
            profiles_folder=workspace.profiles,
            encoding=settings.encoding,
            jurisdiction=settings.jurisdiction,
            period=period,
            bank=bank,
            amount_unit=settings.amount_unit,
            decimal_mark=settings.ingest.decimal_mark,
            date_order=settings.ingest.date_order,
            returns_by_month=tuple(k for k, each in settings.returns.items() if not each.is_by_day),
            unnamed_return=settings.unnamed_return,
        )
        ways = {self._options_for(path) for path in saved_times}
        self.read_with = {(way.period, way.bank): self._digest_of(way) for way in ways}
        with workspace.database.reading() as connection:
            # It comes after the digest, or the first load would make each file look new.
            jurisdiction = settings.jurisdiction or jurisdiction_loaded(connection)
            self.options = replace(self.options, jurisdiction=jurisdiction)
            self.read_before: dict[str | None, set[str]] = {
                digest: files_read_in_full(connection, digest) for digest in self.read_with.values()
            }
            self.history = file_history(connection)

    def receive(self, path: Path) -> ReceivedFile:
        stamp = stamp_of(path)
        # A name in another encoding must not stop the load.
        name = os.fsencode(path.name).decode(errors="replace")
        file, sent = InputFile(name, modified_at=self.saved_times[path]), self.sent.get(path)
        file = replace(file, name=sent.name, sent_by=sent.by) if sent else file
        try:
            check_file_size(path)
            content = path.read_bytes()
            file = replace(file, sha256=hashlib.sha256(content).hexdigest())
            received = self._read(path, stamp, file)
        except (EwsError, OSError, MemoryError) as error:
            received = ReceivedFile(path, stamp, file, refusal=self._explain(error, path))
        if stamp is None or stamp_of(path) != stamp:
            return ReceivedFile(path, stamp, file, is_changing=True)
        if received.delivery is None and not self.from_inbox:
            return received
        folder = file.sha256[:HASH_DIGITS_IN_PATH] if file.sha256 else str(stamp.modified_ns)
        kept = self.archive / folder / (sent.kept_as if sent else _shortened(file.name))
        if received.delivery and not self.dry_run and not kept.exists():
            write_whole(kept, content)
        archived_as = kept.relative_to(self.root).as_posix()
        return replace(received, file=replace(received.file, archived_as=archived_as))

    def clear_away(self, path: Path, stamp: Stamp | None, file: InputFile) -> None:
        """Move a file that is on record from inbox to archive, unless it has changed since."""
        if file.archived_as is None or stamp_of(path) != stamp:
            return
        kept = self.root / file.archived_as
        if file.sha256 and kept.exists():
            path.unlink(missing_ok=True)
        else:
            kept.parent.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
            shutil.move(path, kept)

    def _read(self, path: Path, stamp: Stamp | None, file: InputFile) -> ReceivedFile:
        options = self._options_for(path)
        file = replace(file, read_with=self.read_with[options.period, options.bank])
        same = self.history.very_same(file)
        if same and same.is_withdrawn and not self.restore:
            return ReceivedFile(path, stamp, file, is_withdrawn=True)
        if same and not same.is_withdrawn and file.sha256 in self.read_before[file.read_with]:
            return ReceivedFile(path, stamp, file)
        return ReceivedFile(path, stamp, file, read_file(path, options, file.name))

    def _options_for(self, path: Path) -> ReadOptions:
        sent = self.sent.get(path)
        return replace(self.options, period=sent.period, bank=sent.bank) if sent else self.options

    def _explain(self, error: Exception, path: Path) -> str:
        if isinstance(error, MemoryError):
            return recorded("It needs more memory than there is. Split it up.")
        if isinstance(error, OSError):
            return recorded("It cannot be read: {cause}.", cause=error.strerror or str(error))
        if not isinstance(error, UnrecognisedFileError) or not error.starting_profile:
            return str(error)
        # Nothing that is uploaded may reach the folder of profiles.
        if path in self.sent:
            return str(error)
        if self.dry_run:
            refusal = joined([str(error), recorded("A starting profile:")])
            return joined([refusal, error.starting_profile], "\n\n")
        # A folder of forms needs one profile, and not one for each bank.
        start = error.starting_profile.encode()
        alike = (each for each in self.profiles.glob("*.example") if each.read_bytes() == start)
        example = next(alike, self.profiles / f"{_shortened(path.stem)}.toml.example")
        if not example.exists():
            write_whole(example, start)
        fix = recorded(
            "To describe it, complete {file} and drop the `.example`.", file=str(example)
        )
        return joined([str(error), fix])

    def _digest_of(self, options: ReadOptions) -> str:
        """Digest all that could make the same file read differently."""
        options = replace(options, today=date.min, profiles_folder=None)
        profiles = [path.read_bytes() for path in profile_files(self.profiles).values()]
        return hashlib.sha256(repr((__version__, options, profiles)).encode()).hexdigest()


def _shortened(name: str) -> str:
    """Keep the end of a name, leaving room for what is added to it while it is written."""
    return os.fsencode(name)[-LONGEST_NAME_BYTES:].decode(errors="ignore")
