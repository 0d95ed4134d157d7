"""Where the templates, migrations and SQL that ship with ews are."""

from pathlib import Path
from typing import Literal

PACKAGE = Path(__file__).parent


def resource_folder(name: Literal["templates", "alembic", "db"]) -> Path:
    """Return the copy inside an installed wheel, else the checkout's."""
    packaged = PACKAGE / "_resources" / name
    return packaged if packaged.is_dir() else PACKAGE.parent / name
