"""People work a bank, and the record says what they did."""

import json
from datetime import date

import pytest

from ews.domain.alerts import AlertFilter
from ews.errors import EwsError, StaleError
from ews.library import Supervision
from ews.operations import bank_work, teams, users, workflow
from ews.operations.alerts import find_alerts, timeline, watched_banks
from ews.operations.dossier import load_dossier
from ews.operations.nightly import run_night
from ews.operations.voiding import void_run

pytestmark = pytest.mark.usefixtures("_staff")
one_database = pytest.mark.parametrize("database_url", [None], ids=["sqlite"])


@pytest.fixture
def _staff(insolvent, workspace, monkeypatch):
    monkeypatch.setattr(users, "_hash_password", str)
    for name in ("maria", "olena"):
        users.add_user(workspace, name, "examiner", "")
    teams.set_team(workspace, "Team North", ["maria"])


def alerts(workspace, bank="B05", **filters):
    return find_alerts(workspace, AlertFilter(bank=bank, **filters))


def assignees(workspace, bank="B05", **filters):
    return {each.assignee for each in alerts(workspace, bank, **filters)}


def own(workspace, name, as_of=None):
    return [each.bank_id for each in bank_work.own_banks(workspace, name, as_of)]


def story(workspace, bank="B05"):
    """What people did, oldest first."""
    return [each.text for each in load_dossier(workspace, bank).history[::-1] if each.actor]


def test_a_bank_is_acknowledged_only_once_none_of_its_alerts_is_open(workspace):
    worst, *others = alerts(workspace)

    def status():
        return watched_banks(workspace, AlertFilter(bank="B05"))[0].status

    workflow.acknowledge(workspace, worst.alert_id, by="maria")
    assert status() == "open"
    assert bank_work.take_up(workspace, "B05", by="maria") == [each.alert_id for each in others]
    assert status() == "acknowledged"
    bank_work.snooze(workspace, "B05", date(2024, 7, 1), by="maria")
    assert {each.snoozed_until for each in alerts(workspace)} == {date(2024, 7, 1)}

    tip_off = workflow.open_alert(workspace, "B05", "A tip-off", by="olena")
    assert status() == "open"
    assert bank_work.take_up(workspace, "B05", by="olena") == [tip_off]
    with pytest.raises(EwsError, match="already acknowledged or snoozed"):
        bank_work.take_up(workspace, "B05", by="olena")
    assert len(bank_work.take_up(workspace, "B05", wake=True, by="olena")) == len(others) + 1


@one_database
def test_an_acknowledged_alert_that_escalates_is_open_again(insolvent, workspace):
    [mild] = alerts(workspace, "B01")
    bank_work.take_up(workspace, "B01", by="maria")
    workspace.clock.set("2024-08-01")
    insolvent.file("2024-06-30", equity={"B01": -20})
    insolvent.run("2024-09-01")

    [now] = alerts(workspace, "B01", kind=mild.kind)
    assert (now.alert_id, now.severity, now.status) == (mild.alert_id, "critical", "open")


def test_the_assignee_stays_for_alerts_that_reopen_or_are_new_until_cleared(insolvent, workspace):
    workspace.clock.set("2024-06-02")
    for bank in ("B05", "B20"):
        assert bank_work.assign(workspace, bank, "team north", by="olena") == "Team North"
    for each in alerts(workspace):
        workflow.close(workspace, each.alert_id, "Plan agreed", date(2024, 9, 1), by="maria")
    workspace.clock.set("2024-08-01")
    insolvent.file("2024-06-30", equity={"B05": -30, "B20": -5})
    insolvent.run("2024-09-01")
    assert assignees(workspace) == assignees(workspace, "B20") == {"Team North"}

    workspace.clock.set("2024-09-02")
    bank_work.assign(workspace, "B05", None, by="olena")
    workflow.open_alert(workspace, "B05", "A tip-off", by="olena")

    assert (assignees(workspace), own(workspace, "maria")) == ({None}, ["B20"])
    assert assignees(workspace, as_of=date(2024, 9, 1)) == {"Team North"}
    assert assignees(workspace, as_of=date(2024, 6, 1)) == {None}
    assert own(workspace, "maria", date(2024, 9, 1)) == ["B05", "B20"]
    assert story(workspace, "B20") == ["Assigned to Team North."]


