"""One form from each bank: its bank and date stand outside the table, and its figures on lines."""

from datetime import date

import pandas as pd
import pytest

from ews.errors import EwsError
from ews.filings.unrecognised import UnrecognisedFileError
from ews.operations.filings import list_filings
from ews.operations.ingest import ingest

DAY = date(2024, 9, 30)
LAYOUT = """
cells = {bank_id = "Bank code", bank_name = "Institution", period = "Reporting date"}
columns = {item = "Line", value = "Total"}
"""
ITEMS = '[items]\ntotal_assets = "199"\ntotal_equity = "399"\nnet_income = "499"\n'
PROFILE = {"form": LAYOUT + ITEMS}
HEADER = ["Line", "Description", "Local", "Foreign", "Total"]
BALANCE = [HEADER, ["199", "Total assets", 700, 300, 1000], ["399", "Equity", 80, None, 80]]
INCOME = [HEADER, ["499", "Net income", 7.5, 1, 8.5]]
FILED = ["B01", pd.Timestamp(DAY), 1000, 80, 8.5]


def top(bank="B01", day=DAY):
    return [["Institution:", "Harbour"], ["Bank code:", bank], ["Reporting date:", day], []]


def filed(delivery):
    assert delivery.rejections == []
    columns = ["bank_id", "period", "total_assets", "total_equity", "net_income"]
    return delivery.rows[columns].to_numpy().tolist()


def as_csv(rows):
    return "".join(",".join(str(cell or "") for cell in row) + "\n" for row in rows)


ARRANGED = {
    "a sheet for each table": {"BS": top() + BALANCE, "PL": top() + INCOME},
    "one table below another": {"All": [*top(), *BALANCE, [], ["Income"], *INCOME]},
    "a later table with other columns": {
        "All": [*top(), *BALANCE, ["Description", "Total", "Line"], ["Net income", 8.5, "499"]]
    },
    "a later table far down": {"All": top() + BALANCE + [["0", "Other", 1, 1, 2]] * 70 + INCOME},
    "tables side by side": {
        "All": [*top(), HEADER * 2, BALANCE[1] + INCOME[1], BALANCE[2]],
    },
    "a cover sheet": {"Cover": top(), "BS": BALANCE, "PL": INCOME},
    "a sheet whose date is left blank": {"BS": top() + BALANCE, "PL": top(day=None) + INCOME},
    "dates spelt in two ways": {"BS": top() + BALANCE, "PL": top(day="as at 30.09.2024") + INCOME},
    "labels and values in one cell": {
        "All": [["Bank code: B01", None, "Reporting date: 2024Q3"], *BALANCE, *INCOME[1:]]
    },
    "labels below the table": {"All": [*BALANCE, *INCOME[1:], [], *top()]},
    "codes stored as numbers": {
        "All": [*top(), HEADER, *([int(row[0]), *row[1:]] for row in BALANCE[1:] + INCOME[1:])]
    },
    "column numbers and section headings": {
        "All": [*top(), HEADER, [1, 2, 3, 4, 5], [None, "ASSETS"], *BALANCE[1:], *INCOME[1:]]
    },
}


@pytest.mark.parametrize("how", ARRANGED)
def test_a_form_reads_the_same_however_it_is_arranged(read, workbook, how):
    delivery = read(workbook(**ARRANGED[how]), PROFILE)

    assert filed(delivery) == [FILED]
    assert (delivery.notes, delivery.left_out) == ([], {})


@pytest.mark.parametrize(
    ("header", "value"), [([[None, None, "Local", "Foreign", "Total"]], "Total"), ([], "=E")]
)
def test_columns_without_captions_go_by_their_letters(read, workbook, header, value):
    profile = {"form": PROFILE["form"].replace("Line", "=A").replace("Total", value)}
    rows = [*top(), *header, *BALANCE[1:], ["400", "Total", 1, 1, 2], *INCOME[1:]]

    for content in (as_csv(rows), workbook(Form=rows, Notes=[["Read me"]])):
        assert filed(read(content, profile)) == [FILED]
    assert read(as_csv([["Unit", "millions"], *rows])).rows.total_assets[0] == 1_000_000


