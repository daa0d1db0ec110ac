"""Runs a command without the work that it does not need."""

from collections.abc import Sequence
from typing import Any

import typer

from .commands import COMMANDS, build_app


def run(arguments: Sequence[str]) -> None:
    named = [name for name in arguments[:1] if name in COMMANDS]
    group = typer.main.get_command(build_app(named or COMMANDS))
    _leave_text_alone(group)
    group(arguments, prog_name=group.name)


def _leave_text_alone(command: Any, parent: typer.Context | None = None) -> None:
    """Newer versions of Typer import pydantic even for text and flags, which takes a sixth of a short command's time.

    Any other version lacks these members, and parses as usual.
    """
    context = typer.Context(command, parent, **command.context_settings)
    for parameter in command.get_params(context):
        kind = getattr(getattr(parameter, "type_descriptor", None), "validation_annotation", None)
        if kind in (str, list[str]) or (kind is bool and not parameter.envvar):
            parameter.get_runtime_param = _AsGiven
    for inner in getattr(command, "commands", {}).values():
        _leave_text_alone(inner, context)


class _AsGiven:
    def coerce(self, value: object, **_where: object) -> object:
        return list(value) if isinstance(value, tuple) else value
