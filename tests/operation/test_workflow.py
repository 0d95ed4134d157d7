import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from random import Random

import openpyxl
import pytest
import sqlalchemy as sa

from ews.domain.alerts import AlertFilter
from ews.domain.periods import month_end
from ews.errors import DatabaseError, EwsError
from ews.operations import workflow
from ews.operations.alerts import list_alerts, show_alert, watch_list
from ews.operations.nightly import run_night
from ews.system.files import resource_folder


def alerts(workspace, **filters):
    return list_alerts(workspace, AlertFilter(**filters)).records()


@pytest.fixture
def alert_id(insolvent):
    return alerts(insolvent.workspace, kind="negative_equity")[0]["alert_id"]


def test_each_action_records_who_and_when(workspace, alert_id):
    workspace.clock.set("2024-06-05")
    workflow.acknowledge(workspace, alert_id, by="ana")
    workflow.assign(workspace, alert_id, "Team North", by="bo")
    workflow.close(workspace, alert_id, "Recapitalised", by="ana")
    workflow.add_note(workspace, alert_id, "Filed away", by="bo")

    alert, events = show_alert(workspace, alert_id)

    assert (alert.assignee, alert.closed_as) == ("Team North", "by hand")
    assert [(e["action"], e["actor"], e["happened_on"].day) for e in events.records()] == [
        ("opened", None, 1),
        ("acknowledged", "ana", 5),
        ("assigned", "bo", 5),
        ("closed", "ana", 5),
        ("noted", "bo", 5),
    ]
    with pytest.raises(EwsError, match="was closed on 2024-06-05"):
        workflow.acknowledge(workspace, alert_id, by="ana")


@pytest.mark.parametrize(
    "statement",
    ["UPDATE alert_events SET note = 'x'", "DELETE FROM alert_events", "DELETE FROM score_ranks"],
)
def test_the_database_itself_refuses_to_change_the_record(workspace, alert_id, statement):
    with pytest.raises(sa.exc.DBAPIError, match="permanent"), workspace.database.writing() as c:
        c.exec_driver_sql(statement)


def test_people_acting_at_once_lose_nothing(workspace, alert_id):
    with ThreadPoolExecutor(8) as people:
        notes = [
            people.submit(workflow.add_note, workspace, alert_id, f"n{n}", by="a")
            for n in range(24)
        ]
    assert [note.exception() for note in notes] == [None] * 24

    assert {e["note"] for e in show_alert(workspace, alert_id)[1].records()[1:]} == {
        f"n{n}" for n in range(24)
    }


def test_a_closed_alert_reopens_on_its_review_date_with_no_new_filing(
    insolvent, workspace, alert_id
):
    workflow.close(workspace, alert_id, "Plan agreed", review_on=date(2024, 6, 20), by="ana")

    insolvent.run("2024-06-19")
    assert alerts(workspace, kind="negative_equity") == []
    insolvent.run("2024-06-20")

    assert alerts(workspace, kind="negative_equity")[0]["opened_on"] == date(2024, 6, 20)


def test_a_snoozed_alert_stays_listed_and_wakes_on_its_day(insolvent, workspace, alert_id):
    workflow.snooze(workspace, alert_id, date(2024, 6, 20), by="ana")
    assert alerts(workspace, status="snoozed")[0]["snoozed_until"] == date(2024, 6, 20)

    insolvent.run("2024-06-20")

    alert, _ = show_alert(workspace, alert_id)
    assert (alert.status, alert.snoozed_until) == ("open", None)


def test_an_action_taken_today_neither_blocks_a_replay_nor_shows_in_it(
    insolvent, workspace, alert_id
):
    workspace.clock.set("2025-01-15")
    insolvent.file("2024-06-30", equity={"B05": -30})
    workflow.acknowledge(workspace, alert_id, by="ana")

    run_night(workspace, as_of=date(2024, 9, 1), reports=False)

    [then] = alerts(workspace, kind="negative_equity", as_of=date(2024, 9, 1))
    [now] = alerts(workspace, kind="negative_equity")
    assert (then["status"], now["status"]) == ("open", "acknowledged")
    assert then["period"] == now["period"] == date(2024, 6, 30)


def test_untouched_alerts_are_those_nobody_has_acted_on(workspace, alert_id):
    workspace.clock.set("2024-06-20")
    workflow.add_note(workspace, alert_id, "Called the bank", by="ana")
    workspace.clock.set("2024-07-01")

    untouched = {each["alert_id"] for each in alerts(workspace, untouched_days=30)}

    assert untouched == {each["alert_id"] for each in alerts(workspace)} - {alert_id} != set()


