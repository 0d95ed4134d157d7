"""Good rows load; bad rows are set aside with row, column and cause."""

from datetime import date

import pytest

from ews.errors import EwsError

HEADER = "bank_id,period,total_assets,total_liabilities,total_equity,gross_loans,"
HEADER += "nonperforming_loans\n"
GOOD = "A,2024Q1,1000,900,100,600,30\n"


def causes(delivery):
    return [(rejection.row, rejection.cause) for rejection in delivery.rejections]


@pytest.mark.parametrize(
    ("row", "cause", "column"),
    [
        (",2024Q1,1000,900,100,600,30", "bad_bank_id", "bank_id"),
        ("B" * 65 + ",2024Q1,1000,900,100,600,30", "bad_bank_id", "bank_id"),
        ("B,,1000,900,100,600,30", "bad_period", "period"),
        ("B,2024-03-15,1000,900,100,600,30", "bad_period", "period"),
        ("B,2042Q1,1000,900,100,600,30", "future_period", "period"),
        ("B,2024Q1,0,0,0,0,0", "impossible_value", "total_assets"),
        ("B,2024Q1,1000,900,100,-600,", "impossible_value", "gross_loans"),
        ("B,2024Q1,1000,900,100,600,601", "impossible_value", "nonperforming_loans"),
        ("B,2024Q1,1000,,2000,600,30", "impossible_value", "total_equity"),
        ("B,2024Q1,1000,900,100,600000,30", "impossible_value", "gross_loans"),
        ("B,2024Q1,1000,890,100,600,30", "unbalanced", "total_assets"),
        ("B,2024Q1,…,…,…,…,…", "no_figures", None),
        ("B,2024Q1,1,000,900,100,600,30", "misaligned_row", None),
        ("B,2024Q1,1000,900,10", "misaligned_row", None),
    ],
)
def test_a_bad_row_is_set_aside_and_its_neighbour_loads(read, row, cause, column):
    delivery = read(f"{HEADER}{GOOD}\n{row}\n")

    assert delivery.rows.bank_id.tolist() == ["A"]
    assert causes(delivery) == [(4, cause)]
    assert delivery.rejections[0].column == column


def test_a_row_set_aside_keeps_its_bank_period_and_figures(read):
    (rejection,) = read(HEADER + "B,2024Q1,1000,800,100,,\n").rejections

    assert (rejection.bank_id, rejection.period) == ("B", date(2024, 3, 31))
    assert rejection.values == {"total_assets": 1000, "total_liabilities": 800, "total_equity": 100}
    assert "by 100 (10.00% of assets)" in rejection.message


def test_a_balance_sheet_out_by_under_one_percent_loads_with_a_caveat(read):
    rows = read(HEADER + GOOD + "B,2024Q1,1000,891,100,600,30\n").rows

    assert rows.caveat.isna().tolist() == [True, False]
    assert "by 9 (0.90% of assets)" in rows.caveat[1]


def test_minority_interest_is_part_of_the_balance(read):
    header = "bank_id,period,total_assets,total_liabilities,total_equity,minority_interest\n"

    assert read(header + "A,2024Q1,1000,850,100,50\n").rows.caveat.isna().tolist() == [True]


def test_negative_equity_is_a_fact_and_no_error(read):
    assert read(HEADER + "B,2024Q1,1000,1200,-200,600,500\n").rows.caveat.isna().tolist() == [True]


def test_one_negative_allowance_is_a_caveat_but_a_column_of_them_is_a_convention(read):
    table = "bank_id,period,loan_loss_allowance\nA,2024Q1,-5\nB,2024Q1,{}\n"

    assert read(table.format(7)).rows.caveat[0] == "Loan-loss allowance: -5, below zero."
    assert causes(read(table.format(-7))) == [(2, "wrong_sign"), (3, "wrong_sign")]


def test_identical_rows_are_one(read):
    delivery = read(HEADER + GOOD + GOOD.replace("2024Q1", "2024-03-31"))

    assert (len(delivery.rows), delivery.left_out) == (1, {"repeated rows": 1})


def test_rows_that_conflict_are_all_set_aside_each_with_its_own_figures(read):
    delivery = read(HEADER + GOOD + GOOD.replace(",30", ",31"))

    assert causes(delivery) == [(2, "duplicate"), (3, "duplicate")]
    assert [each.values["nonperforming_loans"] for each in delivery.rejections] == [30, 31]


def test_a_column_of_ratios_in_percent_is_caught_even_where_it_is_small(read):
    delivery = read("bank_id,period,R1,R9\nA,2024,.1,1.2\nB,2024,.1,0.05\nC,2024,.1,0.8\n")

    assert delivery.rows.empty
    assert {(each.cause, each.column) for each in delivery.rejections} == {("percent_ratio", "R9")}


def test_one_bank_that_files_in_percent_is_caught(read):
    delivery = read("bank_id,period,R2,R9\nA,2024,.14,.01\nB,2024,14,1\nC,2024,.12,.02\n")

    assert causes(delivery) == [(3, "percent_ratio")]


def test_a_failing_bank_s_extreme_ratio_is_not_taken_for_percent(read):
    delivery = read("bank_id,period,R1,R2,R10\nA,2024,0.01,0.02,-4.5\n")

    assert delivery.rows.R10.tolist() == [-4.5]


def test_a_percent_sign_makes_a_fraction(read):
    rows = read("bank_id,period,r1,R9\nA,2024,12.5%,(0.5%)\n").rows

    assert (rows.R1[0], rows.R9[0]) == (0.125, -0.005)


def test_a_file_that_is_wrong_throughout_is_refused_whole(read):
    with pytest.raises(EwsError, match="Over 50,000 rows are at fault, such as row 2"):
        read("bank_id,period,cash\n" + "A,someday,5\n" * 50_001)


def test_negative_risk_weighted_assets_are_set_aside(read):
    (rejection,) = read("bank_id,period,risk_weighted_assets\nA,2024Q1,-5\n").rejections

    assert rejection.cause == "impossible_value"
