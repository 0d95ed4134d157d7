"""Ranking by weakest component, for a sector whose history supports no fitted model."""

import math
from collections.abc import Mapping
from typing import Final, NamedTuple

import numpy as np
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


class _Ranking(NamedTuple):
    """`members` are the indicators of each component that counts. Frames are by bank_id."""

    members: dict[str, list[str]]
    percentiles: pd.DataFrame
    components: pd.DataFrame
    verdicts: pd.DataFrame


def rank_by_weakest_component(standing: Standing, settings: Settings) -> Scoring:
    """The score is a bank's worst component, as a percentile of the whole sector.

    Its peer group will not do: the weakest of a strong one need not be weak.
    """
    known, catalogue = _scorecard(standing), standing.ledger.indicators
    members, percentiles, components, verdicts = _rank(
        known, standing.insolvent, catalogue, settings
    )

    def accounts() -> dict[str, Account]:
        indicators = {key: catalogue[key] for key in percentiles}
        values, filed = known[list(indicators)], standing.values.reindex(columns=list(indicators))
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
                standing.banks,
                values.notna().any(axis=1),
                thin,
                new_gaps,
                reasons,
                carried,
                strict=True,
            )
        }

    return Scoring(verdicts, accounts)


def rank_in_turn(changed: Standing, sector: Standing, turns: pd.Series) -> Scoring:
    """Rank some banks on changed figures, while the rest of the `sector` stays as it is.

    `turns` numbers the banks. Those with one number change at the same time. No reasons are given.
    """
    known, catalogue = _scorecard(sector), sector.ledger.indicators
    new = _scorecard(changed).reindex(sector.banks, columns=known.columns).to_numpy()
    new_insolvent = changed.insolvent.reindex(sector.banks, fill_value=False)
    ranked = []
    for banks in changed.banks.groupby(turns[changed.banks]).values():
        has_turn = sector.banks.isin(banks)
        values = pd.DataFrame(np.where(has_turn[:, None], new, known), known.index, known.columns)
        insolvent = sector.insolvent.mask(has_turn, new_insolvent)
        ranked.append(_rank(values, insolvent, catalogue, sector.settings).verdicts[has_turn])
    verdicts = pd.concat(ranked).reindex(changed.banks)
    accounts = {
        bank_id: Account(unscorable=NothingToRank() if has_none else None)
        for bank_id, has_none in verdicts["score"].isna().items()
    }
    return Scoring(verdicts, accounts.copy)


def _scorecard(standing: Standing) -> pd.DataFrame:
    indicators = standing.ledger.indicators
    return standing.last_known(key for key, each in indicators.items() if each.on_scorecard)


def _rank(
    known: pd.DataFrame,
    insolvent: pd.Series,
    catalogue: Mapping[str, Indicator],
    settings: Settings,
) -> _Ranking:
    members = _ranked_members({key: catalogue[key] for key in known.dropna(axis=1, how="all")})
    indicators = {key: catalogue[key] for keys in members.values() for key in keys}
    values, sector = known[list(indicators)], pd.Series(WHOLE_SECTOR, known.index)
    percentiles = risk_percentiles(values, indicators, sector, fewest_peers=0)
    no_capital = (values.reindex(columns=CAPITAL_RATIOS) < 0).any(axis=1)
    no_capital |= insolvent & values.notna().any(axis=1)
    strains = component_strains(percentiles, indicators, no_capital.to_numpy())
    components = component_percentiles(strains, sector, fewest_peers=0)
    # The other components settle ties, and are too light to do more.
    tie_break = (1 - strains.mean(axis=1)) / (10 * max(len(known), 1) ** 2)
    score = (components.max(axis=1) - tie_break).astype(float)
    # Banks without capital take no place on the list: a few could fill it for years.
    flagged = _on_watch(score.mask(no_capital), settings) | no_capital
    verdicts = pd.DataFrame({"score": score, "flagged": flagged})
    return _Ranking(members, percentiles, components, verdicts)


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
