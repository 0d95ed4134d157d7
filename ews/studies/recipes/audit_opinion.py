"""Screened inputs; discriminant analysis, logit, nearest neighbours and UTADIS."""

from collections.abc import Iterator

import numpy as np

from ews.language.recorded import percentage, recorded, remarked
from ews.models.estimators import family
from ews.models.estimators.classical import Discriminant, Logit
from ews.models.estimators.utadis import Utadis
from ews.studies import tables
from ews.studies.methods import Contest, Contestant, FittedContest, least_errors
from ews.studies.results import (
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
from ews.studies.run import Recipe
from ews.studies.steps import Fill, KruskalWallisScreen
from ews.studies.validation import Validation

CURVES_DRAWN = 9


def screening(validation: Validation[FittedContest]) -> Iterator[Section]:
    yield StudyTable(
        "screening",
        recorded("Kruskal-Wallis screening"),
        validation.fitted.steps[-1].table_,
        {"variable": TEXT} | tables.GROUP_MOMENTS | {"rank_p": P_VALUE, "decision": TEXT},
        recorded("Means and deviations are of the training rows, after filling and clipping."),
    )


def variables(validation: Validation[FittedContest]) -> Iterator[Section]:
    models = validation.fitted.models
    logit, mda = (
        {row["variable"]: row for row in models[name].statistics_["coefficients"]}
        for name in ("logit", "mda")
    )
    rows = [
        {
            "variable": name,
            "logit_coefficient": logit.get(name, {}).get("coefficient"),
            "wald": logit.get(name, {}).get("wald"),
            "p": logit.get(name, {}).get("p"),
            "mda_standardised": mda.get(name, {}).get("standardised"),
            "utadis_weight": weight,
        }
        for name, weight in zip(validation.fitted.prepared, models["utadis"].weights_, strict=True)
    ]
    shown = dict(zip(rows[0], [TEXT, MAGNITUDE, NUMBER, P_VALUE, NUMBER, SHARE], strict=True))
    note = recorded("The logit is of the bad outcome, whereas a high discriminant score is sound.")
    yield StudyTable(
        "variables", recorded("What each model makes of the variables"), rows, shown, note
    )
    yield tables.likelihood_summary("logit", models["logit"].statistics_)
    yield tables.mda_summary(models["mda"].statistics_)


def utility_curves(validation: Validation[FittedContest]) -> Iterator[Section]:
    utadis, names = validation.fitted.models["utadis"], validation.fitted.prepared.columns
    charts = [
        Chart(
            remarked(names[at], percentage(utadis.weights_[at])),
            "",
            "",
            {"": (utadis.breakpoints_[at].tolist(), utadis.utilities_[at].tolist())},
            y_high=utadis.weights_.max(),
        )
        for at in np.argsort(-utadis.weights_)[:CURVES_DRAWN]
        if utadis.weights_[at] > 0
    ]
    note = recorded("The lower a row's utilities sum, the riskier it is. The best sum is 1.")
    yield Figure(
        "utilities", recorded("UTADIS: utility of the weightiest criteria"), charts, note=note
    )


RECIPE = Recipe(
    "audit-opinion",
    recorded("Qualified audit opinions"),
    "Gaganis, Pasiouras, Tanna and Zopounidis (2008), Binary choice models for external auditors' "
    "decisions in Asian banks",
    Contest(
        steps=[Fill(), KruskalWallisScreen(max_correlation=0.75)],
        models=[
            Contestant("mda", recorded("Discriminant analysis"), Discriminant()),
            Contestant("logit", recorded("Logit"), Logit()),
            Contestant("knn", recorded("k-nearest neighbours"), family.NEAREST_NEIGHBOURS),
            Contestant("utadis", "UTADIS", Utadis()),
        ],
        max_rows=3_000,
        cutoff=least_errors,
    ),
    [tables.roc_figure, tables.accuracy_table, screening, variables, utility_curves],
)
