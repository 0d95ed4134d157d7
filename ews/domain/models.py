"""What is on record about a model: its statistics, its version, its health and its backtest.

Statistics are TypedDicts, since they are stored, printed and handed to templates as the JSON that
they are. What holds them together are frozen dataclasses, which `asdict` turns into that JSON.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

from ews.domain.indicator import Indicator

Method = Literal["mda", "logit", "probit"]
METHODS: tuple[Method, ...] = ("mda", "logit", "probit")
Link = Literal["logit", "probit"]
LINKS: tuple[Link, ...] = ("logit", "probit")
StandardErrors = Literal["ordinary", "robust", "clustered"]

# None where the rows cannot support it: JSON holds no NaN or infinity.
Statistic = float | None
# Pairs of [share of sound filings flagged, share of unsound ones flagged].
RocCurve = list[list[float]]


# Errors and cut-offs. A Type I error is an unsound bank called sound; Type II is a false alarm.


class ErrorRates(TypedDict):
    unsound: int
    sound: int
    missed: int
    false_alarms: int
    type_i_error: Statistic
    type_ii_error: Statistic
    accuracy: Statistic


class YearErrors(ErrorRates):
    # None for all the years together.
    year: int | None


class ModelErrors(YearErrors):
    model: str


class ErrorCost(TypedDict):
    """What comes of flagging every filing beyond a percentile of risk."""

    percentile: float
    type_i_error: float
    type_ii_error: float
    cost: float


class Cutoff(ErrorCost):
    cutoff: float


class ChosenCutoff(Cutoff):
    curve: list[Cutoff]


class RuleCost(ErrorCost):
    """The integrated rule's errors, where its three cut-offs were chosen together."""

    miss_cost: float
    curve: list[ErrorCost]


class CalibrationBand(TypedDict):
    lower: float
    upper: float
    filings: int
    predicted: float
    observed: float


# The fits.


class MomentTests(TypedDict):
    sound_mean: Statistic
    sound_sd: Statistic
    unsound_mean: Statistic
    unsound_sd: Statistic
    wilks_lambda: Statistic
    wilks_p: Statistic
    variance_f: Statistic
    variance_p: Statistic
    t_test: Literal["Welch", "pooled"]
    t: Statistic
    t_p: Statistic


class RankTests(TypedDict):
    mann_whitney_u: Statistic
    kruskal_wallis_h: Statistic
    rank_p: Statistic


class Screening(MomentTests, RankTests):
    variable: str


class SelectionStep(TypedDict):
    step: int
    variable: str
    action: str
    statistic: Statistic


class DiscriminantStep(SelectionStep):
    wilks_lambda: Statistic
    f: Statistic
    p: Statistic


class DiscriminantCoefficient(TypedDict):
    variable: str
    coefficient: Statistic
    standardised: Statistic


class StructureCorrelation(TypedDict):
    variable: str
    correlation: Statistic
    in_model: bool


class Centroids(TypedDict):
    sound: float
    unsound: float


class DiscriminantStatistics(TypedDict):
    method: str
    rows: float
    unsound: float
    steps: list[DiscriminantStep]
    eigenvalue: Statistic
    canonical_correlation: Statistic
    wilks_lambda: Statistic
    chi_square: Statistic
    df: int
    p: Statistic
    intercept: float
    coefficients: list[DiscriminantCoefficient]
    structure: list[StructureCorrelation]
    centroids: Centroids
    cutoff: NotRequired[ChosenCutoff]


class GoodnessOfFit(TypedDict):
    chi_square: Statistic
    df: int
    p: Statistic
    minus_2_log_likelihood: Statistic
    cox_snell_r2: Statistic
    nagelkerke_r2: Statistic
    mcfadden_r2: Statistic


class BinaryStep(SelectionStep, GoodnessOfFit):
    pass


