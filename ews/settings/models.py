"""Training and cut-offs."""

from pydantic import Field

from ews.models.presets import Labels, Preset
from ews.settings.section import Section


class ModelSettings(Section):
    preset: Preset = Field(
        Preset.SECTOR, description="The method of training: sector, paper or kazakhstan."
    )
    labels: Labels | None = Field(
        None,
        examples=["events"],
        description="What makes a bank unsound: events, thresholds (a breach or an event) or "
        "clusters. Unset: thresholds, provided that an event is on record; clusters for paper.",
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
