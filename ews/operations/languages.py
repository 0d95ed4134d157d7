"""The languages that a workspace has, and the files that add to them."""

from pathlib import Path

from ews.language.catalogues import available_languages, locale_of
from ews.language.editing import editable, share_translated
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.system.files import write_whole


def list_languages(workspace: Workspace) -> Listing:
    folder = workspace.languages
    rows = [
        (code, name, share_translated(code, folder), (folder / f"{code}.po").is_file())
        for code, name in available_languages(folder).items()
    ]
    return Listing(["code", "name", "translated", "own_file"], rows)


def write_catalogue(workspace: Workspace, code: str) -> Path:
    """No translation that the file holds is lost."""
    path = workspace.languages / f"{locale_of(code)}.po"
    write_whole(path, editable(code, workspace.languages))
    return path
