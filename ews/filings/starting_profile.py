"""A profile to start from, guessed from a file that none fits.

An item is filled in only where the file uses its very name. A guess is left commented out.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import Final

from ews.domain.items import ITEMS
from ews.filings.addresses import column_letters
from ews.filings.captions import (
    EXPONENT,
    FIGURE_BY_CAPTION_KEY,
    READY_RATIOS,
    caption_key,
    snake_case,
)
from ews.filings.cells import read_text
from ews.filings.delivery import ROLES_NEEDED
from ews.filings.layout.header import count_words, has_numbers, read_header
from ews.filings.places import SEPARATOR, part_of
from ews.filings.sheet import Sheet

ROWS_SAMPLED: Final = 500
WORD: Final = re.compile(r"[^\W\d]{3}")
HINTS: Final = {
    "bank_id": ("id", "code", "código", "codigo", "cert", "regn", "код", "bank", "banks", "banco"),
    "period": ("period", "date", "quarter", "month", "year", "day",
               "dt", "data", "fecha", "datum", "дата"),
    "bank_name": ("name", "title", "institution", "instituição", "nombre", "назва"),
    "basis": ("basis", "consolidation"),
}  # fmt: skip
LINE_HINTS: Final = (
    "line", "item", "account", "row", "cuenta", "conta", "concepto", "línea", "счет", "строка",
)  # fmt: skip
VALUE_HINTS: Final = ("total", "value", "amount", "balance", "saldo", "итого", "всего")


def _sorted_words(caption: str) -> str:
    return " ".join(sorted(snake_case(re.sub(r"\(.*", "", caption)).split("_")))


BY_NAME: Final = {
    _sorted_words(x): item.key for item in ITEMS.values() for x in (item.key, item.label)
}
NEAREST: Final = BY_NAME | {
    _sorted_words(name): key
    for key, names in {
        "total_assets": ["assets"],
        "total_liabilities": ["liabilities"],
        "gross_loans": ["loans"],
        "loan_loss_allowance": ["allowance", "less allowance"],
        "regulatory_capital": ["total capital", "own funds"],
        "noninterest_expense": ["operating expenses"],
        "pretax_income": ["profit before tax"],
        "net_income": ["net profit", "profit after tax"],
    }.items()
    for name in names
}


def likeliest_header(sheets: Sequence[Sheet]) -> tuple[Sheet, int] | None:
    """Return the row with most words that has no number, or failing that any with most words."""
    rows = [(sheet, row) for sheet in sheets for row in sheet.top_rows]
    cells = [sheet.row(row) for sheet, row in rows]
    merits = [(count_words(x) > 1 and not has_numbers(x), count_words(x)) for x in cells]
    return rows[merits.index(max(merits))] if rows else None


@dataclass
class _Guess:
    """`columns` and `cells` are by role. `figures` has each place, and the name beside it."""

    columns: dict[str, str]
    cells: dict[str, str]
    figures: list[tuple[str, str]]
    has_banks_in_columns: bool = False


def starting_profile(sheets: Sequence[Sheet]) -> str:
    guess = _guess_layout(sheets)
    located = guess.columns | guess.cells
    has_only_names = "bank_id" not in located and "bank_name" in located
    if has_only_names:
        named = guess.columns if "bank_name" in guess.columns else guess.cells
        located["bank_id"] = named["bank_id"] = named.pop("bank_name")
    lacking = [] if guess.has_banks_in_columns else [x for x in ROLES_NEEDED if x not in located]
    figures = list(_figure_lines(guess.figures))
    ratios = [line for key, line in figures if key in READY_RATIOS]
    lines = [
        "# A starting profile. Check each line, and save it as profiles/NAME.toml.",
        *['layout = "banks_in_columns"'] * guess.has_banks_in_columns,
        *["ids_from_names = true"] * (guess.has_banks_in_columns or has_only_names),
        "# unit = 1000               # currency units in one amount, unless the file says",
        '# income_basis = "quarter"  # only if income is not year to date',
        "",
        "[columns]",
        *(f"{role} = {_toml(text)}" for role, text in guess.columns.items()),
        "",
        '[cells]  # the label beside the cell, or "file name" or "sheet name"',
        *(f"{role} = {_toml(text)}" for role, text in guess.cells.items()),
        *(f'# {role} = "file name"' for role in lacking),
        "",
        '[items]  # item = "Caption", or a sum: item = "=[One caption] + [Another]"',
        *(line for key, line in figures if key not in READY_RATIOS),
        *["", "[ratios]"] * bool(ratios),
        *ratios,
    ]
    return "\n".join(lines) + "\n"


def _guess_layout(sheets: Sequence[Sheet]) -> _Guess:
    sheet, main = likeliest_header(sheets) or (sheets[0], 0)
    below = range(main, min(main + ROWS_SAMPLED, sheet.height))
    lead = min((column for row in below for column in _filled(sheet, row)[:1]), default=0)
    # The lowest row of a deep header has most words, but the first column's caption is higher.
    while main > 0 and not sheet.row(main)[lead] and len(_filled(sheet, main - 1)) > 1:
        main -= 1
    captions = dict(enumerate(sheet.row(main)))
    rows = [(sheet, row) for row in range(main)]
    rows += [(each, row) for each in sheets if _is_cover(each) for row in each.top_rows]
    labels = dict(enumerate(_label(each.row(row)) for each, row in rows))
    cells = {role: labels[row] for role, row in _roles(labels, "basis").items()}
    is_one_bank = "bank_id" in cells or "bank_name" in cells
    roles = _roles(captions) if captions[lead] else {}
    key = _line_column(sheet, main, roles) if captions[lead] else lead
    if key is not None and is_one_bank:
        # In one bank's form, a column of codes numbers the lines.
        key, roles = key - 1 if roles.get("bank_id") == key - 1 else key, {}
    columns = {role: captions[column] for role, column in roles.items() if column != key}
    cells = {role: label for role, label in cells.items() if role not in columns}
    if key is None:
        return _Guess(columns, cells, _column_figures(sheet, main, roles.values()))
    value = _hinted({n: text for n, text in captions.items() if n != key}, VALUE_HINTS)
    is_across = not captions[key] or (value is None and len(captions) > 2)
    if is_across and not is_one_bank and not {*ROLES_NEEDED} <= columns.keys():
        figures = list(_line_figures(sheets, sheet, main, key))
        return _Guess({}, cells, figures, has_banks_in_columns=True)
    value = _filled(sheet, main)[-1] if value is None else value
    return _Guess(
        columns | {"item": captions[key] or f"={column_letters(key)}", "value": captions[value]},
        cells,
        list(_line_figures(sheets, sheet, main, key, captions[value] if is_one_bank else "")),
    )


def _filled(sheet: Sheet, row: int) -> list[int]:
    return [column for column, cell in enumerate(sheet.row(row)) if cell.strip()]


def _below(sheet: Sheet, row: int, column: int) -> list[str]:
    return read_text(sheet.columns[column].slice(row + 1, ROWS_SAMPLED)).drop_null().to_pylist()


def _is_cover(sheet: Sheet) -> bool:
    """It has little but labels and their values, few of which are numbers."""
    rows = [sheet.row(row) for row in sheet.top_rows]
    is_narrow = all(sum(map(bool, row)) <= 2 for row in rows)
    return sheet.captions is None and is_narrow and sum(map(has_numbers, rows)) <= len(HINTS)


def _label(row: Sequence[str]) -> str:
    """Return the label of a row that is a label and its value."""
    cells = [part.strip() for cell in row for part in cell.split(": ") if part.strip()]
    return cells[0].removesuffix(":") if len(cells) == 2 else ""


def _roles(captions: dict[int, str], *also: str) -> dict[str, int]:
    roles: dict[str, int] = {}
    for role in (*also, "period", "bank_name", "bank_id"):
        left = {n: caption for n, caption in captions.items() if n not in roles.values()}
        if (found := _hinted(left, HINTS[role])) is not None:
            roles[role] = found
    return {role: roles[role] for role in HINTS if role in roles}


def _hinted(captions: dict[int, str], hints: Iterable[str]) -> int | None:
    """Return the position of the shortest caption that has the first of these words."""
    words = sorted((len(x := snake_case(text).split("_")), n, x) for n, text in captions.items())
    return next((n for hint in hints for _, n, caption in words if hint in caption), None)


def _line_column(sheet: Sheet, main: int, roles: dict[str, int]) -> int | None:
    """Find the column that names each row's figure, if the figures are in rows."""
    captions = dict(enumerate(sheet.row(main)))
    if (hinted := _hinted(captions, LINE_HINTS)) is not None and not _guess(captions[hinted]):
        return hinted
    sample = {n: _below(sheet, main, n) for n in range(min(len(captions), len(roles) + 3))}
    for column, cells in sample.items():
        if len({_guess(cell) for cell in set(cells) if count_words([cell])} - {None}) > 1:
            codes = sample.get(column - 1)
            is_coded = codes and len(set(codes)) == len(codes) and column - 1 not in roles.values()
            return column - 1 if is_coded else column
    if not {*ROLES_NEEDED} <= roles.keys():
        return None
    # In a ledger each filing has many rows, which the first column that varies tells apart.
    banks, days = (_below(sheet, main, roles[role]) for role in ("bank_id", "period"))
    rows_each = len(banks) / max(len(set(zip(banks, days, strict=False))), 1)
    varied = (n for n, cells in sample.items() if 2 * len(set(cells)) > rows_each)
    return next((n for n in varied if n not in roles.values()), None) if rows_each > 2 else None


