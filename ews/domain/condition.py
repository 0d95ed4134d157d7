"""A rule's condition: formulas compared with numbers, joined by `and` and `or`."""

import ast
import operator
from collections.abc import Mapping
from dataclasses import dataclass, replace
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
OPPOSITES: Final[dict[Sign, Sign]] = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
TESTS: Final = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Comparison:
    """With no `sign`, it asks only whether the measure is missing."""

    measure: Formula
    sign: Sign | None = None
    limit: float = 0.0
    in_percent: bool = False

    def __str__(self) -> str:
        if not self.sign:
            return f"missing({self.measure})"
        limit = f"{self.limit * 100:.12g}%" if self.in_percent else f"{self.limit:.15g}"
        return f"{self.measure} {self.sign} {limit}"

    @property
    def opposite(self) -> "Comparison":
        if not self.sign:
            raise FormulaError(f"{self} has no opposite.")
        return replace(self, sign=OPPOSITES[self.sign])


@dataclass(frozen=True)
class Condition:
    every_term: bool
    terms: "tuple[Comparison | Condition, ...]"

    def __str__(self) -> str:
        terms = (f"({t})" if isinstance(t, Condition) else str(t) for t in self.terms)
        return (" and " if self.every_term else " or ").join(terms)

    @property
    def opposite(self) -> "Condition":
        """It holds where this does not, and is unknown where this is."""
        return Condition(not self.every_term, tuple(term.opposite for term in self.terms))

    @property
    def deciding(self) -> list[Comparison]:
        """The comparisons of which any one is enough to make it hold."""
        if self.every_term and self.terms[1:]:
            return []
        inner = (t.deciding if isinstance(t, Condition) else [t] for t in self.terms)
        return [comparison for each in inner for comparison in each]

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
            measure, (limit, in_percent) = formula_of(node.left), _limit(right)
            if measure.names and limit is not None:
                return Comparison(measure, SIGNS[type(sign)], limit, in_percent)
    raise FormulaError(
        "A condition compares formulas with numbers, by < <= > or >=, and joins them by `and` "
        "and `or`: 'R2 < 8% or R3 < 0.06'."
    )


def _limit(node: ast.expr) -> tuple[float | None, bool]:
    """Return its value if it is a number, and whether that was written with a percent sign."""
    match node:
        case ast.BinOp(written, ast.Mod(), ast.Constant(100)):
            number = formula_of(written).number
            return number and round(number / 100, DECIMALS_COMPARED), True
    return formula_of(node).number, False
