"""A ridge logit whose slopes have lower bounds, which scikit-learn's cannot take."""

from typing import Final

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls
from scipy.special import expit, logit

from ews.language.recorded import recorded
from ews.models.classical.likelihood import NotConvergedError
from ews.models.linear import Flags, Floats

# Far below any height that shrinkage allows: the bound of a term that may take either sign.
UNBOUNDED: Final = -1000.0
MAX_ITERATIONS: Final = 100
# Keeps a step finite. Any more would slow the fit to a halt where the classes lie far apart.
DAMPING: Final = 1e-3
LOSS_TOLERANCE: Final = 1e-5


def fit_bounded_logit(
    terms: Floats,
    outcome: Flags,
    weights: Floats,
    shrinkage: float,
    floors: Floats,
    prior: Floats | None = None,
) -> tuple[float, Floats]:
    """Return the intercept and slopes of a ridge logit whose slopes keep above `floors`.

    Each Newton step is a non-negative least-squares problem.
    """
    means = terms @ weights / weights.sum()
    design = np.ones((1 + len(terms), len(weights)))
    np.subtract(terms, means[:, None], out=design[1:])
    # The curvature only steers the steps, so single precision will do, at half the cost.
    rough_design, scaled = design.astype(np.float32), np.empty(design.shape, np.float32)
    penalties = np.append(0, np.full(len(terms), shrinkage))
    lowest = np.append(UNBOUNDED, floors)
    start = logit(weights @ outcome / weights.sum())
    centre = np.append(start, np.zeros(len(terms)) if prior is None else prior)

    def loss_at(coefficients: Floats) -> float:
        index = coefficients @ design
        deviance = weights @ (np.logaddexp(0, index) - outcome * index)
        return float(deviance + penalties @ (coefficients - centre) ** 2 / 2)

    coefficients, loss = centre, loss_at(centre)
    for _ in range(MAX_ITERATIONS):
        fitted = expit(coefficients @ design)
        gradient = design @ (weights * (fitted - outcome)) + penalties * (coefficients - centre)
        spreads = np.sqrt(weights * fitted * (1 - fitted)).astype(np.float32)
        np.multiply(rough_design, spreads, out=scaled)
        root = cholesky(scaled @ scaled.T + np.diag(penalties + DAMPING))
        target = root @ (coefficients - lowest) - solve_triangular(root, gradient, trans="T")
        step = nnls(root, target)[0] + lowest - coefficients
        if -gradient @ step < LOSS_TOLERANCE * (1 + loss):
            return float(coefficients[0] - means @ coefficients[1:]), coefficients[1:]
        while (trial := loss_at(coefficients + step)) > loss:
            step /= 2
        coefficients, loss = coefficients + step, trial
    raise NotConvergedError(
        recorded("The ranking model did not converge. Exclude erratic indicators.")
    )
