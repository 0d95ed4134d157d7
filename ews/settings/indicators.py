"""A supervisor's own indicators, and peer groups."""

from typing import Annotated

from pydantic import AfterValidator, Field, PositiveFloat

from ews.formula import parse_formula
from ews.ratios.indicator import Component, Riskier, ShownAs
from ews.settings.section import Section


def _checked(text: str) -> str:
    if not parse_formula(text).names:
        raise ValueError("a formula names at least one item.")
    return text


FormulaText = Annotated[str, AfterValidator(_checked)]


class IndicatorSettings(Section):
    formula: FormulaText = Field(
        examples=["fx_loans / gross_loans"],
        description="Arithmetic on items and other filed columns. The only required key.",
    )
    label: str | None = Field(
        None,
        min_length=1,
        max_length=80,
        examples=["Foreign-currency share of loans"],
        description="Its name in reports and sentences. Unset: its key.",
    )
    component: Component | None = Field(
        None, examples=["asset_quality"], description="Its CAMEL component. Unset: `other`."
    )
    riskier: Riskier | None = Field(
        None,
        examples=["higher"],
        description="Which values are risky. Unset: `either`, those far from the peers' median.",
    )
    shown_as: ShownAs | None = Field(
        None, examples=["percent"], description="How reports write it. Unset: `number`."
    )
    on_scorecard: bool | None = Field(
        None,
        examples=[True],
        description="Whether it is in each bank's report and its component. Unset: it is.",
    )


class PeerSettings(Section):
    size_limits: list[PositiveFloat] = Field(
        [],
        examples=[[1_000_000, 10_000_000]],
        description="The total assets, as stored, that divide peer groups. Unset: from the data.",
    )
    fewest_peers: int = Field(
        8, ge=2, description="A bank with fewer peers is compared with the whole sector."
    )
    watch_share: float = Field(
        0.1, gt=0, le=1, description="With no model, the weakest share of banks that is on watch."
    )
    watch_list_size: int | None = Field(
        None, ge=1, examples=[5], description="A number of banks, in place of `watch_share`."
    )
