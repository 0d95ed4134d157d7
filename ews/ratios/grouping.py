"""The groups that a sector's figures can be broken down by."""

import pandas as pd

from ews.domain.aggregates import NOT_STATED, Grouping
from ews.domain.peer_groups import WHOLE_SECTOR
from ews.errors import NotGroupedError
from ews.language import tr
from ews.ratios.cross_sections import among_peers
from ews.ratios.timeline import Column
from ews.sector.sector import Sector
from ews.settings import Settings


def groups_of(sector: Sector, rows: Column, by: Grouping, settings: Settings) -> Column:
    """Name the group of the filings at some positions. Each is in exactly one."""
    if by == Grouping.PEER_GROUP:
        groups = _own_peer_groups(sector, rows, settings)
    else:
        groups = sector.filings["bank_id"].iloc[rows].map(_in_register(sector, by))
    return groups.fillna(NOT_STATED).to_numpy(object)


def _own_peer_groups(sector: Sector, rows: Column, settings: Settings) -> pd.Series:
    """A group that is too small to rank its banks in can still be added up."""
    compared = among_peers(sector, rows, {}, settings, as_latest=False)
    too_small = compared["too_small"].map(lambda each: each.peer_group, na_action="ignore")
    groups = compared["peer_group"].mask(too_small.notna(), too_small)
    is_all = groups == WHOLE_SECTOR
    periods = sector.filings["period"].to_numpy()[rows]
    return groups.mask(is_all & ~is_all.groupby(periods).transform("all"))


def _in_register(sector: Sector, by: Grouping) -> pd.Series:
    stated = sector.register.reindex(columns=[by])[by].dropna().astype("str")
    if stated.empty:
        raise NotGroupedError(
            tr(
                "No bank has a {column}. Load a register of banks with the columns bank_id and"
                " {column}.",
                column=by,
            )
        )
    return stated.groupby(stated.str.casefold()).transform("first")
