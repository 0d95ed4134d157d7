"""Why each bank has its score, in figures and in sentences."""

import math
from collections.abc import Iterator
from typing import Any, Final

import numpy as np
import pandas as pd

from ews.models.clearing import clearing_values
from ews.models.model import NEGATIVE_EQUITY, Model, is_insolvent
from ews.ratios.indicator import Component
from ews.ratios.peers import WHOLE_SECTOR
from ews.wording import listed, mid_sentence

Figures = dict[str, float]

MOST_NAMED: Final = 3
# Fewer points than this move the odds by a tenth at most, and go unmentioned.
NOTABLE_POINTS: Final = 0.1
POINT_DECIMALS: Final = 4


def explain(
    model: Model,
    values: pd.DataFrame,
    previous: pd.DataFrame,
    peer_group: pd.Series,
    verdicts: pd.DataFrame,
) -> pd.DataFrame:
    """Return reasons, changes, explanation and causes for banks that have a score."""
    peers = _peer_medians(model, values, peer_group)
    points = model.points(values)
    contributions = points - model.points(peers).assign(**{NEGATIVE_EQUITY: 0})
    both_known = (values.notna() & previous.notna())[list(model.scorecard.curves)]
    moves = (points - model.points(previous))[both_known.columns].where(both_known, 0)
    narrator = _Narrator(model)

    def of_bank(
        bank: Figures,
        before: Figures,
        medians: Figures,
        parts: Figures,
        needed: Figures,
        *rest: Any,
    ) -> dict[str, Any]:
        score, flagged, insolvent, drivers, movers = rest
        found = [narrator.driver(key, bank, medians, total) for key, total in drivers]
        reasons = [narrator.reason(driver) for driver in found]
        if insolvent:
            reasons.insert(0, "Its equity is negative, which is the worst case.")
        reasons = reasons or ["No indicator sets it far apart from its peers."]
        to_clear = narrator.to_clear(bank, needed, parts) if flagged else None
        if flagged and not insolvent:
            reasons.append(narrator.what_would_clear(to_clear))
        return {
            "reasons": reasons,
            "changes": [narrator.change(key, before, bank, move) for key, move in movers],
            "causes": [NEGATIVE_EQUITY] * insolvent
            + [narrator.topics[key] for key, total in drivers if total > 0],
            "explanation": {
                "base": score - sum(parts.values()),
                "contributions": {key: part for key, part in parts.items() if part},
                "drivers": found,
                "to_clear": to_clear,
                "imputed": [key for key in narrator.indicators if math.isnan(bank[key])],
            },
        }

    flagged = verdicts["flagged"].to_numpy()
    frames = (values, previous, peers, contributions.round(POINT_DECIMALS))
    explained = map(
        of_bank,
        *map(records, (*frames, clearing_values(model, values))),
        verdicts["score"].tolist(),
        flagged.tolist(),
        is_insolvent(values).tolist(),
        _leaders(contributions[both_known.columns], values.notna(), narrator.topics, flagged),
        _leaders(moves, both_known, narrator.topics, np.zeros(len(values), bool)),
    )
    return pd.DataFrame(explained, values.index, ["reasons", "changes", "causes", "explanation"])


def records(frame: pd.DataFrame) -> Iterator[Figures]:
    """Several times faster than `to_dict("records")`."""
    keys = frame.columns.tolist()
    return (dict(zip(keys, row, strict=True)) for row in frame.to_numpy().tolist())


def _peer_medians(model: Model, values: pd.DataFrame, peer_group: pd.Series) -> pd.DataFrame:
    finite = values.where(np.isfinite(values))
    in_group = finite.groupby(peer_group).transform("median")
    in_group[(peer_group == WHOLE_SECTOR).to_numpy()] = np.nan
    return in_group.fillna(finite.median()).fillna(dict(model.filling.medians))


def _leaders(
    points: pd.DataFrame, known: pd.DataFrame, topics: dict[str, str], adverse_only: np.ndarray
) -> list[list[tuple[str, float]]]:
    """Return each bank's weightiest topics, as the leading indicator and the topic's points.

    Like indicators share one signal between them, so it is their sum that shows what matters.
    """
    totals, leaders = [], []
    for topic in dict.fromkeys(topics[key] for key in points):
        keys = np.array([key for key in points if topics[key] == topic])
        own = points[keys].to_numpy() * known[keys].to_numpy()
        totals.append(own.sum(axis=1))
        leaders.append(keys[(own * np.sign(totals[-1])[:, None]).argmax(axis=1)])
    sums, names = np.column_stack(totals), np.column_stack(leaders)
    sums[adverse_only] = sums[adverse_only].clip(min=0)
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
        self.phrases = {key: mid_sentence(each.label) for key, each in self.indicators.items()}
        self.topics = {
            key: key if each.component == Component.OTHER else each.component.value
            for key, each in self.indicators.items()
        }

    def driver(self, key: str, bank: Figures, medians: Figures, points: float) -> dict[str, Any]:
        indicator = self.indicators[key]
        return {
            "key": key,
            "label": indicator.label,
            "value": indicator.show(bank[key]),
            "peer_median": indicator.show(medians[key]),
            "points": round(points, POINT_DECIMALS),
        }

    def reason(self, driver: dict[str, Any]) -> str:
        indicator = self.indicators[driver["key"]]
        effect = "raises" if driver["points"] > 0 else "lowers"
        value = driver["value"].replace("worst case", "the worst case, as capital is negative")
        figures = f"is {value} (peer median {driver['peer_median']})"
        if indicator.component == Component.OTHER:
            return f"{indicator.label} {figures}, which {effect} the risk."
        subject = indicator.component.label
        verb = effect.removesuffix("s") if indicator.component == Component.EARNINGS else effect
        return f"{subject} {verb} the risk: {self.phrases[indicator.key]} {figures}."

    def change(self, key: str, before: Figures, bank: Figures, points: float) -> str:
        indicator = self.indicators[key]
        return (
            f"{indicator.label} went from {indicator.show(before[key])} to "
            f"{indicator.show(bank[key])}, which {'raised' if points > 0 else 'lowered'} the risk."
        )

    def to_clear(self, bank: Figures, needed: Figures, parts: Figures) -> dict[str, str] | None:
        """Pick the weightiest of the indicators that could clear the flag alone."""
        able = [key for key, value in needed.items() if not math.isnan(value)]
        if not able:
            return None
        key = max(able, key=lambda each: parts.get(each, 0))
        indicator = self.indicators[key]
        return {
            "key": key,
            "label": indicator.label,
            "value": indicator.show(bank[key]),
            "needed": indicator.show(needed[key]),
        }

    def what_would_clear(self, to_clear: dict[str, str] | None) -> str:
        if to_clear is None:
            return "No one indicator could move far enough to clear the flag."
        return (
            f"The flag would clear if {self.phrases[to_clear['key']]} moved from "
            f"{to_clear['value']} past {to_clear['needed']}, all else unchanged."
        )


def labels_of(model: Model, keys: list[str]) -> str:
    """Name some indicators in a sentence, the first few by their labels."""
    named = [mid_sentence(model.definitions[key].label) for key in keys[: MOST_NAMED + 2]]
    more = len(keys) - len(named)
    return listed([*named, f"{more} more"] if more else named)
