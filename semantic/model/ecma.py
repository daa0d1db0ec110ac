"""ECMA-262 patterns, matched by `regress` under a time limit.

The library has no limit of its own. A match that is surely quick runs here, and any other in a worker process.
"""

import atexit
import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import regress

from semantic import limits
from semantic._util import work_budget
from semantic._util.platforms import OUT_OF_CTRL_C

from . import ecma_worker

_TOKEN = re.compile(
    r"\[(?:\\.|[^\]\\])*+\]|\\[pPu]\{[^}]*+\}|\\.|\(\?(?:<?[=!]|<\w+>|[a-z-]*:)"
    r"|(?P<repeat>[*+?]|\{(?P<least>\d+)(?P<most>,\d*)?\})\??|.",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
# Without the flag `u`, JavaScript reads these as plain letters, which their author never means.
_FOREIGN_ESCAPES = frozenset("AZzhpP")
# A longer pattern can overflow the library's stack, so only a worker compiles it.
_LONGEST_HERE = 1000
_QUICK_STEPS = 10**7


class EcmaPattern:
    @work_budget.unmetered()
    def __init__(self, text: str, flags: str) -> None:
        """Raises ValueError for a pattern that JavaScript refuses."""
        self._text, self._flags, self._quick_length = text, flags, -1
        try:
            if len(text) <= _LONGEST_HERE:
                self._find = regress.Regex(text, flags).find
                self._quick_length = _quick_length(text)
            elif _ask(text, flags, "", limits.PATTERN_SECONDS) == ecma_worker.BAD_PATTERN:
                raise ValueError("JavaScript refuses it")
        except (regress.RegressError, TimeoutError) as error:
            raise ValueError(str(error)) from None

    def search(self, text: str, timeout: float) -> bool:
        """Raises TimeoutError, or UnicodeEncodeError for half a surrogate pair."""
        if len(text) <= self._quick_length:
            return self._find(text) is not None
        return _ask(self._text, self._flags, text, timeout) == ecma_worker.MATCH


def read_ecma(text: str) -> EcmaPattern | None:
    """With the flag `u`, as JSON Schema advises, or else without. None for a pattern in another dialect."""
    # Escaped punctuation, as in `\\_`, means itself, though `u` forbids it.
    tidy = _ESCAPE.sub(lambda found: found[0] if found[1].isalnum() else _by_number(found[1]), text)
    with suppress(ValueError):
        return EcmaPattern(tidy, "u")
    with suppress(ValueError):
        return EcmaPattern(text, "") if _FOREIGN_ESCAPES.isdisjoint(_ESCAPE.findall(text)) else None
    return None


def _by_number(character: str) -> str:
    return f"\\x{ord(character):02x}" if character.isascii() else character


def _quick_length(pattern: str) -> int:
    """The length of text up to which even the worst backtracking is quick, or -1."""
    ways, open_repeats = 1, int(not pattern.startswith("^"))
    # For each open group, whether it can match in several ways.
    groups, varies = [False], False
    for token in _TOKEN.finditer(pattern):
        if token["repeat"]:
            least, most = _counts(token)
            if (varies and (most is None or most > 1)) or least > 1000:
                return -1
            open_repeats += most is None
            ways *= 1 if most is None else most - least + 1
            groups[-1] |= least != most
        elif token[0] == "|":
            ways *= 2
            groups[-1] = True
            open_repeats += len(groups) == 1 and pattern.startswith("^")
        elif token[0].startswith("("):
            groups.append(False)
        elif re.fullmatch(r"\\[1-9k]", token[0]):
            return -1
        varies = token[0] == ")" and len(groups) > 1 and groups.pop()
        groups[-1] |= varies
        # Repeats of what may be empty multiply the work without using up text.
        ways *= max(_counts(token)[0], 1) if token["repeat"] and pattern[token.start() - 1] == ")" else 1
    lengths = (2**power for power in range(16, -1, -1))
    return next((n for n in lengths if ways * (n + 1) ** open_repeats * (n + len(pattern)) <= _QUICK_STEPS), -1)


def _counts(repeat: re.Match[str]) -> tuple[int, int | None]:
    if not repeat["least"]:
        return int(repeat["repeat"] == "+"), 1 if repeat["repeat"] == "?" else None
    least, most = int(repeat["least"]), repeat["most"]
    return least, least if not most else int(most[1:]) if most[1:] else None


_idle: list[subprocess.Popen[bytes]] = []


def _ask(pattern: str, flags: str, text: str, seconds: float) -> bytes:
    request = json.dumps([pattern, flags, text, seconds], ensure_ascii=False).encode() + b"\n"
    # Starting a process takes longer than so short a time allows.
    if seconds < limits.PATTERN_SECONDS and work_budget.this_thread.work.shared and not _idle:
        raise TimeoutError("no process is ready to match it")
    worker = _take_worker()
    assert worker.stdin and worker.stdout
    answer = b""
    try:
        with suppress(OSError):
            worker.stdin.write(request)
            worker.stdin.flush()
            answer = worker.stdout.read(ecma_worker.ANSWER.size)
    finally:
        if answer:
            _idle.append(worker)
        else:
            _stop(worker)
    if not answer:
        work_budget.charge(seconds)
        raise TimeoutError("it takes too long")
    outcome, spent = ecma_worker.ANSWER.unpack(answer)
    work_budget.charge(spent)
    return bytes(outcome)


def _take_worker() -> subprocess.Popen[bytes]:
    with suppress(IndexError):
        while (worker := _idle.pop()).poll() is not None:
            _stop(worker)
        return worker
    command = [sys.executable, "-I", "-S", ecma_worker.__file__, str(Path(regress.__file__).parent.parent)]
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, **OUT_OF_CTRL_C)
    except OSError as error:
        raise TimeoutError(f"no process could be started to match it: {error}") from None


def _stop(worker: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), worker:
        worker.kill()


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _stop(_idle.pop())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)
