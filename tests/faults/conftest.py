from functools import partial

import pytest

from tests.faults.story import Story


@pytest.fixture(scope="session")
def on_sqlite(tmp_path_factory):
    return Story(partial(tmp_path_factory.mktemp, "site"), None)


@pytest.fixture(scope="session")
def on_postgresql(tmp_path_factory, lasting_postgres_url):
    return Story(partial(tmp_path_factory.mktemp, "site"), lasting_postgres_url)


@pytest.fixture(params=["sqlite", "postgresql"])
def story(request):
    return request.getfixturevalue(f"on_{request.param}")
