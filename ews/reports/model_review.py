"""What the model report shows: a model's own record, and the figures drawn from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from markupsafe import Markup

from ews.domain.backtests import StoredBacktest
from ews.domain.models import ModelHealth, ModelSummary, ModelVersion
from ews.domain.runs import AssessmentTotals
from ews.domain.statistics import (
    BinaryStatistics,
    CalibrationBand,
    ChosenCutoff,
    ErrorCost,
    ModelErrors,
    RocCurve,
    RuleCost,
)
from ews.language import later, tr, trn
from ews.output import charts
from ews.output.axes import Axis
from ews.reports.backtests import calibration_gap
from ews.reports.verdict import MODEL_NAMES, write_cutoff

NAMES = {
    "score": later("Ranking score"),
    **MODEL_NAMES,
    "integrated": later("Integrated rule"),
    "weakest_component": later("Weakest component"),
    "Constant": later("Constant"),
    "texas_ratio": later("Texas ratio"),
}
MOST_CURVES = len(charts.PENS)


def describe_standard_errors(fit: BinaryStatistics) -> str:
    """Say which kind of standard errors a logit or probit has, and how far to trust them."""
    if not (clusters := fit.get("clusters")):
        if fit.get("standard_errors") == "robust":
            return tr(
                "Standard errors are robust: they treat a bank's filings as independent, and so"
                " overstate precision."
            )
        return tr(
            "Standard errors are ordinary: they treat a bank's filings as independent, and so"
            " overstate precision."
        )
    if clusters["support"] == "too few":
        return tr(
            "No standard errors or p values are given: they would be clustered by bank, and all "
            "the filings of one class are from a single bank."
        )
    said = [
        tr("Standard errors are clustered by bank."),
        trn("The sample has {count} bank.", "The sample has {count} banks.", clusters["banks"]),
    ]
    if clusters["support"] == "few":
        said.append(
            trn(
                "Only {count} of them is in the rarer class, so the errors are rough.",
                "Only {count} of them are in the rarer class, so the errors are rough.",
                clusters["banks_in_rarer_class"],
            )
        )
    if clusters["support"] == "few" or fit["firth"]:
        said.append(tr("None is allowed below its ordinary value."))
    return " ".join(said)


@dataclass(frozen=True)
class ModelReview:
    """`model` is None where none is fitted. `last_use` is the last assessment made with it."""

    model: ModelSummary | None
    versions: Sequence[ModelVersion]
    last_use: AssessmentTotals | None
    health: ModelHealth
    backtest: StoredBacktest | None

    def label(self, key: str) -> str:
        """Name an indicator or a model."""
        indicators = self.model.indicators if self.model else {}
        if key in indicators:
            return indicators[key].name
        entrants = self.backtest["models"] if self.backtest else []
        titles = {each["name"]: each["title"] for each in entrants} | NAMES
        return tr(titles.get(key, key))

    @staticmethod
    def cutoff(kind: str, value: float | None) -> str:
        return write_cutoff(kind, value)

    @staticmethod
    def standard_errors(fit: BinaryStatistics) -> str:
        return describe_standard_errors(fit)

    @staticmethod
    def binary_steps(fit: BinaryStatistics) -> list[dict[str, object]]:
        """A variable enters on its score test. The likelihood ratio is the change in deviance."""
        deviances = [-2 * (fit["null_log_likelihood"] or 0)]
        deviances += [step["minus_2_log_likelihood"] or 0 for step in fit["steps"]]
        return [
            {
                **step,
                "score_test": step["statistic"] if step["action"] == "entered" else None,
                "likelihood_ratio": abs(before - after),
            }
            for step, (before, after) in zip(fit["steps"], pairwise(deviances), strict=True)
        ]

    @property
    def calibration_gap(self) -> str:
        return calibration_gap(self.backtest) if self.backtest else ""

    @staticmethod
    def by_year(errors: Sequence[ModelErrors]) -> list[dict[str, str | ModelErrors]]:
        """Turn a row per model and year into a row per year, with all years last."""
        years: dict[int | None, dict[str, str | ModelErrors]] = {}
        for row in errors:
            year = years.setdefault(row["year"], {"year": str(row["year"] or "All")})
            year[row["model"]] = row
        return sorted(years.values(), key=lambda year: str(year["year"]))

    @staticmethod
    def cutoff_chart(chosen: ChosenCutoff | RuleCost) -> Markup:
        curve: Sequence[ErrorCost] = chosen["curve"]
        percentiles = [point["percentile"] for point in curve]
        return charts.plot(
            charts.Line(percentiles, [point["type_i_error"] for point in curve], tr("Type I")),
            charts.Line(
                percentiles, [point["type_ii_error"] for point in curve], tr("Type II"), pen=1
            ),
            charts.Guide(x=chosen["percentile"], label=tr("Chosen")),
            x=Axis(tr("Percentile of risk")),
            y=Axis(unit="%", low=0),
            height=165,
            description=tr("Errors at each cut-off"),
        )

    def roc_chart(self, curves: Mapping[str, RocCurve]) -> Markup:
        names = sorted(curves, key=lambda name: [*NAMES, name].index(name))[:MOST_CURVES]
        return charts.plot(
            *(
                charts.Line(
                    [x for x, _ in curves[name]],
                    [y for _, y in curves[name]],
                    self.label(name),
                    pen,
                )
                for pen, name in enumerate(names)
            ),
            x=Axis(tr("Sound filings flagged"), "%", 0, 1),
            y=Axis(tr("Unsound filings flagged"), "%", 0, 1),
            height=250,
            description=tr("ROC curves"),
        )

    @staticmethod
    def calibration_chart(groups: Sequence[CalibrationBand]) -> Markup:
        predicted = [group["predicted"] for group in groups]
        observed = [group["observed"] for group in groups]
        top = max(filter(None, [*predicted, *observed]), default=1)
        return charts.plot(
            charts.Line([0, top], [0, top], tr("Perfect calibration"), pen=3, width=0.9),
            charts.Line(predicted, observed),
            charts.Dots(predicted, observed, tr("Groups of filings")),
            x=Axis(tr("Predicted probability"), "%", low=0),
            y=Axis(tr("Share that failed"), "%", low=0),
            height=250,
            description=tr("Predicted against observed failures"),
        )