def test_a_form_saved_as_text_may_have_short_headings_but_no_short_line(read):
    rows = [*top(), *BALANCE, ["Income"], *INCOME]

    assert filed(read(as_csv(rows), PROFILE)) == [FILED]
    (slid,) = read(as_csv(rows).replace("80,,80", "80,80"), PROFILE).rejections
    assert slid.cause == "misaligned_row"


def test_one_file_can_hold_the_forms_of_several_banks(read, workbook):
    one, other = (top(bank) + BALANCE + INCOME[1:] for bank in ("B01", "B02"))

    for content in (workbook(All=one + other), workbook(First=one, Second=other)):
        assert filed(read(content, PROFILE)) == [FILED, ["B02", *FILED[1:]]]


@pytest.mark.parametrize(
    ("stale", "complaint"),
    [
        (top(day=date(2024, 6, 30)), "date: '2024-09-30'.*'BS'.*'2024-06-30'.*'PL'"),
        (top(bank="B02"), "bank: 'B01'.*'B02'"),
    ],
)
def test_a_form_whose_sheets_disagree_is_refused(read, workbook, stale, complaint):
    with pytest.raises(EwsError, match=f"disagree on the {complaint}"):
        read(workbook(BS=top() + BALANCE, PL=stale + INCOME), PROFILE)


def test_a_blank_bank_code_is_not_filled_from_the_next_label(read):
    rows = [["Bank code:", None, "Reporting date:", DAY], *BALANCE]

    assert [each.cause for each in read(as_csv(rows), PROFILE).rejections] == ["bad_bank_id"]
    assert read(as_csv(rows), bank="B07").rows.bank_id.tolist() == ["B07"]


def test_a_formula_s_error_is_no_bank(read):
    (failed,) = read(as_csv(top("#N/A") + BALANCE), PROFILE).rejections

    assert (failed.cause, failed.bank_id) == ("bad_bank_id", None)


def test_a_blank_form_is_set_aside_under_its_bank(read):
    (blank,) = read(
        as_csv([*top(), HEADER, ["199", "Total assets", "", "", ""]]), PROFILE
    ).rejections

    assert (blank.cause, blank.bank_id, blank.period) == ("no_figures", "B01", DAY)


@pytest.mark.parametrize("blank", [False, True])
def test_a_code_on_two_sheets_needs_its_sheet(read, workbook, blank):
    assets = ["199", "Total assets", None, None, None if blank else 1000]
    content = workbook(BS=[*top(), HEADER, assets], PL=[HEADER, ["199", "Profit", 1, 1, 2]])

    with pytest.raises(EwsError, match=r"named '199': row 6.*'BS'.* and row 2.*'PL'"):
        read(content, PROFILE)
    profile = LAYOUT + '[items]\ntotal_assets = "BS!199"\nnet_income = "PL!199 | Local"'
    row = read(content, {"form": profile}).rows.iloc[0]
    assert (row.get("total_assets"), row.net_income) == (None if blank else 1000, 1)


@pytest.mark.parametrize("where", ["title", "cover", "footnote", "column"])
def test_a_form_s_unit_is_read_wherever_it_is_stated(read, workbook, where):
    unit = ["Amounts in millions"]
    sheets = {
        "title": {"BS": [*top(), unit, *BALANCE]},
        "cover": {"Cover": [*top(), unit], "BS": BALANCE},
        "footnote": {"BS": [*top(), *BALANCE, unit]},
        "column": {"BS": [*top(), [*HEADER[:4], "Total (EUR mn)"], *BALANCE[1:]]},
    }

    assert read(workbook(**sheets[where]), PROFILE).rows.total_assets[0] == 1_000_000


def test_basis_and_return_are_found_like_the_bank_and_date(read, workbook):
    cells = (
        'cells = {bank_id = "=Solo!B1", period = "As at", basis = "sheet name", return = "Form"}'
    )
    profile = f'{cells}\ncolumns = {{item = "Line", value = "Total"}}\n{ITEMS}'
    heading = [[None, "B01"], ["As at", date(2024, 9, 13)], ["Form", "Weekly"]]

    rows = read(workbook(Solo=heading + BALANCE, Consolidated=BALANCE), {"form": profile}).rows

    assert rows[["bank_id", "period", "basis", "return_name"]].to_numpy().tolist() == [
        ["B01", pd.Timestamp("2024-09-13"), basis, "weekly"] for basis in ("solo", "consolidated")
    ]


