"""The ways in which a model can be trained."""

from enum import StrEnum


class Preset(StrEnum):
    SECTOR = "sector"
    PAPER = "paper"
    KAZAKHSTAN = "kazakhstan"


class Labels(StrEnum):
    EVENTS = "events"
    THRESHOLDS = "thresholds"
    CLUSTERS = "clusters"
