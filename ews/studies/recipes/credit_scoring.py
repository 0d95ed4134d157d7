"""A logit with robust errors against a feed-forward and a probabilistic neural network."""

from collections.abc import Iterator

import pandas as pd

from ews.language.recorded import recorded
from ews.models.classical.cutoffs import error_rates
from ews.models.estimators import family
from ews.models.estimators.classical import Logit
from ews.models.linear import LinearScore
from ews.studies import tables
from ews.studies.methods import Contest, Contestant, FittedContest, class_share
from ews.studies.results import MAGNITUDE, NUMBER, P_VALUE, TEXT, Chart, Figure, Section, StudyTable
from ews.studies.run import Recipe
from ews.studies.steps import Fill
from ews.studies.validation import Validation, expected_loss

COST_RATIOS = (1, 2, 3, 4, 5)


def marginal_effects(equation: LinearScore, inputs: pd.DataFrame) -> dict[str, float]:
    """The change in probability at the means: per unit, or for a dummy from 0 to 1."""
    means = inputs.mean().to_frame().T
    [probability] = equation.score(means)
    effects = {}
    for name, coefficient in equation.coefficients.items():
        if inputs[name].isin([0, 1]).all():
            without, having = (equation.score(means.assign(**{name: at}))[0] for at in (0, 1))
            effects[name] = having - without
        else:
            effects[name] = coefficient * probability * (1 - probability)
    return effects


def logit(validation: Validation[FittedContest]) -> Iterator[Section]:
    fitted = validation.fitted.models["logit"]
    effects = marginal_effects(fitted.equation_, validation.fitted.prepared)
    yield tables.likelihood_summary("logit", fitted.statistics_)
    yield StudyTable(
        "logit_coefficients",
        recorded("{model}: coefficients", model=tables.LINK_TITLES["logit"]),
        [
            row | {"marginal_effect": effects.get(row["variable"])}
            for row in sorted(fitted.statistics_["coefficients"], key=lambda row: row["p"] or 0)
        ],
        tables.COEFFICIENTS | {"z": NUMBER, "p": P_VALUE, "marginal_effect": MAGNITUDE},
        recorded(
            "Errors are Huber-White. Effects are on the probability of the bad outcome, at the"
            " means."
        ),
    )


def expected_losses(validation: Validation[FittedContest]) -> Iterator[Section]:
    def loss(name: str, cost: int, cutoff: float) -> float | None:
        flags = validation.predictions.risks[name] > cutoff
        return expected_loss(error_rates(flags, validation.unsound), cost)

    rules = {
        recorded("Cut-off 0.5, as published"): dict.fromkeys(COST_RATIOS, 0.5),
        recorded("Cut-off 1 / (1 + cost)"): {cost: 1 / (1 + cost) for cost in COST_RATIOS},
    }
    rows, charts = [], []
    for rule, cutoffs in rules.items():
        lines = {}
        for name, title in validation.titles.items():
            losses = {f"cost_{cost}": loss(name, cost, cutoff) for cost, cutoff in cutoffs.items()}
            rows.append({"model": title, "rule": rule} | losses)
            lines[title] = COST_RATIOS, list(losses.values())
        charts.append(
            Chart(
                rule, recorded("Cost of a miss, in false alarms"), recorded("Expected loss"), lines
            )
        )
    shown = dict.fromkeys(rows[0], NUMBER) | {"model": TEXT, "rule": TEXT}
    note = recorded("Loss per held-out row, where a miss costs 1 to 5 false alarms.")
    yield StudyTable("expected_loss", recorded("Expected loss"), rows, shown, note)
    yield Figure("cost_curves", recorded("Cost curves"), charts)


RECIPE = Recipe(
    "credit-scoring",
    recorded("Credit scoring"),
    "Limsombunchai, Gan and Lee (2005), An analysis of credit scoring for agricultural loans in "
    "Thailand",
    Contest(
        steps=[Fill()],
        models=[
            Contestant("logit", recorded("Logit"), Logit(robust=True)),
            Contestant("mlp", recorded("Feed-forward network"), family.FEED_FORWARD_NETWORK),
            Contestant("pnn", recorded("Probabilistic network"), family.PROBABILISTIC_NETWORK),
        ],
        max_rows=8_000,
        keep_share=True,
        cutoff=class_share,
    ),
    [tables.roc_figure, tables.accuracy_table, expected_losses, logit],
)
