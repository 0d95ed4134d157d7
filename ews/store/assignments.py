"""The record of who was given each bank, and the teams."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date, datetime

import sqlalchemy as sa

from ews.domain import banks
from ews.domain.assignments import Assignment, assignee_of, name_key
from ews.store.database import Connection, fetch
from ews.store.tables.assignments import assignments, team_members, teams


def record(
    connection: Connection, bank_id: str, kind: str | None, to: str | None, now: datetime, by: str
) -> None:
    row = {"bank_id": bank_id, "kind": kind, "assignee": to, "actor": by}
    connection.execute(assignments.insert().values(assigned_on=now.date(), recorded_at=now, **row))


def by_bank(
    connection: Connection, bank_ids: Collection[str] | None = None, until: date | None = None
) -> dict[str, list[Assignment]]:
    """Return each bank's assignments up to a day, oldest first."""
    query = assignments.select().where(assignments.c.assigned_on <= (until or date.max))
    if bank_ids is not None:
        query = query.where(assignments.c.bank_id.in_(bank_ids))
    return banks.by_bank(fetch(connection, Assignment, query.order_by(assignments.c.assignment_id)))


def names_in_use(connection: Connection) -> list[str]:
    """Return all whom anything was ever given to, as each was spelt."""
    return sorted(filter(None, connection.scalars(sa.select(assignments.c.assignee).distinct())))


def spellings(connection: Connection, names: Iterable[str]) -> tuple[str, ...]:
    """Return the assignees on record that mean any of some names."""
    keys = set(map(name_key, names))
    return tuple(each for each in names_in_use(connection) if name_key(each) in keys)


def carry_over(
    connection: Connection, present_ids: Mapping[str, str], on: date, now: datetime
) -> None:
    """A bank that has a new id stays with whoever had it."""
    logs = by_bank(connection) if present_ids else {}
    for former, present in present_ids.items():
        if present not in logs and (assignee := assignee_of(logs.get(former, ()))):
            last = logs[former][-1]
            row = {"bank_id": present, "assignee": assignee, "actor": last.actor}
            day = max(on, last.assigned_on)
            connection.execute(assignments.insert().values(assigned_on=day, recorded_at=now, **row))


def members_by_team(connection: Connection) -> dict[str, list[str]]:
    query = sa.select(teams.c.team, team_members.c.name).outerjoin_from(teams, team_members)
    found: dict[str, list[str]] = {}
    for team, name in sorted(connection.execute(query), key=lambda row: row.team.casefold()):
        found[team] = sorted(filter(None, [*found.get(team, ()), name]))
    return found


def add_team(connection: Connection, team: str, members: Iterable[str]) -> None:
    connection.execute(teams.insert().values(team=team))
    for name in members:
        connection.execute(team_members.insert().values(team=team, name=name))


def delete_team(connection: Connection, team: str) -> None:
    connection.execute(teams.delete().where(teams.c.team == team))
