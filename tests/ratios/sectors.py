"""Small sectors, written out in the tests that use them."""

from datetime import date

import pandas as pd
from msgspec.structs import asdict

from ews.models.accounts import Account
from ews.ratios.compute import Ledger
from ews.ratios.standing import standing_of
from ews.reports.reasons import say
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
        filings=filings_of(*rows).assign(bank_name="A bank"),
        events=pd.DataFrame(columns=["bank_id", "date", "event"]),
        register=pd.DataFrame(register or {}),
        jurisdiction=jurisdiction,
        stand_ins=stand_ins or {},
    )


def standing_in(sector, **settings):
    return standing_of(sector, sector.filings["bank_id"], Settings.model_validate(settings))


def compute_indicators(filings, indicators, stand_ins=None):
    return Ledger(filings, indicators, stand_ins).frame()


def in_words(scoring):
    """Each bank's verdicts beside its account, with the reasons as sentences."""
    rows = {
        bank_id: asdict(account)
        | {
            name: list(map(say, getattr(account, name)))
            for name in ("reasons", "changes", "caveats")
        }
        | {"unscorable": account.unscorable and say(account.unscorable)}
        for bank_id, account in scoring.accounts().items()
    }
    accounts = pd.DataFrame(rows.values(), list(rows), Account.__struct_fields__, dtype=object)
    return scoring.verdicts.join(accounts)


def banks(count, **figures):
    """Banks B000, B001 and so on. A figure is a number, or a function of the bank's number."""
    return [
        {"bank_id": f"B{n:03}", **{k: v(n) if callable(v) else v for k, v in figures.items()}}
        for n in range(count)
    ]
