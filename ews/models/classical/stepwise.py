"""Forward stepwise selection, shared by the discriminant, logit and probit models."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

import numpy as np

from ews.domain.statistics import SelectionStep
from ews.models.classical.sample import Sample
from ews.models.linear import Floats

# The share of a variable's variance that the chosen ones must leave unexplained, as in SPSS.
MIN_TOLERANCE = 0.001

Chosen = tuple[int, ...]
Described = TypeVar("Described", bound=SelectionStep, covariant=True)


@dataclass(frozen=True)
class Selection:
    """How variables are chosen.

    `signs` gives +1 for a variable whose higher values are riskier and -1 for the reverse; the
    equation then never holds it the other way round. Without `stepwise`, every variable that is
    not a combination of the others enters.
    """

    stepwise: bool = True
    signs: Mapping[str, int] = field(default_factory=dict)
    max_variables: int | None = None


STEPWISE = Selection()


class Criterion(Protocol[Described]):
    """A model's tests. Statistics are F or chi-square values on one degree of freedom."""

    sample: Sample
    to_enter: float
    to_remove: float

    def entry_tests(self, chosen: Chosen) -> Floats:
        """Each variable's statistic, negative where it would enter as lowering the risk."""

    def removal_tests(self, chosen: Chosen) -> Floats:
        """The chosen variables' statistics, negative for those that lower the risk."""

    def describe(self, step: SelectionStep, chosen: Chosen) -> Described:
        """Add to a step what the table of steps shows of the model that it led to."""


def select(criterion: Criterion[Described], selection: Selection) -> tuple[Chosen, list[Described]]:
    """Return the positions of the chosen variables, and the steps that led to them."""
    sample = criterion.sample
    correlations = (sample.values * sample.weights) @ sample.values.T / sample.size
    limit = min(selection.max_variables or len(sample.names), int(sample.size) - 2)
    if not selection.stepwise:
        return _independent_variables(correlations)[:limit], []

    signs = np.array([selection.signs.get(name, 0) for name in sample.names])
    chosen: Chosen = ()
    tried: set[frozenset[int]] = set()
    steps: list[Described] = []
    while True:
        if move := _leaver(criterion, chosen, signs):
            chosen = tuple(variable for variable in chosen if variable != move[0])
        elif len(chosen) < limit and (
            move := _entrant(criterion, chosen, signs, correlations, tried)
        ):
            chosen = (*chosen, move[0])
            tried.add(frozenset(chosen))
        else:
            return chosen, steps
        variable, action, statistic = move
        name, number = sample.names[variable], len(steps) + 1
        step = SelectionStep(step=number, variable=name, action=action, statistic=abs(statistic))
        steps.append(criterion.describe(step, chosen))


def unexplained(products: Floats, chosen: Chosen) -> Floats:
    """Each variable's sum of squares once the chosen ones are regressed out."""
    rows = products[list(chosen)]
    return np.diag(products) - (rows * np.linalg.solve(rows[:, list(chosen)], rows)).sum(axis=0)


def _independent_variables(correlations: Floats) -> Chosen:
    chosen: Chosen = ()
    for variable in range(len(correlations)):
        if unexplained(correlations, chosen)[variable] >= MIN_TOLERANCE:
            chosen = (*chosen, variable)
    return chosen


def _entrant(
    criterion: Criterion[SelectionStep],
    chosen: Chosen,
    signs: Floats,
    correlations: Floats,
    tried: set[frozenset[int]],
) -> tuple[int, str, float] | None:
    tests = criterion.entry_tests(chosen)
    allowed = (unexplained(correlations, chosen) >= MIN_TOLERANCE) & (tests * signs >= 0)
    # Rounded so that rounding error does not choose between two copies of a variable.
    strengths = np.where(allowed, np.abs(tests), 0).astype(np.float32)
    for variable in np.argsort(-strengths, kind="stable").tolist():
        # Never entering the same set twice is what ends a cycle.
        if (
            strengths[variable] >= criterion.to_enter
            and frozenset((*chosen, variable)) not in tried
        ):
            return variable, "entered", tests[variable]
    return None


def _leaver(
    criterion: Criterion[SelectionStep], chosen: Chosen, signs: Floats
) -> tuple[int, str, float] | None:
    if not chosen:
        return None
    tests = criterion.removal_tests(chosen)
    agreement = tests * signs[list(chosen)]
    if agreement.min() < 0:
        return chosen[agreement.argmin()], "removed: wrong sign", tests[agreement.argmin()]
    weakest = np.abs(tests).argmin()
    if abs(tests[weakest]) < criterion.to_remove:
        return chosen[weakest], "removed", tests[weakest]
    return None
