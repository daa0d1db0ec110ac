"""Regular expressions of XSD, SHACL and JSON Schema, matched under a time limit."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol

from semantic._util import work_budget
from semantic.errors import Code, SemanticError

if TYPE_CHECKING:
    import regex


class Dialect(StrEnum):
    XSD = "xsd"
    """Covers the whole text."""
    SHACL = "shacl"
    """Matches anywhere in the text."""
    ECMA = "ecma"
    """JSON Schema's: matches anywhere, and its digits and word characters are ASCII."""


@dataclass(frozen=True, slots=True)
class Pattern:
    text: str
    dialect: Dialect
    flags: str = ""
    """As in `sh:flags`."""

    def compile(self) -> "regex.Pattern[str]":
        """The nearest expression of the `regex` module. Raises `bad-pattern`."""
        return _compile(self)

    def check(self) -> None:
        """Raises `bad-pattern` if it can't be read."""
        _engine(self)

    def matches(self, text: str, seconds: float | None = None) -> bool:
        """Raises TimeoutError. Half a surrogate pair is no text, and matches no pattern of JSON Schema."""
        work_budget.charge()
        try:
            return bool(_engine(self).search(text, timeout=seconds or work_budget.pattern_seconds()))
        except UnicodeEncodeError:
            return False
        except (TimeoutError, MemoryError):
            work_budget.note_timeout()
            raise TimeoutError from None


UNSIGNED_DURATION = Pattern("^P", Dialect.ECMA)
"""Unlike XSD's, JSON Schema's durations have no sign."""


class _Engine(Protocol):
    def search(self, text: str, /, *, timeout: float) -> object: ...


@lru_cache(maxsize=4096)
def _engine(pattern: Pattern) -> _Engine:
    if pattern.dialect is not Dialect.ECMA:
        return _compile(pattern)
    from .ecma import read_ecma

    # Python's own syntax, as in `(?i)`, is common in the schemas of Python programs.
    return read_ecma(pattern.text) or _compile(pattern)


_TOKEN = re.compile(r"\\[pP]\{[^}]*\}|\\.|\{\d+(?:,\d*)?\}|-\[|.", re.DOTALL)
_XML_SETS = {r"\i": r"\p{L}_:", r"\c": r"\p{L}\p{Nd}\p{M}._:\-"}
_SETS = {Dialect.XSD: _XML_SETS, Dialect.SHACL: _XML_SETS, Dialect.ECMA: {r"\d": "0-9", r"\w": "A-Za-z0-9_"}}
# The engine unrolls a repeat's minimum, so nested ones could fill the memory.
_MOST_UNROLLED = 100_000


@lru_cache(maxsize=4096)
def _compile(pattern: Pattern) -> "regex.Pattern[str]":
    import regex

    try:
        text = _translate(pattern)
        if pattern.dialect is Dialect.XSD:
            text = rf"\A(?:{text})\Z"
        return regex.compile(f"(?V1{pattern.flags}){text}")
    except (regex.error, ValueError, OverflowError, RecursionError) as error:
        raise SemanticError(Code.BAD_PATTERN, f"the pattern {pattern.text[:100]} can't be read: {error}") from None


def _translate(pattern: Pattern) -> str:
    sets = _SETS[pattern.dialect]
    parts: list[str] = []
    open_classes = 0
    sizes, last_size = [0], 1
    # XSD has no anchors, though some authors put a pair around the whole.
    has_anchors = pattern.dialect is not Dialect.XSD or pattern.text[:1] + pattern.text[-1:] == "^$"
    for token in _TOKEN.findall(pattern.text):
        if token in sets:
            parts.append(f"[{sets[token]}]")
        elif open_classes:
            subtracts = token == "-[" and pattern.dialect is not Dialect.ECMA
            open_classes += subtracts - (token == "]")
            parts.append("--[" if subtracts else re.sub(r"^(-?)([\[|&~])$", r"\1\\\2", token))
            continue
        elif token in ("^", "$") and not has_anchors:
            parts.append(f"\\{token}")
        else:
            open_classes += token in ("[", "-[")
            # Python's `$` would also match before a final newline.
            parts.append(r"\Z" if token == "$" and "m" not in pattern.flags else token)
        last_size = _count_unrolled(token, sizes, last_size)
    return "".join(parts)


def _count_unrolled(token: str, sizes: list[int], last_size: int) -> int:
    """Adds a token to the unrolled sizes of the open groups, and gives the size of what a repeat would repeat."""
    if token == "(":
        sizes.append(0)
        return 0
    size = sizes.pop() if token == ")" and len(sizes) > 1 else 1
    if token.startswith("{") and len(token) > 1:
        size = last_size * int(token[1:-1].partition(",")[0])
    sizes[-1] += size
    if sizes[-1] > _MOST_UNROLLED:
        raise ValueError("it repeats too much")
    return size
