import re

import pytest
import sqlalchemy as sa
from fastapi.routing import iter_route_contexts

from ews.operations import users
from ews.store.tables import metadata
from tests.web.conftest import PASSWORD, Site, Visitor, configured, one_database

PUBLIC = {"/login", "/logout", "/static/{name:path}", "/openapi.json"}
BLANKS = {"bank_id": "B05", "format": "csv", "name": "someone"}
# Enough to fill in any form, so that only a guard can be what refuses it.
FORMS = {
    "/alerts": {"bank": "B10", "reason": "A tip-off"},
    "assign": {"to": "someone"},
    "note": {"note": "Seen"},
    "snooze": {"until": "2030-01-01"},
    "close": {"reason": "Recapitalised"},
    "/users": {"name": "intruder", "role": "admin", "password": PASSWORD},
    "role": {"role": "admin"},
    "/password": {"password": "another long password"},
    "/tokens": {"name": "someone", "days": "1"},
}


def every_route(app):
    """Yield the method, pattern, a real address and a valid form of all that the app serves."""
    for route in iter_route_contexts(app.routes):
        address = re.sub(r"{(\w+).*?}", lambda blank: BLANKS.get(blank[1], "1"), route.path)
        form = next((fields for end, fields in FORMS.items() if address.endswith(end)), {})
        for method in route.methods - {"HEAD"}:
            yield method, route.path, address, form


def send(visitor, method, address, form):
    if method == "GET":
        return visitor.get(address)
    if address.startswith("/api/"):
        return visitor.request(method, address, json=form)
    return visitor.submit(address, **form)


def everything_stored(workspace):
    with workspace.database.reading() as connection:
        return {t.name: connection.execute(sa.select(t)).all() for t in metadata.sorted_tables}


@one_database
def test_without_login_no_route_gives_bank_data_or_changes_anything(site):
    stranger, before = site.visitor(), everything_stored(site.workspace)
    routes = list(every_route(site.app))
    assert len(routes) > 50
    for method, pattern, address, form in routes:
        answer = send(stranger, method, address, form)
        assert "Harbour" not in answer.text, address
        if pattern.startswith("/api/"):
            assert answer.status_code == 401, address
        elif pattern not in PUBLIC:
            assert answer.headers["location"].startswith("/login"), address
    assert everything_stored(site.workspace) == before


@one_database
def test_a_viewer_can_change_nothing(site):
    viewer = site.visitor("viewer")
    users.add_user(site.workspace, "someone", "examiner", PASSWORD)
    before = everything_stored(site.workspace)
    own_business = ("/login", "/logout", "/account/", "/api/v1/account/")
    for method, pattern, address, form in every_route(site.app):
        if method != "GET" and not pattern.startswith(own_business):
            answer = send(viewer, method, address, form)
            assert (answer.status_code, "needs the role" in answer.text) == (403, True), address
        elif method == "GET" and not pattern.endswith(".pdf"):
            viewer.get(address)
    assert everything_stored(site.workspace) == before
    assert "Acknowledge" not in viewer.get("/banks/B05").text


@one_database
def test_every_form_is_refused_without_the_token_of_this_session(site):
    admin, before = site.visitor("admin"), everything_stored(site.workspace)
    anothers = re.search(r'value="(##\w+)"', site.visitor().get("/login").text)[1]
    for method, _, address, form in every_route(site.app):
        if method == "POST" and not address.startswith("/api/"):
            for token in ({}, {"csrf_token": anothers}):
                assert admin.post(address, data=form | token).status_code == 403, address
    assert everything_stored(site.workspace) == before


def test_only_an_admin_manages_users(empty_site):
    examiner, admin = empty_site.visitor("examiner"), empty_site.visitor("admin")
    assert examiner.get("/users").status_code == 403
    assert examiner.submit("/users/examiner/role", role="admin").status_code == 403

    admin.submit("/users", name="Olena", role="viewer", password=PASSWORD)
    admin.submit("/users/olena/role", role="examiner")
    admin.submit("/users/olena/password", password="a different password")
    admin.submit("/users/examiner/remove")

    workspace = empty_site.workspace
    assert users.user_with_password(workspace, "olena", "a different password").role == "examiner"
    assert users.find_user(workspace, "examiner") is None
    assert admin.submit("/users/admin/remove").status_code == 400


def test_a_token_issued_in_the_browser_is_shown_once_and_works_until_revoked(empty_site):
    admin = empty_site.visitor("admin")
    secret = re.search(r"ews_[\w-]+", admin.submit("/tokens", name="admin", days=7).text)[0]
    program = Visitor(empty_site.app, headers={"Authorization": f"Bearer {secret}"})
    assert secret not in admin.get("/users").text
    assert program.get("/api/v1/alerts").status_code == 200
    admin.submit("/tokens/2/revoke")
    assert program.get("/api/v1/alerts").status_code == 401
    empty_site.workspace.clock.set("2025-01-14")
    assert program.get("/api/v1/alerts").status_code == 401


