"""Ranking by weakest component, for a sector whose history supports no fitted model."""

import math
from collections.abc import Mapping
from typing import Final

import pandas as pd

from ews.domain.indicator import Component, Indicator, Riskier
from ews.domain.phrases import listed, ordinal
from ews.models.gaps import carried_caveats
from ews.models.rows import Figures, records
from ews.ratios.components import component_members, component_percentiles, component_strains
from ews.ratios.compute import is_insolvent
from ews.ratios.peers import WHOLE_SECTOR, risk_percentiles
from ews.ratios.standing import Standing
from ews.settings import Settings

RANKED: Final = (
    Component.CAPITAL,
    Component.ASSET_QUALITY,
    Component.EARNINGS,
    Component.LIQUIDITY,
)
CAPITAL_RATIOS: Final = ["R2", "R3", "leverage_ratio"]
# A second or third component is given as a reason from this percentile on.
WEAK: Final = 0.75
INDICATORS_NAMED: Final = 2
NOTHING_TO_RANK: Final = "No indicator of its soundness can be computed from its filing."


def rank_by_weakest_component(standing: Standing, settings: Settings) -> pd.DataFrame:
    """Return score, flagged, unscorable, reasons and caveats, by bank_id.

    The score is a bank's worst component, as a percentile of the whole sector: the weakest of a
    strong peer group need not be weak.
    """
    banks, members = standing.values.index, _ranked_members(standing)
    indicators = {key: standing.indicators[key] for keys in members.values() for key in keys}
    filed = standing.values[list(indicators)]
    rankable = filed.notna().any(axis=1)
    values = standing.last_known[list(indicators)].where(rankable, axis=0)
    sector = pd.Series(WHOLE_SECTOR, banks)
    percentiles = risk_percentiles(values, indicators, sector, fewest_peers=0)
    no_capital = is_insolvent(values) | (values.reindex(columns=CAPITAL_RATIOS) < 0).any(axis=1)
    strains = component_strains(percentiles, indicators, no_capital.to_numpy())
    components = component_percentiles(strains, sector, fewest_peers=0)
    # The other components settle ties, and are too light to do more.
    tie_break = (1 - strains.mean(axis=1)) / (10 * max(len(banks), 1) ** 2)
    score = (components.max(axis=1) - tie_break).astype(float)
    reasons = _reasons(indicators, members, values, percentiles, components)
    return pd.DataFrame(
        {
            "score": score,
            # Banks without capital take no place on the list: a few could fill it for years.
            "flagged": _on_watch(score.mask(no_capital), settings) | no_capital,
            "unscorable": pd.Series(NOTHING_TO_RANK, banks, object).where(~rankable, None),
            "reasons": pd.Series(reasons, banks, object),
            "caveats": pd.Series(carried_caveats(indicators, filed, values), banks, object),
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
    indicators: Mapping[str, Indicator],
    members: dict[str, list[str]],
    values: pd.DataFrame,
    percentiles: pd.DataFrame,
    components: pd.DataFrame,
) -> list[list[str]]:
    finite = values.where(values.abs() != math.inf)
    medians = {key: indicators[key].say(finite[key].median()) for key in values}
    counts = components.count().to_dict()

    def evidence(key: str, value: float) -> str:
        stated = f"its {indicators[key].phrase} is {indicators[key].say(value)}"
        return stated if math.isinf(value) else f"{stated} (sector median {medians[key]})"

    def of_bank(figures: Figures, risks: Figures, parts: Figures, places: Figures) -> list[str]:
        sentences: list[str] = []
        for component in _worst_first(parts, list(parts)):
            if sentences and parts[component] < WEAK:
                break
            named = _worst_first(risks, members[component])[:INDICATORS_NAMED]
            sentences.append(
                f"{_opening(Component(component), is_weakest=not sentences)}, "
                f"{_place(int(places[component]), counts[component])}: "
                f"{listed([evidence(key, figures[key]) for key in named])}."
            )
        return sentences

    places = components.rank(method="min", ascending=False)
    return list(map(of_bank, *map(records, (values, percentiles, components, places))))


def _opening(component: Component, *, is_weakest: bool) -> str:
    name = "The supervisor's own measure" if component is Component.OTHER else component.label
    if is_weakest:
        return f"{name} is its weakest component"
    return f"{name} {'are' if component is Component.EARNINGS else 'is'} also weak"


def _place(place: int, banks: int) -> str:
    worst = "worst" if place == 1 else f"{ordinal(place)} worst"
    return f"the {worst} of {banks:,} banks" if banks > 1 else "with no bank to compare"


def _worst_first(risks: Figures, keys: list[str]) -> list[str]:
    present = (key for key in keys if not math.isnan(risks[key]))
    return sorted(present, key=lambda key: -risks[key])
