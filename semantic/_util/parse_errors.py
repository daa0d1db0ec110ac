"""Syntax errors at an offset in some text, and their conversion to errors with a line and column."""

import re

from semantic.errors import Code, SemanticError

NOT_UTF8 = "this is not UTF-8 text; save it as UTF-8"
SURROGATE = re.compile("[\ud800-\udfff]")


class ParseError(Exception):
    code: str = Code.MALFORMED_MESSAGE

    def __init__(self, detail: str, offset: int, *, cut_off: bool = False, resume: int | None = None) -> None:
        self.detail = detail
        self.offset = offset
        self.cut_off = cut_off
        """Whether more text might fix it."""
        self.resume = resume
        """Where the faulty message ends, if that is known."""

    def located(self, line: int, column: int) -> SemanticError:
        return SemanticError(self.code, f"{self.detail} (line {line}, column {column})")

    def located_in(self, text: str) -> SemanticError:
        return self.located(text.count("\n", 0, self.offset) + 1, self.offset - text.rfind("\n", 0, self.offset))


class TooDeepError(ParseError):
    code = Code.TOO_DEEP


def decoded(data: bytes | str) -> str:
    if not isinstance(data, bytes | bytearray | str):
        raise SemanticError(Code.BAD_ARGUMENT, f"expected text or bytes, not a {type(data).__name__}")
    text = data if isinstance(data, str) else data.decode("utf-8-sig", "surrogateescape")
    if not text.isascii() and (stray := SURROGATE.search(text)):
        raise ParseError(NOT_UTF8, stray.start()).located_in(text)
    return text


def shown(value: object) -> str:
    """Short, and safe for any value. Unlike `wording.show`, it spells out invisible characters in a mistyped word."""
    if isinstance(value, str):
        return repr(value if len(value) <= 60 else f"{value[:60]}…")
    if isinstance(value, list):
        return "a list" if value else "an empty list"
    kinds = {type(None): "null", bool: "a boolean", int: "a number", float: "a number", dict: "an object"}
    return kinds.get(type(value), f"a value of type {type(value).__name__}")
