"""Measures and the comparison of banks, as an examiner meets them in a browser."""

import socket
from threading import Thread

import pytest
import uvicorn
from playwright.sync_api import expect

from ews.library import Supervision
from ews.operations import users
from tests.web.conftest import PASSWORD

PHONE = {"width": 360, "height": 640}


@pytest.fixture
def page(site, browser):
    """Maria, signed in on 1 September 2024. The server is in this process, to share its clock."""
    users.add_user(site.workspace, "maria", "examiner", PASSWORD)
    server = uvicorn.Server(uvicorn.Config(site.app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        serving = Thread(target=server.run, args=([listener],))
        serving.start()
        try:
            with browser.new_context(base_url=address) as context:
                context.set_default_timeout(60_000)
                tab = context.new_page()
                tab.goto("/login")
                tab.get_by_label("Name").fill("maria")
                tab.get_by_label("Password").fill(PASSWORD)
                tab.keyboard.press("Enter")
                tab.wait_for_url(f"{address}/")
                yield tab
        finally:
            server.should_exit = True
            serving.join()


def opened(place, summary):
    form = place.locator("details").filter(has=place.page.get_by_text(summary, exact=True))
    form.locator("summary").click()
    return form


def fits_a_phone(page):
    page.set_viewport_size(PHONE)
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_an_examiner_records_a_measure_sees_it_missed_and_ends_it(site, page):
    ews, card = Supervision(site.workspace), page.get_by_role("article", name="Measure 1")
    page.goto("/banks/B10")
    form = opened(page.locator("#measures"), "Record a measure")
    form.get_by_label("Type").fill("Capital increase")
    form.get_by_label("Deadline").fill("2024-06-30")
    form.get_by_label("What is required").fill("Raise <b>new</b> capital")
    form.get_by_label("Target").fill("R1 >= 12")
    form.get_by_role("button").click()

    expect(form.get_by_role("alert")).to_contain_text("Did you mean R1 >= 12%?")
    expect(form.get_by_label("What is required")).to_have_value("Raise <b>new</b> capital")
    form.get_by_label("Target").fill("R1 >= 12%")
    form.get_by_role("button").dblclick()
    expect(card).to_contain_text("The next run will check the target")
    assert len(ews.measures()) == 1

    ews.run(reports=False)
    page.get_by_role("navigation", name="Banks").get_by_role("link", name="Measures").click()
    expect(page.locator(".subheading")).to_have_text("Missed: 1")
    assert fits_a_phone(page)
    page.get_by_role("link", name="Capital increase").click()
    expect(card).to_contain_text("Raise <b>new</b> capital")
    expect(card).to_contain_text("10.90%, under 12%")
    expect(page.get_by_role("heading", name="Measure overdue or missed")).to_contain_text("High")
    expect(page.locator(".trends")).to_contain_text("Warning level 3% · Target 12%")

    # A colleague takes it over while her form is open.
    form = opened(card, "Change, or add a note")
    ews.update_measure(1, owner="Team North", by="bo")
    form.get_by_label("Target").fill("")
    assert fits_a_phone(page)
    form.get_by_role("button").click()
    expect(card.get_by_role("heading")).to_contain_text("Overdue")
    expect(card).to_contain_text("Owner: Team North")

    form = opened(card, "End the measure")
    form.get_by_label("Note").fill("Paid in")
    form.get_by_role("button").click()
    expect(card.get_by_role("heading")).to_contain_text("Completed")
    expect(opened(card, "History")).to_contain_text("The measure is completed. “Paid in”")
    page.goto("/banks/B10?as_of=2024-08-31")
    expect(page.locator("#measures")).to_contain_text("No measure is on record")


def test_banks_are_compared_from_the_watch_list_and_from_a_banks_page(page):
    equity = page.get_by_role("row", name="Capital-to-assets ratio").get_by_role("cell")
    page.goto("/watchlist")
    page.get_by_label("Compare Harbour Bank").check()
    page.get_by_label("Compare =1+1").check()
    page.get_by_role("button", name="Compare").click()
    expect(equity).to_have_count(2)
    assert {each.split()[0] for each in equity.all_inner_texts()} == {"−3.00%", "−0.50%"}

    page.goto("/banks/B05?as_of=2024-07-01")
    page.get_by_role("main").get_by_role("link", name="Compare").click()
    page.get_by_label("Add a bank").fill("надія")
    page.keyboard.press("Enter")
    expect(equity).to_contain_text(["−2.00%", "10.70%"])
    page.get_by_label("Add a bank").fill("Bank B1")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Bank B12").click()
    expect(equity).to_contain_text(["−2.00%", "10.70%", "11.10%"])
    assert fits_a_phone(page)

    page.get_by_role("link", name="Remove Банк Надія").click()
    expect(equity).to_have_count(2)
    page.get_by_role("link", name="Return to today").click()
    expect(equity).to_contain_text(["−3.00%", "11.10%"])
