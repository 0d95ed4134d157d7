"""What is on record about a model: its version, its training and its health in use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal, NamedTuple, TypedDict

from ews.domain.indicator import Indicator
from ews.domain.statistics import (
    BinaryStatistics,
    CalibrationBand,
    DiscriminantStatistics,
    Method,
    ModelErrors,
    RocCurve,
    RuleCost,
    Screening,
    Statistic,
)
from ews.language.recorded import recorded


class StoredEquation(TypedDict):
    kind: Method
    intercept: float
    coefficients: Mapping[str, float]


class RankerInput(TypedDict):
    variable: str
    importance: Statistic
    knots: list[float]
    points: list[float]


class ReferenceBins(TypedDict):
    """A variable's training deciles, and the share of filings between them and then missing."""

    edges: list[float]
    shares: list[float]


class TrainingWindow(TypedDict):
    """All None for published equations. The periods are ISO dates."""

    first_period: str | None
    last_period: str | None
    filings: int | None
    banks: int | None
    unsound_filings: int | None
    unsound_banks: int | None
    failed_banks: int | None


@dataclass(frozen=True)
class FittedOn:
    """A country that taught the starter, and whose public data that was."""

    jurisdiction: str
    country: str
    publisher: str
    first_year: int
    last_year: int

    @property
    def described(self) -> str:
        return recorded(
            "{country} in {years} ({publisher})",
            country=recorded(self.country),
            years=f"{self.first_year}-{self.last_year}",
            publisher=recorded(self.publisher),
        )


@dataclass(frozen=True)
class Evidence:
    """The unsound banks in a sector's own history, and the weight that they earn its own fit.

    event_banks: those of them that failed or were in distress.
    counted: their number, where the others count for less.
    needed: the count at which the own fit stands alone.
    """

    unsound_banks: int
    event_banks: int
    counted: float
    needed: float
    weight: float


@dataclass(frozen=True)
class StarterShare:
    """The starter's part in a model. It has no `evidence` where it was asked for alone.

    period: that of the banks whose percentiles it reads.
    unfitted_because: why the own fit has no weight, though its evidence would give it some.
    """

    fitted_on: tuple[FittedOn, ...]
    period: str
    evidence: Evidence | None = None
    unfitted_because: str | None = None

    @property
    def own_weight(self) -> float:
        return self.evidence.weight if self.evidence and not self.unfitted_because else 0.0


@dataclass(frozen=True, kw_only=True)
class TrainingSummary:
    """What validators are told of a training. The defaults are those of published equations."""

    window: TrainingWindow
    label_meaning: str | None = None
    starter: StarterShare | None = None
    mda: DiscriminantStatistics | None = None
    logit: BinaryStatistics | None = None
    probit: BinaryStatistics | None = None
    rule: RuleCost | None = None
    ranker: list[RankerInput] | None = None
    screening: Sequence[Screening] = ()
    errors: Sequence[ModelErrors] = ()
    held_out_errors: Sequence[ModelErrors] = ()
    calibration: Sequence[CalibrationBand] = ()
    roc: Mapping[str, RocCurve] = field(default_factory=dict)
    roc_auc: Mapping[str, Statistic] = field(default_factory=dict)
    reference: Mapping[str, ReferenceBins] = field(default_factory=dict)
    horizon_months: int
    # The [models] table of ews.toml, with whatever keys it had in that release.
    settings: Mapping[str, Any]
    indicators: Mapping[str, Indicator]
    inputs: Sequence[str]
    equations: Mapping[str, StoredEquation]
    cutoffs: Mapping[str, float]
    gives_probability: bool
    notes: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class NewModel:
    """A training's result, as it is stored. Results with one `fingerprint` are one version."""

    preset: str
    labels: str | None
    trained_as_of: date | None
    last_load_id: int
    program_version: str
    fingerprint: str
    # What `Model.to_json` gives.
    definition: Mapping[str, Any]
    summary: TrainingSummary


@dataclass(frozen=True, kw_only=True)
class Activation:
    activation_id: int
    model_id: int
    activated_at: datetime
    # None where a run trained or renewed the model.
    actor: str | None
    reason: str


@dataclass(frozen=True, kw_only=True)
class ModelVersion:
    """A model as it is listed: where it came from, its training window and its last activation."""

    model_id: int
    preset: str
    labels: str | None
    trained_as_of: date | None
    trained_at: datetime
    program_version: str
    last_load_id: int
    first_period: str | None
    last_period: str | None
    filings: int | None
    banks: int | None
    unsound_filings: int | None
    unsound_banks: int | None
    failed_banks: int | None
    # The weight of the sector's own fit. The rest was fitted elsewhere.
    own_weight: float
    status: Literal["active", "retired", "challenger"]
    activated_at: datetime | None
    activated_by: str | None
    reason: str | None


@dataclass(frozen=True, kw_only=True)
class ModelSummary(TrainingSummary, ModelVersion):
    """All that is on record about a version, but for its definition."""

    activations: Sequence[Activation]


class _ReadByName:
    def get(self, name: str) -> object:
        """The tables of templates, a workspace's own copies among them, read a row this way."""
        return getattr(self, name, None)


@dataclass(frozen=True, kw_only=True)
class Drift(_ReadByName):
    """How far one input, or the score, has moved since training. `psi` is the stability index."""

    variable: str
    psi: float
    reading: Literal["stable", "moderate", "major"]
    missing_then: float
    missing_now: float
    label: str


@dataclass(frozen=True, kw_only=True)
class ChallengerComparison(_ReadByName):
    """A challenger beside the active model, on the banks that both scored."""

    model_id: int
    banks: int
    flagged: int
    flagged_by_both: int
    only_challenger: int
    only_active: int
    rank_correlation: Statistic


@dataclass(frozen=True)
class ModelHealth:
    """Empty for a model that no run has used."""

    drift: Sequence[Drift] = ()
    challengers: Sequence[ChallengerComparison] = ()


class ChallengerScore(NamedTuple):
    model_id: int
    bank_id: str
    flagged: bool
    score: float | None
    probability: float | None


# What `Model.from_json` reads. Only the model itself knows its shape.
Definition = dict[str, Any]
