"""Scoring the live banks, with the reasons."""

import math
from typing import Any, Final

import numpy as np
import pandas as pd

from ews.models.integrated import KINDS
from ews.models.model import Model
from ews.models.reasons import explain, labels_of, records
from ews.models.weakest import rank_by_weakest_component
from ews.ratios.catalogue import indicator_catalogue
from ews.ratios.compute import Ledger
from ews.ratios.standing import Standing
from ews.ratios.timeline import take
from ews.sector import Sector
from ews.settings import Settings

MODEL_FLAGS: Final = [f"{kind}_flag" for kind in KINDS]
NUMBERS: Final = [*KINDS, "score", "probability"]
LISTS: Final = ["reasons", "changes", "caveats", "causes"]
COLUMNS: Final = [*NUMBERS, *MODEL_FLAGS, "flagged", "unscorable", *LISTS, "explanation", "inputs"]
# JSON has neither infinity nor NaN.
AS_STORED: Final = {math.inf: "inf", -math.inf: "-inf", math.nan: None}


def score_banks(
    model: Model | None, sector: Sector, standing: Standing, settings: Settings
) -> pd.DataFrame:
    """Return a row for each live bank. With no model, they are ranked by weakest component."""
    if model is None:
        return _completed(rank_by_weakest_component(standing, settings))
    values, previous = model_inputs(model, sector, standing, settings)
    scored = model.assess(values)
    ok = scored["scorable"]
    scored[MODEL_FLAGS] = scored[MODEL_FLAGS].astype("boolean").where(ok, axis=0)
    inputs = list(records(values.astype(object).replace(AS_STORED)))
    variables = model.variables
    gaps = [[key for key in variables if bank[key] is None] for bank in inputs]
    scored["inputs"] = inputs
    scored["unscorable"] = [
        None if scorable else _why_unscorable(model, missing)
        for scorable, missing in zip(ok, gaps, strict=True)
    ]
    scored["caveats"] = [
        [*model.caveats, *([_what_was_imputed(model, missing)] if scorable and missing else [])]
        for scorable, missing in zip(ok, gaps, strict=True)
    ]
    explained = explain(model, values[ok], previous[ok], standing, scored[ok])
    return _completed(scored.join(explained))


def model_inputs(
    model: Model, sector: Sector, standing: Standing, settings: Settings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each bank's inputs, as the model defines them, now and one filing before."""
    catalogue = indicator_catalogue(settings.indicators)
    if all(catalogue.get(key) == each for key, each in model.definitions.items()):
        return model.inputs_of(standing.values), model.inputs_of(standing.previous)
    ledger = Ledger(sector.filings, model.definitions, sector.stand_ins)
    banks = standing.values.index
    positions = pd.Series(np.arange(len(sector.filings)), sector.filings["bank_id"])
    latest = positions[~positions.index.duplicated(keep="last")][banks].to_numpy()
    now, before = (
        pd.DataFrame({key: take(ledger.column(key), rows) for key in model.inputs}, banks)
        for rows in (latest, ledger.timeline.previous_rows[latest])
    )
    return now, before


def _why_unscorable(model: Model, missing: list[str]) -> str:
    return (
        f"Its filing lacks {len(missing)} of the model's {len(model.variables)} inputs: "
        f"{labels_of(model, missing)}."
    )


def _what_was_imputed(model: Model, missing: list[str]) -> str:
    return f"The score imputes a typical bank's value for {labels_of(model, missing)}."


def _completed(scored: pd.DataFrame) -> pd.DataFrame:
    """Give every row every column, with None or an empty list for what it lacks."""
    full = scored.reindex(columns=COLUMNS).astype(dict.fromkeys(MODEL_FLAGS, "boolean"))

    def filled(name: str, kind: type, otherwise: Any) -> pd.Series:
        cells = [cell if isinstance(cell, kind) else otherwise() for cell in full[name].tolist()]
        return pd.Series(cells, full.index, object)

    return full.assign(
        **{name: filled(name, list, list) for name in LISTS},
        inputs=filled("inputs", dict, dict),
        explanation=filled("explanation", dict, lambda: None),
        unscorable=filled("unscorable", str, lambda: None),
    )
