"""A whole workspace in one zip file, and back into an empty one on either database."""

import json
import re
import shutil
import tomllib
import zlib
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import pyarrow as pa

from ews.errors import EwsError
from ews.operations.workspace import Workspace, find_root, init_workspace
from ews.store import backup as store
from ews.store import migrations
from ews.system.files import write_whole, writing_whole
from ews.version import __version__

MANIFEST, SETTINGS = "manifest.json", "ews.toml"
FOLDERS = ("profiles", "templates", "archive", "reports")
# A logo for the reports may lie beside the settings.
PICTURES = (".png", ".jpg", ".jpeg", ".svg")
COMPRESSED_ALREADY = (".parquet", ".pdf", ".xlsx", ".zip")
DATABASE_URL_LINE = re.compile(r"""^[ \t]*["']?database_url["']?[ \t]*=.*\n?""", re.MULTILINE)


def back_up(workspace: Workspace, path: Path | None = None) -> Path:
    """Write one consistent state of the workspace, which may stay in use. Return the file."""
    if path is None or path.is_dir():
        path = (path or workspace.root / "backups") / f"ews-{workspace.now():%Y%m%d-%H%M%S}.zip"
    elif path.exists() and not _is_backup(path):
        raise EwsError(f"{path} exists and is not a backup. Choose another name.")
    revision = migrations.stored_revision(workspace.database)
    if revision is None:
        raise EwsError(f"The database {workspace.database} is not set up. Run `ews init`.")
    manifest = {"ews": __version__, "revision": revision, "made_at": workspace.now().isoformat()}
    with writing_whole(path) as stream, ZipFile(stream, "w", strict_timestamps=False) as bundle:
        bundle.writestr(MANIFEST, json.dumps(manifest))
        with workspace.database.reading() as connection:
            for table in store.stored_tables(connection, revision):
                with bundle.open(_member_for(table.name), "w", force_zip64=True) as member:
                    store.dump_table(connection, table, member)
        # Files are written before the rows that name them, so these cover the tables above.
        for file in _files_of(workspace.root):
            compression = ZIP_STORED if file.suffix in COMPRESSED_ALREADY else ZIP_DEFLATED
            with suppress(FileNotFoundError):
                bundle.write(file, file.relative_to(workspace.root), compression, compresslevel=1)
    return path


def restore(path: Path, root: Path | None = None, *, database_url: str | None = None) -> Workspace:
    """Fill an empty workspace, which keeps its own database, and bring it to this release."""
    root = find_root(root)
    try:
        with ZipFile(path) as bundle:
            revision = _revision_of(bundle, path)
            files = _files_in(bundle)
            target = init_workspace(root, database_url=database_url)
            with closing(target.database):
                _fill(target, bundle, revision, files)
    except (BadZipFile, zlib.error, EOFError, pa.ArrowInvalid) as error:
        raise EwsError(f"{path} is damaged or is not a backup: {error}.") from None
    return init_workspace(root, database_url=database_url)


def _is_backup(path: Path) -> bool:
    try:
        with ZipFile(path) as bundle:
            return {MANIFEST, SETTINGS} <= set(bundle.namelist())
    except BadZipFile:
        return False


def _fill(target: Workspace, bundle: ZipFile, revision: str, files: list[ZipInfo]) -> None:
    if sum(member.file_size for member in bundle.infolist()) > shutil.disk_usage(target.root).free:
        raise EwsError(f"The backup does not fit on the disk of {target.root}.")
    with target.database.writing() as connection:
        if store.holds_data(connection):
            raise EwsError(
                f"The database {target.database} already holds data, and was left untouched."
                " Restore into a new folder with --workspace, and an empty database."
            )
        if revision != migrations.known_revisions()[-1]:
            store.return_to_revision(connection, revision)
        for table in store.stored_tables(connection, revision):
            with bundle.open(_member(bundle, _member_for(table.name))) as member:
                store.fill_table(connection, table, member)
        migrations.migrate(connection)
        for file in files:
            with bundle.open(file) as member, writing_whole(target.root / file.filename) as stream:
                shutil.copyfileobj(member, stream)
        _restore_settings(target, bundle.read(_member(bundle, SETTINGS)).decode("utf-8-sig"))


def _restore_settings(target: Workspace, backed_up: str) -> None:
    """Take the backup's settings, but never its database: that may still be in use."""
    path = target.root / SETTINGS
    own = path.read_text("utf-8-sig")
    if tomllib.loads(own).keys() - {"database_url"}:
        write_whole(path.with_name(f"{SETTINGS}.before-restore"), own.encode())
    url = target.settings.database_url
    own_database = f"database_url = {json.dumps(url, ensure_ascii=False)}\n" if url else ""
    write_whole(path, (own_database + DATABASE_URL_LINE.sub("", backed_up)).encode())


def _revision_of(bundle: ZipFile, path: Path) -> str:
    try:
        revision = str(json.loads(bundle.read(_member(bundle, MANIFEST)))["revision"])
    except (ValueError, KeyError, TypeError):
        raise BadZipFile(f"its {MANIFEST} cannot be read") from None
    if revision not in migrations.known_revisions():
        raise EwsError(f"{path} is from a newer release of ews (format {revision}). Upgrade ews.")
    return revision


def _files_in(bundle: ZipFile) -> list[ZipInfo]:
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


def _member_for(table: str) -> str:
    return f"database/{table}.parquet"


def _member(bundle: ZipFile, name: str) -> ZipInfo:
    try:
        return bundle.getinfo(name)
    except KeyError:
        raise BadZipFile(f"it has no {name}") from None
