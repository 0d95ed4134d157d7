"""Learning a lesson from one country's history. `make starter` does it for those that ship."""

from typing import Final

import numpy as np
import pandas as pd

from ews.domain.models import FittedOn
from ews.domain.statistics import LINKS, Link
from ews.models.classical.likelihood import Likelihood, LikelihoodAt
from ews.models.linear import Flags, Floats
from ews.models.model import LEAST_COVERAGE
from ews.models.starter.inputs import LEVELS, Spread
from ews.models.starter.lessons import Lesson, Loss
from ews.models.training.bounded_logit import fit_bounded_logit
from ews.models.training.history import History
from ews.models.training.ranker import SHRINKAGE, SOUND_WEIGHT
from ews.sector.solvency import is_insolvent

HORIZON_MONTHS: Final = 12
SEED: Final = 0
MOST_SOUND_FILINGS: Final = 60_000
# Every country's unsound filings weigh this much in all, so that each lesson is shrunk alike.
UNSOUND_WEIGHT: Final = 1000.0
# What a probit moves for a point of log-odds, where the outcome is as rare as this one.
PROBIT_PER_POINT: Final = 0.45
DIGITS: Final = 5


def teach(history: History, source: FittedOn) -> Lesson:
    """Learn which solvent banks go on to fail or to lose their equity."""
    rows = history.outcomes(HORIZON_MONTHS)
    rows["unsound"] = rows["event"] | history.erodes_within(HORIZON_MONTHS)
    # The years that it is said to be fitted on include those that hold the outcomes.
    rows = rows[rows["period"].dt.year.between(source.first_year, source.last_year - 1)]
    values = history.values_of(rows)
    keys = [key for key in LEVELS if values[key].notna().mean() >= LEAST_COVERAGE]
    usable = rows["settled"].to_numpy() & ~is_insolvent(values)
    unsound = rows["unsound"].to_numpy()
    sound = np.flatnonzero(usable & ~unsound)
    random = np.random.default_rng(SEED)
    drawn = usable & unsound
    drawn[random.choice(sound, min(len(sound), MOST_SOUND_FILINGS), replace=False)] = True

    signs = {key: history.indicators[key].riskier.sign for key in keys}
    periods = [
        _terms(values[keys].iloc[own], drawn[own], signs)
        for own in rows.groupby("period").indices.values()
        if drawn[own].any()
    ]
    ranker, straight = (pd.concat(each) for each in zip(*periods, strict=True))
    outcome = rows.loc[ranker.index, "unsound"].to_numpy()
    odds = outcome.sum() / len(sound)
    equations: dict[str, Loss] = {link: _binary(link, straight, outcome, odds) for link in LINKS}
    return Lesson(
        source,
        _ranker(ranker, outcome, odds),
        {"mda": _discriminant(straight, outcome), **equations},
    )


def _terms(
    values: pd.DataFrame, drawn: Flags, signs: dict[str, int]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the ranker's terms and the equations' for some banks of one period, by input."""
    for_ranker, straight = {}, {}
    for key, sign in signs.items():
        column = values[key].to_numpy()
        spread = Spread(column, sign)
        if not spread.varies:
            continue
        filled = np.where(np.isnan(column), spread.median, column)[drawn]
        for place, term in enumerate(spread.ranker_terms(filled, LEVELS[key])):
            for_ranker[key, place] = term
        (straight[key, 0],) = spread.equation_term(filled)
    return pd.DataFrame(for_ranker, values.index[drawn]), pd.DataFrame(
        straight, values.index[drawn]
    )


def _design(terms: pd.DataFrame) -> Floats:
    """An input that a whole period lacks tells nothing there."""
    return terms.fillna(terms.mean()).to_numpy(float).T


def _weights(unsound: Flags, odds: float) -> Floats:
    return UNSOUND_WEIGHT / np.where(unsound, unsound.sum(), odds * (~unsound).sum())


def _ranker(terms: pd.DataFrame, unsound: Flags, odds: float) -> Loss:
    """Sound filings are thinned as in a sector's own fit, and the odds are then put back."""
    design, weights = _design(terms), _weights(unsound, 1 / SOUND_WEIGHT)
    intercept, points = fit_bounded_logit(
        design, unsound, weights, SHRINKAGE, np.zeros(len(design))
    )
    at = LikelihoodAt(_likelihood("logit", design, unsound, weights), np.append(intercept, points))
    return loss_near(at, terms, per_point=1.0, shift=np.log(odds * SOUND_WEIGHT))


def _binary(link: Link, terms: pd.DataFrame, unsound: Flags, odds: float) -> Loss:
    likelihood = _likelihood(link, _design(terms), unsound, _weights(unsound, odds))
    at = likelihood.maximise(np.zeros(len(likelihood.design)))
    return loss_near(at, terms, per_point=PROBIT_PER_POINT if link == "probit" else 1.0)


def _likelihood(link: Link, design: Floats, unsound: Flags, weights: Floats) -> Likelihood:
    return Likelihood(link, False, np.vstack([np.ones(len(unsound)), design]), unsound, weights)


def loss_near(at: LikelihoodAt, terms: pd.DataFrame, per_point: float, shift: float = 0.0) -> Loss:
    """Expand the likelihood about a fit, with the intercept always at its best."""
    information, slopes = at.information, at.coefficients[1:]
    means = information[0, 1:] / information[0, 0]
    curvature = information[1:, 1:] - np.outer(means, information[0, 1:])
    pull = curvature @ slopes + at.gradient[1:]
    at_means = at.coefficients[0] + means @ slopes + shift
    return _loss(terms, curvature * per_point**2, pull * per_point, means, at_means, per_point)


def _discriminant(terms: pd.DataFrame, unsound: Flags) -> Loss:
    """The classes weigh alike. Z is zero midway between them, and high for a sound bank."""
    classes = _design(terms)[:, unsound], _design(terms)[:, ~unsound]
    within = np.mean([np.cov(each) for each in classes], axis=0)
    bad, good = (each.mean(axis=1) for each in classes)
    distance = np.sqrt((bad - good) @ np.linalg.solve(within, bad - good))
    # About the curvature of a logit on as many rows, so that the same shrinkage suits both.
    size = UNSOUND_WEIGHT / 2
    return _loss(terms, size * within, size * (bad - good), (bad + good) / 2, 0.0, -1 / distance)


def _loss(
    terms: pd.DataFrame,
    curvature: Floats,
    pull: Floats,
    means: Floats,
    at_means: float,
    per_point: float,
) -> Loss:
    def rounded(values: Floats | float) -> Floats:
        return np.vectorize(lambda value: float(f"{value:.{DIGITS}g}"))(values)

    return Loss(
        terms.columns.get_level_values(0).tolist(),
        *(rounded(each).tolist() for each in (curvature, pull, means, at_means, per_point)),
    )
