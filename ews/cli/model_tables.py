"""A model version, laid out for the terminal."""

from typing import Any

from ews.cli.output import Table

Summary = dict[str, Any]

KINDS = ("mda", "logit", "probit")
RATES = dict.fromkeys(["type_i_error", "type_ii_error", "accuracy"], ".1%")
COUNTS = dict.fromkeys(["unsound", "missed", "false_alarms"], ",")
LONGEST_LIST = 8


def model_tables(summary: Summary) -> list[str | Table]:
    errors = {"model": ""} | COUNTS | RATES
    ranker = [
        {"indicator": _label(summary, curve["variable"]), "importance": curve["importance"]}
        for curve in summary["ranker"] or []
    ]
    drifted = [row for row in summary.get("drift", []) if row["reading"] != "stable"]
    return [
        "\n".join([*_opening(summary), *summary["notes"]]),
        Table(
            "Equations",
            "The three equations. A bank is flagged if its Z (mda) is under the cut-off, "
            "or either probability is over.",
            _equations(summary),
            {"variable": "", "indicator": ""} | dict.fromkeys(KINDS, ".5g"),
        ),
        Table("Errors", "Errors on the filings it learnt from", _totals(summary["errors"]), errors),
        Table("Held out", "Errors on later filings", _totals(summary["held_out_errors"]), errors),
        Table(
            "Ranking model",
            f"The weightiest of the ranking model's {len(ranker)} indicators",
            ranker[:LONGEST_LIST],
            {"indicator": "", "importance": ".0%"},
        ),
        Table(
            "Drift",
            f"Drift in the last run: {len(drifted)} of {len(summary.get('drift', []))} shifted",
            summary.get("drift", [])[:LONGEST_LIST],
            {"label": "", "psi": ".2f", "reading": "", "missing_then": ".0%", "missing_now": ".0%"},
        ),
        Table(
            "Challengers",
            "Challengers in the last run",
            summary.get("challengers", []),
            dict.fromkeys(["model_id", "flagged", "only_challenger", "only_active"], "")
            | {"rank_correlation": ".3f"},
        ),
        Table(
            "Activations",
            "Activations",
            summary["activations"],
            dict.fromkeys(["activated_at", "actor", "reason"], ""),
        ),
    ]


def _opening(summary: Summary) -> list[str]:
    heading = "Model {model_id} ({status}), preset {preset}".format(**summary)
    if not summary["labels"]:
        return [f"{heading}."]
    failed = "" if summary["failed_banks"] is None else f" and {summary['failed_banks']:,} failed"
    lines = [
        heading + ", trained as of {trained_as_of}.".format(**summary),
        "It learnt from {filings:,} filings of {banks:,} banks, {first_period} to {last_period}: "
        "{unsound_banks:,} banks were unsound{failed}.".format(**summary, failed=failed),
        f"Unsound means: {summary['label_meaning']}",
    ]
    return lines + [
        f"The {kind} has Firth's penalty, because {summary[kind]['firth_reason']}."
        for kind in ("logit", "probit")
        if summary[kind]["firth"]
    ]


def _equations(summary: Summary) -> list[Summary]:
    equations = summary["equations"]
    keys = dict.fromkeys(key for kind in KINDS for key in equations[kind]["coefficients"])
    rows = [
        {"variable": key, "indicator": _label(summary, key)}
        | {kind: equations[kind]["coefficients"].get(key) for kind in KINDS}
        for key in keys
    ]
    constants = {kind: equations[kind]["intercept"] for kind in KINDS}
    return [
        *rows,
        {"variable": "constant", "indicator": None} | constants,
        {"variable": "cut-off", "indicator": None} | summary["cutoffs"],
    ]


def _label(summary: Summary, key: str) -> str:
    return str(summary["indicators"][key]["label"])


def _totals(errors: list[Summary]) -> list[Summary]:
    return [row for row in errors if row["year"] is None]
