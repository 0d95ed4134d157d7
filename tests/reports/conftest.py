import io
import shutil
from dataclasses import replace
from datetime import UTC, date, datetime

import pypdf
import pytest

from ews.operations import workflow
from ews.operations.ingest import ingest
from ews.operations.nightly import run_night
from ews.operations.workspace import init_workspace, open_workspace
from ews.settings.running import ReportSettings
from ews.simulation.sector import SimulatedSector, simulate_sector

LAST_PERIOD = date(2024, 9, 30)
LONG_NAME = "Акціонерне товариство <b>& «Східно-Український комерційний інвестиційний банк» " * 2


def at(day):
    return lambda: datetime.fromisoformat(f"{day}T12:00").replace(tzinfo=UTC)


def awkward_banks(filings):
    """Copies of one live bank, each made awkward in its own way."""
    model_id = next(row["bank_id"] for row in filings if row["period"] == LAST_PERIOD)
    own = [row for row in filings if row["bank_id"] == model_id][-8:]

    def copy(bank_id, name, rows):
        return [row | {"bank_id": bank_id, "bank_name": name} for row in rows]

    last, assets = own[-1], own[-1]["total_assets"]
    hole = -(assets // 50)
    capital = ("total_equity", "tier1_capital", "cet1_capital", "regulatory_capital")
    insolvent = last | dict.fromkeys(capital, hole) | {"total_liabilities": assets - hole}
    every_other_item = dict.fromkeys(list(last)[6::2])
    return [
        *copy("../LONG", LONG_NAME[:120], own),
        *copy("ONCE", "First Filing Bank", own[-1:]),
        *copy("HALF", "Half Filled Bank", [row | every_other_item for row in own]),
        *copy("BUST", "=Insolvent Bank", [*own[:-1], insolvent]),
        *copy("LATE", "Late Filing Bank", own[:-1]),
        *copy(
            "BARE", "Bare Filing Bank", [dict.fromkeys(last) | {"period": LAST_PERIOD, "cash": 9}]
        ),
        *copy("ASIDE", "Unbalanced Bank", [last | {"total_liabilities": assets * 2}]),
    ]


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """A simulated sector with a model, two nights and some examiners' work. Only read it."""
    root = tmp_path_factory.mktemp("reports")
    workspace = init_workspace(root / "workspace", clock=at("2025-01-15"))
    sector = simulate_sector(LAST_PERIOD)
    sector.filings.extend(awkward_banks(sector.filings))
    ingest(workspace, sector.write(root / "files"))
    for day in ("2024-09-02", "2024-12-02"):
        run_night(workspace, as_of=date.fromisoformat(day), reports=False)
    then = replace(workspace, clock=at("2024-12-05"))
    alert_id = workflow.open_alert(then, "../LONG", "A tip-off about <i>loans</i>", by="Олена")
    workflow.add_note(then, alert_id, '<img src="ews.css"> Visited the board.', by="Олена")
    yield workspace
    workspace.database.close()


@pytest.fixture
def simulated_copy(simulated, tmp_path):
    simulated.database.close()
    shutil.copytree(simulated.root, tmp_path / "copy")
    workspace = open_workspace(tmp_path / "copy", clock=simulated.clock)
    yield workspace
    workspace.database.close()


def _eleven_banks(workspace, folder):
    filings = simulate_sector(LAST_PERIOD).filings
    live = [row["bank_id"] for row in filings if row["period"] == LAST_PERIOD][:11]
    recent = [row for row in filings if row["bank_id"] in live and row["period"].year > 2022]
    ingest(workspace, SimulatedSector(recent).write(folder / "eleven"))
    run_night(workspace, reports=False)


@pytest.fixture(scope="session")
def fill(as_after):
    """Give a workspace eleven banks, too few for a model, and one night without reports."""

    def filled(workspace):
        as_after(_eleven_banks, workspace)
        one_worker = {"reports": ReportSettings(workers=1)}
        return replace(workspace, settings=workspace.settings.model_copy(update=one_worker))

    return filled


@pytest.fixture
def small(sqlite_workspace, fill):
    return fill(sqlite_workspace)


@pytest.fixture(scope="session")
def pages():
    """Read a PDF, given as bytes or a path, into the text of each page on one line."""

    def read(pdf):
        reader = pypdf.PdfReader(io.BytesIO(pdf) if isinstance(pdf, bytes) else pdf)
        return [" ".join(page.extract_text().split()) for page in reader.pages]

    return read
