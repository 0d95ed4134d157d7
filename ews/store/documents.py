"""A domain type in a JSON file, for work in hand that must not wait for the database."""

from pathlib import Path
from typing import TypeVar

from pydantic_core import from_json

from ews.store.database import as_domain, as_stored, json_text
from ews.store.wording import restore_wording, with_wording
from ews.system.files import write_whole

T = TypeVar("T")


def write_document(path: Path, value: object) -> None:
    write_whole(path, json_text(with_wording(as_stored(value))).encode())


def read_document(path: Path, shape: type[T]) -> T | None:
    try:
        stored = from_json(path.read_bytes())
    except FileNotFoundError:
        return None
    restore_wording(stored)
    return as_domain(shape, [stored])[0]
