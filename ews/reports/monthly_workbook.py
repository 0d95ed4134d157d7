"""The monthly report as a workbook: every row, with real numbers and dates."""

from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter
from typing import Any, Final

from msgspec.structs import asdict, replace

from ews.domain.alerts import BANK_FACTS
from ews.domain.indicator import Component
from ews.domain.vocabulary import Severity
from ews.language import later, tr, trc
from ews.output import words
from ews.output.listing import Listing
from ews.output.stationery import Stationery
from ews.reports.measures import MEASURE_HEADINGS, sheet_of
from ews.reports.monthly import MonthlyReview
from ews.reports.names import named
from ews.reports.reasons import say
from ews.reports.sector_listing import sector_headings, sector_sheet
from ews.reports.workbooks import AMOUNT, Heading, translated_workbook

PROBABILITY, SHARE, SCORE = "[<0.001]0.00E+00;0.00%", "0.0%", "0.000"
HEADINGS: Final = {
    "item": Heading(later("Item")),
    "value": Heading(later("Value")),
    "bank_id": Heading(later("Bank id")),
    "bank_name": Heading(later("Bank name")),
    "severity": Heading(later("Severity")),
    "since": Heading(later("Since")),
    "rank": Heading(later("Rank")),
    "rank_before": Heading(later("Rank before")),
    "score": Heading(later("Score"), SCORE),
    "score_before": Heading(later("Score before"), SCORE),
    "probability": Heading(later("Probability"), PROBABILITY),
    "probability_before": Heading(later("Probability before"), PROBABILITY),
    "total_assets": Heading(later("Total assets"), AMOUNT),
    "systemic": Heading(later("Systemic")),
    "period": Heading(later("Period")),
    "status": Heading(later("Status")),
    "assignee": Heading(later("Assignee")),
    "examiner": Heading(later("Examiner")),
    "region": Heading(later("Region")),
    "reason": Heading(later("Reason")),
    "alert_id": Heading(later("Alert id")),
    "alert": Heading(later("Alert")),
    "happened_on": Heading(later("Happened on")),
    "ending": Heading(later("Ending")),
    "actor": Heading(later("Actor")),
    "note": Heading(later("Note")),
    "opened_on": Heading(later("Opened on")),
    "closed_on": Heading(later("Closed on")),
    "days_open": Heading(later("Days open")),
    "change": Heading(later("Change")),
    "as_of": Heading(later("As of")),
    "banks": Heading(later("Banks")),
    "banks_on_alert": Heading(later("Banks on alert")),
    "share_of_banks": Heading(later("Share of banks"), SHARE),
    "assets_on_alert": Heading(later("Assets on alert"), AMOUNT),
    "share_of_assets": Heading(later("Share of assets"), SHARE),
    "problem": Heading(later("Problem")),
    "input": Heading(later("Input")),
    "psi": Heading(later("Stability index"), SCORE),
    "drift": Heading(later("Drift")),
    **{each.value: Heading(each.label, "0%") for each in Component},
}
BANKS_AT: Final = {
    Severity.CRITICAL: later("Banks at critical"),
    Severity.HIGH: later("Banks at high"),
    Severity.WATCH: later("Banks at watch"),
}
IN_WORDS: Final[Mapping[str, Callable[[Any], object]]] = {
    "severity": lambda severity: words.mid_sentence(named(severity)),
    "status": lambda status: words.mid_sentence(named(status)),
    "reason": lambda reason: reason and words.typeset(reason),
}


