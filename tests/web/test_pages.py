import csv
import html
import io
import re
from datetime import date

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader

from ews.library import Supervision
from ews.operations import reports, users
from ews.operations.backtest import backtest
from ews.operations.ingest import ingest
from ews.operations.loads import list_loads, withdraw_load
from ews.operations.nightly import run_night
from ews.operations.trouble import standing_trouble
from ews.simulation.sector import simulate_sector
from ews.web.inputs import AlertQuery
from tests.web.conftest import FORMULA, PASSWORD, SCRIPT, Site, Visitor, one_database

SECTIONS = ("/", "/watchlist", "/banks", "/reports", "/runs", "/set-aside", "/models", "/users")


def banks_on(page):
    assert page.status_code == 200, page.text
    return re.findall(r'class="bank typed" href="/banks/(\w+)', page.text)


def link(page, words):
    return html.unescape(re.search(rf'href="([^"]*)">{words}</a>', page.text)[1])


def test_every_page_opens_before_the_first_run(empty_site):
    admin = empty_site.visitor("admin")
    assert [admin.get(address).status_code for address in SECTIONS] == [200] * len(SECTIONS)
    assert "No run has scored the banks yet" in admin.get("/").text


@one_database
def test_every_page_opens_once_every_file_is_withdrawn(site):
    for load in list_loads(site.workspace).records():
        withdraw_load(site.workspace, load["load_id"], reason="Test returns", by="ana")
    run_night(site.workspace, reports=False)

    admin = site.visitor("admin")
    assert {admin.get(address).status_code for address in (*SECTIONS, "/banks/B05")} == {200}
    assert banks_on(admin.get("/watchlist")) == []


def test_signing_in_and_reading_never_wait_for_a_run(site):
    users.add_user(site.workspace, "maria", "admin", PASSWORD)
    visitor, database = site.visitor(), site.workspace.database
    with database.run_lock(), database.writing():
        visitor.sign_in("maria")
        for address in (*SECTIONS, "/banks/B05", "/banks/B05?as_of=2024-07-01"):
            assert visitor.get(address).status_code == 200, address


@one_database
def test_the_watch_list_is_filtered_sorted_paged_and_exported_by_its_address(site):
    viewer = site.visitor("viewer")
    critical = "/watchlist?severity=critical&kind=&order=bank&reverse=true"
    assert banks_on(viewer.get(critical))[0] == "B05"
    assert banks_on(viewer.get(f"{critical}&as_of=2024-07-01")) == ["B05"]
    assert banks_on(viewer.get("/watchlist?bank=harb")) == ["B05"]
    assert "No bank has" in viewer.get("/watchlist?bank=nonesuch").text

    first = viewer.get(f"{critical}&limit=2")
    second = viewer.get(link(first, "Next"))
    assert banks_on(first) + banks_on(second) == banks_on(viewer.get(critical))
    assert "Next" not in second.text
    assert banks_on(viewer.get(link(second, "Previous"))) == banks_on(first)
    exported = csv.DictReader(
        io.StringIO(viewer.get(link(second, "Export CSV")).content.decode("utf-8-sig"))
    )
    assert [row["bank_id"] for row in exported] == banks_on(viewer.get(critical))


@one_database
def test_a_sound_bank_is_found_by_part_of_its_name_in_any_case(site):
    viewer = site.visitor("viewer")
    assert banks_on(viewer.get("/banks?search=НАДІЯ")) == ["B08"]
    assert "Банк Надія" in viewer.get("/banks/B08").text
    assert "Row 2" in viewer.get("/set-aside").text


@one_database
def test_an_examiner_works_an_alert_and_the_past_stays_as_it_was(site):
    examiner, alert = site.visitor("examiner"), f"/alerts/{site.alert_on('B05')}"
    earlier = examiner.get("/banks/B05?as_of=2024-07-01").text

    examiner.submit(f"{alert}/assign", to="Olena")
    examiner.submit(f"{alert}/snooze", until="2024-10-01", note="")
    assert "Snoozed until 1 October 2024" in examiner.get("/banks/B05").text
    examiner.submit(f"{alert}/close", reason="Recapitalised", review_on="")
    examiner.submit("/alerts", bank="B05", reason="A tip-off", severity="high")

    now = examiner.get(alert, follow_redirects=True).text
    for entry in ("<td>examiner</td>", "Assigned to Olena", "Recapitalised", "A tip-off"):
        assert entry in now
    assert examiner.get("/banks/B05?as_of=2024-07-01").text == earlier
    assert "Acknowledge" not in earlier


