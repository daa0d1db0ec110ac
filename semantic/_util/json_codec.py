"""Strict JSON: keys are unique, nesting is limited, and a number keeps every digit."""

import json
import re
from decimal import Decimal
from operator import length_hint
from typing import Any

from semantic import limits
from semantic.errors import Code, SemanticError

from .parse_errors import SURROGATE, ParseError, TooDeepError, decoded, shown

_SPACE = re.compile(r"[ \t\r\n]*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_TOO_DEEP = f"objects and lists nest more than {limits.MESSAGE_DEPTH} deep"


class DuplicateKeyError(Exception):
    """Its argument is the key."""


def unique_members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook` that refuses a repeated key, of which `json` would keep the last."""
    members = dict(pairs)
    if len(members) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise DuplicateKeyError(key)
            seen.add(key)
    return members


def nests_deeper(value: Any, limit: int) -> bool:
    """Whether objects and lists nest more than `limit` deep.

    >>> nests_deeper({"a": [1]}, 2), nests_deeper({"a": [[1]]}, 2)
    (False, True)
    """
    level = [value] if isinstance(value, dict | list) else []
    while level and limit:
        members = (each.values() if isinstance(each, dict) else each for each in level)
        level, limit = [item for items in members for item in items if isinstance(item, dict | list)], limit - 1
    return bool(level)


def written_size(value: Any) -> int:
    """About the characters of a value as JSON, without writing it.

    >>> written_size({"text": "x" * 1000, "number": 10**300}) // 100
    13
    """
    size, level = 0, [value]
    keys: list[Any] = []
    while level:
        inner: list[Any] = []
        for each in level:
            if isinstance(each, str):
                size += len(each) + 3
            elif isinstance(each, dict):
                keys += each
                inner += each.values()
            elif isinstance(each, int):
                size += each.bit_length() * 3 // 10 + 2
            elif isinstance(each, (list, tuple)):
                inner += each
            else:
                size += 8
        level = inner
    return size + sum(map(length_hint, keys)) + 3 * len(keys)


def read_decimal(text: str) -> float | Decimal:
    """A float where that loses no digit, else a `Decimal`.

    >>> read_decimal("0.1"), read_decimal("0.10000000000000000001")
    (0.1, Decimal('0.10000000000000000001'))
    """
    number = float(text)
    return number if repr(number) == text or Decimal(repr(number)) == Decimal(text) else Decimal(text)


_DECODER = json.JSONDecoder(parse_float=read_decimal, object_pairs_hook=unique_members)
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_SORTING_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True)


def _decode(decoder: json.JSONDecoder, text: str, start: int) -> tuple[Any, int]:
    try:
        return decoder.raw_decode(text, start)
    except json.JSONDecodeError as error:
        # No token of JSON spans lines, so a fault with a line end after it is final.
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise ParseError(f"bad JSON: {cause}", error.pos, cut_off=text.find("\n", error.pos) < 0) from None
    except RecursionError:
        raise TooDeepError(_TOO_DEEP, start) from None
    except (ValueError, ArithmeticError):
        raise ParseError("a number is too long to read", start) from None


def scan_json(text: str, start: int) -> tuple[Any, int]:
    """The value that begins at `start`, and where it ends."""
    try:
        value, end = _decode(_DECODER, text, start)
    except DuplicateKeyError as error:
        _, end = _decode(json.JSONDecoder(), text, start)
        raise ParseError(f"one object has the key {shown(error.args[0])} twice", start, resume=end) from None
    brackets = text.count("{", start, end) + text.count("[", start, end)
    # The limit applies to the content, which is a level below the envelope.
    if brackets > limits.MESSAGE_DEPTH and nests_deeper(value, limits.MESSAGE_DEPTH + 1):
        raise TooDeepError(_TOO_DEEP, start, resume=end)
    if (escape := _ESCAPED_SURROGATE.search(text, start, end)) and SURROGATE.search(write_json(value)):
        raise ParseError("a \\u escape is half of a surrogate pair", escape.start(), resume=end)
    return value, end


def parse_json(text: str) -> Any:
    value, end = scan_json(text, skip_space(text, 0))
    if (end := skip_space(text, end)) < len(text):
        raise ParseError("bad JSON: more text follows the value", end)
    return value


def skip_space(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    return space.end() if space else start


def read_json(data: bytes | str) -> Any:
    """Parses JSON, with a `Decimal` where a float would lose digits.

    Raises `malformed-message`, also for a repeated key.
    """
    text = decoded(data)
    try:
        return parse_json(text)
    except ParseError as error:
        raise error.located_in(text) from None


def write_json(value: Any) -> str:
    """Writes JSON with every digit of a `Decimal`. Raises `malformed-message` for what JSON can't hold."""
    return _write(value, _ENCODER)


def write_sorted_json(value: Any) -> str:
    """As `write_json`, and the same whatever the order of an object's keys."""
    return _write(value, _SORTING_ENCODER)


def _write(value: Any, encoder: json.JSONEncoder) -> str:
    try:
        try:
            return encoder.encode(value)
        except TypeError:
            return _with_decimals(value, encoder)
    except (TypeError, ValueError, RecursionError) as error:
        raise SemanticError(Code.MALFORMED_MESSAGE, f"this can't be written as JSON: {error}") from None


def _with_decimals(value: Any, encoder: json.JSONEncoder) -> str:
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        keys = sorted(value) if encoder.sort_keys else value
        return "{" + ",".join(f"{encoder.encode(key)}:{_with_decimals(value[key], encoder)}" for key in keys) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(_with_decimals(item, encoder) for item in value) + "]"
    return str(value) if isinstance(value, Decimal) else encoder.encode(value)
