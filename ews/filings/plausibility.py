"""Finding filings that are a thousand times, or a thousandth of, the one before."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Final

UNIT_STEP: Final = 1000
# The bank itself may have doubled or halved while the unit changed.
ORDINARY_CHANGE: Final = 2
SMALLEST_JUMP: Final = UNIT_STEP / ORDINARY_CHANGE


@dataclass(frozen=True)
class Jump:
    period: date
    assets: float
    previous_period: date
    previous_assets: float
    confirmed_in: date | None

    def describe(self) -> str:
        factor = self.assets / self.previous_assets
        change = f"{factor:,.0f} times" if factor > 1 else f"1/{1 / factor:,.0f} of"
        return (
            f"Total assets of {self.assets:,.10g} are {change} those of {self.previous_period}"
            f" ({self.previous_assets:,.10g}): the unit may be wrong."
        )


def is_jump(before: float | None, after: float | None) -> bool:
    """Doubt any thousand-fold rise, but a fall only if it is by about a power of a thousand.

    A bank that sells its business leaves a shell of any size, and no next filing to confirm it.
    """
    if not before or not after or before < 0 or after < 0:
        return False
    if after > before:
        return after / before >= SMALLEST_JUMP
    steps = math.log(before / after, UNIT_STEP)
    return round(steps) > 0 and UNIT_STEP ** abs(steps - round(steps)) <= ORDINARY_CHANGE


def find_jumps(assets_by_period: Mapping[date, float]) -> Iterator[Jump]:
    """Compare each of one bank's filings with the last one that is not itself in doubt.

    The next filing confirms a jump by lying nearer to the new size than to the old.
    """
    series = sorted(assets_by_period.items())
    trusted_period, trusted = series[0]
    for (period, assets), following in zip(series, [*series[1:], None], strict=True):
        if is_jump(trusted, assets):
            confirmed_in = None
            if following and _distance(following[1], assets) < _distance(following[1], trusted):
                confirmed_in = following[0]
            yield Jump(period, assets, trusted_period, trusted, confirmed_in)
            if not confirmed_in:
                continue
        trusted_period, trusted = period, assets


def _distance(one: float, other: float) -> float:
    return abs(math.log(one / other))
