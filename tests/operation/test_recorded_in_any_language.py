"""What a load or a run recorded in English is read later in the reader's language."""

import re

import pytest
import sqlalchemy as sa

from ews.domain.trouble import PartInOtherUnit
from ews.language import reading_in
from ews.operations import set_aside
from ews.operations.status import recent_runs
from ews.operations.trouble import standing_trouble
from ews.operations.workspace import init_workspace
from ews.reports.reasons import say
from ews.reports.trouble import say_trouble
from ews.store import alerts, models
from ews.store.filings.set_aside import list_set_aside
from ews.store.tables.base import metadata
from tests.operation.conftest import SmallSector

IMPOSSIBLE = "bank_id,period,total_assets,total_equity\nB07,2024-06-30,1000,1234.5"
MESSAGES = (
    "Equity",
    "{item}: {amount}, more than total assets.",
    "The filing of {period} was set aside: {message}",
    "{file} was refused.",
    "The file is empty. Export it again.",
    "The run as of {day} found no model and trained one.",
    "Alerts: {opened} opened, {escalated} escalated, {closed} closed.",
)


def shouting(workspace):
    """A pseudo-language with German numbers and dates, which writes these in capitals."""
    workspace.languages.mkdir(exist_ok=True)
    entries = (
        f'msgid "{each}"\nmsgstr "{re.sub(r"{.*?}", lambda name: name[0].lower(), each.upper())}"'
        for each in MESSAGES
    )
    (workspace.languages / "de.po").write_text("\n\n".join(entries), "utf-8")
    return reading_in(workspace.language("de"))


def eventful_night(sector):
    sector.file("2024-03-31")
    sector.workspace.clock.set("2024-08-30")
    sector.file("2024-06-30", without=["B07"])
    sector.load(IMPOSSIBLE)
    sector.load("")
    sector.run("2024-09-01")


def rows_set_aside(sector):
    with sector.workspace.database.reading() as connection:
        return list_set_aside(connection)


def test_what_was_recorded_in_english_reads_in_another_language(sector):
    eventful_night(sector)
    workspace = sector.workspace
    with workspace.database.reading() as connection:
        on_alert = [each for each in alerts.standing_alerts(connection) if each.bank_id == "B07"]
        (activation,) = models.activations(connection)
    (run,) = recent_runs(workspace, 1)
    row, _ = rows_set_aside(sector)
    assert row.message == "Equity: 1,234.50, more than total assets."

    with shouting(workspace):
        assert say(row.message) == "EQUITY: 1.234,50, MORE THAN TOTAL ASSETS."
        assert any(say(row.message) in say(each.reason) for each in on_alert)
        assert "4.csv WAS REFUSED. THE FILE IS EMPTY. EXPORT IT AGAIN." in [
            say(say_trouble(each.trouble)) for each in standing_trouble(workspace)
        ]
        assert re.search(r"ALERTS: \d+ OPENED", say(run.summary))
        assert say(activation.reason).startswith("THE RUN AS OF 1 September 2024 FOUND")
        assert b"Equity: 1,234.50" in set_aside.list_set_aside(workspace).to_csv()


def test_a_row_that_was_stored_without_its_wording_stays_as_written(sector):
    sector.load(IMPOSSIBLE.replace("06-30", "03-31"))
    sector.load("")
    with sector.workspace.database.writing() as connection:
        connection.exec_driver_sql("UPDATE set_aside SET wording = NULL")
    with shouting(sector.workspace):
        assert [say(row.message) for row in rows_set_aside(sector)] == [
            "Equity: 1,234.50, more than total assets.",
            "The file is empty. Export it again.",
        ]


def test_nothing_stored_changes_with_the_language(tmp_path, workspace):
    def stored(name, language):
        (tmp_path / name).mkdir()
        workspace.clock.set("2024-05-01")
        own = init_workspace(tmp_path / name / "workspace", clock=workspace.clock)
        sector = SmallSector(own, tmp_path / name)
        with language:
            eventful_night(sector)
            set_aside.accept(own, [1], reason="Checked", by="ana")
        with own.database.reading() as connection:
            tables = {
                table.name: [
                    {key: value for key, value in row.items() if key != "modified_at"}
                    for row in connection.execute(sa.select(table)).mappings()
                ]
                for table in metadata.sorted_tables
            }
        own.database.close()
        return tables

    assert stored("a", shouting(workspace)) == stored("b", reading_in(workspace.language("en")))


@pytest.mark.parametrize(
    ("item", "may_restart"), [("net_income", True), ("risk_weighted_assets", False)]
)
def test_only_income_that_is_out_of_scale_may_be_due_to_a_takeover(item, may_restart):
    said = say_trouble(PartInOtherUnit((item,), ("B01",)))
    assert ("another unit" in said, "takeover" in said) == (True, may_restart)
