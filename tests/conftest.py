import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

import pytest
import sqlalchemy as sa

from ews.operations.workspace import init_workspace


class Clock:
    """A clock that tests set: `workspace.clock.set("2024-06-01")`."""

    def __init__(self, moment="2025-01-15T12:00"):
        self.set(moment)

    def set(self, moment):
        moment = moment if "T" in moment else f"{moment}T12:00"
        self.moment = datetime.fromisoformat(moment).replace(tzinfo=UTC)

    def __call__(self):
        return self.moment


@pytest.fixture(autouse=True, scope="session")
def _no_outside_workspace():
    for name in ("EWS_WORKSPACE", "EWS_DATABASE_URL"):
        os.environ.pop(name, None)


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("EWS_TEST_DATA")
    if not folder:
        pytest.skip("EWS_TEST_DATA does not name a folder of real filings")
    return Path(folder).resolve()


def _postgres_urls():
    """Makes empty databases on the server that EWS_TEST_POSTGRES names, and drops them after."""
    server = os.environ.get("EWS_TEST_POSTGRES")
    if not server:
        pytest.skip("no PostgreSQL server is installed, and EWS_TEST_POSTGRES names none")
    url = sa.make_url(server).set(drivername="postgresql+psycopg")
    admin = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    names = []

    def make(options=""):
        names.append(f"ews_{uuid4().hex}")
        with admin.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {names[-1]} {options}")
        return url.set(database=names[-1]).render_as_string(hide_password=False)

    yield make
    with admin.connect() as connection:
        for name in names:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


new_postgres_url = pytest.fixture(_postgres_urls, name="new_postgres_url")
lasting_postgres_url = pytest.fixture(_postgres_urls, name="lasting_postgres_url", scope="session")


@pytest.fixture
def postgres_url(new_postgres_url):
    return new_postgres_url()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else None


def _workspace(folder, database_url):
    made = init_workspace(folder / "workspace", database_url=database_url, clock=Clock())
    yield made
    made.database.close()


@pytest.fixture
def workspace(tmp_path, database_url):
    """An empty workspace, once on each database."""
    yield from _workspace(tmp_path, database_url)


@pytest.fixture
def sqlite_workspace(tmp_path):
    """An empty workspace, for tests in which the database plays no part."""
    yield from _workspace(tmp_path, None)


@pytest.fixture(scope="session")
def cli():
    """Run the real command: `cli(workspace, "alerts", "list").stdout`. It uses the real clock."""

    def run(workspace, *arguments, exit_code=0, input=None):
        environment = os.environ.copy()
        if workspace is not None:
            environment["EWS_WORKSPACE"] = str(workspace.root)
            environment["EWS_DATABASE_URL"] = workspace.database.url.render_as_string(False)
        command = [sys.executable, "-m", "ews", *map(str, arguments)]
        done = subprocess.run(command, env=environment, input=input, capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == exit_code, done.stderr
        return done

    return run
