"""Recording measures, and finding them again in listings, SQL, reports and backups."""

import io
import json
import re
from datetime import date

import pytest
import sqlalchemy as sa
from openpyxl import load_workbook
from pypdf import PdfReader

from ews.errors import EwsError
from ews.language import reading_in
from ews.library import Supervision
from ews.operations import measures
from ews.operations.backup import back_up, restore
from ews.operations.reports import bank_pdf
from ews.operations.reports.due import bases_of
from ews.operations.reports.monthly import monthly_report
from ews.reports.reasons.measures import name_of_type
from ews.store import runs
from tests.measures.conftest import capital
from tests.operation.supervisor import JUNE, MARCH, SEPTEMBER
from tests.web.conftest import one_database

REFUSED = {
    "R2 >= 12": "Did you mean R2 >= 12%?",
    "R2 >= 0.12%": "Did you mean R2 >= 12%?",
    "R6 <= 5": "Did you mean R6 <= 5%?",
    "lcr >= 120": "Did you mean lcr >= 120%?",
    "total_equity / total_assets >= 8": "total_assets >= 8%?",
    "R1 >= 5% and R2 >= 12": "Did you mean R2 >= 12%?",
    "total_equity >= 1,600": "no point or comma between thousands",
    "r2 >= 12%": "Did you mean R2?",
    "total_equty >= 100": "Did you mean total_equity?",
    "total_equity >= 12%": "an amount with a percentage",
    "R6 >= 0": "Every bank",
    "R2 > 12% and R2 < 10%": "No bank",
    "missing(R2)": "leaving a figure out",
    "R2 = 12%": "cannot be read",
    "raise capital": "cannot be read",
    "__import__('os') > 1": "cannot be read",
    "R2 >= 12% and " * 50 + "R1 > 1%": "The limit is 500",
}


def text_of(pdf):
    pages = PdfReader(io.BytesIO(pdf)).pages
    return [" ".join(page.extract_text().split()) for page in pages]


@one_database
def test_a_target_that_cannot_mean_what_it_says_is_refused(desk):
    for target, why in REFUSED.items():
        with pytest.raises(EwsError, match=re.escape(why)):
            desk.require(JUNE, target)

    assert desk.ews.measures(state="all").empty


@one_database
def test_a_target_is_kept_in_one_spelling_and_may_name_any_filed_figure(desk):
    desk.quarter(JUNE, {"branches_open": 12})
    written = ["R2≥12.5 %", "R9 > 0.5%", "R2>=0.13", "branches_open <= 10"]

    kept = [desk.measure(desk.require(JUNE, each))["target"] for each in written]

    assert kept == ["R2 >= 12.5%", "R9 > 0.5%", "R2 >= 0.13", "branches_open <= 10"]


@one_database
def test_a_target_is_read_as_its_writer_writes_numbers_and_a_type_stays_as_typed(desk):
    with reading_in(desk.workspace.language("es")):
        with pytest.raises(EwsError, match=r"Escriba 1\.600 sin"):
            desk.require(JUNE, "total_equity >= 1.600")
        desk.require(JUNE, "R2 >= 12,5 % and total_equity >= 1 600")
        assert [name_of_type(each) for each in ("Fine", "Stress")] == ["Multa", "Stress"]

    assert desk.measure()["target"] == "R2 >= 12.5% and total_equity >= 1600"


@one_database
def test_slips_in_the_other_terms_are_refused(desk):
    desk.require(JUNE)
    slips = {
        "on record already": lambda: desk.require(JUNE),
        "Check its year": lambda: desk.require("0024-06-30"),
        "Type": lambda: desk.require(JUNE, type=" "),
        "No bank": lambda: desk.require(JUNE, bank="Z"),
        "Did you mean target": lambda: desk.change(targett="R2 >= 12%"),
        "needs a deadline": lambda: desk.change(deadline=None),
        "no status": lambda: desk.change(status="met"),
        "changes nothing": lambda: desk.change(deadline=JUNE),
        "no measure 2": lambda: desk.change(2, note="A note"),
        "Did you mean overdue": lambda: desk.ews.measures(state="overdew"),
    }

    for why, slip in slips.items():
        with pytest.raises(EwsError, match=why):
            slip()


