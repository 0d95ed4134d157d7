"""The main models on a matched sample: stepwise MDA, logit and probit, and the integrated rule."""

from collections.abc import Iterator

from ews.domain.statistics import METHODS, Link
from ews.language.recorded import recorded
from ews.models.classical.cutoffs import errors_by_year
from ews.studies import tables
from ews.studies.methods import FittedPaper, PaperPipeline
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
    Style,
)
from ews.studies.run import Recipe
from ews.studies.validation import Validation

STEP = {"step": COUNT, "variable": TEXT, "action": TEXT, "statistic": NUMBER}
ERRORS = {"type_i_error": SHARE, "type_ii_error": SHARE}


def screening(validation: Validation[FittedPaper]) -> Iterator[Section]:
    tests = {"wilks_lambda": NUMBER} | dict.fromkeys(["variance_p", "t_p", "rank_p"], P_VALUE)
    yield StudyTable(
        "screening",
        recorded("Each variable alone"),
        sorted(
            validation.fitted.paper.statistics["screening"],
            key=lambda row: row["wilks_lambda"] or 1,
        ),
        {"variable": TEXT} | tables.GROUP_MOMENTS | tests,
        recorded(
            "The t test is Welch's where the variances differ. The rank test is Mann-Whitney's."
        ),
    )


def discriminant(validation: Validation[FittedPaper]) -> Iterator[Section]:
    mda = validation.fitted.paper.statistics["mda"]
    steps = STEP | {"wilks_lambda": NUMBER, "f": NUMBER, "p": P_VALUE}
    yield StudyTable("mda_steps", recorded("Discriminant analysis: steps"), mda["steps"], steps)
    yield tables.mda_summary(mda)
    constant = {"variable": "Constant", "coefficient": mda["intercept"], "standardised": None}
    yield StudyTable(
        "mda_coefficients",
        recorded("Discriminant analysis: coefficients"),
        [*mda["coefficients"], constant],
        {"variable": TEXT, "coefficient": MAGNITUDE, "standardised": NUMBER},
        recorded("A high Z is sound."),
    )
    structure = {"variable": TEXT, "correlation": NUMBER, "in_model": TEXT}
    yield StudyTable("structure_matrix", recorded("Structure matrix"), mda["structure"], structure)


def logit_and_probit(validation: Validation[FittedPaper]) -> Iterator[Section]:
    tests: dict[Link, dict[str, Style]] = {
        "logit": {"wald": NUMBER, "p": P_VALUE, "odds_ratio": MAGNITUDE},
        "probit": {"z": NUMBER, "p": P_VALUE},
    }
    for link, shown in tests.items():
        fit, title = validation.fitted.paper.statistics[link], tables.LINK_TITLES[link]
        yield StudyTable(
            f"{link}_steps",
            recorded("{model}: steps", model=title),
            fit["steps"],
            STEP | tables.SIGNIFICANCE,
        )
        yield tables.likelihood_summary(link, fit)
        columns = tables.COEFFICIENTS | shown
        yield StudyTable(
            f"{link}_coefficients",
            recorded("{model}: coefficients", model=title),
            fit["coefficients"],
            columns,
        )


def cutoffs(validation: Validation[FittedPaper]) -> Iterator[Section]:
    statistics = validation.fitted.paper.statistics
    chosen = {validation.titles[kind]: statistics[kind]["cutoff"] for kind in METHODS}
    shown = {"percentile": COUNT, "cutoff": MAGNITUDE} | ERRORS
    rows = [{"model": title} | tables.pick(choice, shown) for title, choice in chosen.items()]
    yield StudyTable(
        "cutoffs", recorded("Cut-offs, on the matched sample"), rows, {"model": TEXT} | shown
    )
    lines = {
        title: (
            [at["percentile"] for at in choice["curve"]],
            [at["cost"] for at in choice["curve"]],
        )
        for title, choice in chosen.items()
    }
    chart = Chart("", recorded("Percentile of risk"), recorded("Type I plus Type II error"), lines)
    yield Figure("cutoff_curves", recorded("Choosing the cut-offs"), [chart])


def errors_each_year(validation: Validation[FittedPaper]) -> Iterator[Section]:
    years = validation.folds[0].held_out.about.get("year")
    if years is None:
        return
    rows = [
        {"model": title} | row
        for name, title in validation.titles.items()
        for row in errors_by_year(validation.predictions.flags[name], validation.unsound, years)
    ]
    shown = {"model": TEXT, "year": TEXT, "unsound": COUNT, "sound": COUNT} | ERRORS
    yield StudyTable(
        "errors_by_year", recorded("Held-out errors by year"), rows, shown | {"accuracy": SHARE}
    )


RECIPE = Recipe(
    "soundness",
    recorded("Financial soundness"),
    "Comparative Study of MDA, Logit and Probit Models in Bank Financial Unsoundness Prediction",
    PaperPipeline(),
    [tables.roc_figure, errors_each_year, screening, discriminant, logit_and_probit, cutoffs],
)
