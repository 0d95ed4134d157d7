"""Stress tests as people ask for them: in the shell, in Python, on a page and through the API."""

import io
import json
import re
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from datetime import date

import pandas as pd
import pytest
from openpyxl import load_workbook
from pypdf import PdfReader
from sklearn.metrics import roc_auc_score

from ews.assess import assess
from ews.errors import EwsError
from ews.library import Supervision
from ews.operations.ingest import ingest
from ews.operations.nightly import rehearse_night
from ews.operations.reports import bank_pdf
from ews.operations.reports.monthly_review import monthly_review
from ews.operations.reports.stress import stress_report
from ews.operations.scenarios import list_scenarios
from ews.operations.stress import Baselines, stress
from ews.store import models, runs
from ews.stress.judging import books_of
from ews.stress.shocked import Shock
from tests.operation.supervisor import MARCH, Supervisor
from tests.project.test_docs import ROOT, blocks
from tests.stress.sectors import BANK, CAPITAL, CREDIT
from tests.web.conftest import SCRIPT, Site

SETTINGS = ["--set", "npl_increase=50%", "--set", "provision_rate=0.75"]


@pytest.fixture
def desk(sqlite_workspace, tmp_path):
    sqlite_workspace.clock.set("2024-06-01")
    return Supervisor(sqlite_workspace, tmp_path)


def file_sector(desk, banks):
    """B00 is the worked case. Later banks have more capital, and fewer bad loans."""
    desk.table(
        {
            **BANK, "bank_id": f"B{n:02}", "bank_name": SCRIPT if n == 1 else f"Bank {n}",
            "period": MARCH, "total_equity": 100 + 5 * n, "regulatory_capital": 100 + 5 * n,
            "gross_loans": 700, "nonperforming_loans": 120 - 5 * n, "net_income": 2 + n / 10,
        }
        for n in range(banks)
    )  # fmt: skip


def test_shell_python_page_and_api_agree_and_record_nothing(desk, cli):
    file_sector(desk, 14)
    visitor, asked = Site(desk.workspace).visitor("viewer"), {**CREDIT, "as_of": "2024-06-01"}

    shell = cli(desk.workspace, "stress", *SETTINGS, "--as-of", "2024-06-01", "--format", "json")
    api = visitor.get("/api/v1/stress", params=asked).json()
    python = Supervision(desk.workspace).stress(**CREDIT)
    page = visitor.get("/stress", params=asked).text

    assert json.loads(shell.stdout) == api["items"]
    assert python["capital_shortfall"].tolist() == [e["capital_shortfall"] for e in api["items"]]
    assert api["totals"]["capital_shortfall"] == pytest.approx(5.4)
    assert "It would take 5,400 to restore the minima." in page
    assert SCRIPT not in page
    with desk.workspace.database.reading() as connection:
        assert (runs.last_run(connection), models.list_models(connection)) == (None, [])


@pytest.mark.parametrize("banks", [6, 20], ids=["no model", "starter"])
def test_a_common_shock_does_not_cancel_out_and_a_bank_fares_the_same_alone(desk, banks):
    file_sector(desk, banks)
    scenario = {"loan_losses.gross_loans": 0.05}

    review = stress(desk.workspace, None, scenario)

    def flagged(findings):
        return {each.bank_id for each in findings if each.kind in ("unsound", "weak_component")}

    before = review.outcome.before
    in_full = assess(before.sector, before.model, before.settings).findings()
    after = [each for own in review.outcome.findings.values() for each in own]
    assert len(flagged(after)) > 2 * len(flagged(in_full)) > 0
    assert [(e.bank_id, e.kind, e.severity) for e in before.found] == [
        (e.bank_id, e.kind, e.severity) for e in in_full
    ]
    for row in review.rows[1::4]:
        assert stress(desk.workspace, None, scenario, bank=row["bank_id"]).rows == [row]


