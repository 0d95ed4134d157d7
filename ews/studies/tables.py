"""Tables and figures that more than one recipe gives."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from sklearn.metrics import roc_curve

from ews.domain.statistics import BinaryStatistics, DiscriminantStatistics, ErrorRates
from ews.language.recorded import recorded
from ews.studies.methods import FittedContest, Predictor
from ews.studies.results import (
    COUNT,
    MAGNITUDE,
    NUMBER,
    P_VALUE,
    SHARE,
    TEXT,
    Chart,
    Figure,
    Section,
    StudyTable,
)
from ews.studies.validation import Validation, model_errors

GROUP_MOMENTS = dict.fromkeys(["unsound_mean", "unsound_sd", "sound_mean", "sound_sd"], MAGNITUDE)
SIGNIFICANCE = {"chi_square": NUMBER, "df": COUNT, "p": P_VALUE}
COEFFICIENTS = {"variable": TEXT, "coefficient": MAGNITUDE, "standard_error": MAGNITUDE}
MAX_LINES = 5
LINK_TITLES = {"logit": recorded("Logit"), "probit": recorded("Probit")}


def pick(row: Mapping[str, object], keys: Iterable[str]) -> dict[str, object]:
    return {key: row[key] for key in keys}


def method_note(statistics: BinaryStatistics) -> str:
    if not statistics["firth"]:
        return recorded("Fitted by maximum likelihood.")
    if reason := statistics["firth_reason"]:
        return recorded("Fitted by Firth's penalised likelihood, because {reason}.", reason=reason)
    return recorded("Fitted by Firth's penalised likelihood.")


def mda_summary(statistics: DiscriminantStatistics) -> StudyTable:
    shown = dict.fromkeys(["eigenvalue", "canonical_correlation", "wilks_lambda"], NUMBER)
    shown |= SIGNIFICANCE
    centroids = {f"{group}_centroid": z for group, z in statistics["centroids"].items()}
    row = pick(statistics, shown) | centroids
    return StudyTable(
        "mda", recorded("Discriminant function"), [row], shown | dict.fromkeys(centroids, NUMBER)
    )


def likelihood_summary(link: str, statistics: BinaryStatistics) -> StudyTable:
    measures = ["minus_2_log_likelihood", "cox_snell_r2", "nagelkerke_r2", "mcfadden_r2"]
    shown = SIGNIFICANCE | dict.fromkeys(measures, NUMBER)
    row = pick(statistics, shown) | {"method": statistics["method"]}
    return StudyTable(
        link,
        recorded("{model}: fit", model=LINK_TITLES[link]),
        [row],
        shown,
        method_note(statistics),
    )


def class_accuracies(errors: ErrorRates) -> dict[str, float]:
    unsound = 1 - errors["missed"] / errors["unsound"]
    sound = 1 - errors["false_alarms"] / errors["sound"]
    return {"cases_right": unsound, "others_right": sound, "mean": (unsound + sound) / 2}


def accuracy_table(validation: Validation[FittedContest]) -> Iterator[Section]:
    training = validation.fitted.training
    refitted = validation.fitted.predict(training.inputs)
    rows = [
        {"model": title, "rows": sample} | class_accuracies(errors)
        for name, title in validation.titles.items()
        for sample, errors in (
            (recorded("training"), model_errors(refitted, training.unsound, name)),
            (recorded("held out"), validation.errors(name)),
        )
    ]
    shown = {"model": TEXT, "rows": TEXT, "cases_right": SHARE, "others_right": SHARE}
    yield StudyTable(
        "accuracies", recorded("Accuracy in each class"), rows, shown | {"mean": SHARE}
    )


def roc_figure(validation: Validation[Predictor]) -> Iterator[Section]:
    """The best few models' curves, each the mean of its folds'."""
    results = validation.results
    areas = {each["name"]: each["roc_auc"] for each in results if each["roc_auc"] is not None}
    ranked = sorted(areas, key=lambda name: -areas[name])
    grid = np.linspace(0, 1, 51)
    lines = {}
    for name in ranked[:MAX_LINES]:
        curves = []
        for unsound, risks in validation.rankings(name):
            false_alarms, caught, _ = roc_curve(unsound, risks)
            curves.append(np.interp(grid, false_alarms, caught))
        lines[validation.titles[name]] = [0, *grid], [0, *np.mean(curves, axis=0)]
    chart = Chart(
        "", recorded("Share of others flagged"), recorded("Share of cases flagged"), lines, y_high=1
    )
    yield Figure("roc", recorded("ROC curves on held-out rows"), [chart])
