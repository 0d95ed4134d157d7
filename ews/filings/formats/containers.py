"""Zip and gzip files that hold tables, and how much they may hold."""

import gzip
import lzma
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Final, NamedTuple

from ews.errors import EwsError
from ews.filings.folders import is_clutter
from ews.filings.formats.call_reports import is_call_reports
from ews.filings.formats.workbook import is_zipped_workbook
from ews.filings.limits import check_file_size, check_limit, check_unpacked
from ews.language.recorded import recorded, recorded_n

ZIP, GZIP = b"PK\x03\x04", b"\x1f\x8b\x08"
MAX_FILES_IN_A_ZIP: Final = 2_000
CHUNK_BYTES: Final = 1 << 20
DAMAGED_ZIP: Final = (
    zipfile.BadZipFile, zlib.error, lzma.LZMAError,
    EOFError, OSError, NotImplementedError, UnicodeDecodeError,
)  # fmt: skip


class Member(NamedTuple):
    """A file to read, and the name that it came under."""

    path: Path
    name: str


def signature_of(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(16)


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except DAMAGED_ZIP:
        raise EwsError(
            recorded("The zip or workbook is cut short or damaged. Copy it again.")
        ) from None


@contextmanager
def unpacked(path: Path, name: str | None = None) -> Iterator[list[Member]]:
    """Give the files in a container, or else the file itself, once its size is checked."""
    if not path.is_file():
        raise EwsError(recorded("It is not a file."))
    check_file_size(path)
    file = Member(path, name or path.name)
    if not _look_into(path).is_container:
        yield [file]
        return
    with TemporaryDirectory(prefix="ews-") as folder:
        unpack = _unzip if signature_of(path).startswith(ZIP) else _gunzip
        with refusing_damage():
            members = unpack(file, Path(folder))
        if not members:
            raise EwsError(recorded("The zip is empty."))
        inside = [_look_into(member.path) for member in members]
        if any(each.is_container for each in inside):
            raise EwsError(
                recorded("It has a zip inside a zip, and the limit is one level. Unpack it.")
            )
        check_unpacked(sum(each.unpacked_bytes for each in inside))
        yield members


class _Inside(NamedTuple):
    is_container: bool
    unpacked_bytes: int


def _look_into(path: Path) -> _Inside:
    """A workbook and a bulk Call Report are zips too, but each is one file to a reader."""
    signature = signature_of(path)
    if not signature.startswith(ZIP):
        return _Inside(signature.startswith(GZIP), path.stat().st_size)
    with refusing_damage(), zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_unpacked(size)
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise EwsError(recorded("The zip has a password. Unpack it, and load the files in it."))
        if "[Content_Types].xml" in archive.namelist():
            return _Inside(False, size)
        return _Inside(not (is_zipped_workbook(archive) or is_call_reports(archive)), size)


def _unzip(file: Member, folder: Path) -> list[Member]:
    with zipfile.ZipFile(file.path) as archive:
        files = [
            entry
            for entry in archive.infolist()
            if not entry.is_dir() and not is_clutter(Path(PurePosixPath(entry.filename).name))
        ]
        check_limit(len(files), MAX_FILES_IN_A_ZIP, _files)
        members = []
        for number, entry in enumerate(sorted(files, key=lambda entry: entry.filename)):
            # A name in a zip can lead anywhere, so it is never a path.
            members.append(Member(folder / str(number), entry.filename))
            with archive.open(entry) as packed, members[-1].path.open("wb") as copy:
                shutil.copyfileobj(packed, copy)
        return members


def _gunzip(file: Member, folder: Path) -> list[Member]:
    member = Member(folder / "0", PurePosixPath(file.name).stem)
    with gzip.open(file.path) as packed, member.path.open("wb") as copy:
        while chunk := packed.read(CHUNK_BYTES):
            check_unpacked(copy.tell() + len(chunk))
            copy.write(chunk)
    return [member]


def _files(count: int) -> str:
    return recorded_n("{count} file", "{count} files", count)
