"""Refusing a filter that is given twice, of which FastAPI would silently keep the last."""

from collections.abc import Callable, Iterator
from functools import cache
from http import HTTPStatus
from typing import get_args, get_origin, get_type_hints

from fastapi import HTTPException, Request
from pydantic import BaseModel

from ews.language import tr


async def each_filter_once(request: Request) -> None:
    for name in request.query_params:
        values = set(request.query_params.getlist(name))
        if len(values) > 1 and name not in _repeatable(request.scope["endpoint"]):
            message = tr("{name} is given more than once. Give it one value.", name=repr(name))
            raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, message)


@cache
def _repeatable(route: Callable[..., object]) -> set[str]:
    """Return the names that a route takes as lists, directly or in a model."""
    return {name for name, kind in _inputs(route) if _is_list(kind)}


def _inputs(route: Callable[..., object]) -> Iterator[tuple[str, object]]:
    for name, kind in get_type_hints(route).items():
        yield name, kind
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            yield from ((e.alias or key, e.annotation) for key, e in kind.model_fields.items())


def _is_list(kind: object) -> bool:
    return get_origin(kind) in (list, tuple) or any(map(_is_list, get_args(kind)))
