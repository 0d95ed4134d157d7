"""Finding a bank by its id or name. Nothing here needs pandas."""

import sqlalchemy as sa

from ews.domain.banks import BanksAsked, texts_of
from ews.domain.loads import Alias, AliasKind
from ews.errors import EwsError, NotFoundError, did_you_mean
from ews.store.database import Connection
from ews.store.filings.queries import in_use, not_void, same_kind
from ews.store.tables.filings import aliases, banks, filings

CANDIDATES_NAMED = 5
UNLIKE = 0.05


def known_aliases(
    connection: Connection, kind: AliasKind, load_id: int | None = None
) -> dict[str, str]:
    """Map each other id or name of one kind to its bank."""
    query = sa.select(aliases.c.alias, aliases.c.bank_id).where(
        aliases.c.kind == kind, in_use(aliases.c.load_id, load_id)
    )
    latest = {row.alias: row.bank_id for row in connection.execute(query.order_by("load_id"))}
    if kind == "id" and latest:
        for _, alias, bank_id in ids_of_other_banks(connection, load_id):
            if latest[alias] == bank_id:
                del latest[alias]
    return {alias: bank_id for alias, bank_id in latest.items() if alias != bank_id}


def ids_of_other_banks(connection: Connection, load_id: int | None = None) -> list[Alias]:
    """Return the ids given as a bank's, where the two filed unlike totals for one period.

    Such an alias is another bank's id, and honouring it would make that bank vanish.
    """
    its, own = filings.alias(), filings.alias()
    query = (
        sa.select(aliases.c.alias, aliases.c.bank_id)
        .join(banks, banks.c.bank_id.in_([aliases.c.alias, aliases.c.bank_id]))
        .join(its, (its.c.period == banks.c.last_period) & (its.c.bank_id == aliases.c.alias))
        .join(own, (own.c.period == banks.c.last_period) & (own.c.bank_id == aliases.c.bank_id))
        .where(aliases.c.kind == "id", aliases.c.alias != aliases.c.bank_id)
        .where(sa.func.abs(its.c.total_assets - own.c.total_assets) > UNLIKE * own.c.total_assets)
        .where(*(in_use(table.c.load_id, load_id) for table in (aliases, its, own)))
        .where(not_void(its, load_id), not_void(own, load_id), same_kind(its, own))
    )
    return [Alias("id", *row) for row in connection.execute(query.distinct())]


def bank_names(connection: Connection) -> dict[str, str]:
    query = sa.select(banks.c.bank_id, banks.c.bank_name)
    return {row.bank_id: row.bank_name for row in connection.execute(query)}


def bank_name(connection: Connection, bank_id: str) -> str:
    name = connection.scalar(sa.select(banks.c.bank_name).where(banks.c.bank_id == bank_id))
    return name or bank_id


def search_banks(connection: Connection, text: str) -> list[str]:
    """Return the bank with this id, else the ids of all that have the text in a name."""
    former_ids = known_aliases(connection, "id")
    bank_id = former_ids.get(text.strip(), text.strip())
    if connection.scalar(sa.select(banks.c.bank_id).where(banks.c.bank_id == bank_id)):
        return [bank_id]
    # SQLite folds the case of Latin letters only, so it can only narrow the search.
    wanted = text.strip().casefold()
    query = sa.select(banks.c.bank_id, banks.c.bank_name)
    if wanted.isascii():
        query = query.where(banks.c.bank_name.icontains(wanted, autoescape=True))
    names = connection.execute(query)
    other_names = ((bank_id, name) for name, bank_id in known_aliases(connection, "name").items())
    found = (each for each, name in [*names, *other_names] if wanted in name.casefold())
    return sorted({former_ids.get(each, each) for each in found})


def find_banks(connection: Connection, asked: BanksAsked) -> list[str] | None:
    """Return the ids of the banks that are meant, in the order asked, or None if none was."""
    return list(dict.fromkeys(find_bank(connection, each) for each in texts_of(asked))) or None


def find_bank(connection: Connection, id_or_part_of_name: str) -> str:
    """Return the id of the one bank that is meant."""
    text = id_or_part_of_name.strip()
    found = search_banks(connection, text)
    if len(found) == 1:
        return found[0]
    names = bank_names(connection)
    if not found:
        hint = did_you_mean(text, names.values())
        raise NotFoundError(f"No bank has the id or name {text!r}.{hint}")
    named_exactly = [each for each in found if names[each].casefold() == text.casefold()]
    if len(named_exactly) == 1:
        return named_exactly[0]
    some = ", ".join(f"{each} ({names[each]})" for each in found[:CANDIDATES_NAMED])
    more = " and others" if len(found) > CANDIDATES_NAMED else ""
    raise EwsError(f"{len(found):,} banks match {text!r}: {some}{more}. Give the id.")