def test_with_no_model_a_bank_is_ranked_as_if_it_alone_had_filed_the_loss(desk):
    file_sector(desk, 6)
    outcome = stress(desk.workspace, None, {"loan_losses.gross_loans": 0.02}).outcome
    before = outcome.before
    filed, shocked = (
        before.sector.filings,
        Shock(books_of(before), outcome.scenario).sector().filings,
    )

    def is_flagged_alone(bank_id):
        is_hit = filed["bank_id"] == bank_id
        filings = pd.concat([filed[~is_hit], shocked[is_hit]]).sort_index()
        alone = assess(replace(before.sector, filings=filings), None, before.settings)
        return alone.verdicts["flagged"][bank_id]

    assert weakest_in(outcome) == set(filter(is_flagged_alone, filed["bank_id"]))
    assert 1 < len(weakest_in(outcome)) < 6


def test_banks_that_share_a_turn_at_being_ranked_fare_the_same_alone(desk, monkeypatch):
    file_sector(desk, 6)
    scenario = {"loan_losses.gross_loans": 0.05}
    in_six_turns = weakest_in(stress(desk.workspace, None, scenario).outcome)
    monkeypatch.setattr("ews.stress.brief.MOST_TURNS", 3)

    together = weakest_in(stress(desk.workspace, None, scenario).outcome)

    assert "B03" in in_six_turns - together
    for bank_id in ("B00", "B03"):
        alone = stress(desk.workspace, None, scenario, bank=bank_id).outcome
        assert weakest_in(alone) == together & {bank_id}


def weakest_in(outcome):
    found = (each for own in outcome.findings.values() for each in own)
    return {each.bank_id for each in found if each.kind == "weak_component"}


def test_a_branch_has_no_shortfall_and_a_member_is_not_counted_with_its_parent(desk):
    filed = [{"bank_id": bank, "period": MARCH, **BANK} for bank in ("P", "M", "F")]
    desk.table(
        [
            filed[0] | {"basis": "consolidated", "total_assets": 2100, "leverage_assets": 1000},
            *filed[1:],
        ]
    )
    desk.load("bank_id,type,group\nF,branch,\nM,,P\nP,,P")

    review = stress(desk.workspace, None, CREDIT)

    shortfalls = {row["bank_id"]: row["capital_shortfall"] for row in review.rows}
    assert shortfalls == {"P": pytest.approx(5.4), "M": pytest.approx(5.4), "F": None}
    assert (review.totals["loss"], review.totals["capital_shortfall"]) == pytest.approx((90, 5.4))


def file_parent_and_member(desk):
    parent = {"basis": "consolidated", "total_assets": 4000, **dict.fromkeys(CAPITAL, 400)}
    filed = [{"bank_id": bank, "period": MARCH, **BANK} for bank in "PM"]
    desk.table([filed[0] | parent, filed[1]])
    desk.load("bank_id,group\nM,P\nP,P")


def test_a_members_shortfall_counts_in_the_total_though_its_parent_has_none(desk):
    file_parent_and_member(desk)

    totals = stress(desk.workspace, None, CREDIT).totals

    assert (totals["loss"], totals["capital_shortfall"]) == pytest.approx((45, 5.4))
    assert totals["share_of_assets_short"] == 1000 / 4000


def file_group(desk, *, head_files_solo):
    """Only the group as a whole has the bad loans of the worked case."""
    sound = {**BANK, "period": MARCH, "total_assets": 900, "nonperforming_loans": 10}
    solo = [{"bank_id": each, **sound} for each in ("M", "P")[: 1 + head_files_solo]]
    desk.table([*solo, {"bank_id": "P", "period": MARCH, "basis": "consolidated", **BANK}])
    desk.load("bank_id,group\nM,P")


@pytest.mark.parametrize("head_files_solo", [True, False], ids=["parent bank", "holding"])
def test_the_losses_of_a_whole_group_fall_on_its_consolidated_capital(desk, head_files_solo):
    file_group(desk, head_files_solo=head_files_solo)

    review = stress(desk.workspace, None, CREDIT)

    head, member = review.rows
    assert (head["bank_id"], head["severity_after"]) == ("P", "critical")
    assert (head["capital_shortfall"], member["capital_shortfall"]) == pytest.approx((5.4, 0))
    assert review.totals["loss"] == 3.75 * (1 + head_files_solo)
    assert review.totals["capital_shortfall"] == pytest.approx(5.4)
    assert stress(desk.workspace, None, CREDIT, bank="P").rows == [head]


