"""Refusing an option that is given twice and takes one value. The parser would keep the last."""

from collections.abc import Iterator, Sequence
from typing import Any

import typer
from typer.core import TyperGroup, TyperOption


def refuse_repeats(command: Any, context: Any, arguments: Sequence[str]) -> None:
    """An option counts as one whether it comes before a subcommand or after it."""
    seen: dict[str | None, str] = {}
    for option, value in _values_given(command, context, iter(arguments)):
        if not option.multiple and seen.setdefault(option.name, value) != value:
            raise typer.BadParameter(
                f"it takes one value, and was given {seen[option.name]!r} and {value!r}.",
                context,
                param_hint=option.opts[0],
            )


def _values_given(
    command: Any, context: Any, words: Iterator[str]
) -> Iterator[tuple[TyperOption, str]]:
    """Stop at whatever is malformed, for the parser to explain."""
    options = {
        flag: each
        for each in command.params
        if isinstance(each, TyperOption) and not each.is_flag
        for flag in each.opts
    }
    for word in words:
        # A value may be attached, as in --bank=A and -wfolder.
        flag, attached, value = word.partition("=")
        if not word.startswith("--"):
            flag, attached, value = word[:2], word[2:], word[2:]
        if flag in options:
            if attached or (value := next(words, "--")) != "--":
                yield options[flag], value
        elif word == "--":
            return
        elif isinstance(command, TyperGroup) and not word.startswith("-"):
            if word in command.list_commands(context):
                yield from _values_given(command.get_command(context, word), context, words)
            return
