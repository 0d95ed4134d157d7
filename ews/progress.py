"""Progress bars for long work."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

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