@one_database
def test_a_closed_alert_takes_a_note_and_nothing_else(site):
    examiner, alert = site.visitor("examiner"), f"/alerts/{site.alert_on('B05')}"
    examiner.submit(f"{alert}/close", reason="Recapitalised")
    examiner.submit(f"{alert}/note", note="Filed away")

    page = examiner.get("/banks/B05").text

    assert re.findall(rf'action="{alert}/(\w+)"', page) == ["note"]
    assert "Filed away" in page


@one_database
def test_names_and_notes_stay_text_in_pages_csv_and_excel(site):
    admin, alert = site.visitor("admin"), f"/alerts/{site.alert_on('B06')}"
    admin.submit(f"{alert}/note", note=f"Note {SCRIPT}")
    admin.submit(f"{alert}/assign", to=f'">{SCRIPT}')
    admin.submit("/tokens", name="admin", days=1, label=SCRIPT)

    echoes = (f'/banks?search=">{SCRIPT}', f"/watchlist?kind={SCRIPT}", f"/login?next={SCRIPT}")
    for address in ("/", "/watchlist", "/banks", "/banks/B06", "/users", *echoes):
        page = admin.get(address).text
        assert ("<script" in page, html.escape(SCRIPT) in page) == (False, True), address
    assert f"Note {html.escape(SCRIPT)}" in admin.get("/banks/B06").text

    (row,) = csv.DictReader(io.StringIO(admin.get("/watchlist.csv?bank=B07").text))
    assert row["bank_name"] == f"'{FORMULA}"
    workbook = openpyxl.load_workbook(io.BytesIO(admin.get("/watchlist.xlsx?bank=B07").content))
    assert (workbook.active["B2"].value, workbook.active["B2"].data_type) == (FORMULA, "s")


def test_a_mistake_gets_a_page_that_names_it(site):
    examiner = site.visitor("examiner")
    for address, status, words in [
        ("/watchlist?severty=high", 422, "Did you mean severity?"),
        ("/watchlist?as_of=yesterday", 422, "as_of"),
        ("/watchlist?as_of=0001-01-01&untouched_days=9", 422, "as_of"),
        ("/watchlist?limit=1001", 422, "1000"),
        ("/watchlist?kind=unsond", 400, "Did you mean unsound?"),
        ("/watchlist?assignee=%00", 422, "assignee"),
        ("/banks/B99", 404, "No bank has the id"),
        ("/banks/%00", 422, "bank_id"),
        ("/banks/B05?as_of=2001-01-01", 200, "No run has scored"),
        (f"/alerts/{10**30}", 422, "alert_id"),
        ("/alerts/999", 404, "no alert 999"),
        ("/reports/999", 404, "999"),
        ("/models/999", 404, "no model 999"),
        ("/docs", 404, "nothing at this address"),
    ]:
        page = examiner.get(address)
        assert (page.status_code, words in page.text) == (status, True), address
    assert "must be after today" in examiner.submit("/alerts/1/snooze", until="2020-01-01").text


def test_whatever_is_typed_into_a_filter_gets_an_answer_or_a_refusal(site):
    viewer = site.visitor("viewer")
    typed = st.text(max_size=20) | st.dates().map(str) | st.integers().map(str)

    @settings(max_examples=60, derandomize=True, deadline=None, database=None)
    @given(st.dictionaries(st.sampled_from(list(AlertQuery.model_fields)), typed, max_size=2))
    def check(filters):
        assert viewer.get("/watchlist", params=filters).status_code in (200, 400, 422)

    check()


@one_database
def test_a_bank_whose_id_looks_like_a_path_has_a_page(site, tmp_path):
    (tmp_path / "odd.csv").write_text("bank_id,period,total_assets\n12/3 ?#%,2024-06-30,5")
    ingest(site.workspace, [tmp_path / "odd.csv"])
    examiner = site.visitor("examiner")
    page = examiner.submit("/alerts", bank="12/3 ?#%", reason="A tip-off").headers["location"]
    assert "A tip-off" in examiner.get(page).text


@one_database
def test_an_issued_report_is_listed_and_downloaded(site):
    reports.report_on_banks(site.workspace, ["B05"])
    viewer = site.visitor("viewer")
    assert banks_on(viewer.get("/reports?kind=bank")) == ["B05"]
    assert viewer.get("/api/v1/reports").json()["items"][0]["bank_id"] == "B05"
    pdf = viewer.get("/reports/1")
    assert pdf.headers["content-type"] == "application/pdf"
    assert "Harbour Bank" in PdfReader(io.BytesIO(pdf.content)).pages[0].extract_text()


