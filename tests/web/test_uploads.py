import io
import os
import sys
from zipfile import ZipFile

import pytest

from ews.operations.filings import list_filings
from ews.operations.loads import list_loads
from tests.web.analyst import (
    as_parts,
    kill_worker_of,
    quarter,
    settled,
    upload_by_form,
)
from tests.web.conftest import SCRIPT, Site, configured, one_database
from tests.web.test_access import everything_stored

PROFILE = '[columns]\nbank_id = "code"\n[items]\ntotal_assets = "sum"\ntotal_equity = "own"'
NAMELESS = "total_assets,total_equity\n1000,77"


def zipped(files):
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def checked(analyst, files, **fields):
    sent = analyst.post("/api/v1/uploads", files=as_parts(files), data=fields)
    assert sent.status_code == 202, sent.text
    return settled(analyst, f"/uploads/{sent.json()['upload_id']}")


def loaded(analyst, upload_id=1, run=False):
    assert analyst.post(f"/api/v1/uploads/{upload_id}/load", json={"run": run}).status_code == 202
    return settled(analyst, f"/uploads/{upload_id}")


def test_a_check_stores_nothing_and_foretells_what_the_load_and_run_then_do(site):
    site.workspace.clock.set("2024-11-01")
    analyst = site.visitor("analyst")
    before = everything_stored(site.workspace)
    files = {
        "q3.csv": quarter("2024-09-30", equity={"B05": -30, "B06": -10, "B07": -5, "B11": -40})
        + "\nB77,Newcomer,2024-09-30,1000,100,9\nB78,Slip,2024-09-30,many,100,9",
        "amended.csv": "bank_id,period,total_equity\nB02,2024-06-30,90",
    }

    preview = checked(analyst, files)["preview"]

    assert everything_stored(site.workspace) == before
    first = preview["load"]["files"][0]
    assert (first["banks"], first["last_period"]) == (21, "2024-09-30")
    assert preview["new_banks"] == {"B77": "Newcomer", "B78": "Slip"}
    assert [(row["file_row"], row["bank_id"]) for row in preview["load"]["set_aside"]] == [
        (23, "B78")
    ]
    (amended,) = preview["amended"]
    assert [amended[key] for key in ("bank_id", "item", "old", "new", "basis")] == [
        *("B02", "total_equity", 101, 90, "solo")
    ]
    page = analyst.get("/uploads/1").text
    assert all(words in page for words in ("Would open at", "1 figure would be amended", "Slip"))

    done = loaded(analyst, run=True)

    assert (done["status"], done["task"]["status"], done["preview"]) == ("loaded", "done", None)
    run = analyst.get("/api/v1/runs").json()["items"][0]
    assert (run["as_of"], run["started_by"]) == ("2024-11-01", "analyst")
    opened = analyst.get("/api/v1/alerts?since=2024-11-01").json()["items"]
    foreseen = [each for each in preview["alerts"] if each["action"] == "opened"]

    def in_brief(alerts):
        return {(each["bank_id"], each["kind"], each["severity"]) for each in alerts}

    assert in_brief(opened) == in_brief(foreseen) >= {("B11", "negative_equity", "critical")}
    senders = {row["file"]: row["sent_by"] for row in analyst.get("/api/v1/loads").json()["items"]}
    assert (senders["q3.csv"], senders["1.csv"]) == ("analyst", None)
    assert "run 3 is done" in analyst.get("/uploads/1").text
    assert analyst.post("/api/v1/uploads/1/load").json()["detail"].endswith("loaded already.")


