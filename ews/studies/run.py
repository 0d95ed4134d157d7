"""Running a recipe: hold rows out, fit on the rest, measure, then describe the final fit."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Generic

import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from ews.errors import EwsError
from ews.filings.captions import quoted, snake_case
from ews.language.recorded import recorded
from ews.models.linear import Flags
from ews.studies import statements
from ews.studies.cases import Cases, Roles, find_column, is_text, label_cases
from ews.studies.equations import PublishedEquation, applicable, apply_equations
from ews.studies.methods import Fitted, Predictions, Predictor, Procedure
from ews.studies.results import COUNT, NUMBER, TEXT, Section, Study, StudyTable
from ews.studies.validation import Fold, Validation, split
from ews.system.terminal import track


@dataclass(frozen=True)
class Recipe(Generic[Fitted]):
    """The folds apply where no time column gives a later holdout."""

    name: str
    title: str
    source: str
    method: Procedure[Fitted]
    sections: Sequence[Callable[[Validation[Fitted]], Iterable[Section]]]
    folds: int = 5
    repeats: int = 1
    reads_statements: bool = False


def run_study(
    recipe: Recipe[Fitted],
    table: pd.DataFrame,
    roles: Roles,
    *,
    to_score: pd.DataFrame | None = None,
    seed: int = 0,
    notes: list[str] | None = None,
) -> Study:
    """Study a table of number, text and date columns, and score a second one if given."""
    notes = list(notes or [])
    if recipe.reads_statements:
        table, to_score, roles = _as_features(table, to_score, roles, notes)
    if not roles.label:
        return _published_only(recipe, table if to_score is None else to_score, roles, notes)
    cases = label_cases(table, roles, notes)
    new_inputs = None if to_score is None else _aligned(to_score, cases.inputs)
    equations = applicable(cases.inputs, notes) if recipe.reads_statements else {}
    held_out, how_split = split(cases, recipe.folds, recipe.repeats, seed)

    # One thread is the faster on tables this small, and gives the same sums on any machine.
    with threadpool_limits(1), warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always", ConvergenceWarning)
        validation = _validate(recipe, cases, held_out, equations, seed)
        sections = [each for make in recipe.sections for each in make(validation)]
        scores = None
        if to_score is not None:
            on_all_rows = validation.fitted if len(held_out) > 1 else recipe.method.fit(cases, seed)
            predictions = _predict(on_all_rows, equations, new_inputs)
            scores = _score_table(to_score, roles, predictions, validation.titles, new_inputs)
    if stopped := sum(issubclass(each.category, ConvergenceWarning) for each in raised):
        notes.append(
            recorded(
                "Fits that stopped before they converged, and may rank worse: {number}.",
                number=stopped,
            )
        )

    return Study(
        recipe.name,
        recipe.title,
        recipe.source,
        roles.label,
        rows=len(cases.unsound),
        cases=int(cases.unsound.sum()),
        validation=how_split,
        seed=seed,
        notes=notes + recipe.method.notes(cases),
        models=validation.results,
        sections=sections,
        scores=scores,
    )


def _validate(
    recipe: Recipe[Fitted],
    cases: Cases,
    held_out: list[Flags],
    equations: dict[str, PublishedEquation],
    seed: int,
) -> Validation[Fitted]:
    folds = []
    for rows in track(held_out, "Validating"):
        fitted, tested = recipe.method.fit(cases.take(~rows), seed), cases.take(rows)
        folds.append(Fold(fitted, tested, _predict(fitted, equations, tested.inputs)))
    final = folds[0].fitted if len(folds) == 1 else recipe.method.fit(cases, seed)
    titles = recipe.method.titles | {name: each.title for name, each in equations.items()}
    return Validation(titles, final, folds)


def _predict(
    fitted: Predictor, equations: dict[str, PublishedEquation], inputs: pd.DataFrame
) -> Predictions:
    return Predictions.joined([fitted.predict(inputs), apply_equations(equations, inputs)], axis=1)


def _as_features(
    table: pd.DataFrame, to_score: pd.DataFrame | None, roles: Roles, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame | None, Roles]:
    features = statements.from_statements(table, roles)
    if features is None:
        return table, to_score, roles
    notes.append(
        recorded("The table was read as statements: accrual features replace its amounts.")
    )
    if to_score is not None and (new := statements.from_statements(to_score, roles)) is not None:
        to_score = new
    label = roles.label or find_column(features, statements.LABEL)
    exclude = [name for name in roles.exclude if snake_case(name) not in statements.ITEMS]
    exclude.append(roles.time or statements.YEAR)
    roles = replace(roles, label=label, exclude=exclude, id=roles.id or statements.FIRM, size=None)
    return features, to_score, roles


def _published_only(
    recipe: Recipe[Fitted], table: pd.DataFrame, roles: Roles, notes: list[str]
) -> Study:
    equations = applicable(table, notes) if recipe.reads_statements else {}
    if not equations:
        raise EwsError("Name the column of outcomes with --label COLUMN or --label COLUMN=VALUE.")
    notes.append(
        recorded("With no label nothing is fitted: only the published equations are applied.")
    )
    titles = {name: equation.title for name, equation in equations.items()}
    scores = _score_table(table, roles, apply_equations(equations, table), titles)
    return Study(
        recipe.name, recipe.title, recipe.source, None, len(table), notes=notes, scores=scores
    )


def _aligned(table: pd.DataFrame, inputs: pd.DataFrame) -> pd.DataFrame:
    """Return a table's columns under the names of the inputs that the study was fitted on."""
    columns = {}
    for name in inputs:
        if (found := find_column(table, name)) is None:
            raise EwsError(
                f"The table to score has no column {quoted(name)}. Add it, or --exclude it."
            )
        if is_text(table[found]) and not is_text(inputs[name]):
            raise EwsError(f"In the table to score, the column {quoted(name)} must hold numbers.")
        columns[name] = table[found]
    return pd.DataFrame(columns)


def _score_table(
    table: pd.DataFrame,
    roles: Roles,
    predictions: Predictions,
    models: Iterable[str],
    inputs: pd.DataFrame | None = None,
) -> StudyTable:
    scores = pd.DataFrame({"row": table.index}, table.index)
    for key, caption in (("id", roles.id), ("period", roles.time or "year")):
        if caption and (found := find_column(table, caption)):
            scores[key] = table[found].astype(str).str.removesuffix(".0")
    if inputs is not None:
        scores["missing_inputs"] = inputs.isna().sum(axis=1)
    shown = {key: COUNT if key == "missing_inputs" else TEXT for key in scores}
    for name in models:
        risks = scores[f"{name}_risk"] = predictions.risks[name]
        scores[f"{name}_flag"] = predictions.flags[name].astype(object).where(risks.notna())
        shown[f"{name}_risk"] = NUMBER
    flags = scores.filter(regex="_flag$")
    scores["models_flagging"] = flags.eq(True).sum(axis=1).astype(object)
    scores["models_flagging"] = scores["models_flagging"].where(flags.notna().any(axis=1))
    rows = scores.astype(object).where(scores.notna(), None).to_dict("records")
    note = recorded(
        "Higher is riskier. Fitted models fill missing inputs; published equations do not."
    )
    return StudyTable("scores", recorded("Scores"), rows, shown | {"models_flagging": COUNT}, note)
