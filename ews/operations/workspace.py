"""A workspace: one supervisor's folder, settings and database."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from ews.errors import EwsError
from ews.language import Language
from ews.language.catalogues import load_language
from ews.settings import Settings
from ews.settings.template import commented_settings
from ews.store import migrations
from ews.store.database import Database
from ews.system.files import OWNER_ONLY_FILE, OWNER_ONLY_FOLDER, write_whole

log = logging.getLogger(__name__)

DATABASE_FILE = "ews.db"

LANGUAGES = "languages"
Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Workspace:
    root: Path
    settings: Settings
    database: Database
    clock: Clock = system_clock

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def archive(self) -> Path:
        return self.root / "archive"

    @property
    def uploads(self) -> Path:
        return self.root / "uploads"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def profiles(self) -> Path:
        return self.root / "profiles"

    @property
    def templates(self) -> Path:
        return self.root / "templates"

    @property
    def scenarios(self) -> Path:
        return self.root / "scenarios"

    @property
    def languages(self) -> Path:
        return self.root / LANGUAGES

    def language(self, code: str | None = None) -> Language:
        """Return a language, by default the workspace's, with its currency and own labels."""
        from ews.reports.own_labels import own_labels

        settings = self.settings
        code = code or settings.language
        return load_language(code, self.languages, own_labels(settings), settings.currency)

    def now(self) -> datetime:
        return self.clock().astimezone(self.settings.timezone)

    def today(self) -> date:
        return self.now().date()


def open_workspace(
    root: Path | None = None, *, database_url: str | Path | None = None, clock: Clock = system_clock
) -> Workspace:
    """Open the workspace in a folder, else in EWS_WORKSPACE, else in the current folder."""
    root = find_root(root)
    if not (root / "ews.toml").is_file():
        raise EwsError(
            f"{root} is not a workspace. Make it one with `ews init`, or name one with --workspace."
        )
    workspace = _connect(root, clock, database_url)
    revision = migrations.stored_revision(workspace.database)
    if revision is None:
        raise EwsError(f"The database {workspace.database} is not set up. Run `ews init`.")
    _bring_up_to_date(workspace, revision)
    return workspace


def init_workspace(
    root: Path | None = None, *, database_url: str | Path | None = None, clock: Clock = system_clock
) -> Workspace:
    """Make whatever a workspace lacks, and change nothing that it has."""
    root = find_root(root)
    root.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
    if not (root / "ews.toml").exists():
        write_whole(root / "ews.toml", commented_settings().encode())
    workspace = _connect(root, clock, database_url)
    for folder in (workspace.inbox, workspace.archive, workspace.reports, workspace.profiles):
        folder.mkdir(OWNER_ONLY_FOLDER, exist_ok=True)
    _bring_up_to_date(workspace, migrations.stored_revision(workspace.database))
    return workspace


def find_root(root: Path | None) -> Path:
    return Path(root or os.environ.get("EWS_WORKSPACE") or ".").expanduser().resolve()


def _connect(root: Path, clock: Clock, database_url: str | Path | None = None) -> Workspace:
    settings = Settings.from_toml(root / "ews.toml")
    url = database_url or os.environ.get("EWS_DATABASE_URL") or settings.database_url
    return Workspace(root, settings, Database(url or root / DATABASE_FILE), clock)


def _bring_up_to_date(workspace: Workspace, revision: str | None) -> None:
    database, latest = workspace.database, migrations.known_revisions()[-1]
    if revision == latest:
        return
    if database.file:
        database.file.touch(OWNER_ONLY_FILE)
    with database.writing() as connection:
        locked = database.seen_through(connection)
        # The server and the scheduler may start together, and the other have done it by now.
        if migrations.stored_revision(locked) == latest:
            return
        if revision:
            from ews.operations.backup_file import delete_unfinished_backups, write_backup

            delete_unfinished_backups(workspace.root)
            backup = write_backup(workspace.root, locked, workspace.now())
            log.info("Upgrading the database, after a backup to %s.", backup)
        migrations.migrate(connection)
