"""Files that programs leave lying in a folder."""

from fnmatch import fnmatchcase
from pathlib import Path

CLUTTER = (
    ".*",
    "~*",
    "*~",
    "#*#",
    "thumbs.db",
    "desktop.ini",
    "icon\r",
    "*:zone.identifier",
    "*.bak",
    "*.crdownload",
    "*.download",
    "*.filepart",
    "*.lck",
    "*.lnk",
    "*.lock",
    "*.part",
    "*.partial",
    "*.swp",
    "*.tmp",
)


def is_clutter(path: Path) -> bool:
    """Tell a lock file, hidden file, backup or unfinished download by its name."""
    return any(fnmatchcase(path.name.lower(), pattern) for pattern in CLUTTER)
