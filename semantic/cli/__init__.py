"""The `semantic` command.

`--help` imports every command's module, so each imports what is heavy inside its functions.
"""

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from semantic._util.gc_pause import defer_first_collection
from semantic._util.platforms import with_home_expanded
from semantic.errors import Code, SemanticError

from .output import tell
from .running import run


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
        run(arguments)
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
