"""Arithmetic on named columns. A formula is parsed and walked, never run as Python."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, reduce
from typing import TYPE_CHECKING, Any, Final, Protocol, cast

from ews.domain.periods import MAX_MONTHS_AGO
from ews.errors import EwsError
from ews.language.recorded import did_you_mean

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Column = NDArray[Any]

MAX_LENGTH: Final = 2000
MAX_DEPTH: Final = 100
PERCENTAGE: Final = re.compile(r"(?<![\w.])([\d.]+(?:e[-+]?\d+)?) ?%")

# Each function as it is written, with its fewest and most arguments.
FUNCTIONS: Final = {
    "abs": ("abs(x)", 1, 1),
    "log": ("log(x)", 1, 1),
    "min": ("min(x, y, ...)", 2, MAX_LENGTH),
    "max": ("max(x, y, ...)", 2, MAX_LENGTH),
    "first": ("first(x, y, ...)", 2, MAX_LENGTH),
    "total": ("total(x, y, ...)", 1, MAX_LENGTH),
    "optional": ("optional(x)", 1, 1),
    "average": ("average(x)", 1, 1),
    "ago": (f"ago(x, months), with 1 to {MAX_MONTHS_AGO} months", 2, 2),
    "lowest": (f"lowest(x, months), with 1 to {MAX_MONTHS_AGO} months", 2, 2),
    "volatility": (f"volatility(x, months), with 1 to {MAX_MONTHS_AGO} months", 2, 2),
    "sector_mean": ("sector_mean(x)", 1, 1),
    "latest": ("latest(x)", 1, 1),
}
LOOK_BACK: Final = ("ago", "lowest", "volatility")
NEED_HISTORY: Final = (*LOOK_BACK, "average", "latest", "sector_mean")
OPERATORS: Final[dict[type[ast.operator], str]] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.Pow: "power",
}


class FormulaError(EwsError, ValueError):
    """Text that is not a formula. As a ValueError, it is reported under its key in a TOML file."""


class EarlierRows(Protocol):
    """What the functions in NEED_HISTORY need to know of the other rows."""

    def ago(self, values: "Column", months: int, of: "Formula") -> "Column": ...

    def lowest(self, values: "Column", months: int, of: "Formula") -> "Column": ...

    def volatility(self, values: "Column", months: int, of: "Formula") -> "Column": ...

    def sector_mean(self, values: "Column", of: "Formula") -> "Column": ...

    def average(self, values: "Column") -> "Column": ...

    def latest(self, name: str) -> "Column": ...


@dataclass(frozen=True)
class Formula:
    tree: ast.expr = field(repr=False)

    def __str__(self) -> str:
        return ast.unparse(self.tree)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The columns that it reads, in the order that they are written."""
        found = (node.id for node in _walk(self.tree) if isinstance(node, ast.Name))
        return tuple(dict.fromkeys(found))

    @property
    def number(self) -> float | None:
        """Its value, if it is only a number."""
        match self.tree:
            case ast.Constant() | ast.UnaryOp(operand=ast.Constant()):
                return float(ast.literal_eval(self.tree))
        return None

    @property
    def denominators(self) -> list["Formula"]:
        """Whatever it divides by in the present period."""
        return [
            Formula(node.right)
            for node in _walk(self.tree, skipping=LOOK_BACK)
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div)
        ]

    @property
    def reads_one_filing(self) -> bool:
        return not any(_function(node) in NEED_HISTORY for node in _walk(self.tree))

    @property
    def reads_sector(self) -> bool:
        return any(_function(node) == "sector_mean" for node in _walk(self.tree))

    @property
    def looks_back(self) -> bool:
        """Whether a bank's first filing can give it no value."""
        return any(_function(node) in LOOK_BACK for node in _walk(self.tree))

    @property
    def is_change(self) -> bool:
        """Whether it is something less the same thing some months ago."""
        match self.tree:
            case ast.BinOp(now, ast.Sub(), ast.Call(ast.Name("ago" | "lowest"), [before, _])):
                return ast.dump(now) == ast.dump(before)
        return False

    @property
    def has_scale(self) -> bool:
        """Whether it multiplies by a number, or divides by one, as to turn a ratio into percent."""
        return any(
            Formula(side).number is not None
            for node in _walk(self.tree)
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div)
            for side in (node.left, node.right)
        )

    @property
    def function(self) -> str | None:
        """The function that is applied last, if that is not an operator."""
        return _function(self.tree)

    @property
    def operands(self) -> list["Formula"]:
        return [Formula(node) for node in _operands(self.tree)]

    def is_money(self, is_amount: Callable[[str], bool]) -> bool:
        """Whether its value depends on the unit, as that of one amount over another does not."""
        in_money = [operand.is_money(is_amount) for operand in self.operands]
        match self.tree:
            case ast.Name(name):
                return is_amount(name)
            case ast.BinOp(op=ast.Div()):
                return in_money[0] != in_money[1]
        return any(in_money)

    def spelt(self, word: Callable[[str], str]) -> str:
        """Write it for people, with a word for each name. An optional term is just a term."""
        text = re.sub(r"optional\((\w+)\)", r"\1", str(self))
        return re.sub(r"\b[^\W\d]\w*\b(?!\()", lambda name: word(name[0]), text)

    def evaluate(
        self, column: Callable[[str], Any], history: EarlierRows | None = None
    ) -> "Column":
        """Compute it from float columns. A missing input or a zero denominator gives NaN."""
        import numpy as np

        with np.errstate(all="ignore"):
            return np.asarray(_evaluate(self.tree, column, history), dtype=float)


