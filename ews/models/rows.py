"""A frame's rows as plain dictionaries, for the work that is done bank by bank."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

Figures = dict[str, float]


def records(frame: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Several times faster than `to_dict("records")`."""
    keys = frame.columns.tolist()
    return (dict(zip(keys, row, strict=True)) for row in frame.to_numpy().tolist())