def test_each_file_that_does_not_say_is_given_its_own_bank_and_period(empty_site):
    analyst = empty_site.visitor("analyst")
    (empty_site.workspace.profiles / "own.toml").write_text(PROFILE)
    files = {
        "a.csv": NAMELESS,
        "b 2024-06-30.csv": "code,sum,own\nB,1000,770",
        "junk.csv": "no table",
    }
    assert [e["is_refused"] for e in checked(analyst, files)["preview"]["load"]["files"]] == [
        *(True, False, True)
    ]

    fields = {"period-1": "2024-03-31", "bank-1": " A ", "period-2": ""}
    analyst.submit("/uploads/1/check", **fields, **{"period-3": "", "leave_out-3": "on"})
    settled(analyst, "/uploads/1")
    loaded(analyst)

    filed = list_filings(empty_site.workspace, "all")
    assert [(e.bank_id, str(e.period.date()), e.total_equity) for e in filed.itertuples()] == [
        ("A", "2024-03-31", 77),
        ("B", "2024-06-30", 770),
    ]
    assert analyst.get("/api/v1/set-aside").json()["items"] == []
    assert "Start a run" in analyst.get("/").text


def test_an_upload_is_only_ever_data_and_the_server_names_its_files(empty_site):
    analyst, root = empty_site.visitor("analyst"), empty_site.workspace.root
    settings = (root / "ews.toml").read_bytes()
    refused = upload_by_form(analyst, {"q.csv": quarter("2024-03-31"), "ews.toml": "a = 1"})
    assert (refused.status_code, "ews.toml is not data" in refused.text) == (400, True)
    assert analyst.get("/api/v1/uploads").json()["items"] == []

    inside = {"q.csv": quarter("2024-03-31"), "../profiles/own.toml": PROFILE}
    files = {
        "../../mine.zip": zipped(inside),
        "C:\\mine\\profile.csv": PROFILE,
        "mine unknown.csv": "code,when,sum\n1,2024-03-31,5\n2,2024-03-31,6",
        "mine<img src=x>.csv": "bank_id,bank_name\nB01," + SCRIPT,
    }
    assert upload_by_form(analyst, files).headers["location"] == "/uploads/1"
    settled(analyst, "/uploads/1")
    assert [path.name for path in root.parent.rglob("*mine*")] == []
    assert "<img" not in analyst.get("/uploads/1").text
    result = loaded(analyst)["loaded"]

    assert [(file["file"], file["is_refused"]) for file in result["files"]] == [
        ("mine.zip", False),
        ("profile.csv", True),
        ("mine unknown.csv", True),
        ("mine<img src=x>.csv", False),
    ]
    assert sorted(path.name for path in root.glob("archive/*/*")) == ["upload.csv", "upload.zip"]
    assert list((root / "profiles").iterdir()) == []
    assert (root / "ews.toml").read_bytes() == settings
    assert not (root / "uploads/1/files").exists()
    assert "<img" not in analyst.get("/loads").text


def test_only_an_analyst_or_admin_may_send_files_and_no_more_than_the_limit(sqlite_workspace):
    site = Site(configured(sqlite_workspace, web={"upload_megabytes": 1}))
    analyst, examiner = site.visitor("analyst"), site.visitor("examiner")
    large = {"a.csv": "x" * 700_000, "b.csv": "x" * 700_000}

    answer = analyst.post("/api/v1/uploads", files=as_parts(large))
    assert (answer.status_code, "more than 1 MB" in answer.json()["detail"]) == (413, True)
    assert "more than 1 MB" in upload_by_form(analyst, large).text
    assert upload_by_form(examiner, large).status_code == 403
    assert examiner.post("/api/v1/uploads", files=as_parts(large)).status_code == 403
    assert upload_by_form(site.visitor(), large).headers["location"] == "/login"
    assert analyst.post("/api/v1/uploads", data={"bank": "A"}).status_code == 400
    misdated = analyst.post("/api/v1/uploads", files=as_parts({"a": "b"}), data={"period": "Q1"})
    assert misdated.status_code == 422
    assert analyst.get("/api/v1/uploads").json()["items"] == []
    assert "Upload and check" not in examiner.get("/loads").text
    assert analyst.post("/api/v1/alerts/1/acknowledge").status_code == 403


