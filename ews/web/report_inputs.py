"""What a request may say of a report that is to be made."""

from contextlib import AbstractContextManager
from datetime import date
from typing import Annotated, Any

from pydantic import Field

from ews.errors import EwsError
from ews.language import reading_in
from ews.language.catalogues import available_languages
from ews.operations.workspace import Workspace
from ews.web.inputs import Input, LookBack, Text

LanguageCode = Annotated[Text | None, Field(description="Such as ru. Unset: the workspace's.")]


class MonthlyChoice(Input):
    month: str | None = Field(
        None,
        pattern=r"^(19|2[0-9])[0-9]{2}-(0[1-9]|1[0-2])$",
        description="Such as 2024-03. Unset: that of the last run.",
    )
    examiner: Text | None = Field(None, description="Only the banks of this examiner.")
    region: Text | None = None

    @property
    def scope(self) -> dict[str, Any]:
        month = date.fromisoformat(f"{self.month}-01") if self.month else None
        return {"month": month, "examiner": self.examiner, "region": self.region}


class MonthlyReportChoice(MonthlyChoice):
    language: LanguageCode = None


class BankReportChoice(LookBack):
    language: LanguageCode = None


def in_chosen_language(workspace: Workspace, code: str | None) -> AbstractContextManager[None]:
    if code and code not in (known := available_languages(workspace.languages)):
        raise EwsError(f"There is no translation into {code}. Choose one of {', '.join(known)}.")
    return reading_in(workspace.language(code))
