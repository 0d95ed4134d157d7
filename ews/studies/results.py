"""What a study gives: the models' results, its paper's tables and figures, and any new scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, TypedDict

from ews.domain.statistics import Statistic
from ews.language.recorded import recorded
from ews.models.estimators.trees import TreeNode
from ews.models.linear import plain


class Style(StrEnum):
    """How a column is shown to people."""

    TEXT = auto()
    COUNT = auto()
    # To three decimals.
    NUMBER = auto()
    SHARE = auto()
    P_VALUE = auto()
    # To four significant digits.
    MAGNITUDE = auto()


TEXT, COUNT, NUMBER, SHARE, P_VALUE, MAGNITUDE = Style

MODEL_COLUMNS = {
    "title": TEXT,
    "roc_auc": NUMBER,
    "roc_auc_low": NUMBER,
    "roc_auc_high": NUMBER,
    "type_i_error": SHARE,
    "type_ii_error": SHARE,
    "accuracy": SHARE,
}


class ModelResult(TypedDict):
    """How one model did on the held-out rows."""

    name: str
    title: str
    roc_auc: Statistic
    roc_auc_low: Statistic
    roc_auc_high: Statistic
    type_i_error: Statistic
    type_ii_error: Statistic
    accuracy: Statistic
    held_out_rows: int


@dataclass(frozen=True)
class StudyTable:
    """Rows hold plain values. Files have every key of them, and people see the `shown` ones."""

    key: str
    title: str
    rows: Sequence[Mapping[str, object]]
    shown: Mapping[str, Style]
    note: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "rows", plain(self.rows))


@dataclass(frozen=True)
class Chart:
    """Lines on shared axes, each a pair of x and y values under its label."""

    title: str
    x_title: str
    y_title: str
    lines: Mapping[str, tuple[Sequence[float], Sequence[float | None]]]
    y_high: float | None = None


@dataclass(frozen=True)
class Figure:
    """A few charts side by side, or a tree."""

    key: str
    title: str
    charts: Sequence[Chart] = ()
    tree: TreeNode | None = None
    note: str = ""


Section = StudyTable | Figure


@dataclass(frozen=True)
class Study:
    recipe: str
    title: str
    source: str
    label: str | None
    rows: int
    cases: int | None = None
    validation: str | None = None
    seed: int = 0
    notes: Sequence[str] = ()
    models: Sequence[ModelResult] = ()
    sections: Sequence[Section] = field(default=(), repr=False)
    scores: StudyTable | None = field(default=None, repr=False)

    @property
    def model_table(self) -> StudyTable:
        note = recorded("A Type I error is a case missed, and a Type II error a false alarm.")
        return StudyTable(
            "models", recorded("Results on held-out rows"), self.models, MODEL_COLUMNS, note
        )

    @property
    def contents(self) -> list[Section]:
        """Every table and figure that has something in it, in reading order."""
        sections = filter(None, [self.model_table, *self.sections, self.scores])
        return [
            s for s in sections if (s.rows if isinstance(s, StudyTable) else s.charts or s.tree)
        ]

    @property
    def tables(self) -> list[StudyTable]:
        return [section for section in self.contents if isinstance(section, StudyTable)]

    @property
    def best(self) -> ModelResult | None:
        ranked = [model for model in self.models if model["roc_auc"] is not None]
        return max(ranked, key=lambda model: model["roc_auc"] or 0, default=None)

    def to_json(self) -> dict[str, Any]:
        content = {
            key: value for key, value in vars(self).items() if key not in ("sections", "scores")
        }
        content["tables"] = {s.key: s.rows for s in self.sections if isinstance(s, StudyTable)}
        content["figures"] = {
            section.key: section.tree or [vars(chart) for chart in section.charts]
            for section in self.sections
            if isinstance(section, Figure)
        }
        return plain(content | ({"scores": self.scores.rows} if self.scores else {}))
