import io
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import openpyxl
from pypdf import PdfReader

from ews.library import Supervision
from ews.operations.filings import list_filings
from ews.operations.loads import not_filed
from ews.operations.status import recent_runs, status
from ews.operations.workspace import open_workspace
from ews.store import runs
from tests.operation.conftest import BANKS, SmallSector
from tests.web.analyst import quarter, settled
from tests.web.conftest import Site, one_database

UNBALANCED = "bank_id,period,total_assets,total_liabilities,total_equity\n" + "\n".join(
    f"{bank},2024-09-30,1000,800,100" for bank in ("B01", "B02", "B03")
)


def test_rows_are_accepted_and_dismissed_with_a_reason_on_record(site, tmp_path):
    site.workspace.clock.set("2024-11-01")
    SmallSector(site.workspace, tmp_path).load(UNBALANCED)
    analyst = site.visitor("analyst")
    assert "Total liabilities</dt><dd>800" in analyst.get("/set-aside").text
    assert "Choose the rows" in analyst.submit("/set-aside/accept", reason="None").text
    assert analyst.submit("/set-aside/accept", ids=[1, 2], reason="Both").status_code == 400

    analyst.submit("/set-aside/accept", ids=[2], reason="Confirmed by the bank")
    rest = analyst.post("/api/v1/set-aside/dismiss", json={"file": "1.csv", "reason": "Drafts"})

    assert rest.json() == {"rows": 2}
    assert list_filings(site.workspace, "2024-09-30")["bank_id"].tolist() == ["B01"]
    rows = analyst.get("/api/v1/set-aside?status=all&file=1.csv").json()["items"]
    assert [(row["bank_id"], row["status"], row["closed_by"]) for row in rows] == [
        ("B03", "dismissed", "analyst"),
        ("B02", "dismissed", "analyst"),
        ("B01", "accepted", "analyst"),
    ]
    assert "Confirmed by the bank" in analyst.get("/set-aside?status=accepted").text
    assert "Start a run" in analyst.get("/set-aside").text
    assert "Accept the chosen" not in site.visitor("examiner").get("/set-aside").text


def test_who_has_not_filed_is_known_before_most_banks_have_and_without_a_run(workspace, tmp_path):
    sector = SmallSector(workspace, tmp_path)
    workspace.clock.set("2024-07-10")
    sector.file("2023-12-31")
    sector.file("2024-03-31", without=["B04", "B05"])
    sector.file("2024-06-30", without=BANKS[1:])
    sector.load("bank_id,period,total_assets\nB02,2024-06-30,many")
    sector.load("bank_id,bank_name,examiner\nB99,Newly Licensed,maria\nB01,Bank B01,maria")
    sector.load("bank_id,date,event\nB05,2024-02-01,failure")

    missing = {each.bank_id: (each.status, each.period) for each in not_filed(workspace)}

    assert missing == {
        "B04": ("late", date(2024, 3, 31)),
        "B02": ("set aside", date(2024, 6, 30)),
        "B99": ("never filed", None),
        **dict.fromkeys(["B03", *BANKS[5:]], ("not yet due", date(2024, 6, 30))),
    }
    viewer = Site(workspace).visitor("viewer")
    (late,) = viewer.get("/api/v1/not-filed?status=late").json()["items"]
    days = (date(2024, 7, 10) - date.fromisoformat(late["due_on"])).days
    assert f"{days} days late" in viewer.get("/not-filed").text
    assert viewer.get("/not-filed?status=not+yet+due").text.count('class="bank typed"') == 16
    of_june = viewer.get("/api/v1/not-filed?period=2024-06-30").json()["items"]
    assert {each["bank_id"] for each in of_june} == set(missing) - {"B99"}


def test_a_register_alone_shows_every_bank_as_yet_to_file(sqlite_workspace, tmp_path):
    assert not_filed(sqlite_workspace) == []
    SmallSector(sqlite_workspace, tmp_path).load("bank_id,bank_name,examiner\nA,Alpha,maria")
    assert [(e.bank_name, e.status) for e in not_filed(sqlite_workspace)] == [
        ("Alpha", "never filed")
    ]


def test_a_missing_weekly_return_is_listed_by_its_name(sqlite_workspace, tmp_path):
    (sqlite_workspace.root / "ews.toml").write_text(
        '[returns.liquidity]\nfrequency = "weekly"\ndue_days = 2'
    )
    workspace = open_workspace(sqlite_workspace.root, clock=sqlite_workspace.clock)
    workspace.clock.set("2024-04-16")
    sector = SmallSector(workspace, tmp_path)
    sector.file("2024-03-31")
    rows = ("B01,2024-04-05", "B02,2024-04-05", "B01,2024-04-12")
    sector.load("bank_id,period,return,cash\n" + "\n".join(f"{row},liquidity,5" for row in rows))

    (missing,) = not_filed(workspace)

    assert (missing.bank_id, missing.return_name, missing.status) == ("B02", "liquidity", "late")
    assert (missing.period, missing.due_on) == (date(2024, 4, 12), date(2024, 4, 14))


