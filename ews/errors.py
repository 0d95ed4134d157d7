"""The errors that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class EwsError(Exception):
    """Something a user can put right. The message names the cause and the fix."""


class NotFoundError(EwsError):
    """No such bank, alert, model or report."""


class StaleError(EwsError):
    """What someone acted on has changed since they read it."""


class AmbiguousBankError(EwsError):
    """Several banks answer to `text`."""

    def __init__(self, message: str, text: str) -> None:
        super().__init__(message)
        self.text = text


class NotGroupedError(EwsError):
    """The register does not say what banks were to be grouped by."""


class DatabaseError(EwsError):
    """The database could not be reached, or could not do what was asked."""


class TemplateError(EwsError):
    """A template could not be filled. `place` names its file and line, and holds no data."""

    def __init__(self, place: str, explanation: str) -> None:
        super().__init__(place + f" cannot be filled: {explanation}")
        self.place = place


def nearest(word: str, known: Iterable[str]) -> str | None:
    return next(iter(get_close_matches(word, list(known), n=1)), None)
