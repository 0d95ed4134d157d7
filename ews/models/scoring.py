"""Scoring the live banks, with the reasons."""

import math
from collections.abc import Callable
from functools import partial
from typing import Final, NamedTuple

import pandas as pd
from msgspec.structs import replace

from ews.domain.reasons import CarriedInputs, ImputedInputs, LacksInputs, Reason
from ews.domain.statistics import METHODS
from ews.language.recorded import wording_of
from ews.models.accounts import Account, Scoring, known_in, rows_of, terms_where, too_thin
from ews.models.model import CARRIED, FLAGS, MODEL_FLAGS, Model
from ews.models.reasons import explain
from ews.models.weakest import rank_by_weakest_component
from ews.ratios.standing import Standing
from ews.sector.solvency import NEGATIVE_EQUITY
from ews.settings import Settings

VERDICTS: Final = [*METHODS, *FLAGS, "score", "probability"]

Explain = Callable[[Model, pd.DataFrame, Standing, Standing, pd.DataFrame], dict[str, Account]]


class Inputs(NamedTuple):
    """A model's inputs by bank_id: as filed and as scored, under its own definitions.

    A bank's own earlier figures fill its gaps: a typical bank's would clear a weak one.
    Only a branch is given `typical` values, for what rests on capital.
    """

    filed: pd.DataFrame
    used: pd.DataFrame
    standing: Standing
    typical: pd.DataFrame

    @property
    def carried(self) -> pd.DataFrame:
        return self.used.notna() & (self.used != self.filed)


def score_banks(
    model: Model | None, standing: Standing, settings: Settings, briefly: Explain | None = None
) -> Scoring:
    """With no model, the banks are ranked by weakest component.

    Accounts that are explained `briefly` keep no inputs: they are for showing, not for the record.
    """
    scoring = (
        _by_model(model, standing, briefly)
        if model
        else rank_by_weakest_component(standing, settings)
    )
    return with_every_column(scoring)


def with_every_column(scoring: Scoring) -> Scoring:
    verdicts = scoring.verdicts.reindex(columns=VERDICTS)
    # A bank without a score is not flagged, but nor has any model cleared it.
    flags = verdicts[MODEL_FLAGS].astype("boolean").where(verdicts["score"].notna(), axis=0)
    return Scoring(verdicts.assign(**flags), scoring.accounts)


def model_inputs(model: Model, standing: Standing) -> Inputs:
    """Return each bank's inputs as the model defines them, which may not be as they are now."""
    own = standing.by_definitions(model.definitions)
    known = own.last_known(model.inputs)
    # Only these are worked out: `own.values` would take every indicator.
    latest = pd.DataFrame({key: own.ledger.column(key)[own.latest] for key in known}, own.banks)
    filed = model.inputs_of(latest).assign(**{NEGATIVE_EQUITY: standing.negative_equity})
    used = model.inputs_of(known)
    typical = _typical_for_branches(model, own, used)
    used = used.where(used.notna(), typical).assign(**{NEGATIVE_EQUITY: standing.insolvent * 1.0})
    return Inputs(filed, used, own, typical)


def _typical_for_branches(model: Model, own: Standing, used: pd.DataFrame) -> pd.DataFrame:
    """A branch is scored on its other inputs, if the model has any and it gives them."""
    keys = [key for key in model.variables if own.ledger.needs_capital([key])]
    gives_any = used.loc[own.branches].notna().any(axis=1)
    giving = own.branches[gives_any | (keys == model.variables)]
    medians = {key: model.filling.medians[key] for key in keys if not model.published}
    return pd.DataFrame(medians, giving, dtype=float).reindex(used.index, columns=used.columns)


def _by_model(model: Model, standing: Standing, briefly: Explain | None) -> Scoring:
    inputs = model_inputs(model, standing)
    verdicts = model.assess(inputs.used)
    return Scoring(verdicts, partial(_accounts, model, inputs, standing, verdicts, briefly))


def _accounts(
    model: Model,
    inputs: Inputs,
    standing: Standing,
    verdicts: pd.DataFrame,
    briefly: Explain | None,
) -> dict[str, Account]:
    ok, keys = verdicts["scorable"], model.variables
    is_own, given = inputs.typical.isna(), inputs.filed.where(inputs.filed.notna(), inputs.typical)
    values = inputs.used.where(is_own)[ok]
    explained = (briefly or explain)(model, values, inputs.standing, standing, verdicts[ok])
    kinds_of_gap = (given.isna(), inputs.carried & is_own, inputs.used.isna())
    gaps = (terms_where(each[keys], model.definitions) for each in kinds_of_gap)
    accounts = {}
    for bank_id, stored, is_thin, has_new_gaps, missing, carried, imputed in zip(
        verdicts.index.tolist(),
        [{}] * len(verdicts) if briefly else _as_stored(inputs),
        too_thin(model.scorable(given)).tolist(),
        inputs.standing.gaps.are_new(keys).tolist(),
        *gaps,
        strict=True,
    ):
        caveats: list[Reason] = [*map(wording_of, model.caveats)]
        lacks = LacksInputs(missing, len(keys))
        if account := explained.get(bank_id):
            caveats += [CarriedInputs(carried)] if carried else []
            caveats += [ImputedInputs(imputed)] if imputed else []
        accounts[bank_id] = replace(
            account or Account(unscorable=lacks),
            too_thin=lacks if is_thin else None,
            has_new_gaps=has_new_gaps,
            caveats=tuple(caveats),
            inputs=stored,
        )
    return accounts


def _as_stored(inputs: Inputs) -> list[dict[str, float | None]]:
    carried = inputs.used.where(inputs.carried).add_suffix(CARRIED)
    return [
        {key: None if math.isnan(value) else value for key, value in own.items()} | older
        for own, older in zip(rows_of(inputs.filed), known_in(carried), strict=True)
    ]
