"""The rules that a workspace is under: those that ship with ews, and its own."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Final, get_args

from ews.domain.condition import Condition, parse_condition
from ews.domain.formula import Formula
from ews.domain.indicator import Indicator
from ews.domain.vocabulary import AlertKind
from ews.errors import EwsError
from ews.language.recorded import did_you_mean
from ews.ratios.catalogue import indicator_catalogue
from ews.settings import Settings
from ews.settings.assessing import IndicatorSettings
from ews.settings.rules import Consequence, Grade, Limit
from ews.settings.section import Section

NATIONAL_RULEBOOKS: Final = {"US": "us"}
EARLY_WARNING: Final = "Early warning"
OWN_LIMIT: Final = "The supervisor's own limit"


class Rulebook(Section):
    """One shipped file. Its `measures` are indicators that only its rules use."""

    limits: list[Limit]
    measures: dict[str, IndicatorSettings]


@dataclass(frozen=True)
class Rule:
    """Of its `limits`, a filing is judged by the last that applies to it.

    A weekly or daily breach stands for a while, unless it goes `by_latest_filing`.
    """

    key: str
    title: str
    usual_severity: Consequence
    limits: list[Limit]
    by_latest_filing: bool = False

    @property
    def measures(self) -> list[Formula]:
        """All that any of its limits compares."""
        return _measures_in(each for limit in self.limits for each in limit.conditions)

    @property
    def limited_measures(self) -> list[Formula]:
        """Those that can breach it, and do not only say to whom it applies."""
        return _measures_in(each for limit in self.limits for each in limit.breaches)

    @property
    def limited_names(self) -> set[str]:
        return {name for measure in self.limited_measures for name in measure.names}

    def grades(self, limit: Limit) -> list[Grade]:
        """The gravest come first, so that a mild one never hides one that is written after it."""
        grades = limit.grades
        if limit.breached_when:
            severity = limit.severity or self.usual_severity
            named = (_named(each, limit.breached_when, severity) for each in grades)
            grades = [Grade(breached_when=limit.breached_when, severity=severity), *named]
        return sorted(grades, key=lambda each: -_level(each.severity))


def _measures_in(conditions: Iterable[Condition]) -> list[Formula]:
    found = (each.measure for condition in conditions for each in condition.comparisons)
    return list({str(measure): measure for measure in found}.values())


def _level(severity: Consequence) -> int:
    return get_args(Consequence).index(severity)


def _named(grade: Grade, breached_when: str, severity: Consequence) -> Grade:
    """Without a name, a buffer on the same figure would read as a breach of the limit itself."""
    own, limited = (
        {str(each.measure) for each in parse_condition(text).comparisons}
        for text in (grade.breached_when, breached_when)
    )
    is_buffer = own & limited and not grade.name and _level(grade.severity) < _level(severity)
    return grade.model_copy(update={"name": EARLY_WARNING}) if is_buffer else grade


def rulebooks_for(jurisdiction: str | None, settings: Settings) -> list[Rulebook]:
    national = NATIONAL_RULEBOOKS.get(settings.jurisdiction or jurisdiction or "", "basel")
    names = settings.rules.rulebooks
    return [_shipped(name) for name in ([national, "general"] if names is None else names)]


def indicators_of(
    rulebooks: list[Rulebook], usual: Mapping[str, Indicator]
) -> dict[str, Indicator]:
    """Return the usual indicators, with those that only these rulebooks use."""
    measures = {key: each for book in rulebooks for key, each in book.measures.items()}
    return {**indicator_catalogue(measures), **usual}


def rules_of(rulebooks: list[Rulebook], settings: Settings) -> list[Rule]:
    """The workspace's limits outrank the shipped ones."""
    shipped = [limit for rulebook in rulebooks for limit in rulebook.limits]
    own = sorted(settings.rules.limits, key=lambda each: each.precedence)
    by_rule: dict[str, list[Limit]] = {}
    for limit in (*shipped, *own):
        by_rule.setdefault(limit.rule, []).append(limit)
    for key in set(settings.rules.off) - by_rule.keys():
        raise EwsError(f"ews.toml: rules.off: there is no rule {key}.{did_you_mean(key, by_rule)}")
    known = [limit.rule for limit in shipped]
    return [
        _rule(key, limits, known)
        for key, limits in by_rule.items()
        if key not in settings.rules.off
    ]


def _rule(key: str, limits: list[Limit], shipped: list[str]) -> Rule:
    if key in list(AlertKind):
        raise EwsError(f"ews.toml: rules.limits: {key} is a kind of alert. Choose another name.")
    titles = [limit.title for limit in limits if limit.title]
    if not titles:
        raise EwsError(
            f"ews.toml: rules.limits: {key} is a new rule, so it needs a title."
            + did_you_mean(key, shipped)
        )
    return Rule(key, titles[-1], limits[0].severity or "critical", limits)


@cache
def _shipped(name: str) -> Rulebook:
    return Rulebook.from_toml(Path(__file__).with_name(f"{name}.toml"))