@one_database
def test_one_alert_can_go_to_anyone_and_keeps_them_when_it_reopens(insolvent, workspace):
    [alert] = alerts(workspace, kind="negative_equity")
    bank_work.assign(workspace, "B05", "olena", by="olena")
    workflow.assign(workspace, alert.alert_id, "Legal department", by="olena")
    workflow.close(workspace, alert.alert_id, "Plan agreed", date(2024, 6, 20), by="olena")
    insolvent.run("2024-06-20")

    assert assignees(workspace, kind="negative_equity") == {"Legal department"}
    assert bank_work.work_on(workspace, "B05").assignee == "olena"
    with pytest.raises(EwsError, match="Did you mean maria"):
        bank_work.assign(workspace, "B05", "marai", by="olena")


def test_a_replayed_run_hands_an_alert_on_from_the_day_of_the_assignment(insolvent, workspace):
    workspace.clock.set("2025-01-15")
    insolvent.file("2024-06-30", equity={"B20": -30})
    bank_work.assign(workspace, "B20", "maria", by="olena")

    run_night(workspace, as_of=date(2024, 9, 1), reports=False)

    assert assignees(workspace, "B20", as_of=date(2025, 1, 14)) == {None}
    assert assignees(workspace, "B20") == {"maria"}


def test_what_was_assigned_or_cleared_under_a_wrong_clock_survives_voiding(insolvent, workspace):
    bank_work.assign(workspace, "B05", "maria", by="olena")
    night = insolvent.run("2034-06-02")
    bank_work.assign(workspace, "B20", "olena", by="olena")
    bank_work.assign(workspace, "B05", None, by="olena")
    workspace.clock.set("2024-06-03")

    void_run(workspace, night.run_id, reason="Wrong clock", by="olena")

    assert (assignees(workspace), assignees(workspace, as_of=date(2024, 6, 2))) == (
        {None},
        {"maria"},
    )
    assert own(workspace, "olena", date(2024, 6, 3)) == ["B20"]
    insolvent.load("bank_id,date,event\nB19,2024-06-02,merger")
    insolvent.run("2024-06-04")
    assert "B20" not in set(Supervision(workspace).changes()["bank_id"])


@one_database
def test_a_bank_keeps_its_assignee_under_a_new_id_whether_or_not_it_is_on_alert(
    insolvent, workspace
):
    for bank in ("B05", "B20"):
        bank_work.assign(workspace, bank, "maria", by="olena")
    insolvent.load("bank_id,other_ids\nN05,B05\nN20,B20")
    insolvent.run("2024-06-02")

    assert (assignees(workspace, "N05"), own(workspace, "maria")) == ({"maria"}, ["N05", "N20"])
    ews = Supervision(workspace)
    assert set(ews.changes(bank="N20")["bank_name"]) == {"Bank B20"}

    ews.withdraw_load(ews.loads()["load_id"][0], "The wrong register", by="olena")
    insolvent.run("2024-06-03")
    assert own(workspace, "maria") == ["B05", "B20"]


@one_database
def test_a_tip_off_and_the_notes_follow_a_bank_to_its_new_id(insolvent, workspace):
    workflow.open_alert(workspace, "B20", "A tip-off", "high", by="olena")
    bank_work.add_note(workspace, "B20", "Rang the bank", by="olena")
    insolvent.load("bank_id,other_ids\nN20,B20")
    insolvent.run("2024-06-02")

    [alert] = alerts(workspace, "N20")
    assert (alert.bank_id, alert.severity, alert.reason) == ("N20", "high", "A tip-off")
    assert "Rang the bank" in [each["note"] for each in timeline(workspace, "N20").records()]
    assert "Rang the bank" in [each.note for each in bank_work.work_on(workspace, "N20").events]


