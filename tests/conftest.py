import gc
import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

from ews.cli import OBJECTS_BETWEEN_COLLECTIONS
from ews.operations.workspace import open_workspace
from tests.commands import run_forked
from tests.copies import Originals, Postgres

# Tests run one to a core, where a numerical library's spare threads only spin.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)

# So that no core stands idle at the end, while another works through a long file.
SLOWEST_FIRST = ["faults", "demo", "assess", "web", "models", "operation", "reports", "ingest"]


def pytest_collection_modifyitems(items):
    places = {folder: place for place, folder in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.parent.name, len(places)))


def pytest_collection_finish():
    gc.freeze()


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


@pytest.fixture(scope="session")
def postgres():
    server = os.environ.get("EWS_TEST_POSTGRES")
    return server and Postgres(server)


def _postgres_urls(postgres):
    """Makes empty databases on the server that EWS_TEST_POSTGRES names, and drops them after."""
    if not postgres:
        pytest.skip("no PostgreSQL server is installed, and EWS_TEST_POSTGRES names none")
    urls = []

    def make(options=""):
        urls.append(postgres.create(options))
        return urls[-1]

    yield make
    for url in urls:
        postgres.drop(url)


new_postgres_url = pytest.fixture(_postgres_urls, name="new_postgres_url")
lasting_postgres_url = pytest.fixture(_postgres_urls, name="lasting_postgres_url", scope="session")


@pytest.fixture
def postgres_url(new_postgres_url):
    return new_postgres_url()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else None


@pytest.fixture(scope="session")
def originals(tmp_path_factory, postgres):
    made = Originals(lambda: tmp_path_factory.mktemp("original"), Clock, postgres)
    yield made
    made.drop()


@pytest.fixture(scope="session")
def new_workspace(originals):
    """Make an empty workspace within a folder, without migrating a database for each."""

    def make(folder, database_url=None):
        originals.copy(None, folder / "workspace", database_url)
        return open_workspace(folder / "workspace", database_url=database_url, clock=Clock())

    return make


@pytest.fixture
def workspace(new_workspace, tmp_path, database_url):
    """An empty workspace, once on each database."""
    made = new_workspace(tmp_path, database_url)
    yield made
    made.database.close()


@pytest.fixture
def sqlite_workspace(new_workspace, tmp_path):
    """An empty workspace, for tests in which the database plays no part."""
    made = new_workspace(tmp_path)
    yield made
    made.database.close()


@pytest.fixture(scope="session")
def as_after(originals):
    """Make an empty workspace, and its clock, what `fill(workspace, folder)` would.

    Each `fill` really runs once for each database, and the rest are copies.
    """

    def copy(fill, workspace):
        database = workspace.database
        database.close()
        url = None if database.file else database.url.render_as_string(hide_password=False)
        workspace.clock.moment = originals.copy(fill, workspace.root, url)
        return workspace

    return copy


@pytest.fixture(scope="session")
def cli():
    """Run the real command: `cli(workspace, "alerts", "list").stdout`. It uses the real clock."""

    def run(workspace, *arguments, exit_code=0, input=None):
        environment = os.environ.copy()
        if workspace is not None:
            environment["EWS_WORKSPACE"] = str(workspace.root)
            environment["EWS_DATABASE_URL"] = workspace.database.url.render_as_string(False)
        done = run_forked(arguments, environment, input)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == exit_code, done.stderr
        return done

    return run
