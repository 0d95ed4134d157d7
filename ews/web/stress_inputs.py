"""What a request may say of a stress test: a scenario's name and bounded numbers, never a path."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from fastapi import Request, Response
from pydantic import Field, create_model

from ews.operations.stress import stress
from ews.stress.scenario import LOANS, OTHER_ASSETS, Scenario
from ews.web.inputs import LookBack, Paging, Text
from ews.web.report_inputs import LanguageCode
from ews.web.responses import download

if TYPE_CHECKING:
    from ews.reports.stress import StressReview

LONGEST_NUMBER: Final = 30
NUMBERS: Final = {
    **{key: each.title for key, each in Scenario.model_fields.items() if each.title},
    **{f"loan_losses.{item}": "Written off" for item in (*LOANS, *OTHER_ASSETS)},
}

# They stay text here, so that the scenario itself checks them as it does for the shell.
_fields: dict[str, Any] = {
    key.replace(".", "_"): (
        str | None,
        Field(None, alias=key, max_length=LONGEST_NUMBER, description=f"{title}."),
    )
    for key, title in NUMBERS.items()
}
if TYPE_CHECKING:
    Numbers = LookBack
else:
    Numbers = create_model("Numbers", __base__=LookBack, **_fields)


class StressQuery(Paging, Numbers):
    scenario: Text | None = Field(
        None, description="A shipped or saved name. Unset: adverse, or only the numbers given."
    )
    bank: Text | None = Field(None, description="A bank's id, or part of its name.")

    @property
    def changes(self) -> dict[str, str]:
        given = self.model_dump(by_alias=True, exclude_none=True)
        return {key: value.strip() for key, value in given.items() if key in NUMBERS}

    def review(self, request: Request) -> "StressReview":
        state = request.app.state
        return stress(
            state.workspace, self.scenario, self.changes,
            bank=self.bank, as_of=self.as_of, baselines=state.baselines,
        )  # fmt: skip

    def report(self, request: Request, ending: str) -> Response:
        from ews.operations.reports.stress import stress_file

        subject, content = stress_file(request.app.state.workspace, self.review(request), ending)
        return download(Path(subject.series).name, content)


class StressReportQuery(StressQuery):
    language: LanguageCode = None
