"""Runs a Typer app without the work that its one command does not need."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import typer


def run(app: typer.Typer, arguments: Sequence[str]) -> None:
    group = typer.main.get_command(_narrowed(app, arguments))
    _leave_text_alone(group)
    group(arguments, prog_name=group.name)


def _narrowed(app: typer.Typer, arguments: Sequence[str]) -> typer.Typer:
    """With only the command that the first argument names, if any. Typer would build them all to run one."""
    for each in app.registered_commands:
        if each.callback and [each.name or typer.main.get_command_name(each.callback.__name__)] == list(arguments[:1]):
            narrowed = copy(app)
            narrowed.registered_commands, narrowed.registered_groups = [each], []
            return narrowed
    return app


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
