"""What the API returns of the analyst's work. Amounts are as they are stored."""

from datetime import date, datetime
from typing import Annotated

from pydantic import AliasPath, BeforeValidator, Field

from ews.domain.loads import Lateness
from ews.domain.uploads import Step, UploadStatus
from ews.domain.vocabulary import Action, Ending, RunStatus, Severity
from ews.reports.reasons import say
from ews.web.api.shapes import Shape


class Load(Shape):
    load_id: int
    loaded_at: datetime
    file: str
    sent_by: str | None = Field(description="Null where it was not uploaded.")
    kind: str
    source: str | None
    status: str = Field(description="in use, refused or withdrawn.")
    first_period: date | None
    last_period: date | None
    withdrawn_at: datetime | None
    withdrawn_by: str | None
    reason: str | None


class WithdrawnFile(Shape):
    file: str
    filings: int = Field(description="Those in which it had a part.")


class Decided(Shape):
    rows: int


class MissingFiling(Shape):
    bank_id: str
    bank_name: str
    status: Lateness
    period: date | None = Field(description="The first that it lacks.")
    due_on: date | None
    last_period: date | None
    basis: str
    return_name: str


class Task(Shape):
    step: Step
    started_by: str
    started_at: datetime
    status: RunStatus = Field(description="running, done, failed or interrupted.")
    error: str | None
    run_id: int | None = Field(description="The run that it made, once it is done.")


class UploadedFile(Shape):
    number: int
    name: str
    size: int
    period: date | None
    bank: str | None
    is_left_out: bool


class Upload(Shape):
    upload_id: int
    sent_by: str
    sent_at: datetime
    status: UploadStatus
    files: list[UploadedFile]
    restore: bool
    task: Task | None = Field(description="The last work on it. A load goes on to make its run.")


class FileResult(Shape):
    file: str
    outcome: str
    layout: str | None = Field(description="The profile that it was read with.")
    is_refused: bool
    is_withdrawn: bool


class FilePreview(FileResult):
    banks: int
    first_period: date | None
    last_period: date | None


class RejectedRow(Shape):
    file: str
    file_row: int | None
    file_column: str | None
    bank_id: str | None
    period: date | None
    message: str


class LoadSummary(Shape):
    summary: str
    notes: list[str]
    warnings: list[str]
    set_aside: list[RejectedRow]


class LoadResult(LoadSummary):
    files: list[FileResult]


class LoadPreview(LoadSummary):
    files: list[FilePreview]


class AmendedFigure(Shape):
    bank_id: str
    period: date
    basis: str = Field(validation_alias=AliasPath("kind", 0))
    return_name: str = Field(validation_alias=AliasPath("kind", 1))
    item: str
    old: float
    new: float


class AlertForeseen(Shape):
    bank_id: str
    bank_name: str
    kind: str
    action: Action
    severity: Severity | None
    closed_as: Ending | None
    reason: Annotated[str | None, BeforeValidator(lambda reason: reason and say(reason))]


class Preview(Shape):
    load: LoadPreview
    new_banks: dict[str, str] = Field(description="The names of banks not seen before, by id.")
    amended: list[AmendedFigure] = Field(description="The 2,000 that change most, at most.")
    figures_amended: int
    alerts: list[AlertForeseen] | None = Field(description="What a run would then do to alerts.")
    not_scored_because: str | None


class UploadInFull(Upload):
    preview: Preview | None = Field(description="What it would change, until it is loaded.")
    loaded: LoadResult | None
