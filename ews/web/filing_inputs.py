"""What a request may say of files, and of what was set aside from them."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, BinaryIO, Literal, TypeVar

from fastapi import Depends, Request
from fastapi.exceptions import RequestValidationError
from pydantic import Field, StringConstraints, ValidationError
from starlette.datastructures import UploadFile

from ews.domain.loads import Lateness, MissingFiling
from ews.domain.vocabulary import SetAsideStatus
from ews.errors import EwsError
from ews.language import tr
from ews.operations import uploads
from ews.operations.alerts import LARGEST_ID
from ews.operations.workspace import Workspace
from ews.web.inputs import NO_NUL, Day, Input, LongText, Paging, Text

Model = TypeVar("Model", bound=Input)
BankOfFile = Annotated[Text, StringConstraints(strip_whitespace=True)]
FileName = Annotated[str, Field(max_length=1000, pattern=NO_NUL)]


class Particulars(Input):
    period: Day | None = Field(None, description="The date of a file that gives none.")
    bank: BankOfFile | None = Field(None, description="The id of the bank, if it names none.")


class FileParticulars(Particulars):
    number: int = Field(description="Its place in the upload, from 1.")
    leave_out: bool = False


class Recheck(Input):
    files: list[FileParticulars] = Field([], description="Those not listed stay as they were.")
    restore: bool = Field(False, description="Load files even if they were withdrawn before.")

    def start(self, workspace: Workspace, upload_id: int, by: str) -> None:
        choices = [
            uploads.FileChoice(each.number, each.period, each.bank or None, each.leave_out)
            for each in self.files
        ]
        uploads.check_again(workspace, upload_id, choices, restore=self.restore, by=by)


class Loading(Input):
    run: bool = Field(True, description="Whether a run as of today follows.")


class Decision(Input):
    ids: list[Annotated[int, Field(ge=1, le=LARGEST_ID)]] = Field([], description="Of rows.")
    file: FileName | None = Field(None, description="All that is set aside from a file so named.")
    reason: LongText

    @property
    def chosen(self) -> dict[str, Any]:
        if not (self.ids or self.file):
            raise EwsError(tr("Choose the rows or the file to decide on."))
        return {"ids": () if self.file else self.ids, "file": self.file, "reason": self.reason}


class SetAsideFilters(Paging):
    status: SetAsideStatus | Literal["all"] = SetAsideStatus.OPEN
    bank: Text | None = Field(None, description="A bank's id, or part of its name.")
    file: FileName | None = None

    @property
    def wanted(self) -> dict[str, Any]:
        status = None if self.status == "all" else self.status
        return {"status": status, "bank": self.bank, "file": self.file, **self.window}


class MissingFilters(Paging):
    status: Lateness | None = None
    period: Day | None = Field(None, description="With the banks that owe an earlier one too.")

    def keep(self, missing: list[MissingFiling]) -> list[MissingFiling]:
        return [
            each
            for each in missing
            if self.status in (None, each.status) and (not self.period or each.lacks(self.period))
        ]


@dataclass(frozen=True)
class SentFiles:
    files: list[tuple[str, BinaryIO]]
    particulars: Particulars

    def receive(self, workspace: Workspace, by: str) -> int:
        period, bank = self.particulars.period, self.particulars.bank or None
        return uploads.receive_upload(workspace, self.files, period=period, bank=bank, by=by)


async def _sent_files(request: Request) -> AsyncIterator[SentFiles]:
    """FastAPI would read a form that a route declares before any guard had seen its sender."""
    async with request.form() as form:
        files = [each for each in form.getlist("files") if isinstance(each, UploadFile)]
        fields = {name: value for name, value in form.items() if name != "files"}
        named = [(each.filename, each.file) for each in files if each.filename]
        yield SentFiles(named, validated(Particulars, fields))


Sent = Annotated[SentFiles, Depends(_sent_files)]


def validated(model: type[Model], fields: Mapping[str, object]) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        problems = [each | {"loc": ("body", *each["loc"])} for each in error.errors()]
        raise RequestValidationError(problems) from None
