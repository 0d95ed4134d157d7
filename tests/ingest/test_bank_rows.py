import pandas as pd
import pytest

from ews.sector.bank_rows import among, are_first, are_last, bank_numbers

IDS = pd.concat([pd.Series(["007", "007"]), pd.Series(["7", "Ж", "Ж"])])


@pytest.mark.parametrize(
    "wanted",
    [
        {"7", "none"},
        {"Ж": 1},
        IDS[1:3],
        pd.Index(["007"]),
        pd.Index(["007"], dtype=object),
        pd.Index([]),
        pd.RangeIndex(0),
        pd.Series([], dtype=float),
        [],
    ],
)
def test_among_agrees_with_pandas(wanted):
    assert among(IDS, wanted).tolist() == IDS.isin(list(wanted)).tolist()


def test_each_bank_s_rows_are_told_from_the_next_s():
    filings = IDS.to_frame("bank_id")

    assert are_first(filings).tolist() == [True, False, True, True, False]
    assert are_last(filings).tolist() == [False, True, True, False, True]
    assert bank_numbers(filings).tolist() == [0, 0, 1, 2, 2]
    assert are_last(filings[:0]).tolist() == among(pd.Series([], dtype=float), ["7"]).tolist() == []
