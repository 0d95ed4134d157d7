"""Simple and complex cost-sensitive trees against discriminant analysis, over a range of costs."""

from collections.abc import Iterator

import pandas as pd
from sklearn.base import clone

from ews.language import later
from ews.language.recorded import digits, percentage, recorded, recorded_n
from ews.models.estimators.classical import Discriminant
from ews.models.estimators.trees import CostSensitiveTree
from ews.studies import tables
from ews.studies.methods import Contest, Contestant, FittedContest
from ews.studies.results import NUMBER, SHARE, TEXT, Chart, Figure, Section, StudyTable
from ews.studies.run import Recipe
from ews.studies.steps import Fill, GapMarks
from ews.studies.validation import Validation, expected_loss, model_errors

PRIOR = 0.02
COSTS = (1, 10, 20, 30, 40, 50, 60, 70)
# With that prior, this cost weighs the two error rates almost equally.
LISTED_COST = 50

TREES = {
    "rpa": (recorded("Recursive partitioning"), CostSensitiveTree("gini")),
    "cart": ("CART", CostSensitiveTree("entropy")),
    "entropy": (
        recorded("Entropy tree in See5's place"),
        CostSensitiveTree("entropy", weighted_splits=False),
    ),
}
# Each size's tree settings, and the most variables that its discriminant function may have.
SIZES = {
    "simple": ({"pruned": True, "max_leaves": 10}, 4),
    "complex": ({"pruned": False, "max_leaves": 24}, 10),
}
TITLES = {"simple": later("{model}, simple"), "complex": later("{model}, complex")}


def _models() -> Iterator[Contestant]:
    for size, (settings, variables) in SIZES.items():
        methods = {
            name: (title, clone(tree).set_params(**settings))
            for name, (title, tree) in TREES.items()
        }
        methods["mda"] = "MDA", Discriminant(stepwise=True, max_variables=variables)
        for name, (title, estimator) in methods.items():
            for cost in COSTS:
                yield Contestant(
                    _at_cost(f"{name}_{size}", cost),
                    recorded(TITLES[size], model=title) if cost == LISTED_COST else None,
                    clone(estimator).set_params(prior=PRIOR, cost=cost),
                )


def _at_cost(name: str, cost: int) -> str:
    return name if cost == LISTED_COST else f"{name} at {cost}"


def risks(validation: Validation[FittedContest]) -> Iterator[Section]:
    training = validation.fitted.training
    samples = {
        ("held_out_risk", recorded("Held-out risk")): (validation.predictions, validation.unsound),
        ("resubstitution_risk", recorded("Resubstitution risk")): (
            validation.fitted.predict(training.inputs),
            training.unsound,
        ),
    }
    note = recorded(
        "{prior} × cost × Type I error + {rest} × Type II error. Lower is better.",
        prior=digits(str(PRIOR)),
        rest=digits(str(1 - PRIOR)),
    )
    simple = [title for name, title in validation.titles.items() if name.endswith("_simple")]
    charts = []
    for (key, heading), sample in samples.items():
        by_model = {
            title: [
                expected_loss(model_errors(*sample, _at_cost(name, cost)), cost, PRIOR)
                for cost in COSTS
            ]
            for name, title in validation.titles.items()
        }
        columns = [f"cost_{cost}" for cost in COSTS]
        rows = [
            {"model": title} | dict(zip(columns, values, strict=True))
            for title, values in by_model.items()
        ]
        shown = {"model": TEXT} | dict.fromkeys(columns, NUMBER)
        yield StudyTable(key, heading, rows, shown, note)
        lines = {title: (COSTS, by_model[title]) for title in simple}
        charts.append(Chart(heading, recorded("Cost of a miss, in false alarms"), "", lines))
    yield Figure("cost_curves", recorded("Cost curves of the simple models"), charts)


def importances(validation: Validation[FittedContest]) -> Iterator[Section]:
    models = validation.fitted.models
    shares = pd.DataFrame(
        {name: models[f"{name}_simple"].feature_importances_ for name in TREES},
        index=validation.fitted.prepared.columns.rename("variable"),
    )
    totals = shares.sum(axis=1).sort_values(ascending=False, kind="stable")
    yield StudyTable(
        "importances",
        recorded("Importance in the simple trees"),
        shares.loc[totals.index[totals > 0]].reset_index().to_dict("records"),
        {"variable": TEXT} | dict.fromkeys(TREES, SHARE),
        recorded(
            "Each variable's share of the impurity removed, at a cost of {cost}.", cost=LISTED_COST
        ),
    )


def picture(validation: Validation[FittedContest]) -> Iterator[Section]:
    note = recorded_n(
        "Fitted with a prior of {prior}, and a miss costing {count} false alarm.",
        "Fitted with a prior of {prior}, and a miss costing {count} false alarms.",
        LISTED_COST,
        prior=percentage(PRIOR),
    )
    tree = validation.fitted.models["cart_simple"].describe()
    yield Figure("tree", recorded("The simple CART tree"), tree=tree, note=note)


RECIPE = Recipe(
    "trees",
    recorded("Cost-sensitive decision trees"),
    "Gepp, Kumar and Bhattacharya, Business failure prediction using decision trees",
    Contest(steps=[GapMarks(), Fill(clipped_share=0)], models=list(_models()), max_rows=1_200),
    [tables.roc_figure, picture, risks, importances],
)
