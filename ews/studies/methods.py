"""The two ways a recipe fits: a contest among estimators, or the main models' own pipeline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline

from ews.domain.statistics import METHODS
from ews.language.recorded import recorded, recorded_n
from ews.models.classical.cutoffs import CutoffRule, choose_cutoff
from ews.models.classical.paper import FLAG_COLUMNS, fit_paper
from ews.models.estimators.family import risk_of, seeded, training_sample
from ews.models.linear import Flags, Floats
from ews.studies.cases import Cases
from ews.studies.steps import Dummies


@dataclass(frozen=True)
class Predictions:
    """A column for each model. A higher risk is worse, and a missing one means no verdict."""

    risks: pd.DataFrame
    flags: pd.DataFrame

    @classmethod
    def joined(cls, parts: Sequence["Predictions"], axis: int = 0) -> "Predictions":
        risks, flags = [part.risks for part in parts], [part.flags for part in parts]
        return cls(pd.concat(risks, axis=axis), pd.concat(flags, axis=axis))


class Predictor(Protocol):
    def predict(self, inputs: pd.DataFrame) -> Predictions: ...


Fitted = TypeVar("Fitted", bound=Predictor, covariant=True)


class Procedure(Protocol[Fitted]):
    """A way to fit a recipe's models."""

    @property
    def titles(self) -> dict[str, str]:
        """The title of each listed model, by its name."""

    def fit(self, cases: Cases, seed: int) -> Fitted: ...

    def notes(self, cases: Cases) -> list[str]: ...


@dataclass(frozen=True)
class Contestant:
    """One without a title is fitted for the recipe's own tables, and not listed."""

    name: str
    title: str | None
    estimator: BaseEstimator


def least_errors(risks: Floats, unsound: Flags) -> float:
    """The cut-off with the least Type I plus Type II error on the training rows."""
    return choose_cutoff(risks, unsound, rule=CutoffRule(1, 99.9))["cutoff"]


def class_share(risks: Floats, unsound: Flags) -> float:
    """The probability at which the two error rates weigh the same."""
    return float(unsound.mean())


@dataclass(frozen=True)
class Contest:
    """Models that share their `steps`. Without a `cutoff`, each flags by its own rule."""

    steps: Sequence[BaseEstimator]
    models: Sequence[Contestant]
    max_rows: int
    keep_share: bool = False
    cutoff: Callable[[Floats, Flags], float] | None = None

    @property
    def titles(self) -> dict[str, str]:
        return {model.name: model.title for model in self.models if model.title}

    def fit(self, cases: Cases, seed: int) -> "FittedContest":
        return FittedContest(self, cases, seed)

    def notes(self, cases: Cases) -> list[str]:
        if len(cases.unsound) <= self.max_rows:
            return []
        if self.keep_share:
            return [
                recorded_n(
                    "Each fit uses at most {count} row, drawn in proportion.",
                    "Each fit uses at most {count} rows, drawn in proportion.",
                    self.max_rows,
                )
            ]
        return [
            recorded_n(
                "Each fit uses at most {count} row, drawn favouring the rarer class.",
                "Each fit uses at most {count} rows, drawn favouring the rarer class.",
                self.max_rows,
            )
        ]


class FittedContest:
    def __init__(self, contest: Contest, cases: Cases, seed: int) -> None:
        rows = training_sample(cases.unsound, contest.max_rows, seed, keep_share=contest.keep_share)
        self.training = cases.take(rows)
        unsound = self.training.unsound
        steps = make_pipeline(Dummies(), *contest.steps)
        self.steps = seeded(steps, seed)
        self.prepared: pd.DataFrame = self.steps.fit_transform(self.training.inputs, unsound)
        self.models: dict[str, BaseEstimator] = {
            model.name: seeded(model.estimator, seed).fit(self.prepared, unsound)
            for model in contest.models
        }
        self.cutoffs = {
            name: contest.cutoff(risk_of(model, self.prepared), unsound)
            if contest.cutoff
            else (0.5 if hasattr(model, "predict_proba") else 0.0)
            for name, model in self.models.items()
        }

    def predict(self, inputs: pd.DataFrame) -> Predictions:
        prepared = self.steps.transform(inputs)
        by_model = {name: risk_of(model, prepared) for name, model in self.models.items()}
        risks = pd.DataFrame(by_model, index=inputs.index)
        return Predictions(risks, risks > pd.Series(self.cutoffs))


class PaperPipeline:
    """Exactly what `ews train --preset paper` fits."""

    @property
    def titles(self) -> dict[str, str]:
        return {
            "mda": recorded("Discriminant analysis"),
            "logit": recorded("Logit"),
            "probit": recorded("Probit"),
            "integrated": recorded("Integrated rule"),
        }

    def fit(self, cases: Cases, seed: int) -> "FittedPaper":
        return FittedPaper(cases, seed)

    def notes(self, cases: Cases) -> list[str]:
        if "size" in cases.about:
            return []
        return [
            recorded("Cases are matched with other rows at random. --size COLUMN matches by size.")
        ]


class FittedPaper:
    def __init__(self, cases: Cases, seed: int) -> None:
        self.dummies = Dummies().fit(cases.inputs)
        self.paper = fit_paper(
            self.dummies.transform(cases.inputs),
            cases.unsound,
            sizes=cases.about.get("size"),
            periods=cases.about.get("period"),
            years=cases.about.get("year"),
            seed=seed,
        )

    def predict(self, inputs: pd.DataFrame) -> Predictions:
        verdicts = self.paper.assess(self.dummies.transform(inputs))
        flags = pd.DataFrame({name: verdicts[column] for name, column in FLAG_COLUMNS.items()})
        risks = verdicts[list(METHODS)].assign(mda=-verdicts["mda"])
        # The rule has no score of its own: rank by its votes, then by the logit's probability.
        risks["integrated"] = flags[list(METHODS)].sum(axis=1) + risks["logit"]
        return Predictions(risks, flags)
