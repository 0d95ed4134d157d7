"""Tables in zips and in other programs' formats, and small slips that should lose nothing."""

import gzip
import io

import pandas as pd
import pytest

from ews.errors import EwsError

TABLE = "bank_id,period,cash\nA,2024Q1,5\n"


def cash(delivery):
    assert delivery.rejections == []
    return dict(zip(delivery.rows.bank_id, delivery.rows.cash, strict=True))


@pytest.mark.parametrize("separator", "^~|")
def test_other_separators(read, separator):
    assert cash(read(TABLE.replace(",", separator))) == {"A": 5}


def test_a_table_can_be_zipped_or_gzipped(read, zipped):
    assert cash(read(zipped({"q1/table.csv": TABLE, "__MACOSX/._table.csv": "x"}))) == {"A": 5}
    assert cash(read(gzip.compress(TABLE.encode()))) == {"A": 5}


def test_a_zip_s_files_are_one_delivery_and_keep_their_names(read, zipped, workbook):
    profile = """cells = {bank_id = "file name", period = "file name"}
        patterns.bank_id = '^(.+?)_'
        columns = {item = "Line", value = "Sum"}
        items.cash = "Cash"
    """
    members = {
        "forms/A_2024Q1.csv": "Line,Sum\nCash,5\n",
        "../B_2024Q1.xlsx": workbook(Form=[["Line", "Sum"], ["Cash", 7]]),
        "C_2024Q1.csv": "Line,Sum\nCash,lots\n",
        "readme.txt": "Dear colleague",
    }

    delivery = read(zipped(members), {"mine": profile})

    assert delivery.rows[["bank_id", "cash"]].to_numpy().tolist() == [["B", 7], ["A", 5]]
    assert delivery.rejections[0].message.startswith("In C_2024Q1.csv: Cash is 'lots'")
    assert delivery.notes == ["'readme.txt' in the zip was not read."]


@pytest.mark.parametrize(
    ("other", "complaint"),
    [
        ({"b.csv": "Banco,Fecha,Caja\nB,2024Q1,5\n"}, "'b.csv' in the zip: No profile fits"),
        ({"b.csv": "bank_id,date,event\nA,2024-05-01,failure\n"}, "events and generic"),
        ({"b.csv": "In millions\n" + TABLE}, "different units"),
        ({"b.csv": TABLE.replace("cash", "cash (EUR mn)")}, "different units"),
        ({"b.csv": "In millions\n" + TABLE, "c.csv": "In thousands\n" + TABLE}, "different units"),
        ({"b.gz": gzip.compress(TABLE.encode())}, "zip inside a zip"),
        ({f"{number}.csv": "" for number in range(2000)}, "2,001 files"),
    ],
)
def test_a_zip_is_refused_whole(read, zipped, other, complaint):
    with pytest.raises(EwsError, match=complaint):
        read(zipped({"a.csv": TABLE} | other))


def test_the_limit_on_unpacking_counts_all_that_is_inside(read, zipped, monkeypatch):
    monkeypatch.setattr("ews.filings.limits.MAX_UNPACKED_BYTES", 1000)
    book = zipped({"xl/workbook.xml": "0" * 600})

    for content in (gzip.compress(b"0" * 1001), zipped({"a.xlsx": book, "b.xlsx": book})):
        with pytest.raises(EwsError, match="bytes when unpacked"):
            read(content)


def as_stata(counted_in, day, version=118):
    frame = pd.DataFrame({"bank_id": ["007"], "period": [pd.Timestamp(day)], "R2": [0.1]})
    content = io.BytesIO()
    frame.astype({"R2": "float32"}).to_stata(
        content, write_index=False, convert_dates={"period": counted_in}, version=version
    )
    return content.getvalue()


@pytest.mark.parametrize(
    ("counted_in", "version"), [("td", 114), ("tm", 117), ("tq", 118), ("th", 118), ("ty", 118)]
)
def test_a_stata_period_is_its_last_day(read, counted_in, version):
    rows = read(as_stata(counted_in, "2024-12-31", version)).rows

    assert rows[["bank_id", "period", "R2"]].to_numpy().tolist() == [
        ["007", pd.Timestamp("2024-12-31"), 0.1]
    ]


@pytest.mark.parametrize("length", [20, 100, 300, 1500])
def test_a_stata_file_that_is_cut_short_is_refused(read, length):
    with pytest.raises(EwsError, match="cut short"):
        read(as_stata("td", "2024-12-31")[:length])


NAMES = ["CC MÉD CONTAB", "CREDIAÇO", "SÃO JOSÉ"]
PORTUGUESE = "bank_id;period;name;cash\n" + "".join(f"{x[:2]};2024Q1;{x};5\n" for x in NAMES)


@pytest.mark.parametrize("saved_in", ["cp1252", "utf-8"])
@pytest.mark.parametrize(
    "said",
    [
        {"jurisdiction": "BR"},
        {"profiles": {"mine": 'extends = "generic"\njurisdiction = "BR"'}},
        {"profiles": {"mine": 'extends = "generic"\nencoding = "windows-1252"'}},
    ],
)
def test_a_country_or_a_profile_settles_the_code_page(read, said, saved_in):
    assert read(PORTUGUESE.encode(saved_in), **said).rows.bank_name.tolist() == NAMES


