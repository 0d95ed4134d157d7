"""Checking the sums that a profile says a form must hold."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from ews.domain.items import UNBALANCED_SHARE_OF_ASSETS
from ews.filings.captions import listed, quoted
from ews.filings.cells import Floats
from ews.filings.profiles.formulas import CellFormula
from ews.filings.profiles.profile import Profile
from ews.filings.reading.triage import Triage
from ews.filings.reading.validation import amount_text, rounding_step
from ews.filings.table import Table
from ews.language.recorded import recorded


def check_sums(profile: Profile, numbers: Mapping[str, Floats], triage: Triage) -> None:
    """Treat a gap as one in the balance sheet is. `numbers` is by key, as the file has them.

    A blank part counts as zero. As it may be one that was left out, a gap is then only a caveat.
    """
    table = triage.table
    for total, parts in profile.sum_formulas:
        stated, added = total.evaluate(table, numbers), parts.evaluate(table, numbers)
        if stated is None or added is None:
            continue
        is_whole = ~np.isnan(added)
        added = np.where(is_whole, added, _with_blanks_as_zero(parts, table, numbers))
        gap = np.abs(stated - added)
        terms = [numbers[key] for each in (total, parts) for key in each.keys_in(table)]
        is_wrong = gap > (len(terms) / 2 + 1e-6) * rounding_step(terms, 1)
        why = partial(_differs, (total, parts), (stated, added))
        is_far = gap >= UNBALANCED_SHARE_OF_ASSETS * np.abs(stated)
        triage.set_aside(is_wrong & is_far & is_whole, "wrong_sum", why, total.text)
        triage.add_caveat(is_wrong, why)


def notes_on_sums(profile: Profile, table: Table) -> Iterator[str]:
    """Name each total that the file has, but that lacks a part without which it has no sum."""
    for total, parts in profile.sum_formulas if not profile.columns_optional else ():
        lost = [each.text for each in parts.places if not table.keys_at(each)]
        if lost and total.keys_in(table):
            added = parts.evaluate(table, dict.fromkeys(table.columns, np.ones(len(table))))
            if added is None or np.isnan(added).all():
                yield recorded(
                    "The total {total} was not checked, for want of {parts}.",
                    total=quoted(total.text),
                    parts=listed(lost),
                )


def _with_blanks_as_zero(parts: CellFormula, table: Table, numbers: Mapping[str, Floats]) -> Floats:
    """It stays missing where all the parts are blank."""
    given = {key: numbers[key] for key in parts.keys_in(table)}
    has_any = ~np.isnan(list(given.values())).all(axis=0)
    filled = {key: np.where(has_any, np.nan_to_num(each), np.nan) for key, each in given.items()}
    return np.asarray(parts.evaluate(table, filled), float)


def _differs(formulas: Sequence[CellFormula], values: Sequence[Floats], index: int) -> str:
    total, parts = (quoted(each.text.removeprefix("="), 100) for each in formulas)
    stated, added = (amount_text(each[index]) for each in values)
    return recorded(
        "The form does not add up: {total} is {stated}, but {parts} is {added}.",
        total=total,
        stated=stated,
        parts=parts,
        added=added,
    )
