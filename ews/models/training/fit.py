"""From a sector's history to a model, by the preset that the settings name."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Final

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ews.domain.built_in import CORE_RATIOS, RESTATED, UNDERSTUDIES
from ews.domain.statistics import FitStatistics
from ews.domain.vocabulary import Labels, Preset
from ews.language.recorded import joined_with_and, recorded, recorded_n, remarked
from ews.models.classical.paper import KAZAKHSTAN, KAZAKHSTAN_CAVEAT, fit_paper, later_rows
from ews.models.classical.sample import FitError
from ews.models.linear import Filling, IntegratedModel
from ews.models.model import LEAST_COVERAGE, Model
from ews.models.ranker import Ranker
from ews.models.training.examples import Examples, check_indicator, declared_signs
from ews.models.training.history import History
from ews.models.training.ranker import balanced_quantiles, fit_probability, fit_ranker
from ews.models.training.sector_rule import SectorRule, flagging
from ews.ratios.catalogue import trends_of
from ews.settings import Settings

LEAST_FAILED_BANKS: Final = 10
# The equations clip inputs at these balanced quantiles. The safe side is cut harder: beyond some
# point, more capital or profit makes a bank no safer, and must not hide a weakness elsewhere.
CLIPPED_AT: Final = {1: (0.3, 0.98), -1: (0.02, 0.7), 0: (0.025, 0.975)}
# Published equations are not clipped: this bound only gives the worst case a number.
FAR_BEYOND_ANY_RATIO: Final = 1e4


@dataclass(frozen=True)
class Training:
    """A model and what it was fitted on. Published equations were fitted on nothing here."""

    model: Model
    examples: Examples | None = None
    statistics: FitStatistics | None = None
    notes: list[str] = field(default_factory=list)
    # The indicators that the sector preset chose among.
    candidates: list[str] = field(default_factory=list)
    has_ranker: bool = False
    # The inputs of the banks whose percentiles a starter reads.
    today: pd.DataFrame | None = None

    def changes_nothing_of(self, old: Model) -> bool:
        """Tell whether it has the old one's period, weight and inputs, and flags the same banks."""
        new = self.model
        if self.today is None or not new.starter or not old.starter:
            return False
        old_is, new_is = (
            (
                each.starter,
                each.horizon_months,
                each.failure is None,
                {key: each.definitions[key] for key in each.variables},
            )
            for each in (old, new)
        )
        return old_is == new_is and old.assess(self.today)["flagged"].equals(
            new.assess(self.today)["flagged"]
        )


def one_thread() -> AbstractContextManager[object]:
    """Fit inside this. Its many small products keep further threads waiting rather than working.

    One thread also gives the same sums, and so the same model, with any number of cores.
    """
    return threadpool_limits(1, user_api="blas")


def fit_model(history: History, examples: Examples | None, settings: Settings) -> Training:
    """Fit on the sector's own history alone. A FitError says why that cannot be done."""
    if examples is None:
        return _published(history, settings)
    fit = _by_the_paper if settings.models.preset == Preset.PAPER else _for_a_sector
    return fit(history, examples, settings)


def _for_a_sector(history: History, examples: Examples, settings: Settings) -> Training:
    sample, signs = examples.sample, declared_signs(history)
    values = _candidates(history, sample, list(history.indicators), settings)
    values = values[[key for key in values if UNDERSTUDIES.get(key) not in values]]
    filling = _learn_filling(values, sample, signs)
    fitted = SectorRule(filling.apply(values), sample, signs, settings.models.miss_cost)
    rule = fitted.cheapest
    ranker = fit_ranker(values.fillna(dict(filling.medians)), sample, signs)
    model = assemble(history, settings, filling, rule, ranker)
    model, notes = with_probability(model, history, examples)
    if capacity := settings.models.capacity:
        latest = model.assess(history.values_of(history.latest_filings(), model.inputs))
        model = replace(model, rule=flagging(rule, latest[latest["scorable"]], most=capacity))
    statistics = fitted.statistics_at(model.rule)
    return Training(model, examples, statistics, notes, list(values), has_ranker=True)


def _candidates(
    history: History, rows: pd.DataFrame, keys: list[str], settings: Settings
) -> pd.DataFrame:
    """Return the rows' values of each indicator that the sources give, then as now."""
    values = history.values_of(rows, not_excluded(keys, history, settings))
    latest = history.values_of(history.latest_filings(), values.columns)
    groups = (values[rows["unsound"]], values[~rows["unsound"]], latest)
    covered = np.all([np.isfinite(each).mean() >= LEAST_COVERAGE for each in groups], axis=0)
    if not covered.any():
        raise FitError(
            recorded(
                "No indicator is known for half of the unsound, the sound and the latest filings. "
                "`ews ratios` shows what the filings give."
            )
        )
    return values.loc[:, covered]


