import csv
import io
import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from ews.cli.options import Format
from ews.cli.output import as_table, show_frame
from ews.output import listing
from ews.output.listing import Listing, frame_to_csv
from ews.output.terminal_table import Column, draw_table

REASON = "Unsound by all three models, with bad loans at five times the median of its peers."


def lines(width, names=("Cindalhaven Merchants Bank", "Банк")):
    columns = [
        Column("bank name", names, is_number=False),
        Column("opened on", ["2024-11-29", "2025-03-01"], is_number=False),
        Column("failure probability", ["90.0%", "5.0%"], is_number=True),
        Column("reason", [REASON, ""], is_number=False),
    ]
    return draw_table(columns, width).splitlines()


def test_a_wide_terminal_has_one_line_for_each_row():
    assert len(lines(200)) == 4
    assert lines(200)[2].endswith(f"90.0%  {REASON}")


def test_a_narrow_terminal_puts_prose_beneath_its_row_and_splits_no_word():
    narrow = lines(50)

    assert max(map(len, narrow)) <= 50
    assert {"2024-11-29", "Cindalhaven", "probability", *REASON.split()} <= set(
        " ".join(narrow).split()
    )


@pytest.mark.parametrize("width", [1, 10, 30, 80])
def test_no_terminal_is_so_narrow_that_a_date_or_number_is_cut(width):
    assert {"2024-11-29", "2025-03-01", "90.0%", "5.0%"} <= set(" ".join(lines(width)).split())


def test_columns_line_up_after_wide_letters():
    rows = [line for line in lines(200, ["中国工商银行", "Ощадбанк"]) if "202" in line]

    assert [cell_len(row.partition("202")[0]) for row in rows] == [14, 14]


def test_users_text_is_neither_markup_nor_a_control_code():
    name = "[bold]A[/] :bank: [/x]"
    table = as_table(Listing(["[red]name", "note"], [[name, "\x1b[2J\x9b0m\r\a"]]))

    assert name in table
    assert "[red]name" in table
    assert table.replace("\n", "").isprintable()


@pytest.mark.parametrize("rows", [0, 5])
@pytest.mark.parametrize(
    ("format", "write"), [(Format.CSV, Listing.to_csv), (Format.JSON, Listing.to_json)]
)
def test_a_frame_is_streamed_with_the_bytes_of_its_listing(
    tmp_path, monkeypatch, format, write, rows
):
    frame = pd.DataFrame(
        {
            "bank_name": ["=1+1", None, 'a "b", c', "", "Банк"],
            "period": pd.to_datetime(["2024-03-31"] * 4 + [None]),
            "amount": [-1.5, math.inf, 209_026_000.0, math.nan, 1e15],
            "ratio": [1e-7, -0.0, 0.1 + 0.2, -math.inf, 1.0],
            "version": [1, 2, 1, 1, 1],
            "rank": pd.array([1, None, 3, 4, 5], "Int64"),
            "flagged": [True, False, True, True, True],
            "kinds": [["a", "b"], None, True, 1, 1.5],
        }
    ).head(rows)
    monkeypatch.setattr(listing, "ROWS_AT_A_TIME", 2)

    show_frame(frame, format, tmp_path / "streamed", shown={}, when_empty="")

    assert (tmp_path / "streamed").read_bytes() == write(Listing.of_frame(frame))


@given(st.lists(st.floats() | st.floats(-1e15, 1e15) | st.floats(-1e-3, 1e-3), min_size=1))
def test_any_number_is_written_alike_from_a_frame_and_from_a_listing(numbers):
    frame = pd.DataFrame({"bank_id": "A", "amount": numbers})

    assert b"".join(frame_to_csv(frame)) == Listing.of_frame(frame).to_csv()


def test_a_heading_keeps_its_own_line_breaks():
    table = as_table(Listing(["Chi-\nsquare", "df"], [[26, 1]]))

    assert table.splitlines() == ["  Chi-  df", "square", "─" * 10, "    26   1"]


def test_a_line_break_in_a_cell_starts_no_row():
    rows = [["a\r=1+1", "b\nc"], ["d\r\n", "e"]]
    text = Listing(["one", "two"], rows).to_csv().decode()

    assert list(csv.reader(io.StringIO(text, newline=""))) == [["one", "two"], *rows]
