"""Who has not filed: what each bank owes for the periods that have ended, due yet or not."""

from collections.abc import Iterator, Mapping

from ews.domain.filing_kinds import SOLO_MAIN
from ews.domain.loads import Lateness, MissingFiling
from ews.domain.periods import month_end
from ews.sector.calendar import calendar_of
from ews.sector.population import exits_of, population_of
from ews.sector.returns import next_filings
from ews.sector.sector import Sector
from ews.settings import Settings


def missing_filings(
    sector: Sector, settings: Settings, never_filed: Mapping[str, str]
) -> list[MissingFiling]:
    """`never_filed` has, by id, the names of the register's banks that have no filing stored.

    Unlike an overdue alert, this does not wait for most banks to have filed.
    """
    found = list(_of_filers(sector, settings)) if len(sector.dated_filings) else []
    accounted_for = {*exits_of(sector), *(each.bank_id for each in found)}
    found += [
        MissingFiling(bank_id, name, Lateness.NEVER_FILED)
        for bank_id, name in never_filed.items()
        if bank_id not in accounted_for
    ]
    order = list(Lateness)
    return sorted(found, key=lambda e: (order.index(e.status), str(e.due_on), e.bank_name))


def _of_filers(sector: Sector, settings: Settings) -> Iterator[MissingFiling]:
    calendar, today = calendar_of(sector.dated_filings, settings), sector.as_of
    population = population_of(sector, calendar, settings)
    names = population.live["bank_name"].to_dict()
    last_usable = sector.filings.groupby("bank_id")["period"].max().dt.date.to_dict()
    owed = list(next_filings(population.other_filings, sector, settings))
    for bank_id, heard in population.last_main_periods.items():
        if last_usable.get(bank_id) != heard:
            due_on, last = calendar.due_on(heard), last_usable.get(bank_id)
            yield MissingFiling(bank_id, names[bank_id], Lateness.SET_ASIDE, heard, due_on, last)
        period = month_end(heard, calendar.frequency_of(bank_id))
        owed.append((bank_id, SOLO_MAIN, heard, period, calendar.due_on(period)))
    for bank_id, kind, last, period, due_on in owed:
        if period < today:
            status = Lateness.LATE if today > due_on else Lateness.NOT_YET_DUE
            yield MissingFiling(bank_id, names[bank_id], status, period, due_on, last, *kind)
    for bank in population.lately_stopped:
        period = month_end(bank.period, calendar.frequency_of(bank.bank_id))
        due_on = calendar.due_on(period)
        yield MissingFiling(
            bank.bank_id, bank.bank_name, Lateness.STOPPED, period, due_on, bank.period
        )
