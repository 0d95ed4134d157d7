"""Sentences on what is missing from a filing's indicators, and on what they rest on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ews.filings.items import ITEMS
from ews.formula import Formula, parse_formula
from ews.ratios.compute import IDENTITIES, Ledger
from ews.ratios.timeline import Column
from ews.wording import listed, mid_sentence


class Remark(NamedTuple):
    """A sentence with a gap, `{}`, for all the subjects that it holds for."""

    sentence: str
    subject: str
    rows: Column


def notes_on(ledger: Ledger, rows: Column, subjects: Mapping[str, str]) -> list[list[str]]:
    """Return the sentences for some rows. `subjects` gives each indicator the name to go by."""
    remarks = [
        remark
        for key, subject in subjects.items()
        for remark in _remarks(ledger, key, subject, rows)
        if remark.rows.any()
    ]
    examples, pattern_of = patterns([remark.rows for remark in remarks], len(rows))
    worded = [_word(remark for remark in remarks if remark.rows[row]) for row in examples]
    return [list(worded[pattern]) for pattern in pattern_of]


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


def _remarks(ledger: Ledger, key: str, subject: str, rows: Column) -> Iterator[Remark]:
    formula = parse_formula(ledger.indicators[key].formula)
    values = ledger.column(key)[rows]
    unexplained = np.isnan(values)
    computed = ~unexplained & np.isnan(ledger.filed(key)[rows])
    yield Remark("Negative capital makes the worst case of {}.", subject, np.isinf(values))
    missing = unexplained.copy()
    for what, where in lacking(ledger, formula, rows):
        yield Remark(f"Not computed for want of {what}: {{}}.", subject, where & missing)
        unexplained &= ~where
    yield Remark("Not computed, as the denominator is zero: {}.", subject, unexplained)
    for name in formula.names:
        if name in ledger.annualised:
            sentence = "Income is annualised from part of a year in {}."
            yield Remark(sentence, subject, ledger.annualised[name][rows] & computed)
        if name in ledger.stand_ins:
            stood_in = np.isnan(ledger.filed(name)[rows]) & ~np.isnan(ledger.column(name)[rows])
            yield Remark(_stand_in_sentence(ledger, name), subject, stood_in & computed)


def _stand_in_sentence(ledger: Ledger, item: str) -> str:
    formula = in_words(parse_formula(ledger.stand_ins[item]))
    if item in IDENTITIES:
        return f"No figure is filed for {label_of(ledger, item)}: it is derived as {formula}."
    return f"No figure is filed for {label_of(ledger, item)}: the stand-in in {{}} is {formula}."


def _word(remarks: Iterable[Remark]) -> list[str]:
    subjects: dict[str, list[str]] = defaultdict(list)
    for remark in remarks:
        subjects[remark.sentence].append(remark.subject)
    return [sentence.replace("{}", _listed_once(names)) for sentence, names in subjects.items()]


def _listed_once(names: Sequence[str]) -> str:
    return listed(list(dict.fromkeys(names)))


def label_of(ledger: Ledger, name: str) -> str:
    named = ITEMS.get(name) or ledger.indicators.get(name)
    return mid_sentence(named.label) if named else name


def in_words(formula: Formula) -> str:
    """Write a formula with each item's label in place of its key."""
    return formula.spelt(lambda name: mid_sentence(ITEMS[name].label) if name in ITEMS else name)
