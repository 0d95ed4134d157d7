import csv
import io
import json
import re
from datetime import date

import pytest
import sqlalchemy as sa

from ews.domain.alerts import AlertFilter, Placing, first_for_attention
from ews.domain.folding import folded
from ews.domain.vocabulary import Severity
from ews.errors import EwsError
from ews.library import Supervision
from ews.operations import bank_work, browse, measures, workflow
from ews.operations.alerts import watched_banks
from ews.operations.reports.monthly_review import monthly_review
from tests.operation.conftest import SmallSector
from tests.web.conftest import Site, one_database
from tests.web.eventful import ASSETS, alerts_of, eventful_sector, file_quarter


@pytest.fixture
def sector(workspace, tmp_path, as_after):
    return SmallSector(as_after(eventful_sector, workspace), tmp_path, files=4)


@pytest.mark.parametrize(
    ("on_file", "typed"),
    [
        ("Crédito", "CREDITO"),
        ("Cre\u0301dito", "crédito"),
        ("Łódź", "lodz"),
        ("İş Bankası", "is bankasi"),
        ("Großbank", "grossbank"),
        ("Sør-Trøndelag", "sor-trondelag"),
        ("Đông Á", "dong a"),
        ("ЁЛКА", "елка"),
        ("Қазақстан", "казакстан"),
        ("Кур’єр", "кур'єр"),
        ("ΤΡΑΠΕΖΑ ΕΛΛΑΔΟΣ", "τράπεζα ελλάδος"),
        ("الأَهلي", "الاهلي"),
        ("ＭＵＦＧ\u00a0 Bank", "mufg bank"),
    ],
)
def test_case_and_accents_fold_in_any_script(on_file, typed):
    assert folded(on_file) == folded(typed)


def test_folding_keeps_different_letters_apart():
    words = ["bank", "банк", "bonk", "बैंक", "बंक", "銀行", "B-1", "B1"]
    assert len(set(map(folded, words))) == len(words)


def placed(name, severity, assets=1, systemic=False):
    unknown = dict.fromkeys(["rank", "score", "probability", "examiner", "region"])
    return Placing(name, Severity(severity), total_assets=assets, systemic=systemic, **unknown)


SMALL = [placed(f"small{number}", "critical") for number in range(9)]
GIANTS = [placed(f"giant{number}", "critical", 500, True) for number in range(5)]


@pytest.mark.parametrize(
    ("worst_first", "expected"),
    [
        (SMALL, "small0 small1 small2 small3 small4"),
        ([*SMALL, placed("giant", "high", 500, True)], "giant small0 small1 small2 small3"),
        ([*SMALL, placed("giant", "watch", 500, True)], "small0 small1 small2 small3 small4"),
        ([*SMALL, placed("large", "critical", 90)], "small0 large small1 small2 small3"),
        ([*GIANTS, *SMALL], "giant0 giant1 giant2 giant3 giant4 small0"),
        ([], ""),
    ],
)
def test_no_failing_systemic_bank_misses_the_first_five(worst_first, expected):
    assert [each.bank_id for each in first_for_attention(worst_first, 5)] == expected.split()


