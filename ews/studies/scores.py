"""Scoring a second table with the models of a study."""

from collections.abc import Iterable

import pandas as pd

from ews.errors import EwsError
from ews.filings.captions import quoted
from ews.studies.cases import Roles, find_column, is_text
from ews.studies.methods import Predictions
from ews.studies.results import COUNT, NUMBER, TEXT, StudyTable


def aligned(table: pd.DataFrame, inputs: pd.DataFrame) -> pd.DataFrame:
    """Return a table's columns under the names of the inputs that the study was fitted on."""
    columns = {}
    for name in inputs:
        if (found := find_column(table, name)) is None:
            raise EwsError(
                f"The table to score has no column {quoted(name)}. Add it, or --exclude it."
            )
        if is_text(table[found]) and not is_text(inputs[name]):
            raise EwsError(f"In the table to score, the column {quoted(name)} must hold numbers.")
        columns[name] = table[found]
    return pd.DataFrame(columns)


def score_table(
    table: pd.DataFrame,
    roles: Roles,
    predictions: Predictions,
    models: Iterable[str],
    inputs: pd.DataFrame | None = None,
) -> StudyTable:
    scores = pd.DataFrame({"row": table.index}, table.index)
    for key, caption in (("id", roles.id), ("period", roles.time or "year")):
        if caption and (found := find_column(table, caption)):
            scores[key] = table[found].astype(str).str.removesuffix(".0")
    if inputs is not None:
        scores["missing_inputs"] = inputs.isna().sum(axis=1)
    shown = {key: COUNT if key == "missing_inputs" else TEXT for key in scores}
    for name in models:
        risks = scores[f"{name}_risk"] = predictions.risks[name]
        scores[f"{name}_flag"] = predictions.flags[name].astype(object).where(risks.notna())
        shown[f"{name}_risk"] = NUMBER
    flags = scores.filter(regex="_flag$")
    scores["models_flagging"] = flags.eq(True).sum(axis=1).astype(object)
    scores["models_flagging"] = scores["models_flagging"].where(flags.notna().any(axis=1))
    rows = scores.astype(object).where(scores.notna(), None).to_dict("records")
    note = "Higher is riskier. Fitted models fill missing inputs; published equations do not."
    return StudyTable("scores", "Scores", rows, shown | {"models_flagging": COUNT}, note)
