"""How a bank's own ratios moved. A percentile cannot say: it stays put when all banks sink."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Final, NamedTuple

from ews.domain.built_in import RESTATED
from ews.domain.indicator import Component, Indicator, ShownAs
from ews.language import trc
from ews.reports.reasons.figures import say_move

# A move is notable from this share of the ratio's own size, if it is also...
LEAST_SHARE: Final = 0.03
# ...this share of the distance between the peers' quartiles, or a point of a percentage.
NOTABLE_SPREADS: Final = 0.2
POINT: Final = 0.01
# Half a point of capital is always notable, and under a tenth of a point never.
CAPITAL_MATTERS, CAPITAL_NOISE = 0.005, 0.001
# These only repeat the move of the ratio beside them.
ECHOES: Final = {"R4": "R1", "R5": "R1", **RESTATED}

Quartiles = Sequence[float | None]


class Move(NamedTuple):
    indicator: Indicator
    before: float
    now: float
    # The distance between the peers' quartiles, or 0 if that is not known.
    spread: float

    @property
    def risk(self) -> int:
        """+1 if it is for the worse, -1 if for the better, and 0 where neither side is safe."""
        return self.indicator.riskier.sign * (1 if self.now > self.before else -1)

    @property
    def size(self) -> float:
        """From 1 on, it is notable."""
        if self.now == self.before:
            return 0
        if math.isinf(distance := abs(self.now - self.before)):
            return math.inf
        is_percentage = self.indicator.shown_as == ShownAs.PERCENT
        share = distance / max(abs(self.before), abs(self.now)) / LEAST_SHARE
        if is_percentage and self.indicator.component == Component.CAPITAL:
            # Capital is held to limits, so it is not measured by the spread of peers.
            return min(max(share, distance / CAPITAL_MATTERS), distance / CAPITAL_NOISE)
        spreads = distance / self.spread / NOTABLE_SPREADS if self.spread else share
        return min(share, max(spreads, distance / POINT * is_percentage))

    @property
    def sentence(self) -> str:
        return f"{say_move(self.indicator.term, self.before, self.now)}."


def moves_of(
    indicators: Iterable[Indicator],
    before: Mapping[str, float | None],
    now: Mapping[str, float | None],
    quartiles: Mapping[str, Quartiles],
) -> list[Move]:
    """Return a move for each indicator that is known at both dates, the largest first."""
    moves = [
        Move(each, then, value, (upper or 0) - (lower or 0))
        for each in indicators
        if (then := before.get(each.key)) is not None and (value := now.get(each.key)) is not None
        for lower, _, upper in [quartiles[each.key]]
    ]
    known = {move.indicator.key for move in moves}
    distinct = (move for move in moves if ECHOES.get(move.indicator.key) not in known)
    return sorted(distinct, key=lambda move: -move.size)


def notable(moves: Iterable[Move]) -> list[Move]:
    return [move for move in moves if move.size >= 1]


def trend_of(moves: Sequence[Move], *, is_partial: bool) -> str | None:
    """Sum up one component. It `is_partial` if a ratio that was known before no longer is."""
    risks = [move.risk for move in notable(moves) if move.risk]
    if 1 in risks:
        return f"▲ {trc('over a year', 'Worse')}" if sum(risks) > 0 else trc("over a year", "Mixed")
    if is_partial or not any(move.risk for move in moves):
        return None
    return f"▼ {trc('over a year', 'Better')}" if risks else trc("over a year", "Steady")