def not_excluded(keys: list[str], history: History, settings: Settings) -> list[str]:
    """What restates an excluded indicator, or is its trend, goes with it."""
    for key in settings.models.excluded:
        check_indicator(key, "excluded", history)
    excluded = {name: history.indicators[name] for name in settings.models.excluded}
    barred = {*excluded, *trends_of(excluded, excluded)}
    return [key for key in keys if not {key, RESTATED.get(key)} & barred]


def _learn_filling(values: pd.DataFrame, sample: pd.DataFrame, signs: dict[str, int]) -> Filling:
    unsound, weights = sample["unsound"].to_numpy(), sample["weight"].to_numpy()
    medians, lows, highs = {}, {}, {}
    for key in values:
        column = values[key].to_numpy()
        known = np.isfinite(column)
        median = np.quantile(column[known], 0.5, weights=weights[known], method="inverted_cdf")
        bounds = balanced_quantiles(column, unsound, weights, np.array(CLIPPED_AT[signs[key]]))
        medians[key], (lows[key], highs[key]) = float(median), bounds.tolist()
    return Filling(medians, lows, highs)


def with_probability(model: Model, history: History, examples: Examples) -> tuple[Model, list[str]]:
    if examples.labels == Labels.CLUSTERS:
        return model, [
            recorded("Clusters say nothing of failure, so no probability of it is given.")
        ]
    if (banks := examples.banks("failed")) < LEAST_FAILED_BANKS:
        return model, [
            recorded_n(
                "A probability of failure needs {count} failed bank and there are {number}, so none"
                " is given.",
                "A probability of failure needs {count} failed banks and there are {number}, so"
                " none is given.",
                LEAST_FAILED_BANKS,
                number=banks,
            )
        ]
    sample = examples.sample
    values = history.values_of(sample, model.inputs)
    usable = model.scorable(values)
    failed, weights = (sample[name].to_numpy()[usable] for name in ("failed", "weight"))
    if not failed.any():
        return model, [
            recorded("No failed bank could be scored, so no probability of failure is given.")
        ]
    terms = model.risk_terms(values[usable]).drop(columns="score")
    failure = fit_probability(terms, failed, weights)
    return replace(model, failure=failure), []


def _by_the_paper(history: History, examples: Examples, settings: Settings) -> Training:
    rows = examples.rows
    fit = fit_paper(
        _candidates(history, rows, list(CORE_RATIOS), settings),
        rows["unsound"],
        sizes=rows["total_assets"],
        periods=rows["period"],
        years=rows["period"].dt.year,
        held_out=later_rows(rows["period"], rows["unsound"]),
        banks=rows["bank"],
    )
    model = assemble(history, settings, fit.filling, fit.model)
    return Training(model, examples, fit.statistics)


def _published(history: History, settings: Settings) -> Training:
    keys = KAZAKHSTAN.variables
    if not history.filings.empty:
        latest = history.values_of(history.latest_filings(), keys)
        if lacking := [key for key in keys if not latest[key].count()]:
            names = [remarked(key, history.indicators[key].recorded_phrase) for key in lacking]
            raise FitError(
                recorded(
                    "The published equations need {indicators}, which the latest filings lack.",
                    indicators=joined_with_and(names),
                )
            )
    values = (0.0, -FAR_BEYOND_ANY_RATIO, FAR_BEYOND_ANY_RATIO)
    filling = Filling(*(dict.fromkeys(keys, value) for value in values))
    model = assemble(history, settings, filling, KAZAKHSTAN)
    return Training(replace(model, published=True, caveats=(KAZAKHSTAN_CAVEAT,)))


def assemble(
    history: History,
    settings: Settings,
    filling: Filling,
    rule: IntegratedModel,
    ranker: Ranker | None = None,
) -> Model:
    """Without a ranker the logit ranks. The model keeps the filling of its own inputs only."""
    ranker = ranker or Ranker.of_equation(rule.equations["logit"], filling)
    if not ranker.curves or not rule.variables:
        raise FitError(recorded("No indicator tells the unsound banks from the sound ones."))
    used = [key for key in filling.medians if key in ranker.curves or key in rule.variables]
    parts = (filling.medians, filling.lows, filling.highs)
    kept = Filling(*({key: part[key] for key in used} for part in parts))
    return Model(history.indicators, kept, rule, ranker, None, settings.horizon_months)
