"""Tables and figures that more than one recipe gives."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.metrics import roc_curve

from ews.studies.results import (
    COUNT,
    FIGURE,
    NUMBER,
    P_VALUE,
    SHARE,
    TEXT,
    Curves,
    Figure,
    Section,
    Table,
)
from ews.studies.validation import Evidence, model_errors

GROUP_MOMENTS = dict.fromkeys(["unsound_mean", "unsound_sd", "sound_mean", "sound_sd"], FIGURE)
SIGNIFICANCE = {"chi_square": NUMBER, "df": COUNT, "p": P_VALUE}
COEFFICIENTS = {"variable": TEXT, "coefficient": FIGURE, "standard_error": FIGURE}
MAX_LINES = 5


def pick(row: Mapping[str, Any], keys: Mapping[str, str]) -> dict[str, Any]:
    return {key: row[key] for key in keys}


def method_note(statistics: Mapping[str, Any]) -> str:
    reason = statistics["firth_reason"]
    return f"Fitted by {statistics['method']}{f', because {reason}' if reason else ''}."


def mda_summary(statistics: Mapping[str, Any]) -> Table:
    shown = dict.fromkeys(["eigenvalue", "canonical_correlation", "wilks_lambda"], NUMBER)
    shown |= SIGNIFICANCE
    centroids = {f"{group}_centroid": z for group, z in statistics["centroids"].items()}
    row = pick(statistics, shown) | centroids
    return Table("mda", "Discriminant function", [row], shown | dict.fromkeys(centroids, NUMBER))


def likelihood_summary(link: str, statistics: Mapping[str, Any]) -> Table:
    measures = ["minus_2_log_likelihood", "cox_snell_r2", "nagelkerke_r2", "mcfadden_r2"]
    shown = SIGNIFICANCE | dict.fromkeys(measures, NUMBER)
    row = pick(statistics, shown) | {"method": statistics["method"]}
    return Table(link, f"{link.capitalize()}: fit", [row], shown, method_note(statistics))


def class_accuracies(errors: Mapping[str, Any]) -> dict[str, float]:
    unsound, sound = 1 - errors["type_i_error"], 1 - errors["type_ii_error"]
    return {"cases_right": unsound, "others_right": sound, "mean": (unsound + sound) / 2}


def accuracy_table(evidence: Evidence) -> Iterator[Section]:
    training = evidence.fitted.training
    refitted = evidence.fitted.predict(training.inputs)
    rows = [
        {"model": title, "rows": sample} | class_accuracies(errors)
        for name, title in evidence.titles.items()
        for sample, errors in (
            ("training", model_errors(refitted, training.unsound, name)),
            ("held out", evidence.errors(name)),
        )
    ]
    shown = {"model": TEXT, "rows": TEXT, "cases_right": SHARE, "others_right": SHARE}
    yield Table("accuracies", "Accuracy in each class", rows, shown | {"mean": SHARE})


def roc_figure(evidence: Evidence) -> Iterator[Section]:
    """The best few models' curves, each the mean of its folds'."""
    areas = {name: evidence.summary(name)["roc_auc"] for name in evidence.titles}
    ranked = sorted((name for name in areas if areas[name] is not None), key=lambda n: -areas[n])
    grid = np.linspace(0, 1, 51)
    lines = {}
    for name in ranked[:MAX_LINES]:
        curves = []
        for unsound, risks in evidence.rankings(name):
            false_alarms, caught, _ = roc_curve(unsound, risks)
            curves.append(np.interp(grid, false_alarms, caught))
        lines[evidence.titles[name]] = [0, *grid], [0, *np.mean(curves, axis=0)]
    chart = Curves("", "Share of others flagged", "Share of cases flagged", lines, y_high=1)
    yield Figure("roc", "ROC curves on held-out rows", [chart])
