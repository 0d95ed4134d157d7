"""When a measure is met, overdue or missed, and what that does to the bank's alerts."""

from datetime import date

import pytest

from ews.domain.alerts import AlertFilter
from ews.domain.vocabulary import Severity
from ews.operations.changes import what_changed
from ews.operations.nightly import rehearse_night
from ews.reports.digest import worth_telling
from tests.measures.conftest import KIND, capital
from tests.operation.supervisor import DECEMBER, JUNE, MARCH, SEPTEMBER, SOUND
from tests.web.conftest import one_database


def test_a_target_is_pending_then_overdue_then_missed_then_met(desk):
    desk.require(JUNE, "R2 >= 12%")
    desk.run_again()
    assert desk.standing() == ("pending", None)
    assert desk.measure()["outcome"] == "not_met"

    assert "Nothing has changed" in desk.run(JUNE).summary
    desk.run("2024-07-01")
    assert desk.standing() == ("overdue", "watch")

    desk.quarter(JUNE, capital(11))
    assert desk.standing() == ("missed", "high")
    assert "11.00%" in desk.alert(KIND)["reason"]

    desk.quarter(SEPTEMBER, capital(12))
    assert desk.standing() == ("met", "cleared")
    desk.quarter(DECEMBER, capital(11.99))
    assert desk.standing() == ("missed", "high")

    past = ("2024-04-29", JUNE, "2024-07-01", "2024-07-30", "2024-10-30")
    states = [(desk.measure(as_of=day) or {}).get("state") for day in past]
    assert states == [None, "pending", "overdue", "missed", "met"]


@one_database
def test_an_overdue_measure_alerts_until_a_person_ends_or_extends_it(desk):
    changes = {"A": {"status": "completed"}, "B": {"status": "withdrawn"}, "C": {"deadline": JUNE}}
    ids = {bank: desk.require("2024-05-15", bank=bank, type="Remedial plan") for bank in changes}
    desk.run("2024-05-16")
    assert {desk.state(KIND, bank) for bank in changes} == {"watch"}

    for bank, change in changes.items():
        desk.change(ids[bank], **change)
    desk.run_again()

    assert {desk.state(KIND, bank) for bank in changes} == {"cleared"}


@one_database
def test_a_note_or_a_new_owner_leaves_the_night_quiet(desk):
    desk.require(JUNE, "R2 >= 12%")
    desk.run_again()

    desk.change(owner="Team North", note="Spoke to the board")

    assert "Nothing has changed" in desk.run_again(1).summary


@one_database
@pytest.mark.parametrize(
    ("june", "why"),
    [
        ({"regulatory_capital": None}, "Cannot be judged"),
        ({"total_assets": -1}, "set aside"),
        ({"risk_weighted_assets": 0}, "Cannot be judged"),
    ],
)
def test_a_target_that_cannot_be_judged_is_not_met(desk, june, why):
    desk.require(JUNE, "R2 >= 9%")
    desk.run_again()
    assert desk.standing() == ("met", None)

    desk.quarter(JUNE, june)

    assert desk.standing() == ("overdue", "watch")
    assert why in desk.measure()["finding"]


@one_database
def test_an_old_filing_shows_nothing_once_the_next_is_overdue(desk):
    desk.require(JUNE, "R2 >= 9%")
    desk.quarter(JUNE, banks="BCD")
    assert desk.measure()["state"] == "met"

    desk.run("2024-09-01")

    assert desk.standing() == ("overdue", "high")


@one_database
def test_a_part_that_is_left_out_does_not_meet_a_target(desk):
    desk.require(SEPTEMBER, "optional(brokered_deposits) / total_deposits <= 20%")
    desk.quarter(JUNE, {"brokered_deposits": 80})
    assert desk.measure()["state"] == "met"

    desk.quarter(SEPTEMBER)

    assert desk.measure()["state"] == "overdue"


@one_database
def test_neither_a_blank_nor_silence_mends_a_missed_target(desk):
    desk.require(JUNE, "R2 >= 12%")
    desk.quarter(JUNE, capital(11))

    desk.quarter(SEPTEMBER, {"regulatory_capital": None})
    assert desk.standing() == ("missed", "high")

    for period in (DECEMBER, "2025-03-31", "2025-06-30"):
        desk.table([{"bank_id": bank, "period": period, **SOUND} for bank in "BCD"], period)
    desk.quarter("2025-09-30", banks="BCD")
    assert "A" not in desk.scored()
    assert desk.standing() == ("missed", "high")


@one_database
def test_negative_capital_meets_no_ceiling(desk):
    desk.require(JUNE, "total_deposits / total_equity <= 10")

    desk.quarter(JUNE, {"total_equity": -10})

    assert desk.measure()["state"] == "missed"


@one_database
def test_conditions_are_judged_as_written(desk):
    states = {
        "R2 >= 10%": "met",
        "R2 > 10%": "missed",
        "R2 >= 12% or R1 >= 10%": "met",
        "R2 >= 12% and R1 >= 10%": "missed",
        "R2 >= 9% and R6 <= 5%": "overdue",
        "R2 >= 12% or R6 <= 5%": "overdue",
        "total_equity >= 100": "met",
    }
    for target in states:
        desk.require(MARCH, target)

    desk.run_again()

    assert desk.ews.measures().set_index("target").state.to_dict() == states


@one_database
def test_a_target_must_be_met_on_the_consolidated_basis_too(desk):
    desk.require(JUNE, "R2 >= 12%")

    desk.quarter(JUNE, group={"regulatory_capital": 154})

    assert desk.measure()["state"] == "missed"
    assert "consolidated" in desk.measure()["finding"]


