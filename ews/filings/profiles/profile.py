"""A profile: how one layout of file maps to items, declared in TOML."""

import codecs
import re
from collections import Counter
from difflib import get_close_matches
from functools import cached_property
from itertools import chain
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from ews.domain.filing_kinds import KIND_COLUMNS, MAIN_RETURN, Basis
from ews.domain.formula import parse_formula
from ews.domain.income import IncomeBasis
from ews.domain.items import ITEMS, SHOCK_INPUTS
from ews.domain.loads import FileKind, Source
from ews.filings.addresses import cell_at, column_at
from ews.filings.captions import caption_key
from ews.filings.cells import DateOrder, DecimalMark
from ews.filings.places import AFTER, SEPARATOR, Place, part_of
from ews.filings.profiles.formulas import CellFormula, cell_formula
from ews.settings.section import Section

OWN_RANK = 50
ZERO_LED = re.compile(r"0+[1-9]")
# Columns of a stored filing, which no figure may be named after.
RESERVED = (
    "row", "bank_id", "bank_name", "period", "caveat", "version", "source", "available_on",
    *KIND_COLUMNS,
)  # fmt: skip

# One string, or several of which the first that serves is taken.
Choices = Annotated[
    tuple[str, ...], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)
]
EventKind = Literal["failure", "distress", "merger", "closure"]


class Cells(Section):
    """Where the things that tell one filing from another stand, outside a table."""

    bank_id: Choices = ()
    bank_name: Choices = ()
    period: Choices = ()
    basis: Choices = ()
    return_name: Choices = Field((), alias="return")


class Patterns(Section):
    """The part of its cell that each of those things is."""

    bank_id: re.Pattern[str] | None = None
    bank_name: re.Pattern[str] | None = None
    period: re.Pattern[str] | None = None
    basis: re.Pattern[str] | None = None
    return_name: re.Pattern[str] | None = Field(None, alias="return")


class Columns(Cells):
    """The captions of the columns that hold something other than a figure."""

    item: Choices = ()
    value: Choices = ()
    date: Choices = ()
    event: Choices = ()
    valid_from: Choices = ()
    examiner: Choices = ()
    region: Choices = ()
    peer_group: Choices = ()
    systemic: Choices = ()
    rating: Choices = ()
    type: Choices = ()
    group: Choices = ()
    other_ids: Choices = ()
    other_names: Choices = ()