@one_database
def test_a_stale_form_keeps_what_a_colleague_changed_and_never_overwrites_it(desk):
    desk.require(JUNE, owner="ana")
    desk.change(deadline=SEPTEMBER)

    def send(**terms):
        form = {"deadline": date(2024, 6, 30), "owner": "ana"} | terms
        measures.update_measure(desk.workspace, 1, form, seen_revision=1, by="bo")

    send(owner="bo")
    assert (desk.measure()["owner"], desk.measure()["deadline"]) == ("bo", date(2024, 9, 30))
    with pytest.raises(EwsError, match="changed meanwhile"):
        send(deadline=date(2024, 7, 31))


def test_the_record_is_permanent_and_sql_and_a_backup_give_the_same_rows(desk, tmp_path):
    desk.require(MARCH, "R2 >= 12%", legal_basis="Стаття 73", requirement='Line 1\n"Line 2"')
    desk.require(JUNE, bank="B")
    desk.run_again()
    desk.change(2, status="withdrawn", note="In error")
    listed = measures.list_measures(desk.workspace, state="all")

    with desk.workspace.database.reading() as connection:
        view = connection.exec_driver_sql("SELECT * FROM measures_now ORDER BY measure_id")
        assert tuple(view.keys()) == tuple(listed.columns)
        assert [list(map(str, row)) for row in view] == [list(map(str, e)) for e in listed.rows]
    for table in ("measure_revisions", "measure_checks"):
        for change in (f"DELETE FROM {table}", f"UPDATE {table} SET target = 'R2 >= 1%'"):
            with (
                pytest.raises(sa.exc.DBAPIError, match="permanent"),
                desk.workspace.database.writing() as connection,
            ):
                connection.execute(sa.text(change))
    back_up(desk.workspace, tmp_path / "backup.zip")
    with Supervision(restore(tmp_path / "backup.zip", tmp_path / "copy")) as copy:
        assert copy.measures(state="all").equals(desk.ews.measures(state="all"))
        assert copy.measure_history(1).equals(desk.ews.measure_history(1))


@one_database
def test_reports_show_a_measure_as_it_stood(desk, tmp_path):
    desk.require(JUNE, "R2 >= 12%", legal_basis="Banking Act, section 41")
    desk.require(JUNE, bank="B", type="=Fine", status="completed")
    desk.quarter(JUNE, capital(11))
    desk.workspace.clock.set("2024-08-05")
    desk.change(status="withdrawn")

    report = text_of(bank_pdf(desk.workspace, "A", date(2024, 7, 31))[1])
    assert "is missed in the filing of 30 June 2024" in report[0]
    assert re.search("R2 >= 12%.*Missed.*section 41", " ".join(report))

    pdf, workbook = monthly_report(desk.workspace, date(2024, 7, 1), out=tmp_path)
    assert re.search("Supervisory measures.*R2 >= 12%.*Missed", " ".join(text_of(pdf.read_bytes())))
    _, *rows = load_workbook(workbook)["Measures"].values
    assert [(row[1], row[3]) for row in rows] == [("A", "Missed")]


@one_database
def test_many_long_measures_keep_a_banks_report_short(desk):
    terms = {"requirement": "Raise capital. " * 600, "legal_basis": "Section 41; " * 40}
    for percent in range(20, 32):
        desk.require(MARCH, f"R2 >= {percent}%", type="A very long name " * 11, **terms)
    desk.run_again()

    pages = text_of(bank_pdf(desk.workspace, "A")[1])

    assert len(pages) <= 3
    assert "Target 20%" in pages[0]
    assert "7 less pressing measures" in " ".join(pages)


@one_database
def test_a_change_to_a_measure_puts_only_its_banks_report_out_of_date(desk):
    def bases():
        with desk.workspace.database.reading() as connection:
            return bases_of(desk.workspace, connection, runs.assessment_on(connection), ["A", "B"])

    desk.require(JUNE)
    before = bases()
    desk.change(owner="bo")

    assert [bank for bank, basis in bases().items() if basis != before[bank]] == ["A"]


@one_database
def test_the_commands_record_change_and_list_a_measure(desk, cli):
    def ews(*words, **options):
        return cli(desk.workspace, "measures", *words, **options)

    terms = ["--type", "Capital increase", "--deadline", JUNE, "--by", "ana", "--target"]
    assert "R2 >= 12%" in ews("add", "A", *terms, "R2 >= 12", exit_code=1).stderr
    assert "has passed" in ews("add", "A", *terms, "R2 >= 12%").stderr
    ews("update", 1, "--target", "", "--owner", "Team North", "--note", "Agreed")

    (row,) = json.loads(ews("list", "--owner", "team north", "--format", "json").stdout)
    assert (row["target"], row["state"]) == (None, "overdue")
    assert "Agreed" in ews("show", 1).stdout
