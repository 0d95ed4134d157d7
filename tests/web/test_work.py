"""Working a bank through the API, and the pages that the browser tests do not reach."""

from ews.operations.ingest import ingest
from ews.operations.nightly import run_night
from tests.web.browsing import Form
from tests.web.conftest import one_database

BANK = "/api/v1/banks/B05"


@one_database
def test_the_api_works_a_bank_and_refuses_a_stale_call(site):
    admin, examiner = site.visitor("admin"), site.visitor("examiner")
    team, members = "/api/v1/teams/North / East", {"members": ["examiner"]}
    assert [each.put(team, json=members).status_code for each in (examiner, admin)] == [403, 204]
    read = examiner.get(f"{BANK}/work").json()

    assert admin.post(f"{BANK}/assign", json={"to": "North / East"}).is_success
    assert admin.post(f"{BANK}/snooze", json={"until": "2024-10-01"}).json()["status"] == "snoozed"
    stale = examiner.post(f"{BANK}/take-up", json={"wake": True, "version": read["version"]})
    assert (stale.status_code, "admin: Snoozed" in stale.json()["detail"]) == (409, True)
    assert examiner.post(f"{BANK}/take-up", json={"wake": True}).json()["status"] == "acknowledged"

    [mine] = examiner.get("/api/v1/my-banks").json()["items"]
    assert (mine["bank_id"], mine["assignee"], mine["waiting"]) == ("B05", "North / East", 0)
    assert examiner.get("/api/v1/my-banks?as_of=2024-07-01").json()["items"] == []
    assert examiner.post(f"{BANK}/assign", json={"to": ""}).status_code == 422
    cleared = examiner.post(f"{BANK}/assign", json={"to": None}).json()
    assert [each["assignee"] for each in cleared["assignments"]] == ["North / East", None]
    assert admin.delete(team).status_code == 204
    assert examiner.get("/api/v1/teams").json()["items"] == []


def test_an_alert_by_hand_can_be_worked_before_any_run(empty_site, tmp_path):
    (tmp_path / "banks.csv").write_text("bank_id,bank_name\n12/3 ?,Applicant")
    ingest(empty_site.workspace, [tmp_path / "banks.csv"])
    examiner, bank = empty_site.visitor("examiner"), "/banks/12%2F3%20%3F"

    page = Form(examiner, bank, "/alerts").send(reason="A tip-off")
    refused = Form(examiner, page, f"{bank}/snooze").send(until="2020-01-01", note="Later")
    assert Form(examiner, refused, f"{bank}/snooze").values["note"] == "Later"
    page = Form(examiner, refused, f"{bank}/take-up").send()

    assert all(words in page.text for words in ("A tip-off", "Acknowledged: examiner"))


def test_a_bank_that_failed_before_any_run_scored_it_says_so(site, tmp_path):
    (tmp_path / "old.csv").write_text("bank_id,period,total_assets\nOLD,2019-12-31,5")
    (tmp_path / "events.csv").write_text("bank_id,date,event\nOLD,2020-03-01,failure")
    ingest(site.workspace, [tmp_path / "old.csv", tmp_path / "events.csv"])
    site.workspace.clock.set("2024-09-02")
    run_night(site.workspace, reports=False)
    examiner = site.visitor("examiner")

    page = examiner.get("/banks/OLD").text

    assert ("Failed on 1 March 2020." in page, "No alert" in page) == (True, False)
    assert "Failed" not in examiner.get("/banks/OLD?as_of=2024-09-01").text
