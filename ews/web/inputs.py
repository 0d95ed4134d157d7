"""What a request may say. Pages and API share these, so both mean the same by each word."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any, Generic, Literal, TypeVar
from urllib.parse import urlencode

from fastapi import Path, Request
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from ews.domain.aggregates import Grouping
from ews.domain.alerts import AlertFilter, Order
from ews.domain.changes import Change
from ews.domain.filing_kinds import Basis
from ews.domain.vocabulary import Severity
from ews.language import tr
from ews.language.recorded import did_you_mean
from ews.operations.alerts import LARGEST_ID
from ews.operations.workflow import LONGEST_NAME, LONGEST_NOTE

ROWS_PER_PAGE = 50
MOST_ROWS_PER_PAGE = 1000
# The hidden fields that every form has, and the one that tells what its page showed.
BOOKKEEPING = ("csrf_token", "form_id", "form_page", "form_user", "version")
# A browser would take //host or /\host to be another site.
LOCAL_PATH = re.compile(r"/([\w?][\w/.?&=%+~-]*)?", re.ASCII)


def _line_breaks_counted_once(given: object) -> object:
    """A browser sends each as two characters."""
    return given.replace("\r\n", "\n") if isinstance(given, str) else given


# PostgreSQL cannot hold a NUL, nor compare anything with one.
NO_NUL = r"^[^\x00]*$"
Text = Annotated[str, Field(max_length=LONGEST_NAME, pattern=NO_NUL)]
LongText = Annotated[
    str, Field(max_length=LONGEST_NOTE), BeforeValidator(_line_breaks_counted_once)
]
Day = Annotated[date, Field(ge=date(1900, 1, 1), le=date(2999, 12, 31))]
Id = Annotated[int, Path(ge=1, le=LARGEST_ID)]
BankId = Annotated[str, Path(max_length=LONGEST_NAME, pattern=NO_NUL)]

Row = TypeVar("Row")


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: object) -> object:
        """A form sends its empty fields, and hidden ones that have been checked by now."""
        if not isinstance(given, dict):
            return given
        checked = set(BOOKKEEPING) - set(cls.model_fields)
        kept = {key: value for key, value in given.items() if value != "" and key not in checked}
        # A misspelt filter must not pass for no filter.
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in kept.keys() - known:
            unknown = tr("{name} means nothing here.", name=repr(key))
            raise ValueError(unknown + did_you_mean(key, known))
        return kept


class Page(BaseModel, Generic[Row]):
    """Some rows, with the addresses of the pages before and after, where there are any."""

    items: list[Row]
    previous: str | None
    next: str | None


class Paging(Input):
    limit: int = Field(ROWS_PER_PAGE, ge=1, le=MOST_ROWS_PER_PAGE, description="Rows to give.")
    offset: int = Field(0, ge=0, le=LARGEST_ID, description="Rows to skip.")

    @property
    def window(self) -> dict[str, Any]:
        """Ask for one row more than is shown: it tells whether another page follows."""
        return {"limit": self.limit + 1, "offset": self.offset}

    def part_of(self, every_row: Sequence[Row], request: Request) -> Page[Row]:
        return self.page_of(every_row[self.offset :], request)

    def page_of(self, rows: Sequence[Row], request: Request) -> Page[Row]:
        """`rows` are those of the `window`."""
        before, after = max(0, self.offset - self.limit), self.offset + self.limit
        return Page(
            items=list(rows[: self.limit]),
            previous=address_with(request, offset=before) if self.offset else None,
            next=address_with(request, offset=after) if len(rows) > self.limit else None,
        )


def address_with(request: Request, **changes: object) -> str:
    """Return this request's path and query with some filters changed. Blank ones are dropped."""
    asked = {
        key: list(filter(None, request.query_params.getlist(key))) for key in request.query_params
    }
    return address(request.scope["raw_path"].decode(), **{**asked, **changes})


def address(path: str, /, **filters: object) -> str:
    query = urlencode({key: value for key, value in filters.items() if value}, doseq=True)
    return f"{path}?{query}" if query else path


def is_local(address: str) -> bool:
    return bool(LOCAL_PATH.fullmatch(address))


class LookBack(Input):
    as_of: Day | None = Field(None, description="As things stood on this day.")


def day_asked(request: Request) -> date | None:
    """Return the day to which a request looks back, though the rest of it may be at fault."""
    try:
        return LookBack.model_validate({"as_of": request.query_params.get("as_of")}).as_of
    except ValidationError:
        return None


class AlertQuery(Paging, LookBack):
    bank: Text | None = Field(None, description="A bank's id, or part of a name.")
    status: Literal["open", "acknowledged", "snoozed", "closed", "all"] | None = Field(
        None, description="Unset: every alert that is not closed."
    )
    severity: Severity | None = Field(None, description="On the watch list, the bank's worst.")
    kind: Text | None = None
    since: Day | None = Field(None, description="Opened on or after this day.")
    assignee: Text | None = None
    examiner: Text | None = Field(None, description="The bank's examiner in the register.")
    region: Text | None = None
    untouched_days: int | None = Field(None, description="Nobody has acted for this many days.")
    order: Order = "severity"
    reverse: bool = False

    def as_filter(self, **changes: Any) -> AlertFilter:
        return AlertFilter(**self.model_dump() | self.window | changes)


class ChangeQuery(Paging, LookBack):
    since: Day | None = Field(None, description="Unset: from the last run with news on.")
    change: Change | None = Field(None, description="Only the banks that are listed under this.")
    bank: Text | None = Field(None, description="A bank's id, or part of a name.")
    examiner: Text | None = Field(None, description="The bank's examiner in the register.")
    region: Text | None = None

    def as_filter(self, **changes: Any) -> AlertFilter:
        return AlertFilter(**self.model_dump(exclude={"change"}) | self.window | changes)


class BankFilters(Paging, LookBack):
    search: Text | None = Field(None, description="An id, or part of a name. Unset: live banks.")


class TimelineFilters(Paging, LookBack):
    bank: Text = Field(description="A bank's id, or part of its name.")


class ScoreFilters(Paging, LookBack):
    bank: Text | None = Field(None, description="A bank's id, or part of its name.")
    period: Day | Literal["all"] | None = Field(None, description="Unset: each bank's latest.")


class FilingFilters(ScoreFilters):
    basis: Basis | None = Field(None, description="Unset: solo, where a bank files that.")
    return_name: Text | None = Field(None, alias="return", description="Unset: the main return.")


class SectorChoice(LookBack):
    period: Day | Literal["all"] | None = Field(None, description="Unset: the current period.")
    by: Grouping | None = Field(None, description="Unset: the whole sector.")

    @property
    def period_text(self) -> str | None:
        return str(self.period) if self.period else None


class SectorFilters(Paging, SectorChoice):
    pass


class ReportFilters(Paging):
    kind: Text | None = Field(None, description="bank, monthly, workbook or model.")
    bank: Text | None = Field(None, description="A bank's id, or part of its name.")


class WithReason(Input):
    reason: LongText


class Dismissal(WithReason):
    trouble_id: Text
