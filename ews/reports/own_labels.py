"""The supervisor's own translations of indicators and rules, from ews.toml."""

from typing import TYPE_CHECKING

from ews.ratios.catalogue import indicator_catalogue

if TYPE_CHECKING:
    from ews.settings import Settings


def own_labels(settings: "Settings") -> dict[str, dict[str, str]]:
    """Return them by language, and then by the text that they take the place of."""
    catalogue = indicator_catalogue(settings.indicators)
    translated = [(catalogue[key].label, each.labels) for key, each in settings.indicators.items()]
    for limit in settings.rules.limits:
        translated += [(limit.title or "", limit.titles), (limit.citation or "", limit.citations)]
        translated += [(grade.name or "", grade.names) for grade in limit.grades]
    labels: dict[str, dict[str, str]] = {}
    for text, translations in translated:
        for language, translation in translations.items():
            labels.setdefault(language, {})[text] = translation
    return labels
