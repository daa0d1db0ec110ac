"""JSON Pointers, as tuples of unescaped keys."""

from collections.abc import Iterable
from typing import TypeAlias

Pointer: TypeAlias = tuple[str, ...]

EACH = "*"
NEW_LAST = "-"


def parse_pointer(text: str) -> Pointer:
    return tuple(key.replace("~1", "/").replace("~0", "~") for key in text.split("/")[1:])


def format_pointer(keys: Iterable[object]) -> str:
    return "".join(map(format_key, keys))


def format_key(key: object) -> str:
    return "/" + str(key).replace("~", "~0").replace("/", "~1")
