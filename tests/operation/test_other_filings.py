"""Consolidated filings and other returns: each is held against the limits, and none is scored."""

import pytest

from ews.domain.alerts import AlertFilter
from ews.operations import set_aside, workflow
from ews.operations.alerts import list_alerts
from ews.operations.dossier import load_dossier
from ews.operations.loads import list_loads, withdraw_load
from ews.operations.ratios import list_ratios
from ews.store import runs
from tests.operation.supervisor import (
    BANKS,
    BREACH,
    DECEMBER,
    FIRST_FRIDAY,
    GROUP,
    JUNE,
    MARCH,
    SEPTEMBER,
    SOUND,
    Supervisor,
)

WEEKLY = '[returns.weekly]\nfrequency = "weekly"\ndue_days = 3\n'
COVERAGE = "liquidity_coverage"


@pytest.fixture
def desk(sqlite_workspace, tmp_path):
    return Supervisor(sqlite_workspace, tmp_path)


def first_quarter(workspace, folder):
    Supervisor(workspace, folder).quarter(MARCH)


@pytest.fixture
def weekly(sqlite_workspace, tmp_path, as_after):
    return Supervisor(as_after(first_quarter, sqlite_workspace), tmp_path, files=1)


# Solo and consolidated


def test_a_sound_consolidated_filing_leaves_a_solo_breach_critical(workspace, tmp_path):
    desk = Supervisor(workspace, tmp_path)
    desk.quarter(MARCH, solo=BREACH)
    desk.table([{"bank_id": "A", "period": MARCH, **GROUP}])
    desk.run_again(1)

    alert = desk.alert("capital_adequacy")
    assert alert["severity"] == "critical"
    assert alert["reason"] == "In its solo filing, capital adequacy ratio is 7.00%, under 8%."
    assert desk.scored() == dict.fromkeys(BANKS, 1000)


def test_a_breach_on_both_bases_is_one_alert_that_names_both(desk):
    desk.quarter(MARCH, solo=BREACH, group={"regulatory_capital": 70})

    assert desk.alert("capital_adequacy")["reason"] == (
        "In its solo filing, capital adequacy ratio is 7.00%, under 8%. In its consolidated"
        " filing, capital adequacy ratio was 5.00% on 2024-03-31, under 8%."
    )


def test_only_consolidated_filings_clear_a_consolidated_breach(desk):
    states = []
    for period, group in (MARCH, BREACH), (JUNE, {}), (SEPTEMBER, None), (DECEMBER, {}):
        desk.quarter(period, group=group)
        states.append(desk.state("capital_adequacy"))

    assert states == ["critical", "watch", "watch", "cleared"]


@pytest.mark.parametrize("how", ["amended", "withdrawn"])
def test_a_consolidated_breach_that_was_a_mistake_closes_as_corrected(desk, how):
    desk.quarter(MARCH)
    desk.table([{"bank_id": "A", "period": MARCH, **GROUP, **BREACH}])
    desk.run_again()
    if how == "amended":
        desk.table([{"bank_id": "A", "period": MARCH, **GROUP}])
    else:
        desk.withdraw_last()
    desk.run_again()

    assert desk.state("capital_adequacy") == "corrected"


def test_an_insolvent_group_is_critical_though_its_bank_is_sound(desk):
    desk.quarter(MARCH, group={"total_equity": -10})

    alert = desk.alert("negative_equity")
    assert alert["severity"] == "critical"
    assert alert["reason"] == "In its consolidated filing of 2024-03-31, equity is negative."


def test_a_bank_that_files_only_consolidated_is_scored_on_that(desk):
    desk.quarter(MARCH, group=BREACH, banks="BCD")

    assert desk.scored()["A"] == 2000
    assert desk.alert("capital_adequacy")["reason"].startswith("In its consolidated filing")
    assert "rests on consolidated figures" in load_dossier(desk.workspace, "A").verdict.summary


def test_a_late_solo_filing_is_overdue_and_a_bank_that_gives_it_up_goes_over(desk):
    desk.quarter(MARCH, group={})
    desk.quarter(JUNE, group={}, banks="BCD")
    desk.run_again(30)
    assert (desk.scored()["A"], bool(desk.alert("overdue"))) == (1000, True)

    desk.quarter(SEPTEMBER, group={}, banks="BCD")
    assert (desk.scored()["A"], desk.state("overdue")) == (2000, "cleared")


