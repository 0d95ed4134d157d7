"""Each question has one answer, whoever asks and whatever is edited later."""

import subprocess
import sys
from dataclasses import replace
from datetime import date

import pytest
import sqlalchemy as sa

from ews.domain.alerts import AlertFilter
from ews.domain.periods import month_end
from ews.operations.alerts import list_alerts, watch_list
from ews.operations.bank_work import add_note
from ews.operations.dossier import load_dossier, load_dossiers
from ews.operations.ingest import ingest
from ews.operations.loads import list_loads, withdraw_load
from ews.operations.nightly import rehearse_night
from ews.operations.ratios import list_ratios
from ews.operations.reports.monthly import monthly_report
from ews.operations.reports.monthly_review import monthly_review
from ews.operations.scores import list_scores
from ews.operations.workflow import close, open_alert
from ews.output.stationery import Stationery
from ews.reports.templates import fill
from ews.settings import Settings
from ews.store import runs
from tests.operation.conftest import BANKS

only_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
PROFILE = """
[columns]
bank_id = "code"
period = "day"
[items]
total_assets = "assets"
total_equity = "capital"
gross_loans = "loans"
past_due_30_89 = "overdue"
[stand_ins]
nonperforming_loans = "{stand_in}"
"""


def kinds_of(workspace, bank):
    alerts = list_alerts(workspace, AlertFilter(bank=bank)).records()
    return {alert["kind"]: alert["severity"] for alert in alerts}


def report_on(workspace, bank, as_of=None):
    return fill("bank.html", Stationery.of(), dossier=load_dossier(workspace, bank, as_of))


def test_reports_follow_a_bank_on_alert_to_its_new_id(insolvent):
    insolvent.workspace.clock.set("2024-06-02")
    insolvent.load("bank_id,other_ids,examiner\nN05,B05,ana")
    insolvent.run("2024-06-03")

    assert all(path.is_file() for path in monthly_report(insolvent.workspace))
    closed = monthly_review(insolvent.workspace).closed
    assert {(line["bank_id"], line["ending"]) for line in closed} == {("B05", "Moved to a new id")}
    assert kinds_of(insolvent.workspace, "N05")["negative_equity"] == "critical"


def withdraw_last_file(workspace):
    withdraw_load(
        workspace, list_loads(workspace).records()[0]["load_id"], reason="Wrong", by="ana"
    )


@only_sqlite
def test_a_banks_report_has_its_history_under_a_former_id(insolvent):
    add_note(insolvent.workspace, "B05", "Rang the bank", by="ana")
    insolvent.load("bank_id,other_ids\nN05,B05")
    insolvent.run("2024-06-03")

    assert "Rang the bank" in report_on(insolvent.workspace, "N05")
    assert "moved to a new id" not in report_on(insolvent.workspace, "N05", date(2024, 6, 1))


@only_sqlite
@pytest.mark.parametrize("bank", ["Z", "B05"], ids=["its own file", "the only file"])
def test_a_report_says_that_a_bank_on_alert_is_no_longer_live(insolvent, bank):
    if bank == "Z":
        insolvent.load("bank_id,period,total_assets,total_equity\nZ,2024-03-31,90,-5")
        insolvent.run("2024-06-02")
    open_alert(insolvent.workspace, bank, "A tip-off", "high", by="ana")
    assert "No longer among" not in report_on(insolvent.workspace, bank)

    withdraw_last_file(insolvent.workspace)
    insolvent.run("2024-06-03")

    report = report_on(insolvent.workspace, bank)
    assert "On alert since" in report
    assert "No longer among the live banks." in report


def test_a_banks_latest_score_is_not_that_of_a_withdrawn_filing(insolvent):
    insolvent.workspace.clock.set("2024-08-30")
    insolvent.file("2024-06-30")
    insolvent.run("2024-08-30")
    withdraw_last_file(insolvent.workspace)
    insolvent.run("2024-08-31")

    [alone] = list_scores(insolvent.workspace, bank="B05").records()

    assert alone["period"] == date(2024, 3, 31)
    assert alone in list_scores(insolvent.workspace).records()


@only_sqlite
def test_the_listing_and_the_run_name_a_peer_group_alike(sector):
    sector.workspace = replace(sector.workspace, settings=Settings(peers={"by": ["systemic"]}))
    sector.file("2023-12-31")
    sector.file("2024-03-31", without=["B01"])
    sector.load("bank_id,date,event\nB01,2024-02-01,merger")
    sector.load("bank_id,systemic\nB01,true")
    sector.run("2024-06-01")

    [scored] = list_scores(sector.workspace, bank="B02").records()
    assert list(list_ratios(sector.workspace, bank="B02")["peer_group"]) == [scored["peer_group"]]


