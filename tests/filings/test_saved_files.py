"""A table means the same however it was saved."""

import io
import json
from datetime import date

import pandas as pd
import pytest

from ews.errors import EwsError
from ews.filings.folders import is_clutter

PLAIN = """bank_id,period,bank_name,total_assets,net_income
007,2024-03-31,Ощадбанк,1234567.5,-1200.25
B2,2024-06-30,"ПриватБанк, АТ",5000,
"""
EUROPEAN = """Bank ID;Period;Bank name;Total assets;Net income
007;31.03.2024;Ощадбанк;1.234.567,5;(1.200,25)
B2;30.06.2024;ПриватБанк, АТ;5.000;n/a
"""
CAPTIONS = ["bank_id", "period", "bank_name", "total_assets", "net_income"]
ROWS = [
    ["007", date(2024, 3, 31), "Ощадбанк", 1234567.5, -1200.25],
    ["B2", date(2024, 6, 30), "ПриватБанк, АТ", 5000, None],
]
FRAME = pd.DataFrame(ROWS, columns=CAPTIONS).astype({"period": "datetime64[ns]"})


def as_parquet(frame):
    content = io.BytesIO()
    frame.to_parquet(content)
    return content.getvalue()


SAVED = {
    "plain": PLAIN,
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "UTF-16": PLAIN.encode("utf-16"),
    "UTF-16 without a mark": PLAIN.encode("utf-16-le"),
    "Windows Cyrillic": PLAIN.encode("cp1251"),
    "Windows line ends": PLAIN.replace("\n", "\r\n"),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "semicolons and decimal commas": EUROPEAN,
    "tabs": EUROPEAN.replace(";", "\t"),
    "Excel's separator line": "sep=;\n" + EUROPEAN,
    "spaces after separators": PLAIN.replace(",", ", ").replace(",  ", ", "),
    "title, blank and total rows": f"Returns\n\n{PLAIN}\nTotal,,,1239567.5,\nSource: the banks\n",
    "a total with a period": PLAIN + "TOTAL,2024-03-31,,1239567.5,\n",
    "a row of units": PLAIN.replace("income\n", "income\n,,,UAH,UAH\n"),
    "two files joined": PLAIN + PLAIN,
    "ids guarded against Excel": PLAIN.replace("007", '="007"'),
    "a unit in a caption": PLAIN.replace("total_assets", "Total assets (UAH thousands)"),
    "a trailing separator": PLAIN.replace("\n", ",\n"),
    "one figure a row": "bank_id,period,bank_name,item,value\n"
    "007,2024Q1,Ощадбанк,total_assets,1234567.5\n"
    'B2,2024Q2,"ПриватБанк, АТ",Total assets,5000\n'
    "007,2024Q1,Ощадбанк,net_income,-1200.25\n",
    "Parquet": as_parquet(FRAME),
    "Parquet with categories": as_parquet(FRAME.astype({"bank_id": "category"})),
    "JSON records": FRAME.to_json(orient="records", date_format="iso"),
    "JSON lines": FRAME.to_json(orient="records", lines=True, date_format="iso"),
    "JSON by column": FRAME.to_json(orient="columns", date_format="iso"),
    "JSON split": FRAME.to_json(orient="split", date_format="iso"),
    "JSON wrapped": json.dumps(
        {"filings": [dict(zip(CAPTIONS, row, strict=True)) for row in ROWS]}, default=str
    ),
}


def assert_is_the_sample(delivery):
    assert delivery.rejections == []
    pd.testing.assert_frame_equal(delivery.rows[CAPTIONS], FRAME, check_dtype=False)


@pytest.mark.parametrize("how", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, how):
    assert_is_the_sample(read(SAVED[how]))


def test_a_workbook_is_told_by_its_content_and_its_other_sheets_are_named(read, workbook):
    delivery = read(workbook(Notes=[["Read me"]], Data=[["Returns"], [], CAPTIONS, *ROWS]))

    assert_is_the_sample(delivery)
    assert delivery.rows.row.tolist() == [4, 5]
    assert "'Notes' was not read" in delivery.notes[0]


def test_sheets_that_each_hold_part_of_a_filing_are_joined(read, workbook):
    balance = [row[:4] for row in (CAPTIONS, *ROWS)]
    income = [row[:2] + row[4:] for row in (CAPTIONS, *ROWS)]

    assert_is_the_sample(read(workbook(Balance=balance, Income=income)))


def test_a_true_number_in_a_workbook_is_never_ambiguous(read, workbook):
    delivery = read(workbook(Data=[["bank_id", "period", "cash"], [46, 45382, 1.234]]))

    assert delivery.rows[["bank_id", "cash"]].to_numpy().tolist() == [["46", 1.234]]
    assert delivery.rows.period[0] == pd.Timestamp("2024-03-31")


def test_a_guessed_encoding_is_named_and_a_stated_one_is_used(read):
    content = "bank_id,period,bank_name,cash\n1,2024Q1,Bank Śląski,5\n".encode("cp1250")

    assert "set `encoding`" in read(content).notes[0]
    assert read(content, encoding="cp1250").rows.bank_name[0] == "Bank Śląski"


def test_other_numeric_columns_are_kept_and_named_once(read):
    delivery = read("bank_id,period,cash,Green loans,city,equity\nA,2024Q1,5,2,Lviv,1\n")

    assert delivery.rows.green_loans.tolist() == [2]
    assert "city" not in delivery.rows
    assert delivery.notes == [
        "Columns that are no item were kept as they are: "
        "green_loans, equity (did you mean total_equity?)."
    ]