@lru_cache(maxsize=1024)
def parse_formula(text: str) -> Formula:
    """Accept numbers, names, + - * / **, brackets and FUNCTIONS, and nothing else."""
    return formula_of(syntax_tree(text))


def syntax_tree(text: str) -> ast.expr:
    """`10%` becomes `10 % 100`, which a condition takes for a limit and a formula refuses."""
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"A formula has {MAX_LENGTH:,} characters at most.")
    try:
        return ast.parse(PERCENTAGE.sub(r"\1 % 100 ", " ".join(text.split())), mode="eval").body
    except (SyntaxError, ValueError):
        raise FormulaError(f"{text!r} is not arithmetic. Check its brackets and signs.") from None
    except (RecursionError, MemoryError):
        raise FormulaError(f"A formula is {MAX_DEPTH} operations deep at most.") from None


def formula_of(tree: ast.expr) -> Formula:
    _check(tree, depth=0)
    return Formula(tree)


def _check(node: ast.expr, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise FormulaError(f"A formula is {MAX_DEPTH} operations deep at most.")
    match node:
        case ast.Name() | ast.UnaryOp(op=ast.USub() | ast.UAdd()):
            pass
        case ast.Constant(value=int() | float() as value) if type(value) is not bool:
            if abs(value) > 1e100:
                raise FormulaError("A number in a formula is 1e100 at most.")
        case ast.BinOp(op=operator) if type(operator) in OPERATORS:
            pass
        case ast.Call(func=ast.Name(id=name), keywords=[]):
            _check_call(name, node.args)
        case _:
            raise FormulaError(
                "A formula is arithmetic only: numbers, items, + - * / **, brackets and the "
                f"functions {', '.join(FUNCTIONS)}."
            )
    for operand in _operands(node):
        _check(operand, depth + 1)


def _check_call(name: str, arguments: list[ast.expr]) -> None:
    if name not in FUNCTIONS:
        raise FormulaError(
            f"A formula is arithmetic only, and has no function {name}."
            + did_you_mean(name, FUNCTIONS)
        )
    usage, fewest, most = FUNCTIONS[name]
    if not fewest <= len(arguments) <= most or (name in LOOK_BACK and not _is_months(arguments[1])):
        raise FormulaError(f"Write {name} as {usage}.")


def _is_months(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value in range(1, MAX_MONTHS_AGO + 1)


def _function(node: ast.expr) -> str | None:
    return cast(ast.Name, node.func).id if isinstance(node, ast.Call) else None


def _operands(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.Call):
        return node.args
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def _walk(node: ast.expr, skipping: tuple[str, ...] = ()) -> Iterator[ast.expr]:
    if _function(node) not in skipping:
        yield node
        for operand in _operands(node):
            yield from _walk(operand, skipping)


def _evaluate(node: ast.expr, column: Callable[[str], Any], history: EarlierRows | None) -> Any:
    import numpy as np

    function = _function(node)
    if function in NEED_HISTORY:
        if history is None:
            raise FormulaError(f"{function}() needs earlier filings: use it in an indicator.")
        column = history.latest if function == "latest" else column
    values = [_evaluate(operand, column, history) for operand in _operands(node)]
    match node:
        case ast.Name(id=name):
            return np.asarray(column(name), dtype=float)
        case ast.Constant(value=int() | float() as value):
            return np.float64(value)
        case ast.UnaryOp(op=sign):
            return -values[0] if isinstance(sign, ast.USub) else values[0]
        case ast.BinOp(op=operator):
            return _operate(OPERATORS[type(operator)], *values)
        case ast.Call(ast.Name(name), [of, _]) if name in LOOK_BACK:
            return getattr(history, name)(values[0], int(values[1]), Formula(of))
        case ast.Call(ast.Name("sector_mean"), [of]):
            return cast(EarlierRows, history).sector_mean(values[0], Formula(of))
    return _call(cast(str, function), values, cast(EarlierRows, history))


def _operate(operation: str, left: Any, right: Any) -> Any:
    import numpy as np

    result = np.asarray(getattr(np, operation)(left, right))
    if operation == "divide":
        np.copyto(result, np.nan, where=right == 0)
    if operation == "power":
        # Left alone, NaN ** 0 and 1 ** NaN would be 1, and an overflow would be a worst case.
        overflow = np.isinf(result) & np.isfinite(left)
        np.copyto(result, np.nan, where=np.isnan(left) | np.isnan(right) | overflow)
    return result


def _call(function: str, values: list[Any], history: EarlierRows) -> Any:
    import numpy as np

    match function, values:
        case "abs", [x]:
            return np.abs(x)
        case "log", [x]:
            return np.log(np.where(x > 0, x, np.nan))
        case "min", _:
            return reduce(np.minimum, values)
        case "max", _:
            return reduce(np.maximum, values)
        case "first", _:
            return reduce(lambda x, y: np.where(np.isnan(x), y, x), values)
        case "total", _:
            terms = np.broadcast_arrays(*values)
            return np.where(np.isnan(terms).all(axis=0), np.nan, np.nansum(terms, axis=0))
        case "optional", [x]:
            return np.where(np.isnan(x), 0.0, x)
        case "average", [x]:
            return history.average(x)
    # latest() did its work when its names were looked up.
    return values[0]
