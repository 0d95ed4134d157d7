import io
import json
import re
from dataclasses import replace
from datetime import date

import pypdf
import pytest

from ews.domain.alerts import AlertFilter
from ews.domain.built_in import BUILT_IN, CORE_RATIOS
from ews.errors import NotFoundError
from ews.language import reading_in, tr
from ews.operations import workflow
from ews.operations.alerts import list_alerts
from ews.operations.dossier import load_dossier
from ews.operations.ingest import ingest
from ews.operations.nightly import run_night
from ews.operations.reports import bank_pdf
from ews.operations.scores import list_scores
from ews.operations.train import train
from ews.operations.workspace import init_workspace
from ews.settings.running import ReportSettings

RAW_VALUE = re.compile(r"\b(nan|NaN|NaT|None(?! of|:)|inf|null|[a-z]+(_[a-z0-9]+)+)\b")


@pytest.fixture
def report(simulated, pages):
    return lambda bank_id, as_of=None: pages(bank_pdf(simulated, bank_id, as_of)[1])


@pytest.fixture
def flagged(simulated):
    rows = list_scores(simulated).records()
    return [row for row in rows if row["flagged"] and row["bank_id"].startswith("B0")][-1]


def figure(text):
    return float(text.replace("−", "-").replace(",", "").rstrip("%×"))


def test_the_scorecard_shows_the_ratios_that_the_command_gives(simulated, cli, report, flagged):
    asked = ("ratios", "--bank", flagged["bank_id"], "--period", "all", "--format", "json")
    listed = json.loads(cli(simulated, *asked).stdout)[-5:]
    scorecard = report(flagged["bank_id"])[1]

    for key in CORE_RATIOS:
        row = re.search(rf"{BUILT_IN[key].label}((?: [−\d.,]+[%×]){{5}})", scorecard)
        shown = row.group(1).split()
        factor = 100 if shown[0].endswith("%") else 1
        expected = [filing[key] * factor for filing in listed]
        assert list(map(figure, shown)) == pytest.approx(expected, abs=0.0051), key


def test_page_one_shows_the_scores_that_the_command_gives(simulated, cli, report, flagged):
    asked = ("scores", "--bank", flagged["bank_id"], "--format", "json")
    (score,) = json.loads(cli(simulated, *asked).stdout)
    page = report(flagged["bank_id"])[0]

    for model, name in {"mda": "Discriminant", "logit": "Logit", "probit": "Probit"}.items():
        shown, side, cutoff, result = re.search(rf"{name} (\S+) (\w+) (\S+) (\w+)", page).groups()
        assert figure(shown) == pytest.approx(score[model], abs=5.1e-5)
        is_past = (figure(shown) < figure(cutoff)) == (side == "below")
        assert (result == "Flagged") == score[f"{model}_flag"] == is_past
    assert f"{score['rank']} of " in page
    assert f"{score['probability']:.1%} Failure probability" in page
    assert score["reasons"][0].replace(" -", " −").replace("(-", "(−") in page


@pytest.mark.parametrize("bank_id", ["../LONG", "ONCE", "HALF", "BUST", "LATE"])
def test_an_awkward_bank_gets_a_whole_report_with_nothing_raw_in_it(report, bank_id):
    pages = report(bank_id)

    assert 3 <= len(pages) <= 5
    assert "What to examine first" in pages[0]
    assert "CAMEL scorecard" in pages[1]
    assert not RAW_VALUE.search(" ".join(pages))
    for number, page in enumerate(pages, start=1):
        assert f"Page {number} of {len(pages)}" in page
        assert "CONFIDENTIAL SUPERVISORY INFORMATION" in page


def test_names_and_notes_stay_text(report):
    text = " ".join(report("../LONG"))

    assert "Акціонерне товариство <b>& «Східно-Український" in text
    assert "A tip-off about <i>loans</i>" in text
    assert '“<img src="ews.css"> Visited the board.”' in text


def test_negative_equity_is_critical_and_its_ratios_are_the_worst_case(report):
    first, second, *_ = report("BUST")

    assert "Critical" in first
    assert "Negative equity" in first
    assert re.search(r"Debt-to-equity ratio (\S+ ){4}worst case", second)
    assert not re.search(r"100(\.0+)?%|1\.0000", first.partition("Why it is")[0])


@pytest.mark.parametrize(("bank_id", "why"), [("BARE", "lacks"), ("ASIDE", "was set aside")])
def test_a_bank_that_cannot_be_scored_is_told_why_and_never_called_sound(report, bank_id, why):
    first = report(bank_id)[0]

    assert "On alert since 2 December 2024" in first
    assert why in first
    assert "Failure probability" not in first


@pytest.mark.parametrize(("bank_id", "doubt"), [("LATE", "older filing"), ("ONCE", "imputes")])
def test_a_score_on_old_or_imputed_figures_says_so_in_the_verdict(simulated, bank_id, doubt):
    assert doubt in load_dossier(simulated, bank_id).verdict.summary


def test_a_sound_bank_is_told_so_with_where_it_stands(report):
    first = report("ONCE")[0]

    assert "No warning is in force" in first
    assert "Among its peers it stands best on" in first


