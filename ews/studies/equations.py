"""Published logit equations for the probability that a firm's statements are misstated."""

from dataclasses import dataclass

import pandas as pd

from ews.language.recorded import recorded
from ews.models.linear import Floats, LinearScore
from ews.studies.cases import find_column, is_text
from ews.studies.methods import Predictions

# The share of misstated firm-years in the sample of Dechow, Ge, Larson and Sloan.
DECHOW_BASE_RATE = 0.0037


@dataclass(frozen=True)
class PublishedEquation:
    """Its score is the probability over `unit`, and flags above `cutoff`."""

    title: str
    logit: LinearScore
    unit: float = 1.0
    cutoff: float = 0.5

    def lacks(self, table: pd.DataFrame) -> list[str]:
        columns = {name: find_column(table, name) for name in self.logit.coefficients}
        return [name for name, found in columns.items() if not found or is_text(table[found])]

    def score(self, table: pd.DataFrame) -> Floats:
        columns = {name: table[find_column(table, name)] for name in self.logit.coefficients}
        return self.logit.score(pd.DataFrame(columns)) / self.unit


def _logit(intercept: float, **coefficients: float) -> LinearScore:
    return LinearScore("logit", intercept, coefficients)


# fmt: off
EQUATIONS = {
    "dechow": PublishedEquation(
        recorded("F-score, baseline (Dechow et al. 2011)"),
        _logit(-7.893, rsst_acc=0.790, ch_rec=2.518, ch_inv=1.191, soft_assets=1.979,
               ch_cs=0.171, ch_roa=-0.932, issue=1.029),
        unit=DECHOW_BASE_RATE, cutoff=1,
    ),
    "dechow_full": PublishedEquation(
        recorded("F-score, full (Dechow et al. 2011)"),
        _logit(-7.966, rsst_acc=0.909, ch_rec=1.731, ch_inv=1.447, soft_assets=2.265,
               ch_cs=0.160, ch_roa=-1.455, issue=0.651, ch_emp=-0.121, leasedum=0.345,
               ret=0.082, ret_last=0.098),
        unit=DECHOW_BASE_RATE, cutoff=1,
    ),
    "tran": PublishedEquation(
        "Tran et al. 2015",
        _logit(-2.387, sale_rec=-0.065, inv_ta=-3.446, lev=3.517, big4=1.183, audreport=2.259,
               past_restatements=1.052),
    ),
    "nguyen": PublishedEquation(
        "Nguyen et al. 2018",
        _logit(-2.215, sale_ta=-0.661, roa=-19.908, edu=-0.119, auditor=0.634, report=3.121),
    ),
    "dang": PublishedEquation(
        "Dang et al. 2017",
        _logit(-1.599, rsst_acc=1.567, ch_rec=2.219, soft_assets=1.257, roa=-11.148),
    ),
}
# fmt: on


def applicable(table: pd.DataFrame, notes: list[str]) -> dict[str, PublishedEquation]:
    """Return the equations whose inputs the table has, noting what the others lack."""
    lacking = {name: equation.lacks(table) for name, equation in EQUATIONS.items()}
    if any(len(lacking[name]) < len(EQUATIONS[name].logit.coefficients) - 1 for name in lacking):
        notes += [
            recorded(
                "{equation} is not applied: it needs {columns}.",
                equation=EQUATIONS[name].title,
                columns=", ".join(inputs),
            )
            for name, inputs in lacking.items()
            if inputs
        ]
    else:
        notes.append(recorded("No published equation is applied, as the table lacks their inputs."))
    return {name: EQUATIONS[name] for name, inputs in lacking.items() if not inputs}


def apply_equations(equations: dict[str, PublishedEquation], table: pd.DataFrame) -> Predictions:
    """A row that lacks an input gets no score."""
    risks = pd.DataFrame({name: each.score(table) for name, each in equations.items()}, table.index)
    return Predictions(risks, risks > [equation.cutoff for equation in equations.values()])
