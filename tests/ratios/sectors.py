"""Small sectors, written out in the tests that use them."""

from datetime import date

import pandas as pd

from ews.ratios.standing import standing_of
from ews.sector.sector import Sector
from ews.settings import Settings


def filings_of(*rows):
    """Each row is a dict of figures. Bank A and the end of 2023 go without saying."""
    frame = pd.DataFrame([{"bank_id": "A", "period": "2023-12-31", **row} for row in rows])
    figures = dict.fromkeys(frame.columns[2:], float)
    frame = frame.astype({"period": "datetime64[us]", **figures})
    return frame.sort_values(["bank_id", "period"], ignore_index=True)


def sector_of(*rows, jurisdiction=None, register=None, stand_ins=None):
    return Sector(
        as_of=date(2030, 1, 1),
        filings=filings_of(*rows),
        events=pd.DataFrame(columns=["bank_id", "date", "event"]),
        register=pd.DataFrame(register or {}),
        jurisdiction=jurisdiction,
        months_per_filing=3,
        stand_ins=stand_ins or {},
    )


def standing_in(sector, **settings):
    return standing_of(sector, sector.filings["bank_id"], Settings.model_validate(settings))


def banks(count, **figures):
    """Banks B000, B001 and so on. A figure is a number, or a function of the bank's number."""
    return [
        {"bank_id": f"B{n:03}", **{k: v(n) if callable(v) else v for k, v in figures.items()}}
        for n in range(count)
    ]
