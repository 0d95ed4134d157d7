"""A block's own columns as a table: those that say whose each row is, and those of figures."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ews.errors import EwsError
from ews.filings.captions import (
    FIGURE_BY_CAPTION_KEY,
    UNIT_CAPTIONS,
    caption_key,
    quoted,
)
from ews.filings.cells import flags, map_distinct, read_text
from ews.filings.layout.block import Block
from ews.filings.layout.header import one_row_header
from ews.filings.layout.particulars import Particulars
from ews.filings.layout.titles import heading_row, titles_of
from ews.filings.places import SEPARATOR, Place, place_of
from ews.filings.profiles.lookup import built_in_profile
from ews.filings.profiles.profile import Cells
from ews.filings.sheet import Sheet
from ews.filings.table import BANK, MISALIGNED, NAME, UNIT, Table, role_key, term_key
from ews.language.recorded import recorded

# The columns that a table takes from a block, by key.
Taken = dict[str, int]


def wide_table(block: Block, particulars: Particulars) -> Table:
    """Read a block in which each row is a filing, an event or an entry of the register."""
    figures: Taken = {}
    captions = {}
    for place in block.profile.figure_places:
        for key, column in _terms(block, place).items():
            figures[key] = column
            captions[key] = caption_of(block, column, place)
    keys = key_columns(block, figures.values())
    others = _other_columns(block, {*figures.values(), *_of_roles(keys)})
    taken = dict(sorted((keys | figures | others).items(), key=lambda pair: pair[1]))
    table = table_of(block, taken, particulars)
    # Below a caption, a row of units speaks for that column alone.
    units = {
        key: " ".join(block.header.headings[column].own[1:])
        for key, column in taken.items()
        if len(block.header.headings[column].own) > 1
    }
    names = {key: _name_of(block, column, key) for key, column in others.items()}
    return replace(table, captions=table.captions | captions | names, below_captions=units)


def plain_table(sheet: Sheet, row: int) -> Table:
    """Read the table under one row of captions, with each column keyed by its caption."""
    header = one_row_header(sheet, row)
    block = Block(sheet, built_in_profile("generic"), header, 0, row, sheet.height)
    taken = _other_columns(block, set())
    columns = {key: block.cells(column) for key, column in taken.items()}
    captions = {key: str(header.headings[column]) for key, column in taken.items()}
    if (slid := block.misaligned()) is not None:
        columns[MISALIGNED], captions[MISALIGNED] = flags(slid), ""
    return Table(columns, captions, block.row_numbers, sheet.usual_mark)


def key_columns(block: Block, figures: Iterable[int] = ()) -> Taken:
    """Find the columns of roles, such as the bank, and others by which a profile sorts rows."""
    profile = block.profile
    found = {
        role_key(role): block.column(choices)
        for role, choices in profile.columns
        if role not in ("item", "value")
    }
    if profile.columns_by_name:
        unit = block.column(UNIT_CAPTIONS)
        found[UNIT] = None if unit in (*found.values(), *figures) else unit
    found |= {place_of(text).key: block.column([text]) for text in profile.other_captions}
    return {key: column for key, column in found.items() if column is not None}


def table_of(block: Block, taken: Taken, particulars: Particulars) -> Table:
    """Make a table of some columns of a block, and of the roles that stand outside it."""
    roles = set(_of_roles(taken))
    columns = {
        key: block.labels(column) if column in roles else block.cells(column)
        for key, column in taken.items()
    }
    captions = {key: block.header.headings[column].own[0] for key, column in taken.items()}
    supplied = {}
    for role in Cells.model_fields:
        key = role_key(role)
        if key in columns and getattr(block.profile.patterns, role):
            columns[key] = _picked(block, role, columns[key])
        elif key not in columns and (cells := _outside(block, role, particulars)) is not None:
            supplied[key], captions[key] = cells, role.removesuffix("_id")
    if (slid := block.misaligned()) is not None:
        supplied[MISALIGNED], captions[MISALIGNED] = flags(slid), ""
    return Table(
        columns | supplied,
        captions,
        block.row_numbers,
        block.sheet.usual_mark,
        titles_of(block),
        frozenset(supplied),
    )


def _outside(block: Block, role: str, particulars: Particulars) -> pa.Array | None:
    profile, value = block.profile, particulars.of(block, role)
    has_label = bool(getattr(profile.cells, role))
    is_one_bank = has_label or profile.columns.bank_id or (value and profile.columns.period)
    if role == "bank_id" and block.sheet.is_turned and not is_one_bank:
        if (row := heading_row(block)) is None:
            raise EwsError(
                recorded(
                    "No row of banks was found to the right of column {column}.",
                    column=str(block.main + 1),
                )
            )
        return _picked(block, role, block.labels(row))
    return pa.repeat(pa.scalar(value, pa.string()), len(block)) if value or has_label else None


def _picked(block: Block, role: str, cells: pa.Array) -> pa.Array:
    return map_distinct(read_text(cells), lambda text: block.profile.picked(role, text))


def _of_roles(taken: Taken) -> list[int]:
    return [column for key, column in taken.items() if key.startswith("_")]


def _terms(block: Block, place: Place) -> Taken:
    columns = block.columns_at(place)
    if not (columns and place.is_sum):
        return {place.key: block.only(place, columns)} if columns else {}
    paths = {column: block.header.headings[column].captions for column in columns}
    check_no_term_holds_another(place, paths.values())
    alike = defaultdict(list)
    for column, path in paths.items():
        alike[term_key(place, path)].append(column)
    return {key: block.only(place, columns) for key, columns in alike.items()}


def check_no_term_holds_another(place: Place, terms: Iterable[Sequence[str]]) -> None:
    """A chart of accounts may list 452 as well as 45201, and their sum would count it twice."""
    paths = {tuple(map(caption_key, term)): term for term in terms}
    for level in range(max(map(len, paths), default=0)):
        ordered = sorted((p[:level] + p[level + 1 :], p[level], p) for p in paths if len(p) > level)
        for (rest, code, whole), (other_rest, longer, part) in pairwise(ordered):
            start = f"{code}." if "." in longer else code
            if rest == other_rest and code[-1:].isdecimal() and longer.startswith(start):
                one, other = (quoted(f" {SEPARATOR} ".join(paths[each])) for each in (whole, part))
                raise EwsError(
                    recorded(
                        "The sum of {caption} takes in both {one} and {other}, which may be part"
                        " of it. Write one ? for each further digit of the accounts to add.",
                        caption=quoted(place.text),
                        one=one,
                        other=other,
                    )
                )


def caption_of(block: Block, column: int, place: Place) -> str:
    heading = block.header.headings[column]
    return str(heading) if len(place.parts) > 1 or place.is_sum else _short(heading.own, place)


def _short(captions: Sequence[str], place: Place) -> str:
    return next((each for each in captions if place.parts[-1].fits(caption_key(each))), captions[0])


def _other_columns(block: Block, taken: set[int]) -> Taken:
    """Key the remaining columns by their captions, which may be the names of figures."""
    alike = defaultdict(list)
    for column, heading in block.header.headings.items():
        if column not in taken:
            alike[caption_key(heading.own[0])].append(column)
    if not block.profile.columns_by_name:
        return {key: columns[0] for key, columns in alike.items()}
    found = {}
    for key, columns in alike.items():
        place = place_of(block.header.headings[columns[0]].own[0])
        paths = {caption_key(" ".join(block.header.headings[n].own)): n for n in columns}
        if len(columns) == 1:
            found[key] = columns[0]
        elif key in FIGURE_BY_CAPTION_KEY or len(paths) < len(columns):
            found[key] = block.only(place, block.columns_at(place) or columns)
        else:
            found |= paths
    return found


def _name_of(block: Block, column: int, key: str) -> str:
    captions = block.header.headings[column].own
    return captions[0] if caption_key(captions[0]) == key else " ".join(captions)


def side_by_side(tables: Sequence[Table], blocks: Sequence[Block]) -> Table:
    """Join sheets that list the same banks in one order, trusting only the first one's ids."""
    profile = blocks[0].profile
    first, *others = (_bank_rows(table, blocks[0]) for table in tables)
    for other, block in zip(others, blocks[1:], strict=True):
        if len(other) != len(first) or not _same_banks(first, other):
            if block.is_optional:
                continue
            sheets = ", ".join(map(quoted, profile.sheets))
            raise EwsError(
                recorded(
                    "The sheets {sheets} do not list the same banks in the same order.",
                    sheets=sheets,
                )
            )
        for place in profile.figure_places:
            one, another = (each.captions.get(place.key) for each in (first, other))
            if one and another and caption_key(one) != caption_key(another):
                raise EwsError(
                    recorded(
                        "More than one column is named {caption}: {one} and {other}. Name its"
                        ' sheet in the profile, as in "Assets!Total".',
                        caption=quoted(place.text),
                        one=quoted(one),
                        other=quoted(another),
                    )
                )
        first = replace(
            first,
            columns=first.columns | other.columns | first.columns,
            captions=other.captions | first.captions,
            below_captions={**other.below_captions, **first.below_captions},
        )
    return first


def _bank_rows(table: Table, block: Block) -> Table:
    pattern = block.profile.bank_id_pattern
    ids = table.text(BANK).to_pylist()
    is_bank = [bool(each and (not pattern or pattern.fullmatch(each))) for each in ids]
    return table.select(np.array(is_bank, bool))


def _same_banks(first: Table, other: Table) -> bool:
    ours, theirs = (
        zip(*(t.text(k).to_pylist() for k in (BANK, NAME)), strict=True) for t in (first, other)
    )
    return all(
        one == another or (name is not None and name == other_name)
        for (one, name), (another, other_name) in zip(ours, theirs, strict=True)
    )
