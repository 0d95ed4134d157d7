"""The base of every table in ews.toml."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ews.errors import EwsError
from ews.language.recorded import did_you_mean

LanguageCode = Annotated[str, Field(pattern=r"^[a-z]{2,3}(_[A-Za-z0-9]{2,4}){0,2}$")]
Translations = dict[LanguageCode, Annotated[str, Field(min_length=1, max_length=200)]]


class Section(BaseModel):
    """Declare each key with `Field(default, description=...)`: `init` and the docs print it."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: object) -> object:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key {key}.{did_you_mean(key, known)}")
        return given

    @classmethod
    def from_toml(cls, path: Path) -> Self:
        """Read a TOML file that a person wrote, naming each mistake by its key."""
        try:
            return cls.checked(tomllib.loads(path.read_text("utf-8-sig")), str(path))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise EwsError(f"{path} is not valid TOML in UTF-8: {error}") from None

    @classmethod
    def checked(cls, given: object, subject: str, name_of: Callable[[str], str] = str) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            # Only keys and messages are shown: a value may be a secret.
            problems = (
                ": ".join(filter(None, [name_of(".".join(map(str, each["loc"]))), each["msg"]]))
                for each in error.errors()
            )
            message = "; ".join(problems).replace("Value error, ", "")
            raise EwsError(f"{subject}: {message}") from None