def test_the_watch_list_has_one_row_per_bank_worst_first(workspace, alert_id):
    workflow.open_alert(workspace, "bank b20", "Tip-off", "high", by="ana")

    rows = watch_list(workspace, AlertFilter()).records()

    assert [row["bank_id"] for row in rows[:2]] == ["B05", "B20"]
    assert len({row["bank_id"] for row in rows}) == len(rows)
    assert "Equity is negative, at -2.00% of assets." in rows[0]["reasons"]


@pytest.mark.parametrize("typo", [{"kind": "unsond"}, {"severity": "hi"}, {"bank": "nosuch"}])
def test_a_misspelt_filter_is_an_error_and_not_an_empty_list(workspace, alert_id, typo):
    with pytest.raises(EwsError):
        alerts(workspace, **typo)


def test_no_later_run_or_action_changes_an_answer_about_the_past(sector, workspace):
    random, answers = Random(1), {}
    for step in range(8):
        period = month_end(date(2024, 3, 31), 3 * step)
        day = period + timedelta(61)
        workspace.clock.set(str(day))
        banks = [f"B{number:02}" for number in random.sample(range(1, 9), 3)]
        sector.file(str(period), equity=dict.fromkeys(banks[:2], -5), without=banks[2:])
        sector.run(str(day))
        first, second, third = (each["alert_id"] for each in random.sample(alerts(workspace), 3))
        workflow.snooze(workspace, first, day + timedelta(random.randint(1, 200)), by="ana")
        workflow.assign(workspace, second, f"Team {step}", by="ana")
        workflow.close(workspace, third, "Dealt with", by="bo")
        answers[day] = alerts(workspace, status="all")

    assert {day: alerts(workspace, status="all", as_of=day) for day in answers} == answers


def test_the_shell_works_an_alert_and_keeps_text_as_text(workspace, alert_id, cli, tmp_path):
    cli(workspace, "alerts", "open", "B19", "--reason", "=1+1", "--by", "ana")
    cli(workspace, "alerts", "acknowledge", alert_id)
    cli(workspace, "alerts", "note", alert_id, "[red]Seen[/red]")
    listing = ("alerts", "list", "--kind", "manual")
    cli(workspace, *listing, "--out", tmp_path / "alerts.xlsx")

    [as_csv] = csv.DictReader(io.StringIO(cli(workspace, *listing, "--format", "csv").stdout))
    [as_json] = json.loads(cli(workspace, *listing, "--format", "json").stdout)
    heading, row = openpyxl.load_workbook(tmp_path / "alerts.xlsx").active.rows
    cell = row[[each.value for each in heading].index("reason")]
    assert (as_csv["reason"], as_json["reason"]) == ("'=1+1", "=1+1")
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert "[red]Seen[/red]" in cli(workspace, "alerts", "show", alert_id).stdout
    assert "no alert 999" in cli(workspace, "alerts", "show", 999, exit_code=1).stderr


def test_the_saved_queries_answer_as_the_shell_does(workspace, alert_id):
    workspace.clock.set("2024-07-01")
    workflow.close(workspace, alert_id, "Recapitalised", by="ana")
    values = {"day": "2024-06-01", "bank_id": "B05"}
    with workspace.database.reading() as connection:
        answers = {
            path.stem: connection.execute(sa.text(path.read_text()), values).all()
            for path in (resource_folder("db") / "queries").iterdir()
        }

    def ids(**filters):
        return sorted(each["alert_id"] for each in alerts(workspace, **filters))

    now = [row["bank_id"] for row in watch_list(workspace, AlertFilter()).records()]
    assert [row.bank_id for row in answers.pop("on_alert_now")] == now
    assert sorted(r.alert_id for r in answers.pop("on_alert_on_a_day")) == ids(
        as_of=date(2024, 6, 1)
    )
    assert sorted(row.alert_id for row in answers.pop("untouched_alerts")) == ids(untouched_days=30)
    assert answers.pop("bank_timeline")[-1].actor == "ana"
    assert not answers


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_the_read_only_role_sees_the_views_and_nothing_else(workspace, alert_id):
    with workspace.database.writing() as connection:
        connection.exec_driver_sql((resource_folder("db") / "read_only_role.sql").read_text())

    def as_reader(statement):
        with workspace.database.reading() as connection:
            connection.exec_driver_sql("SET LOCAL ROLE ews_reader")
            return connection.exec_driver_sql(statement).all()

    assert len(as_reader("SELECT * FROM alerts_now")) == len(alerts(workspace))
    for statement in ("SELECT * FROM users", "UPDATE alerts_now SET reason = ''"):
        with pytest.raises(DatabaseError, match="permission denied"):
            as_reader(statement)
