"""Many messages, read a piece at a time. A bad one is reported, and reading goes on after it."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from semantic import limits
from semantic._util.parse_errors import NOT_UTF8, SURROGATE, ParseError, shown
from semantic.errors import Code, SemanticError
from semantic.model import Json, Ontology, Problem

from .wire import scan_message

# Small, since placing a fault and telling FIPA from KQML may each look through all that is held.
_PIECE = 2**13
_LOOKAHEAD = 2**16
# Files that were joined keep their byte order marks.
_NON_SPACE = re.compile(r"[^\s\ufeff]")
_NON_SEPARATOR = re.compile(r"[^\s,]")
_ARRAY = re.compile(r"\[\s*\{")
_MAY_BE_ARRAY = re.compile(r"\[\s*+\]?\s*+")
_LINE_END = re.compile("\n")
_OPENING_LINE = re.compile(r'\((?!agent-identifier)[A-Za-z][\w-]*\s*(?::|\Z)|\s*[{(].*(?:"performative"|:receiver)')
_JSON_REMAINS = re.compile(r'\s*(?:\}|"[^"]*"\s*:)')
_TOO_LARGE = f"a message may have {limits.MESSAGE_BYTES} bytes at most"


def read_messages(stream: BinaryIO, ontology: Ontology | None = None) -> Iterator[tuple[int, Json | Problem]]:
    """Parses a stream of JSON, FIPA or KQML. It yields each message, or why it can't be read, with its first line.

    `ontology` is the senders'; it lets KQML content spell names in any case.
    """
    if isinstance(stream, io.TextIOBase) or not hasattr(stream, "read"):
        raise SemanticError(Code.BAD_ARGUMENT, 'messages are read from a binary stream, such as open(path, "rb")')
    yield from _while_readable(_messages(_Window(stream), ontology))


def read_values(stream: BinaryIO) -> Iterator[tuple[int, Json | Problem]]:
    """As `read_messages`, for content as a vendor writes it: an array is one value, and so is a number or a text."""
    window = _Window(stream)

    def values() -> Iterator[tuple[int, Json | Problem]]:
        while window.advance_to(_NON_SPACE):
            yield window.line, _next_message(window, None, in_array=True)

    return _while_readable(values())


def _while_readable(messages: Iterator[tuple[int, Json | Problem]]) -> Iterator[tuple[int, Json | Problem]]:
    unreadable = 0
    for line, message in messages:
        unreadable = unreadable + 1 if isinstance(message, Problem) else 0
        if unreadable > limits.UNREADABLE_MESSAGES:
            detail = f"more than {limits.UNREADABLE_MESSAGES} messages in a row can't be read; reading stops here"
            yield line, Problem(Code.MALFORMED_MESSAGE.value, "", f"{detail} (line {line})")
            return
        yield line, message


def _messages(window: "_Window", ontology: Ontology | None) -> Iterator[tuple[int, Json | Problem]]:
    first = True
    while window.advance_to(_NON_SPACE):
        if window.opens_array(may_be_empty=first):
            yield from _array_items(window, ontology)
        else:
            yield window.line, _next_message(window, ontology, in_array=False)
        first = False


def _array_items(window: "_Window", ontology: Ontology | None) -> Iterator[tuple[int, Json | Problem]]:
    window.move(window.start + 1)
    while window.advance_to(_NON_SEPARATOR):
        if window.text[window.start] == "]":
            window.move(window.start + 1)
            return
        yield window.line, _next_message(window, ontology, in_array=True)
    yield window.line, window.problem(ParseError("the array of messages is never closed", window.start))


def _next_message(window: "_Window", ontology: Ontology | None, *, in_array: bool) -> Json | Problem:
    while True:
        try:
            message, end = _scan(window, ontology, in_array=in_array)
        except ParseError as error:
            too_large = error.cut_off and len(window.text) - window.start > limits.MESSAGE_BYTES
            if error.cut_off and not too_large and window.read_more():
                continue
            problem = window.problem(ParseError(_TOO_LARGE, window.start) if too_large else error)
            if error.resume:
                window.move(error.resume)
            else:
                _skip_message(window)
            return problem
        window.move(end)
        return message


def _scan(window: "_Window", ontology: Ontology | None, *, in_array: bool) -> tuple[Json, int]:
    text, start = window.text, window.start
    if text[start] not in "{(" and not in_array:
        line = text[start : start + 100].partition("\n")[0]
        expected = f"a message starts with {{ or (, not {shown(line)}"
        raise ParseError(NOT_UTF8 if "\0" in line or SURROGATE.search(line) else expected, start)
    message, end = scan_message(text, start, None, lambda _: ontology, among_messages=True)
    if end - start > limits.MESSAGE_BYTES:
        raise ParseError(_TOO_LARGE, start, resume=end)
    if not text.isascii() and (stray := SURROGATE.search(text, start, end)):
        raise ParseError(NOT_UTF8, stray.start(), resume=end)
    return message, end


def _skip_message(window: "_Window") -> None:
    """Skips the line of a broken message and its continuation lines."""
    opening, margin = window.text[window.start], window.column(window.start) - 1
    while window.next_line() and opening in "{(" and _is_continuation(window.peek_line(), opening, margin):
        pass


def _is_continuation(line: str, opening: str, margin: int) -> bool:
    if _OPENING_LINE.match(line):
        return False
    if opening == "(" or not line.strip():
        return not line.startswith("{")
    indent = len(line) - len(line.lstrip())
    return indent > margin or _JSON_REMAINS.match(line) is not None


class _Window:
    """The text from the next message on, as far as it has been read."""

    def __init__(self, stream: BinaryIO) -> None:
        # `read1` gives what a pipe holds now, where `read` would wait for a whole piece.
        self._read = getattr(stream, "read1", stream.read)
        self._decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8")("surrogateescape"), True)
        self._ended = False
        self._first_column = 1
        self.text = ""
        self.start = 0
        self.line = 1

    def read_more(self) -> bool:
        if self._ended:
            return False
        # As much again as is held, so that a long message is scanned only a few times.
        piece = self._read(max(_PIECE, len(self.text) - self.start))
        self._ended = not piece
        self._first_column = self.column(self.start)
        self.text, self.start = self.text[self.start :] + self._decoder.decode(piece, self._ended), 0
        return True

    def move(self, offset: int) -> None:
        self.line += self.text.count("\n", self.start, offset)
        self.start = offset

    def advance_to(self, pattern: re.Pattern[str]) -> bool:
        while not (found := pattern.search(self.text, self.start)):
            self.move(len(self.text))
            if not self.read_more():
                return False
        self.move(found.start())
        return True

    def next_line(self) -> bool:
        if found := self.advance_to(_LINE_END):
            self.move(self.start + 1)
        return found

    def peek_line(self) -> str:
        while (end := self.text.find("\n", self.start)) < 0:
            if len(self.text) - self.start > _LOOKAHEAD or not self.read_more():
                return self.text[self.start :]
        return self.text[self.start : end]

    def opens_array(self, *, may_be_empty: bool) -> bool:
        """Whether messages follow in an array. `[]` is one only as the whole file; elsewhere it is a bad message."""
        if self.text[self.start] != "[":
            return False
        while _MAY_BE_ARRAY.fullmatch(self.text, self.start) and len(self.text) < _LOOKAHEAD and self.read_more():
            pass
        empty = may_be_empty and _MAY_BE_ARRAY.fullmatch(self.text, self.start)
        return bool(empty or _ARRAY.match(self.text, self.start))

    def column(self, offset: int) -> int:
        line_end = self.text.rfind("\n", 0, offset)
        return offset - line_end if line_end >= 0 else offset + self._first_column

    def problem(self, error: ParseError) -> Problem:
        line = self.line + self.text.count("\n", self.start, error.offset)
        located = error.located(line, self.column(error.offset))
        begins = f"in the message from line {self.line}: " if line != self.line else ""
        return Problem(Code.MALFORMED_MESSAGE.value, "", begins + located.detail)
