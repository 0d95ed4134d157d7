"""What a recipe declares."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ews.studies.methods import Contest, PaperPipeline
from ews.studies.results import Section
from ews.studies.validation import Evidence


@dataclass(frozen=True)
class Recipe:
    """The folds apply where no time column gives a later holdout."""

    name: str
    title: str
    source: str
    method: Contest | PaperPipeline
    sections: Sequence[Callable[[Evidence], Iterable[Section]]]
    folds: int = 5
    repeats: int = 1
    reads_statements: bool = False
