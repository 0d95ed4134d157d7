"""Stata's data files."""

import re
import struct
import warnings
from pathlib import Path
from typing import Final

import pandas as pd
import pyarrow as pa

from ews.errors import EwsError
from ews.filings.cells import text_column
from ews.filings.sheet import Sheet
from ews.language.recorded import recorded

# Older files start with their release, their byte order, and a 1.
STATA: Final = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00")
# Stata counts months, quarters and half-years from 1960, and years from 0.
FIRST_YEAR_BY_MONTHS: Final = {1: 1960, 3: 1960, 6: 1960, 12: 0}


def read_stata(path: Path) -> Sheet:
    try:
        with warnings.catch_warnings(action="ignore"):
            shown = pd.read_stata(path)
            dated = shown.select_dtypes("datetime").columns.tolist()
            if dated:
                counted = pd.read_stata(path, columns=dated, convert_dates=False)
                shown = shown.assign(**{key: _last_days(shown[key], counted[key]) for key in dated})
        columns = [_cells(shown[name]) for name in shown]
    except (ArithmeticError, EOFError, LookupError, OSError, TypeError, ValueError, struct.error):
        raise EwsError(
            recorded("The Stata file is cut short or damaged. Save it again, or as CSV.")
        ) from None
    return Sheet(columns, captions=list(shown), usual_mark=".")


def _last_days(days: pd.Series, counts: pd.Series) -> pd.Series:
    """Pandas gives a quarter as its first day, which would be read as the quarter before."""
    for months, first_year in FIRST_YEAR_BY_MONTHS.items():
        if ((days.dt.year - first_year) * 12 + days.dt.month - 1 == counts * months)[
            days.notna()
        ].all():
            return days + pd.offsets.MonthEnd(months)
    return days


def _cells(values: pd.Series) -> pa.Array:
    if values.dtype == "float32":
        # Through its shortest spelling, so that 0.1 stays 0.1.
        return pa.array(values).cast(pa.string()).cast(pa.float64())
    if pd.api.types.is_numeric_dtype(values):
        return pa.array(values)
    return text_column(None if pd.isna(value) else value for value in values)
