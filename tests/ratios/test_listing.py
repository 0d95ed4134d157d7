import csv
import io
from dataclasses import replace
from datetime import date

import pandas as pd
import pytest

from ews.domain.built_in import CORE_RATIOS
from ews.operations.ingest import ingest
from ews.operations.ratios import list_ratios
from ews.ratios.standing import standing_of
from ews.settings import Settings
from ews.simulation.sector import simulate_sector
from ews.store.sector import SectorReader

FILINGS = """\
bank_id,bank_name,period,total_assets,total_equity,net_income,fx_loans,gross_loans
007,First Bank,2023-06-30,1000,90,4,,600
007,First Bank,2023-12-31,1000,95,10,,600
007,First Bank,2024-06-30,1000,100,7,150,600
008,Second Bank,2023-12-31,500,-5,-30,,300
"""


@pytest.fixture
def loaded(sqlite_workspace, tmp_path):
    (tmp_path / "filings.csv").write_text(FILINGS)
    ingest(sqlite_workspace, [tmp_path / "filings.csv"])
    return sqlite_workspace


def test_one_period_is_computed_with_the_filings_before_it(loaded):
    assert list_ratios(loaded, "2024-07-01")["R9"].tolist() == [(7 + 10 - 4) / 1000]


@pytest.mark.parametrize(
    ("period", "bank", "rows"),
    [(None, None, 2), ("all", None, 4), ("all", "First", 3), ("2020-12-31", None, 0),
     ("2024-06-30", "008", 0)],
)  # fmt: skip
def test_all_fifteen_ratios_are_columns_whatever_is_listed(loaded, period, bank, rows):
    listed = list_ratios(loaded, period, bank, percentiles=True)

    assert len(listed) == rows
    assert list(listed)[:18] == ["bank_id", "bank_name", "period", *CORE_RATIOS]


def test_a_missing_or_worst_case_ratio_is_blank_with_its_reason(loaded, cli):
    (loaded.root / "ews.toml").write_text('[indicators.fx_share]\nformula="fx_loans/gross_loans"')

    first, second = csv.DictReader(io.StringIO(cli(loaded, "ratios", "--format", "csv").stdout))

    assert (first["bank_id"], first["fx_share"], first["R8"]) == ("007", "0.25", "")
    assert "Not computed for want of salaries: R8." in first["notes"]
    assert "Not filed, so derived or stood in for: total liabilities." in first["notes"]
    assert (second["R1"], second["R5"]) == ("-0.01", "")
    assert (
        "Negative capital makes the worst case of R5 and return_on_average_equity."
        in second["notes"]
    )
    assert "Not computed for want of loans in foreign currency: fx_share." in second["notes"]


def test_tables_for_people_show_percentages(loaded, cli):
    many = cli(loaded, "ratios").stdout
    one = cli(loaded, "ratios", "--bank", "007", "--period", "all", "--percentiles").stdout

    assert "-1.00%" in many
    capital = next(line for line in one.splitlines() if "Capital-to-assets ratio" in line)
    assert capital.split()[-6:] == ["9.00%", "(50)", "9.50%", "(25)", "10.00%", "(25)"]


def test_a_formula_that_is_not_arithmetic_is_refused_under_its_key(loaded, cli):
    (loaded.root / "ews.toml").write_text('[indicators.x]\nformula = "print(cash)"')

    assert (
        "indicators.x.formula: A formula is arithmetic" in cli(loaded, "ratios", exit_code=1).stderr
    )


def test_listed_percentiles_are_those_that_a_run_uses(workspace, tmp_path):
    ingest(workspace, simulate_sector(date(2024, 9, 30)).write(tmp_path / "simulated"))
    with workspace.database.reading() as connection:
        sector = SectorReader(connection, workspace.settings, workspace.today()).sector()
    live = sector.filings.loc[sector.filings["period"] == "2024-09-30", "bank_id"]
    standing = standing_of(sector, live, workspace.settings)

    for period, bank in [(None, None), ("2024-09-30", None), (None, live.iloc[5])]:
        listed = list_ratios(workspace, period, bank, percentiles=True).set_index("bank_id")
        listed = listed[listed.index.isin(live)]
        assert (
            listed["R10_percentile"].tolist() == standing.percentiles["R10"][listed.index].tolist()
        )
        assert listed["peer_group"].tolist() == standing.peer_group[listed.index].tolist()


@pytest.mark.parametrize("period", [None, "2024-06-30", "all"])
def test_a_banks_rows_are_the_same_alone_as_among_all(sqlite_workspace, tmp_path, period):
    sector = simulate_sector(date(2024, 9, 30), banks=12)
    ingest(sqlite_workspace, sector.write(tmp_path / "files"))
    bank_id = sector.filings[-1]["bank_id"]
    for own in ({}, {"above_mean": {"formula": "R1 - sector_mean(R1)"}}):
        workspace = replace(sqlite_workspace, settings=Settings(indicators=own))
        history = list_ratios(workspace, "all").set_index(["bank_id", "period"])

        for bank in (bank_id, None):
            listed = list_ratios(workspace, period, bank).set_index(["bank_id", "period"])

            figures = listed.select_dtypes("number")
            pd.testing.assert_frame_equal(figures, history.loc[listed.index, figures.columns])
