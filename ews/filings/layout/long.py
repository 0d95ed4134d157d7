"""From rows that each hold a figure to one row per filing: forms, ledgers and long tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ews.errors import EwsError
from ews.filings.captions import caption_key, quoted
from ews.filings.cells import Integers, flags, is_empty, read_text, value_numbers
from ews.filings.layout.block import Block
from ews.filings.layout.lines import numbered
from ews.filings.layout.particulars import Particulars
from ews.filings.layout.wide import check_no_term_holds_another, key_columns, table_of
from ews.filings.limits import check_shape
from ews.filings.places import Place, place_of
from ews.filings.table import BANK, MISALIGNED, NAME, PERIOD, Table, stack, term_key
from ews.language.recorded import recorded

# A footnote that states the unit is among this many rows that hold nothing else.
REMARKS_READ: Final = 100


class _Run(NamedTuple):
    """The cells of one line and column of a block, for one column of the result."""

    key: str
    block: Block
    line: int
    column: int
    rows: Integers


def long_table(blocks: Sequence[Block], particulars: Particulars) -> Table:
    """Gather each filing's figures from all its tables. One given twice makes a second row."""
    records = stack([table_of(block, key_columns(block), particulars) for block in blocks])
    offsets = np.cumsum([0, *map(len, blocks)])
    identity = [cells for key, cells in records.columns.items() if key not in (NAME, MISALIGNED)]
    filing = numbered([*map(value_numbers, identity)] or [np.zeros(len(records), np.int64)])

    runs: defaultdict[str, list[tuple[_Run, Integers]]] = defaultdict(list)
    for block, offset in zip(blocks, offsets, strict=False):
        for run in _runs(block):
            runs[run.key].append((run, run.rows + offset))
    first_rows = np.unique(filing, return_index=True)[1]
    check_shape(len(first_rows), len(runs))
    is_form = not any(key in records.columns.keys() - records.supplied for key in (BANK, PERIOD))

    # Each figure's filled cells, and where each goes: to its filing, or to a later turn of that.
    placed = {key: _placed(each, filing, len(first_rows), is_form) for key, each in runs.items()}
    slots = np.unique(
        np.concatenate([np.arange(len(first_rows)), *(s for _, s in placed.values())])
    )
    table = records.select(first_rows[slots % max(len(first_rows), 1)])
    columns = dict(table.columns)
    for key, (cells, targets) in placed.items():
        sources = np.full(len(slots), -1)
        sources[np.searchsorted(slots, targets)] = np.arange(len(targets))
        columns[key] = cells.take(pa.array(sources, mask=sources < 0))
    if MISALIGNED in columns:
        slid = ~is_empty(records.columns[MISALIGNED])
        if is_form:
            read = [rows for each in runs.values() for _, rows in each]
            slid &= np.isin(np.arange(len(slid)), np.concatenate([[-1], *read]))
        columns[MISALIGNED] = flags((np.bincount(filing, slid) > 0)[slots % len(first_rows)])
    captions = {key: run.block.lines.caption(run.line) for key, ((run, _), *_) in runs.items()}
    used = {(id(run.block), run.column): run for each in runs.values() for run, _ in each}
    said = [text for run in used.values() for text in run.block.header.headings[run.column].own]
    said += [text for block in blocks for text in _remarks(block)]
    return replace(
        table, columns=columns, captions=table.captions | captions, titles=[*table.titles, *said]
    )


def _runs(block: Block) -> Iterator[_Run]:
    profile, keys = block.profile, len(block.profile.row_keys)
    sorting = [place_of(text) for text in profile.other_captions if not block.has_column([text])]
    declared: set[int] = set()
    for place in dict.fromkeys([*profile.figure_places, *sorting]):
        lines = block.lines_at(place)
        if lines and (columns := block.columns_at(place, keys)):
            yield from _runs_at(block, place, lines, columns)
            declared.update(lines if place not in sorting else ())
    if profile.columns_by_name and (column := block.column(profile.columns.value)) is not None:
        for line in range(len(block.lines.keys)):
            if line not in declared and (key := caption_key(block.lines.caption(line))):
                yield _Run(key, block, line, column, block.lines.rows(line))


