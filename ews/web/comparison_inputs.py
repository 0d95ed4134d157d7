"""What a request to compare banks may say."""

from pydantic import Field

from ews.web.inputs import MOST_ROWS_PER_PAGE, LookBack, Text


class Compared(LookBack):
    bank: list[Text] = Field(
        [], max_length=MOST_ROWS_PER_PAGE, description="An id or part of a name. Repeat it."
    )


class ComparisonPage(Compared):
    add: Text | None = None
