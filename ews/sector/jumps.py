"""Finding filings that are a thousand times, or a thousandth of, the one before."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import Final, NamedTuple

from ews.language.recorded import Value, recorded, recorded_n

UNIT_STEP: Final = 1000
# The bank itself may have doubled or halved while the unit changed.
ORDINARY_CHANGE: Final = 2
SMALLEST_JUMP: Final = UNIT_STEP / ORDINARY_CHANGE
A_YEAR: Final = timedelta(366)


class Size(NamedTuple):
    assets: float
    # Given only where the whole balance sheet is, and so has been seen to add up.
    liabilities: float | None = None


@dataclass(frozen=True)
class Jump:
    period: date
    assets: float
    previous_period: date
    previous_assets: float
    confirmed_in: date | None

    def describe(self) -> str:
        factor = self.assets / self.previous_assets
        values: dict[str, Value] = {
            "assets": round(self.assets),
            "period": self.previous_period,
            "earlier": round(self.previous_assets),
        }
        if factor > 1:
            return recorded_n(
                "Total assets of {assets} are {count} time those of {period} ({earlier}): the unit"
                " may be wrong.",
                "Total assets of {assets} are {count} times those of {period} ({earlier}): the unit"
                " may be wrong.",
                round(factor),
                **values,
            )
        return recorded(
            "Total assets of {assets} are 1/{factor} of those of {period} ({earlier}): the unit may"
            " be wrong.",
            factor=round(1 / factor),
            **values,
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


def jumps_by_period(of_banks: Iterable[Mapping[date, Size]]) -> Counter[date]:
    """Count the banks whose filing of each period jumps from the one just before it."""
    return Counter(
        period
        for sizes in of_banks
        for previous, period in pairwise(sorted(sizes))
        if is_jump(sizes[previous].assets, sizes[period].assets)
    )


def find_jumps(sizes: Mapping[date, Size], shared: Collection[date] = ()) -> Iterator[Jump]:
    """Compare each of one bank's filings with the last one that is not itself in doubt.

    The next filing confirms a jump by lying nearer to the new size than to the old. Nothing
    is doubted within a year of the `shared` periods, in which most banks changed their unit.
    """
    periods = sorted(sizes)
    if not periods:
        return
    trusted = periods[0]
    for period, following in zip(periods, [*periods[1:], None], strict=True):
        old, new = sizes[trusted], sizes[period]
        is_shared = any(trusted - A_YEAR < each <= period + A_YEAR for each in shared)
        if is_jump(old.assets, new.assets) and not (is_shared or _liabilities_stayed(old, new)):
            is_confirmed = following is not None and _is_nearer(sizes[following], new, than=old)
            yield Jump(period, new.assets, trusted, old.assets, following if is_confirmed else None)
            if not is_confirmed:
                continue
        trusted = period


def _liabilities_stayed(old: Size, new: Size) -> bool:
    """A wrong unit scales both sides of the balance sheet. A collapse leaves the debts behind."""
    if not old.liabilities or not new.liabilities:
        return False
    return _distance(old.liabilities, new.liabilities) < _distance(old.assets, new.assets) / 2


def _is_nearer(size: Size, to: Size, than: Size) -> bool:
    return _distance(size.assets, to.assets) < _distance(size.assets, than.assets)


def _distance(one: float, other: float) -> float:
    return abs(math.log(abs(one / other)))
