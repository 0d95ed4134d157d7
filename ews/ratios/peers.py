"""Peer groups, and where a value lies within one."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.indicator import Indicator, Riskier
from ews.domain.peer_groups import SYSTEMIC, WHOLE_SECTOR, SizeGroup
from ews.domain.reasons import TooFewPeers
from ews.settings import Settings

# A size group is cut no finer than this, so that its percentiles move in small steps.
SMALLEST_SIZE_GROUP: Final = 20
ROUND_AMOUNTS: Final = [digit * 10.0**power for power in range(20) for digit in (1, 3)]


def peer_groups(
    total_assets: pd.Series, register: pd.DataFrame, settings: Settings
) -> pd.DataFrame:
    """By bank: its `peer_group`, and why that is the whole sector if its own is `too_small`.

    Its own is the register's, else the banks that are alike there, cut by size.
    """
    entries = register.reindex(total_assets.index, columns=["peer_group", *settings.peers.by])
    stated, alike = entries.pop("peer_group").astype("str"), _alike(entries)
    amounts = total_assets[stated.isna()].dropna() * settings.amount_unit
    limits = sorted({limit * settings.amount_unit for limit in settings.peers.size_limits})
    by_size = [
        _size_groups(each, limits or _round_limits(each), str(name))
        for name, each in amounts.groupby(alike)
    ]
    groups = stated.fillna(pd.concat([stated[:0], *by_size])).fillna(alike)
    sizes = groups.groupby(groups).transform("size")
    is_small = (sizes <= settings.peers.fewest_peers) & (groups != WHOLE_SECTOR)
    too_small = pd.Series(
        map(TooFewPeers, groups[is_small], sizes[is_small]), groups.index[is_small]
    )
    return pd.DataFrame({"peer_group": groups.mask(is_small, WHOLE_SECTOR)}).assign(
        too_small=too_small
    )


def _alike(entries: pd.DataFrame) -> pd.Series:
    """Name each bank's kind, such as "Savings bank, systemic"."""
    names = pd.Series("", entries.index, dtype="str")
    for key in entries.dropna(axis="columns", how="all"):
        words = entries[key].astype("str")
        if key == "systemic":
            words = entries[key].fillna(False).map(SYSTEMIC)
        names += (", " + words).fillna("")
    names = names.str.removeprefix(", ")
    return (names.str[:1].str.upper() + names.str[1:]).replace("", WHOLE_SECTOR)


def _round_limits(amounts: pd.Series) -> list[float]:
    """Cut at 1, 3, 10, 30 and so on, from the top down, wherever both sides keep enough banks."""
    limits: list[float] = []
    sizes, ungrouped = amounts.to_numpy(), len(amounts)
    for limit in reversed(ROUND_AMOUNTS):
        below = int(np.count_nonzero(sizes < limit))
        if min(below, ungrouped - below) >= SMALLEST_SIZE_GROUP:
            limits.insert(0, limit)
            ungrouped = below
    return limits


def _size_groups(amounts: pd.Series, limits: list[float], kind: str) -> pd.Series:
    names = [SizeGroup(kind, *bounds).name for bounds in pairwise([None, *limits, None])]
    positions = np.searchsorted(limits, amounts, side="right")
    return pd.Series(np.array(names)[positions], amounts.index, dtype="str")


def percentiles_of(values: pd.DataFrame, groups: pd.Series, fewest_peers: int) -> pd.DataFrame:
    """Return the share of its peers that each value is above, counting ties and itself as half.

    Where too few of its group have a value, a bank's peers are the whole sector.
    """
    in_group = values.groupby(groups, sort=False)
    counts = in_group.transform("count")
    percentiles = (in_group.rank() - 0.5) / counts
    too_few = counts.le(fewest_peers) | (groups == WHOLE_SECTOR).to_numpy()[:, None]
    needed = values.loc[:, (too_few & values.notna()).any()]
    in_sector = (needed.rank() - 0.5) / needed.count()
    return percentiles.mask(too_few, in_sector.reindex(columns=values.columns))


def risk_percentiles(
    values: pd.DataFrame, indicators: Mapping[str, Indicator], groups: pd.Series, fewest_peers: int
) -> pd.DataFrame:
    """Return percentiles from 0 to 1, turned so that higher is always riskier."""
    plain = percentiles_of(values, groups, fewest_peers).to_numpy(float)
    riskier = np.array([indicators[key].riskier for key in values], dtype=str)
    turned = np.select(
        [np.isinf(values.to_numpy(float)), riskier == Riskier.HIGHER, riskier == Riskier.LOWER],
        [1.0, plain, 1 - plain],
        np.abs(2 * plain - 1),
    )
    return pd.DataFrame(turned, values.index, values.columns)
