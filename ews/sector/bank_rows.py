"""Finding banks' rows in a frame of filings, quickly enough for thirty years of a large sector."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ews.filings.cells import Mask


def among(bank_ids: pd.Series | pd.Index, wanted: Collection[str]) -> Mask:
    """Do what `isin` does, which converts the `wanted` ids one at a time."""
    if not (len(bank_ids) and len(wanted)):
        return np.zeros(len(bank_ids), bool)
    given = wanted if isinstance(wanted, pd.Series | pd.Index) else list(wanted)
    ids, chosen = (pa.array(each, pa.large_string()) for each in (bank_ids, given))
    return np.array(pc.is_in(ids, chosen), bool)


def are_first(filings: pd.DataFrame) -> Mask:
    """Mark each bank's first row, in filings that are sorted by bank."""
    ids, marks = filings["bank_id"].array, np.ones(len(filings), bool)
    marks[1:] = ids[1:] != ids[:-1]
    return marks


def are_last(filings: pd.DataFrame) -> Mask:
    return np.roll(are_first(filings), -1)


def bank_numbers(filings: pd.DataFrame) -> NDArray[np.intp]:
    """Number each row's bank, from 0."""
    return np.cumsum(are_first(filings)) - 1
