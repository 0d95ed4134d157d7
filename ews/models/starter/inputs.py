"""The starter's inputs, in the forms that mean the same in any country.

Most of what it reads is a bank's place among the sector's banks, since levels differ too much
between countries. A few levels do carry over: equity of 2% of assets is thin anywhere.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.built_in import BUILT_IN
from ews.domain.indicator import Component, Indicator
from ews.models.linear import Floats
from ews.models.model import LEAST_COVERAGE
from ews.models.ranker import ramps
from ews.ratios.components import RANKED, component_members

# Each input, with the levels from safe to risky at which it counts whatever its place.
LEVELS: Final[Mapping[str, tuple[float, ...]]] = {
    "R1": (0.3, 0.16, 0.12, 0.08, 0.05, 0.02),
    "forward_capital": (0.3, 0.16, 0.12, 0.08, 0.05, 0.0),
    "capital_growth": (),
    "capital_stability": (),
    "R2": (0.16, 0.12, 0.08),
    "R3": (),
    "stressed_capital": (),
    "R6": (0.03, 0.08, 0.2),
    "texas_ratio": (0.2, 0.5, 1.0, 2.0),
    "bad_assets_change": (),
    "allowance_to_loans": (),
    "allowance_to_equity": (),
    "R9": (),
    "latest_return": (),
    "return_on_average_equity": (0.0, -0.1, -0.3),
    "R10": (0.0, -0.1, -0.3),
    "z_score": (),
    "liquid_assets_ratio": (),
    "cost_of_funds": (),
}
# Each of these is an input only in a sector that lacks the one beside it.
IN_PLACE_OF: Final = {
    # A bank could look safer by providing too little.
    "allowance_to_loans": "R6",
    "allowance_to_equity": "R6",
    "R10": "return_on_average_equity",
}
# The ranker's curves bend at these places, where 1 is the riskiest.
PLACES: Final = np.array([0.0, 0.4, 0.7, 0.9, 1.0])
# The equations read an input between these two places, and clip it there.
CLIPPED_AT: Final = np.array([0.5, 0.95])


def candidates(indicators: Mapping[str, Indicator]) -> list[str]:
    """The indicators that could be inputs, if the banks have them."""
    return [
        key
        for key, each in indicators.items()
        if each.riskier.sign and (each.on_scorecard or is_known(each))
    ]


def inputs_among(values: pd.DataFrame, indicators: Mapping[str, Indicator]) -> list[str]:
    """Pick those that the starter knows, the supervisor's own, and all that tell of liquidity.

    Other built-in ones would only repeat these, so they stand in where a component has none.
    """
    varies = values.where(np.isfinite(values)).nunique() > 1
    given = values.columns[varies & (values.notna().mean() >= LEAST_COVERAGE)]
    usable = {key: indicators[key] for key in given if IN_PLACE_OF.get(key) not in given}
    known = [key for key, each in usable.items() if is_known(each)]
    spoken_for = {usable[key].component for key in known} - {Component.LIQUIDITY}
    others = [
        key
        for component, keys in component_members(usable).items()
        for key in keys
        if key not in BUILT_IN or (component in RANKED and component not in spoken_for)
    ]
    return [key for key in usable if key in known or key in others]


def is_known(indicator: Indicator) -> bool:
    """A workspace may put another formula under a built-in key, but not another direction."""
    return indicator.key in LEVELS and indicator.riskier == BUILT_IN[indicator.key].riskier


class Spread:
    """How one indicator lies among a sector's banks. `sign` is +1 where higher is riskier."""

    def __init__(self, values: Floats, sign: int) -> None:
        self.sign = sign
        self._risks = sign * values[np.isfinite(values)]
        self._distinct, counts = np.unique(self._risks, return_counts=True)
        # Banks that tie share the middle of their places. Worst cases stand beyond them all.
        self._places = (counts.cumsum() - counts / 2) / np.count_nonzero(~np.isnan(values))

    @property
    def varies(self) -> bool:
        return len(self._distinct) > 1

    @cached_property
    def median(self) -> float:
        return self.sign * float(np.median(self._risks))

    def at(self, places: Floats) -> Floats:
        return self.sign * np.quantile(self._risks, places, method="hazen")

    def places_of(self, values: Floats) -> Floats:
        places = np.interp(self.sign * values, self._distinct, self._places)
        return np.where(np.isinf(values), 1.0, places)

    @cached_property
    def bounds(self) -> Floats:
        """The safe and the risky end of what the equations read. Most banks may tie at one."""
        safe, risky = self.at(CLIPPED_AT)
        return np.array([safe, risky]) if safe != risky else self.at(np.array([0.0, 1.0]))

    def ranker_terms(self, values: Floats, levels: tuple[float, ...]) -> Floats:
        """One row for each stretch of places and then of levels, which climbs from 0 to 1."""
        by_level = ramps(self._as_numbers(values), np.array(levels))
        return np.vstack([ramps(self.places_of(values), PLACES), by_level])

    def equation_term(self, values: Floats) -> Floats:
        return ramps(self._as_numbers(values), self.bounds)

    def _as_numbers(self, values: Floats) -> Floats:
        return np.where(np.isinf(values), self.sign * np.inf, values)
