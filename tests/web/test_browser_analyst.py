"""The analyst's work and the faults of accounts, in a real browser on a real `ews serve`."""

import os
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from ews.domain.periods import month_end
from ews.operations import users
from ews.operations.status import recent_runs
from ews.operations.workspace import system_clock
from tests.web.analyst import eventually, kill_worker_of, quarter
from tests.web.conftest import PASSWORD


class Server:
    """It keeps its port over a restart, as a service does."""

    def __init__(self, workspace):
        self.workspace, self.port = replace(workspace, clock=system_clock), 0

    def start(self):
        url = self.workspace.database.url.render_as_string(hide_password=False)
        self.process = subprocess.Popen(
            [sys.executable, "-m", "ews", "serve", "--port", str(self.port)],
            env=os.environ | {"EWS_WORKSPACE": str(self.workspace.root), "EWS_DATABASE_URL": url},
            stderr=subprocess.PIPE,
            text=True,
        )
        found = re.search(r"http://127\.0\.0\.1:(\d+)", self.process.stderr.readline())
        self.address, self.port = found[0], int(found[1])

    def kill(self):
        self.process.kill()
        assert "Traceback" not in self.process.communicate()[1]


@pytest.fixture
def server(workspace):
    """A new workspace with one admin."""
    users.add_user(workspace, "chief", "admin", PASSWORD)
    served = Server(workspace)
    served.start()
    yield served
    served.kill()


@pytest.fixture
def page(server, browser):
    expect.set_options(timeout=180_000)
    with browser.new_context(base_url=server.address) as context:
        yield context.new_page()


def sign_in(page, name="chief", password=PASSWORD):
    page.goto("/login")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    press(page, "Sign in")


def press(page, words):
    with page.expect_navigation(timeout=180_000):
        page.get_by_role("button", name=words, exact=True).first.click()


def follow(page, words):
    page.get_by_role("link", name=words, exact=True).first.click()


def as_file(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def test_a_quarter_goes_from_files_to_the_monthly_report_with_no_shell(server, page):
    today = server.workspace.today()
    period = str(month_end(today, -((today.month - 1) % 3 + 1)))
    returns = quarter(period, equity={"B05": -20}, names={"B05": "Harbour Bank"}, without=["B19"])
    unbalanced = "total_assets,total_liabilities,total_equity\n1000,850,118"
    register = "bank_id,bank_name,region\nB05,Harbour Bank,North\nB21,Upland Savings,South"
    main = page.get_by_role("main")

    sign_in(page)
    follow(page, "Upload files")
    files = {"returns.csv": returns, "b19.csv": unbalanced, "register.csv": register}
    page.get_by_label("Files", exact=True).set_input_files([as_file(*e) for e in files.items()])
    press(page, "Upload and check")
    expect(page.get_by_role("row").filter(has_text="b19.csv")).to_contain_text("Refused")
    page.get_by_role("group", name="b19.csv").get_by_label("Period").fill(period)
    page.get_by_role("group", name="b19.csv").get_by_label("Bank’s id").fill("B19")
    press(page, "Check again")
    expect(main).to_contain_text("1 row would be set aside")
    harbour = page.get_by_role("row").filter(has_text="Harbour Bank")
    expect(harbour.filter(has_text="Negative equity").first).to_contain_text("open at Critical")
    press(page, "Load without a run")

    page.get_by_role("link", name="Decide on what is set aside").click(timeout=180_000)
    page.get_by_label("Choose number").check()
    page.get_by_label("Reason, for the record").fill("The bank confirmed its figures")
    press(page, "Accept the chosen")
    expect(main).to_contain_text("Nothing is set aside")
    press(page, "Start a run")
    expect(main).to_contain_text("20 banks")
    expect(page.get_by_role("row").last).to_contain_text("Done")
    follow(page, "Filings")
    expect(page.get_by_role("row").filter(has_text="b19.csv")).to_contain_text("Sent by chief")
    follow(page, "Not filed")
    expect(page.get_by_role("row").last).to_contain_text("Upland Savings")

    follow(page, "Overview")
    follow(page, "Harbour Bank")
    work = page.get_by_role("region", name="Work on this bank")
    work.get_by_text("Assign", exact=True).click()
    press(page, "Assign the bank")
    expect(work).to_contain_text("Assigned to chief")
    measures = page.locator("#measures")
    measures.get_by_text("Record a measure").click()
    measures.get_by_label("Type", exact=True).fill("Capital plan")
    measures.get_by_label("Deadline").fill(str(month_end(today, 3)))
    measures.get_by_label("Target").fill("R1 >= 8%")
    press(page, "Record the measure")

    follow(page, "Reports")
    with page.expect_download(timeout=180_000) as download:
        page.get_by_role("button", name="Download the report").click()
    report = " ".join(each.extract_text() for each in PdfReader(download.value.path()).pages)
    assert "Harbour Bank" in report
    assert "Capital plan" in report

    page.set_viewport_size({"width": 360, "height": 640})
    for address in ("/loads", "/uploads/1", "/set-aside?status=all", "/not-filed", "/reports"):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address


def test_accounts_outlast_a_restart_and_are_their_owners_to_manage(server, page):
    workspace, main = server.workspace, page.get_by_role("main")
    users.issue_token(workspace, "chief", label="A dashboard", days=5)
    for _ in range(5):
        sign_in(page, password="a wrong guess")
    sign_in(page)
    expect(main).to_contain_text("Too many wrong passwords")
    users.set_password(workspace, "chief", "a different password")
    sign_in(page, password="a different password")
    follow(page, "chief")

    server.kill()
    (workspace.root / "ews.toml").write_text("[web]\nupload_megabytes = 1")
    server.start()

    expect(main).to_contain_text("A dashboard")
    press(page, "Revoke token 1")
    expect(main).to_contain_text("No token acts in your name")
    follow(page, "Filings")
    page.get_by_label("Files", exact=True).set_input_files(as_file("large.csv", "x" * 8_000_000))
    press(page, "Upload and check")
    expect(main).to_contain_text("more than 1 MB")
    follow(page, "chief")
    page.get_by_label("Language of pages").select_option(label="Русский")
    press(page, "Save the language")
    expect(page.locator("html")).to_have_attribute("lang", "ru")


@pytest.mark.skipif(sys.platform != "linux", reason="it finds the worker in /proc")
def test_a_run_is_shown_as_interrupted_once_it_or_its_server_is_killed(server, page):
    workspace = server.workspace
    # A run waits for a file in the inbox to settle, which holds it still.
    (workspace.root / "ews.toml").write_text("[ingest]\nsettle_seconds = 600")
    (workspace.inbox / "returns.csv").write_text(quarter("2024-03-31"))
    sign_in(page)
    follow(page, "Filings")
    follow(page, "Runs")
    press(page, "Start a run")
    expect(page.get_by_role("row").last).to_contain_text("Running")

    kill_worker_of(server.process.pid)

    expect(page.get_by_role("row").last).to_contain_text("Interrupted")
    expect(page.get_by_role("main")).not_to_contain_text("in progress")

    press(page, "Start a run")
    expect(page.get_by_role("row").nth(1)).to_contain_text("Running")
    page.goto("about:blank")
    server.kill()
    server.start()

    eventually(lambda: [run.status for run in recent_runs(workspace, None)] == ["interrupted"] * 2)
    page.goto("/runs")
    expect(page.get_by_role("button", name="Start a run")).to_be_visible()