def workbook_of(review: MonthlyReview, stationery: Stationery) -> bytes:
    bank = "bank_id bank_name"
    change = f"{bank} alert_id alert severity happened_on rank reason"
    drifts = [
        (tr(each.label), each.psi, words.mid_sentence(named(each.reading, "Drift")))
        for each in review.health.drift
    ]
    sheets = {
        trc("sheet", "Summary"): Listing(["item", "value"], _summary(review, stationery)),
        trc("sheet", "Watch list"): _sheet(
            review.now.watch_list,
            f"{bank} severity since rank score probability total_assets period status assignee"
            f" examiner region reason {' '.join(BANK_FACTS)}",
        ),
        trc("sheet", "New alerts"): _sheet(review.opened, change),
        trc("sheet", "Escalated"): _sheet(review.escalated, change),
        trc("sheet", "Closed"): _sheet(
            review.closed, f"{bank} alert_id alert ending happened_on actor note"
        ),
        trc("sheet", "Closed, still in breach"): _sheet(
            review.still_in_breach, f"{bank} alert_id alert severity closed_on"
        ),
        trc("sheet", "Not taken up"): _sheet(
            review.not_taken_up, f"{bank} alert_id alert severity opened_on days_open examiner"
        ),
        trc("sheet", "Movers"): _sheet(
            review.movers,
            f"{bank} period rank rank_before score score_before probability probability_before"
            " change",
        ),
        trc("sheet", "Over time"): _sheet(
            review.over_time,
            "as_of period banks banks_on_alert share_of_banks total_assets assets_on_alert"
            " share_of_assets",
        ),
        trc("sheet", "CAMEL percentiles"): _sheet(
            (asdict(score) | score.components for score in review.now.scores),
            " ".join([bank, "rank", *review.components]),
        ),
        trc("sheet", "Overdue and unscorable"): _sheet(
            [*review.unseen, *review.stopped], f"{bank} problem period reason"
        ),
        trc("sheet", "Model health"): Listing(["input", "psi", "drift"], drifts),
    }
    sheets[trc("sheet", "Measures")] = sheet_of(review.measures)
    headings = HEADINGS | MEASURE_HEADINGS
    if figures := review.sector_figures:
        sheets[trc("sheet", "Sector")] = sector_sheet(replace(figures, by=None), every_period=True)
        sheets[trc("sheet", "Peer groups")] = sector_sheet(figures, every_period=False)
        headings = sector_headings(figures) | headings
    return translated_workbook(sheets, headings, review.amount_unit)


def _sheet(rows: Iterable[object], fields: str) -> Listing:
    keys = list(dict.fromkeys(fields.split()))
    columns = (
        map(IN_WORDS[key], column) if key in IN_WORDS else column
        for key, column in zip(keys, zip(*map(_getter(keys), rows), strict=True), strict=False)
    )
    return Listing(keys, list(zip(*columns, strict=True)))


def _getter(keys: list[str]) -> Callable[[object], tuple[object, ...]]:
    attributes = attrgetter(*keys)
    return lambda row: tuple(map(row.get, keys)) if isinstance(row, dict) else attributes(row)


def _summary(review: MonthlyReview, stationery: Stationery) -> list[tuple[str, object]]:
    now, notes = review.now, review.model.notes if review.model else ()
    return [
        (tr("Marking"), tr(stationery.marking)),
        (tr("Authority"), tr(stationery.authority)),
        (tr("Monthly report as of"), now.day),
        (tr("Covers"), review.scope or tr("The whole sector")),
        (tr("Filings of"), now.assessment.period),
        (tr("Banks"), now.banks),
        (tr("Banks with a new filing"), len(review.newly_filed)),
        (tr("Banks on alert"), len(now.watch_list)),
        *((tr(caption), len(now.watched(each))) for each, caption in BANKS_AT.items()),
        (tr("Banks in breach, closed by hand"), len(review.by_bank(review.still_in_breach))),
        (tr("Share of assets on alert"), now.share_of_assets()),
        (tr("Alerts opened"), len(review.opened)),
        (tr("Alerts escalated"), len(review.escalated)),
        (tr("Alerts closed"), len(review.closed)),
        (tr("Alerts not taken up"), len(review.not_taken_up)),
        (tr("Model"), now.assessment.model_id or say(now.assessment.no_model_because or "")),
        *((tr("Note on the model"), say(note)) for note in notes),
        (tr("Amounts are in units of"), review.amount_unit),
    ]
