"""Runs the commands on standard input, a line each, under those of Windows' limits that Linux can imitate.

No file that is open can be renamed, replaced or removed, and no file may be opened in the locale's encoding.
"""

import contextlib
import os
import shlex
import sys
import warnings
from pathlib import Path


def open_files():
    for descriptor in Path("/proc/self/fd").iterdir():
        with contextlib.suppress(OSError):
            yield descriptor.readlink()


def refuse_open_files(event, arguments):
    for path in arguments[: {"os.remove": 1, "os.rename": 2, "shutil.rmtree": 1}.get(event, 0)]:
        if any(file.is_relative_to(Path(path).resolve()) for file in open_files()):
            raise PermissionError(13, "The file is in use", os.fspath(path))


if __name__ == "__main__":
    warnings.filterwarnings("error", category=EncodingWarning, module=r"semantic\b")
    sys.modules["uvloop"] = None
    sys.addaudithook(refuse_open_files)

    from semantic.cli import main

    for line in sys.stdin.buffer.read().decode().splitlines():
        try:
            main(shlex.split(line))
        except SystemExit as ended:
            if ended.code:
                sys.exit(f"{line} ended with {ended.code}")