@pytest.mark.parametrize(
    ("columns", "header", "found"),
    [
        ('period = "Line"', ["2024Q3", "2024Q2"], ["2024-09-30", "2024-06-30"]),
        ('basis = "Line"', ["Solo", "Consolidated"], ["solo", "consolidated"]),
    ],
)
def test_one_bank_s_form_can_have_a_column_for_each_filing(read, columns, header, found):
    profile = f"""layout = "banks_in_columns"
        cells = {{bank_id = "Bank code", period = "Reporting date"}}
        columns = {{{columns}}}
        {ITEMS}"""
    rows = [*top(), ["Line", "", *header], ["199", "Assets", 1000, 1200], ["399", "Equity", 80, 90]]

    filings = read(as_csv(rows), {"form": profile}).rows

    assert filings[columns.split()[0]].astype(str).tolist() == found
    assert filings[["bank_id", "total_assets"]].to_numpy().tolist() == [
        ["B01", 1000],
        ["B01", 1200],
    ]


@pytest.mark.parametrize(
    ("local", "foreign", "total", "verdict"),
    [
        (700, 300, 1000, None),
        (7, 3, 11, None),
        (0.7, 0.3, 1.1, None),
        (700, None, 1000, "caveat"),
        (1000, None, 1000, None),
        (None, None, 1000, None),
        (700, 295, 1000, "caveat"),
        (0.7, 0.3, 1.5, "wrong_sum"),
        (700, 30, 1000, "wrong_sum"),
    ],
)
def test_a_form_s_own_sums_are_checked_to_its_last_digit(read, local, foreign, total, verdict):
    profile = f'{LAYOUT}{ITEMS}[sums]\n199 = "=[199 | Local] + [199 | Foreign]"'
    content = as_csv([*top(), HEADER, ["199", "Assets", local, foreign, total]])

    delivery = read(content, {"form": profile})

    found = [each.cause for each in delivery.rejections] + ["caveat"] * delivery.rows.caveat.count()
    assert found == [verdict] * bool(verdict)


UNDATED = {"mine": 'columns.bank_id = "Bank"\nitems.cash = "Cash"'}


@pytest.mark.parametrize(
    "name", ["2024-09-30", "returns_2024Q3", "B1_20240930_v2", "2024_09", "30.09.2024", "Sep 2024"]
)
def test_a_file_without_a_date_takes_the_one_in_its_name(read, name):
    delivery = read("Bank,Cash\nA,5\n", UNDATED, name=f"{name}.csv")

    assert delivery.rows.period.tolist() == [pd.Timestamp(DAY)]
    assert "date in its name" in delivery.notes[0]


def test_the_day_of_a_download_is_no_period(read):
    with pytest.raises(EwsError, match="--period"):
        read("Bank,Cash\nA,5\n", UNDATED, name="export 2024-10-17.csv")


def test_each_table_on_a_sheet_is_dated_by_its_own_title(read):
    content = "June 2024\nBank,Cash\nA,5\n\nSeptember 2024\nCash,Bank\n7,A\n"

    delivery = read(content, UNDATED)

    assert dict(zip(delivery.rows.period.dt.month, delivery.rows.cash, strict=True)) == {6: 5, 9: 7}
    assert delivery.rejections == []


def test_a_built_in_form_may_have_a_comma_in_its_bank_s_name_and_move_its_total(read):
    content = """Date,March 2019,
Institution, HARBOUR BANK, N.A. (PTY) (12345),
"Description","Item number","TOTAL(1)",
"TOTAL (of items 97 and 101)","96",80.00,
"Description","Item number","New(1)","Domestic(2)","TOTAL ASSETS (Col 1 plus col 2)(3)",
"TOTAL ASSETS","277",1.00,999.00,1000.00,
"""
    bank = read(content).rows.iloc[0]

    assert (bank.bank_id, bank.bank_name) == ("12345", "HARBOUR BANK, N.A. (PTY)")
    assert (str(bank.period.date()), bank.total_assets, bank.total_equity) == (
        "2019-03-31",
        1000,
        80,
    )


def test_the_command_line_gives_what_a_file_does_not_say(cli, sqlite_workspace, tmp_path):
    (tmp_path / "lines.csv").write_text("item,value\ntotal_assets,1000\ntotal_equity,80\n")

    cli(sqlite_workspace, "ingest", tmp_path / "lines.csv", "--bank", "007", "--period", DAY)

    (filing,) = list_filings(sqlite_workspace, "all").itertuples()
    assert (filing.bank_id, str(filing.period)[:10], filing.total_equity) == ("007", str(DAY), 80)