def _runs_at(block: Block, place: Place, lines: list[int], columns: list[int]) -> Iterator[_Run]:
    if not place.is_sum:
        if len(lines) > 1:
            one, other = (quoted(block.lines.caption(line)) for line in lines[:2])
            raise EwsError(
                recorded(
                    "More than one line is named {caption}: {one} and {other}. Name one in the"
                    " profile, or add them up with {formula}.",
                    caption=quoted(place.text),
                    one=one,
                    other=other,
                    formula=f"=sum([{place.text}])",
                )
            )
        column, rows = block.only(place, columns), block.rows_at(place, lines[0])
        yield _Run(place.key, block, lines[0], column, rows)
        return
    check_no_term_holds_another(place, (block.lines.keys[line] for line in lines))
    has_columns = len(place.parts) > len(block.profile.row_keys)
    for column in (
        columns if has_columns and place.parts[-1].ending else [block.only(place, columns)]
    ):
        heading = block.header.headings[column].own if has_columns else ()
        for line in lines:
            key = term_key(place, (*block.lines.keys[line], *heading))
            yield _Run(key, block, line, column, block.rows_at(place, line))


def _placed(
    runs: Sequence[tuple[_Run, Integers]], filing: Integers, filings: int, is_form: bool
) -> tuple[pa.Array, Integers]:
    pieces = [run.block.cells(run.column).take(run.rows) for run, _ in runs]
    cells = pieces[0] if len(pieces) == 1 else pa.concat_arrays([*map(read_text, pieces)])
    targets = filing[np.concatenate([rows for _, rows in runs])]
    filled = np.flatnonzero(~is_empty(cells))
    if len(np.unique(targets)) == len(targets):
        return cells, targets
    if is_form:
        _check_given_once(runs, cells.to_pylist(), targets.tolist())
    turns = pd.Series(targets[filled]).groupby(targets[filled]).cumcount().to_numpy()
    return cells.take(filled), targets[filled] + turns * filings


def _check_given_once(
    runs: Sequence[tuple[_Run, Integers]], values: Sequence[object], filings: Sequence[int]
) -> None:
    """A form may use one code or caption in several tables. Even a blank there is no answer."""
    cells = ((run, row) for run, _ in runs for row in run.block.row_numbers[run.rows].tolist())
    first: dict[int, tuple[object, _Run, int]] = {}
    for (run, row), value, filing in zip(cells, values, filings, strict=True):
        earlier, earlier_run, earlier_row = first.setdefault(filing, (value, run, row))
        is_one_merged_cell = run is earlier_run and _are_merged(run, earlier_row, row)
        if value != earlier and not (is_one_merged_cell and None in (value, earlier)):
            raise EwsError(
                recorded(
                    "More than one line is named {caption}: {one} and {other}. Tell them apart in"
                    ' the profile by sheet, column or heading, as in "Assets!100", "100 | Total"'
                    ' or "Liabilities >> Other".',
                    caption=quoted(run.block.lines.caption(run.line)),
                    one=_describe(earlier_run, earlier_row),
                    other=_describe(run, row),
                )
            )


def _are_merged(run: _Run, one: int, other: int) -> bool:
    spans = (span for span in run.block.sheet.merged if span.left in run.block.key_columns)
    return any(span.top < one < other <= span.bottom + 1 for span in spans)


def _describe(run: _Run, row: int) -> str:
    return recorded(
        "row {row} under {heading}", row=str(row), heading=run.block.describe(run.column)
    )


def _remarks(block: Block) -> list[str]:
    """Return the text of the rows with one cell, such as a footnote."""
    if block.sheet.captions is not None:
        return []
    columns = [block.cells(column) for column in range(len(block.sheet.columns))]
    alone = np.flatnonzero(np.sum([~is_empty(cells) for cells in columns], axis=0) == 1)
    rows = (block.sheet.row(block.header.end + row) for row in alone[:REMARKS_READ].tolist())
    return [cell for row in rows for cell in row if cell]
