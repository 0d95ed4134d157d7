"""Measures and the comparison of banks, through the API and the forms."""

import pytest

from ews.operations.ingest import ingest
from ews.operations.nightly import run_night
from tests.web.conftest import SCRIPT, one_database

API = "/api/v1"
MEASURE = {"bank": "B05", "type": "Capital increase", "deadline": "2024-06-30"}


def test_the_api_records_changes_and_lists_a_measure(site):
    examiner = site.visitor("examiner")
    terms = MEASURE | {"target": "R1 >= 5%", "legal_basis": "Section 41"}

    made = examiner.post(f"{API}/measures", json=terms)
    assert (made.status_code, made.json()["owner"]) == (201, "examiner")
    changed = examiner.post(f"{API}/measures/1", json={"target": None, "note": "Agreed"}).json()

    assert (changed["target"], changed["legal_basis"]) == (None, "Section 41")
    assert "Agreed" in changed["history"][-1]["what"]
    assert [e["state"] for e in examiner.get(f"{API}/measures").json()["items"]] == ["overdue"]
    assert examiner.get(f"{API}/measures?as_of=2024-08-31").json()["items"] == []
    assert examiner.get(f"{API}/measures/1?as_of=2024-08-31").status_code == 404
    refused = examiner.post(f"{API}/measures", json=MEASURE | {"target": "R1 >= 5"})
    assert (refused.status_code, "R1 >= 5%" in refused.json()["detail"]) == (400, True)


@one_database
@pytest.mark.parametrize("role", ["viewer", "analyst"])
def test_only_an_examiner_records_or_changes_a_measure(site, role):
    site.visitor("examiner").submit("/measures", **MEASURE)
    other = site.visitor(role)

    assert other.post(f"{API}/measures", json=MEASURE).status_code == 403
    assert other.post(f"{API}/measures/1", json={"note": "No"}).status_code == 403
    assert other.submit("/measures/1/status", status="withdrawn").status_code == 403
    assert "Capital increase" in other.get("/banks/B05").text
    assert "Record a measure" not in other.get("/banks/B05").text


@one_database
def test_a_form_clears_the_terms_that_it_sends_empty_and_no_others(site):
    examiner = site.visitor("examiner")
    examiner.submit("/measures", **MEASURE, target="R1 >= 5%", legal_basis=SCRIPT, requirement="")

    examiner.submit("/measures/1", target="", note="")
    examiner.submit("/measures/1/status", status="completed", note="x\r\n" * 4999 + "x")

    measure = examiner.get(f"{API}/measures/1").json()
    assert (measure["target"], measure["legal_basis"]) == (None, SCRIPT)
    assert measure["state"] == "completed"
    assert SCRIPT not in examiner.get("/banks/B05").text
    assert "No bank has the id or name" in examiner.get("/measures?bank=nobody").text
    assert "B05" not in examiner.get("/measures.csv").text
    assert "B05" in examiner.get("/measures.csv?state=completed").text


@one_database
def test_no_measure_is_offered_for_a_bank_that_has_failed(site, tmp_path):
    (tmp_path / "exits.csv").write_text("bank_id,date,event\nB05,2024-08-20,failure")
    ingest(site.workspace, [tmp_path / "exits.csv"])
    run_night(site.workspace, reports=False)
    examiner = site.visitor("examiner")

    assert "Record a measure" not in examiner.get("/banks/B05").text
    assert "Record a measure" in examiner.get("/banks/B06").text


@one_database
def test_the_api_and_the_csv_compare_every_bank_asked_for(site):
    viewer = site.visitor("viewer")

    rows = viewer.get(f"{API}/compare?bank=B07&bank=harbour").json()["items"]

    assert [(row["bank_id"], row["R1"]) for row in rows] == [("B07", -0.005), ("B05", -0.03)]
    assert "'=1+1" in viewer.get("/compare.csv?bank=B07&bank=B05").text
    assert viewer.get(f"{API}/compare?bank=B07&bank=nobody").status_code == 404
    assert viewer.get(f"{API}/compare").status_code == 400


@one_database
def test_a_bank_that_cannot_be_added_leaves_the_others_side_by_side(site):
    viewer = site.visitor("viewer")
    six = "&".join(f"bank=B1{number}" for number in range(6))

    unknown, many = (
        viewer.get("/compare?bank=B05&add=nobody").text,
        viewer.get(f"/compare?{six}").text,
    )

    assert "No bank has the id or name" in unknown
    assert "Harbour Bank" in unknown
    assert "At most 5 banks" in many
    assert ("Bank B14" in many, "Bank B15" in many) == (True, False)
    assert "nothing to compare" in viewer.get("/compare?bank=B05&as_of=2020-01-01").text
    assert SCRIPT not in viewer.get("/compare?bank=B05&bank=B06").text
