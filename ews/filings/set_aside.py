"""The words for what is set aside, beyond the causes that reading a file gives."""

from enum import StrEnum
from typing import Final

REFUSED: Final = "file_refused"
JUMP: Final = "thousandfold_jump"
UNMAPPED: Final = "unmapped_id"
WITHDRAWN: Final = "withdrawn_event"


class Status(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    DISMISSED = "dismissed"
    # A good row or file took its place.
    SUPERSEDED = "superseded"
    # What it waited for arrived: the next filing, or the mapping of its id.
    RELEASED = "released"