def _column_figures(sheet: Sheet, main: int, roles: Iterable[int]) -> list[tuple[str, str]]:
    taken = set(roles)
    header = read_header(sheet, main, taken or {0}, range(len(sheet.columns)))
    others = [heading for column, heading in header.headings.items() if column not in taken]
    times = Counter(heading.own for heading in others)
    paths = (each.own if times[each.own] == 1 else each.captions for each in others)
    return [(f" {SEPARATOR} ".join(path), SEPARATOR.join(dict.fromkeys(path))) for path in paths]


def _line_figures(
    sheets: Sequence[Sheet], first: Sheet, main: int, key: int, value: str = ""
) -> Iterator[tuple[str, str]]:
    """Yield the place and the description of each line, on every sheet with the same key.

    Given the usual `value` column of a form, a place names its sheet if another has that code,
    and its column if the sheet has no such.
    """
    caption = first.row(main)[key]
    lines = []
    for sheet in sheets if caption else [first]:
        headers = [row for row in sheet.top_rows if sheet.row(row)[key : key + 1] == [caption]]
        start = headers[0] if caption and headers else main if sheet is first else sheet.height
        column = _column_in_place_of(value, sheet, start, key) if caption else ""
        for row in range(start + 1, min(sheet.height, start + ROWS_SAMPLED)):
            cells = [EXPONENT.sub("", cell.strip()) for cell in sheet.row(row)]
            is_remark = not has_numbers(cells) and sum(map(bool, cells)) <= 2
            if cells[key] not in ("", caption) and not is_remark:
                near = (cells[n] for n in (key, key + 1, key - 1) if 0 <= n < len(cells))
                name = next(filter(WORD.search, near), cells[key])
                lines.append((sheet.name, cells[key], column, name))
    times = Counter(code for _, code in {line[:2] for line in lines})
    for sheet_name, code, column, name in lines:
        yield f"{sheet_name}!" * (times[code] > 1 and bool(value)) + code + column, name


