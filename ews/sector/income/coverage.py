"""Marking each filing with the months that its income covers."""

from collections.abc import Iterable, Iterator
from typing import Final

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ews.domain.income import IN_DOUBT, IncomeBasis
from ews.domain.loads import Source
from ews.filings.cells import Mask
from ews.sector.bank_rows import bank_numbers
from ews.sector.calendar import Months, are_yearly, month_numbers
from ews.sector.income.settle import (
    BANK_PROOF,
    BASES,
    CALENDAR_YEAR,
    COVERED,
    DECLARED_PROOF,
    MONTHS_COUNTED,
    SECTOR_PROOF,
    YEAR_ENDS,
    Belief,
    Beliefs,
    follow,
    scheme_of,
)
from ews.sector.income.steps import (
    PROFITS,
    RUNNING_TOTALS,
    Steps,
    steps_of_banks,
    steps_of_sector,
)
from ews.sector.units.of_part import is_in_other_unit
from ews.settings import Settings

# Their regulators' forms are for the calendar year to date, whichever periods someone loads.
CALENDAR_JURISDICTIONS: Final = ("US", "UA")
# The same quarter of two years may have been loaded for comparison.
FEWEST_YEARS: Final = 3
BASIS_COLUMNS: Final = ["income_months", "fiscal_year_end_month"]


def with_income_months(
    filings: pd.DataFrame, settings: Settings, sources: Iterable[Source], *, hindsight: bool
) -> pd.DataFrame:
    """Give the whole sector's filings, sorted by bank and period. Fill in or add these columns:

    income_months: the months that income covers, or IN_DOUBT.
    fiscal_year_end_month: the last month of the fiscal year.
    income_is_inferred: 1 where the figures contradict the basis that was presumed.
    income_revised_after: without `hindsight`, a filing is marked by those up to its own period,
        and this counts the months until later ones showed that mark to be wrong.
    """
    calendar = [each.name for each in sources if each.jurisdiction in CALENDAR_JURISDICTIONS]
    is_calendar = filings["source"].isin(calendar).to_numpy()
    if is_calendar.all() and not settings.income.banks:
        return filings
    months, stated = month_numbers(filings["period"]), filings.reindex(columns=BASIS_COLUMNS)
    presumed, is_open = _presumed(filings, stated, is_calendar, settings, hindsight)
    schemes, is_doubted = presumed.copy(), np.zeros(len(filings), bool)
    revised_in = np.full(len(filings), np.inf)
    for usual in np.unique(presumed[is_open]).tolist():
        group = is_open & (presumed == usual)
        for rows, beliefs in _inferred(filings, group, usual, settings, hindsight):
            belief, at = beliefs.last if hindsight else beliefs.first, months[rows]
            schemes[rows], is_doubted[rows] = belief.schemes[at], belief.is_doubted[at]
            revised_in[rows] = np.inf if hindsight else beliefs.revised_in[at]
    covered = np.where(is_doubted, IN_DOUBT, COVERED[schemes, months % 12])
    if (schemes == CALENDAR_YEAR).all() and not is_doubted.any() and np.isinf(revised_in).all():
        return filings
    return filings.assign(
        income_months=stated["income_months"].where(stated["income_months"].notna(), covered),
        fiscal_year_end_month=YEAR_ENDS[schemes].astype(float),
        income_is_inferred=(schemes != presumed).astype(float),
        income_revised_after=revised_in - months,
    )


