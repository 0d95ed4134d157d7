import pytest

from tests.models.sectors import load, sector_of, simulate, trained


@pytest.fixture(scope="session")
def tables():
    return simulate()


@pytest.fixture(scope="session")
def sector(tables):
    return sector_of(*tables)


@pytest.fixture(scope="session")
def model(sector):
    return trained(sector).model


@pytest.fixture
def loaded(sqlite_workspace, tables):
    load(sqlite_workspace, *tables)
    return sqlite_workspace
