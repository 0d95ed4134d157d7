"""Workspaces that are filled once, and copied for each test that starts from them."""

import shutil
from uuid import uuid4

import sqlalchemy as sa

from ews.operations.workspace import init_workspace


class Postgres:
    """The databases that tests make on a server, known by their URLs."""

    def __init__(self, server):
        self.url = sa.make_url(server).set(drivername="postgresql+psycopg")
        self.admin = sa.create_engine(self.url, isolation_level="AUTOCOMMIT")

    def create(self, options=""):
        name = f"ews_{uuid4().hex}"
        self._execute(f"CREATE DATABASE {name} {options}")
        return self.url.set(database=name).render_as_string(hide_password=False)

    def drop(self, url):
        self._execute(f"DROP DATABASE {_name(url)} WITH (FORCE)")

    def copy(self, url, over):
        self.drop(over)
        self._execute(f"CREATE DATABASE {_name(over)} TEMPLATE {_name(url)}")

    def _execute(self, statement):
        with self.admin.connect() as connection:
            connection.exec_driver_sql(statement)


def _name(url):
    return sa.make_url(url).database


class Originals:
    """No test is given an original, so the first to ask gets just what the others do."""

    def __init__(self, new_folder, new_clock, postgres):
        self.new_folder, self.new_clock, self.postgres = new_folder, new_clock, postgres
        self.made = {}

    def copy(self, fill, root, url):
        """Copy the workspace and the files beside it, and return the moment on its clock."""
        key = fill, bool(url)
        if key not in self.made:
            self.made[key] = self._make(fill, url and self.postgres.create())
        original, its_url = self.made[key]
        shutil.copytree(original.root.parent, root.parent, dirs_exist_ok=True)
        if url:
            self.postgres.copy(its_url, over=url)
        return original.clock.moment

    def drop(self):
        for url in filter(None, (url for _, url in self.made.values())):
            self.postgres.drop(url)

    def _make(self, fill, url):
        folder = self.new_folder()
        workspace = init_workspace(folder / "workspace", database_url=url, clock=self.new_clock())
        if fill:
            fill(workspace, folder)
        workspace.database.close()
        return workspace, url