@pytest.mark.parametrize(
    ("assets", "is_scored", "total"), [(2100, False, 4000), (9000, True, 9000 + 2000)]
)
def test_a_group_is_never_counted_with_its_members(desk, assets, is_scored, total):
    desk.table([{"bank_id": bank, "group": "G"} for bank in "AB"], "2024-04-01")
    desk.quarter(MARCH, more=[{"bank_id": "G", **GROUP, **BREACH, "total_assets": assets}])

    with desk.workspace.database.reading() as connection:
        assert runs.assessment_on(connection).total_assets == total
    assert ("G" in desk.scored()) == is_scored
    assert desk.state("capital_adequacy", "G") == "critical"
    assert desk.alert("unscorable", "G") is None


def test_a_filer_that_proves_to_be_a_group_loses_the_alerts_from_its_score(desk):
    desk.quarter(MARCH, more=[{"bank_id": "G", **GROUP, **BREACH, "total_equity": 70}])
    before = {e["kind"] for e in list_alerts(desk.workspace, AlertFilter(bank="G")).records()}
    desk.table([{"bank_id": bank, "group": "G"} for bank in "AB"])
    desk.run_again()

    states = {kind: desk.state(kind, "G") for kind in before}
    assert states.pop("capital_adequacy") == "critical"
    assert set(states.values()) == {"corrected"}


@pytest.mark.parametrize("was_scored", [False, True])
@pytest.mark.parametrize("figures", [{}, BREACH], ids=["sound", "breach"])
def test_the_head_of_a_group_shows_its_own_figures(desk, was_scored, figures):
    members = [{"bank_id": bank, "group": "G"} for bank in "AB"]
    if not was_scored:
        desk.table(members, "2024-04-01")
    desk.quarter(MARCH, more=[{"bank_id": "G", **GROUP, **figures}])
    desk.table(members)
    desk.run_again()

    dossier = load_dossier(desk.workspace, "G")

    (table,) = dossier.other_filings
    assert ("Total assets, thousands", ["2,000.0"], False) in table.rows
    assert "no main return of its own" in dossier.verdict.summary
    assert list_ratios(desk.workspace, bank="G")["basis"].tolist() == ["consolidated"]


def test_a_consolidated_filing_that_is_set_aside_can_warn_but_spoils_no_score(desk):
    desk.quarter(MARCH, group={**BREACH, "total_liabilities": 5})
    assert "in doubt" in desk.alert("capital_adequacy")["reason"]
    assert desk.alert("unscorable") is None

    desk.table([{"bank_id": "A", "period": MARCH, **GROUP}])
    desk.run_again()
    assert desk.state("capital_adequacy") == "corrected"


def test_a_consolidated_filing_is_overdue_once_most_groups_have_filed(desk):
    groups = [{"bank_id": bank, **GROUP} for bank in "BC"]
    for period, of_a in (MARCH, {}), (JUNE, {}), (SEPTEMBER, None):
        desk.quarter(period, group=of_a, more=groups)
    desk.run_again(16)

    assert desk.alert("overdue")["reason"] == (
        "The consolidated filing of 2024-09-30 was due on 2024-11-14 and has not come."
    )


def test_a_basis_that_was_given_up_years_ago_raises_nothing(desk):
    desk.table([{"bank_id": "A", "period": "2021-12-31", **GROUP, **BREACH}], "2024-04-01")
    desk.quarter(MARCH)

    assert desk.alert("capital_adequacy") is None


def test_a_limit_can_be_for_one_basis(desk):
    desk.use(
        '[[rules.limits]]\nrule = "capital_adequacy"\nbasis = "consolidated"\n'
        'breached_when = "R2 < 16%"'
    )
    desk.quarter(MARCH, group={})

    assert desk.alert("capital_adequacy")["reason"].startswith("In its consolidated filing")
    assert desk.alert("capital_adequacy", "B") is None


# Other returns


@pytest.mark.parametrize("toml", ["", WEEKLY], ids=["undeclared", "declared"])
def test_a_bad_week_alerts_that_night_and_clears_after_thirty_sound_days(weekly, toml):
    weekly.use(toml)
    weekly.week(0, lcr=0.85)
    assert weekly.alert(COVERAGE)["reason"] == (
        "In its weekly return, liquidity coverage ratio was 85.00% on 2024-05-03, under 100%."
    )

    states = []
    for number in range(1, 6):
        weekly.week(number)
        states.append(weekly.state(COVERAGE))

    assert states == ["critical"] * 4 + ["cleared"]
    assert weekly.scored() == dict.fromkeys(BANKS, 1000)


