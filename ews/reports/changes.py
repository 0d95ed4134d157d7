"""What changed in a bank's latest filing."""

from typing import Final

from ews.domain.indicator import Component
from ews.domain.reasons import Mover, Reason
from ews.language import tr
from ews.output import words
from ews.reports.bank_record import HEADLINE_RATIOS, BankRecord
from ews.reports.moves import LEAST_SHARE, Move, notable
from ews.reports.other_filings import moves_past_limits
from ews.reports.reasons import say

MOST_NAMED: Final = 3


def what_changed(bank: BankRecord) -> list[str]:
    """A fall in capital comes first, and then what moved the score.

    A model does not see all that matters, so other ratios follow: those that worsened, or where it
    names nothing, any that moved.
    """
    recorded = bank.score.changes if bank.score else ()
    named = {each.term.key for each in recorded if isinstance(each, Mover)}
    moves = notable(bank.latest_moves)
    capital = _fall_in_capital(bank, moves, named)
    told = {move.indicator.component for move in moves if move.indicator.key in named}
    others: dict[Component, Move] = {}
    for move in sorted(moves, key=lambda each: each.risk <= 0):
        if move.risk > 0 or not recorded:
            others.setdefault(move.indicator.component, move)
    for component in told | ({Component.CAPITAL} if capital else set()):
        others.pop(component, None)
    eases = [each for each in recorded if isinstance(each, Mover) and each.points < 0]
    raises = [each for each in recorded if each not in eases]
    raises.sort(key=lambda each: not _is_of_capital(each, bank))
    sentences = [*map(say, raises), *(move.sentence for move in others.values()), *map(say, eases)]
    return [*capital, *dict.fromkeys(moves_past_limits(bank)), *sentences][:MOST_NAMED]


def _is_of_capital(change: Reason, bank: BankRecord) -> bool:
    named = bank.indicators.get(change.term.key) if isinstance(change, Mover) else None
    return named is not None and named.component == Component.CAPITAL


def _fall_in_capital(bank: BankRecord, moves: list[Move], named: set[str]) -> list[str]:
    """Name the best-known ratio that fell, or else equity, which can shrink along with assets."""
    falls = [m for m in moves if m.risk > 0 and m.indicator.component == Component.CAPITAL]
    if any(move.indicator.key in named for move in falls):
        return []
    if falls:
        return [min(falls, key=lambda move: move.indicator.key not in HEADLINE_RATIOS).sentence]
    before, now = [None, None, *bank.figures.get("total_equity", ())][-2:]
    if before is None or now is None or before - now <= LEAST_SHARE * abs(before):
        return []
    was, left = (words.amount(each * bank.amount_unit) for each in (before, now))
    return [tr("Equity fell from {before} to {now}.", before=was, now=left)]
