"""What a request about supervisory measures may say. The operations check each text's length."""

from typing import Any

from pydantic import Field, model_validator

from ews.domain.measures import TERMS, MeasureChoice, MeasureStatus
from ews.web.inputs import Day, Input, LookBack, Paging, Text

TARGET = Field(None, description="What filings must show, such as `R2 >= 12%`.")


class MeasureFilters(Paging, LookBack):
    bank: Text | None = Field(None, description="A bank's id, or part of its name.")
    state: MeasureChoice | None = Field(None, description="Unset: `in_force`.")
    owner: Text | None = None

    @property
    def wanted(self) -> dict[str, Any]:
        return self.model_dump(exclude={"limit", "offset"})


class NewMeasure(Input):
    bank: Text = Field(description="A bank's id, or part of its name.")
    type: str = Field(description="Its kind, in your own words.")
    deadline: Day
    owner: str | None = Field(None, description="Unset: you.")
    requirement: str | None = None
    legal_basis: str | None = None
    target: str | None = TARGET

    @property
    def terms(self) -> dict[str, Any]:
        return self.model_dump(include=set(TERMS))


class MeasureChange(Input):
    """A term that is left out stays as it is. One that is null or empty is cleared."""

    type: str | None = None
    deadline: Day | None = None
    owner: str | None = None
    requirement: str | None = None
    legal_basis: str | None = None
    target: str | None = TARGET
    status: MeasureStatus | None = None
    note: str | None = None
    revision_id: int | None = Field(
        None, description="The `revision` that you saw. What a colleague changed since is kept."
    )

    @model_validator(mode="wrap")
    @classmethod
    def _keep_blanks(cls, given: object, validate: Any) -> Any:
        if isinstance(given, dict):
            given = {key: None if value == "" else value for key, value in given.items()}
        return validate(given)

    @property
    def arguments(self) -> dict[str, Any]:
        changes = self.model_dump(include=set(TERMS), exclude_unset=True)
        return {"changes": changes, "note": self.note, "seen_revision": self.revision_id}
