"""Penalised logit and an RBF support vector machine, each under three kinds of resampling."""

from collections.abc import Iterator

import pandas as pd
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.impute import KNNImputer
from sklearn.preprocessing import StandardScaler

from ews.language.recorded import joined, recorded
from ews.models.estimators import family
from ews.studies import tables
from ews.studies.methods import Contest, Contestant, FittedContest
from ews.studies.results import NUMBER, SHARE, TEXT, Section, StudyTable
from ews.studies.run import Recipe
from ews.studies.steps import Fill, RecursiveElimination
from ews.studies.validation import Validation, expected_loss, model_errors

MISS_COST = 3
CLASSIFIERS = {
    "logit": (recorded("Penalised logit"), family.PENALISED_LOGIT[-1]),
    "svm": ("RBF SVM", family.SVM[-1]),
}
SAMPLERS = {
    "down": (recorded("down-sampled"), RandomUnderSampler()),
    "up": (recorded("up-sampled"), RandomOverSampler()),
    "rose": ("ROSE", RandomOverSampler(shrinkage=1)),
}


def error_costs(validation: Validation[FittedContest]) -> Iterator[Section]:
    rows = []
    for name, title in validation.titles.items():
        by_fold = (model_errors(f.predictions, f.held_out.unsound, name) for f in validation.folds)
        costs = pd.Series([expected_loss(errors, MISS_COST) for errors in by_fold], dtype=float)
        rows.append({"model": title, **costs.dropna().agg(["mean", "min", "median", "max"])})
    yield StudyTable(
        "error_costs",
        recorded("Relative error cost over the folds"),
        rows,
        dict.fromkeys(rows[0], NUMBER) | {"model": TEXT},
        recorded("({cost} × misses + false alarms) / rows. Lower is better.", cost=MISS_COST),
    )


def features(validation: Validation[FittedContest]) -> Iterator[Section]:
    kept = pd.Series([name for fold in validation.folds for name in fold.fitted.prepared])
    shares = kept.value_counts() / len(validation.folds)
    slopes = validation.fitted.models["logit_down"][-1].coef_[0]
    rows = [
        {"variable": name, "coefficient": slope, "folds_keeping_it": shares.get(name, 0.0)}
        for name, slope in zip(validation.fitted.prepared, slopes, strict=True)
    ]
    yield StudyTable(
        "features",
        recorded("Features left by recursive elimination"),
        sorted(rows, key=lambda row: -abs(row["coefficient"])),
        {"variable": TEXT, "coefficient": NUMBER, "folds_keeping_it": SHARE},
        recorded("Coefficients are the down-sampled logit's, per standard deviation."),
    )


RECIPE = Recipe(
    "irregularities",
    recorded("Irregularities in financial statements"),
    "Vương Ngọc Quỳnh and Đặng Thị Huyền Hương (2021), FTU Working Paper Series 2(3)",
    Contest(
        steps=[
            Fill(keep_gaps=True),
            StandardScaler().set_output(transform="pandas"),
            KNNImputer().set_output(transform="pandas"),
            RecursiveElimination(),
        ],
        models=[
            Contestant(
                f"{name}_{sampling}", joined([title, how], ", "), make_pipeline(sampler, classifier)
            )
            for name, (title, classifier) in CLASSIFIERS.items()
            for sampling, (how, sampler) in SAMPLERS.items()
        ],
        max_rows=1_200,
    ),
    [tables.roc_figure, error_costs, features],
    folds=10,
    repeats=2,
    reads_statements=True,
)
