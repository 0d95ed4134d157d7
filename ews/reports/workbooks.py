"""A report's workbook, with its captions and the names of its sheets in the reader's language."""

import re
from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple

from ews.language import current_language, tr
from ews.output import words
from ews.output.listing import Listing, to_workbook

AMOUNT, PERCENT = "#,##0", "0.00%"
# Excel refuses a longer name for a sheet, or one with these characters.
LONGEST_NAME: Final = 31
NOT_IN_A_NAME: Final = re.compile(r"[\[\]:*?/\\']")


class Heading(NamedTuple):
    """A column's caption, which is translated when it is shown, and how Excel shows its cells."""

    caption: str
    number_format: str | None = None


def unit_in_words(amount_unit: int) -> str:
    """Write "thousands of USD". It is empty for single units of no named currency."""
    for scale in (*words.SCALES, words.THOUSANDS, words.UNITS):
        if scale.size == amount_unit:
            return scale.caption
    return tr("units of {amount}", amount=words.with_currency(words.number(amount_unit)))


def with_unit(caption: str, amount_unit: int) -> str:
    """Name the unit wherever the workspace names its currency."""
    return f"{caption}, {unit_in_words(amount_unit)}" if current_language().currency else caption


def translated_workbook(
    sheets: Mapping[str, Listing], headings: Mapping[str, Heading], amount_unit: int
) -> bytes:
    """The sheets' names are translated already, and their columns are keys of `headings`."""
    formats = {}

    def captions(keys: Sequence[str]) -> list[str]:
        written = []
        for caption, style in (headings.get(key) or Heading(key) for key in keys):
            written.append(with_unit(tr(caption), amount_unit) if style == AMOUNT else tr(caption))
            formats.update({written[-1]: style} if style else {})
        return written

    named = {
        NOT_IN_A_NAME.sub(" ", name)[:LONGEST_NAME]: Listing(captions(each.columns), each.rows)
        for name, each in sheets.items()
    }
    return to_workbook(named, formats)
