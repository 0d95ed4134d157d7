"""Following one bank, or the sector, through time: a basis stands until its steps contradict it."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Final, NamedTuple, Self

import numpy as np

from ews.domain.income import STARTS_AGAIN_EVERY, IncomeBasis
from ews.filings.cells import Floats, Mask
from ews.sector.calendar import Months
from ews.sector.income.steps import USUAL_CHANGE, Steps

BASES: Final = list(IncomeBasis)
# A scheme is a basis with the last month of its fiscal year, and goes by its place in this list.
SCHEMES: Final = list(product(BASES, range(12, 0, -1)))
CALENDAR_YEAR: Final = SCHEMES.index((IncomeBasis.YEAR_TO_DATE, 12))
COVERED: Final = np.array([basis.months_by_month(year_end) for basis, year_end in SCHEMES])
YEAR_ENDS: Final = np.array([year_end for _, year_end in SCHEMES])
# One of each set of schemes that cover the same months.
RIVALS: Final = np.array(
    [n for n, (basis, end) in enumerate(SCHEMES) if end > 12 - STARTS_AGAIN_EVERY.get(basis, 1)]
)

# Breaks are counted over this many months, and rivals are compared over a year more.
MONTHS_COUNTED: Final = 24
MONTHS_COMPARED: Final = MONTHS_COUNTED + 12
# In units of `Steps.misfit`: what supposing a change of basis costs, by how much a rival must
# beat the others, and the most that its average step may be off.
COST_OF_CHANGE: Final = 0.5
MARGIN: Final = 0.5
CLOSE_FIT: Final = 0.2
# In this many steps one may stray. And over so many, a rival with this share of the former's
# misfit puts that in doubt, however loosely it fits.
MANY_STEPS: Final = 8
FAR_BETTER: Final = 0.3


def scheme_of(bases: Months, year_ends: Months) -> Months:
    """Give each basis by its place in BASES."""
    return 12 * bases + 12 - year_ends


class Proof(NamedTuple):
    """The breaks that contradict a basis, and for how long another must have fitted instead.

    `caution` scales what that other one must gain over it, if their years end alike.
    """

    breaks: int
    months_to_doubt: int
    months_to_settle: int
    caution: float = 1


# By whether profit is the only evidence.
SECTOR_PROOF: Final = {False: Proof(1, 0, 0), True: Proof(2, 12, 12)}
# A declared basis is only ever doubted, which needs less proof than replacing it.
DECLARED_PROOF: Final = {False: Proof(1, 0, 0, caution=0.3), True: SECTOR_PROOF[True]}
BANK_PROOF: Final = {False: Proof(2, 6, 12), True: Proof(3, 24, 24)}


@dataclass(frozen=True)
class Belief:
    """For each month, by its number: the scheme, and whether that is only a guess."""

    schemes: Months
    is_doubted: Mask

    @classmethod
    def always(cls, scheme: int, last_month: int) -> Self:
        return cls(np.full(last_month + 1, scheme), np.zeros(last_month + 1, bool))

    def covered(self, months: Any) -> Months:
        return COVERED[self.schemes[months], months % 12]

    def covering(self, steps: Steps) -> tuple[Months, Months]:
        return self.covered(steps.start), self.covered(steps.end)

    def changed(self, since: int, scheme: Any, is_doubted: Any) -> Self:
        is_later = np.arange(len(self.schemes)) >= since
        return type(self)(
            np.where(is_later, scheme, self.schemes),
            np.where(is_later, is_doubted, self.is_doubted),
        )

    def differs(self, other: Self) -> Mask:
        months = np.arange(len(self.schemes))
        return (self.covered(months) != other.covered(months)) | (
            self.is_doubted != other.is_doubted
        )


@dataclass(frozen=True)
class Beliefs:
    """What is believed of each month at `last`, and what was believed when it was the latest.

    `revised_in` is the month whose filings overturned that `first` belief, else infinity.
    """

    last: Belief
    first: Belief
    revised_in: Floats

    @classmethod
    def unshaken(cls, belief: Belief) -> Self:
        return cls(belief, belief, np.full(len(belief.schemes), np.inf))

    def doubting_all_but(self, scheme: int) -> Self:
        """The figures can put a basis that was declared in doubt, but cannot replace it."""
        months = np.arange(len(self.last.schemes))
        last, first = (
            replace(each, is_doubted=each.covered(months) != COVERED[scheme, months % 12])
            for each in (self.last, self.first)
        )
        return replace(self, last=last, first=first)

    def revised(self, now: int, belief: Belief) -> Self:
        is_overturned = self.first.differs(belief) & (np.arange(len(belief.schemes)) < now)
        return replace(
            self,
            last=belief,
            first=self.first.changed(now, belief.schemes, belief.is_doubted),
            revised_in=np.fmin(self.revised_in, np.where(is_overturned, now, np.inf)),
        )


def follow(steps: Steps, presumed: Beliefs, proofs: dict[bool, Proof]) -> Beliefs:
    """Go through the steps in order, and decide at each by that one and those before it.

    For a year after a contradiction, each step reopens the question.
    """
    beliefs, former, opened = presumed, presumed.last, None
    breaks = steps.breaks(*former.covering(steps))
    for index, now in enumerate(steps.end.tolist()):
        if opened is None or now > opened + 12:
            if not breaks[index]:
                continue
            former, opened = beliefs.last, None
        recent = steps[(steps.end > now - MONTHS_COMPARED) & (steps.end <= now)]
        counted = recent[recent.end > (opened or now) - MONTHS_COUNTED]
        belief = _decide(recent, counted, former, proofs, first_month=steps.start[0])
        if belief is not former:
            opened = opened or now
        if belief is not beliefs.last:
            beliefs = beliefs.revised(now, belief)
            breaks = steps.breaks(*belief.covering(steps))
    return beliefs


def _decide(
    steps: Steps, counted: Steps, former: Belief, proofs: dict[bool, Proof], first_month: int
) -> Belief:
    """Keep the former belief, or change it for the rival that fits, or else doubt it."""
    now = steps.end[-1]
    is_by_profit = bool(counted.is_profit.mean() > 0.5)
    proof, breaks = proofs[is_by_profit], _count_breaks(counted, former)
    # The calendar year to date is the default, and a return to it needs less proof.
    may_return = breaks and former.schemes[now] != CALENDAR_YEAR and not is_by_profit
    is_contradicted = breaks >= proof.breaks
    is_open = is_contradicted or may_return
    if is_open and (rival := _best_rival(steps, former, first_month, proof.caution)):
        if may_return and rival.scheme == CALENDAR_YEAR:
            return former.changed(rival.since, rival.scheme, rival.is_doubted)
        if is_contradicted and now - rival.since >= proof.months_to_settle:
            return former.changed(rival.since, rival.scheme, rival.is_doubted)
        if is_contradicted and now - rival.since >= proof.months_to_doubt:
            return former.changed(rival.since, rival.scheme, is_doubted=True)
    falls = counted.end[counted.falls(*former.covering(counted))]
    if len(falls) < proof.breaks:
        return former
    since_falls = np.arange(len(former.schemes))[:, None] - falls
    is_spoiled = ((since_falls >= 0) & (since_falls < 12)).any(axis=1)
    return replace(former, is_doubted=former.is_doubted | is_spoiled)


def _count_breaks(steps: Steps, belief: Belief) -> int:
    """Count a restart, as after a merger, once: the short year that follows is no more evidence."""
    before, after = belief.covering(steps)
    breaks, slumps = steps.breaks(before, after), steps.slumps(before, after)
    if slumps.any():
        at = slumps.argmax()
        restarted, year_began = steps.end[at], steps.end[at] - after[at]
        kept = np.clip(steps.growth[at] * before[at], 0.1, restarted - steps.start[at])

        def shortened(months: Months, covered: Months) -> Floats:
            is_short = (months >= restarted) & (months - covered == year_began)
            return np.where(is_short, kept + months - restarted, covered)

        breaks &= slumps | steps.breaks(shortened(steps.start, before), shortened(steps.end, after))
    return int(breaks.sum())


class _Rival(NamedTuple):
    """`since` is 0 where it fits from the first filing. A loose fit or a tie `is_doubted`."""

    scheme: int
    since: int
    is_doubted: bool


def _best_rival(steps: Steps, former: Belief, first_month: int, caution: float) -> _Rival | None:
    """Try each scheme from each filing on. Return the best, if it fits and beats the former."""
    filed = np.union1d(steps.start, steps.end)
    starts = filed[(filed > steps.start[0]) | (filed == first_month)]
    # A year ends in a month that has a filing.
    rivals = [n for n in RIVALS if _restarts_at(n, filed)]
    schemes, since = (each.ravel() for each in np.meshgrid(rivals, starts))
    is_own, was_own = steps.end >= since[:, None], steps.start >= since[:, None]
    before = np.where(was_own, COVERED[schemes][:, steps.start % 12], former.covered(steps.start))
    after = np.where(is_own, COVERED[schemes][:, steps.end % 12], former.covered(steps.end))
    # A filing whose basis is in doubt says nothing of what the next one changed to.
    is_blind = is_own & ~was_own & former.is_doubted[steps.start]
    misfits = np.where(is_blind, 0, steps.misfit(before, after))
    cautions = np.where(YEAR_ENDS[schemes] == YEAR_ENDS[former.schemes[-1]], caution, 1)
    costs = misfits.sum(axis=1) + cautions * COST_OF_CHANGE * (since > first_month)
    best = costs.argmin()
    kept = former.covering(steps)
    of_former = steps.misfit(*kept)
    is_changed = (before[best] != kept[0]) | (after[best] != kept[1])
    if not is_changed.any() or costs[best] + cautions[best] * MARGIN > of_former.sum():
        return None
    is_close = _fits_closely(steps[is_changed], misfits[best, is_changed])
    is_far_better = is_changed.sum() >= MANY_STEPS and (
        misfits[best, is_changed].sum() <= FAR_BETTER * of_former[is_changed].sum()
    )
    if not (is_close or is_far_better):
        return None
    is_tied = (after[costs < costs[best] + MARGIN, -1] != after[best, -1]).any()
    start = since[best] if since[best] > first_month else 0
    return _Rival(schemes[best], start, is_doubted=is_tied or not is_close)


def _fits_closely(steps: Steps, misfits: Floats) -> bool:
    is_stray = (misfits > np.log(USUAL_CHANGE)) | (steps.most > USUAL_CHANGE**2 * steps.least)
    return bool(misfits.mean() <= CLOSE_FIT and is_stray.sum() <= len(steps) // MANY_STEPS)


def _restarts_at(scheme: int, filed: Months) -> bool:
    return bool((COVERED[scheme, filed % 12] == COVERED[scheme].max()).any())
