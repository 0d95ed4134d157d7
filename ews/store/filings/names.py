"""Finding a bank by its id or name. Nothing here needs pandas."""

import operator
import re
from collections.abc import Callable
from itertools import product

import sqlalchemy as sa

from ews.domain.banks import BanksAsked, texts_of
from ews.domain.folding import folded
from ews.domain.loads import Alias, AliasKind
from ews.errors import AmbiguousBankError, NotFoundError, nearest
from ews.language import tr, trn
from ews.language.recorded import joined, suggestion
from ews.store.database import Connection
from ews.store.filings.queries import in_use, not_void, same_kind
from ews.store.tables.filings import aliases, banks, filings, known_names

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
    rows = connection.execute(sa.select(banks.c.bank_id, banks.c.bank_name)).all()
    return dict(map(tuple, rows))


def bank_name(connection: Connection, bank_id: str) -> str:
    name = connection.scalar(sa.select(banks.c.bank_name).where(banks.c.bank_id == bank_id))
    return name or bank_id


def search_banks(connection: Connection, text: str) -> list[str]:
    """Return the bank with this id, else the ids of all that have the text in any name."""
    return _with_id(connection, text) or sorted(_named(connection, _holds(text)))


def look_up_banks(connection: Connection, text: str) -> dict[str, str | None]:
    """Return all that a person may mean, each with the other name that matched, if it took one.

    If nothing has the text whole, its words may come in any order, or be part of an id.
    """
    found = _named(connection, _holds(text)) | dict.fromkeys(_with_id(connection, text))
    if found or not (words := re.findall(r"\w+", folded(text))):
        return found

    def has_words(name: str) -> bool:
        return all(word in name for word in words)

    by_id = (bank_id for bank_id in bank_names(connection) if has_words(folded(bank_id)))
    return _named(connection, has_words) | dict.fromkeys(by_id)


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
        raise no_such_bank(text, nearest(text, names.values()))
    # A whole name settles it before a part, and a present name before a former one.
    for fits, plain in product((operator.eq, operator.contains), (str.casefold, folded)):
        if len(named := [each for each in found if fits(plain(names[each]), plain(text))]) == 1:
            return named[0]
    some = [f"{each} ({names[each]})" for each in found[:CANDIDATES_NAMED]]
    message = trn(
        "{count} bank matches {text}: {banks}. Give the id.",
        "{count} banks match {text}: {banks}. Give the id.",
        len(found),
        text=repr(text),
        banks=", ".join([*some, "…"] if found[CANDIDATES_NAMED:] else some),
    )
    raise AmbiguousBankError(message, text)


def no_such_bank(text: str, like: str | None = None) -> NotFoundError:
    unknown = tr("No bank has the id or name {text}.", text=repr(text))
    return NotFoundError(joined([unknown, suggestion(like)]))


def _with_id(connection: Connection, text: str) -> list[str]:
    """Return the bank that has or had this very id, else those whose ids differ only in case."""
    former_ids, ids = known_aliases(connection, "id"), sa.select(banks.c.bank_id)
    bank_id = former_ids.get(text.strip(), text.strip())
    if connection.scalar(ids.where(banks.c.bank_id == bank_id)):
        return [bank_id]
    wanted, on_file = folded(text), set(connection.scalars(ids))
    # Most ids are numbers, which have no case.
    alike = (e for e in (*on_file, *former_ids) if not e.isdigit() and folded(e) == wanted)
    return sorted({former_ids.get(each, each) for each in alike} & on_file)


def _holds(text: str) -> Callable[[str], bool]:
    wanted = folded(text)
    return lambda name: wanted in name


def _named(connection: Connection, matches: Callable[[str], bool]) -> dict[str, str | None]:
    """The two databases fold letters differently, and neither folds them all, so Python does."""
    present, former_ids = bank_names(connection), known_aliases(connection, "id")
    former = sa.select(known_names).join(banks).where(known_names.c.bank_name != banks.c.bank_name)
    registered = ((bank_id, name) for name, bank_id in known_aliases(connection, "name").items())
    found: dict[str, str | None] = {}
    for bank_id, name in (*present.items(), *connection.execute(former), *registered):
        if matches(folded(name)) and (bank_id := former_ids.get(bank_id, bank_id)) in present:
            found[bank_id] = None if name == present[bank_id] else found.get(bank_id, name)
    return found
