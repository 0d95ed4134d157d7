"""What a recipe declares."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic

from ews.studies.methods import Fitted, Procedure
from ews.studies.results import Section
from ews.studies.validation import Evidence


@dataclass(frozen=True)
class Recipe(Generic[Fitted]):
    """The folds apply where no time column gives a later holdout."""

    name: str
    title: str
    source: str
    method: Procedure[Fitted]
    sections: Sequence[Callable[[Evidence[Fitted]], Iterable[Section]]]
    folds: int = 5
    repeats: int = 1
    reads_statements: bool = False
