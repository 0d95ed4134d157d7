"""The large parts of an assessment, which only Python reads, each stored as what changed in it.

A part is any value under a name. It is stored as MessagePack, compressed by Zstandard with an
earlier copy as the dictionary, and not at all while it stays the same. So a part stands until a
later assessment stores another value for it. Migrations write through this module too, and
released workspaces rest on how it names parts and puts banks into blocks.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any
from zlib import crc32

import sqlalchemy as sa
import zstandard
from msgspec import Raw, msgpack

from ews.errors import DatabaseError
from ews.language.recorded import english
from ews.store.database import Connection
from ews.store.tables.runs import assessment_parts

# A copy, and before it each that it rests on, from a full one.
Chain = Sequence[sa.Row[*tuple[Any, ...]]]

MOST_BANKS_IN_BLOCK = 100
# Parts differ in how long a chain they allow, so that no one night starts them all afresh.
LONGEST_CHAINS = range(8, 24)
# As a share of the last full copy. Past it, a new full copy costs little more and reads faster.
LARGEST_DIFFERENCE = 0.75
# The quicker level is poor at finding many small changes.
FULL_LEVEL, DIFFERENCE_LEVEL = 3, 5

_encode = msgpack.Encoder(enc_hook=english).encode


def add_parts(connection: Connection, assessment_id: int, parts: Mapping[str, object]) -> None:
    chains, rows = _chains(connection, assessment_id, parts), []
    for part, value in parts.items():
        if copy := _next_copy(part, _encode(value), chains.get(part, [])):
            rows.append({"part": part, "assessment_id": assessment_id, **copy})
    if rows:
        connection.execute(assessment_parts.insert(), rows)


def read_part(connection: Connection, assessment_id: int, part: str, shape: Any = Any) -> Any:
    """Return a part as a type, or None if no assessment up to this one has it."""
    chain = _chains(connection, assessment_id, [part]).get(part)
    return _decoder(shape).decode(_content(chain)) if chain else None


def read_entries(
    connection: Connection,
    assessment_id: int,
    shapes: Mapping[str, Any],
    keys: Collection[str],
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield some parts that are mappings, with only these keys. `shapes` types their values."""
    # Most banks have the same caveats as many others, so equal entries are decoded once.
    decoding = {shape: cache(_decoder(shape).decode) for shape in set(shapes.values())}
    for part, chain in _chains(connection, assessment_id, shapes).items():
        decode = decoding[shapes[part]]
        entries = _decoder(dict[str, Raw]).decode(_content(chain))
        yield part, {key: decode(bytes(raw)) for key, raw in entries.items() if key in keys}


def add_by_bank(
    connection: Connection,
    assessment_id: int,
    banks: int,
    values: Mapping[str, Mapping[str, object]],
) -> None:
    """Store values by name and bank, in blocks. `banks` is the assessment's count of them."""
    bank_ids = sorted({bank_id for by_bank in values.values() for bank_id in by_bank})
    for block, members in _blocks(bank_ids, banks).items():
        parts = {
            f"{name}/{block}": {bank_id: by_bank[bank_id] for bank_id in members}
            for name, by_bank in values.items()
        }
        add_parts(connection, assessment_id, parts)


def read_by_bank(
    connection: Connection,
    assessment_id: int,
    banks: int,
    shapes: Mapping[str, Any],
    bank_ids: Collection[str],
) -> dict[str, dict[str, Any]]:
    """Return, by name and bank, the values of some banks that the assessment scored."""
    blocks = _blocks(bank_ids, banks)
    parts = {f"{name}/{block}": shape for name, shape in shapes.items() for block in blocks}
    found: dict[str, dict[str, Any]] = {name: {} for name in shapes}
    for part, entries in read_entries(connection, assessment_id, parts, set(bank_ids)):
        found[part.partition("/")[0]] |= entries
    return found


def _blocks(bank_ids: Iterable[str], banks: int) -> dict[int, list[str]]:
    """A bank stays in its block until the sector doubles or halves."""
    count = 1 << (banks // MOST_BANKS_IN_BLOCK).bit_length()
    blocks = defaultdict(list)
    for bank_id in bank_ids:
        blocks[count + crc32(bank_id.encode()) % count].append(bank_id)
    return blocks


def _next_copy(part: str, content: bytes, chain: Chain) -> dict[str, object] | None:
    if chain:
        base = _content(chain)
        if base == content:
            return None
        if len(chain) >= LONGEST_CHAINS[crc32(part.encode()) % len(LONGEST_CHAINS)]:
            chain = chain[:1]
            base = _content(chain)
        difference = _compressed(content, base)
        if len(difference) < len(chain[0].content) * LARGEST_DIFFERENCE:
            return {"rests_on": chain[-1].assessment_id, "content": difference}
    return {"rests_on": None, "content": _compressed(content, b"")}


def _compressed(content: bytes, base: bytes) -> bytes:
    level = DIFFERENCE_LEVEL if base else FULL_LEVEL
    compressor = zstandard.ZstdCompressor(level, _dictionary(base), write_checksum=True)
    return compressor.compress(content)


def _content(chain: Chain) -> bytes:
    content = b""
    for copy in chain:
        try:
            content = zstandard.ZstdDecompressor(_dictionary(content)).decompress(copy.content)
        except zstandard.ZstdError as error:
            raise DatabaseError(
                f"The record of assessment {copy.assessment_id} is damaged in {copy.part}."
                " Restore a backup."
            ) from error
    return content


def _dictionary(base: bytes) -> zstandard.ZstdCompressionDict | None:
    return zstandard.ZstdCompressionDict(base, zstandard.DICT_TYPE_RAWCONTENT) if base else None


@cache
def _decoder(shape: Any) -> msgpack.Decoder[Any]:
    # Not strict, since format 0001 held infinity as text.
    return msgpack.Decoder(shape, strict=False)


def _chains(connection: Connection, assessment_id: int, parts: Iterable[str]) -> dict[str, Chain]:
    copies = connection.execute(_select_chains(), {"parts": list(parts), "up_to": assessment_id})
    in_order = sorted(copies, key=attrgetter("part", "assessment_id"))
    return {part: list(chain) for part, chain in groupby(in_order, attrgetter("part"))}


@cache
def _select_chains() -> sa.Select[str, int, bytes]:
    stored = assessment_parts.c
    latest = (
        sa.select(stored.part, sa.func.max(stored.assessment_id).label("assessment_id"))
        .where(
            stored.part.in_(sa.bindparam("parts")), stored.assessment_id <= sa.bindparam("up_to")
        )
        .group_by(stored.part)
        .cte("links", recursive=True)
    )

    def named_in(links: sa.CTE) -> sa.ColumnElement[bool]:
        return (stored.part == links.c.part) & (stored.assessment_id == links.c.assessment_id)

    links = latest.union_all(sa.select(stored.part, stored.rests_on).where(named_in(latest)))
    return sa.select(stored.part, stored.assessment_id, stored.content).where(named_in(links))
