"""Vetting a measure's target against what this workspace's filings can show."""

from ews.errors import EwsError
from ews.operations.workspace import Workspace
from ews.ratios.catalogue import indicator_catalogue
from ews.rules.rulebook import indicators_of, rulebooks_for
from ews.rules.target_mistakes import parse_target, slips_in
from ews.sector.merge import figure_columns
from ews.store import filings
from ews.store.sector import SectorReader

# A figure that is filed once a year is in one of these.
PERIODS_SEARCHED = 12


def checked_target(workspace: Workspace, text: str) -> str:
    """Return the target in its standard spelling, or refuse one that cannot mean what it says."""
    target, settings = parse_target(text), workspace.settings
    with workspace.database.reading() as connection:
        rulebooks = rulebooks_for(filings.jurisdiction_loaded(connection), settings)
        indicators = indicators_of(rulebooks, indicator_catalogue(settings.indicators))
        # Only a name that is no item or indicator calls for a look at the filings.
        if any(slips_in(target, indicators, ())):
            reader = SectorReader(connection, settings, workspace.today())
            filed = {
                name
                for kind, periods in reader.available.items()
                for name in figure_columns(reader.filings(periods[-PERIODS_SEARCHED:], None, kind))
            }
            if slips := list(slips_in(target, indicators, filed)):
                raise EwsError(" ".join(slips))
    return str(target)
