"""How a profile says where a figure is: a caption, or `=` and arithmetic on [captions]."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ews.domain.formula import Formula, FormulaError, parse_formula
from ews.filings.sheet import Floats


@dataclass(frozen=True)
class CellFormula:
    formula: Formula
    caption_by_name: Mapping[str, str]

    @property
    def captions(self) -> list[str]:
        return list(self.caption_by_name.values())

    def evaluate(self, columns: Mapping[str, Floats]) -> Floats | None:
        """Compute it from columns by caption. None if it reads none that the file has."""
        present = [columns[caption] for caption in self.captions if caption in columns]
        if not present:
            return None
        absent = np.broadcast_to(np.nan, len(present[0]))
        values = self.formula.evaluate(lambda name: columns.get(self.caption_by_name[name], absent))
        infinite = np.isinf(values)
        return np.where(infinite, np.nan, values) if infinite.any() else values


def cell_formula(text: str) -> CellFormula:
    if not text.startswith("="):
        return CellFormula(parse_formula("column"), {"column": text})
    bracketed: dict[str, str] = {}

    def name_it(caption: re.Match[str]) -> str:
        name = f"_{len(bracketed)}"
        bracketed[name] = caption[1]
        return name

    try:
        formula = parse_formula(re.sub(r"\[([^\[\]]+)\]", name_it, text[1:]))
        formula.evaluate(lambda name: np.nan)
    except FormulaError as error:
        raise FormulaError(
            f"{' '.join(text.split())!r} is not arithmetic on captions, "
            "such as '=[Net loans] + [Allowance]'."
        ) from error
    if not formula.names:
        raise FormulaError(f"{text!r} names no column. Write a caption as [Caption].")
    return CellFormula(formula, {name: bracketed.get(name, name) for name in formula.names})
