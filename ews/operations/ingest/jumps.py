"""Keeping the set-aside list true to the thousand-fold jumps in banks' histories.

A jump may only show when an earlier period arrives. So every filing is stored, and a jump hides
the versions that have the doubted total assets. The order of the files then makes no difference.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Any

from ews.domain.vocabulary import JUMP, SetAsideStatus
from ews.sector.jumps import SMALLEST_JUMP, Jump, Size, find_jumps
from ews.store.database import Connection
from ews.store.filings.loads import Load, banks_spanning, set_bounds
from ews.store.filings.set_aside import Row, add_set_aside, close_set_aside, list_set_aside
from ews.store.filings.versions import read_asset_history

DECIDED = (SetAsideStatus.ACCEPTED, SetAsideStatus.DISMISSED)


@dataclass(frozen=True)
class Latest:
    """A filing's latest version, and the day on which its total assets became known."""

    version: Row
    known_on: date


def review_jumps(connection: Connection, load: Load, bank_ids: set[str]) -> None:
    suspects = banks_spanning(connection, SMALLEST_JUMP) & bank_ids
    if not suspects:
        return
    recorded: dict[str, dict[tuple[date, float], Row]] = defaultdict(dict)
    for row in list_set_aside(connection, cause=JUMP):
        recorded[row.bank_id][row.period, row.figures["total_assets"]] = row
    bounds = []
    history = read_asset_history(connection, suspects)
    for bank_id, versions in groupby(history, lambda version: version.bank_id):
        latest = _latest_versions(list(versions))
        _review_bank(connection, load, latest, recorded[bank_id])
        assets = [filing.version.total_assets for filing in latest.values()]
        bounds.append((bank_id, min(assets), max(assets)))
    # A bank whose slip has been corrected need not be searched again.
    set_bounds(connection, bounds)


def _review_bank(
    connection: Connection,
    load: Load,
    latest: dict[date, Latest],
    own: dict[tuple[date, float], Row],
) -> None:
    sizes = {
        period: Size(filing.version.total_assets, filing.version.liabilities)
        for period, filing in latest.items()
    }
    for jump in find_jumps(sizes):
        _record(connection, load, jump, latest, own.pop((jump.period, jump.assets), None))
    for (period, doubted), row in own.items():
        if sizes[period].assets == doubted and row.status not in DECIDED:
            _release_outright(connection, load, row)
        elif row.status == SetAsideStatus.OPEN:
            close_set_aside(connection, [row], SetAsideStatus.SUPERSEDED, load.load_id)


def _latest_versions(versions: list[Row]) -> dict[date, Latest]:
    latest: dict[date, Latest] = {}
    for version in versions:
        if version.period not in latest:
            latest[version.period] = Latest(version, version.available_on)
        elif latest[version.period].version.total_assets != version.total_assets:
            latest[version.period] = Latest(version, version.loaded_on)
        else:
            latest[version.period] = Latest(version, latest[version.period].known_on)
    return latest


def _record(
    connection: Connection, load: Load, jump: Jump, latest: dict[date, Latest], row: Row | None
) -> None:
    filing = latest[jump.period]
    confirmed_on = latest[jump.confirmed_in].known_on if jump.confirmed_in else None
    if row is None or row.status == SetAsideStatus.SUPERSEDED:
        _add(connection, load, jump, filing, confirmed_on)
    elif row.status == SetAsideStatus.OPEN and confirmed_on:
        close_set_aside(
            connection, [row], SetAsideStatus.RELEASED, load.load_id, closed_from=confirmed_on
        )
    elif row.status == SetAsideStatus.DISMISSED and filing.version.load_id > row.closed_load_id:
        # An amendment that leaves the doubted figure standing must not vanish along with it.
        _add(connection, load, jump, filing, confirmed_on)
    elif row.status == SetAsideStatus.RELEASED and row.closed_from != confirmed_on:
        # A filing that arrived out of turn has changed the verdict.
        _release_outright(connection, load, row)
        _add(connection, load, jump, filing, confirmed_on)


def _add(
    connection: Connection, load: Load, jump: Jump, filing: Latest, confirmed_on: date | None
) -> None:
    new: dict[str, Any] = {
        "file_load_id": filing.version.load_id,
        "file_row": filing.version.file_row,
        "file_column": "total_assets",
        "bank_id": filing.version.bank_id,
        "period": jump.period,
        "cause": JUMP,
        "message": jump.describe(),
        "figures": {"total_assets": jump.assets},
        "available_on": filing.known_on,
    }
    if confirmed_on:
        new.update(
            status=SetAsideStatus.RELEASED, closed_load_id=load.load_id, closed_from=confirmed_on
        )
    add_set_aside(connection, load.load_id, [new])


def _release_outright(connection: Connection, load: Load, row: Row) -> None:
    if (row.status, row.closed_from) != (SetAsideStatus.RELEASED, row.available_on):
        close_set_aside(connection, [row], SetAsideStatus.RELEASED, load.load_id)