def test_a_new_id_changes_no_answer_about_the_days_before_a_run_saw_it(insolvent, workspace):
    def answers(as_of):
        ews = Supervision(workspace)
        frames = (
            ews.alerts(bank="B05", as_of=as_of),
            ews.banks("B05", as_of=as_of),
            ews.changes(bank="B05", as_of=as_of),
            ews.compare("B05", as_of=as_of),
            ews.scores(bank="B05", as_of=as_of),
            ews.scores(bank="B05", period="all", as_of=as_of),
        )
        assert all(set(frame["bank_id"]) == {"B05"} for frame in frames)
        work, dossier = (
            read(workspace, "B05", as_of) for read in (bank_work.work_on, load_dossier)
        )
        return [frame.to_csv() for frame in frames], work, dossier.alerts, dossier.score

    before = answers(None)
    workspace.clock.set("2024-06-02")
    insolvent.load("bank_id,other_ids\nN05,B05")
    assert answers(None) == before

    insolvent.run("2024-06-02")
    assert answers(date(2024, 6, 1)) == before
    assert bank_work.work_on(workspace, "B05").bank_id == "N05"


def test_my_banks_are_mine_my_teams_and_those_that_the_register_gives_me(insolvent, workspace):
    insolvent.load("bank_id,examiner\nB19,MARÍA\nB18,Team north\nB17,Olena\nB16,Mariam")
    insolvent.run("2024-06-02")
    bank_work.assign(workspace, "B20", "Team North", by="olena")
    workflow.assign(workspace, alerts(workspace)[0].alert_id, "Maria", by="olena")

    assert own(workspace, "maria") == ["B05", "B18", "B19", "B20"]
    assert own(workspace, "olena") == ["B17"]
    assert [each.assignee for each in alerts(workspace, None, assignee="maria")] == ["Maria"]
    assert alerts(workspace, None, assignee="mariam") == []
    users.remove_user(workspace, "maria")
    assert teams.list_teams(workspace).rows == [("Team North", [])]


@one_database
def test_a_team_has_a_name_of_its_own_and_users_as_members(workspace):
    with pytest.raises(EwsError, match="already a team Team North"):
        users.add_user(workspace, "team.north", "viewer", "")
    for team, members, refusal in [
        ("Maria", [], "is a user"),
        ("South", ["olna"], "Did you mean olena"),
        ("team north", ["nobody"], "no user nobody"),
        (" ", [], "empty"),
    ]:
        with pytest.raises(EwsError, match=refusal):
            teams.set_team(workspace, team, members)
    assert teams.list_teams(workspace).rows == [("Team North", ["maria"])]
    teams.set_team(workspace, "TEAM NORTH", ["Olena", "maria", "olena"])
    assert teams.list_teams(workspace).rows == [("Team North", ["maria", "olena"])]


@one_database
def test_an_action_on_what_has_changed_since_it_was_read_is_refused(workspace):
    first, second, *_ = (each.alert_id for each in alerts(workspace))
    read = {"by": "maria", "version": bank_work.work_on(workspace, "B05").version}
    bank_work.add_note(workspace, "B05", "A note makes nothing stale", by="olena")
    bank_work.assign(workspace, "B05", "olena", **read)
    workflow.snooze(workspace, first, date(2024, 7, 1), by="olena")

    for stale in (
        lambda: workflow.acknowledge(workspace, first, **read),
        lambda: workflow.close(workspace, first, "Fine", **read),
        lambda: bank_work.take_up(workspace, "B05", **read),
        lambda: bank_work.snooze(workspace, "B05", date(2024, 8, 1), **read),
    ):
        with pytest.raises(StaleError, match="olena: Snoozed until 1 July 2024"):
            stale()
    with pytest.raises(StaleError, match="maria: Assigned to olena"):
        bank_work.assign(workspace, "B05", None, **read)
    workflow.acknowledge(workspace, second, **read)
    assert [each.status for each in alerts(workspace)[:2]] == ["snoozed", "acknowledged"]


@one_database
def test_the_timeline_tells_each_action_in_its_order(workspace):
    alert_id = alerts(workspace, kind="negative_equity")[0].alert_id
    for to in ("maria", "olena", "maria", None):
        bank_work.assign(workspace, "B05", to, by="olena")
    for _ in range(2):
        workflow.snooze(workspace, alert_id, date(2024, 7, 1), "Audit", by="olena")
        workflow.acknowledge(workspace, alert_id, by="olena")
    for _ in range(2):
        bank_work.add_note(workspace, "B05", "Called", by="olena")
    workflow.close(workspace, alert_id, "Plan agreed", date(2024, 9, 1), by="olena")

    assert story(workspace) == [
        *("Assigned to maria.", "Assigned to olena.", "Assigned to maria.", "No longer assigned."),
        *["Snoozed until 1 July 2024: negative equity. “Audit”",
          "Acknowledged: negative equity."] * 2,
        *["“Called”"] * 2,
        "Closed, for review on 1 September 2024: negative equity. “Plan agreed”",
    ]  # fmt: skip
    assert timeline(workspace, "B05").records()[-1]["review_on"] == date(2024, 9, 1)


