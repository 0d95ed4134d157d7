"""Filling the templates of reports, pages and mail."""

import re
import traceback
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import cast

import jinja2
from markupsafe import Markup, escape

from ews.domain.reasons import Coded, Reason
from ews.errors import TemplateError
from ews.language import current_language, later, plural_form, tr, trc
from ews.language.recorded import Recorded, Wording, recorded
from ews.output import axes, charts, words
from ews.output.stationery import Stationery, template_folders
from ews.reports import measures
from ews.reports.names import named
from ews.reports.peer_groups import say_peer_group
from ews.reports.reasons import say
from ews.reports.scenarios import label_of_key
from ews.reports.starter import account_of
from ews.reports.trouble import say_trouble
from ews.version import __version__

# Every value in a template is tested, so this is quicker than asking for each kind of reason.
TO_BE_WORDED = Coded | Recorded | Wording


class _Loader(jinja2.FileSystemLoader):
    def get_source(
        self, environment: jinja2.Environment, template: str
    ) -> tuple[str, str, Callable[[], bool]]:
        try:
            return super().get_source(environment, template)
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            file = next(filter(Path.is_file, (Path(each, template) for each in self.searchpath)))
            raise jinja2.TemplateSyntaxError("it is not UTF-8", line, template, str(file)) from None


@cache
def environment(overrides: Path | None = None) -> jinja2.Environment:
    """Escape every value, except in templates whose names end in .txt."""
    made = jinja2.Environment(
        loader=_Loader(template_folders(overrides)),
        autoescape=jinja2.select_autoescape(disabled_extensions=["txt"], default=True),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_in_words,
    )
    filters: dict[str, Callable[..., object]] = {
        **words.FILTERS,
        **measures.FILTERS,
        "say": say,
        "say_trouble": say_trouble,
        "account_of": account_of,
        "named": named,
        "tr": tr,
        "label_of_key": label_of_key,
        "peer_group": say_peer_group,
        "with_commands": _with_commands,
    }
    made.filters.update({name: _for_each_reader(each) for name, each in filters.items()})
    made.globals.update(axes=axes, charts=charts, program_version=__version__)
    made.globals.update(tr=_tr, trn=_trn, trc=_trc, later=later, language=current_language)
    return made


def fill(template: str, stationery: Stationery, **context: object) -> str:
    """Return the HTML of a template that extends report.html."""
    return render(template, stationery.overrides, {"stationery": stationery, **context})


def render(template: str, overrides: Path | None, context: Mapping[str, object]) -> str:
    """Fill any template. Whatever goes wrong is a `TemplateError`, so it costs one document."""
    # Workspaces with no templates of their own share one compiled copy of the built-in ones.
    overrides = overrides if overrides and overrides.is_dir() else None
    try:
        return environment(overrides).get_template(template).render(context)
    except Exception as error:
        raise _explained(error, template, overrides) from error


def _explained(error: Exception, template: str, overrides: Path | None) -> TemplateError:
    """Blame the last line reached in a workspace's own template, else in a built-in one."""
    # Jinja puts each template's file and line into the traceback.
    places = [(each.filename, each.lineno) for each in traceback.extract_tb(error.__traceback__)]
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, jinja2.TemplateError):
        cause = error.message or cause
    if isinstance(error, jinja2.TemplateSyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    cause = cause.rstrip(".")
    for folder in template_folders(overrides):
        for file, line in reversed(places):
            if not Path(file).is_relative_to(folder):
                continue
            name = Path(file).relative_to(folder).as_posix()
            at = recorded("{file}, line {line},", file=name, line=str(line))
            if folder == overrides:
                fix = "Mend or remove that file in the workspace's templates folder."
                return TemplateError(recorded("The template {name}", name=at), f"{cause}. {fix}")
            fix = "This is a fault in ews, unless one of the workspace's templates led to it."
            return TemplateError(
                recorded("The built-in template {name}", name=at), f"{cause}. {fix}"
            )
    return TemplateError(recorded("The template {name}", name=template), f"{cause}.")


def _for_each_reader(write: Callable[..., object]) -> Callable[..., object]:
    """Jinja would apply a plain filter to a literal only once, in its first reader's language."""
    return jinja2.pass_context(lambda _, /, *values, **options: write(*values, **options))


def _with_commands(text: str) -> Markup:
    """Set what a message has between backticks as code."""
    parts = re.split(r"`([^`]+)`", say(text))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if place % 2 else part
        for place, part in enumerate(parts)
    )


def _tr(message: str, /, **values: object) -> str:
    return _filled(tr(message), values)


def _trn(singular: str, plural: str, count: int, /, **values: object) -> str:
    return _filled(plural_form(singular, plural, count), {"count": words.number(count), **values})


def _trc(context: str, message: str, /, **values: object) -> str:
    return _filled(trc(context, message), values)


def _filled(text: str, values: Mapping[str, object]) -> str:
    """A translation is text, but a value may be markup, such as a link."""
    if any(isinstance(each, Markup) for each in values.values()):
        text = escape(text)
    in_words = {name: _in_words(each) for name, each in values.items()}
    return text.format(**in_words) if values else text


def _in_words(value: object) -> object:
    return say(cast(Reason, value)) if isinstance(value, TO_BE_WORDED) else value
