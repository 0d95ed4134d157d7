"""Which backtest speaks for a model, and what its tables leave out."""

from collections.abc import Iterable, Mapping
from typing import Any

from ews.domain.backtests import BacktestResults, StoredBacktest
from ews.domain.models import ModelSummary
from ews.domain.phrases import listed
from ews.domain.vocabulary import Preset, usual_labels
from ews.language import trn
from ews.output.words import number


def backtest_of(
    model: ModelSummary | None, newest_first: Iterable[StoredBacktest]
) -> StoredBacktest | None:
    """Return the latest one that tested the model's method, or with no model, the latest of all."""
    return next((each for each in newest_first if not model or _tests(each, model)), None)


def _tests(backtest: BacktestResults, model: ModelSummary) -> bool:
    # The sector preset gives the starter while the history is too short for more.
    asked = model.settings.get("preset", model.preset)
    if (backtest["preset"], backtest["horizon_months"]) != (asked, model.horizon_months):
        return False
    if "settings" not in backtest or model.preset == Preset.KAZAKHSTAN:
        return True
    tested, trained = _method(backtest["settings"]), _method(model.settings)
    return all(tested[key] == trained[key] for key in tested.keys() & trained.keys())


def _method(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Naming the usual labels does not make another method."""
    return {**settings, "labels": settings["labels"] or usual_labels(settings["preset"])}


def calibration_gap(backtest: BacktestResults) -> str:
    """Say which filings the calibration table leaves out, if any."""
    filings = backtest["filings"] - sum(band["filings"] for band in backtest["calibration"])
    if not filings or not backtest["calibration"]:
        return ""
    if not (left_out := backtest.get("without_probability")):
        return trn(
            "This leaves out {count} filing with no probability.",
            "This leaves out {count} filings with no probability.",
            filings,
        )
    return trn(
        "This leaves out {count} filing with no probability, in {years}. Failure followed {failed}"
        " of them.",
        "This leaves out {count} filings with no probability, in {years}. Failure followed {failed}"
        " of them.",
        filings,
        years=listed(list(map(str, left_out["years"]))),
        failed=number(left_out["failed"]),
    )
