"""Two people on one bank, in a real browser: nothing typed is lost, and the record is true."""

import socket
from datetime import date
from threading import Thread

import pytest
import uvicorn
from playwright.sync_api import expect

from ews.operations import bank_work, users, workflow
from ews.operations.alerts import timeline
from ews.operations.ingest import ingest
from ews.operations.nightly import run_night
from tests.web.conftest import PASSWORD

BANK = "/banks/B05"


@pytest.fixture
def desk_of(site, browser):
    """Signs a new user in at Harbour Bank's page. The server shares the test's clock."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(site.app, log_config=None))
        serving = Thread(target=server.run, args=([listener],))
        serving.start()

        def open_desk(name, role):
            users.add_user(site.workspace, name, role, PASSWORD)
            page = browser.new_page(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}")
            page.set_default_timeout(60_000)
            page.goto(BANK)
            sign_in(page, name)
            return page

        yield open_desk
        for context in browser.contexts:
            context.close()
        server.should_exit = True
        serving.join()


def sign_in(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")


def press(part, words):
    with getattr(part, "page", part).expect_navigation():
        part.get_by_role("button", name=words, exact=True).click()


def unfold(part, words):
    part.locator("summary", has_text=words).click()
    return part.locator("details[open]")


def assign(page, to):
    form = unfold(page.locator("#work"), "Assign")
    form.get_by_label("Assign to").select_option(label=to)
    press(form, "Assign the bank")


def notes(site):
    events = timeline(site.workspace, "B05").records()
    return [event["note"] for event in events if event["action"] == "noted"]


def test_two_people_work_one_bank_and_neither_undoes_the_other(site, desk_of):
    maria, olena = desk_of("maria", "examiner"), desk_of("olena", "admin")
    olena.goto("/teams")
    olena.get_by_label("Name of the team").fill("North")
    olena.get_by_label("maria").check()
    press(olena, "Add the team")
    olena.goto(BANK)
    assign(olena, "North")

    form = unfold(olena.locator("#work"), "Snooze")
    form.get_by_label("Until").fill("2024-10-01")
    press(form, "Snooze the bank")
    press(maria, "Take up the bank")
    expect(maria.get_by_role("alert")).to_contain_text("olena: Snoozed until 1 October 2024")
    assert bank_work.work_on(site.workspace, "B05").status == "snoozed"

    maria.goto("/watchlist?assignee=north")
    expect(maria.get_by_role("row").filter(has_text="Harbour Bank")).to_contain_text("Snoozed")
    maria.get_by_role("link", name="My banks").click()
    maria.get_by_role("link", name="Harbour Bank").click()
    press(maria.locator("#work"), "End the snooze")
    expect(maria.locator("#work b")).to_have_text("Acknowledged")

    hers, theirs = (page.locator(f"#alert-{site.alert_on('B05')}") for page in (maria, olena))
    unfold(hers, "Close").get_by_label("Reason").fill("New capital\nis paid in")
    olena.reload()
    unfold(theirs, "Close").get_by_label("Reason").fill("Recapitalised")
    press(theirs, "Close the alert")
    press(hers, "Close the alert")
    expect(maria.get_by_role("alert")).to_contain_text("olena: Closed")
    expect(maria.get_by_label("What you typed")).to_have_value("New capital\nis paid in")

    assign(olena, "Nobody")
    maria.get_by_role("link", name="My banks").click()
    expect(maria.locator("main")).to_contain_text("No bank is yours")


def test_typed_text_is_neither_lost_nor_stored_twice(site, desk_of):
    page, longest = desk_of("maria", "admin"), "\n".join(["я" * 99] * 100)
    work, note = page.locator("#work"), page.get_by_label("Note on the bank")
    unfold(work, "Add a note")
    note.fill(longest + "!!")
    press(work, "Save the note")
    expect(page.get_by_role("alert")).to_contain_text("10,001 characters")
    expect(note).to_have_value(longest + "!!")

    note.fill(longest)
    site.workspace.clock.set("2024-09-02")
    press(work, "Save the note")
    sign_in(page, "maria")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(note).to_have_value(longest)
    assert notes(site) == []

    # While a run holds the database, the second click arrives before the first is answered.
    save = work.get_by_role("button", name="Save the note")
    save.scroll_into_view_if_needed()
    box = save.bounding_box()
    with site.workspace.database.writing():
        for _ in range(2):
            with page.expect_request("**/note"):
                page.mouse.click(box["x"] + 5, box["y"] + 5)
    expect(page.get_by_role("status")).to_have_text("Your note is in the timeline.")
    assert (len(longest), notes(site)) == (9_999, [longest])

    page.goto("/users")
    press(page, "Issue a token")
    page.reload()
    assert len(users.list_tokens(site.workspace).rows) == 1


def test_the_record_says_what_was_done_and_what_became_of_the_bank(site, desk_of, tmp_path):
    page, workspace = desk_of("maria", "examiner"), site.workspace
    users.add_user(workspace, "olena", "examiner", PASSWORD)
    page.reload()
    for to in ("maria", "olena", "maria"):
        assign(page, to)
    told = page.locator("#timeline td", has_text="Assigned")
    expect(told).to_have_text([f"Assigned to {to}." for to in ("maria", "olena", "maria")])

    alert_id = workflow.open_alert(workspace, "B20", "A rumour", by="olena")
    page.goto("/banks/B20")
    form = unfold(page.get_by_role("article"), "Raise or lower")
    form.get_by_label("Severity").select_option("critical")
    form.get_by_label("The concern").fill("Queues at the branches")
    press(form, "Change the severity")
    expect(page.locator(".verdict-level")).to_have_text("Critical")
    workflow.close(workspace, alert_id, "Calm again", date(2024, 9, 10), by="olena")
    page.reload()
    expect(page.locator("#work")).to_contain_text("Review on 10 September 2024")

    (tmp_path / "events.csv").write_text("bank_id,date,event\nB05,2024-09-01,failure")
    ingest(workspace, [tmp_path / "events.csv"])
    workspace.clock.set("2024-09-10")
    run_night(workspace, reports=False)
    page.reload()
    sign_in(page, "maria")
    expect(page.get_by_role("article").first).to_contain_text("Queues at the branches")
    expect(page.locator(".verdict-level")).to_have_text("Critical")
    page.set_viewport_size({"width": 360, "height": 640})
    for address in (BANK, "/my-banks", "/banks?search=harbour"):
        page.goto(address)
        expect(page.locator("main")).to_contain_text("Failed")
        expect(page.locator("main")).not_to_contain_text("No alert")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
