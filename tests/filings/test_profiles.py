"""A supervisor's own layout, with no code."""

import re
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

from ews.errors import EwsError
from ews.filings.profiles.lookup import built_in_profile, candidate_profiles
from ews.filings.profiles.profile import Profile
from ews.filings.reading.triage import CAUSES
from ews.filings.unrecognised import UnrecognisedFileError

DOCS = Path(__file__).parents[2] / "docs"
COLUMNS = '[columns]\nbank_id = "Código"\nperiod = "Fecha"\n'
ASSETS = COLUMNS + '[items]\ntotal_assets = "Activo total"\n'
FILE = "CODIGO,Fecha,Activo  total,Créditos netos,Provisión\n01,2024Q1,9000,6000,-500\n"


def test_a_profile_maps_captions_sums_signs_and_unit(read):
    profile = f"""unit = 1_000_000
        income_months = 3
        fiscal_year_end_month = 6
        {ASSETS}
        gross_loans = "=[Créditos netos] - [Provisión]"
        loan_loss_allowance = ["Reserva", "=-[Provisión]"]
        [ratios]
        net_loan_share = "=[Créditos netos] / [Activo total]"
    """
    delivery = read(FILE, {"mine": profile})

    assert delivery.source.name == "mine"
    assert delivery.rows.iloc[0, 5:].to_dict() == {
        "income_months": 3,
        "fiscal_year_end_month": 6,
        "total_assets": 9_000_000,
        "gross_loans": 6_500_000,
        "loan_loss_allowance": 500_000,
        "net_loan_share": 6000 / 9000,
    }


def test_a_sum_with_a_missing_term_is_missing_unless_it_says_otherwise(read):
    items = 'cash = "=[Provisión] + [Caja]"\nsecurities = "=total([Créditos netos], [Caja])"'
    delivery = read(FILE, {"mine": ASSETS + items})

    assert "cash" not in delivery.rows
    assert delivery.rows.securities[0] == 6000
    assert delivery.notes == ["The profile mine could not fill: cash (no column 'Caja')."]


def test_a_long_layout_has_one_row_for_each_figure(read):
    profile = f'layout = "long"\n{COLUMNS}item = "Cuenta"\nvalue = "Saldo"\n'
    profile += '[items]\ncash = "=[1.1] + [1.2]"'
    rows = [
        "A,2024Q1,1.1,5",
        "B,2024Q1,1.1,1",
        "A,2024Q1,1.2,7",
        "B,2024Q1,1.2,1",
        "B,2024Q1,1.2,2",
    ]
    delivery = read("\n".join(["Código,Fecha,Cuenta,Saldo", *rows]), {"mine": profile})

    assert delivery.rows[["bank_id", "cash"]].to_numpy().tolist() == [["A", 12]]
    assert {(each.bank_id, each.cause) for each in delivery.rejections} == {("B", "duplicate")}


def test_account_codes_that_differ_only_in_their_dots_stay_apart(read, workbook):
    profile = COLUMNS + '[items]\ncash = "1.11"\nsecurities = "11.1"'
    content = workbook(Data=[["Código", "Fecha", 1.11, 11.1], ["A", "2024Q1", 5, 7]])
    rows = read(content, {"mine": profile}).rows

    assert (rows.cash[0], rows.securities[0]) == (5, 7)


def test_banks_in_columns_are_dated_by_the_title_and_keep_their_id_through_a_rename(read, workbook):
    profile = """layout = "banks_in_columns"
        sheets = "Ratios"
        ids_from_names = true
        ratios_in_percent = true
        ratios.R2 = "Capital ratio*"
        renames."Old Bank" = "New Bank"
    """
    rows = [
        ["Indicators as at 31 March 2024"],
        [None, "Old Bank *", "Crédit (with branches)", "Total"],
        ["Capital ratio (February)", 12.5, "9%", 11],
    ]
    delivery = read(workbook(Other=rows[:2], Ratios=rows), {"mine": profile})

    assert delivery.rows[["bank_id", "bank_name", "period", "R2"]].to_numpy().tolist() == [
        ["new_bank", "Old Bank", pd.Timestamp("2024-03-31"), 0.125],
        ["credit", "Crédit", pd.Timestamp("2024-03-31"), 0.09],
    ]