@pytest.mark.parametrize(
    ("given", "complaint"),
    [({"bank": "B02"}, "'B01', not B02"), ({"period": date(2024, 6, 30)}, "2024-09-30, not 2024")],
)
def test_the_command_line_overrules_no_file(read, given, complaint):
    for content in (as_csv(top() + BALANCE), "bank_id,period,cash\nB01,2024Q3,5\n"):
        with pytest.raises(EwsError, match=complaint):
            read(content, PROFILE, **given)
        assert len(read(content, bank="B01", period=DAY).rows) == 1


@pytest.mark.parametrize(
    ("old", "new", "lacking"),
    [
        ("Bank code:", "Bank's code:", "a cell labelled 'Bank code' (it has \"Bank's code\")"),
        (
            "Reporting date:",
            "Stichtag:",
            "a cell labelled 'Reporting date' (or give --period, or the",
        ),
        (",Total\n", ",Total amount\n", "a column 'Total'"),
        ("Line,", "Row,", "a column 'Line'"),
    ],
)
def test_a_profile_that_nearly_fits_says_what_it_lacked(read, old, new, lacking):
    with pytest.raises(EwsError) as refusal:
        read(as_csv(top() + BALANCE).replace(old, new), PROFILE)

    assert f"The profile form nearly fits, but the file lacks {lacking}" in str(refusal.value)


STARTED = {
    "form": as_csv(top() + BALANCE),
    "form without codes": as_csv(top() + [row[1:] for row in BALANCE]),
    "form with no caption over its lines": as_csv(
        [*top(), ["", "Local", "Foreign", "Total"], *(row[1:] for row in BALANCE[1:])]
    ),
    "banks in columns": "At 30 September 2024\n,B01,B02\nTotal assets,1000,9\nEquity,80,1\n",
    "long": "Bank,Date,Account,Amount\nB01,2024Q3,Total assets,1000\nB01,2024Q3,Equity,80\n",
    "deep header": "Bank,Date,Total assets,Funds,\n,,,Debt,Equity\nB01,2024Q3,1000,920,80\n",
}


@pytest.mark.parametrize("layout", STARTED)
def test_the_starting_profile_loads_the_file(read, layout):
    with pytest.raises(UnrecognisedFileError) as refusal:
        read(STARTED[layout])
    confirmed = refusal.value.starting_profile.replace("# total_equity", "total_equity")

    first = read(STARTED[layout], {"mine": confirmed}).rows.iloc[0]

    assert [first.bank_id.upper(), first.period, first.total_assets, first.total_equity] == FILED[
        :4
    ]


def test_a_folder_of_forms_gets_one_starting_profile(sqlite_workspace):
    for bank in "ABCDEF":
        (sqlite_workspace.inbox / f"{bank}.csv").write_text(as_csv(top(bank) + BALANCE))

    (refusal,) = ingest(sqlite_workspace, [sqlite_workspace.inbox]).problems
    (example,) = sqlite_workspace.profiles.iterdir()
    example.rename(example.with_suffix(""))
    summary = ingest(sqlite_workspace, [sqlite_workspace.inbox])

    assert "and 5 more: No profile fits" in refusal
    assert (summary.counts["new filings"], summary.problems) == (6, [])


def test_the_starting_profile_loads_a_workbook_with_a_cover(read, workbook):
    sheets = {
        "Cover": [["Form 1"], ["Bank code", "B01"], ["Reporting date", DAY], ["Basis", "Group"]],
        "Balance": [
            ["Table 1. Assets"],
            ["Code", "Item", "Amount"],
            [None, None, "Local", "Foreign", "Total"],
            ["100", "Total assets", 700, 300, 1000],
            ["Code", "Item", "Local", "Foreign", "Total"],
            ["300", "Equity", 80, 0, 80],
            ["310", "LCR", None, None, "135%"],
            ["Prepared by:", "J. Smith"],
        ],
        "Income": [["Code", "Item", "Quarter", "Year to date"], ["100", "Net income", 2, 8.5]],
    }
    with pytest.raises(UnrecognisedFileError) as refusal:
        read(workbook(**sheets), name="form.xlsx")
    offered = refusal.value.starting_profile

    delivery = read(workbook(**sheets), {"mine": offered}, name="form.xlsx")

    assert filed(delivery) == [FILED]
    assert delivery.rows[["basis", "lcr"]].to_numpy().tolist() == [["consolidated", 1.35]]
    assert "Smith" not in offered


