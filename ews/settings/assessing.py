"""The settings that bear on scores and alerts: indicators, peers, models and severity."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveFloat

from ews.domain.formula import parse_formula
from ews.domain.indicator import Component, Riskier, ShownAs
from ews.domain.vocabulary import Labels, Preset, usual_labels
from ews.settings.section import Section, Translations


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
    labels: Translations = Field(
        {},
        examples=[{"es": "Créditos en moneda extranjera"}],
        description="Its name in other languages.",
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
    by: list[Literal["type", "group", "systemic", "region"]] = Field(
        ["type"], description="What peers have alike in the register, where it names no peer_group."
    )
    size_limits: list[PositiveFloat] = Field(
        [],
        examples=[[1_000_000, 10_000_000]],
        description="The total assets, as stored, that divide peer groups. Unset: from the data.",
    )
    fewest_peers: int = Field(
        8, ge=2, description="A bank with fewer peers is compared with the whole sector."
    )
    watch_share: float = Field(
        0.1,
        gt=0,
        le=1,
        description="The share of banks that the starter model flags, or with no model, the "
        "weakest component.",
    )
    watch_list_size: int | None = Field(
        None, ge=1, examples=[5], description="A number of banks, in place of `watch_share`."
    )


class ModelSettings(Section):
    preset: Preset = Field(
        Preset.SECTOR, description="The method of training: sector, starter, paper or kazakhstan."
    )
    labels: Labels | None = Field(
        None,
        examples=["events"],
        description="What makes a bank unsound: events, thresholds (a breach or an event), erosion "
        "(any of those, or a loss of half of its equity) or clusters. Unset: erosion; clusters for "
        "paper.",
    )
    unsound_below: dict[str, float] = Field(
        {"leverage_ratio": 0.04, "R2": 0.08},
        description="For training, a bank is unsound with one of these indicators under its value.",
    )
    unsound_above: dict[str, float] = Field(
        {"texas_ratio": 1.0}, description="The same, for indicators that must not go over a value."
    )
    miss_cost: float | None = Field(
        None,
        gt=0,
        le=1e6,
        examples=[40],
        description="How many false alarms are as bad as missing one failure or distress; a "
        "missed breach counts a fifth of that. Unset: 75, or less where unsound banks are common.",
    )
    capacity: int | None = Field(
        None,
        ge=1,
        examples=[25],
        description="Set the cut-offs to flag this many banks at most on the day of training. "
        "Unset: `miss_cost` sets them.",
    )
    excluded: list[str] = Field(
        [], examples=[["R15"]], description="Indicators that no fitted model may use."
    )

    @property
    def chosen_labels(self) -> Labels:
        return self.labels or usual_labels(self.preset)


class AlertSettings(Section):
    high_probability: float = Field(
        0.05, gt=0, lt=1, description="The probability of failure from which an alert is high."
    )
    critical_probability: float = Field(
        0.25, gt=0, le=1, description="The probability of failure from which it is critical."
    )
    sound_filings_to_clear: int = Field(
        2, ge=1, description="How many sound filings in a row clear an alert."
    )
    periods_until_stopped: int = Field(
        3, ge=2, description="A bank this many periods behind has stopped filing."
    )
