import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ews.models.classical.binary import fit_binary
from ews.models.classical.discriminant import fit_mda
from ews.models.classical.sample import FitError
from ews.models.classical.stepwise import STEPWISE, Selection

every_fit = pytest.mark.parametrize(
    "fit",
    [fit_mda, partial(fit_binary, "logit"), partial(fit_binary, "probit")],
    ids=["mda", "logit", "probit"],
)


def simulated(rows=1500, seed=0):
    """Risk rises with a and b and falls with c; blend is a noisy sum of a and b."""
    random = np.random.default_rng(seed)
    ratios = pd.DataFrame(random.normal(size=(rows, 3)), columns=list("abc"))
    ratios["blend"] = ratios.a + ratios.b + 0.6 * random.normal(size=rows)
    return ratios, ratios.a + ratios.b - ratios.c / 2 + random.normal(size=rows) > 1


@every_fit
def test_a_variable_that_later_ones_make_needless_is_removed(fit):
    result = fit(*simulated())

    steps = [(step["variable"], step["action"]) for step in result.statistics["steps"]]
    assert (steps[0], steps[-1]) == (("blend", "entered"), ("blend", "removed"))
    assert set(result.equation.coefficients) == {"a", "b", "c"}


@every_fit
def test_a_candidate_that_would_enter_with_the_wrong_sign_is_passed_over(fit):
    selection = Selection(signs={"a": 1, "b": 1, "c": 1})

    assert set(fit(*simulated(), selection=selection).equation.coefficients) == {"a", "b"}


@every_fit
def test_selection_stops_at_the_most_variables_allowed(fit):
    assert len(fit(*simulated(), selection=Selection(max_variables=2)).equation.coefficients) == 2


@every_fit
def test_a_weighted_row_counts_as_that_many_rows(fit):
    ratios, unsound = simulated(300)
    weights = np.arange(300) % 4
    repeated = ratios.index.repeat(weights)

    weighted, plain = (
        fit(ratios, unsound, weights=weights),
        fit(ratios.loc[repeated], unsound[repeated]),
    )

    assert weighted.equation.coefficients == pytest.approx(plain.equation.coefficients)
    assert weighted.statistics["chi_square"] == pytest.approx(plain.statistics["chi_square"])


@every_fit
@pytest.mark.parametrize("selection", [STEPWISE, Selection(stepwise=False)])
def test_constant_and_copied_variables_change_nothing(fit, selection):
    ratios, unsound = simulated(300)
    cluttered = ratios.assign(level=0.1, zero=0.0, copy=3 * ratios.a + 1)

    found = fit(cluttered, unsound, selection=selection).equation.coefficients

    assert found == pytest.approx(fit(ratios, unsound, selection=selection).equation.coefficients)


@every_fit
def test_one_class_is_refused(fit):
    with pytest.raises(FitError, match="one class"):
        fit(simulated(10)[0], np.zeros(10))


@every_fit
@settings(max_examples=60, derandomize=True, deadline=None)
@given(rows=st.integers(2, 60), columns=st.integers(0, 8), seed=st.integers(0, 10**6))
def test_any_small_sample_gives_finite_scores_and_the_expected_signs(fit, rows, columns, seed):
    random = np.random.default_rng(seed)
    unsound = np.arange(rows) < random.integers(1, rows)
    values = random.standard_t(2, (rows, columns)) + np.outer(unsound, random.normal(0, 3, columns))
    ratios = pd.DataFrame(values.round(random.integers(0, 3))).add_prefix("x")
    signs = {name: int(random.choice([-1, 1])) for name in ratios}

    result = fit(ratios, unsound, selection=Selection(signs=signs))

    equation = result.equation
    assert np.isfinite(equation.score(ratios)).all()
    assert all(
        equation.direction * b * signs[name] > 0 for name, b in equation.coefficients.items()
    )
    assert json.loads(json.dumps(result.statistics, allow_nan=False)) == result.statistics
