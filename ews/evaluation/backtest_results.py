"""What is kept on record of a backtest: its track record, and the notes to read it by."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Final

import pandas as pd

from ews.domain.backtests import (
    BacktestResults,
    Refit,
)
from ews.domain.models import FittedOn
from ews.evaluation.track_record import track_record
from ews.language import later
from ews.language.recorded import joined, joined_with_and, percentage, recorded, recorded_n
from ews.models.training.history import ERODES
from ews.settings import Settings

if TYPE_CHECKING:
    from ews.models.estimators.family import Challenger


FEW_BANKS: Final = 10
EROSION: Final = "erosion"
NONE_FOLLOWED: Final = {
    "failure": recorded("No failure followed these filings, so no ranking is measured."),
    "failure or distress": recorded(
        "No failure or distress followed these filings, so no ranking is measured."
    ),
    EROSION: recorded("No erosion followed these filings, so no ranking is measured."),
}
TOO_FEW_MET: Final = {
    "failure": later("Under {number} banks met with failure: too few to tell the models apart."),
    "failure or distress": later(
        "Under {number} banks met with failure or distress: too few to tell the models apart."
    ),
    EROSION: later("Under {number} banks met with erosion: too few to tell the models apart."),
}


def backtest_results(
    rows: pd.DataFrame,
    refits: list[Refit],
    settings: Settings,
    challengers: Mapping[str, "Challenger"],
    fitted_on: Sequence[FittedOn],
    *,
    by_erosion: bool,
) -> BacktestResults:
    """`rows` are the filings of `History.outcomes`, with the predictions of the years refitted."""
    judged = rows[rows["settled"]]
    has_distress = (judged["event"] != judged["failed"]).any()
    outcome = EROSION if by_erosion else "failure or distress" if has_distress else "failure"
    weights = [each for refit in refits if (each := refit["own_weight"]) is not None]
    positive_banks = int(judged.loc[judged["event"], "bank"].nunique())
    left_out = judged[judged["probability"].isna()]
    return {
        "first_year": refits[0]["year"],
        "last_year": refits[-1]["year"],
        "horizon_months": settings.horizon_months,
        "preset": settings.models.preset,
        "outcome": outcome,
        "filings": len(judged),
        "positives": int(judged["event"].sum()),
        "positive_banks": positive_banks,
        "unscored_share": float(rows["score"].isna().mean()),
        "refits": refits,
        "settings": settings.models.model_dump(mode="json"),
        "without_probability": {
            "years": sorted(left_out["period"].dt.year.unique().tolist()),
            "filings": len(left_out),
            "failed": int(left_out["failed"].sum()),
        },
        "starter_fitted_on": [each.jurisdiction for each in fitted_on] if weights else [],
        **track_record(judged, {name: each.title for name, each in challengers.items()}),
        "notes": [
            *(_on_erosion(judged) if by_erosion else []),
            *([_on_starter(fitted_on, weights, len(refits))] if weights else []),
            *_notes(rows, refits, positive_banks, outcome),
            *(joined([each.describe(), "."], "") for each in challengers.values()),
        ],
    }


def _on_erosion(judged: pd.DataFrame) -> Iterator[str]:
    yield recorded(
        "No failure is on record, so the outcome is erosion: a solvent bank {does}.", does=ERODES
    )
    if vanished := int((judged["vanishes"] & ~judged["event"]).sum()):
        yield recorded_n(
            "{count} filing counts as sound though its bank stopped filing within the horizon. If"
            " such banks failed, load that, or a flag on them is called a false alarm.",
            "{count} filings count as sound though their bank stopped filing within the horizon. If"
            " such banks failed, load that, or a flag on them is called a false alarm.",
            vanished,
        )


def _on_starter(fitted_on: Sequence[FittedOn], weights: list[float], years: int) -> str:
    sources = joined_with_and([each.described for each in fitted_on])
    if len(weights) == years:
        used = recorded(
            "The starter model was used, as fitted on banks of {countries}.", countries=sources
        )
    else:
        used = recorded_n(
            "The starter model was used in {number} of the {count} year, as fitted on banks of"
            " {countries}.",
            "The starter model was used in {number} of the {count} years, as fitted on banks of"
            " {countries}.",
            years,
            number=len(weights),
            countries=sources,
        )
    if not max(weights):
        return used
    least, most = percentage(min(weights)), percentage(max(weights))
    beside = (
        recorded("The sector's own fit had {share} of the weight beside it.", share=most)
        if least == most
        else recorded(
            "The sector's own fit had from {least} to {most} of the weight beside it.",
            least=least,
            most=most,
        )
    )
    return joined([used, beside])


def _notes(
    rows: pd.DataFrame, refits: list[Refit], positive_banks: int, outcome: str
) -> Iterator[str]:
    if without := [refit for refit in refits if refit["no_model_because"]]:
        years = ", ".join(str(refit["year"]) for refit in without)
        ranked = recorded(
            "There was no model in {years}, so banks were ranked by weakest component.", years=years
        )
        yield joined([ranked, without[-1]["no_model_because"]])
    still_open = int((~rows["settled"] & ~rows["too_late"]).sum())
    if still_open and outcome == EROSION:
        yield recorded_n(
            "{count} filing is not measured: its horizon has yet to pass, or it shows no equity to"
            " lose.",
            "{count} filings are not measured: their horizon has yet to pass, or they show no"
            " equity to lose.",
            still_open,
        )
    elif still_open:
        yield recorded_n(
            "{count} filing is not measured: its horizon has yet to pass.",
            "{count} filings are not measured: their horizon has yet to pass.",
            still_open,
        )
    if not positive_banks:
        yield NONE_FOLLOWED[outcome]
    elif positive_banks < FEW_BANKS:
        yield recorded(TOO_FEW_MET[outcome], number=FEW_BANKS)
