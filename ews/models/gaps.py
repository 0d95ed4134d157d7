"""Sentences on the inputs that a bank's filing lacks, and on what took their place."""

from collections.abc import Mapping
from itertools import compress
from typing import Final

import pandas as pd

from ews.domain.indicator import Indicator
from ews.domain.phrases import listed

Indicators = Mapping[str, Indicator]

MOST_NAMED: Final = 5


def keys_where(marked: pd.DataFrame) -> list[list[str]]:
    """Return the columns that are marked in each row."""
    keys = marked.columns.tolist()
    return [list(compress(keys, row)) for row in marked.to_numpy().tolist()]


def carried_caveats(
    indicators: Indicators, filed: pd.DataFrame, used: pd.DataFrame
) -> list[list[str]]:
    sentence = "The score rests on an older filing for {}, which the latest does not give."
    return _caveats(sentence, indicators, filed.isna() & used.notna())


def imputed_caveats(indicators: Indicators, used: pd.DataFrame) -> list[list[str]]:
    return _caveats("The score imputes a typical bank's value for {}.", indicators, used.isna())


def why_unscorable(indicators: Indicators, missing: list[str], inputs: int) -> str:
    names = _named(indicators, missing)
    return f"Its filing lacks {len(missing)} of the model's {inputs} inputs: {names}."


def _caveats(sentence: str, indicators: Indicators, marked: pd.DataFrame) -> list[list[str]]:
    return [
        [sentence.format(_named(indicators, keys))] if keys else [] for keys in keys_where(marked)
    ]


def _named(indicators: Indicators, keys: list[str]) -> str:
    named = [indicators[key].phrase for key in keys[:MOST_NAMED]]
    more = len(keys) - len(named)
    return listed([*named, f"{more} more"] if more else named)