def test_a_run_is_running_only_while_its_process_holds_the_lock(workspace):
    viewer = Site(workspace).visitor("viewer")
    with workspace.database.run_lock():
        with workspace.database.writing() as connection:
            runs.start_run(connection, workspace.today(), workspace.now())
        assert viewer.get("/api/v1/runs").json()["items"][0]["status"] == "running"

    with ThreadPoolExecutor(4) as readers:
        seen = set(readers.map(lambda _: recent_runs(workspace, 1)[0].status, range(40)))

    assert seen == {"interrupted"}
    assert viewer.get("/api/v1/runs").json()["items"][0]["status"] == "interrupted"
    assert "Running" not in viewer.get("/runs").text
    assert Supervision(workspace).runs()["status"].tolist() == ["interrupted"]


def test_asking_whether_a_run_is_going_never_keeps_one_from_starting(workspace):
    database = workspace.database
    with ThreadPoolExecutor(2) as readers:
        asking = [readers.submit(database.is_run_locked) for _ in range(200)]
        while not asking[-1].done():
            with database.run_lock():
                assert database.is_run_locked()


@one_database
def test_a_run_by_request_is_as_of_today_and_one_that_cannot_begin_says_why(site):
    analyst = site.visitor("analyst")
    assert analyst.post("/api/v1/runs", json={"as_of": "2024-01-01"}).status_code == 422
    with site.workspace.database.run_lock():
        assert "Another run" in analyst.post("/api/v1/runs").json()["detail"]

    site.workspace.clock.set("2024-08-15")
    analyst.sign_in("analyst")
    assert analyst.post("/api/v1/runs").status_code == 202
    assert analyst.get("/runs").headers["refresh"] == "2"

    task = settled(analyst, "/runs/requested")
    assert (task["status"], task["error"][:17]) == ("failed", "Runs move forward")
    assert "did not begin" in analyst.get("/runs").text


def test_a_new_workspace_leads_to_each_next_step(empty_site, tmp_path):
    admin, workspace = empty_site.visitor("admin"), empty_site.workspace
    sector = SmallSector(workspace, tmp_path)
    assert 'href="/loads">Upload files' in admin.get("/").text
    sector.file("2024-09-30")
    assert "Start a run" in admin.get("/").text
    sector.run("2025-01-15")
    assert status(workspace).next_step is None


@one_database
def test_the_monthly_report_is_made_on_request_and_issued_by_an_analyst(site):
    viewer, analyst = site.visitor("viewer"), site.visitor("analyst")
    assert viewer.get("/reports").text.count('<option value="2024-0') == 4

    pdf = viewer.get("/reports/monthly.pdf?month=2024-06&examiner=")
    workbook = viewer.get("/api/v1/reports/monthly.xlsx?language=en")

    assert "June 2024" in PdfReader(io.BytesIO(pdf.content)).pages[0].extract_text()
    assert openpyxl.load_workbook(io.BytesIO(workbook.content)).sheetnames
    assert viewer.get("/api/v1/reports").json()["items"] == []
    assert viewer.get("/reports/monthly.pdf?month=2024-13").status_code == 422
    assert viewer.get("/api/v1/reports/monthly.pdf?language=tlh").status_code == 400
    analyst.submit("/reports/monthly", month="2024-06")
    issued = viewer.get("/api/v1/reports").json()["items"]
    assert {each["kind"] for each in issued} == {"monthly", "workbook"}


def test_the_library_does_the_analysts_work(sqlite_workspace, tmp_path):
    supervision = Supervision(sqlite_workspace)
    (tmp_path / "q.csv").write_text(quarter("2024-06-30", equity={"B05": -20}))
    (tmp_path / "late.csv").write_text(UNBALANCED)

    preview = supervision.preview(tmp_path / "q.csv")

    assert ("B05", "negative_equity") in {(each.bank_id, each.kind) for each in preview.alerts}
    assert supervision.loads().empty
    supervision.ingest(tmp_path / "q.csv", tmp_path / "late.csv")
    first, *others = supervision.set_aside()["set_aside_id"]
    assert supervision.accept_set_aside(first, reason="Confirmed", by="ana") == 1
    assert supervision.dismiss_set_aside(*others, reason="Drafts", by="ana") == 2
    assert supervision.set_aside().empty
    late = supervision.not_filed().query("status == 'late'")
    assert set(late["bank_id"]) == set(BANKS[1:])
