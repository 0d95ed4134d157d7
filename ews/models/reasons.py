"""Why each bank has its score, in figures and in sentences."""

import math
from typing import Any, Final, NamedTuple

import numpy as np
import pandas as pd

from ews.domain.indicator import Component
from ews.models.clearing import clearing_share, clearing_values
from ews.models.linear import Flags
from ews.models.model import NEGATIVE_EQUITY, Model
from ews.models.rows import Figures, records
from ews.ratios.compute import is_insolvent
from ews.ratios.peers import WHOLE_SECTOR
from ews.ratios.standing import Standing

MOST_NAMED: Final = 3
# Fewer points than this move the odds by a tenth at most, and go unmentioned.
NOTABLE_POINTS: Final = 0.1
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
    previous: pd.DataFrame,
    standing: Standing,
    verdicts: pd.DataFrame,
) -> pd.DataFrame:
    """Return reasons, changes, explanation and causes for banks that have a score."""
    narrator, flagged = _Narrator(model), verdicts["flagged"]
    peers, points = _peer_medians(model, values, standing), model.points(values)
    contributions = points - model.points(peers).assign(**{NEGATIVE_EQUITY: 0})
    known = values[list(model.scorecard.curves)].notna()
    drivers = contributions[known.columns].where(known, 0)
    moves = (points - model.points(previous))[known.columns].where(known & previous.notna(), 0)
    banks = map(
        _Bank,
        records(values),
        records(previous),
        records(peers),
        records(contributions.round(POINT_DECIMALS)),
        records(clearing_values(model, values)),
        clearing_share(model, values[flagged], peers[flagged]).reindex(values.index).tolist(),
        verdicts["score"].tolist(),
        flagged.tolist(),
        is_insolvent(values).tolist(),
        _leaders(drivers, narrator.topics, adverse_only=flagged.to_numpy()),
        _leaders(moves, narrator.topics, adverse_only=False),
    )
    columns = ["reasons", "changes", "causes", "explanation"]
    return pd.DataFrame(map(narrator.account_of, banks), values.index, columns)


def _peer_medians(model: Model, values: pd.DataFrame, standing: Standing) -> pd.DataFrame:
    """Take the medians that reports show, and work out those of indicators that they lack."""
    groups, periods = standing.peer_group[values.index], standing.filings["period"][values.index]
    alike = [key for key in values if standing.indicators.get(key) == model.definitions[key]]
    bands = standing.bands.pivot(
        index=["peer_group", "period"], columns="indicator", values="median"
    )
    shown = bands.reindex(pd.MultiIndex.from_arrays([groups, periods]), columns=alike)
    finite = values.where(np.isfinite(values))
    in_group = finite.groupby(groups).transform("median").mask(groups == WHOLE_SECTOR, axis=0)
    medians = shown.set_axis(values.index).reindex(columns=values.columns).astype(float)
    return medians.fillna(in_group).fillna(finite.median()).fillna(dict(model.filling.medians))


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


class _Narrator:
    """Puts one model's indicators into words. A topic is a CAMEL component, else one indicator."""

    def __init__(self, model: Model) -> None:
        self.indicators = {key: model.definitions[key] for key in model.variables}
        self.topics = {
            key: key if each.component == Component.OTHER else each.component.value
            for key, each in self.indicators.items()
        }

    def account_of(self, bank: _Bank) -> dict[str, Any]:
        drivers = [self._driver(bank, key, points) for key, points in bank.drivers]
        reasons = [self._reason(bank, key, points) for key, points in bank.drivers]
        causes = [self.topics[key] for key, points in bank.drivers if points > 0]
        to_clear = self._to_clear(bank) if bank.flagged else None
        if bank.insolvent:
            reasons.insert(0, "Its equity is negative, which is the worst case.")
            causes.insert(0, NEGATIVE_EQUITY)
        reasons = reasons or ["No indicator sets it far apart from its peers."]
        if bank.flagged and not bank.insolvent:
            reasons.append(self._what_would_clear(to_clear, bank.clearing_share))
        return {
            "reasons": reasons,
            "changes": [self._change(bank, key, points) for key, points in bank.movers],
            "causes": causes,
            "explanation": {
                "base": bank.score - sum(bank.contributions.values()),
                "contributions": {key: part for key, part in bank.contributions.items() if part},
                "drivers": drivers,
                "to_clear": to_clear,
                "imputed": [key for key in self.indicators if math.isnan(bank.values[key])],
            },
        }

    def _driver(self, bank: _Bank, key: str, points: float) -> dict[str, Any]:
        indicator = self.indicators[key]
        return {
            "key": key,
            "label": indicator.label,
            "value": indicator.show(bank.values[key]),
            "peer_median": indicator.show(bank.peers[key]),
            "points": round(points, POINT_DECIMALS),
        }

    def _reason(self, bank: _Bank, key: str, points: float) -> str:
        indicator, effect = self.indicators[key], "raises" if points > 0 else "lowers"
        stated = f"{indicator.phrase} is {indicator.say(bank.values[key])}"
        stated += f" (peer median {indicator.say(bank.peers[key])})"
        if indicator.component == Component.OTHER:
            return f"Its {stated}, which {effect} the risk."
        verb = effect.removesuffix("s") if indicator.component == Component.EARNINGS else effect
        return f"{indicator.component.label} {verb} the risk: its {stated}."

    def _change(self, bank: _Bank, key: str, points: float) -> str:
        indicator, effect = self.indicators[key], "raised" if points > 0 else "lowered"
        move = indicator.say_move(bank.previous[key], bank.values[key])
        return f"Its {indicator.phrase} {move}, which {effect} the risk."

    def _to_clear(self, bank: _Bank) -> dict[str, str] | None:
        """Pick the weightiest of the indicators that could clear the flag alone."""
        able = [key for key, value in bank.clearing_values.items() if not math.isnan(value)]
        if not able:
            return None
        key = max(able, key=lambda each: bank.contributions.get(each, 0))
        indicator = self.indicators[key]
        return {
            "key": key,
            "label": indicator.label,
            "value": indicator.say(bank.values[key]),
            "needed": indicator.say(bank.clearing_values[key]),
        }

    def _what_would_clear(self, to_clear: dict[str, str] | None, share: float) -> str:
        if to_clear:
            return (
                f"The flag would clear if its {self.indicators[to_clear['key']].phrase} moved from "
                f"{to_clear['value']} past {to_clear['needed']}, all else unchanged."
            )
        if math.isnan(share):
            return "No one indicator could move far enough to clear the flag."
        return (
            "No one indicator could clear the flag: together they would have to move "
            f"{share:.0%} of the way to its peers' medians."
        )
