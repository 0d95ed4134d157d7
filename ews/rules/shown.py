"""What a bank's report shows of the filings that it is not scored on."""

from collections import defaultdict
from collections.abc import Collection
from typing import Final

import numpy as np

from ews.domain.items import ITEMS, KEY_ITEMS, ItemKind
from ews.domain.periods import SCORECARD_PERIODS
from ews.domain.scores import OtherFilings
from ews.ratios.notes import term_for
from ews.rules.evidence import Evidence
from ews.sector.merge import figure_columns

HEADLINES: Final = ("R1", "R6", "R9")
MOST_FILED_FIGURES: Final = 8


def other_filings_shown(
    evidence: Evidence, limited: Collection[str]
) -> dict[str, list[OtherFilings]]:
    """Return, by bank, the indicators that have limits and the main amounts, for the last dates."""
    shown = defaultdict(list)
    for kind, ledger, is_own in evidence.ledgers():
        if kind is None:
            continue
        ratios = [
            key
            for key in (evidence.standing.ledger if kind.is_main else ledger).indicators
            if key in HEADLINES or key in limited
        ]
        filed = KEY_ITEMS if kind.is_main else _filed(figure_columns(evidence.other_filings[kind]))
        columns = {key: ledger.column(key) for key in ratios}
        columns |= {
            key: ledger.column(key) if key in ledger.indicators else ledger.filed(key)
            for key in filed
        }
        terms = [term_for(ledger, key) for key in columns]
        table, own = np.array(list(columns.values())), np.flatnonzero(is_own)
        periods = ledger.filings["period"].to_numpy("datetime64[D]")
        for bank_id, at in ledger.filings.iloc[own].groupby("bank_id").indices.items():
            rows = own[at[-SCORECARD_PERIODS:]]
            values = table[:, rows]
            figures = [
                (terms[line], [None if np.isnan(each) else each for each in values[line].tolist()])
                for line in np.flatnonzero(~np.isnan(values).all(axis=1))
            ]
            shown[bank_id].append(OtherFilings(kind, periods[rows].tolist(), figures))
    return dict(shown)


def _filed(columns: list[str]) -> list[str]:
    about_income = {key for key, item in ITEMS.items() if item.kind is ItemKind.BASIS}
    figures = [key for key in columns if key not in about_income and not key.startswith("income_")]
    return figures[:MOST_FILED_FIGURES]
