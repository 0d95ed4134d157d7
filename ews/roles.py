"""What a user of the pages and the API may do."""

from enum import StrEnum


class Role(StrEnum):
    """A viewer reads, an examiner also works the alerts, and an admin also manages users."""

    VIEWER = "viewer"
    EXAMINER = "examiner"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)
