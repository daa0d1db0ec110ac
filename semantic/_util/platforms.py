"""What Windows does differently: signals, child processes, pipes, shells, consoles and file names."""

import os
import re
import shlex
import signal
import sys
from collections.abc import Iterable
from typing import Any, BinaryIO

IS_WINDOWS = sys.platform == "win32"

STOP_SIGNALS = tuple(signal.Signals[name] for name in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, name))
"""Another process can't send SIGTERM on Windows, and sends Ctrl-Break instead."""

_NEW_PROCESS_GROUP = 0x200
OUT_OF_CTRL_C: dict[str, Any] = {"creationflags": _NEW_PROCESS_GROUP} if IS_WINDOWS else {"start_new_session": True}
"""Options of `Popen` that keep the terminal's Ctrl-C from a child, so that its parent decides when it ends."""


def take_standard_input() -> BinaryIO:
    """Moves standard input to a private descriptor, for a thread that waits on it.

    On Windows a waiting read blocks every other call on its pipe. Loading a library such as NumPy makes one on
    standard input, and so does a child process that inherits it.
    """
    private = os.dup(0)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    return os.fdopen(private, "rb", closefd=False)


def shell_line(words: Iterable[str]) -> str:
    """A command that is ready to paste into this system's shell."""
    return " ".join(map(_windows_word, words)) if IS_WINDOWS else shlex.join(words)


def _windows_word(word: str) -> str:
    """For both PowerShell and cmd where that is possible, and otherwise for PowerShell."""
    if re.fullmatch(r"[\w\\/:.-]+", word):
        return word
    if re.fullmatch(r"[\w\\/:.,;=+#@~&'() \[\]-]*(?<!\\)", word):
        return f'"{word}"'
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def with_home_expanded(arguments: Iterable[str]) -> list[str]:
    """Windows shells leave a path's `~` to the program."""
    return [os.path.expanduser(each) if IS_WINDOWS and each[:2] in ("~/", "~\\") else each for each in arguments]  # noqa: PTH111


def with_wildcards_expanded(names: list[str]) -> list[str]:
    """Windows shells leave `*` and `?` to the program. No file there has either in its name."""
    if not IS_WINDOWS:
        return names
    from glob import glob

    return [found for name in names for found in sorted(glob(name.replace("[", "[[]"))) or [name]]  # noqa: PTH207


def terminal_shows_colours() -> bool:
    """An old Windows console would print the codes."""
    if not IS_WINDOWS:
        return True
    from rich.console import detect_legacy_windows

    return not detect_legacy_windows()


def portable_file_name(name: str) -> str:
    """Percent-encodes what Windows forbids in a name, or reads as a drive, a folder or a device."""
    forbidden = r'(?i)[\x00-\x1f<>:"/\\|?*]|[. ]\Z|\A(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|\Z)).'
    return re.sub(forbidden, lambda found: f"%{ord(found[0]):02X}", name)
