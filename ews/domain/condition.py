"""A rule's condition: formulas compared with numbers, joined by `and` and `or`."""

import ast
import operator
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Final, Literal

from ews.domain.formula import Formula, FormulaError, formula_of, syntax_tree

if TYPE_CHECKING:
    from ews.domain.formula import Column

# Three truth values, in an order that makes `and` the least of its terms and `or` the greatest.
NO, UNKNOWN, YES = 0, 1, 2

# Division must not carry a bank that is exactly at a limit to the wrong side of it.
DECIMALS_COMPARED: Final = 10

Sign = Literal["<", "<=", ">", ">="]
SIGNS: Final[dict[type[ast.cmpop], Sign]] = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
TESTS: Final = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Comparison:
    """With no `sign`, it asks only whether the measure is missing."""

    measure: Formula
    sign: Sign | None = None
    limit: float = 0.0


@dataclass(frozen=True)
class Condition:
    every_term: bool
    terms: "tuple[Comparison | Condition, ...]"

    @property
    def comparisons(self) -> list[Comparison]:
        return [
            comparison
            for term in self.terms
            for comparison in (term.comparisons if isinstance(term, Condition) else [term])
        ]

    def truth(self, truths: Mapping[Comparison, "Column"]) -> "Column":
        """A missing figure leaves it UNKNOWN, unless the other terms settle it."""
        import numpy as np

        terms = [t.truth(truths) if isinstance(t, Condition) else truths[t] for t in self.terms]
        return np.min(terms, axis=0) if self.every_term else np.max(terms, axis=0)


@lru_cache(maxsize=1024)
def parse_condition(text: str) -> Condition:
    term = _term(syntax_tree(text))
    return term if isinstance(term, Condition) else Condition(True, (term,))


def _term(node: ast.expr) -> Comparison | Condition:
    match node:
        case ast.BoolOp(op=joined_by, values=terms):
            return Condition(isinstance(joined_by, ast.And), tuple(map(_term, terms)))
        case ast.Call(func=ast.Name(id="missing"), args=[argument], keywords=[]):
            return Comparison(formula_of(argument))
        case ast.Compare(ops=[sign], comparators=[right]) if type(sign) in SIGNS:
            measure, limit = formula_of(node.left), formula_of(right)
            if measure.names and limit.number is not None:
                return Comparison(measure, SIGNS[type(sign)], limit.number)
    raise FormulaError(
        "A condition compares formulas with numbers, by < <= > or >=, and joins them by `and` "
        "and `or`: 'R2 < 0.08 or R3 < 0.06'."
    )
