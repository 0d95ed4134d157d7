"""From a table to labelled cases, refusing what no honest study could be made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from ews.errors import EwsError
from ews.filings.captions import caption_key, quoted, snake_case
from ews.language.recorded import did_you_mean, digits, first_few, recorded
from ews.models.linear import Flags

MIN_CASES = 10
YES_AND_NO = {"1": "0", "true": "false", "yes": "no", "y": "n"}
TIME_CAPTIONS = ("year", "period", "date", "quarter", "time")
# How well one column alone ranks the cases, as a ROC AUC.
GIVES_AWAY, SUSPICIOUS = 0.999, 0.98


@dataclass(frozen=True)
class Roles:
    """What the columns are for. `label` is COLUMN or COLUMN=VALUE. All others are inputs."""

    label: str | None = None
    exclude: Sequence[str] = ()
    keep: Sequence[str] = ()
    id: str | None = None
    time: str | None = None
    size: str | None = None


@dataclass(frozen=True)
class Cases:
    """`about` has those of the columns id, period, year and size that the table gives."""

    inputs: pd.DataFrame
    unsound: Flags
    about: pd.DataFrame

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.inputs.iloc[rows], self.unsound[rows], self.about.iloc[rows])


def find_column(table: pd.DataFrame, caption: str) -> str | None:
    return next((name for name in table if caption_key(name) == caption_key(caption)), None)


def column_named(table: pd.DataFrame, caption: str) -> str:
    if (name := find_column(table, caption)) is None:
        hint = did_you_mean(caption, table) or f" It has {_some(list(table))}."
        raise EwsError(f"The table has no column {quoted(caption)}.{hint}")
    return name


def label_cases(table: pd.DataFrame, roles: Roles, notes: list[str]) -> Cases:
    """Check the label and choose the inputs, adding to `notes` whatever is left out."""
    caption, _, value = (roles.label or "").partition("=")
    label = column_named(table, caption)
    about = describe_rows(table, roles)
    for name, column in ((label, table[label]), (roles.time, about.get("period"))):
        if column is not None and (gaps := column.loc[table.index].isna()).any():
            notes.append(
                recorded(
                    "Rows with no {column} were left out: {number}.",
                    column=quoted(name),
                    number=gaps.sum(),
                )
            )
            table = table[~gaps]
    unsound = _outcomes(table[label], value.strip())
    set_apart = [label, *roles.exclude, *filter(None, [roles.id, roles.time])]
    inputs = _usable(table.drop(columns=[column_named(table, each) for each in set_apart]), notes)
    kept = [column_named(table, each) for each in roles.keep]
    for name in inputs.columns.difference(kept, sort=False):
        _check_not_the_answer(inputs[name], unsound, notes)
    if not roles.time and (dated := [name for name in table if caption_key(name) in TIME_CAPTIONS]):
        notes.append(
            recorded(
                "To test on later periods than are fitted, add --time {column}.",
                column=quoted(dated[0]),
            )
        )
    return Cases(inputs, unsound, about.loc[table.index])


def describe_rows(table: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    about = pd.DataFrame(index=table.index)
    if roles.id:
        about["id"] = table[column_named(table, roles.id)]
    if roles.time:
        periods = about["period"] = table[column_named(table, roles.time)]
        if is_text(periods):
            raise EwsError(f"--time {quoted(roles.time)} must hold dates or numbers throughout.")
        about["year"] = periods.dt.year if periods.dtype.kind == "M" else periods
    if roles.size:
        about["size"] = table[column_named(table, roles.size)]
        if is_text(about["size"]):
            raise EwsError(f"--size {quoted(roles.size)} must hold numbers.")
    return about


def is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "biufM"


def _spelling(value: object) -> str:
    """One spelling for 1, 1.0 and "1", and for Bad and bad."""
    return str(value).casefold().removesuffix(".0")


def _outcomes(label: pd.Series, value: str) -> Flags:
    written = label.astype(object).map(_spelling)
    seen, name = list(written.value_counts().index), quoted(label.name)
    if len(seen) < 2:
        found = f"every row has {quoted(seen[0])}" if seen else "it is empty"
        raise EwsError(f"The label {name} has only one class: {found}. A study needs two.")
    if not value:
        value = next((yes for yes, no in YES_AND_NO.items() if {yes, no} == set(seen)), "")
    if _spelling(value) not in seen:
        problem = f"is never {quoted(value)}" if value else "is not just 0 and 1, or yes and no"
        raise EwsError(
            f"The label {name} {problem}: it has {_some(seen)}. Name the value that marks the "
            f"bad outcome, as in --label {quoted(f'{label.name}={seen[-1]}')}."
        )
    unsound = (written == _spelling(value)).to_numpy()
    if min(unsound.sum(), (~unsound).sum()) < MIN_CASES:
        raise EwsError(
            f"Too few cases: {name} is {quoted(value)} in {unsound.sum():,} of {len(unsound):,} "
            f"rows, and a study needs at least {MIN_CASES} of each class. Add rows."
        )
    return unsound


def _usable(inputs: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    distinct = inputs.nunique()
    constant = inputs.columns[distinct < 2]
    names = [
        name
        for name in inputs.columns[distinct > max(10, len(inputs) / 4)]
        if is_text(inputs[name]) or "id" in snake_case(name).split("_")
    ]
    if len(constant):
        notes.append(
            recorded(
                "Columns left out as they never vary: {columns}.", columns=_some(list(constant))
            )
        )
    if names:
        notes.append(
            recorded(
                "Columns left out as they look like names or ids: {columns}.", columns=_some(names)
            )
        )
    if len(constant) + len(names) == len(inputs.columns):
        raise EwsError("No column is left to predict from. Add some that vary from row to row.")
    return inputs.drop(columns=[*constant, *names])


def _check_not_the_answer(column: pd.Series, unsound: Flags, notes: list[str]) -> None:
    strength, name = _strength(column, unsound), quoted(column.name)
    if strength >= GIVES_AWAY:
        raise EwsError(
            f"The column {name} gives the answer away: it alone separates the classes. Leave it "
            f"out with --exclude {name}, or if it is truly known beforehand, add --keep {name}."
        )
    if strength >= SUSPICIOUS:
        notes.append(
            recorded(
                "{column} alone almost separates the classes (ROC AUC {area}). Check that it is"
                " known before the outcome.",
                column=name,
                area=digits(f"{strength:.3f}"),
            )
        )


def _strength(column: pd.Series, unsound: Flags) -> float:
    """The best ROC AUC of a column's categories, its values or its gaps, either way round."""
    if is_text(column) or column.nunique() <= 5:
        outcomes = pd.Series(unsound, column.index)
        rankings = [outcomes.groupby(column, dropna=False).transform("mean")]
    else:
        rankings = [column.fillna(column.median()).rank(), column.isna()]
    return max(0.5 + abs(roc_auc_score(unsound, ranking) - 0.5) for ranking in rankings)


def _some(values: Sequence[object], shown: int = 8) -> str:
    return first_few([*map(quoted, values)], shown)
