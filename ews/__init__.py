"""An early-warning system for bank supervisors. `ews.open(folder)` is the way in."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ews.errors import EwsError
from ews.version import __version__

if TYPE_CHECKING:
    from ews.library import Supervision

__all__ = ["EwsError", "__version__", "open"]


def open(folder: str | PathLike[str] | None = None, *, create: bool = False) -> "Supervision":
    """Open the workspace in a folder, else in EWS_WORKSPACE, else in the current folder."""
    from ews.library import Supervision
    from ews.operations.workspace import init_workspace, open_workspace

    root = Path(folder) if folder else None
    return Supervision(init_workspace(root) if create else open_workspace(root))
