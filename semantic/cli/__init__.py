"""The `semantic` command.

Every command's module is imported just to list it, so each imports what is heavy inside its functions.
"""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

from semantic._util.gc_pause import defer_first_collection
from semantic._util.platforms import with_home_expanded
from semantic.errors import Code, SemanticError

from . import (
    alignment_commands,
    demo,
    gate_commands,
    history_command,
    http_command,
    init_command,
    learn_commands,
    ontology_commands,
    pair_commands,
    proxy_commands,
    review_command,
    service_commands,
    stream_command,
    traffic_commands,
)
from .options import AnyStore
from .output import tell
from .running import run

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


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"semantic {version('semantic-interop')}")
        raise typer.Exit


@app.callback()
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


app.command()(demo.demo)
app.command()(init_command.init)
app.command()(learn_commands.learn)
app.command()(ontology_commands.load)
app.command("list")(ontology_commands.list_stored)
app.command()(ontology_commands.show)
app.command()(alignment_commands.align)
app.command()(review_command.review)
app.command()(alignment_commands.adopt)
app.command()(history_command.history)
app.command()(gate_commands.compat)
app.command()(gate_commands.validate)
app.command()(pair_commands.test)
app.command()(pair_commands.diff)
app.command()(service_commands.find)
app.command()(service_commands.costs)
app.command()(alignment_commands.evaluate)
app.command()(alignment_commands.export)
app.command()(alignment_commands.rules_schema)
app.command()(ontology_commands.remove)
app.command()(service_commands.serve)
app.command()(traffic_commands.trace)
app.command()(traffic_commands.deliveries)
app.command()(traffic_commands.impact)
app.command()(learn_commands.questions)
app.command(context_settings={"allow_interspersed_args": False})(proxy_commands.mcp)
app.command()(proxy_commands.mcp_tools)
app.command()(proxy_commands.a2a)
app.add_typer(traffic_commands.inbox_app, name="inbox")
app.command()(http_command.http)
app.command()(stream_command.stream)
app.add_typer(service_commands.token_app, name="token")
app.add_typer(service_commands.store_app, name="store")


def main(arguments: Sequence[str] | None = None) -> None:
    # Left to read them itself, Typer would on Windows expand a header's `$NAME` and a topic's `*`.
    arguments = with_home_expanded(sys.argv[1:] if arguments is None else arguments)
    defer_first_collection()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or a pipe gets the same bytes on every system. Only a terminal has an encoding of its own.
            encoding, newline = (None, None) if stream.isatty() else ("utf-8", "\n")
            stream.reconfigure(encoding=encoding, newline=newline, errors="backslashreplace")
    try:
        if sys.stdout is None:
            raise SemanticError(Code.UNWRITABLE_FILE, "standard output is closed")
        run(app, arguments)
    except SemanticError as error:
        _fail(str(error))
    except OSError as error:
        # Mostly standard output on a full disk. Python would try to write the rest again as it exits.
        with suppress(OSError):
            sys.stdout.close()
        _fail(f"reading or writing failed: {error}")
    finally:
        # Python would search all that a large ontology left for cycles, just before the process ends.
        atexit.register(gc.freeze)


def _fail(cause: str) -> NoReturn:
    tell(f"error: {cause}", "red")
    sys.exit(2)