def test_a_file_of_only_own_columns_may_have_spaces_in_its_captions(read):
    assert read("bank_id,period,FX loans\nA,2024Q1,2\n").rows.fx_loans.tolist() == [2]


@pytest.mark.parametrize(
    ("title", "thousands"),
    [
        ("Amounts in millions", 5000),
        ("Balance sheets (USD million)", 5000),
        ("Key figures in €bn", 5_000_000),
        ("En millones de soles", 5000),
        ("En miles de millones", 5_000_000),
        ("Баланс (млн грн)", 5000),
        ("Amounts in whole dollars", 0.005),
        ("Amounts in thousands", 5),
        ("US$'000", 5),
        ("Banks with assets over $1 billion", 5),
        ("In millions as of 31 March", 5000),
        ("Summary (£m)", 5000),
        ("Whole bank", 5),
        ("Banks in MN", 5),
        ("Million Oaks Bank", 5),
    ],
)
def test_amounts_are_converted_from_the_unit_that_a_title_states(read, title, thousands):
    delivery = read(f"{title}\nbank_id,period,cash,R2\nA,2024Q1,5,0.1\n")

    assert delivery.rows[["cash", "R2"]].to_numpy().tolist() == [[thousands, 0.1]]
    assert len(delivery.notes) == (thousands != 5)


@pytest.mark.parametrize(
    "content",
    [
        "bank_id,period,Cash (USD millions),securities\nA,2024Q1,5,7\n",
        "bank_id,period,cash,securities\n,,EUR mn,EUR thousands\nA,2024Q1,5,7\n",
        "bank_id,period,cash,Securities (thousands)\nA,2024Q1,5,7\nAmounts in millions.,,,\n",
    ],
)
def test_a_column_s_own_unit_comes_before_the_file_s(read, content):
    assert read(content).rows[["cash", "securities"]].to_numpy().tolist() == [[5000, 7]]


def test_a_file_that_states_two_units_is_refused(read):
    with pytest.raises(EwsError, match="set `unit`"):
        read("In millions\nIn thousands\n" + PLAIN)


@pytest.mark.parametrize("cell", ["6.5", "6.5%", "0.065"])
def test_a_caption_can_say_that_a_ratio_is_in_percent(read, cell):
    assert read(f"bank_id,period,R2 (%)\nA,2024Q1,{cell}\n").rows.R2.tolist() == [0.065]


@pytest.mark.parametrize(("other", "ids"), [("47", ["46", "47"]), ("46.1", ["46.0", "46.1"])])
def test_an_id_written_as_a_decimal_is_the_whole_number(read, other, ids):
    delivery = read(f"bank_id,period,cash\n46.0,2024Q1,5\n{other},2024Q1,5\n")

    assert delivery.rows.bank_id.tolist() == ids


def test_the_sector_s_total_is_not_a_bank(read):
    rows = ["A,Total Bank", "All banks,", "Banking system,", "999,TOTAL"]
    delivery = read("cash,period,bank_id,name\n" + "".join(f"5,2024Q1,{row}\n" for row in rows))

    assert (delivery.rows.bank_id.tolist(), delivery.left_out) == (["A"], {"totals": 3})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)), "image/png, not a table"),
        (b"PK\x03\x04" + bytes(100), "cut short"),
        (as_parquet(FRAME)[:-20], "cut short"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "not a workbook"),
        ("Dear colleague\n", "no table"),
        ("bank_id,period,cash\n", "no rows"),
        ('[{"bank_id": "1", "period"', "not valid JSON"),
        ("[" * 100_000, "not a table"),
        ('[{"bank_id": 1, "period": "2024Q1", "cash": 1, "cash": 2}]', "'cash' twice"),
        ("<html><table></table></html>", "web page"),
        ('<!DOCTYPE x [<!ENTITY a SYSTEM "a.txt">]><x>&a;</x>', "entities"),
        ("bank_id,period,cash,Cash\nA,2024Q1,1,2\n", "More than one column"),
        ('bank_id,period,cash,name\nA,2024Q1,1,"Open\nB,2024Q1,2,Shut\n', "Row 2 has a quotation"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_file_that_cannot_be_read_gets_one_clear_line(read, content, cause):
    with pytest.raises(EwsError, match=cause) as refusal:
        read(content)

    assert "\n" not in str(refusal.value)


def test_a_file_past_the_size_limit_is_refused_unread(read_path, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(1_000_000_001)

    with pytest.raises(EwsError, match="limit is 1,000,000,000"):
        read_path(tmp_path / "huge.csv")


def test_too_many_rows_are_refused(read):
    with pytest.raises(EwsError, match="5,000,001 rows"):
        read("bank_id,period,cash\n" + "\n" * 5_000_000)


def test_a_zip_that_unpacks_past_the_limit_is_refused(read, zipped, monkeypatch):
    monkeypatch.setattr("ews.filings.limits.MAX_UNPACKED_BYTES", 1000)

    with pytest.raises(EwsError, match="1,001 bytes when unpacked"):
        read(zipped({"xl/workbook.xml": "0" * 1001}))


@pytest.mark.parametrize(
    "name", ["~$q1.xlsx", ".~lock.q1.csv#", ".DS_Store", "Thumbs.db", "q1.csv.crdownload"]
)
def test_what_programs_leave_behind_is_clutter(tmp_path, name):
    assert is_clutter(tmp_path / name)
    assert not is_clutter(tmp_path / "q1 (copy).CSV")
