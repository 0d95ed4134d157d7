"""Which bank each row is about, and which rows are about none."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ews.filings.captions import snake_case
from ews.filings.cells import Mask, as_typed, is_empty, map_distinct, matches, text_column, tidy
from ews.filings.profiles.profile import Profile
from ews.filings.reading.triage import TOTALS, Triage
from ews.filings.table import BANK, NAME, Table
from ews.language.recorded import recorded, recorded_n

LONGEST_ID = 64
SPREADSHEET_ERROR = r"^#(N/A|[A-Z/0]+[!?])$"
TOTAL_WORD = r"(?:totale?s?|totaal|всього|усього|разом|итого|всего|gesamt|summe|toplam|razem)"
SECTOR_WORD = (
    r"(?:s[iy]st[eè]m[ae]?|sect(?:or|eur)|setor|industry|g[eé]n[eé]ral|geral|banks|bancos|banques"
    r"|bancario|financi?ei?ro|banking|del?|d[ou]|of|the|all|по|систем[еі]|банкам)"
)
WHOLE_SECTOR = (
    rf"(?i)^(total|{TOTAL_WORD}( {SECTOR_WORD})+|all banks|(whole )?banking (system|sector)"
    rf"|system total|{TOTAL_WORD} .* (banks|bancos|banques|sector))$"
)
TOTAL = (
    r"(?i)^((grand |sub-?|sector )?totals?|(?-i:[Ss]um)|summe|gesamt"
    r"|всього|усього|разом|итого|всего)"
    r"(:| (of|for|across|all|by|по) .*)?$"
    f"|{WHOLE_SECTOR}"
)


@dataclass(frozen=True)
class Banks:
    ids: pa.Array
    names: pa.Array


def read_banks(table: Table, profile: Profile, triage: Triage, has_content: Mask) -> Banks:
    """Read ids and names. Rows without content, such as a date or a figure, are left out."""
    ids, names = table.text(BANK), table.text(NAME)
    for caption, pattern in profile.bank_id_inside.items():
        if ids.null_count:
            ids = pc.coalesce(ids, _extract(table.text(table.find(caption)), pattern))
    _leave_out_by_design(table, profile, triage, ids)
    triage.leave_out(matches(ids, TOTAL) | matches(names, WHOLE_SECTOR), TOTALS)
    if ids.null_count:
        labels = [cells for cells in table.cell_columns if pa.types.is_string(cells.type)]
        is_total = np.any([matches(cells, TOTAL) for cells in labels[:3]], axis=0)
        triage.leave_out(is_empty(ids) & is_total, TOTALS)
    if not has_content.all():
        is_blank = np.all([is_empty(each) for each in table.cell_columns], axis=0)
        triage.leave_out(is_blank & ~has_content, None)
        triage.leave_out(~has_content, recorded("headings and notes"))
    if profile.bank_id_pattern:
        matching = map_distinct(ids, lambda each: _group(profile.bank_id_pattern, each))
        triage.leave_out(is_empty(matching), recorded("not a bank"))
    triage.set_aside_misaligned()
    if profile.footnote_marks:
        names = pc.utf8_trim(names, f"{profile.footnote_marks} ")
    if profile.ids_from_names:
        names = map_distinct(ids, plain_name)
        renames = {id_from_name(old): id_from_name(new) for old, new in profile.renames.items()}
        ids = map_distinct(names, lambda name: renames.get(id_from_name(name), id_from_name(name)))
    return Banks(_checked(as_typed(ids), triage, table.captions.get(BANK)), names)


def plain_name(name: str) -> str:
    """Drop the footnote marks and bracketed remarks that come and go."""
    return tidy(re.sub(r"\([^()]*\)|\*+|\s\d/$", " ", name))


def id_from_name(name: str) -> str:
    letters = unicodedata.normalize("NFKD", plain_name(name))
    words = snake_case("".join(each for each in letters if not unicodedata.combining(each)))
    if len(words) <= LONGEST_ID:
        return words
    # Long names often differ only at their ends.
    digest = hashlib.sha256(words.encode()).hexdigest()[:8]
    return f"{words[: LONGEST_ID - len(digest) - 1]}_{digest}"


def _leave_out_by_design(table: Table, profile: Profile, triage: Triage, ids: pa.Array) -> None:
    for caption, patterns in profile.leave_out.items():
        cells = ids if caption == "bank_id" else table.text(table.find(caption))
        for value in filter(None, cells.unique().to_pylist()):
            for pattern in patterns:
                if fnmatchcase(value.casefold(), pattern.casefold()):
                    rows = pc.is_in(cells, pa.array([value])).to_numpy(zero_copy_only=False)
                    triage.leave_out(
                        rows, recorded("{column} is {text}", column=caption, text=pattern)
                    )


def _extract(cells: pa.Array, pattern: re.Pattern[str]) -> pa.Array:
    return text_column(_group(pattern, cell or "") for cell in cells.to_pylist())


def _group(pattern: re.Pattern[str] | None, text: str) -> str | None:
    found = pattern.fullmatch(text) if pattern else None
    return found[found.lastindex or 0] if found else None


def _checked(ids: pa.Array, triage: Triage, caption: str | None) -> pa.Array:
    triage.set_aside(is_empty(ids), "bad_bank_id", recorded("The bank's id is missing."), caption)
    is_error = pc.starts_with(ids, "#").fill_null(False).to_numpy(zero_copy_only=False)
    if is_error.any():
        is_error = matches(ids, SPREADSHEET_ERROR)
        triage.set_aside(
            is_error, "bad_bank_id", recorded("The bank's id is a formula's error."), caption
        )
    too_long = pc.utf8_length(ids).fill_null(0).to_numpy() > LONGEST_ID
    why = recorded_n(
        "The bank's id is longer than {count} character.",
        "The bank's id is longer than {count} characters.",
        LONGEST_ID,
    )
    triage.set_aside(too_long, "bad_bank_id", why, caption)
    is_none = too_long | is_error
    return pc.if_else(is_none, None, ids) if is_none.any() else ids