def test_the_watch_list_says_the_same_of_a_bank_under_any_filter_and_knows_its_size(sector):
    workspace = sector.workspace

    def listed(**filters):
        return watched_banks(workspace, AlertFilter(**filters))

    def said(rows):
        return {row.bank_id: (row.severity, row.since, row.status) for row in rows}

    workflow.acknowledge(workspace, listed(kind="manual")[0].alert_ids[0], by="maria")
    whole = said(listed())
    assert whole["B001"] == ("critical", date(2024, 6, 1), "open")
    for filters in (
        {"kind": "manual"},
        {"status": "acknowledged"},
        {"since": date(2024, 7, 1)},
        {"untouched_days": 30},
        {"region": "north"},
    ):
        assert "B001" in said(listed(**filters)), filters
        assert said(listed(**filters)).items() < whole.items(), filters
    assert said(listed(status="all")).items() > whole.items()
    assert list(said(listed(severity="high"))) == ["B006"]
    assert listed(kind="manual")[0].kinds == ["manual"]

    by_size = [(row.bank_id, row.total_assets) for row in listed(order="assets")]
    assert by_size == sorted(((bank, ASSETS[bank]) for bank in whole), reverse=True)
    assert [row.bank_id for row in listed(order="assets", reverse=True)] == sorted(whole)
    assert listed()[0].bank_id == listed(order="systemic")[0].bank_id == "B007"
    assert monthly_review(workspace).now.first_for_attention(5)[0].bank_id == "B007"
    with workspace.database.reading() as connection:
        flagged = sa.text("SELECT bank_id, total_assets FROM watch_list WHERE systemic")
        assert connection.execute(flagged).all() == [("B007", 7000)]

    live = sum(ASSETS.values()) - ASSETS["B002"] - ASSETS["B008"]
    held = sum(ASSETS[bank] for bank in whole)
    assert browse.sector_overview(workspace, None).history[-1].share_of_assets == held / live
    for alert in alerts_of(workspace, "B007"):
        workflow.close(workspace, alert.alert_id, "Recapitalised", by="maria")
    share = browse.sector_overview(workspace, None).history[-1].share_of_assets
    assert share == (held - 7000) / live == monthly_review(workspace).now.share_of_assets()


def test_a_bank_is_found_however_it_is_typed(sector, cli):
    library, viewer = Supervision(sector.workspace), Site(sector.workspace).visitor("viewer")
    for typed, bank in [
        ("credito", "B001"),
        ("CAJA antigua", "B001"),
        ("b007", "B007"),
        ("надія", "B004"),
        ("lodz spoldzielczy", "B005"),
    ]:
        assert library.banks(typed)["bank_id"].tolist() == [bank]
        assert set(library.scores(bank=typed)["bank_id"]) == {bank}
    assert library.banks("antigua")["found_as"].tolist() == ["Caja Antigua"]
    assert library.banks("quiet")["left_as"].tolist() == ["failure"]
    # A search may guess. What names the bank to act on may not.
    assert library.banks("union, grand")["bank_id"].tolist() == ["B007"]
    assert library.banks("07")["bank_id"].tolist() == ["B007"]
    for typed, refusal in [("07", "No bank has"), ("harbour", "2 banks match")]:
        with pytest.raises(EwsError, match=refusal):
            library.open_alert(typed, "A tip-off", by="maria")

    assert set(library.watch_list(region="ПІВДЕНЬ")["bank_id"]) == {"B003"}
    assert set(library.alerts(examiner="jose", status="all")["bank_id"]) == {"B001", "B002"}
    with pytest.raises(EwsError, match="Did you mean North"):
        library.watch_list(region="Norht")
    shell = cli(
        sector.workspace, "alerts", "list", "--bank=credito", "--region=north", "--format=json"
    )
    assert {row["bank_id"] for row in json.loads(shell.stdout)} == {"B001"}

    for path in ("/watchlist", "/changes.csv", "/sector", "/api/v1/alerts", "/api/v1/stress"):
        answer = viewer.get(f"{path}?as_of=2024-07-01&as_of=2024-09-01")
        assert (answer.status_code, "more than once" in answer.text) == (422, True), path
    assert viewer.get("/compare?bank=B001&bank=B007").status_code == 200
    for path in ("/watchlist.csv", "/changes.csv", "/sector.csv", "/compare.csv?bank=B004"):
        assert viewer.get(path).content.startswith(b"\xef\xbb\xbf"), path