class Profile(Section):
    """docs/reference/profiles.md explains each key."""

    name: str = ""
    extends: str | None = None
    kind: FileKind = "filings"
    rank: int = OWN_RANK
    jurisdiction: str | None = Field(None, pattern="^[A-Z]{2}$")
    basis: Basis = Basis.SOLO
    return_name: str = Field(MAIN_RETURN, alias="return", pattern=r"\w")

    layout: Literal["wide", "long", "banks_in_columns"] = "wide"
    sheets: Choices = ()
    optional_sheets: Choices = ()
    join_sheets_by_row_order: bool = False
    recognised_by: Choices = ()
    ignore_in_captions: re.Pattern[str] | None = None
    encoding: str | None = None
    missing: Choices = ()
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    first_of_month: Literal["day_before", "own_month"] | None = None

    columns: Columns = Field(default_factory=Columns)
    cells: Cells = Field(default_factory=Cells)
    patterns: Patterns = Field(default_factory=Patterns)
    leave_out: dict[str, Choices] = Field(default_factory=dict)
    bank_id_pattern: re.Pattern[str] | None = None
    bank_id_inside: dict[str, re.Pattern[str]] = Field(default_factory=dict)
    id_scheme: str | None = None
    maps_to_bank_id: str | None = None
    footnote_marks: str = ""
    ids_from_names: bool = False
    renames: dict[str, str] = Field(default_factory=dict)

    unit: float | None = Field(None, gt=0, allow_inf_nan=False)
    income_basis: IncomeBasis | None = None
    income_months: int | None = Field(None, ge=1, le=12)
    fiscal_year_end_month: int | None = Field(None, ge=1, le=12)
    ratios_in_percent: bool | None = None
    zero_is_missing: Choices = ()
    columns_by_name: bool = False
    columns_optional: bool = False
    items: dict[str, Choices] = Field(default_factory=dict)
    ratios: dict[str, Choices] = Field(default_factory=dict)
    sums: dict[str, Choices] = Field(default_factory=dict)
    stand_ins: dict[str, str] = Field(default_factory=dict)
    caveat: str | None = None

    events: dict[str, EventKind] = Field(default_factory=dict)
    every_event: EventKind | None = None

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str) -> str:
        try:
            return codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"{name!r} is no encoding, as cp1252 and cp1251 are.") from None

    @model_validator(mode="after")
    def _check_places(self) -> Self:
        if self.layout == "long" and not self.columns.item:
            raise ValueError("a long layout needs item and value under [columns].")
        if len({text.count(SEPARATOR) for text in self.columns.item}) > 1:
            raise ValueError("each choice of item must name as many columns as the others.")
        for place in self.figure_places if self.row_keys else ():
            if len(place.parts) < len(self.row_keys):
                raise ValueError(f"{place.text!r} needs a part for each of {self.columns.item[0]}.")
            if len(place.parts) == len(self.row_keys) and not self.columns.value:
                raise ValueError(f"{place.text!r} names no column, so [columns] needs value.")
        for place in self.figure_places:
            if place.heading and (place.is_sum or not self.row_keys):
                raise ValueError(f"in {place.text!r}, {AFTER} can only pick one line of a form.")
        for text in (text for _, choices in self.cells for text in choices):
            if text.startswith("="):
                cell_at(text[1:].rpartition("!")[2])
        return self

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.kind != "filings" and not self.columns.bank_id:
            raise ValueError("[columns] needs bank_id: the caption of the column of banks' ids.")
        if self.kind == "filings" and not (self.formulas or self.columns_by_name):
            raise ValueError("it names no column under [items] or [ratios].")
        if self.kind == "events" and not (
            self.columns.date and (self.columns.event or self.every_event)
        ):
            raise ValueError("a list of events needs date and event under [columns].")
        if self.income_basis and self.income_months:
            raise ValueError("give income_basis or income_months, not both.")
        if self.id_scheme and self.kind != "filings":
            raise ValueError("id_scheme is only for filings.")
        for key in (*self.items, *self.ratios, *self.stand_ins):
            _check_figure_name(key)
        for text in self.stand_ins.values():
            parse_formula(text)
        return self

    @cached_property
    def formulas(self) -> dict[str, list[CellFormula]]:
        declared = self.items | self.ratios
        return {key: [cell_formula(text) for text in texts] for key, texts in declared.items()}

    @cached_property
    def sum_formulas(self) -> list[tuple[CellFormula, CellFormula]]:
        """Each total, and what it must equal."""
        pairs = ((total, parts) for total, each in self.sums.items() for parts in each)
        return [(cell_formula(total), cell_formula(parts)) for total, parts in pairs]

    @cached_property
    def figure_places(self) -> list[Place]:
        """Every place that a figure is made from, or checked against."""
        groups = (*self.formulas.values(), *self.sum_formulas)
        places = (place for group in groups for formula in group for place in formula.places)
        return list({place.key: place for place in places}.values())

    def is_optional(self, sheet_name: str) -> bool:
        return any(part_of(name).fits(caption_key(sheet_name)) for name in self.optional_sheets)

    @property
    def figure_captions(self) -> list[str]:
        return [place.text for place in self.figure_places]

    @cached_property
    def other_captions(self) -> list[str]:
        """The captions that it names for other ends than a role or a figure."""
        sorting = (caption for caption in self.leave_out if caption != "bank_id")
        mapping = filter(None, [self.maps_to_bank_id])
        return [*sorting, *self.bank_id_inside, *mapping]

    @cached_property
    def row_keys(self) -> list[tuple[str, ...]]:
        """Where each row holds one figure, the captions of each column that says which."""
        return list(zip(*(text.split(SEPARATOR) for text in self.columns.item), strict=True))

    @cached_property
    def full_codes(self) -> dict[str, str]:
        """Its lines' codes that begin with 0, by what is left when a spreadsheet drops that."""
        keys = len(self.row_keys)
        parts = [part for place in self.figure_places for part in place.parts[:keys]]
        codes = {part.key for part in parts if part.key.isdecimal() and not part.ending}
        shortened = Counter(code.lstrip("0") for code in codes)
        return {
            x.lstrip("0"): x for x in codes if ZERO_LED.match(x) and shortened[x.lstrip("0")] == 1
        }

    @cached_property
    def lettered_columns(self) -> dict[int, str]:
        """The columns of lines and values that it gives by their letters, for want of captions."""
        texts = (*chain(*self.row_keys), *self.columns.value)
        return {column: text for text in texts if (column := column_at(text)) is not None}

    @property
    def locates_bank(self) -> bool:
        return bool(self.columns.bank_id or self.cells.bank_id) or self.layout == "banks_in_columns"

    def picked(self, role: str, text: str) -> str | None:
        """Return the part of a cell that holds a role: its pattern's group, if it has one."""
        if (pattern := getattr(self.patterns, role)) is None:
            return text
        found = pattern.search(text)
        return found[found.lastindex or 0].strip() if found else None

    @property
    def source(self) -> Source:
        return Source(self.name, self.rank, self.jurisdiction, self.stand_ins)


def _check_figure_name(key: str) -> None:
    if key in RESERVED or not re.fullmatch(r"[A-Za-z]\w*", key):
        raise ValueError(f"{key!r} cannot be the name of a figure.")
    reserved = ITEMS.keys() - SHOCK_INPUTS
    if key not in ITEMS and (nearest := get_close_matches(key.lower(), reserved, 1, cutoff=0.92)):
        raise ValueError(f"there is no item {key}. Did you mean {nearest[0]}?")
