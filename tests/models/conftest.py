import pytest

from tests.models.sectors import fitted_alone, load, sector_of, simulate


@pytest.fixture(scope="session")
def tables():
    return simulate()


@pytest.fixture(scope="session")
def sector(tables):
    return sector_of(*tables)


@pytest.fixture(scope="session")
def model(sector):
    return fitted_alone(sector).model


def _load_tables(workspace, _):
    load(workspace, *simulate())


@pytest.fixture
def loaded(sqlite_workspace, as_after):
    return as_after(_load_tables, sqlite_workspace)
