"""What is kept on record about a training, for validators."""

from typing import Any, Final

import numpy as np

from ews.domain.vocabulary import Labels
from ews.evaluation.drift import reference_bins
from ews.evaluation.metrics import Ranking, calibration
from ews.models.classical.paper import error_table
from ews.models.classical.screening import screen
from ews.models.linear import plain
from ews.models.model import SOLVENCY
from ews.models.training.examples import Examples
from ews.models.training.fit import Training
from ews.models.training.history import History
from ews.settings import Settings

WINDOW: Final = (
    "first_period",
    "last_period",
    "filings",
    "banks",
    "unsound_filings",
    "unsound_banks",
    "failed_banks",
)
EMPTY: Final[dict[str, Any]] = {
    "window": dict.fromkeys(WINDOW),
    **dict.fromkeys(["label_meaning", "mda", "logit", "probit", "rule", "ranker"]),
    **{name: [] for name in ("screening", "errors", "held_out_errors", "calibration")},
    **{name: {} for name in ("roc", "roc_auc", "reference")},
}


def summarise(training: Training, history: History, settings: Settings) -> dict[str, Any]:
    """Return strict JSON with the same keys for every preset."""
    model, examples = training.model, training.examples
    summary = EMPTY | {
        "horizon_months": model.horizon_months,
        "settings": settings.models.model_dump(mode="json"),
        "indicators": {key: each.to_json() for key, each in model.definitions.items()},
        "inputs": model.variables,
        "equations": model.rule.to_json()["equations"],
        "cutoffs": model.rule.cutoffs,
        "gives_probability": model.failure is not None,
        "notes": [*model.caveats, *(examples.notes if examples else []), *training.notes],
    }
    if examples:
        summary |= {"window": _window(examples), "label_meaning": examples.meaning}
        summary |= _fit(training, examples, history)
    return plain(summary | training.statistics)


def _window(examples: Examples) -> dict[str, Any]:
    rows = examples.rows
    periods = (day.date().isoformat() for day in (rows["period"].min(), rows["period"].max()))
    counts = (len(rows), rows["bank"].nunique(), rows["unsound"].sum())
    # Clusters take no account of failures.
    failed = None if examples.labels == Labels.CLUSTERS else examples.banks("failed")
    banks = (examples.banks("unsound"), failed)
    return dict(zip(WINDOW, [*periods, *counts, *banks], strict=True))


def _fit(training: Training, examples: Examples, history: History) -> dict[str, Any]:
    """How the model does on the filings that it learnt from."""
    model, sample = training.model, examples.sample
    unsound, weights = sample["unsound"], sample["weight"].to_numpy()
    values = history.values_of(sample, model.inputs)
    verdicts = model.assess(values)
    risks = {kind: each.direction * verdicts[kind] for kind, each in model.rule.equations.items()}
    rankings = {
        name: Ranking(risk, unsound)
        for name, risk in (risks | {"score": verdicts["score"]}).items()
    }
    fit: dict[str, Any] = {
        "roc": {name: ranking.roc_curve(weights) for name, ranking in rankings.items()},
        "roc_auc": {name: ranking.areas(weights)[0] for name, ranking in rankings.items()},
        "calibration": calibration(verdicts["probability"], sample["failed"], weights),
        "reference": reference_bins(
            values[model.variables].assign(score=verdicts["score"]), weights
        ),
    }
    if candidates := training.candidates:
        rows = examples.rows
        every_verdict = model.judge(history.values_of(rows, [*model.rule.variables, *SOLVENCY]))
        fit["errors"] = error_table(every_verdict, rows["unsound"], rows["period"].dt.year)
        fit["screening"] = screen(history.values_of(sample, candidates), unsound, weights=weights)
    if training.has_ranker:
        points = model.points(values)[list(model.scorecard.curves)].to_numpy()
        gaps = np.average(points, 0, weights * unsound) - np.average(points, 0, weights * ~unsound)
        # An indicator that favours the unsound on average does nothing to tell them apart.
        gaps = gaps.clip(min=0)
        curves = [
            {"variable": key, "importance": gap / gaps.sum(), **vars(curve)}
            for (key, curve), gap in zip(model.scorecard.curves.items(), gaps, strict=True)
        ]
        fit["ranker"] = sorted(curves, key=lambda curve: -curve["importance"])
    return fit
