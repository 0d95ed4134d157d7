"""What a request may say to work a bank or an alert. Pages and API share these."""

from pydantic import Field

from ews.domain.vocabulary import Severity
from ews.web.inputs import Day, Input, LongText, LookBack, Paging, Text


class Opening(Input):
    bank: Text = Field(description="A bank's id, or part of its name.")
    reason: LongText
    severity: Severity = Severity.WATCH


class Note(Input):
    note: LongText


class Decision(Input):
    version: str | None = Field(
        None,
        pattern=r"^[0-9]{1,10}-[0-9]{1,10}$",
        description="That of the bank's `work` as you read it. If what you act on has changed"
        " since, the call is refused with status 409.",
    )


class Acknowledgement(Decision):
    note: LongText | None = None


class TakingUp(Acknowledgement):
    wake: bool = Field(False, description="Take up the snoozed alerts too.")


class Assignment(Decision):
    to: Text | None = Field(description="Null clears it.")


class AssigneeChoice(Decision):
    """A form's choice of nobody is a blank."""

    to: Text | None = None


class Snooze(Decision):
    until: Day
    note: LongText | None = None


class Regrading(Decision):
    severity: Severity
    reason: LongText = Field(description="The concern as it now stands.")


class Closing(Decision):
    reason: LongText
    review_on: Day | None = Field(None, description="Reopen it on this day if it still holds.")


class OwnBanks(Paging, LookBack):
    pass


class Members(Input):
    members: list[Text] = Field([], description="The names of users.")


class Team(Members):
    team: Text