def test_a_broken_template_shows_no_traceback(sqlite_workspace):
    (sqlite_workspace.templates / "web").mkdir(parents=True)
    (sqlite_workspace.templates / "web/login.html").write_text("{{ nonesuch }}")
    page = Visitor(Site(sqlite_workspace).app, raise_server_exceptions=False).get("/login")
    assert (page.status_code, "Something went wrong" in page.text) == (500, True)
    assert "nonesuch" not in page.text


@pytest.mark.parametrize("broken", ["login", "layout"])
def test_a_broken_page_names_its_template_and_line(sqlite_workspace, broken, caplog):
    (sqlite_workspace.templates / "web").mkdir(parents=True)
    (sqlite_workspace.templates / f"web/{broken}.html").write_text("\n{{ 1 / 0 }}")

    page = Visitor(Site(sqlite_workspace).app).get("/login")

    assert page.status_code == 500
    assert f"The template web/{broken}.html, line 2, cannot be filled" in page.text
    assert "Content-Security-Policy" in page.headers
    assert "division by zero" in caplog.text


def test_the_model_pages_show_the_stored_cutoffs_and_backtest(sqlite_workspace, tmp_path):
    ingest(sqlite_workspace, simulate_sector(date(2024, 9, 30)).write(tmp_path / "simulated"))
    run_night(sqlite_workspace, reports=False)
    backtest(sqlite_workspace, 2023, 2023)
    viewer = Site(sqlite_workspace).visitor("viewer")

    assert viewer.get("/api/v1/models").json()["items"][0]["status"] == "active"
    cutoff = viewer.get("/api/v1/models/1").json()["cutoffs"]["logit"]
    assert f"above {cutoff:.4f}" in viewer.get("/models/1").text
    assert "over 2023–2023" in viewer.get("/models").text
    riskiest = banks_on(viewer.get("/banks"))[0]
    assert f"above {cutoff:.4f}" in viewer.get(f"/banks/{riskiest}").text


@one_database
def test_trouble_stands_on_the_overview_until_an_examiner_dismisses_it(site):
    viewer, examiner = site.visitor("viewer"), site.visitor("examiner")
    [entry] = standing_trouble(site.workspace)
    form = {"trouble_id": entry.trouble.trouble_id, "reason": "A stray row"}
    assert all("1 row is set aside" in viewer.get(each).text for each in ("/", "/trouble"))
    assert viewer.submit("/trouble/dismiss", **form).status_code == 403

    assert examiner.submit("/trouble/dismiss", **form).status_code == 303

    assert not any("1 row is set aside" in viewer.get(each).text for each in ("/", "/trouble"))


@pytest.mark.parametrize("mistake", ["/banks/nobody?", "/watchlist?limit=x&", "/nowhere?"])
def test_an_error_page_goes_on_looking_back(empty_site, mistake):
    viewer = empty_site.visitor("viewer")

    assert '<a href="/?as_of=2024-06-01">overview' in viewer.get(f"{mistake}as_of=2024-06-01").text
    assert '<a href="/">overview' in viewer.get(f"{mistake}as_of=June").text


@one_database
def test_a_bank_on_alert_whose_filings_are_withdrawn_says_that_it_is_not_live(site, tmp_path):
    ews, examiner = Supervision(site.workspace), site.visitor("examiner")
    (tmp_path / "z.csv").write_text("bank_id,period,total_assets,total_equity\nZ,2024-06-30,90,-5")
    ews.ingest(tmp_path / "z.csv")
    ews.run(reports=False)
    ews.open_alert("Z", "A tip-off", by="ana")
    assert "No longer among" not in examiner.get("/banks/Z").text

    ews.withdraw_load(ews.loads()["load_id"][0], "A test return", by="ana")
    ews.run(reports=False)

    assert "No longer among the live banks." in examiner.get("/banks/Z").text


def test_a_mistake_in_a_stress_test_is_named_as_on_the_form(empty_site):
    viewer = empty_site.visitor("viewer")

    page = viewer.get("/stress?capital_injection=much&loan_losses.gross_loans=7").text

    assert "New capital, thousands: give an amount that is not negative." in page
    assert "Written off: gross loans: give a share" in page
