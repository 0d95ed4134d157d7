import re
import shutil
from dataclasses import replace

import argon2
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

from ews.domain.alerts import AlertFilter
from ews.operations import users
from ews.operations.alerts import list_alerts
from ews.web.app import create_app
from tests.operation.conftest import SmallSector

PASSWORD = "correct horse battery"
SCRIPT, FORMULA = "<script>alert(1)</script>", "=1+1"
NAMES = {"B05": "Harbour Bank", "B06": SCRIPT, "B07": FORMULA, "B08": "Банк Надія"}

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]

one_database = pytest.mark.parametrize("database_url", [None], ids=["sqlite"])


class Visitor(TestClient):
    """Someone with a browser, who fills in forms as the pages offer them."""

    def __init__(self, app, **options):
        super().__init__(app, follow_redirects=False, **options)

    def submit(self, address, **fields):
        token = re.search(r'name="csrf_token"[^>]* value="(.*?)"', self.get("/login").text)[1]
        return self.post(address, data={"csrf_token": token, **fields})

    def sign_in(self, name, password=PASSWORD, **fields):
        return self.submit("/login", name=name, password=password, **fields)

    @property
    def is_signed_in(self):
        return self.get("/account").status_code == 200


class Site:
    def __init__(self, workspace):
        self.workspace, self.app = workspace, create_app(workspace)

    def visitor(self, role=None):
        """A stranger, or a new user who is named after their role, signed in and with a token."""
        visitor = Visitor(self.app)
        if role:
            users.add_user(self.workspace, role, role, PASSWORD)
            assert visitor.sign_in(role).status_code == 303
            token = users.issue_token(self.workspace, role, days=30)
            visitor.headers["Authorization"] = f"Bearer {token.secret}"
        return visitor

    def alert_on(self, bank):
        wanted = AlertFilter(bank=bank, kind="negative_equity")
        return list_alerts(self.workspace, wanted).records()[0]["alert_id"]


def configured(workspace, **sections):
    """The same workspace with some tables of ews.toml replaced."""
    settings = workspace.settings
    tables = {name: type(getattr(settings, name))(**keys) for name, keys in sections.items()}
    return replace(workspace, settings=settings.model_copy(update=tables))


@pytest.fixture(autouse=True)
def _cheap_password_hashes(monkeypatch):
    """The real cost is a tenth of a second each. Commands that tests start still pay it."""
    cheap = argon2.PasswordHasher.from_parameters(argon2.profiles.CHEAPEST)
    monkeypatch.setattr(users, "_hasher", cheap)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session, as Playwright keeps an event loop running in this thread."""
    # The shell is the same engine without a window's parts, and needs half the time.
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield launched
        launched.close()


@pytest.fixture
def empty_site(sqlite_workspace):
    return Site(sqlite_workspace)


def _two_runs(workspace, folder):
    workspace.clock.set("2024-05-01")
    sector = SmallSector(workspace, folder)
    sector.file("2024-03-31", equity={"B05": -20}, names=NAMES)
    sector.run("2024-06-01")
    workspace.clock.set("2024-08-01")
    sector.file("2024-06-30", equity={"B05": -30, "B06": -10, "B07": -5}, names=NAMES)
    sector.load("bank_id,period,total_assets\nB09,never,1000\nB09,2023-12-31,1000")
    sector.run("2024-09-01")


@pytest.fixture
def site(workspace, as_after):
    """B05 has been insolvent since the run of 1 June 2024; B06 and B07 since 1 September."""
    return Site(as_after(_two_runs, workspace))