@pytest.mark.parametrize("of_workspace", [None, "cp1252", "utf-8"])
def test_a_profile_s_encoding_also_finds_its_captions(read, of_workspace):
    profile = 'encoding = "iso8859-5"\ncolumns = {bank_id = "Банк", period = "Дата"}\n'
    content = "Банк,Дата,Касса\nA,2024Q1,5\n".encode("iso8859-5")

    delivery = read(content, {"mine": profile + 'items.cash = "Касса"'}, encoding=of_workspace)

    assert cash(delivery) == {"A": 5}


def test_a_profile_names_its_own_words_for_missing(read):
    content = "bank_id,period,cash,securities,gross_loans\nA,2024Q1,5, ni ,-999\n"

    rows = read(content, {"mine": 'extends = "generic"\nmissing = ["NI", "-999"]'}).rows

    assert list(rows.columns[5:]) == ["cash"]


@pytest.mark.parametrize(
    ("name", "amounts", "is_bank"),
    [
        ("Total Sistema", "7,7", False),
        ("Sistema Bancario Nacional", "2000,200", False),
        ("Total Bank", "700,70", True),
        ("Delta", "2000,200", True),
    ],
)
def test_a_total_is_told_by_its_name_or_by_that_and_its_amounts(read, name, amounts, is_bank):
    rows = ["1,Alpha,1000,100", "2,Beta,900,80", "3,Gamma,100,20", f"9,{name},{amounts}"]
    content = "period,bank_id,name,total_assets,cash\n" + "".join(f"2024Q1,{x}\n" for x in rows)

    assert ("9" in set(read(content).rows.bank_id)) == is_bank


@pytest.mark.parametrize(
    ("title", "amounts", "loads"),
    [
        ("", "69,20,48", True),
        ("In millions", "69,20,48", True),
        ("", "6.9,2,4.8", True),
        ("", "69,20,47", False),
        ("In billions", "6.9,2,3.9", False),
    ],
)
def test_a_gap_of_one_in_the_last_digit_is_rounding(read, title, amounts, loads):
    header = "bank_id,period,total_assets,total_liabilities,total_equity"

    rows = read(f"{title}\n{header}\nA,2024Q1,{amounts}\n").rows

    assert (len(rows), rows.caveat.count()) == (loads, 0)


def test_long_names_that_differ_at_their_ends_give_two_ids(read):
    profile = 'ids_from_names = true\nextends = "generic"'
    name = "Cooperative of the retired and former employees of the central bank in "

    rows = read(
        f"bank_id,period,cash\n{name}Lima,2024Q1,5\n{name}Ica,2024Q1,7\n", {"p": profile}
    ).rows

    assert (rows.bank_id.nunique(), rows.bank_id.str.len().max()) == (2, 64)


def test_a_register_may_have_any_number_of_other_columns(read):
    others = "City,Zip,Street,Opened,County,Phone\n"
    profile = 'kind = "register"\ncolumns = {bank_id = "No", bank_name = "Union"}'

    own = read(f"No,Union,{others}1,Alpha,,,,,,\n", {"mine": profile})
    plain = read(f"bank_id,examiner,{others}1,North,,,,,,\n")

    assert (own.rows.bank_name[0], plain.rows.examiner[0]) == ("Alpha", "North")


def test_filings_that_miss_their_profile_do_not_pass_for_a_register(read):
    columns = 'columns = {bank_id = "No", bank_name = "Union"'
    profiles = {
        "members": f'kind = "register"\n{columns}}}',
        "returns": f'{columns}, period = "Date"}}\nitems.cash = "Till"',
    }

    with pytest.raises(EwsError, match="returns nearly fits"):
        read("No,Union,Quarter,Till,Loans,Shares\n1,Alpha,2024Q1,5,6,7\n", profiles)


@pytest.mark.parametrize("cell", ["NI", "1\xa0234,5"])
def test_the_first_of_the_banks_in_columns_is_never_taken_for_captions(read, cell):
    profile = 'layout = "banks_in_columns"\nitems = {cash = "Cash", securities = "Bonds"}'

    delivery = read(f"2024Q1\n;A;B\nCash;{cell};5\nBonds;{cell};7\n", {"mine": profile})

    assert {*delivery.rows.bank_id, *(each.bank_id for each in delivery.rejections)} == {"A", "B"}


def test_a_new_bank_s_huge_capital_ratio_stands_where_percent_is_declared(read):
    labels = ["Ratio de Capital Global (al 30/11/2023)", "Ratio de Liquidez MN (Promedio)"]
    content = f"2023-12-31\n,A,B,C,New\n{labels[0]},14,15,13,480\n{labels[1]},30,28,25,900\n"

    assert read(content).rows.R2.tolist() == [0.14, 0.15, 0.13, 4.8]
