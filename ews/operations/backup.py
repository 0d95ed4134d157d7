"""A whole workspace in one zip file, and back into an empty one on either database."""

import json
import re
import shutil
import tomllib
import zlib
from contextlib import closing
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

import pyarrow as pa

from ews.errors import EwsError
from ews.operations.backup_file import (
    SETTINGS,
    files_in,
    find_member,
    name_of_table,
    revision_of,
    write_backup,
)
from ews.operations.workspace import Workspace, find_root, init_workspace
from ews.store import backup as store
from ews.store import migrations
from ews.system.files import write_whole, writing_whole

DATABASE_URL_LINE = re.compile(r"""^[ \t]*["']?database_url["']?[ \t]*=.*\n?""", re.MULTILINE)


def back_up(workspace: Workspace, path: Path | None = None) -> Path:
    """Write one consistent state of the workspace, which may stay in use. Return the file."""
    return write_backup(workspace.root, workspace.database, workspace.now(), path)


def restore(path: Path, root: Path | None = None, *, database_url: str | None = None) -> Workspace:
    """Fill an empty workspace, which keeps its own database, and bring it to this release."""
    root = find_root(root)
    try:
        with ZipFile(path) as bundle:
            revision = revision_of(bundle, path)
            files = files_in(bundle)
            target = init_workspace(root, database_url=database_url)
            with closing(target.database):
                _fill(target, bundle, revision, files)
    except (BadZipFile, zlib.error, EOFError, pa.ArrowInvalid) as error:
        raise EwsError(f"{path} is damaged or is not a backup: {error}.") from None
    return init_workspace(root, database_url=database_url)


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
            with bundle.open(find_member(bundle, name_of_table(table.name))) as member:
                store.fill_table(connection, table, member)
        migrations.migrate(connection)
        for file in files:
            with bundle.open(file) as member, writing_whole(target.root / file.filename) as stream:
                shutil.copyfileobj(member, stream)
        _restore_settings(target, bundle.read(find_member(bundle, SETTINGS)).decode("utf-8-sig"))


def _restore_settings(target: Workspace, backed_up: str) -> None:
    """Take the backup's settings, but never its database: that may still be in use."""
    path = target.root / SETTINGS
    own = path.read_text("utf-8-sig")
    if tomllib.loads(own).keys() - {"database_url"}:
        write_whole(path.with_name(f"{SETTINGS}.before-restore"), own.encode())
    url = target.settings.database_url
    own_database = f"database_url = {json.dumps(url, ensure_ascii=False)}\n" if url else ""
    write_whole(path, (own_database + DATABASE_URL_LINE.sub("", backed_up)).encode())
