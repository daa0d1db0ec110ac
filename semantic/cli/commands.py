"""The list of commands. Only the one that runs is imported and built."""

import os
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from .options import AnyStore

COMMANDS = {
    "demo": "demo.demo",
    "init": "init_command.init",
    "learn": "learn_commands.learn",
    "load": "ontology_commands.load",
    "list": "ontology_commands.list_stored",
    "show": "ontology_commands.show",
    "align": "alignment_commands.align",
    "review": "review_command.review",
    "adopt": "alignment_commands.adopt",
    "history": "history_command.history",
    "compat": "gate_commands.compat",
    "validate": "gate_commands.validate",
    "test": "pair_commands.test",
    "diff": "pair_commands.diff",
    "find": "service_commands.find",
    "costs": "service_commands.costs",
    "evaluate": "alignment_commands.evaluate",
    "export": "alignment_commands.export",
    "rules-schema": "alignment_commands.rules_schema",
    "remove": "ontology_commands.remove",
    "serve": "service_commands.serve",
    "trace": "traffic_commands.trace",
    "deliveries": "traffic_commands.deliveries",
    "impact": "traffic_commands.impact",
    "questions": "learn_commands.questions",
    "mcp": "proxy_commands.mcp",
    "mcp-tools": "proxy_commands.mcp_tools",
    "a2a": "proxy_commands.a2a",
    "inbox": "traffic_commands.inbox_app",
    "http": "http_command.http",
    "stream": "stream_command.stream",
    "token": "service_commands.token_app",
    "store": "service_commands.store_app",
}
"""Where each is defined: a function, or a Typer app for a group."""

_CONTEXT_SETTINGS = {"mcp": {"allow_interspersed_args": False}}


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        name="semantic",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        epilog="New here? Run `semantic demo`. Exit status: 0 success, 1 something was rejected or can never pass, "
        "2 bad usage or an unreadable file.",
    )
    app.callback()(_root)
    for name in names:
        module, member = COMMANDS[name].split(".")
        command = getattr(import_module(f".{module}", __package__), member)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, context_settings=_CONTEXT_SETTINGS.get(name))(command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"semantic {version('semantic-interop')}")
        raise typer.Exit


def _root(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_show_version, is_eager=True)
    ] = False,
    store: AnyStore = None,
) -> None:
    """Lets agents from different vendors understand each other, or says exactly why they can't."""
    if store:
        os.environ["SEMANTIC_STORE"] = store
    # `load` is asked to check a file, and the service keeps its ontologies in memory.
    if context.invoked_subcommand not in ("load", "serve"):
        from semantic.ontology.caching import caching

        context.with_resource(caching())
