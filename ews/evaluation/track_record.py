"""What a backtest's predictions were worth, once the outcomes are known."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
import pandas as pd

from ews.evaluation.backtest import BASELINE
from ews.evaluation.metrics import Ranking, calibration
from ews.models.classical.cutoffs import error_rates, errors_by_year
from ews.models.linear import plain

Row = dict[str, Any]

TOP_SHARE: Final = 0.02
LIST_SHARES: Final = (0.01, 0.02, 0.05, 0.1, 0.2)
BASELINE_LIMIT: Final = 1.0
DAYS_IN_MONTH: Final = 365.25 / 12
RANKING_FIGURES: Final = (
    "roc_auc", "roc_auc_low", "roc_auc_high", "pr_auc", "pr_auc_low", "pr_auc_high",
    "caught_in_top_2_percent",
)  # fmt: skip
FLAG_FIGURES: Final = ("flagged_share", "type_i_error", "type_ii_error", "accuracy")


@dataclass(frozen=True)
class Entrant:
    """One way to judge some filings: it ranks them by `risk`, or raises a `flag`, or both."""

    name: str
    title: str
    rows: pd.DataFrame
    risk: pd.Series | None = None
    flag: pd.Series | None = None


def track_record(judged: pd.DataFrame, challengers: Mapping[str, str]) -> Row:
    """Measure predictions that are joined to their settled outcomes. `challengers` holds titles."""
    record: Row = {"models": [], "roc": {}, "errors": [], "list_sizes": [], "warning": []}
    for entrant in _entrants(judged, challengers):
        rows, name = entrant.rows, entrant.name
        figures = dict.fromkeys(RANKING_FIGURES + FLAG_FIGURES)
        if entrant.risk is not None and rows["event"].any():
            ranking = Ranking(entrant.risk, rows["event"])
            figures |= _ranking_figures(ranking, rows)
            record["roc"][name] = ranking.roc_curve()
            record["list_sizes"] += [{"model": name} | row for row in _list_sizes(ranking, rows)]
        if entrant.flag is not None:
            flag = entrant.flag.astype(bool)
            overall = error_rates(flag, rows["event"])
            by_year = errors_by_year(flag, rows["event"], rows["period"].dt.year)
            figures |= {"flagged_share": flag.mean()} | {k: overall[k] for k in FLAG_FIGURES[1:]}
            record["errors"] += [{"model": name, "year": None} | row for row in [*by_year, overall]]
            record["warning"].append({"model": name} | _months_of_warning(flag, rows))
        record["models"].append({"name": name, "title": entrant.title} | _scope(rows) | figures)
    return plain(record | {"calibration": calibration(judged["probability"], judged["failed"])})


def _entrants(judged: pd.DataFrame, challengers: Mapping[str, str]) -> Iterator[Entrant]:
    """Years without a model are measured apart, since their scores are on another scale."""
    rows, without = judged[judged["has_model"]], judged[~judged["has_model"]]
    if len(rows):
        yield Entrant("score", "Ranking", rows, risk=rows["score"])
        yield Entrant("integrated", "Integrated rule", rows, flag=rows["flagged"])
        yield Entrant("mda", "Discriminant", rows, -rows["mda"], rows["mda_flag"])
        yield Entrant("logit", "Logit", rows, rows["logit"], rows["logit_flag"])
        yield Entrant("probit", "Probit", rows, rows["probit"], rows["probit_flag"])
        yield from (Entrant(name, title, rows, rows[name]) for name, title in challengers.items())
    if len(without):
        title = "Weakest component, in years without a model"
        yield Entrant("weakest_component", title, without, without["score"], without["flagged"])
    rows = rows if len(rows) else without
    if rows[BASELINE].count():
        texas = rows[BASELINE]
        yield Entrant(BASELINE, "Texas ratio alone", rows, texas, texas > BASELINE_LIMIT)


def _scope(rows: pd.DataFrame) -> Row:
    """Entrants are not all measured on the same filings."""
    years = rows["period"].dt.year
    return {"years": f"{years.min()}-{years.max()}", "positives": rows["event"].sum()}


def _ranking_figures(ranking: Ranking, rows: pd.DataFrame) -> Row:
    (roc, pr), (roc_bounds, pr_bounds) = ranking.areas(), ranking.intervals(rows["bank"])
    place = pd.Series(ranking.scores).rank(pct=True, ascending=False)
    in_top = (place[ranking.positive] <= TOP_SHARE).mean()
    return dict(zip(RANKING_FIGURES, [roc, *roc_bounds, pr, *pr_bounds, in_top], strict=True))


def _list_sizes(ranking: Ranking, rows: pd.DataFrame) -> list[Row]:
    """The share of failures on a list that holds a fixed share of each period's banks."""
    by_period = pd.Series(ranking.scores, rows.index).groupby(rows["period"])
    places = by_period.rank(pct=True, ascending=False)[ranking.positive]
    return [{"share": share, "caught": (places <= share).mean()} for share in LIST_SHARES]


def _months_of_warning(flag: pd.Series, rows: pd.DataFrame) -> Row:
    """Time the unbroken run of flags that led up to each bank's first event."""
    happens_on = rows["usable_on"] + pd.to_timedelta(
        rows["days_to_event"].where(rows["event"]), "D"
    )
    first_event = happens_on.groupby(rows["bank"]).transform("min")
    before = rows.assign(flag=flag)[rows["usable_on"] < first_event].sort_values("period")[::-1]
    in_last_run = before.groupby("bank")["flag"].cummin()
    months = before[in_last_run].groupby("bank")["days_to_event"].max() / DAYS_IN_MONTH
    lower, median, upper = months.quantile([0.25, 0.5, 0.75]) if len(months) else [np.nan] * 3
    return {
        "banks": before["bank"].nunique(),
        "warned": len(months),
        "median_months": median,
        "lower_quartile_months": lower,
        "upper_quartile_months": upper,
    }
