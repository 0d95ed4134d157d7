import re
from dataclasses import replace
from datetime import UTC, date, datetime

import openpyxl
import pytest
import sqlalchemy as sa
from msgspec import structs

from ews.domain.alerts import AlertFilter
from ews.errors import EwsError
from ews.operations import workflow
from ews.operations.alerts import watch_list
from ews.operations.backtest import backtest
from ews.operations.browse import active_backtest
from ews.operations.ingest import ingest
from ews.operations.nightly import run_night
from ews.operations.reports import issue_monthly_report_if_due, list_reports
from ews.operations.reports.archive import stationery_of
from ews.operations.reports.model import model_report
from ews.operations.reports.monthly import monthly_report
from ews.operations.reports.monthly_review import monthly_review
from ews.operations.sector import list_sector
from ews.operations.train import train
from ews.output.pdf import to_pdf
from ews.reports.backtests import calibration_gap
from ews.reports.model_review import ModelReview
from ews.reports.templates import fill as fill_template
from ews.store.models import active_model_id, model_summary
from ews.store.tables.models import models

DECEMBER = date(2024, 12, 31)
RAW_VALUE = re.compile(r"\b(nan|NaN|NaT|None(?! is|:)|inf|null|[a-z]+(_[a-z0-9]+)+)\b")


def on(workspace, day):
    return replace(workspace, clock=lambda: datetime.fromisoformat(f"{day}T12:00").astimezone(UTC))


def sheet(path, name):
    headings, *rows = openpyxl.load_workbook(path)[name].values
    return [dict(zip(headings, row, strict=True)) for row in rows]


def test_the_pdf_and_workbook_give_the_watch_list_of_the_months_last_day(
    simulated, tmp_path, pages
):
    expected = watch_list(simulated, AlertFilter(as_of=DECEMBER)).records()

    pdf, workbook = monthly_report(simulated, out=tmp_path)

    assert pdf.name == "monthly_2024-12.pdf"
    text = " ".join(pages(pdf))
    assert f"{len(expected)} of " in pages(pdf)[0]
    assert all(bank["bank_id"] in text for bank in expected)
    assert not RAW_VALUE.search(text)
    rows = sheet(workbook, "Watch list")
    assert {row["Bank id"]: row["Since"].date() for row in rows} == {
        bank["bank_id"]: bank["since"] for bank in expected
    }
    assert rows[0]["Probability"] == pytest.approx(expected[0]["probability"])
    name = openpyxl.load_workbook(workbook)["Watch list"]["B2"]
    assert (name.value, name.data_type) == ("=Insolvent Bank", "s")


def test_the_annex_gives_each_further_bank_a_line_whatever_its_name(simulated, tmp_path, pages):
    review, stationery = monthly_review(simulated), stationery_of(simulated)
    names = ["Short <b>Bank</b>", "Plain Bank", "A Bank With A Name That Runs On " * 2]
    names = {f"X{number}": names[number % 7 // 3] for number in range(120)}
    first = review.now.banks_on_alert[0]
    banks = [structs.replace(first, bank_id=key, bank_name=name) for key, name in names.items()]
    review = replace(review, now=replace(review.now, banks_on_alert=banks))

    printed = to_pdf(fill_template("monthly.html", stationery, review=review), stationery)

    (tmp_path / "monthly.pdf").write_bytes(printed.content)
    annex = " ".join(pages(tmp_path / "monthly.pdf")).partition("rest of the watch list")[2]
    assert re.findall(r"\((X\d+)\)", annex) == list(names)[20:]
    assert annex.count("Critical") == 100
    assert "Short <b>Bank</b> (X21) Critical" in annex


def test_it_opens_with_the_figures_that_ews_sector_gives(simulated, tmp_path, pages):
    (expected,) = list_sector(simulated, as_of=date(2024, 12, 2)).records()

    pdf, workbook = monthly_report(simulated, out=tmp_path)

    assert f"Non-performing loan ratio {expected['R6']:.2%}" in pages(pdf)[0]
    assert sheet(workbook, "Sector")[-1]["Non-performing loan ratio"] == pytest.approx(
        expected["R6"]
    )
    assert sum(row["Banks"] for row in sheet(workbook, "Peer groups")) == expected["banks"]


def test_it_sorts_out_what_is_new_unseen_and_not_taken_up(simulated_copy):
    then = on(simulated_copy, "2024-12-06")
    assigned, acknowledged, *others = (
        alert["alert_id"] for alert in monthly_review(simulated_copy, DECEMBER).not_taken_up
    )
    workflow.assign(then, assigned, "ana", by="ana")
    workflow.acknowledge(then, acknowledged, by="ana")

    review = monthly_review(simulated_copy, DECEMBER)

    assert {"BUST", "LATE", "../LONG"} <= {event["bank_id"] for event in review.opened}
    assert {bank.bank_id for bank in review.unseen} >= {"LATE", "BARE", "ASIDE"}
    assert [alert["alert_id"] for alert in review.not_taken_up] == [assigned, *others]
    assert review.worsened[0].bank_id == "BUST"
    assert review.now.share_of_assets() > review.now.share_of_assets("critical") > 0


def test_a_month_with_no_new_filings_says_so(simulated, tmp_path, pages):
    pdf, _ = monthly_report(simulated, date(2024, 10, 1), out=tmp_path)

    assert "No new filings arrived this month" in pages(pdf)[0]


def test_a_past_month_is_unchanged_by_what_came_later(simulated_copy, tmp_path):
    first = monthly_report(simulated_copy, DECEMBER)
    (tmp_path / "events.csv").write_text("bank_id,date,event\nBUST,2024-12-20,failure\n")
    ingest(simulated_copy, [tmp_path / "events.csv"])
    train(simulated_copy, preset="kazakhstan")
    run_night(simulated_copy, reports=False)
    late = watch_list(simulated_copy, AlertFilter(bank="LATE")).records()[0]
    workflow.close(simulated_copy, late["alert_ids"][0], "It merged.", by="ann")

    assert monthly_report(simulated_copy, DECEMBER) == first
    assert len(list_reports(simulated_copy).rows) == 2


def test_a_regional_report_names_no_bank_from_elsewhere(simulated, tmp_path):
    everywhere = monthly_review(simulated).now.scores
    northern = {score.bank_id for score in everywhere if score.region == "North"}

    pdf, workbook = monthly_report(simulated, region="north", out=tmp_path)

    assert pdf.name == "monthly_2024-12_region-North.pdf"
    assert {row["Bank id"] for row in sheet(workbook, "CAMEL percentiles")} == northern
    for name in ("Watch list", "New alerts", "Not taken up", "Movers", "Overdue and unscorable"):
        assert {row["Bank id"] for row in sheet(workbook, name)} <= northern


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"region": "Nroth"}, "Did you mean North"),
        ({"month": date(2024, 8, 1)}, "first month with a report is 2024-09"),
        ({"month": date(2025, 2, 1)}, "has not begun"),
    ],
)
def test_a_report_that_could_only_be_empty_is_refused(simulated, asked, message):
    with pytest.raises(EwsError, match=message):
        monthly_review(simulated, **asked)