@one_database
def test_a_weekly_figure_is_judged_by_its_latest_filing(desk):
    desk.week(0, lcr=1.1)
    desk.require("2024-05-10", "lcr >= 120%")

    desk.week(1, lcr=1.15)
    assert desk.standing() == ("missed", "high")
    desk.week(2, lcr=1.25)
    assert desk.standing() == ("met", "cleared")


@one_database
def test_an_amendment_that_meets_the_target_corrects_the_alert(desk):
    desk.require(JUNE, "R2 >= 12%")
    desk.quarter(JUNE, capital(11))

    desk.quarter(JUNE, capital(13))

    assert desk.standing() == ("met", "corrected")


@one_database
def test_what_was_found_of_one_target_says_nothing_of_the_next(desk):
    desk.require(JUNE, "R2 >= 9%")
    desk.run_again()

    desk.change(target="R2 >= 12%")

    assert (desk.measure()["state"], desk.measure()["outcome"]) == ("pending", None)


@one_database
def test_an_alert_closed_by_hand_opens_again_only_for_another_measure(desk):
    desk.require("2024-05-01", type="Remedial plan")
    desk.require("2024-05-20", type="Additional reporting")
    desk.run("2024-05-02")
    desk.ews.close_alert(desk.alert(KIND)["alert_id"], "Known", by="ana")
    desk.change(type="Plan")

    desk.run("2024-05-20")
    assert desk.state(KIND) == "by hand"
    desk.run("2024-05-21")
    assert desk.state(KIND) == "watch"


@one_database
def test_each_further_measure_that_falls_overdue_is_news_and_wakes_the_alert(desk):
    desk.require("2024-05-01", type="Remedial plan")
    desk.require("2024-05-20", type="Additional reporting")
    desk.run("2024-05-02")
    desk.ews.snooze(desk.alert(KIND)["alert_id"], "2024-12-01", by="ana")

    desk.run("2024-05-21")
    news = what_changed(desk.workspace, AlertFilter())
    [told] = worth_telling(news.banks, Severity.WATCH)
    assert news.headline(told) == "Raised for a further measure: measure overdue or missed."
    assert desk.alert(KIND)["status"] == "open"

    desk.change(status="completed")
    desk.run("2024-05-22")
    since = AlertFilter(since=date(2024, 5, 22))
    assert worth_telling(what_changed(desk.workspace, since).banks, Severity.WATCH) == []


def test_a_measure_follows_its_bank_to_a_new_id_and_lapses_when_that_fails(desk):
    desk.require(MARCH, "R2 >= 12%")
    desk.require(MARCH, type="Fine", status="completed")
    desk.run_again()

    desk.table([{"bank_id": "N", "other_ids": "A"}], "2024-05-02")
    assert len(desk.ews.measures(bank="N")) == 1
    desk.run_again()
    assert (desk.measure()["bank_id"], desk.measure(2)["bank_id"]) == ("N", "N")
    assert desk.standing("N") == ("missed", "high")
    assert desk.measure(as_of="2024-05-01")["bank_id"] == "A"

    desk.table([{"bank_id": "N", "date": "2024-05-03", "event": "failure"}], "2024-05-03")
    desk.run_again()
    assert desk.standing("N") == ("lapsed", "failure")
    assert desk.ews.measures().empty


@one_database
def test_a_bank_that_never_filed_still_answers_for_its_measure(desk):
    desk.table([{"bank_id": "NEW", "bank_name": "New Bank", "examiner": "ana"}])
    desk.require("2024-04-01", "R2 >= 12%", bank="NEW")
    assert [row[0] for row in rehearse_night(desk.workspace).rows if KIND in row] == ["NEW"]

    desk.run("2024-05-01")

    assert desk.standing("NEW") == ("overdue", "watch")


@one_database
def test_a_dry_run_sees_a_deadline_ahead_and_records_nothing(desk):
    desk.require("2024-05-15", "R2 >= 12%")

    found = rehearse_night(desk.workspace, date(2024, 5, 16)).records()

    assert [each["bank_id"] for each in found if each["kind"] == KIND] == ["A"]
    assert (desk.measure()["outcome"], desk.state(KIND)) == (None, None)


@one_database
def test_a_run_that_replays_the_past_knows_no_later_measure(desk):
    desk.workspace.clock.set("2024-06-01")
    desk.require(MARCH, "R2 >= 12%")

    desk.ews.run(as_of="2024-05-31", reports=False)
    assert desk.state(KIND) is None
    desk.run_again()
    assert desk.state(KIND) == "high"


def test_a_void_run_takes_back_its_checks_and_redates_what_people_did(desk):
    desk.require("2024-05-15", "R2 >= 12%")
    desk.workspace.clock.set("2025-04-30")
    desk.require("2024-12-31", type="Remedial plan")
    wrong = desk.run_again()
    assert desk.state(KIND)

    desk.workspace.clock.set("2024-05-01")
    desk.ews.void_run(wrong.run_id, "The clock was wrong", by="ana")
    assert (desk.measure()["outcome"], desk.state(KIND)) == (None, None)
    assert desk.measure(2)["recorded_on"] == date(2024, 5, 1)

    desk.run_again()
    assert (desk.standing(), desk.measure()["outcome"]) == (("pending", None), "not_met")
    desk.table([{"bank_id": "D", "date": "2024-05-01", "event": "merger"}], "2024-05-02")
    desk.run_again()
    assert desk.ews.changes()["measure_id"].isna().all()


@one_database
def test_a_stress_test_is_not_moved_by_a_measure(desk):
    before = desk.ews.stress("run")
    desk.require(MARCH, "R2 >= 12%")
    desk.run_again()

    assert desk.ews.stress("run").equals(before)
