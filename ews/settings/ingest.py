"""How files are taken in."""

from typing import Literal

from pydantic import Field

from ews.settings.section import Section


class IngestSettings(Section):
    decimal_mark: Literal[".", ","] | None = Field(
        None, examples=[","], description="For files that do not settle it. Unset: refuse them."
    )
    date_order: Literal["dmy", "mdy"] | None = Field(
        None, examples=["dmy"], description="For files that do not settle it. Unset: refuse them."
    )
    settle_seconds: float = Field(
        2, ge=0, le=600, description="How long a file in the inbox must have been left alone."
    )