def test_the_monthly_report_counts_the_head_of_a_group_among_the_banks(desk):
    file_group(desk, head_files_solo=False)
    desk.run("2024-06-01")

    assert monthly_review(desk.workspace).now.banks == 2


def test_the_monthly_report_does_not_add_a_members_assets_to_its_parents(desk):
    file_parent_and_member(desk)
    desk.run("2024-06-01")

    assert monthly_review(desk.workspace).now.total_assets == 4000


def test_the_loss_of_the_banks_that_are_tested_on_an_older_filing_is_stated(desk):
    file_sector(desk, 3)
    desk.table([{"bank_id": "Late", "period": "2023-12-31", **BANK}])

    said = " ".join(stress(desk.workspace, None, CREDIT).assumptions)

    assert "for 31 March 2024 and is tested on an older one, with a loss of 45,000." in said


def test_what_ifs_at_the_same_moment_take_turns_at_the_sector_that_they_share(desk):
    file_sector(desk, 3)
    baselines = Baselines()

    with ThreadPoolExecutor() as pool, baselines.on(desk.workspace, desk.workspace.today()):
        asked = pool.submit(stress, desk.workspace, None, CREDIT, bank="B00", baselines=baselines)
        assert not wait([asked], timeout=0.5).done

    assert asked.result().totals["loss"] == 45


def test_a_banks_page_has_the_sector_judged_before_its_what_if_is_sent(desk, monkeypatch):
    file_sector(desk, 3)
    visitor = Site(desk.workspace).visitor("viewer")
    desk.run("2024-06-01")

    (ahead,) = re.findall('rel="prefetch" href="(.*?)"', visitor.get("/banks/B00").text)
    assert visitor.get(ahead).status_code == 204

    monkeypatch.delattr("ews.operations.stress._unshocked")
    assert "5,400" in visitor.get("/stress", params={"bank": "B00", **CREDIT}).text


def test_the_starter_is_not_fitted_again_while_the_last_run_stands(desk, monkeypatch):
    file_sector(desk, 14)
    desk.run("2024-06-01")
    monkeypatch.delattr("ews.operations.train._fit")

    assert "unsound" in {each["kind"] for each in rehearse_night(desk.workspace).records()}
    assert stress(desk.workspace, None, CREDIT).outcome.before.model.model_id == 1


def test_capital_and_exposures_in_another_return_are_shocked_too(desk):
    main = {"total_assets": 1000, "total_equity": 100, "gross_loans": 700}
    other = {"regulatory_capital": 100, "risk_weighted_assets": 800, "largest_exposures": 90}
    desk.table([{"bank_id": "A", "period": MARCH, **main}])
    desk.table([{"bank_id": "A", "period": MARCH, "return": "capital", **other}])

    (row,) = stress(desk.workspace, "concentration").rows

    assert (row["R2_after"], row["capital_shortfall"]) == pytest.approx((55 / 755, 5.4))
    assert "Minimum total capital" in row["breaches"]


def test_a_server_takes_saved_names_but_no_path_and_sees_new_filings(desk, tmp_path):
    file_sector(desk, 2)
    desk.workspace.scenarios.mkdir()
    (desk.workspace.scenarios / "ours.toml").write_text("npl_increase = 0.5")
    (desk.workspace.scenarios / "broken.toml").write_text("npl_increase = ")
    (outside := tmp_path / "outside.toml").write_text("npl_increase = 0.5")
    visitor = Site(desk.workspace).visitor("viewer")

    def ask(**asked):
        return visitor.get("/api/v1/stress", params={"bank": "B00", **asked})

    assert ask(scenario="ours").json()["totals"]["loss"] == 30
    desk.table([{"bank_id": "B00", "period": MARCH, **BANK, "nonperforming_loans": 140}])
    assert ask(scenario="ours").json()["totals"]["loss"] == 35
    assert {ask(scenario=each).status_code for each in (outside, "../../outside")} == {404}
    assert {ask(npl_increase=each).status_code for each in ("11", "nan", "a")} == {400}
    refused = visitor.get("/stress", params={"deposit_outflow": "20"})
    assert (refused.status_code, 'value="20"' in refused.text) == (400, True)


