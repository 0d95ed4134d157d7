"""How serious a warning is."""

from enum import StrEnum


class Severity(StrEnum):
    WATCH = "watch"
    HIGH = "high"
    CRITICAL = "critical"

    @property
    def level(self) -> int:
        """Higher is worse. Compare by this: the names sort alphabetically."""
        return list(Severity).index(self)
