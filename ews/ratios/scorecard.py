"""The CAMEL scorecard: each component as one percentile among peers."""

from collections.abc import Mapping

import pandas as pd

from ews.ratios.indicator import Component, Indicator, Riskier
from ews.ratios.peers import percentiles_of


def component_members(indicators: Mapping[str, Indicator]) -> dict[str, list[str]]:
    """Return the scorecard indicators that make up each component.

    One with no direction counts only in a component that has nothing better.
    """
    members = {}
    for component in Component:
        own = [i for i in indicators.values() if i.on_scorecard and i.component == component]
        directed = [indicator for indicator in own if indicator.riskier != Riskier.EITHER]
        if own:
            members[component.value] = [indicator.key for indicator in directed or own]
    return members


def component_percentiles(
    percentiles: pd.DataFrame,
    indicators: Mapping[str, Indicator],
    negative_equity: pd.Series,
    groups: pd.Series,
    fewest_peers: int,
) -> pd.DataFrame:
    """Rank the mean of each component's percentiles, so that 0.9 is riskier than 90% of peers."""
    members = component_members(indicators)
    means = pd.DataFrame(
        {component: percentiles[keys].mean(axis=1) for component, keys in members.items()},
        percentiles.index,
    )
    components = percentiles_of(means, groups, fewest_peers)
    if Component.CAPITAL in components:
        components.loc[negative_equity, Component.CAPITAL.value] = 1.0
    return components