@only_sqlite
def test_an_insolvency_closed_by_hand_is_reported_though_the_next_filing_omits_equity(
    insolvent,
):
    [alert] = list_alerts(insolvent.workspace, AlertFilter(kind="negative_equity")).records()
    close(insolvent.workspace, alert["alert_id"], "Capital is promised", by="ana")
    insolvent.workspace.clock.set("2024-08-30")
    insolvent.file("2024-06-30", equity={"B05": ""})
    insolvent.run("2024-08-30")

    lines = monthly_review(insolvent.workspace).still_in_breach
    assert [line["alert_id"] for line in lines] == [alert["alert_id"]]


@pytest.mark.parametrize(
    "figures",
    [
        {"R4": -0.05, "R5": -20},
        {"R4": -0.05},
        {"R5": -20},
        {"R1": -0.05},
        {"total_equity": -5},
        {"total_assets": 100, "total_liabilities": 105},
    ],
    ids=" and ".join,
)
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_insolvency_is_critical_whichever_figures_show_it(sector, figures):
    sector.file("2024-03-31")
    cells = ",".join(map(str, figures.values()))
    sector.load(f"bank_id,period,R6,{','.join(figures)}\nX,2024-03-31,0.01,{cells}")
    sector.run("2024-06-01")

    kinds = kinds_of(sector.workspace, "X")
    assert (kinds["negative_equity"], kinds["unsound"]) == ("critical", "critical")
    assert load_dossier(sector.workspace, "X").score.components["capital"] == 1


def test_editing_a_stand_in_changes_no_past_report(sector, tmp_path):
    workspace = sector.workspace
    workspace.profiles.mkdir(exist_ok=True)

    def load(period, stand_in):
        (workspace.profiles / "own.toml").write_text(PROFILE.format(stand_in=stand_in))
        rows = (f"{bank},{period},1000,{100 + n},600,30" for n, bank in enumerate(BANKS))
        (tmp_path / "own.csv").write_text(
            "\n".join(["code,day,assets,capital,loans,overdue", *rows])
        )
        assert not ingest(workspace, [tmp_path / "own.csv"]).problems

    load("2023-12-31", "past_due_30_89")
    load("2024-03-31", "past_due_30_89")
    sector.run("2024-06-01")
    then = report_on(workspace, "B01")
    workspace.clock.set("2024-08-15")
    load("2024-06-30", "2 * past_due_30_89")
    sector.run("2024-09-01")

    assert load_dossier(workspace, "B01", date(2024, 6, 1)).figures["R6"] == [0.05, 0.05]
    assert report_on(workspace, "B01", date(2024, 6, 1)) == then
    assert load_dossier(workspace, "B01").figures["R6"] == [0.1, 0.1, 0.1]


@pytest.fixture
def with_side_returns(sector):
    """Two full quarters, each followed by a month in which the banks filed only their cash.

    B01 alone added its capital to the first of those.
    """
    sector.workspace.clock.set("2024-05-01")
    for quarter, month in (("2023-12-31", "2024-01-31"), ("2024-03-31", "2024-04-30")):
        sector.file(quarter)
        sector.load("\n".join(["bank_id,period,cash", *(f"{bank},{month},50" for bank in BANKS)]))
    sector.load("bank_id,period,total_assets,total_liabilities\nB01,2024-01-31,1000,900")
    sector.run("2024-07-15")
    return sector.workspace


def test_a_report_shows_the_same_periods_alone_and_in_a_batch(with_side_returns):
    workspace = with_side_returns
    with workspace.database.reading() as connection:
        batch = load_dossiers(workspace, connection, runs.assessment_on(connection), BANKS)

    assert batch[0].periods == [date(2023, 12, 31), date(2024, 3, 31)]
    assert load_dossier(workspace, "B01").periods == batch[0].periods


@pytest.mark.parametrize("period", [None, "all", "2024-03-31", "2024-01-31"])
def test_a_banks_ratios_are_the_same_alone_and_among_all(with_side_returns, period):
    among_all = list_ratios(with_side_returns, period, percentiles=True).drop(columns="notes")
    alone = list_ratios(with_side_returns, period, "B01", percentiles=True).drop(columns="notes")

    assert len(alone) == {"all": 2, "2024-01-31": 0}.get(period, 1)
    assert alone.equals(among_all[among_all["bank_id"] == "B01"].reset_index(drop=True))


def test_a_side_return_that_shows_insolvency_counts_for_that_bank_alone(sector):
    sector.load(
        "bank_id,period,total_assets,total_equity,net_income,gross_loans,cash,securities"
        + "".join(f"\n{bank},2024-03-31,1000,{100 + n},3,600,50,90" for n, bank in enumerate(BANKS))
    )
    sector.load(
        "bank_id,period,total_assets,total_liabilities"
        + "".join(f"\n{bank},2024-04-30,1000,{1100 if bank == 'B09' else 900}" for bank in BANKS)
    )
    sector.run("2024-07-15")

    assert kinds_of(sector.workspace, "B09")["negative_equity"] == "critical"
    assert load_dossier(sector.workspace, "B10").period == date(2024, 3, 31)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_monthly_side_returns_never_displace_a_yearly_filing(sector):
    sector.file("2021-12-31")
    sector.file("2022-12-31")
    months = [month_end(date(2022, 12, 31), later) for later in range(1, 16)]
    sector.load("\n".join(["bank_id,period,cash", *(f"{b},{m},50" for b in BANKS for m in months)]))

    assert "on the filings of 2022-12-31" in sector.run("2024-06-01").summary