def test_a_bad_day_alerts_though_a_sound_one_comes_with_it(weekly):
    days = weekly.returns("2024-05-02", name="daily", lcr=0.6)
    weekly.table([*days, *weekly.returns("2024-05-03", name="daily")], "2024-05-04")
    weekly.run_again()

    assert weekly.alert(COVERAGE)["reason"].endswith("sound, but not yet for 30 days.")


def test_silence_and_blanks_are_no_sound_days(weekly):
    weekly.week(0, lcr=0.85, cash=1)
    weekly.week(5, lcr=None, cash=1)
    weekly.week(6)
    assert weekly.state(COVERAGE) == "critical"

    weekly.week(7)
    assert weekly.state(COVERAGE) == "cleared"


@pytest.mark.parametrize("weeks_later", [0, 2])
@pytest.mark.parametrize("how", ["amended", "withdrawn"])
def test_a_bad_week_that_was_a_mistake_closes_as_corrected(weekly, how, weeks_later):
    weekly.week(0, lcr=0.85)
    mistaken = list_loads(weekly.workspace).records()[0]["load_id"]
    if weeks_later:
        weekly.week(weeks_later)
    if how == "amended":
        weekly.table(weekly.returns(FIRST_FRIDAY))
    else:
        withdraw_load(weekly.workspace, mistaken, reason="A mistake", by="ana")
    weekly.run_again()

    assert weekly.state(COVERAGE) == "corrected"


def test_a_breach_in_another_kind_of_filing_reopens_what_a_person_closed(desk):
    desk.quarter(MARCH, group=BREACH)
    workflow.close(
        desk.workspace, desk.alert("capital_adequacy")["alert_id"], reason="Known", by="ana"
    )
    desk.quarter(JUNE, group=BREACH)
    assert desk.state("capital_adequacy") == "by hand"

    desk.quarter(SEPTEMBER, solo=BREACH, group=BREACH)
    assert desk.state("capital_adequacy") == "critical"


def test_a_weekly_breach_follows_its_bank_to_a_new_id(weekly):
    weekly.week(0, lcr=0.85)
    weekly.table([{"bank_id": "N", "other_ids": "A"}])
    weekly.week(1, banks="NBCD")

    assert weekly.state(COVERAGE, "N") == "critical"


def test_a_sound_week_does_not_hide_a_breach_in_the_main_return(desk):
    desk.quarter(MARCH, solo={"lcr": 0.9})
    for number in (0, 5, 6):
        desk.week(number)

    assert desk.state(COVERAGE) == "critical"


def test_a_return_can_have_a_limit_of_its_own_that_looks_back_and_uses_main_figures(weekly):
    weekly.use(
        '[[rules.limits]]\nrule = "run"\ntitle = "Run"\nreturn = "Weekly"\n'
        'applies_when = "total_assets > 500"\n'
        'breached_when = "total_deposits / ago(total_deposits, 1) < 0.8"'
    )
    for number, deposits in enumerate([900, 1000, 800, 800, 800]):
        weekly.week(number, total_deposits=deposits)
    assert weekly.alert("run") is None

    # A month before 7 June, the nearest Friday is 10 May.
    weekly.week(5, total_deposits=750)
    assert "was 0.75 on 2024-06-07" in weekly.alert("run")["reason"]


def test_a_week_in_another_unit_is_trouble_and_no_outflow(weekly):
    weekly.table(weekly.returns("2024-02-02", total_deposits=800))
    weekly.week(0, total_deposits=0.8)

    assert weekly.alert("deposit_outflow") is None
    assert "weekly return of A seems to be in another unit" in weekly.trouble()


def test_a_consolidated_figure_that_cannot_be_true_is_trouble(desk):
    desk.quarter(MARCH, group={"cash": -50})

    assert "In consolidated filings: The latest cash of A" in desk.trouble()


