from datetime import date

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ews.errors import EwsError
from ews.filings.dates import parse_day, period_parser


def incomes(read, *cells, **options):
    rows = "".join(f"{bank};2024Q1;9;{cell}\n" for bank, cell in enumerate(cells))
    return read("bank_id;period;cash;net_income\n" + rows, **options)


def event_dates(read, *cells, **options):
    rows = "".join(f"{bank},{cell},failure\n" for bank, cell in enumerate(cells))
    return read("bank_id,date,event\n" + rows, **options).rows.date.dt.date.tolist()


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u00a0234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("1,234,567", 1234567),
        ("12,34,567", 1234567),
        ("0,125", 0.125),
        ("(1,234.5)", -1234.5),
        ("−12", -12),
        ("12-", -12),
        ("+12", 12),
        ("-1.5E-03", -0.0015),
        ("1,5E+03", 1500),
        ("-$1,234.50", -1234.5),
        ("１２", 12),
    ],
)
def test_numbers_as_people_write_them(read, cell, value):
    assert incomes(read, cell).rows.net_income.tolist() == [value]


@pytest.mark.parametrize("cell", ["", "n/a", "N.D.", "#N/A", "-", "—", "…", "NULL"])
def test_a_missing_figure_is_missing_and_not_zero(read, cell):
    assert incomes(read, cell, "5").rows.net_income.isna().tolist() == [True, False]


@pytest.mark.parametrize(
    "cell", ["about 5", "#DIV/0!", "inf", "1e999", "1,2,3", "12 34", "--5", "(5", "5%", "1-2"]
)
def test_what_is_not_a_number_sets_its_row_aside(read, cell):
    delivery = incomes(read, "5", cell)

    (rejection,) = delivery.rejections
    assert (rejection.cause, rejection.row, rejection.column) == ("bad_number", 3, "net_income")
    assert rejection.values == {"cash": 9}


@pytest.mark.parametrize("cell", ["1,234", "1.234"])
def test_a_separator_that_the_file_does_not_settle_is_refused(read, cell):
    with pytest.raises(EwsError, match=f"Row 3, column 'net_income': '{cell}' is ambiguous"):
        incomes(read, "5", cell)


def test_another_cell_or_the_setting_settles_a_separator(read):
    assert incomes(read, "1.234", "0,5").rows.net_income[0] == 1234
    assert incomes(read, "1.234", "0.5").rows.net_income[0] == 1.234
    assert incomes(read, "1.234", decimal_mark=",").rows.net_income[0] == 1234


def test_a_comma_separated_file_has_decimal_points_unless_it_shows_otherwise(read):
    header = "bank_id,period,cash,securities\n"

    assert read(header + 'A,2024Q1,1.234,"1,234"').rows.iloc[0, -2:].tolist() == [1.234, 1234]
    assert read(header + 'A,2024Q1,1.234,"0,5"').rows.iloc[0, -2:].tolist() == [1234, 0.5]


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    cents=st.lists(st.integers(-(10**13), 10**13), min_size=1, max_size=5),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_any_amount_survives_any_convention(read, cents, marks):
    cells = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]

    assert incomes(read, *cells).rows.net_income.tolist() == [amount / 100 for amount in cents]


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-31", "20240331", "2024/3/31", "31.03.2024", "31/03/24", "31-Mar-24"),
        *("March 31st, 2024", "2024-03-31T00:00:00Z", "45382", "45382.0", "1711843200000"),
        *("2024Q1", "2024-q1", "Q1 2024", "1Q24", "2024-03", "202403", "2024M03", "03/2024"),
        *("Mar-24", "March 2024", "2024-04-01", "01.04.2024"),
        *("31 de marzo de 2024", "1-abr-24", "31 марта 2024 г.", "Март 2024", "31 березня 2024 р."),
        *("março/2024", "31 mars 2024", "1 апр. 2024"),
        *("на 1 апреля 2024 года", "по состоянию на 31.03.2024", "al 31 de marzo del 2024"),
        *("1 квартал 2024", "за I кв. 2024 г.", "1er trimestre de 2024", "1º trimestre 2024"),
    ],
)
def test_periods_as_people_write_them(text):
    assert period_parser()(text, "dmy") == date(2024, 3, 31)


def test_a_bare_year_is_its_fiscal_year_s_end():
    assert period_parser()("2023", "dmy") == date(2023, 12, 31)
    assert period_parser(year_end_month=6)("2023", "dmy") == date(2023, 6, 30)


@pytest.mark.parametrize("text", ["", "today", "2024-02-30", "2024Q1", "20241", "31 Foo 2024"])
def test_what_is_no_day_is_not_guessed_at(text):
    assert parse_day(text, "dmy") is None


def test_one_date_that_reads_one_way_settles_the_rest(read):
    assert event_dates(read, "01/02/2024", "13/02/2024")[0] == date(2024, 2, 1)
    assert event_dates(read, "01/02/2024", "02/13/2024")[0] == date(2024, 1, 2)
    assert event_dates(read, "01/02/2024", date_order="mdy") == [date(2024, 1, 2)]


@pytest.mark.parametrize("others", [(), ("13/02/2024", "02/13/2024")])
def test_an_order_that_the_file_does_not_settle_is_refused(read, others):
    with pytest.raises(EwsError, match="'01/02/2024' is ambiguous"):
        event_dates(read, "01/02/2024", *others)


@pytest.mark.parametrize("written", ["01/04/2024", "04/01/2024"])
def test_a_period_is_settled_by_being_a_month_s_end(read, written):
    delivery = read(f"bank_id,period,cash\nA,{written},5\n")

    assert delivery.rows.period.tolist() == [pd.Timestamp("2024-03-31")]
