import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from ews.operations import users
from tests.web.conftest import PASSWORD, one_database

pytestmark = one_database


@pytest.fixture
def served(site):
    """The address of a real `ews serve`, on a free port."""
    users.add_user(site.workspace, "maria", "examiner", PASSWORD)
    command = [sys.executable, "-m", "ews", "serve", "--port", "0", "-w", site.workspace.root]
    url = site.workspace.database.url.render_as_string(hide_password=False)
    environment = os.environ | {"EWS_DATABASE_URL": url}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
        finally:
            server.terminate()
        assert server.stderr.read() == ""


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


def test_an_examiner_finds_a_bank_works_its_alert_gets_its_pdf_and_looks_back(served, page):
    requested, complaints = [], []
    expect.set_options(timeout=30_000)
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))

    page.goto(served)
    page.get_by_label("Name").fill("maria")
    page.keyboard.press("Tab")
    page.keyboard.type(f"{PASSWORD}\n")
    page.get_by_label("Find a bank").fill("harbour")
    page.keyboard.press("Enter")
    page.wait_for_url("**/banks?search=harbour")
    page.get_by_role("link", name="Harbour Bank").press("Enter")

    alert = page.get_by_role("article").filter(has_text="Negative equity").first
    alert.get_by_role("button", name="Acknowledge").press("Enter")
    expect(alert).to_contain_text("Acknowledged")
    alert.get_by_text("Add a note").press("Enter")
    alert.get_by_label("Note", exact=True).fill("Asked for a <b>capital plan</b>")
    alert.get_by_role("button", name="Save the note").press("Enter")
    expect(page.locator("#timeline")).to_contain_text("Asked for a <b>capital plan</b>")

    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("link", name="Download PDF").click()
    report = " ".join(each.extract_text() for each in PdfReader(download.value.path()).pages)
    assert "Harbour Bank" in report
    assert "maria" in report

    page.get_by_label("Look back to").fill("2024-07-01")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_role("status")).to_contain_text("As things stood on 1 July 2024")
    expect(page.locator("#timeline")).not_to_contain_text("maria")
    page.get_by_role("link", name="Watch list").click()
    expect(page.locator(".subheading")).to_contain_text("1 critical")
    page.get_by_role("link", name="Return to today").click()
    expect(page.locator(".subheading")).to_contain_text("3 critical")

    page.set_viewport_size({"width": 360, "height": 640})
    for address in ("/", "/watchlist", "/banks", "/banks/B05", "/runs", "/set-aside"):
        page.goto(served + address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
    assert all(url.startswith(served) for url in requested)
    assert complaints == []
