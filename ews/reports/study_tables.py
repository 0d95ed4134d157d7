"""A study's tables and verdict in words, the same in the terminal and on paper."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ews.domain.phrases import mid_sentence
from ews.language import figure, later, tr, trn
from ews.language.recorded import localised
from ews.output import words
from ews.reports.names import named
from ews.studies.results import Study, StudyTable, Style

PRINTED_ROWS = 40
ACRONYMS = {"cart", "knn", "mda", "mlp", "pnn", "rose", "rpa", "svm", "utadis"}
HEADINGS = {
    "title": later("Model"),
    "model": later("Model"),
    "roc_auc": later("ROC AUC"),
    "roc_auc_low": later("95% from"),
    "roc_auc_high": later("to"),
    "type_i_error": later("Type I error"),
    "type_ii_error": later("Type II error"),
    "unsound": later("Cases"),
    "sound": later("Others"),
    "unsound_mean": later("Cases' mean"),
    "unsound_sd": later("Cases' SD"),
    "sound_mean": later("Others' mean"),
    "sound_sd": later("Others' SD"),
    "unsound_centroid": later("Cases' centroid"),
    "sound_centroid": later("Others' centroid"),
    "wilks_lambda": later("Wilks' lambda"),
    "variance_p": later("F test p"),
    "t_p": later("t test p"),
    "rank_p": later("Rank test p"),
    "chi_square": later("Chi-square"),
    "minus_2_log_likelihood": later("−2 log likelihood"),
    "cox_snell_r2": later("Cox-Snell R²"),
    "nagelkerke_r2": later("Nagelkerke R²"),
    "mcfadden_r2": later("McFadden R²"),
    "cutoff": later("Cut-off"),
    "rpa": later("Recursive partitioning"),
    "df": later("df"),
    "mda_standardised": later("MDA standardised"),
    "utadis_weight": later("UTADIS weight"),
    "accuracy": later("Accuracy"),
    "variable": later("Variable"),
    "coefficient": later("Coefficient"),
    "standard_error": later("Standard error"),
    "eigenvalue": later("Eigenvalue"),
    "canonical_correlation": later("Canonical correlation"),
    "rows": later("Rows"),
    "cases_right": later("Cases right"),
    "others_right": later("Others right"),
    "mean": later("Mean"),
    "min": later("Min"),
    "median": later("Median"),
    "max": later("Max"),
    "decision": later("Decision"),
    "logit_coefficient": later("Logit coefficient"),
    "wald": later("Wald"),
    "marginal_effect": later("Marginal effect"),
    "rule": later("Rule"),
    "folds_keeping_it": later("Folds keeping it"),
    "step": later("Step"),
    "action": later("Action"),
    "statistic": later("Statistic"),
    "standardised": later("Standardised"),
    "correlation": later("Correlation"),
    "in_model": later("In model"),
    "percentile": later("Percentile"),
    "year": later("Year"),
    "entropy": later("Entropy"),
    "row": later("Row"),
    "id": later("Id"),
    "period": later("Period"),
    "missing_inputs": later("Missing inputs"),
    "models_flagging": later("Models flagging"),
}
SYMBOLS = {"odds_ratio": "Exp(B)", "p": "p", "z": "z", "f": "F", "cart": "CART"}


def significant(value: float) -> str:
    """Write a number of any size to four figures."""
    return (
        words.number(value) if 1e3 <= abs(value) < 1e9 else figure(value, "z.4g").replace("-", "−")
    )


def _text(value: object) -> str:
    if isinstance(value, bool):
        return tr("yes") if value else tr("no")
    return figure(value, ".10g") if isinstance(value, float) else localised(str(value))


WRITERS: dict[Style, Callable[[Any], str]] = {
    Style.TEXT: _text,
    Style.COUNT: words.number,
    Style.NUMBER: lambda value: words.number(value, 3),
    Style.SHARE: words.percent,
    Style.P_VALUE: words.p_value,
    Style.MAGNITUDE: significant,
}
# The columns of text that hold words of our own, as the fits give them.
CODED: dict[str, Callable[[Any], str]] = {
    "action": lambda action: mid_sentence(named(action, "SelectionStep")),
    "variable": lambda name: tr("Constant") if name == "Constant" else name,
}


@dataclass(frozen=True)
class StudyColumn:
    key: str
    heading: str
    write: Callable[[Any], str]
    is_text: bool


def columns_of(table: StudyTable) -> list[StudyColumn]:
    return [
        StudyColumn(key, _heading(key), CODED.get(key) or WRITERS[kind], kind == Style.TEXT)
        for key, kind in table.shown.items()
    ]


def _heading(key: str) -> str:
    if key.startswith("cost_"):
        return tr("Cost {number}", number=key.removeprefix("cost_"))
    if key.endswith("_risk"):
        parts = (part.upper() if part in ACRONYMS else part for part in key.split("_")[:-1])
        return tr("{model} risk", model=words.capitalised(" ".join(parts)))
    return SYMBOLS.get(key) or tr(HEADINGS[key])


def verdict(study: Study) -> str:
    """Say what was studied and what came out, in two sentences."""
    best = study.best
    area, low = (best["roc_auc"], best["roc_auc_low"]) if best else (None, None)
    if best is None or area is None or low is None:
        return trn(
            "The published equations were applied to {count} row.",
            "The published equations were applied to {count} rows.",
            study.rows,
        )
    shown = words.number(area, 3)
    outcome = tr(
        "Best at ranking: {model}, with a ROC AUC of {area}.", model=best["title"], area=shown
    )
    # Half as wide again as the interval, because the best of several is flattered by luck.
    if area - 1.5 * (area - low) <= 0.5:
        outcome = tr(
            "No model is clearly better than chance: the best ROC AUC is {area}.", area=shown
        )
    studied = trn(
        "{count} row, of which {number} are cases of {label}, tested by {method}.",
        "{count} rows, of which {number} are cases of {label}, tested by {method}.",
        study.rows,
        number=words.number(study.cases),
        label=study.label,
        method=study.validation,
    )
    return f"{studied} {outcome}"