def test_a_sector_with_no_model_says_why_and_still_says_what_changed(small, pages):
    weakest = list_scores(small).records()[0]

    first, *rest = pages(bank_pdf(small, weakest["bank_id"])[1])

    assert "ranked by their weakest component" in first
    assert "no probability of failure is given" in " ".join(rest)
    assert re.search(r"What changed .* (rose|fell)", first)


def test_the_published_equations_are_named_as_foreign_on_page_one(simulated_copy, pages):
    train(simulated_copy, preset="kazakhstan")
    run_night(simulated_copy, reports=False)

    assert "Kazakh" in pages(bank_pdf(simulated_copy, "LATE")[1])[0]


def test_a_past_report_is_unchanged_by_amendments_and_later_runs(simulated_copy, tmp_path, pages):
    day = date(2024, 12, 31)
    before = bank_pdf(simulated_copy, "LATE", day)
    amendment = tmp_path / "amendment.csv"
    amendment.write_text("bank_id,period,nonperforming_loans\nLATE,2024-03-31,999999\n")
    ingest(simulated_copy, [amendment])
    run_night(simulated_copy, reports=False)

    assert bank_pdf(simulated_copy, "LATE", day) == before
    now = " ".join(pages(bank_pdf(simulated_copy, "LATE")[1]))
    assert "Amended after first filing: 31 March 2024." in now


def test_a_bank_that_has_left_is_shown_as_it_was_last_scored(simulated_copy, tmp_path):
    (tmp_path / "events.csv").write_text("bank_id,date,event\nBUST,2025-01-10,failure\n")
    ingest(simulated_copy, [tmp_path / "events.csv"])
    run_night(simulated_copy, reports=False)

    dossier = load_dossier(simulated_copy, "BUST")

    assert dossier.verdict.level == "Failed"
    assert dossier.assessment.as_of == date(2024, 12, 2)
    assert dossier.history[0].text.startswith("Closed as failed: ")


def test_there_is_no_report_from_before_a_bank_was_first_scored(simulated):
    with pytest.raises(NotFoundError, match="was not live in any run up to 2024-09-02"):
        load_dossier(simulated, "ONCE", date(2024, 10, 1))


def test_a_report_is_pdf_a_with_bookmarks_on_the_authoritys_own_paper(simulated_copy):
    logo = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 30">'
    logo += '<text y="20">Seal</text></svg>'
    (simulated_copy.root / "logo.svg").write_text(logo)
    own = ReportSettings(authority="Банк & Co", marking='"Secret"', paper="Letter", logo="logo.svg")
    settings = simulated_copy.settings.model_copy(update={"reports": own})

    _, pdf = bank_pdf(replace(simulated_copy, settings=settings), "BUST")

    reader = pypdf.PdfReader(io.BytesIO(pdf))
    assert reader.xmp_metadata.pdfaid_part == "2"
    assert "CAMEL scorecard" in [mark.title for mark in reader.outline[1]]
    assert list(reader.pages[0].mediabox)[2:] == [612, 792]
    first = reader.pages[0].extract_text()
    assert all(part in first for part in ("Банк & Co", '"SECRET"', "Seal"))


@pytest.mark.parametrize(
    ("folder", "as_of", "bank"),
    [("peru", date(2022, 6, 1), "Alfin"), ("ukraine", date(2021, 8, 5), "243")],
)
def test_real_banks_with_no_model_get_clean_reports(
    real_data, tmp_path, pages, folder, as_of, bank
):
    workspace = init_workspace(tmp_path)
    ingest(workspace, sorted((real_data / folder).iterdir())[:7])
    run_night(workspace, as_of=as_of, reports=False)

    report = pages(bank_pdf(workspace, bank)[1])

    assert 3 <= len(report) <= 5
    assert "On alert since" in report[0]
    assert not RAW_VALUE.search(" ".join(report).replace("alfin_banco", ""))


@pytest.mark.parametrize("language", ["en", "ru", "es"])
def test_a_long_history_leaves_page_one_whole_and_the_report_within_five_pages(
    simulated_copy, pages, language
):
    alert_id = list_alerts(simulated_copy, AlertFilter(bank="BUST")).records()[0]["alert_id"]
    for number in range(30):
        workflow.add_note(simulated_copy, alert_id, f"Visit {number}. " * 600, by="Олена")

    with reading_in(simulated_copy.language(language)):
        report, last_heading = (
            pages(bank_pdf(simulated_copy, "BUST")[1]),
            tr("What to examine first"),
        )

    assert len(report) <= 5
    assert re.search(rf"{last_heading} 1\. .* 2\. .* 3\. ", report[0])
    assert "Visit 29." in " ".join(report)


def test_a_late_banks_median_and_percentile_are_among_the_same_peers(simulated):
    late = load_dossier(simulated, "LATE")
    peer = next(
        each["bank_id"]
        for each in list_scores(simulated).records()
        if each["peer_group"] == late.score.peer_group and each["period"] > late.score.period
    )

    medians, of_peer = (
        {row.key: row.peer_median for rows in each.scorecard.values() for row in rows}
        for each in (late, load_dossier(simulated, peer))
    )
    assert medians["R6"] == of_peer["R6"]
