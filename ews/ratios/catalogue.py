"""Every indicator that a workspace has: the built-in ones and its own."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Final

from ews.errors import did_you_mean
from ews.filings.items import ITEMS
from ews.formula import parse_formula
from ews.ratios.indicator import Component, Indicator, ShownAs
from ews.ratios.predictors import PREDICTORS

if TYPE_CHECKING:
    from ews.settings.indicators import IndicatorSettings

CORE_RATIOS: Final = tuple(f"R{number}" for number in range(1, 16))


def _declared() -> list[Indicator]:
    declared = tomllib.loads(Path(__file__).with_name("indicators.toml").read_text("utf-8"))
    return [
        Indicator.from_json({"key": key, "shown_as": ShownAs.PERCENT, **fields})
        for key, fields in declared.items()
    ]


BUILT_IN: Final = {indicator.key: indicator for indicator in (*_declared(), *PREDICTORS)}


def indicator_catalogue(
    own: "Mapping[str, IndicatorSettings] | None" = None,
) -> dict[str, Indicator]:
    """Return them by component. One of the workspace's under a built-in key amends that one."""
    catalogue = dict(BUILT_IN)
    for key, declared in (own or {}).items():
        label = key.replace("_", " ")
        plain = Indicator(
            key, label[0].upper() + label[1:], "", shown_as=ShownAs.NUMBER, on_scorecard=True
        )
        stated = {"source": "ews.toml", **declared.model_dump(exclude_none=True)}
        catalogue[key] = replace(catalogue.get(key, plain), **stated)
    order = list(Component)
    return dict(sorted(catalogue.items(), key=lambda each: order.index(each[1].component)))


def unknown_inputs(indicators: Mapping[str, Indicator], filed: Iterable[str]) -> list[str]:
    """Return a sentence for each name in a formula that is no item and that no filing has."""
    known = {*ITEMS, *BUILT_IN, *indicators, *filed}
    return [
        f"The indicator {key} uses {name}, which no filing has.{did_you_mean(name, known)}"
        for key, indicator in indicators.items()
        for name in parse_formula(indicator.formula).names
        if name not in known and name.lower() not in known
    ]