@pytest.mark.parametrize("bank", ["B20", "X01"], ids=["live", "never filed"])
@one_database
def test_a_manual_alert_comes_back_once_on_its_review_date(insolvent, workspace, bank):
    insolvent.load("bank_id,bank_name\nX01,Applicant")
    alert_id = workflow.open_alert(workspace, bank, "A tip-off", "high", by="maria")
    workflow.close(workspace, alert_id, "Unproven", date(2024, 6, 20), by="maria")
    insolvent.run("2024-06-19")
    assert bank_work.work_on(workspace, bank).review_on == date(2024, 6, 20)

    insolvent.run("2024-06-20")

    [again] = alerts(workspace, bank)
    assert (again.reason, again.severity, again.status) == ("A tip-off", "high", "open")
    workflow.close(workspace, again.alert_id, "Unfounded", by="maria")
    insolvent.load("bank_id,region\nB01,North")
    insolvent.run("2024-06-21")
    assert (alerts(workspace, bank), bank_work.work_on(workspace, bank).review_on) == ([], None)


@one_database
def test_a_manual_alert_is_raised_and_lowered(workspace):
    alert_id = workflow.open_alert(workspace, "B20", "A rumour", by="maria")
    workflow.snooze(workspace, alert_id, date(2024, 7, 1), by="maria")

    assert workflow.open_alert(workspace, "B20", "Queues", "critical", by="olena") == alert_id
    [alert] = alerts(workspace, "B20")
    assert (alert.severity, alert.status, alert.reason) == ("critical", "open", "Queues")
    workflow.set_severity(workspace, alert_id, "high", "Calmer", by="olena")

    assert story(workspace, "B20")[-2:] == [
        "Raised to critical: examiner's concern. “Queues”",
        "Lowered to high: examiner's concern. “Calmer”",
    ]
    with pytest.raises(EwsError, match="still open"):
        workflow.open_alert(workspace, "B20", "Again", by="olena")
    with pytest.raises(EwsError, match="Runs set"):
        workflow.set_severity(workspace, alerts(workspace)[0].alert_id, "watch", "No", by="olena")


@one_database
def test_a_bank_that_has_left_says_how_whether_or_not_it_was_on_alert(insolvent, workspace):
    exits = "B05,2024-06-10,failure\nB20,2024-06-11,failure\nB19,2024-06-12,merger"
    workspace.clock.set("2024-06-15")
    insolvent.load(f"bank_id,date,event\n{exits}")
    insolvent.run("2024-06-15")

    verdicts = [load_dossier(workspace, bank).verdict for bank in ("B05", "B20", "B19")]

    assert [each.level for each in verdicts] == ["Failed", "Failed", "Merged"]
    assert "11 June 2024" in verdicts[1].headline
    assert load_dossier(workspace, "B20", date(2024, 6, 14)).verdict.level == "No alert"


@one_database
def test_the_shell_and_the_library_work_a_bank(workspace, cli):
    ews = Supervision(workspace)
    ews.set_team("South", "olena")
    ews.assign_bank("B01", "south", by="maria")
    assert ews.take_up_bank("B01", by="olena") == ews.snooze_bank("B01", "2024-07-01", by="olena")
    ews.note_on_bank("B01", "Called", by="olena")
    assert ews.banks_of("olena")["status"].tolist() == ["snoozed"]

    cli(workspace, "teams", "set", "South", "maria")
    cli(workspace, "banks", "assign", "B05", "--to", "maria")
    cli(workspace, "banks", "take-up", "B05")
    assert "--nobody" in cli(workspace, "banks", "assign", "B05", exit_code=2).stderr

    mine = json.loads(cli(workspace, "banks", "mine", "--user", "maria", "--format", "json").stdout)
    assert [(e["bank_id"], e["status"]) for e in mine] == [
        ("B05", "acknowledged"),
        ("B01", "snoozed"),
    ]
    ews.remove_team("South")
    assert ews.teams()["team"].tolist() == ["Team North"]