def test_sheets_joined_by_order_must_list_the_same_banks(read, workbook):
    profile = (
        'sheets = ["One", "Two"]\njoin_sheets_by_row_order = true\n' + ASSETS + 'cash = "Caja"'
    )
    day = date(2024, 3, 31)
    one = [["Código", "Fecha", "Activo total"], ["A", day, 9], ["B", day, 8]]
    two = [["Código", "Fecha", "Caja"], ["B", day, 1], ["A", day, 2]]

    with pytest.raises(EwsError, match="same banks in the same order"):
        read(workbook(One=one, Two=two), {"mine": profile})


@pytest.mark.parametrize(("banks", "cash"), [("AB", [7, 6]), ("BA", None), ("", None)])
def test_an_optional_sheet_gives_what_names_it_and_never_costs_the_file(
    read, workbook, banks, cash
):
    joined = 'sheets = ["One"]\noptional_sheets = ["Two"]\njoin_sheets_by_row_order = true\n'
    profile = joined + ASSETS + 'cash = "=[Activo total] - [Two!Activo total]"'
    day, captions = date(2024, 3, 31), ["Código", "Fecha", "Activo total"]
    sheets = {"One": [captions, ["A", day, 9], ["B", day, 8]]}
    sheets |= {"Two": [captions, *([bank, day, 2] for bank in banks)]} if banks else {}

    rows = read(workbook(**sheets), {"mine": profile}).rows

    assert rows.total_assets.tolist() == [9, 8]
    assert (rows.filter(["cash"]).stack().dropna().tolist() or None) == cash


def test_a_profile_can_extend_a_built_in_one(read):
    profile = 'extends = "generic"\nunit = 1\n[stand_ins]\ncurrent_assets = "cash"'
    delivery = read("bank_id,period,cash,R1\nA,2024Q1,5000,0.1\n", {"in_units": profile})

    assert (delivery.rows.cash[0], delivery.rows.R1[0]) == (5, 0.1)
    assert delivery.source.stand_ins == {"current_assets": "cash"}


def test_a_profile_that_barely_fits_does_not_capture_a_generic_file(read):
    profile = """unit = 1
        columns = {bank_id = "bank_id", period = "period"}
        items = {cash = "cash", gross_loans = "Kredite", total_deposits = "Einlagen"}
    """
    delivery = read("bank_id,period,cash,gross_loans\nA,2024Q1,5,7\n", {"mine": profile})

    assert delivery.source.name == "generic"


def test_two_profiles_that_fit_equally_need_a_choice(read):
    with pytest.raises(EwsError, match="one and two equally"):
        read(FILE, {"one": ASSETS, "two": ASSETS})

    assert read(FILE, profile="two").source.name == "two"


@pytest.mark.parametrize(
    ("profile", "complaint"),
    [
        ("unti = 1\n" + ASSETS, "Did you mean unit"),
        (ASSETS + 'total_equty = "E"', "Did you mean total_equity"),
        (ASSETS + 'period = "E"', "cannot be the name"),
        (ASSETS + "cash = \"=__import__('os')\"", "not arithmetic"),
        (ASSETS + 'cash = "=ago([Caja], 3)"', "not arithmetic"),
        ('extends = "fdi"', "Did you mean fdic"),
        (COLUMNS, "names no column"),
        ("[columns", "not valid TOML"),
    ],
)
def test_a_mistake_in_a_profile_is_named(read, profile, complaint):
    with pytest.raises(EwsError, match=f"mine.toml.*{complaint}"):
        read(FILE, {"mine": profile})