def test_the_scheduler_issues_a_month_once_it_is_over_and_only_once(workspace, fill):
    small = fill(workspace)
    assert issue_monthly_report_if_due(small) == []
    monthly_report(small)

    issued = issue_monthly_report_if_due(on(small, "2025-02-01"))

    assert [path.name for path in issued] == ["monthly_2025-01.v2.pdf", "monthly_2025-01.v2.xlsx"]
    assert issue_monthly_report_if_due(on(small, "2025-02-02")) == []


def test_the_model_report_gives_the_stored_statistics(simulated_copy, pages):
    backtest(simulated_copy, 2023, 2023)
    with simulated_copy.database.reading() as connection:
        model = model_summary(connection, active_model_id(connection))

    text = " ".join(pages(model_report(simulated_copy)[0]))

    mda, logit = model.mda, model.logit
    assert f"{mda['eigenvalue']:.3f} {mda['canonical_correlation']:.3f}" in text
    assert f"{logit['cox_snell_r2']:.3f} {logit['nagelkerke_r2']:.3f}" in text
    assert f"Constant {logit['coefficients'][-1]['coefficient']:.4f}".replace("-", "−") in text
    for heading in ("Screening", "Probit", "Cut-off curves", "Backtest", "Drift as of", "Limits"):
        assert heading in text
    assert f"clustered by bank. The sample has {logit['clusters']['banks']} banks" in text
    assert not RAW_VALUE.search(text)


def test_each_steps_likelihood_ratio_is_its_change_in_deviance(simulated):
    with simulated.database.reading() as connection:
        fit = model_summary(connection, 1).logit

    first = ModelReview.binary_steps(fit)[0]

    null_deviance = -2 * fit["null_log_likelihood"]
    assert first["likelihood_ratio"] + first["minus_2_log_likelihood"] == pytest.approx(
        null_deviance
    )
    assert first["score_test"] != first["likelihood_ratio"]


@pytest.mark.parametrize(
    "other", [{"preset": "kazakhstan"}, {"horizon_months": 24}, {"labels": "events"}]
)
def test_another_methods_backtest_is_not_shown_as_the_models(simulated_copy, other):
    backtest(simulated_copy, 2023, 2023, **other)
    assert active_backtest(simulated_copy) is None

    backtest(simulated_copy, 2022, 2022, labels="erosion")
    backtest(simulated_copy, 2023, 2023, **other)
    assert active_backtest(simulated_copy)["first_year"] == 2022


def test_the_calibration_table_says_which_years_it_leaves_out(simulated_copy, pages):
    done = backtest(simulated_copy, 2016, 2023)
    given = done.predictions.groupby(done.predictions["period"].dt.year)["probability"].count()

    gap = calibration_gap(done.results)

    assert given.iloc[0] == 0 < given.iloc[-1]
    assert all(str(year) in gap for year in given.index[given == 0])
    assert {row["caught"] for row in done.results["list_sizes"] if row["share"] == 0.01} == {None}
    text = " ".join(pages(model_report(simulated_copy)[0]))
    assert gap in text
    # The pooled share and each period's list are two measures, with two names.
    assert "riskiest filings of all years together" in text
    assert "top 2%" not in text.lower()


def test_a_model_stored_with_ordinary_errors_is_never_called_clustered(simulated_copy, pages, cli):
    with simulated_copy.database.writing() as connection:
        summary = connection.scalar(sa.select(models.c.summary))
        for link in ("logit", "probit"):
            del summary[link]["standard_errors"], summary[link]["clusters"]
        connection.execute(models.update().values(summary=summary))

    report = " ".join(pages(model_report(simulated_copy)[0]))

    for text in (report, cli(simulated_copy, "models", "show").stdout):
        assert "Standard errors are ordinary" in text
        assert "clustered" not in text
    assert "Wald chi-square" not in report


@pytest.mark.parametrize(
    ("preset", "telling"),
    [("kazakhstan", "37.8650"), ("paper", "held out"), ("starter", "fitted on banks of the")],
)
def test_each_preset_has_its_model_report(simulated_copy, pages, preset, telling):
    model_id = train(simulated_copy, preset=preset, challenger=True).model_id

    assert telling in " ".join(pages(model_report(simulated_copy, model_id)[0]))


def test_with_no_model_the_model_report_says_what_is_done_instead(small, pages):
    assert "What is done instead" in pages(model_report(small)[0])[0]
