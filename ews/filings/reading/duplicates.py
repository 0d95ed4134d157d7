"""Several rows for one bank and date."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from ews.filings.reading.triage import Triage
from ews.filings.sheet import Days, Floats, Mask


def merge_duplicates(
    ids: pa.Array, days: Days, columns: dict[str, Floats], triage: Triage
) -> dict[str, Floats]:
    """Make one row of those that agree or complete each other; set aside those that conflict."""
    keys = _bank_and_day(ids, days)
    repeated = triage.kept.copy()
    repeated[triage.kept] = pd.Index(keys[triage.kept]).duplicated(keep=False)
    if not repeated.any():
        return columns
    frame = pd.DataFrame({key: values[repeated] for key, values in columns.items()})
    groups = frame.groupby(keys[repeated])
    highest = groups.transform("max")
    differing = highest > groups.transform("min")
    for key in columns:
        conflict = _spread(repeated, differing[key])
        caption = triage.table.captions[key]
        why = f"Another row has the same bank and period but a different {caption}. Keep one."
        triage.set_aside(conflict, "duplicate", why, caption)
    agreeing = triage.kept[repeated]
    merged = {key: values.copy() for key, values in columns.items()}
    for key, values in merged.items():
        values[repeated & triage.kept] = highest[key].to_numpy()[agreeing]
    triage.leave_out(_spread(repeated, groups.cumcount() > 0), "repeated rows")
    return merged


def _bank_and_day(ids: pa.Array, days: Days) -> np.typing.NDArray[np.int64]:
    banks = ids.dictionary_encode(null_encoding="encode").indices.to_numpy().astype(np.int64)
    return (banks << 32) + np.where(np.isnat(days), 0, days.astype(np.int64))


def _spread(chosen: Mask, flags: Iterable[bool]) -> Mask:
    spread = np.zeros(len(chosen), bool)
    spread[chosen] = np.asarray(flags)
    return spread
