"""How reports look and are made."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from ews.settings.section import Section


class ReportSettings(Section):
    authority: str = Field(
        "Banking Supervision", max_length=120, description="The name at the head of each report."
    )
    logo: Path | None = Field(
        None, examples=["logo.svg"], description="An SVG, PNG or JPEG file, beside that name."
    )
    marking: str = Field(
        "Confidential supervisory information",
        max_length=80,
        description="The confidentiality marking on every page.",
    )
    paper: Literal["A4", "Letter"] = Field("A4", description="The paper size: A4 or Letter.")
    workers: int | None = Field(
        None,
        ge=1,
        le=256,
        examples=[4],
        description="Processes that make PDFs. Unset: one a core, up to eight.",
    )
    timeout_seconds: int = Field(
        120, ge=1, le=86_400, description="How long one bank's PDF may take before it is given up."
    )
