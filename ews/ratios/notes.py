"""Sentences on what is missing from a filing's indicators, and on what they rest on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ews.domain.formula import Formula, parse_formula
from ews.domain.items import ITEMS
from ews.domain.phrases import listed, mid_sentence
from ews.ratios.compute import IDENTITIES, Ledger
from ews.ratios.timeline import Column


class Remark(NamedTuple):
    """A sentence with a gap, `{}`, for all the subjects that it holds for."""

    sentence: str
    subject: str
    rows: Column
    # The item, where the remark is that something stands in for it.
    stood_in_for: str | None = None

    def briefly(self) -> "Remark":
        if self.stood_in_for is None:
            return self
        return Remark("Not filed, so derived or stood in for: {}.", self.stood_in_for, self.rows)


def notes_on(ledger: Ledger, rows: Column, subjects: Mapping[str, str]) -> list[list[str]]:
    """Return the sentences for some rows. `subjects` gives each indicator the name to go by."""
    worded, pattern_of = _notes_by_pattern(ledger, rows, subjects)
    return [list(worded[pattern]) for pattern in pattern_of]


def notes_as_text(
    ledger: Ledger, rows: Column, subjects: Mapping[str, str], *, brief: bool
) -> pd.Series:
    """Return each row's sentences as one text. A brief one does not spell out the stand-ins."""
    worded, pattern_of = _notes_by_pattern(ledger, rows, subjects, brief)
    texts = np.array([" ".join(sentences) for sentences in worded], object)
    return pd.Series(texts[pattern_of], dtype=object)


def _notes_by_pattern(
    ledger: Ledger, rows: Column, subjects: Mapping[str, str], brief: bool = False
) -> tuple[list[list[str]], Column]:
    remarks = [
        remark.briefly() if brief else remark
        for key, subject in subjects.items()
        for remark in _remarks(ledger, key, subject, rows)
        if remark.rows.any()
    ]
    examples, pattern_of = patterns([remark.rows for remark in remarks], len(rows))
    worded = [_word(remark for remark in remarks if remark.rows[row]) for row in examples]
    return worded, pattern_of


def patterns(masks: Sequence[Column], length: int) -> tuple[Column, Column]:
    """Group rows by which masks hold. Return one row of each group, and each row's group.

    A million filings share a few hundred patterns, so each is put in words only once.
    """
    packed = np.packbits([np.ones(length, bool), *masks], axis=0).T.copy()
    as_bytes = packed.view(f"V{packed.shape[1]}").ravel()
    _, examples, pattern_of = np.unique(as_bytes, return_index=True, return_inverse=True)
    return examples, pattern_of


def lacking(ledger: Ledger, formula: Formula, rows: Column) -> Iterator[tuple[str, Column]]:
    """Yield each thing that the formula can lack, and in which of the rows it does."""
    if formula.function == "optional" or not formula.names:
        return
    missing = np.isnan(ledger.evaluate(formula)[rows])
    if not missing.any():
        return
    operands = formula.operands
    if not operands:
        yield from _lacking_name(ledger, formula.names[0], rows, missing)
    for operand in operands[-1:] if formula.function == "first" else operands:
        for what, where in lacking(ledger, operand, rows):
            yield what, where & missing
    if formula.function == "ago":
        present = ~np.isnan(ledger.evaluate(operands[0])[rows])
        yield f"the figure from {operands[1]} months before", missing & present


def _lacking_name(
    ledger: Ledger, name: str, rows: Column, missing: Column
) -> Iterator[tuple[str, Column]]:
    """Of an indicator, name the items behind it."""
    unexplained = missing
    if name in ledger.indicators:
        formula = parse_formula(ledger.indicators[name].formula)
        if not ledger.indicators.keys() & formula.names:
            for what, where in lacking(ledger, formula, rows):
                yield what, where & missing
                unexplained = unexplained & ~where
    yield label_of(ledger, name), unexplained


def label_of(ledger: Ledger, name: str) -> str:
    named = ITEMS.get(name) or ledger.indicators.get(name)
    return mid_sentence(named.label) if named else name


def _remarks(ledger: Ledger, key: str, subject: str, rows: Column) -> Iterator[Remark]:
    formula = parse_formula(ledger.indicators[key].formula)
    values = ledger.column(key)[rows]
    missing = unexplained = np.isnan(values)
    yield Remark("Negative capital makes the worst case of {}.", subject, np.isinf(values))
    for what, where in lacking(ledger, formula, rows):
        yield Remark(f"Not computed for want of {what}: {{}}.", subject, where & missing)
        unexplained = unexplained & ~where
    yield Remark("Not computed, as the denominator is zero: {}.", subject, unexplained)
    if key in ledger.overruled:
        sentence = "Computed from the filed items, which belie the safer ratio that was filed: {}."
        yield Remark(sentence, subject, ledger.overruled[key][rows])
    computed = ~missing & np.isnan(ledger.filed(key)[rows])
    for name in formula.names if computed.any() else ():
        for remark in _footing(ledger, name, subject, rows):
            yield remark._replace(rows=remark.rows & computed)


def _footing(ledger: Ledger, item: str, subject: str, rows: Column) -> Iterator[Remark]:
    """Yield each way in which an input can be other than a whole year's figure, as filed."""
    unfiled, absent = np.isnan(ledger.filed(item)[rows]), np.isnan(ledger.column(item)[rows])
    label = label_of(ledger, item)
    if item in ledger.annualised:
        sentence = "Income is annualised from part of a year in {}."
        yield Remark(sentence, subject, ledger.annualised[item][rows])
    if item in ledger.stand_ins:
        words = parse_formula(ledger.stand_ins[item]).spelt(lambda name: label_of(ledger, name))
        words = words.replace("_", " ").replace("*", "×").replace(" - ", " − ")
        how = "it is derived as" if item in IDENTITIES else "the stand-in, used in {}, is"
        sentence = f"No figure is filed for {label}; {how} {words}."
        yield Remark(sentence, subject, unfiled & ~absent, stood_in_for=label)
    if ledger.has(item):
        # A term that no bank files is no gap in this bank's filing.
        yield Remark(
            f"Computed without {label}, for which no figure is filed: {{}}.", subject, absent
        )


def _word(remarks: Iterable[Remark]) -> list[str]:
    subjects: dict[str, dict[str, None]] = defaultdict(dict)
    for remark in remarks:
        subjects[remark.sentence][remark.subject] = None
    return [sentence.replace("{}", listed(list(names))) for sentence, names in subjects.items()]
