import re
from dataclasses import replace
from zipfile import ZipFile

import pytest

from ews.operations import users
from ews.operations.backup import back_up
from ews.web.app import create_app
from tests.web.conftest import PASSWORD, Site, Visitor

# A supervisor's own translation, so that these tests do not rest on the wording that ships.
GERMAN = """
msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\\n"

msgid "Your account"
msgstr "Ihr Konto"

msgid "Your language is saved."
msgstr "Ihre Sprache ist gespeichert."

msgid "No token {number} is in use."
msgstr "Token {number} gibt es nicht."

msgid "This is a fault in ews. The server's log has the cause."
msgstr "Ein Fehler in ews."
"""


@pytest.fixture
def german(sqlite_workspace):
    sqlite_workspace.languages.mkdir(exist_ok=True)
    (sqlite_workspace.languages / "de.po").write_text(GERMAN, "utf-8")
    return sqlite_workspace.languages / "de.po"


def language_of(page):
    return re.search(r'<html lang="(.*?)"', page.text)[1]


def test_a_session_and_its_open_forms_outlast_a_restart_and_still_expire(workspace):
    before = Site(workspace).visitor("viewer")
    token = re.search(r'name="csrf_token"[^>]* value="(.*?)"', before.get("/account").text)[1]

    after = Visitor(create_app(workspace), cookies=dict(before.cookies))

    assert after.is_signed_in
    assert after.post("/account/language", data={"csrf_token": token}).status_code == 303
    workspace.clock.set("2025-01-15T13:00")
    assert not Visitor(create_app(workspace), cookies=dict(before.cookies)).is_signed_in


def test_a_session_is_stored_as_a_hash_and_is_in_no_backup(empty_site):
    workspace = empty_site.workspace
    users.add_user(workspace, "maria", "viewer", PASSWORD)
    maria = users.find_user(workspace, "maria")
    key = empty_site.app.state.sessions.begin(maria)

    stored = b"".join(file.read_bytes() for file in workspace.root.glob("sessions.db*"))
    assert users.hash_secret(key).encode() in stored
    assert key.encode() not in stored
    assert maria.password_hash.encode() not in stored
    assert (workspace.root / "sessions.db").stat().st_mode & 0o077 == 0
    with ZipFile(back_up(workspace)) as backup:
        assert [name for name in backup.namelist() if "session" in name] == []


def test_a_new_password_lifts_a_lockout(empty_site):
    users.add_user(empty_site.workspace, "maria", "viewer", PASSWORD)
    visitor = empty_site.visitor()
    assert [visitor.sign_in("maria", "a guess").status_code for _ in range(6)][-1] == 429

    users.set_password(empty_site.workspace, "maria", "a different password")

    assert visitor.sign_in("maria", "a different password").status_code == 303


def test_a_name_that_nobody_has_is_locked_out_like_any_other(empty_site):
    visitor = empty_site.visitor()
    assert [visitor.sign_in("nobody").status_code for _ in range(6)] == [401] * 5 + [429]


def test_people_see_and_revoke_their_own_tokens_and_no_others(empty_site):
    viewer, examiner = empty_site.visitor("viewer"), empty_site.visitor("examiner")
    users.issue_token(empty_site.workspace, "viewer", label="A dashboard", days=5)

    assert "A dashboard" in viewer.get("/account").text
    assert "A dashboard" not in examiner.get("/account").text
    listed = viewer.get("/api/v1/account/tokens").json()["items"]
    assert [token["token_id"] for token in listed] == [1, 3]
    assert examiner.submit("/account/tokens/3/revoke").status_code == 404
    assert examiner.post("/api/v1/account/tokens/3/revoke").status_code == 404

    assert viewer.submit("/account/tokens/3/revoke").status_code == 303
    assert viewer.post("/api/v1/account/tokens/1/revoke").status_code == 204
    assert viewer.get("/api/v1/alerts").status_code == 401
    assert [row["name"] for row in users.list_tokens(empty_site.workspace).records()] == [
        "examiner"
    ]


def test_too_large_a_request_gets_json_from_the_api_and_a_page_elsewhere(empty_site):
    examiner, large = empty_site.visitor("examiner"), b'{"note": "%s"}' % (b"x" * 140_000)
    for body in (large, iter([large[:70_000], large[70_000:]])):
        answer = examiner.post("/api/v1/alerts/1/note", content=body)
        assert answer.status_code == 413
        assert answer.json() == {"detail": "The request is larger than the limit of 128 KiB."}

    page = empty_site.visitor().sign_in("maria", "x" * 140_000)
    assert (page.status_code, page.headers["content-type"]) == (413, "text/html; charset=utf-8")
    assert "Content-Security-Policy" in page.headers


