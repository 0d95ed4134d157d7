"""Finding profiles: those built in, and a workspace's own."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from ews.errors import EwsError, nearest
from ews.filings.folders import is_clutter
from ews.filings.profiles.profile import Profile
from ews.language.recorded import did_you_mean, joined, recorded, suggestion

BUILT_IN = Path(__file__).parents[1] / "builtin"


class _ProfileFile(Profile):
    """A profile as written, which may start from a built-in one."""

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, given: dict[str, Any]) -> dict[str, Any]:
        if "extends" not in given:
            return given
        name, files = str(given["extends"]), _built_in_files()
        if name not in files:
            raise ValueError(f"no built-in profile is named {name}.{did_you_mean(name, files)}")
        base = tomllib.loads(files[name].read_text("utf-8"))
        tables = [key for key in given if type(given[key]) is type(base.get(key)) is dict]
        return base | given | {key: base[key] | given[key] for key in tables}

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.from_toml(path).model_copy(update={"name": path.stem})


def candidate_profiles(folder: Path | None, name: str | None = None) -> list[Profile]:
    """Return the profiles to try, the workspace's first.

    A name narrows those for filings to that one and its variants, so `fdic` takes in `fdic_sdi`.
    """
    own = profile_files(folder)
    names = [*own, *(each for each in _built_in_files() if each not in own)]
    if name is not None and name not in names:
        known = ", ".join(names)
        fault = recorded("There is no profile {profile}.", profile=name)
        choices = recorded("Known: {profiles}.", profiles=known)
        raise EwsError(joined([fault, suggestion(nearest(name, names)), choices]))
    if name in own:
        names = [each for each in names if each == name or each not in own]
    profiles = [
        _ProfileFile.load(own[each]) if each in own else built_in_profile(each) for each in names
    ]
    return [
        profile
        for profile in profiles
        if name in (None, profile.name)
        or profile.kind != "filings"
        or (profile.name not in own and profile.extends == name)
    ]


def is_built_in(profile: Profile) -> bool:
    return profile.name in _built_in_files() and profile is built_in_profile(profile.name)


@cache
def _built_in_files() -> dict[str, Path]:
    return profile_files(BUILT_IN)


@cache
def built_in_profile(name: str) -> Profile:
    return _ProfileFile.load(BUILT_IN / f"{name}.toml")


def profile_files(folder: Path | None) -> dict[str, Path]:
    paths = sorted(folder.glob("*.[tT][oO][mM][lL]")) if folder else []
    return {path.stem: path for path in paths if not is_clutter(path)}
