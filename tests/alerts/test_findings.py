from datetime import date
from types import SimpleNamespace

import pandas as pd
import pytest

from ews.alerts.findings import from_score, overdue_filings, with_overdue
from ews.domain.periods import Calendar
from ews.domain.scores import Score
from ews.reports.reasons import say
from ews.sector.calendar import current_period
from ews.settings.assessing import AlertSettings

MARCH, JUNE, SEPTEMBER = date(2024, 3, 31), date(2024, 6, 30), date(2024, 9, 30)
CALENDAR = Calendar(JUNE, months_per_filing=3, due_days=45)
MODEL = SimpleNamespace(model_id=1, starter=None)


def findings(flags="", model=MODEL, insolvent=False, stands_out=False, **facts):
    stated = {
        "bank_id": "B1",
        "filing_version": 1,
        "flagged": bool(flags),
        "reasons": ("Bad loans are high.",),
    } | {f"{name}_flag": name in flags for name in ("mda", "logit", "probit")}
    score = Score(**dict.fromkeys(Score.__struct_fields__) | stated | facts)
    found = from_score(
        score, ["R6"], model, AlertSettings(), insolvent=insolvent, stands_out=stands_out
    )
    return [found] if found else []


def filings(banks_per_period):
    periods = [period for period, banks in banks_per_period.items() for _ in range(banks)]
    return pd.DataFrame({"period": pd.to_datetime(periods)})


def graded(found):
    return {finding.kind: finding.severity for finding in found}


@pytest.mark.parametrize(
    ("flags", "probability", "severity"),
    [
        ("logit", 0.0001, "watch"),
        ("mda logit probit", 0.049, "watch"),
        ("logit", 0.05, "high"),
        ("logit", 0.25, "critical"),
        ("mda logit", None, "watch"),
        ("mda logit probit", None, "watch"),
    ],
)
def test_any_one_model_makes_a_bank_unsound_and_probability_sets_severity(
    flags, probability, severity
):
    assert graded(findings(flags, probability=probability)) == {"unsound": severity}


def test_the_reason_names_the_models_that_tripped():
    [finding] = findings("mda probit")

    assert say(finding.reason) == "Unsound by the MDA and probit models. Bad loans are high."


def test_a_bank_that_only_the_ranker_fears_is_still_warned_on():
    assert graded(findings(probability=0.06)) == {"failure_risk": "high"}
    assert findings(probability=0.04, stands_out=True) == []
    assert graded(findings(stands_out=True)) == {"failure_risk": "watch"}


def test_without_a_model_a_weak_bank_is_on_watch_and_not_called_unsound():
    assert graded(findings(model=None, flagged=True)) == {"weak_component": "watch"}


@pytest.mark.parametrize(("model", "kind"), [(MODEL, "unsound"), (None, "weak_component")])
def test_the_flag_on_an_insolvent_bank_is_critical_with_or_without_a_model(model, kind):
    assert graded(findings("mda", model=model, insolvent=True)) == {kind: "critical"}


def test_unscorable_is_not_sound():
    assert graded(findings(unscorable="It lacks total assets.")) == {"unscorable": "watch"}


def test_a_few_early_filers_do_not_move_the_sector_on():
    assert current_period(filings({MARCH: 100, JUNE: 98, SEPTEMBER: 3})) == JUNE
    assert current_period(filings({MARCH: 100, JUNE: 98, SEPTEMBER: 50})) == SEPTEMBER


def test_a_filing_is_overdue_once_it_is_due_and_most_banks_have_filed():
    assert overdue_filings({"B1": MARCH}, CALENDAR, date(2024, 8, 14)) == {}
    assert overdue_filings({"B1": MARCH}, CALENDAR, date(2024, 8, 15)) != {}
    assert overdue_filings({"B1": JUNE}, CALENDAR, date(2026, 1, 1)) == {}


def test_silence_escalates_a_bank_on_alert_and_puts_a_sound_one_on_watch():
    flagged = findings("logit", probability=0.01)

    late = overdue_filings({"B1": MARCH, "B2": MARCH, "B3": JUNE}, CALENDAR, SEPTEMBER)
    found = with_overdue(flagged, late, [])

    assert {(each.bank_id, each.kind): each.severity for each in found} == {
        ("B1", "unsound"): "high",
        ("B1", "overdue"): "high",
        ("B2", "overdue"): "watch",
    }


def test_a_feed_is_stale_a_month_after_its_next_filings_were_expected():
    assert CALENDAR.staleness(date(2024, 12, 29), lag_days=60) is None
    assert CALENDAR.staleness(date(2024, 12, 30), lag_days=60)[0] == date(2024, 9, 30)
