"""Printing one report for the person who asked, and telling them what it lacks."""

import logging
from typing import TYPE_CHECKING

from ews.domain.flaws import Flaws
from ews.language import in_english
from ews.reports.flaws import say_flaws

if TYPE_CHECKING:
    from ews.output.pdf import Printed
    from ews.output.stationery import Stationery

log = logging.getLogger(__name__)


def print_report(html: str, stationery: "Stationery") -> "Printed":
    from ews.output.pdf import to_pdf

    printed = to_pdf(html, stationery)
    warn_of(printed.flaws)
    return printed


@in_english()
def warn_of(flaws: Flaws | None) -> None:
    if flaws:
        log.warning("Warning: %s", say_flaws(flaws))
