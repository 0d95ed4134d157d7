"""The log and progress bars, on standard error."""

import logging
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar


def log_to_stderr(*, timed: bool = False) -> None:
    handler = logging.StreamHandler()
    if timed:
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log = logging.getLogger("ews")
    log.handlers = [handler]
    log.setLevel(logging.INFO)


T = TypeVar("T")


def track(steps: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield the steps, under a progress bar if a person is watching standard error."""
    if not sys.stderr.isatty():
        yield from steps
        return
    from rich import console, progress

    yield from progress.track(
        steps, description, total, console=console.Console(stderr=True), transient=True
    )