def test_a_session_does_not_open_the_api_nor_a_token_the_pages(empty_site):
    viewer = empty_site.visitor("viewer")
    token = viewer.headers.pop("Authorization")
    assert viewer.get("/api/v1/alerts").status_code == 401
    assert not Visitor(empty_site.app, headers={"Authorization": token}).is_signed_in


@pytest.mark.parametrize(
    "end",
    [
        lambda workspace: users.set_password(workspace, "viewer", PASSWORD),
        lambda workspace: users.remove_user(workspace, "viewer"),
        lambda workspace: workspace.clock.set("2025-01-15T13:00"),
        lambda workspace: workspace.clock.set("2024-01-15"),
    ],
    ids=["a new password", "removal", "an idle hour", "a clock that is put right"],
)
def test_a_session_is_ended_by(empty_site, end):
    viewer = empty_site.visitor("viewer")
    assert viewer.is_signed_in
    end(empty_site.workspace)
    assert not viewer.is_signed_in


def test_a_session_in_constant_use_still_expires(sqlite_workspace):
    viewer = Site(configured(sqlite_workspace, web={"session_hours": 1})).visitor("viewer")
    sqlite_workspace.clock.set("2025-01-15T12:59")
    assert viewer.is_signed_in
    sqlite_workspace.clock.set("2025-01-15T13:00")
    assert not viewer.is_signed_in


def test_a_copy_of_the_cookie_is_useless_after_signing_out(empty_site):
    viewer = empty_site.visitor("viewer")
    copy = Visitor(empty_site.app, cookies=dict(viewer.cookies))
    assert copy.is_signed_in
    viewer.submit("/logout")
    assert not copy.is_signed_in


def test_a_lowered_role_binds_the_session_and_the_token_at_once(empty_site):
    admin = empty_site.visitor("admin")
    users.set_role(empty_site.workspace, "admin", "viewer")
    assert admin.get("/users").status_code == 403
    assert admin.post("/api/v1/alerts/1/acknowledge").status_code == 403


def test_changing_ones_own_password_needs_the_current_one(empty_site):
    viewer, new = empty_site.visitor("viewer"), {"password": "x" * 12, "again": "x" * 12}
    assert viewer.submit("/account/password", current="a guess", **new).status_code == 400
    assert viewer.submit("/account/password", current=PASSWORD, **new).status_code == 303
    assert not viewer.is_signed_in
    assert viewer.sign_in("viewer", "x" * 12).status_code == 303


def test_after_five_wrong_passwords_even_the_right_one_must_wait(empty_site):
    for name in ("maria", "olena"):
        users.add_user(empty_site.workspace, name, "viewer", PASSWORD)
    visitor = empty_site.visitor()
    assert [visitor.sign_in("Maria", "a guess").status_code for _ in range(5)] == [401] * 5
    refused = empty_site.visitor().sign_in("maria")
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "300")
    assert visitor.sign_in("olena").status_code == 303


def test_login_leads_back_to_the_page_asked_for_and_never_to_another_site(empty_site):
    viewer, wanted = empty_site.visitor("viewer"), "/banks?search=%D0%B1+x"
    login = empty_site.visitor().get(wanted, follow_redirects=True)
    assert f'name="next" value="{wanted}"' in login.text
    assert viewer.sign_in("viewer", next=wanted).headers["location"] == wanted
    for elsewhere in ("//example.org", "https://example.org", "/\\example.org", "/\t/example.org"):
        assert viewer.sign_in("viewer", next=elsewhere).headers["location"] == "/"


def test_behind_a_tls_proxy_the_cookie_travels_by_tls_only(sqlite_workspace):
    site = Site(configured(sqlite_workspace, web={"public_url": "https://ews.example.org"}))
    cookie = site.visitor().get("/login").headers["set-cookie"]
    assert {"httponly", "samesite=lax", "secure"} <= set(cookie.split("; "))


def test_no_answer_may_be_cached_framed_or_run_a_script(empty_site):
    viewer = empty_site.visitor("viewer")
    for address in ("/", "/watchlist.csv", "/api/v1/alerts", "/nowhere"):
        headers = viewer.get(address).headers
        assert headers["cache-control"] == "no-store"
        assert headers["content-security-policy"].startswith("default-src 'none';")
        assert "frame-ancestors 'none'" in headers["content-security-policy"]
        assert "script-src" not in headers["content-security-policy"]


def test_only_styles_fonts_and_icons_are_served_as_files(empty_site):
    stranger = empty_site.visitor()
    assert stranger.get("/static/ews.css").status_code == 200
    for name in ("web/login.html", "%2e%2e/ews.toml", "%2e%2e%2fews.db", "a%00.css"):
        assert stranger.get(f"/static/{name}").status_code == 404
