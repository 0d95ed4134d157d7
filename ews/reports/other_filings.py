"""What a bank's report says of the filings that it is not scored on."""

from collections.abc import Container, Iterator
from datetime import date
from typing import NamedTuple

from ews.domain.indicator import ShownAs, Term
from ews.domain.items import AMOUNTS
from ews.domain.reasons import Compared
from ews.domain.scores import OtherFilings
from ews.language import tr
from ews.output import words
from ews.reports.bank_record import BankRecord
from ews.reports.filing_kinds import say_in, say_kind
from ews.reports.reasons.figures import say_move


class OtherFilingsTable(NamedTuple):
    """A row is a label, its values, and whether one of them is past a limit."""

    title: str
    periods: list[date]
    rows: list[tuple[str, list[str], bool]]


def tables_of(bank: BankRecord) -> list[OtherFilingsTable]:
    tables = []
    for each in bank.filed_beside:
        breached = {e.term.key for e in bank.past_limits(bank.assessment.rules, each.kind)}
        rows = [(*_row(bank, term, values), term.key in breached) for term, values in each.figures]
        tables.append(OtherFilingsTable(words.capitalised(say_kind(each.kind)), each.periods, rows))
    return tables


def breaches_in(bank: BankRecord, rules: Container[str]) -> Iterator[tuple[OtherFilings, Compared]]:
    """Yield each figure of those filings that trips one of the rules."""
    for each in bank.filed_beside:
        for figure in bank.past_limits(rules, each.kind):
            yield each, figure


def moves_past_limits(bank: BankRecord) -> Iterator[str]:
    """Tell how each such figure moved since the filing before of its own kind."""
    for filed, figure in breaches_in(bank, bank.assessment.rules):
        values = dict(filed.figures).get(figure.term, ())
        earlier = [
            v for day, v in zip(filed.periods, values, strict=False) if day < (figure.period or day)
        ]
        if earlier and earlier[-1] not in (None, figure.value):
            move = say_move(figure.term, earlier[-1] or 0, figure.value)
            yield say_in(filed.kind, tr("{move} on {period}.", move=move, period=figure.period))


def _row(bank: BankRecord, term: Term, values: list[float | None]) -> tuple[str, list[str]]:
    if term.key not in AMOUNTS or term.shown_as != ShownAs.NUMBER:
        shown = (words.MISSING if v is None else term.shown_as.write(v) for v in values)
        return term.name, [each.replace("-", "−") for each in shown]
    scale = bank.amount_scale
    amounts = [words.number(value and value * bank.amount_unit / scale.size, 1) for value in values]
    return f"{term.name}, {scale.caption}", amounts