def test_an_unknown_profile_is_named_with_the_nearest(read):
    with pytest.raises(EwsError, match="Did you mean ffiec"):
        read(FILE, profile="fiec")


def test_an_unrecognised_file_is_explained_and_its_starting_profile_works(read):
    content = 'Bank code,Report date,Total Assets,Equity capital,"A ""B"""\n1,2024Q1,9,1,0\n'
    with pytest.raises(UnrecognisedFileError) as refusal:
        read(content)

    assert "Columns recognised: 'Report date', 'Total Assets'." in str(refusal.value)
    assert "Not recognised: 'Bank code', 'Equity capital'" in str(refusal.value)
    assert read(content, {"mine": refusal.value.starting_profile}).rows.total_assets.tolist() == [9]


def test_a_file_with_no_known_figure_loads_only_if_its_names_look_deliberate(read):
    assert read("bank_id,period,fx_loans\nA,2024Q1,5\n").rows.fx_loans.tolist() == [5]
    with pytest.raises(UnrecognisedFileError):
        read("Bank ID,Period,Activo total\nA,2024Q1,5\n")


def test_a_supervisor_s_own_figures_outrank_published_ones():
    names = ["generic", "ffiec", "fdic_api", "fdic", "fdic_sdi"]
    ranks = [built_in_profile(name).source.rank for name in names]

    assert ranks == sorted(set(ranks), reverse=True)


def pages(*names):
    return "".join((DOCS / name).read_text("utf-8") for name in names)


def test_the_docs_name_every_cause_key_and_built_in_profile():
    docs = pages("reference/files.md", "reference/sources.md", "reference/profiles.md")
    keys = {field.alias or name for name, field in Profile.model_fields.items()}
    names = [*CAUSES, *keys - {"name"}]
    names += [profile.name for profile in candidate_profiles(None)]

    assert [name for name in names if not re.search(rf"`\[?{name}\]?`", docs)] == []


EXAMPLES = re.findall(
    r"```csv\n([^`]*)```\n\n```toml\n(.*?)```", pages("profiles.md", "reference/profiles.md"), re.S
)
IN_THE_EXAMPLES = [
    ("B01", {"total_assets": 1000, "total_equity": 80, "gross_loans": 600, "fx_loans": 200}),
    ("01", {"total_equity": 80_000, "gross_loans": 600_000, "loan_loss_allowance": 30_000}),
    ("1", {"gross_loans": 450 + 150, "loan_loss_allowance": 30, "total_deposits": 700}),
    ("north_bank", {"R2": 0.135}),
    ("B01", {"total_assets": 1000}),
]


@pytest.mark.parametrize(("example", "expected"), [*zip(EXAMPLES, IN_THE_EXAMPLES, strict=True)])
def test_each_profile_in_the_docs_reads_the_file_above_it(read, example, expected):
    (content, profile), (bank_id, figures) = example, expected

    delivery = read(content, {"mine": profile}, name="B01_2024Q3.csv")

    first = delivery.rows.iloc[0]
    assert (first.bank_id, first.period) == (bank_id, pd.Timestamp("2024-09-30"))
    assert first[list(figures)].to_dict() == figures
    assert (delivery.rejections, delivery.notes, delivery.rows.caveat.count()) == ([], [], 0)


@pytest.mark.parametrize(
    ("whole", "owner", "other", "expected"),
    [(90, 30, 60, 30), (90, 0, 90, 0), (0, 0, 0, 0), (90, 30, "", 30), (90, 0, 0, -1)],
)
def test_fdic_property_loans_that_are_not_split_have_no_owner_occupied_part(
    read, whole, owner, other, expected
):
    header = "CERT,REPDTE,ASSET,LNRENRES,LNRENROW,LNRENROT"
    filings = read(f"{header}\n1,20231231,1000,{whole},{owner},{other}\n").rows

    assert filings.reindex(columns=["owner_occupied_loans"]).fillna(-1).iat[0, 0] == expected