@pytest.fixture
def mostly_yearly(sqlite_workspace, tmp_path):
    """Eleven banks file each June for the year. Nine file each quarter. All earn 1.2% a year."""
    quarters = [month_end(date(2024, 9, 30), -3 * back) for back in range(14)]
    rows = [f"Y{n},{day},1000,100,12" for n in range(11) for day in quarters if day.month == 6]
    rows += [f"Q{n},{day},1000,100,{day.month}" for n in range(9) for day in quarters]
    header = "bank_id,period,total_assets,total_equity,net_income"
    (tmp_path / "a.csv").write_text("\n".join([header, *rows]))
    ingest(sqlite_workspace, [tmp_path / "a.csv"])
    return sqlite_workspace


@pytest.mark.parametrize("period", [None, "all", "2022-06-30", "2022-03-31"])
def test_only_a_yearly_filer_has_each_filing_taken_for_a_whole_year(mostly_yearly, period):
    assert set(list_ratios(mostly_yearly, period)["R9"].round(10)) == {0.012}


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_the_chart_of_a_yearly_filer_among_quarterly_ones_is_unbroken(sector):
    for back in range(9):
        period = month_end(date(2023, 12, 31), -3 * back)
        sector.file(str(period), without=() if period.month == 12 else ["B03"])
    sector.run("2024-06-01")

    dots = {
        bank: load_dossier(sector.workspace, bank).trends[0].chart.count("<circle")
        for bank in ("B03", "B04")
    }

    assert dots == {"B03": 1, "B04": 1}


def test_the_listing_the_view_and_the_monthly_report_have_one_watch_list(insolvent):
    workspace, columns = insolvent.workspace, ("bank_id", "bank_name", "severity", "rank")
    insolvent.load("bank_id,bank_name,examiner\nB05,Renamed Since,ana")
    listed = [
        tuple(map(row.get, columns)) for row in watch_list(workspace, AlertFilter()).records()
    ]
    with workspace.database.reading() as connection:
        query = f"SELECT {', '.join(columns)} FROM watch_list ORDER BY level DESC, rank"
        in_sql = connection.exec_driver_sql(query).all()
    reported = monthly_review(workspace).now.watch_list

    assert len(listed) == 3
    assert listed == in_sql == [tuple(getattr(row, key) for key in columns) for row in reported]


def test_a_dry_run_finds_what_the_night_then_records(sector):
    sector.file("2023-12-31")
    sector.file("2024-03-31", equity={"B05": -20}, without=["B09"])
    sector.workspace.clock.set("2024-06-01")
    rehearsed = rehearse_night(sector.workspace)
    sector.run("2024-06-01")
    recorded = list_alerts(sector.workspace, AlertFilter()).records()

    assert {"negative_equity", "overdue"} <= {alert["kind"] for alert in recorded}
    assert sorted(rehearsed.rows) == sorted(tuple(map(a.get, rehearsed.columns)) for a in recorded)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE filings SET total_equity = 1",
        "DELETE FROM filings",
        "UPDATE filing_blocks SET period = '2001-03-31'",
        "DELETE FROM filing_blocks",
        "UPDATE loads SET loaded_on = '2001-03-31'",
        "UPDATE alerts SET severity = 'watch'",
        "UPDATE alert_states SET severity = 'watch'",
        "DELETE FROM alert_states",
        "DELETE FROM assessment_parts",
        "UPDATE score_versions SET score = 0",
        "UPDATE load_periods SET available_on = '2001-03-31'",
        "UPDATE assessments SET banks_on_alert = 0",
    ],
)
def test_no_sql_parts_a_second_copy_from_its_first(insolvent, statement):
    refused = pytest.raises(sa.exc.DBAPIError, match="permanent")
    with refused, insolvent.workspace.database.writing() as connection:
        connection.exec_driver_sql(statement)


WITH_A_NEW_ITEM = """
import sys
from ews.domain import items
items.ITEMS["fee_income"] = items.Item("fee_income", "Fee income", items.ItemKind.INCOME)
import ews
with ews.open(sys.argv[1]) as supervision:
    supervision.ingest(sys.argv[2])
    print(supervision.ratios(bank="A")["fees"].item())
    print(supervision.filings(bank="A")["fee_income"].item())
"""


def test_a_new_item_is_one_declaration_and_no_migration(sqlite_workspace, tmp_path):
    root = sqlite_workspace.root
    (root / "ews.toml").write_text('indicators.fees.formula = "fee_income / total_assets"')
    (tmp_path / "a.csv").write_text("bank_id,period,total_assets,Fee income\nA,2024-06-30,1000,5")

    command = [sys.executable, "-c", WITH_A_NEW_ITEM, root, tmp_path / "a.csv"]

    assert subprocess.check_output(command, text=True).split() == ["0.01", "5.0"]
