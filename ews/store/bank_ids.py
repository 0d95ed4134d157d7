"""The ids that a bank has had. What runs and people recorded stays under the id of its day."""

from collections.abc import Iterable
from datetime import date

import sqlalchemy as sa

from ews.store.database import Connection
from ews.store.filings import find_bank, known_aliases
from ews.store.runs import made_by
from ews.store.tables.runs import assessments, scores


def all_ids(connection: Connection, bank_ids: Iterable[str]) -> list[str]:
    """Return the present ids of some banks, and then all their former ones."""
    present_ids = known_aliases(connection, "id")
    present = dict.fromkeys(present_ids.get(each, each) for each in bank_ids)
    return [*present, *(former for former, now in present_ids.items() if now in present)]


def ids_on(connection: Connection, present: Iterable[str], as_of: date | None) -> dict[str, str]:
    """Map each bank to the id under which runs had last scored it by a day, or else to its own."""
    found = {each: each for each in present}
    renamed = {old: now for old, now in known_aliases(connection, "id").items() if now in found}
    if renamed:
        bank_id = scores.c.bank_id
        oldest_first = (
            sa.select(bank_id)
            .join_from(assessments, scores, scores.c.assessment_id == assessments.c.assessment_id)
            .where(made_by(as_of), bank_id.in_([*renamed, *renamed.values()]))
            .group_by(bank_id)
            .order_by(sa.func.max(assessments.c.assessment_id), bank_id.not_in(renamed), bank_id)
        )
        found |= {renamed.get(each, each): each for each in connection.scalars(oldest_first)}
    return found


def find_bank_on(connection: Connection, id_or_name: str, as_of: date | None = None) -> str:
    """Return the id that the one bank which is meant went by on a day."""
    bank_id = find_bank(connection, id_or_name)
    return ids_on(connection, [bank_id], as_of)[bank_id]
