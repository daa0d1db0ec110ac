"""A fault at an offset in some text, before its line and column are known."""

import re

from semantic.errors import Code, SemanticError

NOT_UTF8 = "this is not UTF-8 text; save it as UTF-8"
SURROGATE = re.compile("[\ud800-\udfff]")


class MisreadError(Exception):
    code: str = Code.MALFORMED_MESSAGE

    def __init__(self, detail: str, offset: int, *, cut_off: bool = False, resume: int | None = None) -> None:
        self.detail = detail
        self.offset = offset
        self.cut_off = cut_off
        """Whether more text might mend it."""
        self.resume = resume
        """Where the faulty message ends, if that is known."""

    def placed(self, line: int, column: int) -> SemanticError:
        return SemanticError(self.code, f"{self.detail} (line {line}, column {column})")

    def placed_in(self, text: str) -> SemanticError:
        return self.placed(text.count("\n", 0, self.offset) + 1, self.offset - text.rfind("\n", 0, self.offset))


class TooDeepError(MisreadError):
    code = "too-deep"


def decoded(data: bytes | str) -> str:
    if not isinstance(data, bytes | bytearray | str):
        raise SemanticError("bad-argument", f"expected text or bytes, not a {type(data).__name__}")
    text = data if isinstance(data, str) else data.decode("utf-8-sig", "surrogateescape")
    if not text.isascii() and (stray := SURROGATE.search(text)):
        raise MisreadError(NOT_UTF8, stray.start()).placed_in(text)
    return text
