"""Every indicator that a workspace has: the built-in ones and its own."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Final

from ews.domain.formula import parse_formula
from ews.domain.indicator import Component, Indicator, ShownAs
from ews.domain.items import ITEMS, SHOCK_INPUTS
from ews.domain.phrases import listed
from ews.domain.trouble import UnknownName
from ews.errors import EwsError, nearest

if TYPE_CHECKING:
    from ews.settings.assessing import IndicatorSettings
from ews.domain.built_in import BUILT_IN, LABELS_WHEN_READY

MAX_OWN_INDICATORS: Final = 200
TREND_SPANS: Final = (3, 12)
# The other columns that indicators are listed beside.
TAKEN_NAMES: Final = ("bank_id", "bank_name", "period", "peer_group", "notes")


def indicator_catalogue(
    own: "Mapping[str, IndicatorSettings] | None" = None, filed: Iterable[str] = ()
) -> dict[str, Indicator]:
    """Return them by component. One of the workspace's under a built-in key amends that one.

    `filed` names the figures that the sector's filings have.
    """
    if len(own or {}) > MAX_OWN_INDICATORS:
        raise EwsError(f"ews.toml: declare {MAX_OWN_INDICATORS} indicators at most.")
    catalogue = dict(BUILT_IN)
    for key in LABELS_WHEN_READY.keys() & filed:
        catalogue[key] = replace(catalogue[key], label=LABELS_WHEN_READY[key])
    for key, declared in (own or {}).items():
        stated = declared.model_dump(exclude_none=True, exclude={"labels"})
        catalogue[key] = replace(catalogue.get(key) or _plain(key), source="ews.toml", **stated)
    _refuse_circles(catalogue)
    order = list(Component)
    return dict(sorted(catalogue.items(), key=lambda each: order.index(each[1].component)))


def trends_of(catalogue: Mapping[str, Indicator], filed: Iterable[str]) -> dict[str, Indicator]:
    """Return the changes in the supervisor's own indicators, and in ratios that are filed ready.

    They are candidates for the models alone. Those computed from items have built-in trends.
    """
    ready = set(filed)
    trends = (
        Indicator(
            f"{key}_change_{months}",
            f"{months}-month change in {each.phrase}",
            f"{key} - ago({key}, {months})",
            each.component,
            each.riskier,
            each.shown_as,
            change_in=each.label,
            over_months=months,
        )
        for key, each in catalogue.items()
        if key not in BUILT_IN or (key in ready and each.riskier.sign)
        if not parse_formula(each.formula).looks_back
        for months in TREND_SPANS
    )
    return {each.key: each for each in trends if each.key not in catalogue}


def _plain(key: str) -> Indicator:
    if not key.isidentifier():
        raise EwsError(f"ews.toml: indicators.{key}: name it in letters, digits and _ only.")
    if key in ITEMS.keys() - SHOCK_INPUTS or key in TAKEN_NAMES:
        raise EwsError(f"ews.toml: indicators.{key}: that name is taken. Try {key}_ratio.")
    label = key[0].upper() + key[1:].replace("_", " ")
    return Indicator(key, label, key, shown_as=ShownAs.NUMBER, on_scorecard=True)


def _refuse_circles(catalogue: Mapping[str, Indicator]) -> None:
    uses = {key: set(parse_formula(each.formula).names) - {key} for key, each in catalogue.items()}
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        circle = listed(error.args[1][:-1])
        raise EwsError(f"ews.toml: the indicators {circle} are defined by each other.") from None


def unknown_inputs(indicators: Mapping[str, Indicator], filed: Iterable[str]) -> list[UnknownName]:
    """Find each name in a formula that is no item and that no filing has."""
    known = [*indicators, *filed]
    return [
        unknown
        for key, each in indicators.items()
        for unknown in unknown_names(key, parse_formula(each.formula).names, known, is_rule=False)
    ]


def unknown_names(
    key: str, names: Iterable[str], also_known: Iterable[str], *, is_rule: bool
) -> list[UnknownName]:
    known = {*ITEMS, *BUILT_IN, *also_known}
    return [
        UnknownName(key, is_rule, name, nearest(name, known))
        for name in names
        if name not in known and name.lower() not in known
    ]
