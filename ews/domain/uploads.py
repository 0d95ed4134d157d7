"""Files that were sent by browser or API, what they would change, and the work done on them."""

from datetime import date, datetime
from enum import StrEnum

from msgspec import Struct

from ews.domain.filing_kinds import FilingKind
from ews.domain.reasons import Reason
from ews.domain.runs import RuleHeading
from ews.domain.vocabulary import Action, Ending, RunStatus, Severity


class Step(StrEnum):
    CHECK = "check"
    LOAD = "load"
    RUN = "run"


class Task(Struct, frozen=True):
    """Work that a user asked for, and another process does. `run_id` is the run that it made."""

    step: Step
    started_by: str
    started_at: datetime
    status: RunStatus = RunStatus.RUNNING
    error: str | None = None
    run_id: int | None = None

    @property
    def is_going(self) -> bool:
        return self.status == RunStatus.RUNNING


class UploadedFile(Struct, frozen=True):
    """On disk it goes by its `number`. `period` and `bank` are for one that does not say."""

    number: int
    name: str
    size: int
    period: date | None = None
    bank: str | None = None
    is_left_out: bool = False


class Upload(Struct, frozen=True):
    """`restore` loads its files even if they were loaded before, and withdrawn."""

    upload_id: int
    sent_by: str
    sent_at: datetime
    files: list[UploadedFile]
    restore: bool = False
    discarded_by: str | None = None

    @property
    def chosen(self) -> list[UploadedFile]:
        return [file for file in self.files if not file.is_left_out]


class FileResult(Struct, frozen=True):
    file: str
    # What became of its rows, or why it was not read.
    outcome: str
    # The name of the profile that it was read with.
    layout: str | None
    is_refused: bool
    is_withdrawn: bool
    banks: int
    # The bank of a file that has only one.
    bank_id: str | None
    first_period: date | None
    last_period: date | None


class RejectedRow(Struct, frozen=True):
    file: str
    file_row: int | None
    file_column: str | None
    bank_id: str | None
    period: date | None
    message: str


class LoadResult(Struct, frozen=True):
    """What a load did, or would do. `warnings` are the trouble that it raises."""

    summary: str
    files: list[FileResult]
    notes: list[str]
    warnings: list[str]
    set_aside: list[RejectedRow]


class AmendedFigure(Struct, frozen=True):
    bank_id: str
    bank_name: str
    period: date
    kind: FilingKind
    item: str
    old: float
    new: float


class AlertForeseen(Struct, frozen=True):
    bank_id: str
    bank_name: str
    kind: str
    action: Action
    severity: Severity | None
    closed_as: Ending | None
    reason: Reason | None


class Preview(Struct, frozen=True, kw_only=True):
    """What loading some files, and then a run, would change. It was true at `last_load_id`."""

    load: LoadResult
    last_load_id: int
    # By id, the names of the banks that nothing loaded so far has named.
    new_banks: dict[str, str]
    # The largest changes, if they are very many.
    amended: list[AmendedFigure]
    figures_amended: int
    # None where the banks cannot be scored.
    alerts: list[AlertForeseen] | None = None
    not_scored_because: str | None = None
    rules: dict[str, RuleHeading] = {}


class UploadStatus(StrEnum):
    CHECKING = "checking"
    CHECKED = "checked"
    LOADING = "loading"
    LOADED = "loaded"
    STOPPED = "stopped"
    DISCARDED = "discarded"


class UploadState(Struct, frozen=True):
    """`task` is the last work on it. After a load, that goes on to make a run."""

    upload: Upload
    status: UploadStatus
    task: Task | None

    @property
    def is_going(self) -> bool:
        return bool(self.task and self.task.is_going)

    @property
    def is_waiting(self) -> bool:
        """Tell whether it is for a person to load, change or discard."""
        return self.status in (UploadStatus.CHECKED, UploadStatus.STOPPED)
