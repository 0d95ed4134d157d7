"""What a run concludes about one bank. The smaller shapes spare long lists the large fields."""

import math
import struct
from collections.abc import Mapping
from datetime import date
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from ews.domain.condition import DECIMALS_COMPARED, TESTS, Sign
from ews.domain.filing_kinds import FilingKind
from ews.domain.indicator import Term
from ews.domain.reasons import Reason
from ews.domain.stress import UnderStress
from ews.domain.vocabulary import Ending, RuleOutcome, Severity

# By indicator or component. Infinity is the worst case that negative capital makes.
Figures = dict[str, float]


class ScoreSummary(Struct, frozen=True, kw_only=True):
    """Rank 1 is the riskiest. There is no score or rank where `unscorable` says why."""

    bank_id: str
    bank_name: str
    period: date
    filing_version: int
    periods_behind: int
    total_assets: float | None
    peer_group: str
    examiner: str | None
    region: str | None
    systemic: bool | None
    mda: float | None
    logit: float | None
    probit: float | None
    mda_flag: bool | None
    logit_flag: bool | None
    probit_flag: bool | None
    flagged: bool
    score: float | None
    probability: float | None
    rank: int | None
    unscorable: Reason | None

    @property
    def scores(self) -> dict[str, float | None]:
        return {"mda": self.mda, "logit": self.logit, "probit": self.probit}

    @property
    def flags(self) -> dict[str, bool | None]:
        return {"mda": self.mda_flag, "logit": self.logit_flag, "probit": self.probit_flag}


class ListedScore(ScoreSummary, frozen=True, kw_only=True):
    reasons: tuple[Reason, ...]
    caveats: tuple[Reason, ...]
    as_of: date
    model_id: int | None


class ScoreFigures(ScoreSummary, frozen=True, kw_only=True):
    """`inputs` reproduce the score. Percentiles are from 0 to 1, and higher is riskier."""

    inputs: dict[str, float | None]
    components: Figures
    changes: tuple[Reason, ...]


class Explanation(Struct, frozen=True):
    """The score of a bank at its peers' medians, and what each input adds to that."""

    base: float
    contributions: Figures


class RuleResult(Struct, frozen=True, array_like=True, gc=False):
    outcome: RuleOutcome
    detail: Reason


class OtherFilings(Struct, frozen=True):
    """A bank's last few filings of a kind that is not scored. A figure has a value for each."""

    kind: FilingKind
    periods: list[date]
    figures: list[tuple[Term, list[float | None]]]


class UnscoredFiler(Struct, frozen=True):
    """A live bank with only filings that are not scored, such as the head of a group."""

    bank_name: str
    other_filings: list[OtherFilings]


class Score(ScoreFigures, frozen=True, kw_only=True):
    percentiles: Figures
    components_year_ago: Figures
    reasons: tuple[Reason, ...]
    caveats: tuple[Reason, ...]
    explanation: Explanation | None
    rules: dict[str, RuleResult]
    other_filings: list[OtherFilings] | None = None
    under_stress: UnderStress | None = None


class RatioLimit(Struct, frozen=True, array_like=True):
    """A line that opens an alert once a ratio is past it. `sign` compares the two then."""

    key: str
    sign: Sign
    is_critical: bool
    value: float

    @property
    def is_floor(self) -> bool:
        return self.sign.startswith("<")

    def is_breached_by(self, ratio: float | None) -> bool:
        if ratio is None:
            return False
        return math.isinf(ratio) or TESTS[self.sign](round(ratio, DECIMALS_COMPARED), self.value)


class LimitsFrom(Struct, frozen=True, array_like=True):
    """The limits in force from the filing at one place in a trail, until others are."""

    start: int
    limits: tuple[RatioLimit, ...]


class Trail(Struct, frozen=True):
    """A bank's recent filings as a run saw them.

    `packed` holds little-endian doubles: each key's value in each period, and NaN if it is missing.
    """

    periods: list[date]
    versions: list[int]
    months_per_filing: int
    source: str | None
    keys: tuple[str, ...]
    packed: bytes
    limits: tuple[LimitsFrom, ...] = ()

    def figures(self) -> dict[str, list[float | None]]:
        rows = struct.iter_unpack(f"<{len(self.periods)}d", self.packed) if self.packed else ()
        return {
            key: [None if math.isnan(value) else value for value in row]
            for key, row in zip(self.keys, rows, strict=True)
        }

    def ending_in(self, latest: Mapping[str, float | None]) -> Self:
        """Return it with other figures, where given, in its last period."""
        packed = bytearray(self.packed)
        for number, key in enumerate(self.keys, start=1):
            if (value := latest.get(key)) is not None:
                struct.pack_into("<d", packed, 8 * (number * len(self.periods) - 1), value)
        return replace(self, packed=bytes(packed))


class PeerGroup(Struct, frozen=True):
    """`quartiles` holds the lower, median and upper one of each indicator in each period."""

    peer_group: str
    banks: int
    quartiles: dict[str, dict[date, list[float | None]]]


class RankedBank(Struct, frozen=True):
    """Any bank that is on file. One that was not live on the day has only its id and name."""

    bank_id: str
    bank_name: str
    period: date | None
    rank: int | None
    score: float | None
    probability: float | None
    flagged: bool | None
    unscorable: str | None
    peer_group: str | None
    total_assets: float | None
    systemic: bool | None
    severity: Severity | None = None
    left_as: Ending | None = None
    # The former or other name by which a search found it.
    found_as: str | None = None
