"""No form loses what was typed into it, or is acted on twice."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.routing import iter_route_contexts

from ews.errors import DatabaseError
from ews.operations import users, workflow
from ews.operations.alerts import show_alert
from ews.web.forms import once
from tests.web.browsing import Form, parsed
from tests.web.conftest import PASSWORD, SCRIPT, Site, Visitor, one_database

BANK = "/banks/B05"
TYPED = f"План капитала\n</textarea>{SCRIPT} & more"


def form_on_alert(site, visitor, verb):
    return Form(visitor, BANK, f"/alerts/{site.alert_on('B05')}/{verb}")


def notes(site, form):
    events = show_alert(site.workspace, int(form.action.split("/")[2]))[1].records()
    return [event["note"] for event in events if event["actor"]]


def shown_apart(page):
    return [each.text for each in parsed(page).iterfind(".//textarea[@readonly]")]


def sign_in(visitor, page, name):
    return Form(visitor, page, "/login").send(name=name, password=PASSWORD)


@one_database
def test_a_refused_form_comes_back_open_with_its_text_and_the_cause(site):
    examiner = site.visitor("examiner")
    form, before = form_on_alert(site, examiner, "close"), parsed(examiner.get(BANK))

    page = form.send(reason=TYPED, review_on="2020-01-01")

    again = Form(examiner, page, form.action)
    assert (page.status_code, page.url.path, "<script" in page.text) == (400, BANK, False)
    assert (again.values["reason"], again.values["review_on"]) == (TYPED, "2020-01-01")
    assert "must be after today" in again.text
    assert parsed(page).find(f".//details[@open]/form[@action='{form.action}']") is not None
    assert len(list(parsed(page).iter())) == len(list(before.iter())) + 2
    assert notes(site, form) == []
    assert again.send(review_on="").status_code == 200
    assert notes(site, form) == [TYPED]


@one_database
def test_text_is_shown_apart_when_a_colleague_has_closed_the_alert(site):
    examiner = site.visitor("examiner")
    form = form_on_alert(site, examiner, "close")
    workflow.close(site.workspace, site.alert_on("B05"), "Recapitalised", by="olena")

    assert TYPED in shown_apart(form.send(reason=TYPED))
    assert notes(site, form) == ["Recapitalised"]
    assert shown_apart(examiner.get(BANK)) == []


@one_database
@pytest.mark.parametrize("end", ["idle", "no cookie"])
def test_text_outlives_its_session_and_is_not_sent_again(site, end):
    examiner = site.visitor("examiner")
    form = form_on_alert(site, examiner, "note")
    site.workspace.clock.set("2024-09-02") if end == "idle" else examiner.cookies.clear()

    login = form.send(note=TYPED)
    assert (shown_apart(login), shown_apart(examiner.get("/login"))) == ([TYPED], [])
    page = sign_in(examiner, login, "examiner")

    assert Form(examiner, page, form.action).values["note"] == TYPED
    assert notes(site, form) == []


@one_database
def test_a_draft_is_not_shown_to_whoever_signs_in_next(site):
    examiner = site.visitor("examiner")
    users.add_user(site.workspace, "olena", "examiner", PASSWORD)
    form = form_on_alert(site, examiner, "note")
    examiner.submit("/logout")

    assert "A rumour" not in sign_in(examiner, form.send(note="A rumour"), "olena").text


@one_database
def test_a_form_from_an_earlier_session_keeps_its_text_and_one_from_another_site_does_not(site):
    examiner = site.visitor("examiner")
    form = form_on_alert(site, examiner, "note")
    examiner.sign_in("examiner")

    assert Form(examiner, form.send(note=TYPED), form.action).values["note"] == TYPED
    examiner.headers["Sec-Fetch-Site"] = "cross-site"
    assert "Planted" not in form.send(note="Planted").text
    assert notes(site, form) == []


@one_database
@pytest.mark.parametrize(("fault", "status"), [(DatabaseError, 503), (RuntimeError, 500)])
def test_text_survives_a_fault_of_the_server(site, monkeypatch, fault, status):
    examiner = Visitor(site.app, raise_server_exceptions=False)
    examiner.cookies = site.visitor("examiner").cookies
    form = form_on_alert(site, examiner, "note")

    def fail(*_, **__):
        raise fault

    with monkeypatch.context() as broken:
        broken.setattr(workflow, "add_note", fail)
        page = form.send(note=TYPED)

    assert (page.status_code, shown_apart(page)) == (status, [TYPED])
    form.send(note=TYPED)
    assert len(notes(site, form)) == 1


@one_database
def test_a_line_break_counts_once_and_a_note_past_the_limit_comes_back_whole(site):
    examiner = site.visitor("examiner")
    form, longest = form_on_alert(site, examiner, "note"), "\n".join(["я" * 99] * 100) + "я"

    refused = Form(examiner, form.send(note=longest + "!"), form.action)
    assert (refused.values["note"], "10,001" in refused.text) == (longest + "!", True)
    form.send(note=longest)
    assert (len(longest), notes(site, form)) == (10_000, [longest])


def test_a_refusal_never_shows_a_password_again(empty_site):
    admin = empty_site.visitor("admin")

    page = Form(admin, "/users", "/users").send(name="a b", role="examiner", password=PASSWORD)
    changed = Form(admin, "/account", "/account/password").send(
        current=PASSWORD, password=f"{PASSWORD}1", again=f"{PASSWORD}2"
    )

    values = Form(admin, page, "/users").values
    assert (values["name"], values["role"]) == ("a b", "examiner")
    assert "two different ways" in changed.text
    assert PASSWORD not in page.text + changed.text


def test_a_form_sent_several_times_at_once_is_stored_once(site):
    examiner = site.visitor("examiner")
    form = form_on_alert(site, examiner, "note")

    with ThreadPoolExecutor(4) as clicks:
        pages = list(clicks.map(lambda _: form.send(note="Called"), range(4)))

    assert ([page.status_code for page in pages], notes(site, form)) == ([200] * 4, ["Called"])
    form.send(note="Called again")
    form_on_alert(site, examiner, "note").send(note="Called")
    assert notes(site, form) == ["Called", "Called again", "Called"]


def test_a_double_click_shows_the_one_token(empty_site):
    form = Form(empty_site.visitor("admin"), "/users", "/tokens")
    first, second = (re.findall(r"ews_[\w-]{40,}", form.send(label="x").text) for _ in range(2))
    assert first == second != []
    assert [each["label"] for each in users.list_tokens(empty_site.workspace).records()] == [
        "",
        "x",
    ]


def test_a_reload_issues_no_second_token_even_after_a_restart(sqlite_workspace, monkeypatch):
    monkeypatch.setattr(once, "DOUBLE_CLICK_SECONDS", 0)
    form = Form(Site(sqlite_workspace).visitor("admin"), "/users", "/tokens")
    secret = re.search(r"ews_[\w-]{40,}", form.send().text)[0]

    reloaded = form.send()
    form.visitor = Visitor(Site(sqlite_workspace).app, cookies=form.visitor.cookies)

    for page in (reloaded, form.send()):
        assert ("already been sent" in page.text, secret in page.text) == (True, False)
    assert len(users.list_tokens(sqlite_workspace).rows) == 2


@one_database
def test_every_form_of_every_page_is_sent_once_and_cuts_no_long_text(site):
    admin, forms = site.visitor("admin"), []
    measure = {"bank": "B05", "type": "Plan", "deadline": "2024-12-31"}
    assert admin.post("/api/v1/measures", json=measure).is_success
    for route in iter_route_contexts(site.app.routes):
        if "GET" in route.methods and not re.search(r"[{.]|/api/", route.path):
            forms += parsed(admin.get(route.path)).findall(".//form[@method='post']")
    forms += parsed(admin.get(BANK)).findall(".//form[@method='post']")

    assert {"/uploads", "/measures", "/set-aside/accept"} <= {form.get("action") for form in forms}
    for form in forms:
        assert form.find(".//input[@name='form_id']") is not None, form.get("action")
        assert form.find(".//textarea[@maxlength]") is None, form.get("action")


@one_database
def test_forms_of_measures_rows_and_files_come_back_too(site):
    admin = site.visitor("admin")
    terms = {"type": "Plan", "deadline": "2024-12-31", "requirement": TYPED, "target": "R2 is big"}

    again = Form(admin, Form(admin, BANK, "/measures").send(**terms), "/measures")
    assert terms.items() <= again.values.items()
    for _ in range(2):
        again.send(target="")
    assert len(admin.get("/api/v1/measures").json()["items"]) == 1

    rows = Form(admin, "/set-aside", "/set-aside/accept")
    again = Form(admin, rows.send(reason="Checked by phone"), rows.action)
    assert again.values["reason"] == "Checked by phone"
    assert again.element.find(".//input[@name='ids'][@checked]") is not None

    upload = Form(admin, "/loads", "/uploads")
    fields = {name: text for name, text in upload.values.items() if name != "files"}
    files = {"files": ("q.csv", b"bank_id\nB01")}
    page = admin.post(
        "/uploads", data=fields | {"period": "soon"}, files=files, follow_redirects=True
    )
    assert "period" in Form(admin, page, "/uploads").text
    site.workspace.clock.set("2024-09-02")
    ended = admin.post("/uploads", data=fields, files=files, headers={"Referer": str(page.url)})
    assert ended.headers["location"] == "/login?next=%2Floads"
    assert "nothing was sent" in admin.get("/login").text
