"""What is kept on record about a training, for validators."""

from dataclasses import replace
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.models import RankerInput, TrainingSummary, TrainingWindow
from ews.domain.vocabulary import Labels
from ews.evaluation.drift import reference_bins
from ews.evaluation.metrics import Ranking, calibration
from ews.models.classical.paper import error_table
from ews.models.classical.screening import screen
from ews.models.linear import Floats, plain
from ews.models.model import SOLVENCY, Model
from ews.models.training.examples import Examples
from ews.models.training.fit import Training
from ews.models.training.history import History
from ews.settings import Settings

NO_WINDOW: Final = TrainingWindow(
    first_period=None,
    last_period=None,
    filings=None,
    banks=None,
    unsound_filings=None,
    unsound_banks=None,
    failed_banks=None,
)


def summarise(training: Training, history: History, settings: Settings) -> TrainingSummary:
    """Every value is fit for strict JSON."""
    model, examples = training.model, training.examples
    summary = TrainingSummary(
        window=_window(examples) if examples else NO_WINDOW,
        label_meaning=examples.meaning if examples else None,
        starter=model.starter,
        horizon_months=model.horizon_months,
        settings=settings.models.model_dump(mode="json"),
        indicators=model.definitions,
        inputs=model.variables,
        equations={kind: each.to_json() for kind, each in model.rule.equations.items()},
        cutoffs=model.rule.cutoffs,
        gives_probability=model.failure is not None,
        notes=[*model.caveats, *(examples.notes if examples else []), *training.notes],
    )
    if examples and training.statistics:
        summary = replace(_with_fit(summary, training, examples, history), **training.statistics)
    if training.today is not None:
        spreads = model.points(training.today)[list(model.ranker.curves)].std().to_numpy()
        summary = replace(summary, ranker=_by_importance(model, spreads))
    return TrainingSummary(**plain(vars(summary)))


def _window(examples: Examples) -> TrainingWindow:
    rows = examples.rows
    return {
        "first_period": rows["period"].min().date().isoformat(),
        "last_period": rows["period"].max().date().isoformat(),
        "filings": len(rows),
        "banks": rows["bank"].nunique(),
        "unsound_filings": rows["unsound"].sum(),
        "unsound_banks": examples.banks("unsound"),
        # Clusters take no account of failures.
        "failed_banks": None if examples.labels == Labels.CLUSTERS else examples.banks("failed"),
    }


def _with_fit(
    summary: TrainingSummary, training: Training, examples: Examples, history: History
) -> TrainingSummary:
    """Add how the model does on the filings that it learnt from."""
    model, sample = training.model, examples.sample
    unsound, weights = sample["unsound"], sample["weight"].to_numpy()
    values = history.values_of(sample, model.inputs)
    verdicts = model.assess(values)
    risks = {kind: each.direction * verdicts[kind] for kind, each in model.rule.equations.items()}
    rankings = {
        name: Ranking(risk, unsound)
        for name, risk in (risks | {"score": verdicts["score"]}).items()
    }
    summary = replace(
        summary,
        roc={name: ranking.roc_curve(weights) for name, ranking in rankings.items()},
        roc_auc={name: ranking.areas(weights)[0] for name, ranking in rankings.items()},
        calibration=calibration(verdicts["probability"], sample["failed"], weights),
        reference=reference_bins(values[model.variables].assign(score=verdicts["score"]), weights),
    )
    # With a starter, the inputs are weighed on today's banks.
    if training.has_ranker and training.today is None:
        summary = replace(summary, ranker=_ranker_inputs(model, values, sample))
    if not training.candidates:
        return summary
    rows = examples.rows
    every_verdict = model.judge(history.values_of(rows, [*model.rule.variables, *SOLVENCY]))
    return replace(
        summary,
        errors=error_table(every_verdict, rows["unsound"], rows["period"].dt.year),
        screening=screen(history.values_of(sample, training.candidates), unsound, weights=weights),
    )


def _ranker_inputs(model: Model, values: pd.DataFrame, sample: pd.DataFrame) -> list[RankerInput]:
    """Return the ranking model's curves, by their share of the gap between the two classes."""
    unsound, weights = sample["unsound"], sample["weight"].to_numpy()
    curves = model.ranker.curves
    points = model.points(values)[list(curves)].to_numpy()
    gaps = np.average(points, 0, weights * unsound) - np.average(points, 0, weights * ~unsound)
    # An indicator that favours the unsound on average does nothing to tell them apart.
    return _by_importance(model, gaps.clip(min=0))


def _by_importance(model: Model, parts: Floats) -> list[RankerInput]:
    curves = model.ranker.curves
    inputs = [
        RankerInput(variable=key, importance=share, knots=curve.knots, points=curve.points)
        for (key, curve), share in zip(curves.items(), parts / parts.sum(), strict=True)
    ]
    return sorted(inputs, key=lambda each: -(each["importance"] or 0))
