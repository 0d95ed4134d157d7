"""The ways in which a bank leaves the sector, as a run's notes name them beside its id."""

from collections.abc import Mapping
from typing import Final

from ews.domain.vocabulary import Ending
from ews.language import later

EXIT_NAMES: Final[Mapping[str, str]] = {
    # Translators: a bank's failure, as in "Bank 12 (failure)".
    Ending.FAILURE: later("failure"),
    Ending.MERGER: later("merger"),
    Ending.CLOSURE: later("closure"),
    Ending.STOPPED_FILING: later("stopped filing"),
}
