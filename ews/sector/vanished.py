"""Finding the columns that banks used to give, and that their newest filings lack."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import date
from difflib import SequenceMatcher
from typing import Final

import numpy as np
import pandas as pd
from msgspec import structs

from ews.domain.built_in import CORE_RATIOS
from ews.domain.filing_kinds import INTERIM_RETURN, FilingKind
from ews.domain.items import IDENTITIES, KEY_ITEMS
from ews.domain.trouble import ColumnsVanished, ColumnsVanishedForSome, LostColumn
from ews.sector.bank_rows import among, are_first, are_last, bank_numbers
from ews.sector.calendar import month_numbers
from ews.sector.merge import KEY, figure_columns
from ews.sector.sector import Sector

Banks = tuple[str, ...]

# Blanks are no coincidence in this many banks, if they are this share of those that gave a figure.
FEWEST_BANKS: Final = 3
NEARLY_ALL: Final = 0.8
# A figure that has not come for longer belongs to an older form.
MONTHS_MISSED: Final = 24
# A new column may be an old one renamed if its name is this alike, or its values this near.
NAMES_ALIKE: Final = 0.6
FACTOR_APART: Final = 30
# These matter too much to wait a year on the chance that they are yearly.
IN_EVERY_FILING: Final = {
    *KEY_ITEMS,
    *CORE_RATIOS,
    *("regulatory_capital", "tier1_capital", "risk_weighted_assets"),
    *("nonperforming_loans", "loan_loss_allowance", "provisions", "cash", "securities"),
}


def vanished_columns(
    sector: Sector, live: pd.Index, used: Collection[str]
) -> list[ColumnsVanished | ColumnsVanishedForSome]:
    """`used` names the figures that mean something here. Any other may be one of them renamed.

    A missing figure is an ordinary blank unless its file had no such column, nearly every bank
    of its source lacks it too, or a new column has taken its place.
    """
    filings = sector.filings[among(sector.filings["bank_id"], live)]
    latest = filings[are_last(filings)].set_index("bank_id")
    figures = figure_columns(filings)
    needed = [key for key in figures if key in used and not _follows_from_others(key, latest)]
    lapses = dict(_lapses(filings, latest, needed))
    filed = frozenset[str]().union(*set(sector.file_columns.values())) or figures
    unused = [key for key in figures if key in filed and key not in used]
    renamed = _renamed(lapses, filings, latest, unused)

    # Columns that went together are one trouble.
    together: dict[tuple[date, Banks], dict[LostColumn, Banks]] = defaultdict(dict)
    for key, lapsed in lapses.items():
        new = renamed.get(key)
        gave = filings.loc[filings[key].notna(), KEY]
        is_lost = _not_in_file(sector, lapsed, key) | _with_source(lapsed, latest, gave)
        is_lost &= ~lapsed["may_be_yearly"]
        lost = lapsed[is_lost | (latest[new][lapsed.index].notna() if new else False)]
        if not lost.empty:
            banks, last_given = tuple(lost.index), lost["last_given"].max()
            is_general = len(banks) >= NEARLY_ALL * gave["period"].eq(last_given).sum()
            together[last_given.date(), () if is_general else banks][LostColumn(key, new)] = banks
    return [
        ColumnsVanishedForSome(tuple(columns), day, some)
        if some
        else ColumnsVanished(tuple(columns), day, tuple(sorted(set().union(*columns.values()))))
        for (day, some), columns in together.items()
    ]


def vanished_from_others(
    sector: Sector, other_filings: Mapping[FilingKind, pd.DataFrame], used: Collection[str]
) -> Iterator[ColumnsVanishedForSome]:
    """Look in each named kind of filing by itself. The interim return is a medley."""
    for kind, filings in other_filings.items():
        if kind.return_name != INTERIM_RETURN:
            alone = replace(sector, filings=filings, file_columns={})
            for each in vanished_columns(alone, pd.Index(filings["bank_id"].unique()), used):
                yield structs.replace(each, kind=kind)


def _follows_from_others(key: str, latest: pd.DataFrame) -> bool:
    if key not in IDENTITIES:
        return False
    others = latest.reindex(columns=[each for each in IDENTITIES if each != key])
    return bool(others.notna().all(axis="columns")[latest[key].isna()].all())


def _lapses(
    filings: pd.DataFrame, latest: pd.DataFrame, keys: list[str]
) -> Iterator[tuple[str, pd.DataFrame]]:
    dated = filings.filter([*KEY, "fiscal_year_end_month"]).assign(is_first=are_first(filings))
    banks = bank_numbers(filings)
    for key in keys:
        if (was_given := filings[key].notna() & latest[key].isna().to_numpy()[banks]).any():
            given = dated[was_given].assign(value=filings[key])
            if len(lapsed := _lapsed(given, latest, key)):
                yield key, lapsed


def _lapsed(given: pd.DataFrame, latest: pd.DataFrame, key: str) -> pd.DataFrame:
    """By bank_id, where the latest filing lacks a figure that was due: period, last_given, value.

    A bank's figure is due as often as it has ever come. One that came once is due a year on, or
    at once if it came in the bank's first filing. If that closed a year, it `may_be_yearly`.
    """
    months = pd.Series(month_numbers(given["period"]), given.index)
    gaps = months.groupby(given["bank_id"]).diff().groupby(given["bank_id"]).min()
    last = given.drop_duplicates("bank_id", keep="last").set_index("bank_id")
    step = gaps.fillna(last["is_first"].map({True: 1, False: 12})).reindex(last.index)
    lapsed = last[["value"]].assign(period=latest["period"], last_given=last["period"])
    since = month_numbers(lapsed["period"]) - month_numbers(last["period"])
    closed_a_year = last["period"].dt.month == last.get("fiscal_year_end_month", 12)
    is_only_one = closed_a_year & gaps.reindex(last.index).isna()
    lapsed["may_be_yearly"] = is_only_one & (since < 12) & (key not in IN_EVERY_FILING)
    return lapsed[(since >= step) & (since <= MONTHS_MISSED)]


def _not_in_file(sector: Sector, lapsed: pd.DataFrame, key: str) -> pd.Series:
    filed = zip(lapsed.index, lapsed["period"].dt.date, strict=True)
    return pd.Series(
        [key not in sector.file_columns.get(each, {key}) for each in filed], lapsed.index
    )


def _with_source(lapsed: pd.DataFrame, latest: pd.DataFrame, gave: pd.DataFrame) -> pd.Series:
    """Mark the banks that ceased to give a figure together with nearly all of their source."""
    cohorts = lapsed.assign(source=latest["source"]).groupby(["source", "last_given"])["period"]
    giving = gave.groupby([gave["bank_id"].map(latest["source"]), "period"]).size()
    return cohorts.transform(
        lambda cohort: len(cohort) >= max(FEWEST_BANKS, NEARLY_ALL * giving[cohort.name])
    ).astype(bool)


def _renamed(
    lapses: dict[str, pd.DataFrame], filings: pd.DataFrame, latest: pd.DataFrame, unused: list[str]
) -> dict[str, str]:
    """Pair vanished columns with new ones, the likeliest pairs first."""
    pairs: dict[str, str] = {}
    for _, key, new in sorted(_candidates(lapses, filings, latest, unused)):
        if key not in pairs and new not in pairs.values():
            pairs[key] = new
    return pairs


def _candidates(
    lapses: dict[str, pd.DataFrame], filings: pd.DataFrame, latest: pd.DataFrame, unused: list[str]
) -> Iterator[tuple[float, str, str]]:
    """Yield how unlike they are for each new column that came just where an old one went."""
    for new in unused:
        values = latest[new].dropna()
        first_given = filings[filings[new].notna()].groupby("bank_id")["period"].min()
        for key, lapsed in lapses.items():
            took_over = lapsed.join(values.rename("new"), how="inner")
            took_over = took_over[first_given[took_over.index] > took_over["last_given"]]
            if took_over.empty or len(took_over) < NEARLY_ALL * len(values):
                continue
            sizes = np.log(took_over[["new", "value"]].abs().replace(0, np.nan))
            gaps = (sizes["new"] - sizes["value"]).abs().dropna()
            apart = gaps.median() / np.log(FACTOR_APART) if len(gaps) else 1
            alike = SequenceMatcher(None, key, new).ratio()
            if apart <= 1 or alike >= NAMES_ALIKE:
                yield apart - alike, key, new
