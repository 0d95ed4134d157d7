"""Scoring the live banks, with the reasons."""

import math
from typing import Any, Final, NamedTuple

import pandas as pd

from ews.domain.models import METHODS
from ews.models.gaps import carried_caveats, imputed_caveats, keys_where, why_unscorable
from ews.models.model import CARRIED, MODEL_FLAGS, Model
from ews.models.reasons import explain
from ews.models.rows import records
from ews.models.weakest import rank_by_weakest_component
from ews.ratios.catalogue import indicator_catalogue
from ews.ratios.compute import Ledger
from ews.ratios.standing import Standing
from ews.ratios.timeline import latest_rows, take
from ews.sector.sector import Sector
from ews.settings import Settings

NUMBERS: Final = [*METHODS, "score", "probability"]
LISTS: Final = ["reasons", "changes", "caveats", "causes"]
COLUMNS: Final = [*NUMBERS, *MODEL_FLAGS, "flagged", "unscorable", *LISTS, "explanation", "inputs"]
# JSON has neither infinity nor NaN.
AS_STORED: Final = {math.inf: "inf", -math.inf: "-inf", math.nan: None}


class Inputs(NamedTuple):
    """A model's inputs by bank_id: as filed, as scored, and in the filing before."""

    filed: pd.DataFrame
    used: pd.DataFrame
    previous: pd.DataFrame


def score_banks(
    model: Model | None, sector: Sector, standing: Standing, settings: Settings
) -> pd.DataFrame:
    """Return a row for each live bank. With no model, they are ranked by weakest component."""
    if model is None:
        return _completed(rank_by_weakest_component(standing, settings))
    inputs = model_inputs(model, sector, standing, settings)
    scored = model.assess(inputs.used)
    ok = scored["scorable"]
    scored[MODEL_FLAGS] = scored[MODEL_FLAGS].astype("boolean").where(ok, axis=0)
    scored["inputs"] = _as_stored(inputs)
    scored["unscorable"], scored["caveats"] = _on_gaps(model, inputs, ok.tolist())
    explained = explain(model, inputs.used[ok], inputs.previous[ok], standing, scored[ok])
    return _completed(scored.join(explained))


def model_inputs(model: Model, sector: Sector, standing: Standing, settings: Settings) -> Inputs:
    """Return each bank's inputs as the model defines them, which may not be as they are now."""
    catalogue = indicator_catalogue(settings.indicators)
    if all(catalogue.get(key) == each for key, each in model.definitions.items()):
        frames = [standing.values, standing.last_known, standing.previous]
    else:
        frames = _by_own_definitions(model, sector, standing.values.index)
    filed, last_known, previous = map(model.inputs_of, frames)
    return Inputs(filed, model.with_gaps_carried(filed, last_known), previous)


def _by_own_definitions(model: Model, sector: Sector, banks: pd.Index) -> list[pd.DataFrame]:
    filings = sector.filings[sector.filings["bank_id"].isin(banks)]
    ledger = Ledger(filings, model.definitions, sector.stand_ins)
    values, timeline, latest = ledger.frame().to_numpy(), ledger.timeline, latest_rows(filings)
    found = (
        values[latest],
        timeline.last_known(values, latest),
        take(values, timeline.previous_rows[latest]),
    )
    return [pd.DataFrame(each, banks, list(model.definitions)) for each in found]


def _as_stored(inputs: Inputs) -> list[dict[str, Any]]:
    carried = inputs.used.where(inputs.filed.isna()).add_suffix(CARRIED)
    filed, earlier = (
        records(each.astype(object).replace(AS_STORED)) for each in (inputs.filed, carried)
    )
    return [
        own | {key: value for key, value in older.items() if value is not None}
        for own, older in zip(filed, earlier, strict=True)
    ]


def _on_gaps(
    model: Model, inputs: Inputs, scorable: list[bool]
) -> tuple[list[str | None], list[list[str]]]:
    """Return why each bank has no score, if so, and the caveats on its score."""
    indicators, keys = model.definitions, model.variables
    filed, used = inputs.filed[keys], inputs.used[keys]
    why_not = [
        None if ok else why_unscorable(indicators, missing, len(keys))
        for ok, missing in zip(scorable, keys_where(filed.isna()), strict=True)
    ]
    gaps = carried_caveats(indicators, filed, used), imputed_caveats(indicators, used)
    caveats = [
        [*model.caveats, *(carried + imputed if ok else [])]
        for ok, carried, imputed in zip(scorable, *gaps, strict=True)
    ]
    return why_not, caveats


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
