"""The alert policy, read as a list of rules."""

from datetime import date

import pytest
from msgspec.structs import replace

from ews.alerts.episodes import decide_alerts
from ews.domain.alerts import Episode, Exit, Finding, LiveBank
from ews.domain.reasons import NegativeEquity
from ews.domain.vocabulary import AlertStatus, Ending, Severity
from ews.reports.reasons import say

MARCH, JUNE, SEPTEMBER = date(2024, 3, 31), date(2024, 6, 30), date(2024, 9, 30)
TODAY = date(2024, 12, 1)
FINDING = Finding("B1", "unsound", Severity.HIGH, "Thin capital.", ("R1", "R6"), "version 1")
ALERT = Episode(
    7,
    "B1",
    "unsound",
    Severity.HIGH,
    AlertStatus.OPEN,
    "Thin capital.",
    MARCH,
    ("R1", "R6"),
    "version 1",
)
CLOSED = replace(ALERT, status=AlertStatus.CLOSED)


def decide(alert=None, finding=None, period=MARCH, not_assessed=()):
    banks = {"B1": LiveBank("First Bank", period, frozenset(not_assessed))}
    return decide_alerts([alert] if alert else [], [finding] if finding else [], banks, {}, TODAY)


def actions(events):
    return [(event.alert_id, event.action) for event in events]


def test_a_new_finding_opens_an_alert_with_its_reason():
    [event] = decide(finding=FINDING)

    assert (event.alert_id, event.action) == (None, "opened")
    assert (event.sets["severity"], event.sets["reason"]) == ("high", "Thin capital.")


def test_a_rerun_adds_nothing_even_if_the_peers_have_moved():
    assert decide(ALERT, replace(FINDING, reason="Thin capital, against new peers.")) == []


@pytest.mark.parametrize(("period", "basis"), [(JUNE, "version 1"), (MARCH, "version 2")])
def test_a_bank_that_stays_flagged_keeps_its_alert(period, basis):
    assert actions(decide(ALERT, replace(FINDING, basis=basis), period)) == [(7, "continued")]


@pytest.mark.parametrize(
    ("severity", "action"), [(Severity.CRITICAL, "escalated"), (Severity.WATCH, "eased")]
)
def test_a_change_of_severity_is_an_event(severity, action):
    assert actions(decide(ALERT, replace(FINDING, severity=severity))) == [(7, action)]


def test_one_sound_filing_does_not_clear_an_alert():
    [event] = decide(ALERT, period=JUNE)

    assert (event.action, event.sets["sound_filings"]) == ("improving", 1)


def test_the_same_sound_filing_never_counts_twice():
    assert decide(replace(ALERT, period=JUNE, sound_filings=1), period=JUNE) == []


def test_two_sound_filings_in_a_row_clear_an_alert():
    [event] = decide(replace(ALERT, period=JUNE, sound_filings=1), period=SEPTEMBER)

    assert (event.sets["closed_as"], event.sets["closed_on"]) == ("cleared", TODAY)


def test_a_relapse_starts_the_count_again():
    [event] = decide(replace(ALERT, period=JUNE, sound_filings=1), FINDING, SEPTEMBER)

    assert (event.alert_id, event.sets["sound_filings"]) == (7, 0)


def test_a_filing_that_cannot_be_assessed_is_not_a_sound_one():
    improving = replace(ALERT, period=JUNE, sound_filings=1)

    assert decide(improving, period=SEPTEMBER, not_assessed=["unsound"]) == []


@pytest.mark.parametrize("kind", ["overdue", "unscorable"])
def test_an_alert_about_the_filing_itself_ends_when_the_filing_is_in_order(kind):
    assert actions(decide(replace(ALERT, kind=kind), period=JUNE)) == [(7, "closed")]


def test_no_run_clears_a_tip_off():
    tip_off = replace(ALERT, kind="manual")

    assert decide(tip_off, period=SEPTEMBER) == []
    assert decide_alerts([tip_off], [], {}, {}, TODAY) == []


@pytest.mark.parametrize("ending", [Ending.FAILURE, Ending.MERGER, Ending.CLOSURE])
def test_an_exit_closes_the_alert_as_that_exit(ending):
    [event] = decide_alerts([ALERT], [], {}, {"B1": Exit(ending, "Recorded on 2024-07-02.")}, TODAY)

    assert (event.sets["closed_as"], event.sets["closed_on"]) == (ending, TODAY)
    assert "2024-07-02" in say(event.note)


def test_a_bank_that_vanishes_is_closed_as_stopped_filing_and_not_as_cleared():
    [event] = decide_alerts([ALERT], [], {}, {}, TODAY)

    assert event.sets["closed_as"] == "stopped filing"


def test_an_escalation_wakes_a_snoozed_alert_and_a_new_filing_does_not():
    snoozed = replace(ALERT, status=AlertStatus.SNOOZED, snoozed_until=date(2025, 1, 1))

    assert decide(snoozed, replace(FINDING, severity=Severity.CRITICAL))[0].sets["status"] == "open"
    assert "status" not in decide(snoozed, FINDING, JUNE)[0].sets


def test_a_snooze_ends_on_its_day():
    snoozed = replace(ALERT, status=AlertStatus.SNOOZED, snoozed_until=TODAY)

    assert actions(decide(snoozed, FINDING)) == [(7, "woken")]


def test_what_a_person_closed_stays_closed_while_its_reasons_only_change_places():
    assert decide(CLOSED, replace(FINDING, causes=("R6", "R9")), JUNE) == []


@pytest.mark.parametrize(
    ("alert", "finding", "why"),
    [
        (CLOSED, replace(FINDING, severity=Severity.CRITICAL), "severity"),
        (CLOSED, replace(FINDING, causes=("R14", "R1")), "new reason"),
        (replace(CLOSED, review_on=TODAY), FINDING, "review date"),
    ],
)
def test_what_a_person_closed_reopens_as_a_new_episode(alert, finding, why):
    [event] = decide(alert, finding, JUNE)

    assert (event.alert_id, event.action) == (None, "opened")
    assert why in say(event.note)


def test_a_relapse_after_recovery_reopens_what_a_person_closed():
    [recovered] = decide(replace(CLOSED, period=MARCH, sound_filings=1), period=JUNE)
    alert = replace(CLOSED, causes=recovered.sets["causes"])

    assert actions(decide(alert, FINDING, SEPTEMBER)) == [(None, "opened")]


@pytest.mark.parametrize(("share", "expected"), [(-0.02, []), (-0.03, [(7, "continued")])])
def test_a_finding_with_no_basis_is_news_when_its_figures_change(share, expected):
    alert = replace(ALERT, reason=NegativeEquity(-0.02), basis="")

    assert (
        actions(decide(alert, replace(FINDING, reason=NegativeEquity(share), basis=""))) == expected
    )
