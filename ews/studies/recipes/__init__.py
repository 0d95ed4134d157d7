"""One module for each recipe, named after it and declaring it as RECIPE."""

from importlib import import_module

from ews.errors import EwsError
from ews.language.recorded import did_you_mean
from ews.studies import NAMES
from ews.studies.methods import Predictor
from ews.studies.run import Recipe


def recipe_named(name: str) -> Recipe[Predictor]:
    if name not in NAMES:
        raise EwsError(
            f"There is no recipe {name!r}.{did_you_mean(name, NAMES)} "
            f"The recipes are {', '.join(NAMES)}."
        )
    return import_module(f"{__name__}.{name.replace('-', '_')}").RECIPE
