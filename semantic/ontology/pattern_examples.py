"""A text that a regular expression is likely to match. The caller checks that it does."""

import re
import string
from collections import deque
from dataclasses import replace

from semantic.errors import SemanticError
from semantic.model import Pattern

_TOKEN = re.compile(
    r"\[\^?(?:\\.|-\[(?:\\.|[^\]])*\]|[^\]])*\]|\\[pP]\{[^}]*\}|\\u[0-9A-Fa-f]{4}|\\x[0-9A-Fa-f]{2}|\\."
    r"|\(\?(?:<?[=!]|P?<\w+>|\w*:)|(?:[*+?]|\{\d+(?:,\d*)?\})\??|.",
    re.DOTALL,
)
_REPEAT = re.compile(r"(?:[*+?]|\{(\d+)(,?)(\d*)\})\??")
_LOOK_AROUNDS = ("(?=", "(?!", "(?<=", "(?<!")
_ALPHABET = f"aA1{string.printable}"
_LONGEST = 10_000


def text_for(pattern: Pattern, stretch: int) -> str:
    """Takes the first of any alternatives, and repeats each part `stretch` more times than it must, where it may."""
    return _sequence(deque(_TOKEN.findall(pattern.text)), pattern, stretch)


def _sequence(tokens: deque[str], pattern: Pattern, stretch: int) -> str:
    alternatives: list[list[str]] = [[]]
    while tokens and (token := tokens.popleft()) != ")":
        parts = alternatives[-1]
        if token == "|":
            alternatives.append([])
        elif token.startswith("("):
            group = _sequence(tokens, pattern, stretch)
            parts.append("" if token in _LOOK_AROUNDS else group)
        elif parts and (repeat := _REPEAT.fullmatch(token)):
            parts[-1] *= min(_times(repeat, stretch), _LONGEST // (len(parts[-1]) or 1))
        else:
            parts.append(_character(replace(pattern, text=token)))
    return "".join(alternatives[0])


def _times(repeat: re.Match[str], stretch: int) -> int:
    least, comma, most = repeat.groups()
    if least is None:
        return {"*": stretch, "+": stretch + 1, "?": 0}[repeat[0][0]]
    return min(int(least) + stretch, int(most or _LONGEST)) if comma else int(least)


def _character(atom: Pattern) -> str:
    try:
        expression = atom.compile()
    except SemanticError:
        return atom.text
    found = next((character for character in _ALPHABET + atom.text if expression.fullmatch(character)), "")
    return "" if expression.fullmatch("") else found
