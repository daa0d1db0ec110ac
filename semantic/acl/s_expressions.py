"""The syntax that FIPA-ACL, SL and KQML share: groups, atoms and date tokens. They differ in how strings escape."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import TypeAlias, TypeGuard

from semantic import limits
from semantic._util.parse_errors import ParseError, TooDeepError, shown


@dataclass(slots=True)
class Atom:
    text: str
    quoted: bool
    start: int


@dataclass(slots=True)
class Group:
    items: list["Expression"]
    start: int
    end: int = 0

    @property
    def head(self) -> str:
        """The first word in lower case, or nothing."""
        first = self.items[0] if self.items else None
        return first.text.lower() if isinstance(first, Atom) and not first.quoted else ""


Expression: TypeAlias = Atom | Group

_NEXT_MESSAGE = re.compile(r"\n\([A-Za-z][\w-]*\s+:(?:sender|receiver)\b", re.IGNORECASE)
_AFTER_VALUE = re.compile(r"\s+:|\s*\)")
# What JADE and pykqml both read back as one word.
_WORD = re.compile(r"[A-Za-z_?][!$%&*+\-./0-9:<=>?@A-Z^_a-z|~]*")


def _tokens(string: str) -> re.Pattern[str]:
    return re.compile(
        rf'\s*+(?:(?P<open>\()|(?P<close>\))|"(?P<string>{string})"|#(?P<length>[0-9]{{1,9}})"|(?P<word>[^\s()"]+))',
        re.DOTALL | re.ASCII,
    )


@dataclass(frozen=True, slots=True)
class Syntax:
    tokens: re.Pattern[str]
    unescape: Callable[[str], str]
    quote: Callable[[str], str]

    def word_or_string(self, text: str) -> str:
        return text if is_word(text) and text.lower() != "nil" else self.quote(text)


def _counted(text: str) -> str:
    return f'#{len(text.encode())}"{text}'


def _fipa_quote(text: str) -> str:
    # Only a quote can be escaped, so a last backslash would swallow the closing one.
    return _counted(text) if text.endswith("\\") else '"' + text.replace('"', '\\"') + '"'


def _kqml_quote(text: str) -> str:
    # pykqml doubles an escaped backslash, but reads a counted string well while bytes and characters agree.
    if "\\" in text and text.isascii():
        return _counted(text)
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


FIPA = Syntax(_tokens(r'(?:[^"\\]++|\\"|\\)*+'), lambda text: text.replace('\\"', '"'), _fipa_quote)
KQML = Syntax(_tokens(r'(?:[^"\\]++|\\.)*+'), lambda text: re.sub(r"(?s)\\(.)", r"\1", text), _kqml_quote)


def is_word(text: str) -> bool:
    return _WORD.fullmatch(text) is not None


def is_keyword(expression: Expression) -> TypeGuard[Atom]:
    return isinstance(expression, Atom) and not expression.quoted and expression.text.startswith(":")


def scan_group(text: str, start: int, syntax: Syntax, *, among_messages: bool = False) -> Group:
    """The group whose `(` is at `start`.

    Among other messages, one that opens a line ends the search for a missing `)`, which could run for megabytes.
    """
    open_groups = [Group([], start)]
    position = start + 1
    while token := syntax.tokens.match(text, position):
        position, items = token.end(), open_groups[-1].items
        if token.lastgroup == "open":
            if among_messages and _NEXT_MESSAGE.match(text, position - 2) and not (items and is_keyword(items[-1])):
                raise ParseError("this ( is not closed before the next message", open_groups[-1].start)
            if len(open_groups) > limits.MESSAGE_DEPTH:
                raise TooDeepError(f"parentheses nest more than {limits.MESSAGE_DEPTH} deep", position - 1)
            open_groups.append(Group([], position - 1))
            items.append(open_groups[-1])
        elif token.lastgroup == "close":
            closed = open_groups.pop()
            closed.end = position
            if not open_groups:
                return closed
        else:
            atom, position = _atom(token, syntax)
            items.append(atom)
    if (quote := text.find('"', position)) >= 0:
        raise ParseError("this string is never closed", quote, cut_off=True)
    raise ParseError("this ( is never closed", open_groups[-1].start, cut_off=True)


def _atom(token: re.Match[str], syntax: Syntax) -> tuple[Atom, int]:
    if token.lastgroup == "word":
        return Atom(token["word"], False, token.start("word")), token.end()
    if token.lastgroup == "string":
        return Atom(syntax.unescape(token["string"]), True, token.start("string") - 1), token.end()
    length, start, text = int(token["length"]), token.end(), token.string
    counted = text[start : start + length]
    # The standards count bytes, while JADE and pykqml count characters. What follows the string tells which.
    by_bytes = counted.encode(errors="replace")[:length].decode(errors="ignore")
    if len(by_bytes.encode()) == length and _AFTER_VALUE.match(text, start + len(by_bytes)):
        counted = counted[: len(by_bytes)]
    elif len(counted) < length:
        raise ParseError(
            f"this string is shorter than the {length} it declares", token.start("length") - 1, cut_off=True
        )
    return Atom(counted, True, token.start("length") - 1), start + len(counted)


def is_nil(expression: Expression) -> bool:
    return isinstance(expression, Atom) and not expression.quoted and expression.text.lower() == "nil"


def slots(items: list[Expression], *, fold_case: bool) -> dict[str, Expression]:
    """Reads `:name value` pairs."""
    found: dict[str, Expression] = {}
    seen = set()
    for index in range(0, len(items), 2):
        keyword = items[index]
        if not is_keyword(keyword):
            what = shown(keyword.text) if isinstance(keyword, Atom) else "a list"
            raise ParseError(f"expected a :name, not {what}; quote a value that has spaces", keyword.start)
        if index + 1 == len(items) or is_keyword(items[index + 1]):
            raise ParseError(f"{shown(keyword.text)} has no value", keyword.start)
        identity = keyword.text.lower() if fold_case else keyword.text
        if identity in seen:
            raise ParseError(f"{shown(keyword.text)} is given twice", keyword.start)
        seen.add(identity)
        found[keyword.text[1:]] = items[index + 1]
    return found


def text_of(expression: Expression, source: str) -> str:
    """An atom's text, or a group as it was written."""
    return expression.text if isinstance(expression, Atom) else source[expression.start : expression.end]


DATE_TOKEN = re.compile(r"([+-]?)(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d{3})([A-Za-z]?)", re.ASCII)


def iso_of(token: str) -> str | None:
    """The ISO 8601 form of an absolute date token. It is in UTC with a Z, and local without a letter."""
    match = DATE_TOKEN.fullmatch(token)
    if not match or match[1] or match[9] not in ("", "Z"):
        return None
    _, year, month, day, hour, minute, second, milliseconds, zone = match.groups()
    fraction = "" if milliseconds == "000" else f".{milliseconds}"
    with suppress(ValueError):
        datetime.fromisoformat(iso := f"{year}-{month}-{day}T{hour}:{minute}:{second}{fraction}{zone}")
        return iso
    return None


def token_of(instant: datetime) -> str:
    return f"{instant.year:04}{instant:%m%dT%H%M%S}{instant.microsecond // 1000:03}Z"
