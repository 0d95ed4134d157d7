import os
from datetime import date, datetime

import pytest

from ews.domain.alerts import AlertFilter
from ews.domain.uploads import Step, Task
from ews.domain.vocabulary import RunStatus
from ews.errors import EwsError
from ews.operations import tasks, workflow
from ews.operations.alerts import list_alerts, timeline, watch_list
from ews.operations.filings import list_filings
from ews.operations.ingest import ingest
from ews.operations.reports import issue_monthly_report_if_due, list_reports
from ews.operations.schedule import Scheduler
from ews.operations.scores import list_scores
from ews.operations.set_aside import list_set_aside
from ews.operations.status import status
from ews.operations.trouble import standing_trouble
from ews.operations.voiding import void_run
from ews.store import runs
from ews.store.documents import write_document
from tests.web.conftest import Site

TODAY, AHEAD = "2024-08-01", "2025-08-01"
VIEWS = ("alerts_now", "alert_history", "alert_timeline", "score_history", "watch_list")


def drop(sector, name, text):
    path = sector.workspace.inbox / name
    path.write_text(text)
    os.utime(path, (0, datetime.fromisoformat(TODAY).timestamp()))


def void(sector, run_id):
    sector.workspace.clock.set(TODAY)
    return void_run(sector.workspace, run_id, reason="The clock was wrong", by="ana")


def alerts(sector, **filters):
    return list_alerts(sector.workspace, AlertFilter(**filters)).records()


def answers(workspace):
    with workspace.database.reading() as connection:
        views = [
            sorted(connection.exec_driver_sql(f"SELECT * FROM {each}"), key=str) for each in VIEWS
        ]
        history = runs.assessment_history(connection)
    return (
        views,
        history,
        list_scores(workspace).records(),
        list_scores(workspace, period="all").records(),
        watch_list(workspace, AlertFilter()).records(),
        watch_list(workspace, AlertFilter(as_of=date(2025, 9, 1))).records(),
        list_reports(workspace).records(),
    )


@pytest.fixture
def wrong_night(insolvent):
    """Run 2 is ready to go a year ahead. It escalates B01, closes B05's alerts and finds B12."""
    drop(insolvent, "q2.csv", insolvent.filings("2024-06-30", equity={"B01": -1, "B12": -9}))
    drop(insolvent, "exits.csv", "bank_id,date,event\nB05,2025-01-10,merger")
    return insolvent


def test_a_run_ahead_fails_the_status_and_is_named_by_the_next_runs_refusal(wrong_night):
    wrong_night.run(AHEAD)

    with pytest.raises(EwsError, match="ews runs void 2 "):
        wrong_night.run(TODAY)
    assert "ews runs void 2 " in status(wrong_night.workspace).problems[0]
    assert Scheduler(wrong_night.workspace).is_owed()


def test_after_voiding_every_answer_is_as_before_the_run(wrong_night):
    workspace = wrong_night.workspace
    before = answers(workspace)
    wrong_night.run(AHEAD)
    assert answers(workspace) != before

    void(wrong_night, 2)

    assert answers(workspace) == before
    assert [(run.status, run.voided_by) for run in status(workspace).runs] == [
        ("void", "ana"),
        ("done", None),
    ]
    with workspace.database.reading() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM scores").scalar() == 20 + 19


def test_the_next_run_uses_the_files_that_the_void_one_loaded(wrong_night):
    drop(wrong_night, "amended.csv", "bank_id,period,total_equity\nB20,2024-03-31,77")
    drop(wrong_night, "bad.csv", "bank_id,period,total_assets\nB99,2024-06-30,-5")
    wrong_night.run(AHEAD)
    void(wrong_night, 2)

    wrong_night.run(TODAY)

    workspace = wrong_night.workspace
    insolvent = {
        each["bank_id"]: each["opened_on"] for each in alerts(wrong_night, kind="negative_equity")
    }
    assert insolvent == {"B05": date(2024, 6, 1), "B01": date(2024, 8, 1), "B12": date(2024, 8, 1)}
    for bank in (None, "B20"):
        filed = list_filings(workspace, "2024-03-31", bank).set_index("bank_id")
        assert filed.at["B20", "total_equity"] == 77
    assert list_set_aside(workspace).records()[0]["loaded_on"] == date(2024, 8, 1)
    assert alerts(wrong_night, bank="B99")
    assert [each.trouble.topic for each in standing_trouble(workspace)] == ["set_aside_rows"]