class BinaryCoefficient(TypedDict):
    variable: str
    coefficient: float
    standard_error: Statistic
    z: Statistic
    wald: Statistic
    p: Statistic
    odds_ratio: NotRequired[Statistic]


class BankClusters(TypedDict):
    """The evidence behind clustered errors is as thin as the class that has the fewer banks."""

    banks: int
    banks_in_rarer_class: int
    support: Literal["enough", "few", "too few"]


class BinaryStatistics(GoodnessOfFit):
    """Of a logit or a probit. With clustered errors, `chi_square` and `p` are of Wald's test."""

    method: str
    firth: bool
    firth_reason: str | None
    rows: float
    unsound: float
    steps: list[BinaryStep]
    log_likelihood: Statistic
    null_log_likelihood: Statistic
    aic: Statistic
    bic: Statistic
    coefficients: list[BinaryCoefficient]
    # A model that was stored without it has ordinary errors.
    standard_errors: NotRequired[StandardErrors]
    clusters: NotRequired[BankClusters]
    cutoff: NotRequired[ChosenCutoff]


class FitStatistics(TypedDict):
    """What fitting the three models gives. The sector preset adds `rule`, the paper's the rest."""

    mda: DiscriminantStatistics
    logit: BinaryStatistics
    probit: BinaryStatistics
    rule: NotRequired[RuleCost]
    screening: NotRequired[list[Screening]]
    errors: NotRequired[list[ModelErrors]]
    held_out_errors: NotRequired[list[ModelErrors]]


# A model version.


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


@dataclass(frozen=True, kw_only=True)
class TrainingSummary:
    """What validators are told of a training. The defaults are those of published equations."""

    window: TrainingWindow
    label_meaning: str | None = None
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
    # None where a run found no model and trained its own.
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
    status: Literal["active", "retired", "challenger"]
    activated_at: datetime | None
    activated_by: str | None
    reason: str | None


@dataclass(frozen=True, kw_only=True)
class ModelSummary(TrainingSummary, ModelVersion):
    """All that is on record about a version, but for its definition."""

    activations: Sequence[Activation]


# A model in use.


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


# A backtest.


class Refit(TypedDict):
    year: int
    trained_as_of: str
    unsound_banks: int | None
    failed_banks: int | None
    no_model_because: str | None


class RankingMeasures(TypedDict):
    roc_auc: Statistic
    roc_auc_low: Statistic
    roc_auc_high: Statistic
    pr_auc: Statistic
    pr_auc_low: Statistic
    pr_auc_high: Statistic
    caught_in_top_2_percent: Statistic


class FlagMeasures(TypedDict):
    flagged_share: Statistic
    type_i_error: Statistic
    type_ii_error: Statistic
    accuracy: Statistic


class EntrantMeasures(RankingMeasures, FlagMeasures):
    """Entrants are not all measured on the same filings, so each has its own `years`."""

    name: str
    title: str
    years: str
    positives: int


class ListSize(TypedDict):
    model: str
    share: float
    caught: Statistic


class WarningTime(TypedDict):
    model: str
    banks: int
    warned: int
    median_months: Statistic
    lower_quartile_months: Statistic
    upper_quartile_months: Statistic


class TrackRecord(TypedDict):
    models: list[EntrantMeasures]
    roc: dict[str, RocCurve]
    errors: list[ModelErrors]
    list_sizes: list[ListSize]
    warning: list[WarningTime]
    calibration: list[CalibrationBand]


class BacktestResults(TrackRecord):
    first_year: int
    last_year: int
    horizon_months: int
    preset: str
    outcome: str
    filings: int
    positives: int
    positive_banks: int
    unscored_share: float
    refits: list[Refit]
    notes: list[str]


class StoredBacktest(BacktestResults):
    made_at: datetime


class ChallengerScore(NamedTuple):
    model_id: int
    bank_id: str
    flagged: bool
    score: float | None


# What `Model.from_json` reads. Only the model itself knows its shape.
Definition = dict[str, Any]
