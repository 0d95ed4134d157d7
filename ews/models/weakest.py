"""Ranking by weakest component, for a sector whose history supports no fitted model."""

import math
from typing import Final

import pandas as pd

from ews.ratios.indicator import Component, Riskier
from ews.ratios.peers import WHOLE_SECTOR, risk_percentiles
from ews.ratios.scorecard import component_members, component_percentiles
from ews.ratios.standing import Standing
from ews.settings import Settings
from ews.wording import listed, mid_sentence

RANKED: Final = (
    Component.CAPITAL,
    Component.ASSET_QUALITY,
    Component.EARNINGS,
    Component.LIQUIDITY,
)
# A second or third component is given as a reason from this percentile on.
WEAK: Final = 0.75
INDICATORS_NAMED: Final = 2
NOTHING_TO_RANK: Final = "No indicator of its soundness can be computed from its filing."


def rank_by_weakest_component(standing: Standing, settings: Settings) -> pd.DataFrame:
    """Return score, flagged, unscorable and reasons, by bank_id.

    The score is a bank's worst component, as a percentile of the whole sector: the weakest of a
    strong peer group need not be weak.
    """
    sector = pd.Series(WHOLE_SECTOR, standing.values.index)
    members = _ranked_members(standing)
    indicators = {key: standing.indicators[key] for keys in members.values() for key in keys}
    values = standing.values[list(indicators)]
    percentiles = risk_percentiles(values, indicators, sector, fewest_peers=0)
    insolvent = standing.values.reindex(columns=["R1"])["R1"] < 0
    components = component_percentiles(percentiles, indicators, insolvent, sector, fewest_peers=0)
    # The other components settle ties, and are too light to do more.
    tie_break = (1 - components.mean(axis=1)) / (10 * max(len(components), 1) ** 2)
    score = (components.max(axis=1) - tie_break).astype(float)
    return pd.DataFrame(
        {
            "score": score,
            "flagged": _on_watch(score, settings) | insolvent,
            "unscorable": pd.Series(NOTHING_TO_RANK, score.index, object).where(score.isna(), None),
            "reasons": pd.Series(
                _reasons(standing, members, percentiles, components), score.index, object
            ),
        }
    )


def _on_watch(score: pd.Series, settings: Settings) -> pd.Series:
    """Banks that tie for the last place are all on the list, unless they are just the ordinary."""
    size = settings.peers.watch_list_size or math.ceil(score.count() * settings.peers.watch_share)
    inside = score.rank(method="max", ascending=False) <= size
    tied = score.rank(method="min", ascending=False) <= size
    return inside | (tied & (score > score.median()))


def _ranked_members(standing: Standing) -> dict[str, list[str]]:
    """Indicators of no component count if they have a direction, or are all that there is."""
    members = component_members(standing.indicators)
    ranked = {
        component: keys
        for component, keys in members.items()
        if component in RANKED
        or (component == Component.OTHER and standing.indicators[keys[0]].riskier != Riskier.EITHER)
    }
    return ranked or members


def _reasons(
    standing: Standing,
    members: dict[str, list[str]],
    percentiles: pd.DataFrame,
    components: pd.DataFrame,
) -> list[list[str]]:
    values = standing.values[percentiles.columns]
    medians = {key: standing.indicators[key].show(values[key].median()) for key in values}

    def evidence(key: str, value: float) -> str:
        indicator = standing.indicators[key]
        if math.isinf(value):
            return f"{mid_sentence(indicator.label)} is the worst case, as capital is negative"
        return (
            f"{mid_sentence(indicator.label)} is {indicator.show(value)} "
            f"(sector median {medians[key]})"
        )

    def of_bank(
        figures: dict[str, float], risks: dict[str, float], parts: dict[str, float]
    ) -> list[str]:
        sentences: list[str] = []
        for component in _worst_first(parts, list(parts)):
            if sentences and parts[component] < WEAK:
                break
            named = _worst_first(risks, members[component])[:INDICATORS_NAMED]
            sentences.append(
                f"{_opening(Component(component), is_weakest=not sentences)}, weaker than at "
                f"{min(math.floor(parts[component] * 100), 99)}% of banks: "
                f"{listed([evidence(key, figures[key]) for key in named])}."
            )
        return sentences

    frames = (values, percentiles, components)
    rows = (
        [dict(zip(f.columns, row, strict=True)) for row in f.to_numpy().tolist()] for f in frames
    )
    return list(map(of_bank, *rows))


def _opening(component: Component, *, is_weakest: bool) -> str:
    name = "The supervisor's own measure" if component is Component.OTHER else component.label
    return f"{name} is its weakest component" if is_weakest else f"{name} is also weak"


def _worst_first(risks: dict[str, float], keys: list[str]) -> list[str]:
    present = (key for key in keys if not math.isnan(risks[key]))
    return sorted(present, key=lambda key: -risks[key])