@pytest.mark.parametrize(
    ("written", "basis"),
    [
        ("Solo basis", "solo"),
        ("On a consolidated basis", "consolidated"),
        ("Group level", "consolidated"),
    ],
)
def test_a_basis_may_be_a_phrase(read, written, basis):
    rows = read(f"bank_id,period,basis,cash\nA,2024Q3,{written},5\nB,2024Q3,group,5\n").rows

    assert rows.basis.tolist() == [basis, "consolidated"]


CODED = {"form": LAYOUT + '[items]\ncash = "010"\ntotal_assets = "199"\n'}


def test_codes_are_found_after_a_spreadsheet_has_dropped_their_zeros(read, workbook):
    rows = [*top(), *BALANCE, [10, "Cash", 50, 5, 55]]

    assert read(as_csv(rows), CODED).rows.cash.tolist() == [55]
    assert read(workbook(Form=rows), CODED, name="form.xlsx").rows.cash.tolist() == [55]


def test_in_a_form_that_has_its_zeros_10_is_not_010(read):
    rows = [*top(), *BALANCE, HEADER, ["10", "Staff", 0, 0, 7], HEADER, ["020", "Gold", 0, 0, 1]]

    assert "cash" not in read(as_csv(rows), CODED).rows


SUMMED = {"form": f'{LAYOUT}{ITEMS}[sums]\n199 = "=[299] + [399]"'}


@pytest.mark.parametrize(("equity", "has_caveat"), [(80, True), (1000, False)])
def test_a_blank_line_does_not_turn_off_the_check_of_a_sum(read, equity, has_caveat):
    lines = [["299", "Liabilities", "", "", ""], ["399", "Equity", "", "", equity]]

    (caveat,) = read(as_csv(top() + BALANCE[:2] + lines), SUMMED).rows.caveat

    assert ("does not add up" in str(caveat)) == has_caveat


def test_a_sum_that_lacks_a_line_is_said_to_be_unchecked(read):
    notes = read(as_csv(top() + BALANCE), SUMMED).notes

    assert "The total '199' was not checked, for want of '299'." in notes


SECTIONED = {
    "form": LAYOUT
    + """[items]
total_assets = "Assets >> Total"
total_liabilities = "Liabilities >> Total"
cash = "Assets >> Other | Local"
borrowings = "Liabilities >> Other"
"""
}
ASSETS = [["Other", "", 30, 10, 40], ["Total", "", 700, 300, 1000]]
DEBTS = [["Other", "", 5, 1, 6], ["Total", "", 900, 20, 920]]
ASSETS_ARE, DEBTS_ARE = ([name, "", "", "", ""] for name in ("Assets", "Liabilities"))


@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, ASSETS_ARE, *ASSETS, DEBTS_ARE, *DEBTS],
        [HEADER, DEBTS_ARE, *DEBTS, ASSETS_ARE, *ASSETS],
        [ASSETS_ARE, HEADER, *ASSETS, DEBTS_ARE, HEADER, *DEBTS],
    ],
    ids=["headings", "moved", "titles"],
)
def test_lines_of_one_name_are_told_apart_by_their_heading(read, rows):
    (bank,) = read(as_csv(top() + rows), SECTIONED).rows.itertuples()

    assert (bank.total_assets, bank.total_liabilities) == (1000, 920)
    assert (bank.cash, bank.borrowings) == (30, 6)


def test_a_section_that_lacks_a_line_does_not_take_that_of_the_next(read):
    rows = [HEADER, ASSETS_ARE, ASSETS[1], DEBTS_ARE, *DEBTS]

    assert "cash" not in read(as_csv(top() + rows), SECTIONED).rows


def test_amounts_that_look_like_codes_bring_no_built_in_profile_near(read):
    with pytest.raises(UnrecognisedFileError) as refusal:
        read("Bank,Funds,Debts,Staff\nAlpha,1,2,32\nBeta,95,96,277\n")

    assert "nearly fits" not in str(refusal.value)
