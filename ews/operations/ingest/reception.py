"""What happens to a file outside the database: it is recognised, read and archived."""

import hashlib
import os
import shutil
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from ews.errors import EwsError
from ews.filings.delivery import Delivery
from ews.filings.limits import check_file_size
from ews.filings.options import ReadOptions
from ews.filings.profiles.lookup import candidate_profiles
from ews.filings.profiles.starter import UnrecognisedFileError
from ews.filings.reader import read_file
from ews.operations.ingest.inbox import Stamp, stamp_of
from ews.operations.workspace import Workspace
from ews.store.filings import files_read_in_full
from ews.store.filings.loads import Origin
from ews.system.files import OWNER_ONLY_FOLDER, write_whole
from ews.version import __version__

HASH_DIGITS_IN_PATH = 16
LONGEST_NAME_BYTES = 200


@dataclass(frozen=True)
class Arrival:
    """A file that was read or refused, is still changing, or else was loaded before."""

    path: Path
    stamp: Stamp | None
    origin: Origin
    delivery: Delivery | None = None
    refusal: str | None = None
    is_changing: bool = False


class Reception:
    """Holds no connection, so that it can be sent to another process."""

    def __init__(
        self, workspace: Workspace, profile: str | None, *, dry_run: bool, from_inbox: bool
    ) -> None:
        if profile:
            # A misspelt profile is one error, not a refusal of every file.
            candidate_profiles(workspace.profiles, profile)
        settings = workspace.settings
        self.root, self.archive = workspace.root, workspace.archive
        self.profiles = workspace.profiles
        self.dry_run, self.from_inbox = dry_run, from_inbox
        self.options = ReadOptions(
            today=workspace.today(),
            profile=profile,
            profiles_folder=workspace.profiles,
            encoding=settings.encoding,
            amount_unit=settings.amount_unit,
            decimal_mark=settings.ingest.decimal_mark,
            date_order=settings.ingest.date_order,
        )
        self.read_with = self._digest_of_options()
        with workspace.database.reading() as connection:
            self.read_before = files_read_in_full(connection, self.read_with)

    def receive(self, path: Path) -> Arrival:
        stamp = stamp_of(path)
        # A name in another encoding must not stop the load.
        origin = Origin(os.fsencode(path.name).decode(errors="replace"))
        try:
            check_file_size(path)
            content = path.read_bytes()
            origin = replace(origin, sha256=hashlib.sha256(content).hexdigest())
            delivery = None if origin.sha256 in self.read_before else read_file(path, self.options)
            arrival = Arrival(path, stamp, replace(origin, read_with=self.read_with), delivery)
        except (EwsError, OSError) as error:
            arrival = Arrival(path, stamp, origin, refusal=self._explain(error, path))
        if stamp is None or stamp_of(path) != stamp:
            return Arrival(path, stamp, origin, is_changing=True)
        if arrival.delivery is None and not self.from_inbox:
            return arrival
        folder = origin.sha256[:HASH_DIGITS_IN_PATH] if origin.sha256 else str(stamp.modified_ns)
        kept = self.archive / folder / _shortened(origin.file)
        if arrival.delivery and not self.dry_run and not kept.exists():
            write_whole(kept, content)
        archived_as = kept.relative_to(self.root).as_posix()
        return replace(arrival, origin=replace(arrival.origin, archived_as=archived_as))

    def clear_away(self, path: Path, stamp: Stamp | None, origin: Origin) -> None:
        """Move a file that is on record from inbox to archive, unless it has changed since."""
        if origin.archived_as is None or stamp_of(path) != stamp:
            return
        kept = self.root / origin.archived_as
        if origin.sha256 and kept.exists():
            path.unlink(missing_ok=True)
        else:
            kept.parent.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
            shutil.move(path, kept)

    def _explain(self, error: Exception, path: Path) -> str:
        if isinstance(error, OSError):
            return f"It cannot be read: {error.strerror or error}."
        if not isinstance(error, UnrecognisedFileError) or not error.starter:
            return str(error)
        if self.dry_run:
            return f"{error} A starting profile:\n\n{error.starter}"
        example = self.profiles / f"{_shortened(path.stem)}.toml.example"
        if not example.exists():
            write_whole(example, error.starter.encode())
        return f"{error} To describe it, complete {example} and drop the `.example`."

    def _digest_of_options(self) -> str:
        """Digest all that could make the same file read differently."""
        options = replace(self.options, today=date.min, profiles_folder=None)
        profiles = [path.read_bytes() for path in sorted(self.profiles.glob("*.toml"))]
        return hashlib.sha256(repr((__version__, options, profiles)).encode()).hexdigest()


def _shortened(name: str) -> str:
    """Keep the end of a name, leaving room for what is added to it while it is written."""
    return os.fsencode(name)[-LONGEST_NAME_BYTES:].decode(errors="ignore")
