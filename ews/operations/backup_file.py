"""The zip file that holds a backup: writing one, and checking what one holds."""

import json
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from ews.errors import EwsError
from ews.store import backup as store
from ews.store import migrations
from ews.store.database import Database
from ews.system.files import writing_whole
from ews.version import __version__

MANIFEST, SETTINGS, BACKUPS = "manifest.json", "ews.toml", "backups"
FOLDERS = ("profiles", "templates", "scenarios", "languages", "archive", "reports")
# A logo for the reports may lie beside the settings.
PICTURES = (".png", ".jpg", ".jpeg", ".svg")
COMPRESSED_ALREADY = (".parquet", ".pdf", ".xlsx", ".zip")


def write_backup(root: Path, database: Database, now: datetime, path: Path | None = None) -> Path:
    """Write to a file or into a folder, by default the workspace's backups/. Return the file."""
    if path is None or path.is_dir():
        path = (path or root / BACKUPS) / f"ews-{now:%Y%m%d-%H%M%S}.zip"
    elif path.exists() and not _is_backup(path):
        raise EwsError(f"{path} exists and is not a backup. Choose another name.")
    revision = migrations.stored_revision(database)
    if revision is None:
        raise EwsError(f"The database {database} is not set up. Run `ews init`.")
    manifest = {"ews": __version__, "revision": revision, "made_at": now.isoformat()}
    with writing_whole(path) as stream, ZipFile(stream, "w", strict_timestamps=False) as bundle:
        bundle.writestr(MANIFEST, json.dumps(manifest))
        with database.reading() as connection:
            for table in store.stored_tables(connection, revision):
                with bundle.open(name_of_table(table.name), "w", force_zip64=True) as member:
                    store.dump_table(connection, table, member)
        # Files are written before the rows that name them, so these cover the tables above.
        for file in _files_of(root):
            compression = ZIP_STORED if file.suffix in COMPRESSED_ALREADY else ZIP_DEFLATED
            with suppress(FileNotFoundError):
                bundle.write(file, file.relative_to(root), compression, compresslevel=1)
    return path


def delete_unfinished_backups(root: Path) -> None:
    """A killed one may be as large as the database. Call this only while none is being written."""
    for path in (root / BACKUPS).glob(".ews-*.zip.partial"):
        path.unlink()


def revision_of(bundle: ZipFile, path: Path) -> str:
    try:
        revision = str(json.loads(bundle.read(find_member(bundle, MANIFEST)))["revision"])
    except (ValueError, KeyError, TypeError):
        raise BadZipFile(f"its {MANIFEST} cannot be read") from None
    if revision not in migrations.known_revisions():
        raise EwsError(f"{path} is from a newer release of ews (format {revision}). Upgrade ews.")
    return revision


def files_in(bundle: ZipFile) -> list[ZipInfo]:
    """Return the members that belong in the workspace's folders. None may point outside them."""
    files = []
    for member in bundle.infolist():
        name = PurePosixPath(member.filename)
        if name.is_absolute() or ".." in name.parts:
            raise BadZipFile(f"{member.filename!r} points outside the workspace")
        is_kept = name.parts[0] in FOLDERS if len(name.parts) > 1 else name.suffix in PICTURES
        if is_kept and not member.is_dir():
            files.append(member)
    return files


def _files_of(root: Path) -> list[Path]:
    found = [path for folder in FOLDERS for path in sorted((root / folder).rglob("*"))]
    found += [path for path in root.iterdir() if path.suffix in PICTURES]
    return [
        root / SETTINGS,
        *(path for path in found if path.is_file() and path.suffix != ".partial"),
    ]


def name_of_table(table: str) -> str:
    return f"database/{table}.parquet"


def find_member(bundle: ZipFile, name: str) -> ZipInfo:
    try:
        return bundle.getinfo(name)
    except KeyError:
        raise BadZipFile(f"it has no {name}") from None


def _is_backup(path: Path) -> bool:
    try:
        with ZipFile(path) as bundle:
            return {MANIFEST, SETTINGS} <= set(bundle.namelist())
    except BadZipFile:
        return False
