"""Formats that name their own columns: Parquet and JSON."""

import json
import re
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from ews.errors import EwsError
from ews.filings.cells import text_column
from ews.filings.limits import check_shape, check_unpacked
from ews.filings.sheet import Sheet
from ews.language.recorded import recorded

# Whatever the file holds: its shape is what this module finds out.
JsonObject = dict[str, Any]


def read_parquet(path: Path) -> Sheet:
    try:
        with parquet.ParquetFile(path) as file:
            about = file.metadata
            check_shape(about.num_rows, about.num_columns)
            unpacked = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
            check_unpacked(unpacked)
            names = [field.name for field in file.schema_arrow if _is_readable(field.type)]
            # One column at a time, so that the file is never in memory twice.
            columns = [_plain(file.read([name], use_threads=False).column(name)) for name in names]
            if any(len(cells) != about.num_rows for cells in columns):
                raise pa.ArrowInvalid("columns differ in length")
            return Sheet(columns, captions=names, usual_mark=".")
    except (pa.ArrowException, OSError, UnicodeDecodeError, KeyError):
        raise EwsError(
            recorded("The Parquet file is cut short or damaged. Copy it again.")
        ) from None


def _is_readable(kind: pa.DataType) -> bool:
    return _is_list(kind) or not (pa.types.is_binary(kind) or pa.types.is_nested(kind))


def _is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind)


def _plain(column: pa.ChunkedArray) -> pa.Array:
    """Leave numbers as they are, and make all else text."""
    column.validate(full=True)
    cells = column.combine_chunks()
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells
    if pa.types.is_decimal(cells.type):
        return cells.cast(pa.float64())
    if _is_list(cells.type):
        return text_column(map(_flat_value, cells.to_pylist()))
    return cells.cast(pa.string())


def is_json(text: str) -> bool:
    """Look past comments and code fences, so that the message is about them and not about CSV."""
    return re.match(r'((```|//|#).*\n|\s)*(\{|\[\s*([\[\]{"]|$))', text[:1000]) is not None


def read_json(text: str) -> Sheet:
    """Read a list of records, bare or wrapped; one record a line; or a list for each column."""
    try:
        records = [_flat(record) for value in _values(text) for record in _records(value)]
        captions = list(dict.fromkeys(caption for record in records for caption in record))
        check_shape(len(records), len(captions))
        columns = [text_column(record.get(caption) for record in records) for caption in captions]
    except json.JSONDecodeError as error:
        raise EwsError(recorded("It is not valid JSON: {cause}.", cause=str(error))) from None
    except (RecursionError, ValueError):
        raise EwsError(
            recorded("The JSON is not a table. Give a list with one object a row.")
        ) from None
    return Sheet(columns, captions=captions, usual_mark=".")


def _values(text: str) -> list[Any]:
    decoder, spaces = json.JSONDecoder(object_pairs_hook=_without_repeats), re.compile(r"\s*")
    values, position = [], 0
    while (gap := spaces.match(text, position)) and gap.end() < len(text):
        value, position = decoder.raw_decode(text, gap.end())
        values.append(value)
    return values


def _without_repeats(pairs: list[tuple[str, Any]]) -> JsonObject:
    record: JsonObject = {}
    for key, value in pairs:
        if record.setdefault(key, value) is not value and record[key] != value:
            raise EwsError(
                recorded(
                    "An object in the JSON gives {key} twice, with different values.", key=repr(key)
                )
            )
    return record


def _records(value: Any) -> list[JsonObject]:
    match value:
        case {"columns": [*captions], "data": [[*_], *_] as rows} | [[*captions], *rows]:
            return [dict(zip(map(str, captions), _a_list(row), strict=True)) for row in rows]
        case list():
            return [record for record in value if record is not None and _an_object(record)]
        case {"data": list() as records}:
            return _records(records)
    parts = list(_an_object(value).values())
    tables = [part for part in parts if isinstance(part, list) and part and type(part[0]) is dict]
    if tables:
        (table,) = tables
        return _records(table)
    if len(parts) > 1 and all(isinstance(part, list) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if len(parts) > 1 and all(isinstance(part, dict) for part in parts):
        return [{key: value[key].get(index) for key in value} for index in parts[0]]
    return [value]


def _an_object(value: Any) -> JsonObject:
    if not isinstance(value, dict):
        raise ValueError("not an object")
    return value


def _a_list(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise ValueError("not a list")
    return value


def _flat(record: JsonObject) -> JsonObject:
    """Lift the fields of inner objects, as in the FDIC's `{"data": {...}, "score": 0}`."""
    flat: JsonObject = {}
    for key, value in record.items():
        flat |= _flat(value) if isinstance(value, dict) else {key: _flat_value(value)}
    return flat


def _flat_value(value: Any) -> Any:
    return ";".join(map(str, value)) if isinstance(value, list) else value