def test_a_weekly_row_that_is_set_aside_warns_until_it_is_dismissed(weekly):
    weekly.week(0, lcr=0.85, cash="much")
    assert "in doubt" in weekly.alert(COVERAGE)["reason"]
    assert weekly.alert("unscorable") is None

    (row,) = set_aside.list_set_aside(weekly.workspace).records()
    assert (row["basis"], row["return"]) == ("solo", "weekly")
    set_aside.dismiss(weekly.workspace, [row["set_aside_id"]], reason="A test file", by="ana")
    weekly.run_again()
    assert weekly.state(COVERAGE) == "corrected"


@pytest.mark.parametrize(("toml", "state"), [("", None), (WEEKLY, "watch")])
def test_only_a_declared_return_is_overdue_and_a_quiet_night_sees_it(weekly, toml, state):
    weekly.use(toml)
    weekly.week(0)
    weekly.week(1, banks="ABD")
    assert "Nothing has changed" in weekly.run_again(3).summary

    weekly.run_again(1)
    assert bool(weekly.state("overdue", "C")) == bool(state)
    if state:
        assert (
            "weekly return of 2024-05-10 was due on 2024-05-13"
            in (weekly.alert("overdue", "C")["reason"])
        )
        weekly.week(2)
        assert weekly.state("overdue", "C") == "cleared"


def test_a_return_that_no_bank_sends_is_one_trouble(weekly):
    weekly.use(WEEKLY)
    weekly.week(0)
    weekly.run_again(11)

    assert "The weekly return is stale" in weekly.trouble()
    assert weekly.alert("overdue") is None


def test_a_daily_return_is_due_only_on_days_that_most_banks_filed(weekly):
    weekly.use('[returns.daily]\nfrequency = "daily"\ndue_days = 1')
    filed = {"2024-05-02": "ABCD", "2024-05-03": "ABC", "2024-05-04": "A"}
    rows = [row for day, banks in filed.items() for row in weekly.returns(day, banks, "daily")]
    weekly.table(rows, "2024-05-08")
    weekly.run_again()

    assert [bank for bank in BANKS if weekly.alert("overdue", bank)] == ["D"]
    assert "daily return of 2024-05-03" in weekly.alert("overdue", "D")["reason"]
    assert "stale" not in weekly.trouble()


def test_a_column_that_a_return_loses_is_trouble(weekly):
    weekly.week(0)
    weekly.week(1)
    rows = [{"bank_id": b, "period": "2024-05-17", "return": "weekly", "cash": 5} for b in BANKS]
    weekly.table(rows, "2024-05-17")
    weekly.run_again()

    assert "The newest weekly returns lack lcr" in weekly.trouble()


def test_limits_are_checked_before_any_main_return_has_come(desk):
    desk.week(0, lcr=0.85)

    assert (desk.state(COVERAGE), desk.scored()) == ("critical", {})
    assert desk.alert("unscorable") is None
    assert load_dossier(desk.workspace, "A").verdict.level == "Critical"


def test_a_bank_with_no_main_return_among_others_is_on_alert(weekly):
    weekly.week(0, banks="ABCDE")

    assert "no main return" in weekly.alert("unscorable", "E")["reason"]


def test_a_report_shows_a_breach_beside_the_earlier_figures_of_its_own_kind(desk):
    desk.quarter(MARCH, group={})
    desk.week(0)
    desk.week(1, lcr=0.85)

    report = load_dossier(desk.workspace, "A")
    group, weeks = report.other_filings
    assert group.title == "Consolidated filing"
    assert ("Capital adequacy ratio", ["15.00%"], False) in group.rows
    assert weeks.rows == [("Liquidity coverage ratio", ["150.00%", "85.00%"], True)]
    assert report.changes[0].endswith("from 150.00% to 85.00% on 2024-05-10.")
    assert report.to_examine[0][1].endswith("(85.00%) in its weekly return of 10 May 2024.")


def test_a_quarterly_bank_in_a_yearly_sector_is_held_to_its_own_frequency(desk):
    filed = [(bank, f"{year}-12-31") for bank in "BCD" for year in (2022, 2023)]
    filed += [("A", day) for day in ("2023-06-30", "2023-09-30", "2023-12-31", MARCH)]
    desk.table([{"bank_id": bank, "period": day, **SOUND} for bank, day in filed], "2024-05-01")
    desk.run("2024-08-14")
    assert desk.alert("overdue") is None

    desk.run("2024-08-15")
    assert [bank for bank in BANKS if desk.alert("overdue", bank)] == ["A"]
    assert "filing of 2024-06-30" in desk.alert("overdue")["reason"]