@pytest.mark.parametrize(
    ("scenario", "changes", "message"),
    [
        ("advers", {}, "Did you mean adverse"),
        ("none.toml", {}, "There is no file"),
        (None, {"npl_increse": 1}, "Did you mean npl_increase"),
        (None, {"deposit_outflow": 30}, "deposit_outflow: give a share from 0% to 100%"),
        (None, {"loan_losses": {"total_deposits": 0.1}}, "cannot be written off"),
        (None, {}, "No main return was known"),
    ],
)
def test_mistakes_are_named(desk, scenario, changes, message):
    with pytest.raises(EwsError, match=message):
        Supervision(desk.workspace).stress(scenario, **changes)


def test_the_shipped_scenarios_and_the_manuals_example_are_valid(desk):
    desk.workspace.scenarios.mkdir()
    (example,) = blocks(ROOT / "docs/stress.md", "toml")
    (desk.workspace.scenarios / "ours.toml").write_text(example)

    sources = {name: source for name, *_, source in list_scenarios(desk.workspace).rows}

    assert sources.pop("ours") == "Our crisis of 2009"
    assert {each.partition(":")[0] for each in sources.values()} == {"Illustrative"}


def test_the_report_says_what_happens_and_what_was_not_assessed(desk):
    file_sector(desk, 3)

    pdf, workbook = stress_report(desk.workspace, None, {**CREDIT, "rate_rise": 0.02})

    text = " ".join(" ".join(page.extract_text() for page in PdfReader(pdf).pages).split())
    assert "1 of the 3 banks assessed, with 33.3% of their assets, would fall short" in text
    assert "Bad loans rise by 50%." in text
    assert "The effect of interest rates on securities: no figure for securities." in text
    columns = {cells[0].value: cells[1:] for cells in load_workbook(workbook)["Banks"].columns}
    assert [cell.value for cell in columns["Capital shortfall"]] == pytest.approx([5.4, 0, 0])


def test_a_banks_report_says_what_its_run_found_whatever_is_loaded_later(desk):
    file_sector(desk, 3)
    desk.run("2024-06-01")
    desk.table([{"bank_id": "B00", "period": MARCH, "nonperforming_loans": 10}], "2024-06-02")

    pages = PdfReader(io.BytesIO(bank_pdf(desk.workspace, "B00")[1])).pages

    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    # Half of a rise of 60 in bad loans, and 2% of 700, leave 56 of capital against 756.
    assert "it would lose 44,000. Its capital adequacy ratio would go from 12.5% to 7.4%" in text
    assert "It would need 4,480 of new capital" in text


def test_a_property_bust_on_the_american_filings_of_2007(desk, real_data, tmp_path):
    panel = next((real_data / "fdic").glob("financials_*.parquet"))
    filed = pd.read_parquet(panel, filters=[("REPDTE", "==", "20071231")])
    filed.to_parquet(tmp_path / "2007.parquet")
    ingest(desk.workspace, [tmp_path / "2007.parquet"])
    failures = pd.read_csv(real_data / "fdic" / "failures.csv", dtype="str")

    review = stress(desk.workspace, "property", as_of=date(2008, 3, 1))

    totals, banks = review.totals, review.outcome.banks
    assert (totals["banks"], round(totals["loss"] / 1e6), totals["banks_insolvent"]) == (
        8534,
        420,
        407,
    )
    days = pd.to_datetime(failures["date"])
    failed = banks.index.isin(failures["bank_id"][days.between("2008-03-01", "2011-12-31")])
    ranked = [roc_auc_score(failed, -banks[key]) for key in ("R1_before", "R1_after")]
    assert ranked == pytest.approx([0.61, 0.81], abs=0.006)
