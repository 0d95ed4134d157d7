"""Why each bank has its score: what drives it, what moved it, and what would clear the flag."""

import math
from typing import Final, NamedTuple

import numpy as np
import pandas as pd

from ews.domain.indicator import Component
from ews.domain.peer_groups import WHOLE_SECTOR
from ews.domain.reasons import (
    ClearsPast,
    ClearsTogether,
    Driver,
    EquityIsWorstCase,
    Mover,
    NothingStandsOut,
    Reason,
)
from ews.domain.scores import Explanation, Figures
from ews.models.accounts import Account, rows_of
from ews.models.clearing import clearing_share, clearing_values
from ews.models.linear import Flags
from ews.models.model import INSOLVENCY, Model
from ews.ratios.standing import Standing
from ews.sector.solvency import is_insolvent

MOST_NAMED: Final = 3
# Fewer points than this move the odds by a tenth at most, and go unmentioned.
NOTABLE_POINTS: Final = 0.1
# As a share of the ratio itself.
LEAST_MOVE: Final = 1e-4
POINT_DECIMALS: Final = 4


class _Bank(NamedTuple):
    """One bank's figures. `drivers` and `movers` are as `_leaders` gives them."""

    values: Figures
    previous: Figures
    peers: Figures
    contributions: Figures
    clearing_values: Figures
    clearing_share: float
    score: float
    flagged: bool
    insolvent: bool
    drivers: list[tuple[str, float]]
    movers: list[tuple[str, float]]


def explain(
    model: Model,
    values: pd.DataFrame,
    as_defined: Standing,
    standing: Standing,
    verdicts: pd.DataFrame,
    peers: pd.DataFrame | None = None,
) -> dict[str, Account]:
    """Account for the banks that have a score, against their own peers unless others are given.

    `as_defined` is the `standing` under the model's own definitions.
    """
    previous = model.inputs_of(as_defined.previous).loc[values.index]
    flagged, topics = verdicts["flagged"], _topics(model)
    peers = peer_medians(model, values, standing) if peers is None else peers
    points = model.points(values)
    contributions = points - model.points(peers).assign(**{INSOLVENCY: 0})
    known = values[list(model.ranker.curves)].notna()
    drivers = contributions[known.columns].where(known, 0)
    moves = (points - model.points(previous))[known.columns].where(known & previous.notna(), 0)
    banks = map(
        _Bank,
        rows_of(values),
        rows_of(previous),
        rows_of(peers),
        rows_of(contributions.round(POINT_DECIMALS)),
        rows_of(clearing_values(model, values)),
        clearing_share(model, values[flagged], peers[flagged]).reindex(values.index).tolist(),
        verdicts["score"].tolist(),
        flagged.tolist(),
        is_insolvent(values).tolist(),
        _leaders(drivers, topics, adverse_only=flagged.to_numpy()),
        _leaders(moves, topics, adverse_only=False),
    )
    accounts = (_account_of(bank, model, topics) for bank in banks)
    return dict(zip(values.index.tolist(), accounts, strict=True))


def peer_medians(model: Model, values: pd.DataFrame, standing: Standing) -> pd.DataFrame:
    """Take the medians that reports show, and work out those of indicators that they lack."""
    groups, periods = standing.peer_group[values.index], standing.filings["period"][values.index]
    alike = [key for key, each in standing.indicators.items() if model.definitions.get(key) == each]
    bands = standing.bands.pivot(
        index=["peer_group", "period"], columns="indicator", values="median"
    )
    shown = bands.reindex(pd.MultiIndex.from_arrays([groups, periods]), columns=alike)
    finite = values.where(np.isfinite(values))
    in_group = finite.groupby(groups).transform("median").mask(groups == WHOLE_SECTOR, axis=0)
    medians = shown.set_axis(values.index).reindex(columns=values.columns).astype(float)
    return medians.fillna(in_group).fillna(finite.median()).fillna(dict(model.filling.medians))


def weightiest_points(model: Model, values: pd.DataFrame, peers: pd.DataFrame) -> pd.Series:
    """Return the points of each bank's most adverse driver, for far less work than `explain`."""
    keys = list(model.ranker.curves)
    drivers = (model.points(values) - model.points(peers))[keys].where(values[keys].notna(), 0)
    return drivers.T.groupby(_topics(model)).sum().max()


def _leaders(
    points: pd.DataFrame, topics: dict[str, str], *, adverse_only: Flags | bool
) -> list[list[tuple[str, float]]]:
    """Return each bank's weightiest topics, as the leading indicator and the topic's points.

    Like indicators share one signal between them, so it is their sum that shows what matters.
    """
    totals, leaders = [], []
    for topic in dict.fromkeys(topics[key] for key in points):
        keys = np.array([key for key in points if topics[key] == topic])
        own = points[keys].to_numpy()
        totals.append(own.sum(axis=1))
        leaders.append(keys[(own * np.sign(totals[-1])[:, None]).argmax(axis=1)])
    sums, names = np.column_stack(totals), np.column_stack(leaders)
    sums = np.where(np.reshape(adverse_only, (-1, 1)), sums.clip(min=0), sums)
    order = np.argsort(-np.abs(sums), axis=1, kind="stable")[:, :MOST_NAMED]
    rows = (np.take_along_axis(each, order, axis=1).tolist() for each in (names, sums))
    return [
        [(key, total) for key, total in zip(*row, strict=True) if abs(total) >= NOTABLE_POINTS]
        for row in zip(*rows, strict=True)
    ]


def _topics(model: Model) -> dict[str, str]:
    """A topic is a CAMEL component, else one indicator."""
    components = {key: model.definitions[key].component for key in model.variables}
    return {key: key if each == Component.OTHER else each.value for key, each in components.items()}


def _account_of(bank: _Bank, model: Model, topics: dict[str, str]) -> Account:
    indicators = model.definitions
    reasons: list[Reason] = [
        Driver(
            indicators[key].term,
            indicators[key].component,
            bank.values[key],
            bank.peers[key],
            round(points, POINT_DECIMALS),
        )
        for key, points in bank.drivers
    ]
    causes = [topics[key] for key, points in bank.drivers if points > 0]
    if bank.insolvent:
        reasons.insert(0, EquityIsWorstCase())
        causes.insert(0, INSOLVENCY)
    reasons = reasons or [NothingStandsOut()]
    if bank.flagged and not bank.insolvent:
        reasons.append(_what_would_clear(bank, model))
    changes = (
        Mover(
            indicators[key].term,
            bank.previous[key],
            bank.values[key],
            round(points, POINT_DECIMALS),
        )
        for key, points in bank.movers
        # Where all banks are alike, a rounding can move a rank, and so the score.
        if not math.isclose(bank.previous[key], bank.values[key], rel_tol=LEAST_MOVE)
    )
    parts = {key: part for key, part in bank.contributions.items() if part}
    explanation = Explanation(bank.score - sum(parts.values()), parts)
    return Account(tuple(reasons), tuple(changes), tuple(causes), explanation)


def _what_would_clear(bank: _Bank, model: Model) -> Reason:
    """Pick the weightiest of the indicators that could clear the flag alone."""
    if able := [key for key, value in bank.clearing_values.items() if not math.isnan(value)]:
        key = max(able, key=lambda each: bank.contributions.get(each, 0))
        term, needed = model.definitions[key].term, bank.clearing_values[key]
        return ClearsPast(term, bank.values[key], needed, by_rank=bool(model.starter))
    return ClearsTogether(None if math.isnan(bank.clearing_share) else bank.clearing_share)