def _column_in_place_of(value: str, sheet: Sheet, main: int, key: int) -> str:
    """Return ` | ` and the last caption of a header that lacks the usual column, or nothing."""
    if main >= sheet.height:
        return ""
    header = read_header(sheet, main, {key}, range(len(sheet.columns)))
    if not value or header.columns_under([part_of(value)]):
        return ""
    return f" {SEPARATOR} {header.headings[max(header.headings)].captions[-1]}"


def _figure_lines(figures: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Yield each figure's likely key, and its line of TOML."""
    filled = set()
    for place, name in dict.fromkeys(figures):
        words = _sorted_words(name)
        exact = FIGURE_BY_CAPTION_KEY.get(caption_key(name)) or BY_NAME.get(words)
        is_sure = exact and exact not in filled and "(" not in name
        filled.add(exact if is_sure else None)
        remark = f"  # {_toml(name)[1:-1]}" if name not in place and SEPARATOR not in name else ""
        key = (exact if is_sure else _guess(name)) or "item"
        yield key, f"{'' if is_sure else '# '}{key} = {_toml(place)}{remark}"


@lru_cache(maxsize=4096)
def _guess(caption: str) -> str | None:
    """Go by the whole of a caption, else by its lowest part."""
    words = map(_sorted_words, (caption, caption.rpartition(SEPARATOR)[2]))
    near = (found for each in words for found in get_close_matches(each, NEAREST, 1, cutoff=0.8))
    return NEAREST.get(next(near, ""))


def _toml(caption: str) -> str:
    return json.dumps(" ".join(filter(str.isprintable, caption.split())), ensure_ascii=False)