def test_a_file_saved_under_the_wrong_clock_gives_way_to_a_later_correction(insolvent):
    def amend(name, equity, day):
        path = insolvent.folder / name
        path.write_text(f"bank_id,period,total_equity\nB20,2024-03-31,{equity}")
        insolvent.workspace.clock.set(day)
        os.utime(path, (0, insolvent.workspace.now().timestamp()))
        ingest(insolvent.workspace, [path])

    amend("first.csv", 77, AHEAD)
    insolvent.run(AHEAD)
    void(insolvent, 2)
    amend("second.csv", 88, "2024-08-02")

    assert list_filings(insolvent.workspace, "2024-03-31", "B20")["total_equity"].item() == 88


def test_what_people_did_since_is_kept(wrong_night):
    workspace = wrong_night.workspace
    [old] = alerts(wrong_night, bank="B01")
    wrong_night.run(AHEAD)
    workflow.assign(workspace, old["alert_id"], "bo", by="ana")
    workspace.clock.set(TODAY)
    [new] = alerts(wrong_night, bank="B12", kind="negative_equity")
    workflow.add_note(workspace, new["alert_id"], "Rang the bank", by="bo")

    void(wrong_night, 2)

    [kept] = alerts(wrong_night, bank="B01", as_of=date(2024, 8, 1))
    assert (kept["severity"], kept["assignee"]) == (old["severity"], "bo")
    assert alerts(wrong_night, bank="B12") == []
    notes = [each["note"] for each in timeline(workspace, "B12").records()]
    assert notes == ["Rang the bank", "Run 2 was voided: The clock was wrong"]
    wrong_night.run(TODAY)
    assert alerts(wrong_night, bank="B12", kind="negative_equity")
    assert "Rang the bank" in Site(workspace).visitor("viewer").get("/banks/B12").text


def test_an_alert_that_a_person_closed_since_does_not_reopen(wrong_night):
    wrong_night.run(AHEAD)
    wrong_night.workspace.clock.set(TODAY)
    [new] = alerts(wrong_night, bank="B12", kind="negative_equity")
    workflow.close(wrong_night.workspace, new["alert_id"], "Recapitalised", by="bo")

    void(wrong_night, 2)
    wrong_night.run(TODAY)

    [closed] = alerts(wrong_night, bank="B12", kind="negative_equity", status="all")
    assert closed["closed_as"] == "by hand"


def test_an_alert_opened_again_by_hand_takes_the_place_of_one_that_the_run_closed(wrong_night):
    workflow.open_alert(wrong_night.workspace, "B05", "A tip", by="bo")
    wrong_night.run(AHEAD)
    wrong_night.workspace.clock.set(TODAY)
    workflow.open_alert(wrong_night.workspace, "B05", "The same tip", by="bo")

    void(wrong_night, 2)

    assert [each["reason"] for each in alerts(wrong_night, kind="manual")] == ["The same tip"]


def test_later_nights_under_the_same_clock_go_with_it(wrong_night):
    before = answers(wrong_night.workspace)
    wrong_night.run(AHEAD)
    wrong_night.run("2025-08-02")

    assert void(wrong_night, 2).run_ids == [2, 3]
    assert void(wrong_night, 3).run_ids == []
    assert answers(wrong_night.workspace) == before


def test_voiding_a_quiet_night_keeps_the_scores_that_it_pointed_to(insolvent):
    before = answers(insolvent.workspace)
    assert "Nothing has changed" in insolvent.run("2024-08-05").summary

    void(insolvent, 2)

    assert answers(insolvent.workspace) == before


def test_a_run_that_sound_ones_build_on_is_not_voided(insolvent):
    insolvent.run("2024-06-02")

    for run_id, message in ((1, "Run 2 came after"), (3, "no run 3"), (2**70, "no run")):
        with pytest.raises(EwsError, match=message):
            void(insolvent, run_id)


@pytest.mark.parametrize("database_url", [None])
def test_reports_made_under_the_wrong_clock_are_made_again(wrong_night):
    workspace = wrong_night.workspace
    wrong_night.run(AHEAD, reports=True)
    issue_monthly_report_if_due(workspace)
    files = set(workspace.reports.rglob("*.pdf"))

    void(wrong_night, 2)
    assert list_reports(workspace).rows == []
    wrong_night.run(TODAY, reports=True)

    issued = list_reports(workspace).records()
    assert {each["bank_id"] for each in issued} == {each["bank_id"] for each in alerts(wrong_night)}
    assert files < set(workspace.reports.rglob("*.pdf"))


def test_a_void_run_that_was_asked_for_in_the_browser_is_not_said_never_to_have_begun(insolvent):
    workspace, run_id = insolvent.workspace, insolvent.run(AHEAD).run_id
    asked = Task(Step.RUN, "ana", workspace.now(), RunStatus.DONE, run_id=run_id)
    write_document(workspace.uploads / "run" / tasks.STATE, asked)
    void(insolvent, run_id)

    page = Site(workspace).visitor("viewer").get("/runs").text
    assert ("Voided by ana" in page, "did not begin" in page) == (True, False)
