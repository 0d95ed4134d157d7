"""Laying out an assessment as the rows that the store keeps."""

import math
from collections import defaultdict
from itertools import compress

import pandas as pd

from ews.ratios.standing import Standing
from ews.rules.assess import RuleResults
from ews.sector.calendar import Calendar
from ews.sector.sector import Sector
from ews.store.database import Record

FROM_MODEL = [
    "mda", "logit", "probit", "mda_flag", "logit_flag", "probit_flag", "flagged", "score",
    "probability", "unscorable", "reasons", "changes", "explanation",
]  # fmt: skip
PERCENTILE_DECIMALS = 4


def score_sheet(
    sector: Sector, standing: Standing, scored: pd.DataFrame, rules: RuleResults, calendar: Calendar
) -> pd.DataFrame:
    """Return one row of the `scores` table for each bank, indexed by its id."""
    filings = standing.filings
    scored = scored.reindex(filings.index)
    sheet = scored[FROM_MODEL].assign(
        bank_name=filings["bank_name"],
        period=filings["period"],
        filing_version=filings["version"],
        periods_behind=[
            calendar.periods_behind(*each) for each in filings["period"].dt.date.items()
        ],
        total_assets=filings.get("total_assets", math.nan),
        peer_group=standing.peer_group,
        rank=scored["score"].rank(ascending=False, method="first"),
        percentiles=_objects(standing.percentiles.round(PERCENTILE_DECIMALS)),
        components=_objects(standing.components.round(PERCENTILE_DECIMALS)),
        components_year_ago=_objects(standing.components_year_ago.round(PERCENTILE_DECIMALS)),
        rules=_outcomes(rules, filings.index),
    )
    sheet["inputs"] = [
        values | (own or {})
        for values, own in zip(
            _objects(standing.values)[sheet.index], scored["inputs"], strict=True
        )
    ]
    sheet["caveats"] = [
        [*_age_caveat(period, late), *on_score, *on_ratios]
        for period, late, on_score, on_ratios in zip(
            sheet["period"],
            sheet["periods_behind"],
            scored["caveats"],
            standing.caveats[sheet.index],
            strict=True,
        )
    ]
    return sheet.join(sector.register[["examiner", "region", "systemic"]]).rename_axis("bank_id")


def peer_groups(standing: Standing) -> list[Record]:
    """Return the rows of the `peer_bands` table."""
    quartiles: dict[str, dict[str, Record]] = defaultdict(lambda: defaultdict(dict))
    for band in standing.bands.dropna(subset="median").itertuples():
        three = [band.lower, band.median, band.upper]
        quartiles[band.peer_group][band.indicator][band.period.date().isoformat()] = [
            value if math.isfinite(value) else None for value in three
        ]
    return [
        {"peer_group": group, "banks": banks, "quartiles": quartiles[group]}
        for group, banks in standing.peer_group.value_counts().to_dict().items()
    ]


def _objects(frame: pd.DataFrame) -> pd.Series:
    """Turn rows into JSON objects. Gaps are left out, and infinity, which JSON lacks, is text."""
    keys, numbers = frame.columns.tolist(), frame.to_numpy(float)
    cells = numbers.astype(object)
    cells[numbers == math.inf], cells[numbers == -math.inf] = "inf", "-inf"
    rows = zip(cells.tolist(), frame.notna().to_numpy().tolist(), strict=True)
    objects = [dict(compress(zip(keys, row, strict=True), known)) for row, known in rows]
    return pd.Series(objects, frame.index, dtype=object)


def _outcomes(rules: RuleResults, bank_ids: pd.Index) -> list[Record]:
    by_bank: dict[str, Record] = {bank_id: {} for bank_id in bank_ids}
    columns = (rules.outcomes[name].tolist() for name in ("bank_id", "rule", "outcome", "detail"))
    for bank_id, rule, outcome, detail in zip(*columns, strict=True):
        by_bank[bank_id][rule] = [outcome, detail]
    return list(by_bank.values())


def _age_caveat(period: pd.Timestamp, periods_behind: int) -> list[str]:
    note = f"The score rests on an older filing, of {period:%Y-%m-%d}: most banks have filed since."
    return [note] if periods_behind else []
