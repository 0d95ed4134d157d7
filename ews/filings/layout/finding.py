"""Finding each of a profile's tables on a sheet, and where it ends."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Final

import pyarrow.compute as pc

from ews.filings.addresses import column_letters
from ews.filings.captions import FIGURE_BY_CAPTION_KEY
from ews.filings.layout.block import Block
from ews.filings.layout.header import Header, Heading, has_numbers, read_header
from ews.filings.limits import check_limit
from ews.filings.places import SEPARATOR, Labels, Part, place_of
from ews.filings.profiles.profile import Profile
from ews.filings.sheet import TOP_ROWS, Sheet
from ews.language.recorded import recorded_n

MAX_TABLES_ON_A_SHEET: Final = 5_000
# A later table may have its key in another column than the first one has, among these.
LEADING_COLUMNS: Final = 10
MOST_TITLE_ROWS: Final = 20
# The captions of each column that a header must have, of which any one serves.
Needs = Sequence[Sequence[str]]


def blocks_on(sheet: Sheet, profile: Profile, needs: Needs) -> list[Block]:
    """Return each table on a sheet whose header has what is needed, with figures or without."""
    if profile.lettered_columns and not needs:
        return [_without_header(sheet, profile)]
    if not needs and profile.columns_by_name:
        anchors = [Part(key) for key in FIGURE_BY_CAPTION_KEY]
    else:
        places = list(map(place_of, needs[0])) if needs else profile.figure_places
        anchors = [place.parts[-1] for place in places]
    found: list[Block] = []
    for row in _rows_with(sheet, anchors, profile):
        if found and row < found[-1].header.end:
            continue
        side_by_side = _blocks_at(sheet, profile, needs, row, anchors)
        if side_by_side and (not found or _is_new_table(side_by_side[0], found[-1])):
            found += side_by_side
            check_limit(len(found), MAX_TABLES_ON_A_SHEET, _tables)
        # Without a column of keys, nothing tells a later header from a row of figures.
        is_last = not needs or profile.lettered_columns
        if found and (is_last or (sheet.is_turned and _has_figures(found[-1]))):
            break
    return _bounded([*map(_with_letters, found)] if profile.lettered_columns else found)


def _tables(count: int) -> str:
    return recorded_n("{count} table on a sheet", "{count} tables on a sheet", count)


def _without_header(sheet: Sheet, profile: Profile) -> Block:
    """Begin at the first line that the profile reads. All above that is titles."""
    whole = _with_letters(Block(sheet, profile, Header({}, 0), 0, 0, sheet.height))
    keys = len(profile.row_keys)
    found = (whole.lines.fitting(place.parts[:keys]) for place in profile.figure_places)
    rows = (int(whole.lines.rows(line)[0]) for lines in found for line in lines)
    start = min(rows, default=0) if whole.key_columns else 0
    return replace(whole, header=replace(whole.header, end=start), main=start)


def _with_letters(block: Block) -> Block:
    """Give a heading to each column that the profile names by its letter, and that has none."""
    present = (n for n in block.profile.lettered_columns if n < len(block.sheet.columns))
    letters = {column: Heading((column_letters(column),)) for column in present}
    headings, ignored = letters | block.header.headings, block.profile.ignore_in_captions
    return replace(block, header=Header(headings, block.header.end, ignored))


def _rows_with(sheet: Sheet, anchors: Sequence[Part], profile: Profile) -> Iterator[int]:
    """Yield the rows near the top that hold one of these captions, then those that repeat it."""
    ignored = profile.ignore_in_captions
    near_top = sheet.places_near_top(anchors, ignored)
    yield from dict.fromkeys(row for row, _ in near_top)
    if not near_top or sheet.captions is not None or sheet.height <= TOP_ROWS:
        return
    (row, column), *_ = near_top
    caption = sheet.row(row)[column]
    spellings = sheet.cells_fitting(column, anchors, ignored)
    is_there = pc.is_in(sheet.columns[column], spellings)
    for cells in sheet.columns[:LEADING_COLUMNS]:
        is_there = pc.or_kleene(is_there, pc.equal(cells, caption))
    rows = pc.indices_nonzero(is_there).to_pylist()
    yield from (row for row in rows if row >= TOP_ROWS)


def _blocks_at(
    sheet: Sheet, profile: Profile, needs: Needs, row: int, anchors: Sequence[Part]
) -> list[Block]:
    """A form may have tables side by side, such as assets and liabilities."""
    cells = sheet.row(row)
    labels = Labels((cell.rpartition(SEPARATOR)[2] for cell in cells), profile.ignore_in_captions)
    roles = [each for each in (*needs, profile.columns.bank_name) if each != profile.columns.value]
    key_columns = labels.fitting_any(place_of(text).parts[-1] for each in roles for text in each)
    key_columns += [n for n in profile.lettered_columns if n < len(cells)]
    starts = []
    if profile.row_keys and not profile.lettered_columns and len(profile.row_keys) == len(needs):
        first, *later = labels.fitting_any(anchors) or [0]
        lead = first - next((column for column, cell in enumerate(cells) if cell), 0)
        starts = [column - lead for column in later if cells[column] == cells[first]]
    blocks = []
    for left, right in pairwise([0, *starts, len(cells)]):
        header = read_header(
            sheet, row, key_columns, range(left, right), profile.ignore_in_captions
        )
        blocks.append(Block(sheet, profile, header, 0, row, sheet.height))
    return [block for block in blocks if all(map(block.has_column, needs))]


def _is_new_table(block: Block, last: Block) -> bool:
    """Tell it from a row of figures, and from the same header at the top of each page."""
    cells, profile = block.sheet.row(block.main), block.profile
    if has_numbers(cells) and (profile.row_keys or not _has_figures(block)):
        return bool(profile.row_keys) and block.has_column(profile.columns.value)
    says_all = block.has_column(profile.columns.bank_id) and (
        profile.kind != "filings" or block.has_column(profile.columns.period)
    )
    is_same = [each.own for each in block.header.headings.values()] == [
        each.own for each in last.header.headings.values()
    ] and cells == block.sheet.row(last.main)
    return not (says_all and is_same)


def _has_figures(block: Block) -> bool:
    return any(block.columns_at(place) for place in block.profile.figure_places)


def _bounded(blocks: Sequence[Block]) -> list[Block]:
    """End each block where the titles of the next begin. The first table has all above it."""
    rows = {block.main: block for block in blocks}
    tops = dict.fromkeys(rows, 0)
    has_table_above = False
    for earlier, block in pairwise(rows.values()):
        has_table_above = has_table_above or bool(block.profile.row_keys) or _has_figures(earlier)
        if has_table_above:
            tops[block.main] = _first_title_row(block, earlier.header.end)
    stops = {main: tops[following] or following for main, following in pairwise(rows)}
    return [
        replace(block, top=tops[block.main], stop=stops.get(block.main, block.sheet.height))
        for block in blocks
    ]


def _first_title_row(block: Block, highest: int) -> int:
    for row in range(block.main, max(highest, block.main - MOST_TITLE_ROWS), -1):
        cells = block.sheet.row(row - 1)
        if has_numbers(cells) or sum(map(bool, cells)) > max(2, len(cells) / 2):
            return row
    return max(highest, block.main - MOST_TITLE_ROWS)