def test_each_user_reads_pages_and_errors_in_their_own_language(empty_site, german):
    viewer, examiner = empty_site.visitor("viewer"), empty_site.visitor("examiner")
    assert ">Deutsch</option>" in viewer.get("/account").text

    viewer.submit("/account/language", language="de")

    page = viewer.get("/account")
    assert "Ihr Konto" in page.text
    assert "Ihre Sprache ist gespeichert." in page.text
    assert [language_of(each) for each in (page, viewer.get("/nowhere"))] == ["de", "de"]
    assert "Token 9 gibt es nicht." in viewer.submit("/account/tokens/9/revoke").text
    assert language_of(viewer.get("/login")) == language_of(examiner.get("/account")) == "en"
    answer = viewer.post("/api/v1/account/tokens/9/revoke")
    assert answer.json() == {"detail": "No token 9 is in use."}


def test_the_workspaces_language_holds_until_a_user_chooses_another(sqlite_workspace, german):
    settings = sqlite_workspace.settings.model_copy(update={"language": "de"})
    site = Site(replace(sqlite_workspace, settings=settings))
    viewer = site.visitor("viewer")
    assert [language_of(viewer.get(each)) for each in ("/login", "/account")] == ["de", "de"]

    viewer.submit("/account/language", language="en")

    assert [language_of(viewer.get(each)) for each in ("/login", "/account")] == ["de", "en"]
    assert viewer.submit("/account/language", language="../de").status_code == 400


def test_even_the_page_for_a_fault_is_in_the_readers_language(empty_site, german):
    viewer = empty_site.visitor("viewer")
    viewer.submit("/account/language", language="de")
    empty_site.app.get("/fault")(lambda: 1 / 0)
    tolerant = Visitor(empty_site.app, cookies=dict(viewer.cookies), raise_server_exceptions=False)
    assert "Ein Fehler in ews." in tolerant.get("/fault").text


def test_a_broken_translation_locks_nobody_out(empty_site, german, caplog):
    viewer = empty_site.visitor("viewer")
    viewer.submit("/account/language", language="de")
    german.write_text(GERMAN.replace("Token {number}", "Token {numer}"), "utf-8")

    assert language_of(viewer.get("/account")) == "de"
    assert "de.po" in caplog.text


def test_a_broken_correction_is_trouble_and_leaves_the_translation_that_ships(empty_site, german):
    german.with_name("es.po").write_text(GERMAN.replace("Token {number}", "{numer}"), "utf-8")
    viewer = empty_site.visitor("viewer")
    viewer.submit("/account/language", language="es")

    assert language_of(viewer.get("/account")) == "es"
    problems = viewer.get("/api/v1/status").json()["problems"]
    assert any("languages/es.po, line" in each for each in problems)


def test_no_word_keeps_the_language_of_a_pages_first_reader(empty_site):
    viewer = empty_site.visitor("viewer")
    for code, word in (("ru", ">Критический<"), ("en", ">Critical<")):
        viewer.submit("/account/language", language=code)
        assert word in viewer.get("/watchlist").text


def test_a_command_in_a_message_is_set_as_code(empty_site):
    page = empty_site.visitor("viewer").get("/trouble").text
    assert ("<code>ews run</code>" in page, "`" in page) == (True, False)


def test_an_admin_manages_users_and_tokens_by_the_api_and_sees_no_hash(empty_site):
    admin, api = empty_site.visitor("admin"), "/api/v1"
    added = admin.post(f"{api}/users", json={"name": "Olena", "password": PASSWORD})
    assert added.json() == {"name": "olena", "role": "viewer", "added_on": "2025-01-15"}
    admin.post(f"{api}/users/olena/role", json={"role": "analyst"})
    admin.post(f"{api}/users/olena/password", json={"password": "a different password"})
    issued = admin.post(f"{api}/tokens", json={"name": "olena", "label": "Dashboard"}).json()
    olena = Visitor(empty_site.app, headers={"Authorization": f"Bearer {issued['secret']}"})

    assert olena.sign_in("olena", "a different password").status_code == 303
    assert olena.get(f"{api}/account").json()["role"] == "analyst"
    for listing in ("users", "tokens"):
        assert olena.get(f"{api}/{listing}").status_code == 403
        assert not re.search("argon|hash|ews_", admin.get(f"{api}/{listing}").text)
    assert admin.delete(f"{api}/users/admin").status_code == 400
    assert admin.delete(f"{api}/users/olena").status_code == 204
    assert olena.get(f"{api}/account").status_code == 401


def test_a_user_changes_their_own_language_and_password_by_the_api(empty_site):
    viewer, new = empty_site.visitor("viewer"), {"password": "a different password"}

    viewer.post("/api/v1/account/language", json={"language": "es"})
    assert language_of(viewer.get("/account")) == "es"
    for current, status in (("a guess", 400), (PASSWORD, 204)):
        answer = viewer.post("/api/v1/account/password", json=new | {"current": current})
        assert answer.status_code == status
    assert not viewer.is_signed_in
