"""What a backtest's predictions were worth, once the outcomes are known."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.backtests import (
    FlagMeasures,
    ListSize,
    RankingMeasures,
    TrackRecord,
    WarningTime,
)
from ews.evaluation.backtest import BASELINE
from ews.evaluation.metrics import Ranking, calibration
from ews.language.recorded import recorded
from ews.models.classical.cutoffs import errors_of_model
from ews.models.linear import plain

TOP_SHARE: Final = 0.02
LIST_SHARES: Final = (0.01, 0.02, 0.05, 0.1, 0.2)
BASELINE_LIMIT: Final = 1.0
DAYS_IN_MONTH: Final = 365.25 / 12
NOT_RANKED: Final = RankingMeasures(
    roc_auc=None, roc_auc_low=None, roc_auc_high=None, pr_auc=None, pr_auc_low=None,
    pr_auc_high=None, caught_in_top_2_percent=None,
)  # fmt: skip
NOT_FLAGGED: Final = FlagMeasures(
    flagged_share=None, type_i_error=None, type_ii_error=None, accuracy=None
)


@dataclass(frozen=True)
class Entrant:
    """One way to judge some filings: it ranks them by `risk`, or raises a `flag`, or both."""

    name: str
    title: str
    rows: pd.DataFrame
    risk: pd.Series | None = None
    flag: pd.Series | None = None


def track_record(judged: pd.DataFrame, challengers: Mapping[str, str]) -> TrackRecord:
    """Measure predictions that are joined to their settled outcomes. `challengers` holds titles."""
    bands = calibration(judged["probability"], judged["failed"])
    record = TrackRecord(models=[], roc={}, errors=[], list_sizes=[], warning=[], calibration=bands)
    for entrant in _entrants(judged, challengers):
        rows, name, years = entrant.rows, entrant.name, entrant.rows["period"].dt.year
        ranked, flagged = NOT_RANKED, NOT_FLAGGED
        if entrant.risk is not None and rows["event"].any():
            ranking = Ranking(entrant.risk, rows["event"])
            ranked = _ranking_measures(ranking, rows)
            record["roc"][name] = ranking.roc_curve()
            record["list_sizes"] += _list_sizes(name, ranking, rows)
        if entrant.flag is not None:
            flag = entrant.flag.astype(bool)
            record["errors"] += errors_of_model(name, flag, rows["event"], years)
            record["warning"].append(_months_of_warning(name, flag, rows))
            overall = record["errors"][-1]
            flagged = {
                "flagged_share": flag.mean(),
                "type_i_error": overall["type_i_error"],
                "type_ii_error": overall["type_ii_error"],
                "accuracy": overall["accuracy"],
            }
        record["models"].append(
            {
                "name": name,
                "title": entrant.title,
                "years": f"{years.min()}-{years.max()}",
                "positives": rows["event"].sum(),
                **ranked,
                **flagged,
            }
        )
    return plain(record)


def _entrants(judged: pd.DataFrame, challengers: Mapping[str, str]) -> Iterator[Entrant]:
    """Years without a model are measured apart, since their scores are on another scale."""
    rows, without = judged[judged["has_model"]], judged[~judged["has_model"]]
    if len(rows):
        yield Entrant("score", recorded("Ranking"), rows, risk=rows["score"])
        yield Entrant("integrated", recorded("Integrated rule"), rows, flag=rows["flagged"])
        yield Entrant("mda", recorded("Discriminant"), rows, -rows["mda"], rows["mda_flag"])
        yield Entrant("logit", recorded("Logit"), rows, rows["logit"], rows["logit_flag"])
        yield Entrant("probit", recorded("Probit"), rows, rows["probit"], rows["probit_flag"])
        for name, challenger in challengers.items():
            # It takes no part in the years in which the starter stands alone.
            if len(ranked := rows[rows[name].notna()]):
                yield Entrant(name, challenger, ranked, ranked[name])
    if len(without):
        title: str = recorded("Weakest component, in years without a model")
        yield Entrant("weakest_component", title, without, without["score"], without["flagged"])
    rows = rows if len(rows) else without
    if rows[BASELINE].count():
        texas = rows[BASELINE]
        yield Entrant(BASELINE, recorded("Texas ratio alone"), rows, texas, texas > BASELINE_LIMIT)


def _ranking_measures(ranking: Ranking, rows: pd.DataFrame) -> RankingMeasures:
    (roc, pr), (roc_bounds, pr_bounds) = ranking.areas(), ranking.intervals(rows["bank"])
    place = pd.Series(ranking.scores).rank(pct=True, ascending=False)
    return {
        "roc_auc": roc,
        "roc_auc_low": roc_bounds[0],
        "roc_auc_high": roc_bounds[1],
        "pr_auc": pr,
        "pr_auc_low": pr_bounds[0],
        "pr_auc_high": pr_bounds[1],
        "caught_in_top_2_percent": (place[ranking.positive] <= TOP_SHARE).mean(),
    }


def _list_sizes(name: str, ranking: Ranking, rows: pd.DataFrame) -> list[ListSize]:
    """The share of failures on a list that holds a fixed share of each period's banks."""
    by_period = pd.Series(ranking.scores, rows.index).groupby(rows["period"])
    places = by_period.rank(pct=True, ascending=False)[ranking.positive]
    # In a small sector a short list holds no bank, and so says nothing of the model.
    least = 1 / by_period.size().max()
    return [
        {
            "model": name,
            "share": share,
            "caught": (places <= share).mean() if share >= least else None,
        }
        for share in LIST_SHARES
    ]


def _months_of_warning(name: str, flag: pd.Series, rows: pd.DataFrame) -> WarningTime:
    """Time the unbroken run of flags that led up to each bank's first event."""
    happens_on = rows["usable_on"] + pd.to_timedelta(
        rows["days_to_event"].where(rows["event"]), "D"
    )
    first_event = happens_on.groupby(rows["bank"]).transform("min")
    before = rows.assign(flag=flag, days=(first_event - rows["usable_on"]).dt.days)
    before = before[before["days"] > 0].sort_values("period")[::-1]
    in_last_run = before.groupby("bank")["flag"].cummin()
    months = before[in_last_run].groupby("bank")["days"].max() / DAYS_IN_MONTH
    lower, median, upper = months.quantile([0.25, 0.5, 0.75]) if len(months) else [np.nan] * 3
    return {
        "model": name,
        "banks": before["bank"].nunique(),
        "warned": len(months),
        "median_months": median,
        "lower_quartile_months": lower,
        "upper_quartile_months": upper,
    }
