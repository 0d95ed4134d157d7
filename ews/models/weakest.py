"""Ranking by weakest component, for a sector whose history supports no fitted model."""

import math
from collections.abc import Mapping
from typing import Final

import pandas as pd

from ews.domain.indicator import Component, Indicator, Riskier
from ews.domain.peer_groups import WHOLE_SECTOR
from ews.domain.reasons import AgainstMedian, CarriedInputs, NothingToRank, Reason, WeakComponent
from ews.domain.scores import Figures
from ews.models.accounts import Account, Scoring, rows_of, terms_where, too_thin
from ews.ratios.components import (
    RANKED,
    component_members,
    component_percentiles,
    component_strains,
)
from ews.ratios.peers import risk_percentiles
from ews.ratios.standing import Standing
from ews.settings import Settings

CAPITAL_RATIOS: Final = ["R2", "R3", "leverage_ratio"]
# A second or third component is given as a reason from this percentile on.
WEAK: Final = 0.75
INDICATORS_NAMED: Final = 2


def rank_by_weakest_component(standing: Standing, settings: Settings) -> Scoring:
    """The score is a bank's worst component, as a percentile of the whole sector.

    Its peer group will not do: the weakest of a strong one need not be weak.
    """
    banks, catalogue = standing.banks, standing.ledger.indicators
    known = standing.last_known(key for key, each in catalogue.items() if each.on_scorecard)
    members = _ranked_members({key: catalogue[key] for key in known.dropna(axis=1, how="all")})
    indicators = {key: catalogue[key] for keys in members.values() for key in keys}
    values, filed = known[list(indicators)], standing.values.reindex(columns=list(indicators))
    rankable = values.notna().any(axis=1)
    sector = pd.Series(WHOLE_SECTOR, banks)
    percentiles = risk_percentiles(values, indicators, sector, fewest_peers=0)
    no_capital = (standing.insolvent & rankable) | (values.reindex(columns=CAPITAL_RATIOS) < 0).any(
        axis=1
    )
    strains = component_strains(percentiles, indicators, no_capital.to_numpy())
    components = component_percentiles(strains, sector, fewest_peers=0)
    # The other components settle ties, and are too light to do more.
    tie_break = (1 - strains.mean(axis=1)) / (10 * max(len(banks), 1) ** 2)
    score = (components.max(axis=1) - tie_break).astype(float)
    # Banks without capital take no place on the list: a few could fill it for years.
    flagged = _on_watch(score.mask(no_capital), settings) | no_capital

    def accounts() -> dict[str, Account]:
        reasons = _reasons(indicators, members, values, percentiles, components)
        carried = terms_where(values.notna() & (values != filed), indicators)
        thin = too_thin(filed.notna().any(axis=1).to_numpy()).tolist()
        new_gaps = standing.gaps.are_new(indicators).tolist()
        return {
            bank_id: Account(
                own,
                too_thin=NothingToRank() if is_thin else None,
                has_new_gaps=has_new_gaps,
                caveats=(CarriedInputs(older),) if older else (),
            )
            if is_rankable
            else Account(unscorable=NothingToRank())
            for bank_id, is_rankable, is_thin, has_new_gaps, own, older in zip(
                banks, rankable, thin, new_gaps, reasons, carried, strict=True
            )
        }

    return Scoring(pd.DataFrame({"score": score, "flagged": flagged}), accounts)


def _on_watch(score: pd.Series, settings: Settings) -> pd.Series:
    """Banks that tie for the last place are all on the list, unless they are just the ordinary."""
    size = settings.peers.watch_list_size or math.ceil(score.count() * settings.peers.watch_share)
    inside = score.rank(method="max", ascending=False) <= size
    tied = score.rank(method="min", ascending=False) <= size
    return inside | (tied & (score > score.median()))


def _ranked_members(indicators: Mapping[str, Indicator]) -> dict[str, list[str]]:
    """Indicators of no component count if they have a direction, or are all that there is."""
    members = component_members(indicators)
    ranked = {
        component: keys
        for component, keys in members.items()
        if component in RANKED
        or (component == Component.OTHER and indicators[keys[0]].riskier != Riskier.EITHER)
    }
    return ranked or members


def _reasons(
    indicators: Mapping[str, Indicator],
    members: dict[str, list[str]],
    values: pd.DataFrame,
    percentiles: pd.DataFrame,
    components: pd.DataFrame,
) -> list[tuple[Reason, ...]]:
    medians = values.where(values.abs() != math.inf).median().to_dict()
    counts = components.count().to_dict()

    def of_bank(
        figures: Figures, risks: Figures, parts: Figures, places: Figures
    ) -> tuple[Reason, ...]:
        weak: list[Reason] = []
        for name in _worst_first(parts, list(parts)):
            if weak and parts[name] < WEAK:
                break
            named = _worst_first(risks, members[name])[:INDICATORS_NAMED]
            evidence = (
                AgainstMedian(indicators[key].term, figures[key], medians[key]) for key in named
            )
            place, banks = int(places[name]), counts[name]
            weak.append(WeakComponent(Component(name), not weak, place, banks, tuple(evidence)))
        return tuple(weak)

    places = components.rank(method="min", ascending=False)
    return list(map(of_bank, *map(rows_of, (values, percentiles, components, places))))


def _worst_first(risks: Figures, keys: list[str]) -> list[str]:
    present = (key for key in keys if not math.isnan(risks[key]))
    return sorted(present, key=lambda key: -risks[key])
