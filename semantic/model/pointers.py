"""JSON Pointers, as tuples of unescaped keys."""

from collections.abc import Iterable
from typing import TypeAlias

Pointer: TypeAlias = tuple[str, ...]

EACH = "*"
NEW_LAST = "-"


def parse_pointer(text: str) -> Pointer:
    """
    >>> parse_pointer("/labels/*/a~1b")
    ('labels', '*', 'a/b')
    """
    return tuple(key.replace("~1", "/").replace("~0", "~") for key in text.split("/")[1:])


def format_pointer(keys: Iterable[object]) -> str:
    return "".join(map(format_key, keys))


def format_key(key: object) -> str:
    return "/" + str(key).replace("~", "~0").replace("/", "~1")


# A path into content, as a linked list. Linking each key to its parent is far cheaper than building pointers.
KeyPath: TypeAlias = "tuple[KeyPath, str | int] | None"


def keys_of(at: KeyPath) -> list[str | int]:
    keys = []
    while at is not None:
        at, key = at
        keys.append(key)
    return keys[::-1]


def path_of(keys: Iterable[str | int], at: KeyPath = None) -> KeyPath:
    for key in keys:
        at = (at, key)
    return at


def pointer_to(at: KeyPath) -> str:
    pointer = ""
    while at:
        at, key = at
        if key.isidentifier() if type(key) is str else type(key) is int:
            pointer = f"/{key}{pointer}"
        else:
            pointer = format_key(key) + pointer
    return pointer


def field_names(pointer: Iterable[str]) -> Pointer:
    """Without the keys that name items.

    >>> field_names(("to", "*", "email")), field_names(("to", "0"))
    (('to', 'email'), ('to',))
    """
    return tuple(key for key in pointer if key not in (EACH, NEW_LAST) and not is_index(key))


def is_index(key: str) -> bool:
    return key.isascii() and key.isdigit() and len(key) < 10
