"""The Jinja environment of reports, pages and mail, and the stationery that reports are put on."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import jinja2

from ews import __version__
from ews.errors import EwsError
from ews.render import axes, charts, words
from ews.resources import resource_folder

if TYPE_CHECKING:
    from ews.settings.reports import ReportSettings

LOGO_TYPES = (".svg", ".png", ".jpg", ".jpeg")


def template_folders(overrides: Path | None) -> list[Path]:
    """Where templates, the stylesheet and fonts are looked for: a workspace's own come first."""
    return [*filter(None, [overrides]), resource_folder("templates")]


def find_asset(name: str, overrides: Path | None) -> Path | None:
    """Return the file with a name such as ews.css, and never one outside the template folders."""
    for folder in template_folders(overrides):
        path = (folder / name).resolve()
        if path.is_relative_to(folder.resolve()) and path.is_file():
            return path
    return None


@cache
def environment(overrides: Path | None = None) -> jinja2.Environment:
    """Escape every value, except in templates whose names end in .txt."""
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader(template_folders(overrides)),
        autoescape=jinja2.select_autoescape(disabled_extensions=["txt"], default=True),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters.update(words.FILTERS)
    made.globals.update(axes=axes, charts=charts, program_version=__version__)
    return made


@dataclass(frozen=True)
class Stationery:
    """What makes a report one authority's own."""

    authority: str
    marking: str
    paper: str
    logo: Path | None = None
    overrides: Path | None = None

    @classmethod
    def of(cls, settings: "ReportSettings | None" = None, root: Path | None = None) -> Self:
        """Take a workspace's settings and folder, or the defaults where there is no workspace."""
        from ews.settings.reports import ReportSettings

        settings = settings or ReportSettings()
        logo = settings.logo and (root or Path()) / settings.logo.expanduser()
        if logo and not (logo.is_file() and logo.suffix.lower() in LOGO_TYPES):
            raise EwsError(
                f"The logo {logo} is not an SVG, PNG or JPEG file."
                " Correct `logo` under [reports] in ews.toml."
            )
        overrides = root and root / "templates"
        return cls(settings.authority, settings.marking, settings.paper, logo, overrides)

    def fill(self, template: str, **context: Any) -> str:
        """Return the HTML of a template that extends report.html."""
        try:
            page = environment(self.overrides).get_template(template)
            return page.render(stationery=self, **context)
        except jinja2.TemplateError as error:
            raise EwsError(
                f"The template {template} cannot be filled: {error}."
                " Mend or remove any copy in the workspace's templates folder."
            ) from error