def _presumed(
    filings: pd.DataFrame,
    stated: pd.DataFrame,
    is_calendar: Mask,
    settings: Settings,
    hindsight: bool,
) -> tuple[Months, Mask]:
    """Return each filing's scheme as it is declared, and where the figures may contradict that.

    Later lines overrule earlier ones.
    """
    income = settings.income
    bases = np.full(len(filings), BASES.index(income.basis or IncomeBasis.YEAR_TO_DATE))
    year_ends = np.full(len(filings), income.fiscal_year_end_month or 12)
    is_yearly = _close_their_year(filings, settings, hindsight)
    is_final = is_yearly | is_calendar
    bases[is_final] = BASES.index(IncomeBasis.YEAR_TO_DATE)
    year_ends[is_yearly] = filings["period"].dt.month[is_yearly]
    year_ends[is_calendar] = 12
    for bank_id, own in income.banks.items():
        rows = (filings["bank_id"] == bank_id).to_numpy()
        if own.fiscal_year_end_month:
            year_ends[rows] = own.fiscal_year_end_month
        if own.basis:
            bases[rows] = BASES.index(own.basis)
            is_final |= rows
    in_file = stated["fiscal_year_end_month"].to_numpy()
    year_ends = np.where(np.isin(in_file, YEAR_ENDS), in_file, year_ends).astype(int)
    return scheme_of(bases, year_ends), ~is_final & stated["income_months"].isna().to_numpy()


def _close_their_year(filings: pd.DataFrame, settings: Settings, hindsight: bool) -> Mask:
    if settings.frequency or settings.income.basis or settings.income.fiscal_year_end_month:
        return np.full(len(filings), settings.frequency == "annual")
    periods_seen = filings["period"].rank(method="dense")
    is_shown = (periods_seen.max() if hindsight else periods_seen.to_numpy()) >= FEWEST_YEARS
    return are_yearly(filings) & is_shown


def _inferred(
    filings: pd.DataFrame, is_open: Mask, usual: int, settings: Settings, hindsight: bool
) -> Iterator[tuple[NDArray[np.intp], Beliefs]]:
    """Yield the sector's beliefs with the rows that they are for, then those of odd banks."""
    figures = filings.filter(["period", "total_assets", *RUNNING_TOTALS, *PROFITS])
    for item in figures:
        figures[item] = figures[item].mask(is_in_other_unit(item, filings))
    has_income = figures.filter([*RUNNING_TOTALS, *PROFITS]).notna().any(axis="columns").to_numpy()
    banks, is_evidence = bank_numbers(filings), is_open & has_income
    steps = steps_of_banks(figures[is_evidence], banks[is_evidence])
    if not len(steps):
        return
    last_month = month_numbers(filings["period"]).max()
    sector = Beliefs.unshaken(Belief.always(usual, last_month))
    if settings.income.basis:
        sector = follow(steps_of_sector(steps), sector, DECLARED_PROOF).doubting_all_but(usual)
    else:
        sector = follow(steps_of_sector(steps), sector, SECTOR_PROOF)
    yield np.flatnonzero(is_open), sector
    if hindsight:
        presumed = Beliefs.unshaken(sector.last)
    else:
        presumed = Beliefs(sector.first, sector.first, sector.revised_in)
        steps = steps[sector.revised_in[steps.start] > steps.end]
    for bank in _suspects(steps, presumed.last):
        own = steps[slice(*np.searchsorted(steps.bank, [bank, bank + 1]))]
        rows = np.arange(*np.searchsorted(banks, [bank, bank + 1]))
        yield rows[is_open[rows]], follow(own, presumed, BANK_PROOF)


def _suspects(steps: Steps, belief: Belief) -> NDArray[np.intp]:
    """Return the few banks that have breaks enough to be worth following one by one."""
    broken = steps[steps.breaks(*belief.covering(steps))]
    needed = np.where(broken.is_profit, BANK_PROOF[True].breaks, BANK_PROOF[False].breaks)
    needed[(belief.schemes[broken.end] != CALENDAR_YEAR) & ~broken.is_profit] = 1
    first = np.arange(len(broken)) - needed + 1
    first, is_far = first.clip(0), first < 0
    is_far |= broken.end - broken.end[first] >= MONTHS_COUNTED
    return np.unique(broken.bank[~is_far & (broken.bank == broken.bank[first])])