@pytest.mark.skipif(sys.platform != "linux", reason="it finds the worker in /proc")
def test_a_killed_load_says_so_and_can_be_done_again(empty_site):
    analyst, workspace = empty_site.visitor("analyst"), empty_site.workspace
    checked(analyst, {"q.csv": quarter("2024-03-31")})

    with workspace.database.writing():
        analyst.submit("/uploads/1/load", run="false")
        page = analyst.get("/uploads/1")
        assert ("being loaded" in page.text, page.headers["refresh"]) == (True, "2")
        assert analyst.post("/api/v1/uploads/1/discard").status_code == 400
        kill_worker_of(os.getpid())
        stopped = settled(analyst, "/uploads/1")

    assert (stopped["status"], stopped["task"]["status"]) == ("stopped", "interrupted")
    page = analyst.get("/uploads/1")
    assert ("loading again is safe" in page.text, "refresh" in page.headers) == (True, False)
    assert list_loads(workspace).rows == []
    assert loaded(analyst)["status"] == "loaded"
    assert len(list_filings(workspace)) == 20


@one_database
def test_a_withdrawn_file_comes_back_only_when_that_is_asked_for(site):
    analyst = site.visitor("analyst")
    files = {"1.csv": next(site.workspace.archive.glob("*/1.csv")).read_bytes()}
    assert analyst.submit("/loads/1/withdraw", reason="A test return").status_code == 303
    assert "A test return" in analyst.get("/loads").text

    assert checked(analyst, files)["preview"]["load"]["files"][0]["is_withdrawn"]
    analyst.post("/api/v1/uploads/1/check", json={"restore": True})
    assert settled(analyst, "/uploads/1")["preview"]["load"]["files"][0]["banks"] == 20

    analyst.post("/api/v1/loads/2/withdraw", json={"reason": "Another"})
    assert "have changed since this check" in analyst.get("/uploads/1").text
    analyst.submit("/uploads/1/discard")
    assert analyst.post("/api/v1/uploads/1/load").status_code == 400
    assert not (site.workspace.uploads / "1/files").exists()


def test_real_forms_of_one_bank_each_load_together(empty_site, real_data):
    analyst = empty_site.visitor("analyst")
    forms = sorted((real_data / "south_africa" / "2017-01").iterdir())[:3]

    upload = checked(analyst, {path.name: path.read_bytes() for path in forms})

    files = upload["preview"]["load"]["files"]
    assert [(e["banks"], e["last_period"]) for e in files] == [(1, "2017-01-31")] * 3
    assert analyst.get("/uploads/1").status_code == 200


def test_a_check_is_kept_once_and_read_in_each_users_language(empty_site):
    workspace, analyst = empty_site.workspace, empty_site.visitor("analyst")
    workspace.languages.mkdir(exist_ok=True)
    german = 'msgid "The file is empty. Export it again."\nmsgstr "Die Datei ist leer."'
    (workspace.languages / "de.po").write_text(german)
    analyst.submit("/account/language", language="de")
    files = {
        "empty.csv": "",
        "register.csv": "bank_id,bank_name,region\nA,Alpha,North",
        "events.csv": "bank_id,date,event\nB,2024-02-01,failure",
    }

    results = checked(analyst, files, period="2024-03-31", bank="C")["preview"]["load"]["files"]

    assert [each["layout"] for each in results] == [None, "register", "events"]
    assert results[0]["outcome"] == "The file is empty. Export it again."
    assert "Die Datei ist leer." in analyst.get("/uploads/1").text


def test_uploads_that_nobody_has_touched_for_a_month_are_deleted(sqlite_workspace):
    for number in ("8", "9", "10"):
        (sqlite_workspace.uploads / number).mkdir(parents=True)
    for number in ("8", "10"):
        os.utime(sqlite_workspace.uploads / number, (0, 0))
    analyst = Site(sqlite_workspace).visitor("analyst")

    assert checked(analyst, {"empty.csv": ""})["upload_id"] == 11

    assert {path.name for path in sqlite_workspace.uploads.iterdir()} == {"9", "10", "11"}
    assert analyst.get("/uploads/8").status_code == 404
