from ews.cli.table import Column, lay_out

REASON = "Unsound by all three models, with bad loans at five times the median of its peers."


def lines(width):
    columns = [
        Column("bank name", ["Cindalhaven Merchants Bank", "Банк"], is_number=False),
        Column("opened on", ["2024-11-29", "2025-03-01"], is_number=False),
        Column("failure probability", ["90.0%", "5.0%"], is_number=True),
        Column("reason", [REASON, ""], is_number=False),
    ]
    heading, body = lay_out(columns, width)
    return heading + body


def test_a_wide_terminal_has_one_line_for_each_row():
    assert len(lines(200)) == 4
    assert lines(200)[2].endswith(f"90.0%  {REASON}")


def test_a_narrow_terminal_puts_prose_beneath_its_row_and_splits_no_word():
    narrow = lines(50)

    assert max(map(len, narrow)) <= 50
    assert {"2024-11-29", "Cindalhaven", "probability", *REASON.split()} <= set(
        " ".join(narrow).split()
    )
