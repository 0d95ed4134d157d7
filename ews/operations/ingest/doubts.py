"""Ids, events and income that load, but may not mean what their sender thinks."""

from calendar import month_name
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from ews.sector.events import bare_id, filers_meant
from ews.sector.fiscal_year import never_starts_again, year_end_month
from ews.store.database import Connection
from ews.store.filings import known_aliases, sample_filings
from ews.store.filings.names import ids_of_other_banks
from ews.store.filings.register import last_periods_ever, read_events

EXAMPLES = 5

# What is in doubt, and a case of it.
Doubt = tuple[str, str]


def find_doubts(connection: Connection) -> set[Doubt]:
    last_periods, former_ids = last_periods_ever(connection), known_aliases(connection, "id")
    return {
        *_ids_alike(last_periods.keys() - former_ids.keys()),
        *_odd_income(connection),
        *_odd_events(connection, last_periods, former_ids),
        *(
            (
                "The register joins ids that filed different totals for one period, so they stay"
                " apart. Another scheme's id needs its prefix",
                f"{alias} of {bank_id} (as in rssd:{alias})",
            )
            for alias, bank_id in ids_of_other_banks(connection)
        ),
    }


def describe_doubts(doubts: set[Doubt]) -> list[str]:
    """Give one sentence for each kind of doubt, with its first few cases."""
    cases = defaultdict(list)
    for kind, case in sorted(doubts):
        cases[kind].append(case)
    return [
        f"{kind}: {', '.join(found[:EXAMPLES])}"
        + (f" and {len(found) - EXAMPLES:,} more." if len(found) > EXAMPLES else ".")
        for kind, found in cases.items()
    ]


def _ids_alike(bank_ids: set[str]) -> Iterator[Doubt]:
    alike = defaultdict(list)
    for bank_id in bank_ids:
        alike[bare_id(bank_id)].append(bank_id)
    for ids in alike.values():
        if len(ids) > 1:
            yield (
                "Ids that differ only in case or leading zeros are separate banks, unless the"
                " register lists one under the other's other_ids",
                " and ".join(sorted(ids)),
            )


def _odd_income(connection: Connection) -> Iterator[Doubt]:
    sample = sample_filings(connection, date.max, None)
    if (month := year_end_month(sample)) != 12:
        yield "Income shows that the fiscal year ends in", month_name[month]
    if never_starts_again(sample):
        yield (
            "Income is read as the year to date, but it never starts again, so income ratios will"
            " be wrong. Load the files again with the months that income covers",
            "a column or profile key income_months, such as 3 or 12",
        )


def _odd_events(
    connection: Connection, last_periods: dict[str, date], former_ids: dict[str, str]
) -> Iterator[Doubt]:
    events = read_events(connection, date.max, None)
    known = {*last_periods, *former_ids, *former_ids.values()}
    meant = filers_meant({event.bank_id for event in events} - known, last_periods)
    for written, day, event in events:
        if written in meant:
            yield "Events count for the bank with nearly their id", f"{written} as {meant[written]}"
        elif last_periods and written not in known:
            yield "Events have no effect for banks without filings", written
        if event != "distress" and day < last_periods.get(meant.get(written, written), date.min):
            yield "Exits are ignored where later filings follow", f"{written} ({event}, {day})"
