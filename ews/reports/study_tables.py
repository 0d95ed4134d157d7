"""A study's tables and verdict in words, the same in the terminal and on paper."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ews.output import words
from ews.studies.results import Study, StudyTable, Style

PRINTED_ROWS = 40
ACRONYMS = {"cart", "knn", "mda", "mlp", "pnn", "rose", "rpa", "svm", "utadis"}
HEADINGS = {
    "title": "Model",
    "roc_auc": "ROC AUC",
    "roc_auc_low": "95% from",
    "roc_auc_high": "to",
    "type_i_error": "Type I error",
    "type_ii_error": "Type II error",
    "unsound": "Cases",
    "sound": "Others",
    "unsound_mean": "Cases' mean",
    "unsound_sd": "Cases' SD",
    "sound_mean": "Others' mean",
    "sound_sd": "Others' SD",
    "unsound_centroid": "Cases' centroid",
    "sound_centroid": "Others' centroid",
    "wilks_lambda": "Wilks' lambda",
    "variance_p": "F test p",
    "t_p": "t test p",
    "rank_p": "Rank test p",
    "chi_square": "Chi-square",
    "minus_2_log_likelihood": "−2 log likelihood",
    "cox_snell_r2": "Cox-Snell R²",
    "nagelkerke_r2": "Nagelkerke R²",
    "mcfadden_r2": "McFadden R²",
    "odds_ratio": "Exp(B)",
    "cutoff": "Cut-off",
    "rpa": "Recursive partitioning",
    "df": "df",
    "p": "p",
    "z": "z",
}


def significant(value: float) -> str:
    """Write a number of any size to four figures."""
    return words.number(value) if 1e3 <= abs(value) < 1e9 else f"{value:z.4g}".replace("-", "−")


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.10g}" if isinstance(value, float) else str(value)


WRITERS: dict[Style, Callable[[Any], str]] = {
    Style.TEXT: _text,
    Style.COUNT: words.number,
    Style.NUMBER: lambda value: words.number(value, 3),
    Style.SHARE: words.percent,
    Style.P_VALUE: words.p_value,
    Style.MAGNITUDE: significant,
}


@dataclass(frozen=True)
class StudyColumn:
    key: str
    heading: str
    write: Callable[[Any], str]
    is_text: bool


def columns_of(table: StudyTable) -> list[StudyColumn]:
    return [
        StudyColumn(key, _heading(key), WRITERS[kind], kind == Style.TEXT)
        for key, kind in table.shown.items()
    ]


def _heading(key: str) -> str:
    parts = (part.upper() if part in ACRONYMS else part for part in key.split("_"))
    return HEADINGS.get(key) or words.caption("_".join(parts))


def verdict(study: Study) -> str:
    """Say what was studied and what came out, in two sentences."""
    best = study.best
    area, low = (best["roc_auc"], best["roc_auc_low"]) if best else (None, None)
    if best is None or area is None or low is None:
        return f"The published equations were applied to {words.counted(study.rows, 'row')}."
    outcome = f"Best at ranking: {best['title']}, with a ROC AUC of {area:.3f}."
    # Half as wide again as the interval, because the best of several is flattered by luck.
    if area - 1.5 * (area - low) <= 0.5:
        outcome = f"No model is clearly better than chance: the best ROC AUC is {area:.3f}."
    return (
        f"{study.rows:,} rows, of which {study.cases:,} are cases of {study.label}, "
        f"tested by {study.validation}. {outcome}"
    )
