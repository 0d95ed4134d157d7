"""The statistics of a fit. They are TypedDicts, as they are stored and printed as JSON."""

from typing import Literal, NotRequired, TypedDict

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
