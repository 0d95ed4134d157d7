"""One module for each recipe, named after it and declaring it as RECIPE."""

from importlib import import_module
from typing import TYPE_CHECKING

from ews.errors import EwsError, did_you_mean

if TYPE_CHECKING:
    from ews.evaluation.studies.recipe import Recipe

NAMES = ("soundness", "audit-opinion", "irregularities", "credit-scoring", "trees")


def recipe_named(name: str) -> "Recipe":
    if name not in NAMES:
        raise EwsError(
            f"There is no recipe {name!r}.{did_you_mean(name, NAMES)} "
            f"The recipes are {', '.join(NAMES)}."
        )
    return import_module(f"{__name__}.{name.replace('-', '_')}").RECIPE
