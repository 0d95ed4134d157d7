"""What a study gives: the models' results, its paper's tables and figures, and any new scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ews.models.linear import plain

# How a column is shown to people.
TEXT, COUNT, NUMBER, SHARE, P_VALUE, FIGURE = "text", "count", "number", "share", "p", "figure"

MODEL_COLUMNS = {
    "title": TEXT,
    "roc_auc": NUMBER,
    "roc_auc_low": NUMBER,
    "roc_auc_high": NUMBER,
    "type_i_error": SHARE,
    "type_ii_error": SHARE,
    "accuracy": SHARE,
}


@dataclass(frozen=True)
class Table:
    """Rows hold plain values. Files have every key of them, and people see the `shown` ones."""

    key: str
    title: str
    rows: Sequence[Mapping[str, Any]]
    shown: Mapping[str, str]
    note: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "rows", plain(self.rows))


@dataclass(frozen=True)
class Curves:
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
    charts: Sequence[Curves] = ()
    tree: Mapping[str, Any] | None = None
    note: str = ""


Section = Table | Figure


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
    models: Sequence[Mapping[str, Any]] = ()
    sections: Sequence[Section] = field(default=(), repr=False)
    scores: Table | None = field(default=None, repr=False)

    @property
    def model_table(self) -> Table:
        note = "A Type I error is a case missed, and a Type II error a false alarm."
        return Table("models", "Results on held-out rows", self.models, MODEL_COLUMNS, note)

    @property
    def contents(self) -> list[Section]:
        """Every table and figure that has something in it, in reading order."""
        sections = filter(None, [self.model_table, *self.sections, self.scores])
        return [s for s in sections if (s.rows if isinstance(s, Table) else s.charts or s.tree)]

    @property
    def tables(self) -> list[Table]:
        return [section for section in self.contents if isinstance(section, Table)]

    @property
    def best(self) -> Mapping[str, Any] | None:
        ranked = [model for model in self.models if model["roc_auc"] is not None]
        return max(ranked, key=lambda model: model["roc_auc"], default=None)

    def to_json(self) -> dict[str, Any]:
        content = {
            key: value for key, value in vars(self).items() if key not in ("sections", "scores")
        }
        content["tables"] = {s.key: s.rows for s in self.sections if isinstance(s, Table)}
        content["figures"] = {
            section.key: section.tree or [vars(chart) for chart in section.charts]
            for section in self.sections
            if isinstance(section, Figure)
        }
        return plain(content | ({"scores": self.scores.rows} if self.scores else {}))
