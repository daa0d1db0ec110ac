"""The items of server-sent events and of JSON Lines: read as they come, and written."""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass

from semantic import limits
from semantic.errors import Code, SemanticError

END_MARK = b"[DONE]"
"""The data of the event with which some vendors end a stream."""

_EVENT_LINE_END = re.compile(rb"\r\n?|\n")
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


@dataclass(slots=True)
class Item:
    """With no `data`, it only keeps the connection alive."""

    data: bytes | None = None
    event: bytes = b""
    id: bytes | None = None


async def read_lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[Item]:
    async for line in _lines(chunks, re.compile(rb"\n")):
        if line.strip():
            yield Item(line)


async def read_events(chunks: AsyncIterator[bytes]) -> AsyncIterator[Item]:
    """As the HTML standard says, except that an event which is cut off is an error."""
    item, data, size = Item(), list[bytes](), 0
    async for line in _lines(chunks, _EVENT_LINE_END):
        name, _, value = line.partition(b":")
        value = value.removeprefix(b" ")
        if not line:
            if data:
                item.data = b"\n".join(data)
                yield item
            item, data, size = Item(), [], 0
        elif not name:
            yield Item()
        elif name == b"data":
            data.append(value)
            size += len(value) + 1
            _check_size(size)
        elif name == b"event":
            item.event = value
        elif name == b"id":
            item.id = value
    if data == [END_MARK]:
        yield Item(END_MARK)
    elif data:
        raise SemanticError(Code.BAD_ANSWER, "its last event is cut off")


async def _lines(chunks: AsyncIterator[bytes], line_end: re.Pattern[bytes]) -> AsyncIterator[bytes]:
    begun, is_first, after_return = bytearray(), True, False
    async for chunk in chunks:
        # A carriage return ends its line at once, and the line feed that may follow it comes with the next chunk.
        *ended, rest = line_end.split(chunk.removeprefix(b"\n") if after_return else chunk)
        after_return = bool(ended) and not rest and chunk.endswith(b"\r")
        for piece in ended:
            line = bytes(begun) + piece
            begun.clear()
            yield line.removeprefix(_BYTE_ORDER_MARK) if is_first else line
            is_first = False
        begun += rest
        _check_size(len(begun))
    if begun:
        yield bytes(begun)


def _check_size(size: int) -> None:
    if size > limits.HTTP_BYTES:
        raise SemanticError(Code.TOO_LARGE, f"an item of a stream may hold at most {limits.HTTP_BYTES >> 20} MiB")


def write_event(item: Item) -> bytes:
    if item.data is None:
        return b":\n\n"
    lines = [b"event: " + item.event] if item.event else []
    lines += [] if item.id is None else [b"id: " + item.id]
    lines += (b"data: " + line for line in _EVENT_LINE_END.split(item.data))
    return b"\n".join(lines) + b"\n\n"


def write_line(item: Item) -> bytes:
    return b"" if item.data is None else item.data + b"\n"