def test_changes_are_complete_and_by_bank_with_exits_first(sector, cli):
    workspace, library = sector.workspace, Supervision(sector.workspace)

    def banks(**filters):
        rows = library.changes(**filters).astype(object).fillna("-").drop_duplicates("bank_id")
        return {r.bank_id: (r.change, r.severity_before, r.severity_now) for r in rows.itertuples()}

    workspace.clock.set("2024-09-03")
    bank_work.take_up(workspace, "B006", "Called the board", by="maria")
    terms = {"type": "Capital increase", "deadline": date(2025, 1, 1), "owner": "maria"}
    measures.add_measure(workspace, "B010", terms, by="maria")
    sector.run("2024-09-04")

    expected = {
        "B008": ("left", "-", "-"),
        "B002": ("left", "critical", "-"),
        "B007": ("raised", "-", "critical"),
        "B004": ("raised", "-", "critical"),
        "B003": ("eased", "critical", "watch"),
        "B006": ("worked", "high", "high"),
        "B010": ("worked", "-", "-"),
    }
    assert list(banks().items()) == list(expected.items())
    assert list(banks(since="2024-09-02")) == ["B006", "B010"]
    assert banks(since="2024-07-01")["B001"] == ("raised", "critical", "critical")
    assert list(banks(region="north")) == ["B002", "B007"]
    assert set(banks(as_of="2024-07-01")) == {"B001", "B002", "B003"}
    with pytest.raises(EwsError, match="known only up to"):
        library.changes(since="2030-01-01")

    viewer, api = Site(workspace).visitor("viewer"), []
    address = "/api/v1/changes?limit=3"
    while address:
        answer = viewer.get(address).json()
        api, address = api + answer["items"], answer["next"]
    exported = csv.DictReader(io.StringIO(viewer.get("/changes.csv").content.decode("utf-8-sig")))
    assert api == json.loads(cli(workspace, "changes", "--format=json").stdout)
    assert [row["note"] for row in exported] == [row["note"] or "" for row in api]
    for page in (viewer.get("/").text.partition('id="changes"')[2], viewer.get("/changes").text):
        assert re.findall(r'class="bank typed" href="/banks/(\w+)', page) == list(expected)

    # A second run of the same day stands alone, and a run with nothing new tells nothing twice.
    sector.load("bank_id,date,event\nB009,2024-09-02,merger")
    sector.run("2024-09-04")
    sector.load("bank_id,date,event\nB005,2024-09-02,closure")
    sector.run("2024-09-04")
    assert list(banks()) == ["B005"]
    exits = library.changes(since="2024-01-01").query("action == 'left'")
    assert exits["bank_id"].tolist() == ["B008", "B002", "B005", "B009"]


def test_where_nothing_was_scored_nothing_is_called_clear(empty_site, cli):
    viewer = empty_site.visitor("viewer")
    for address in ("/", "/watchlist", "/changes", "/banks", "/watchlist?as_of=2020-01-01"):
        page = viewer.get(address).text
        assert "it is not known which" in page, address
        assert "No bank is on alert" not in page, address
    assert viewer.get("/api/v1/watchlist").json()["scored_on"] is None
    said = cli(empty_site.workspace, "alerts", "watch-list").stderr
    assert said == "No run has scored the banks yet, so it is not known which are at risk.\n"


@one_database
def test_a_bank_that_stopped_filing_and_then_proves_to_have_failed_is_news_twice(sector):
    for period, day in [("2024-09-30", "2024-12-01"), ("2025-09-30", "2025-12-01")]:
        sector.workspace.clock.set(day)
        file_quarter(sector, period, {"B007"}, without={"B002", "B007", "B008", "B009"})
        sector.run(day)
    sector.load("bank_id,date,event\nB009,2024-08-15,failure")
    sector.run("2025-12-02")

    library = Supervision(sector.workspace)
    left = library.changes(since="2024-01-01", bank="B009").query("action == 'left'")
    assert left["closed_as"].tolist() == ["stopped filing", "failure"]
    # A systemic bank that falls silent while critical keeps its place.
    first = library.watch_list().iloc[0]
    assert (first.bank_id, first.systemic, first.total_assets) == ("B007", True, 7000)


@one_database
def test_an_alert_that_is_improving_does_not_speak_for_a_bank_with_a_new_one(sector):
    workflow.open_alert(sector.workspace, "B003", "A tip-off", Severity.WATCH, by="maria")

    [row] = watched_banks(sector.workspace, AlertFilter(bank="B003"))
    assert (row.reasons[0], len(row.reasons)) == ("A tip-off", 4)
    assert bank_work.work_on(sector.workspace, "B003").alerts[0].reason == "A tip-off"
