import csv
import io
import json

import openpyxl
import pytest

from ews.library import Supervision
from ews.operations.reports.monthly_review import monthly_review
from ews.operations.sector import list_sector
from tests.operation.conftest import SmallSector
from tests.web.conftest import SCRIPT, Site, one_database

FILINGS = """bank_id,period,total_assets,total_equity,gross_loans,nonperforming_loans,net_income
A,2024-03-31,800,80,500,25,2
B,2024-03-31,100,20,50,1,1
A,2024-06-30,900,-90,600,60,-170
B,2024-06-30,100,20,50,1,2
"""


@pytest.fixture
def loaded(workspace, tmp_path):
    sector = SmallSector(workspace, tmp_path)
    sector.load(FILINGS)
    sector.load(f"bank_id,region\nA,{SCRIPT}\nB,South")
    return sector


@one_database
def test_shell_python_api_and_page_agree_with_no_run(loaded, workspace, cli):
    viewer = Site(workspace).visitor("viewer")

    (answer,) = viewer.get("/api/v1/sector").json()["items"]

    assert (answer["period"], answer["R6"]) == ("2024-06-30", pytest.approx(61 / 650))
    assert json.loads(cli(workspace, "sector", "--format", "json").stdout) == [answer]
    assert Supervision(workspace).sector()["R6"].tolist() == [answer["R6"]]
    assert "9.38%" in cli(workspace, "sector").stdout
    assert "South" in cli(workspace, "sector", "--period", "all", "--by", "region").stdout
    page = viewer.get("/sector?by=region").text
    assert ("9.38%" in page, "<svg" in page, SCRIPT in page) == (True, True, False)
    rows = csv.DictReader(io.StringIO(viewer.get("/sector.csv?period=all").text))
    assert [row["total_assets"] for row in rows] == ["900", "1000"]
    assert (
        openpyxl.load_workbook(io.BytesIO(viewer.get("/sector.xlsx").content))["Sector"]["B2"].value
        == 2
    )
    assert viewer.get("/api/v1/runs").json()["items"] == []


@one_database
def test_what_cannot_be_shown_says_why(loaded, workspace):
    viewer = Site(workspace).visitor("viewer")

    assert "No bank has a type" in viewer.get("/sector?by=type").text
    assert viewer.get("/api/v1/sector?by=type").status_code == 400
    assert viewer.get("/api/v1/sector?by=colour").status_code == 422
    assert viewer.get("/api/v1/sector?period=2024-05-31").json()["items"] == []
    assert "No bank has a usable filing" in viewer.get("/sector?as_of=2020-01-01").text


def test_the_monthly_report_keeps_what_the_run_recorded(loaded, workspace):
    loaded.run("2025-01-15")
    recorded = monthly_review(workspace).sector

    loaded.load("bank_id,period,nonperforming_loans\nA,2024-06-30,129")

    assert list_sector(workspace).records()[0]["R6"] == pytest.approx(130 / 650)
    assert monthly_review(workspace).sector == recorded
    assert recorded.now.value("R6") == pytest.approx(61 / 650)
    assert recorded.ratio("R5", recorded.now) == "worst case"
