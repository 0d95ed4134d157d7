"""Which banks have left the sector since the last run."""

from collections.abc import Container, Iterator, Mapping

from ews.domain.alerts import Departure, Exit, LastKnown
from ews.domain.reasons import StoppedFiling
from ews.domain.vocabulary import Ending


def departures_among(
    known: Mapping[str, LastKnown],
    live: Container[str],
    exits: Mapping[str, Exit],
    stopped: Container[str],
    on_file: Container[str],
) -> Iterator[Departure]:
    """Yield those that were live and are not, and those whose ending has proved to be another.

    `on_file` has every bank with a filing in use, even one too old for a run to read.
    """
    for bank_id, (name, ending) in known.items():
        if bank_id in live:
            continue
        if exit := exits.get(bank_id):
            if exit.ending != ending:
                yield Departure(bank_id, name, exit.ending, exit.note)
        elif bank_id in stopped or (ending is None and bank_id in on_file):
            if ending != Ending.STOPPED_FILING:
                yield Departure(bank_id, name, Ending.STOPPED_FILING, StoppedFiling())
        elif ending is None:
            # Its filings were withdrawn.
            yield Departure(bank_id, name, Ending.CORRECTED, None)
