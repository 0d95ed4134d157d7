"""Peer groups, and where a value lies within one."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.indicator import Indicator, Riskier
from ews.domain.peer_groups import SYSTEMIC, WHOLE_SECTOR, SizeGroup
from ews.domain.reasons import TooFewPeers
from ews.ratios.timeline import Column
from ews.settings import Settings

# A size group is cut no finer than this, so that its percentiles move in small steps.
SMALLEST_SIZE_GROUP: Final = 20
ROUND_AMOUNTS: Final = [digit * 10.0**power for power in range(20) for digit in (1, 3)]


class PeerGrouping:
    """A bank's own group is the register's, else the banks that are alike there, cut by size."""

    def __init__(self, banks: pd.Index, register: pd.DataFrame, settings: Settings) -> None:
        # By the whole register, so that a group's name does not depend on which banks are given.
        in_use = [key for key in settings.peers.by if key in register and register[key].count()]
        entries = register.reindex(banks, columns=["peer_group", *in_use])
        stated = entries.pop("peer_group").astype("str")
        self._is_stated = stated.notna().to_numpy()
        self._kind_of, kinds = pd.factorize(stated.fillna(_alike(entries)))
        self._kinds: list[str] = kinds.tolist()
        self._unit, self._fewest_peers = settings.amount_unit, settings.peers.fewest_peers
        self._limits = sorted({limit * self._unit for limit in settings.peers.size_limits})

    def among(self, members: Column, total_assets: Column) -> tuple[Column, Column]:
        """Group the banks at some positions, as if there were no others.

        Return each one's peer group, and why that is the whole sector if its own is too small.
        """
        group_of, names = self._own_groups(members, total_assets * self._unit)
        shown, too_small = np.array(names, object), np.full(len(names), None)
        for number, size in enumerate(np.bincount(group_of).tolist()):
            if size <= self._fewest_peers and names[number] != WHOLE_SECTOR:
                shown[number], too_small[number] = WHOLE_SECTOR, TooFewPeers(names[number], size)
        return shown[group_of], too_small[group_of]

    def _own_groups(self, members: Column, amounts: Column) -> tuple[Column, list[str]]:
        """Return each bank's group as a place in a list of names."""
        numbers = {name: number for number, name in enumerate(self._kinds)}
        group_of = self._kind_of[members]
        kind_of = np.where(self._is_stated[members] | np.isnan(amounts), -1, group_of)
        for kind in np.unique(kind_of[kind_of >= 0]):
            alike = kind_of == kind
            limits = self._limits or _round_limits(amounts[alike])
            sizes = (SizeGroup(self._kinds[kind], *e) for e in pairwise([None, *limits, None]))
            groups = np.array([numbers.setdefault(each.name, len(numbers)) for each in sizes])
            group_of[alike] = groups[np.searchsorted(limits, amounts[alike], side="right")]
        return group_of, list(numbers)


def peer_groups(
    total_assets: pd.Series, register: pd.DataFrame, settings: Settings
) -> pd.DataFrame:
    """By bank: its `peer_group`, and why that is the whole sector if its own is `too_small`."""
    grouping = PeerGrouping(total_assets.index, register, settings)
    groups, too_small = grouping.among(np.arange(len(total_assets)), total_assets.to_numpy(float))
    return pd.DataFrame({"peer_group": groups, "too_small": too_small}, total_assets.index)


def _alike(entries: pd.DataFrame) -> pd.Series:
    """Name each bank's kind, such as "Savings bank, systemic"."""
    names = pd.Series("", entries.index, dtype="str")
    for key in entries:
        words = entries[key].astype("str")
        if key == "systemic":
            words = entries[key].fillna(False).map(SYSTEMIC)
        names += (", " + words).fillna("")
    names = names.str.removeprefix(", ")
    return (names.str[:1].str.upper() + names.str[1:]).replace("", WHOLE_SECTOR)


def _round_limits(amounts: Column) -> list[float]:
    """Cut at 1, 3, 10, 30 and so on, from the top down, wherever both sides keep enough banks."""
    limits: list[float] = []
    counts, ungrouped = np.searchsorted(np.sort(amounts), ROUND_AMOUNTS).tolist(), len(amounts)
    for limit, below in zip(reversed(ROUND_AMOUNTS), reversed(counts), strict=True):
        if min(below, ungrouped - below) >= SMALLEST_SIZE_GROUP:
            limits.insert(0, limit)
            ungrouped = below
    return limits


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
