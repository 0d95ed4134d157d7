"""Filling the templates of reports, pages and mail."""

from functools import cache
from pathlib import Path

import jinja2

from ews.domain.reasons import Reason
from ews.errors import EwsError
from ews.output import axes, charts, words
from ews.output.stationery import Stationery, template_folders
from ews.reports.reasons import say
from ews.version import __version__


@cache
def environment(overrides: Path | None = None) -> jinja2.Environment:
    """Escape every value, except in templates whose names end in .txt."""
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader(template_folders(overrides)),
        autoescape=jinja2.select_autoescape(disabled_extensions=["txt"], default=True),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_in_words,
    )
    made.filters.update(words.FILTERS, say=say)
    made.globals.update(axes=axes, charts=charts, program_version=__version__)
    return made


def fill(template: str, stationery: Stationery, **context: object) -> str:
    """Return the HTML of a template that extends report.html."""
    try:
        page = environment(stationery.overrides).get_template(template)
        return page.render(stationery=stationery, **context)
    except jinja2.TemplateError as error:
        raise EwsError(
            f"The template {template} cannot be filled: {error}."
            " Mend or remove any copy in the workspace's templates folder."
        ) from error


def _in_words(value: object) -> object:
    return say(value) if isinstance(value, Reason) else value
