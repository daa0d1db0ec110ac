"""JSON in which a number means the decimal that it is written as."""

import json
import re
from collections import Counter
from decimal import Decimal

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Json

from .envelope import shown
from .misread import SURROGATE, MisreadError, TooDeepError, decoded

_SPACE = re.compile(r"[ \t\r\n]*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_TOO_DEEP = f"objects and lists nest more than {limits.MESSAGE_DEPTH} deep"


class _RepeatedKeyError(Exception):
    pass


def read_decimal(text: str) -> float | Decimal:
    """A float where one prints as the same number, which is nearly always."""
    number = float(text)
    return number if repr(number) == text or Decimal(repr(number)) == Decimal(text) else Decimal(text)


def _object(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return members


_DECODER = json.JSONDecoder(parse_float=read_decimal, object_pairs_hook=_object)
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def _decode(decoder: json.JSONDecoder, text: str, start: int) -> tuple[Json, int]:
    try:
        return decoder.raw_decode(text, start)
    except json.JSONDecodeError as error:
        # No token of JSON spans lines, so a fault with a line end after it is final.
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise MisreadError(f"bad JSON: {cause}", error.pos, cut_off=text.find("\n", error.pos) < 0) from None
    except RecursionError:
        raise TooDeepError(_TOO_DEEP, start) from None
    except (ValueError, ArithmeticError):
        raise MisreadError("a number is too long to read", start) from None


def scan_json(text: str, start: int) -> tuple[Json, int]:
    """The value that begins at `start`, and where it ends."""
    try:
        value, end = _decode(_DECODER, text, start)
    except _RepeatedKeyError as error:
        _, end = _decode(json.JSONDecoder(), text, start)
        raise MisreadError(f"one object has the key {shown(error.args[0])} twice", start, resume=end) from None
    brackets = text.count("{", start, end) + text.count("[", start, end)
    if brackets > limits.MESSAGE_DEPTH and not isinstance(value, str) and _too_deep(value):
        raise TooDeepError(_TOO_DEEP, start, resume=end)
    if (escape := _ESCAPED_SURROGATE.search(text, start, end)) and SURROGATE.search(write_json(value)):
        raise MisreadError("a \\u escape is half of a surrogate pair", escape.start(), resume=end)
    return value, end


def _too_deep(value: Json) -> bool:
    level = [value]
    # The envelope is a level above the content, to which the limit applies.
    for _ in range(limits.MESSAGE_DEPTH + 1):
        members = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in members for item in items if isinstance(item, dict | list)]
    return bool(level)


def parse_json(text: str) -> Json:
    value, end = scan_json(text, _after_space(text, 0))
    if (end := _after_space(text, end)) < len(text):
        raise MisreadError("bad JSON: more text follows the value", end)
    return value


def _after_space(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    return space.end() if space else start


def read_json(data: bytes | str) -> Json:
    """Gives a `Decimal` where a float would lose digits. Raises `malformed-message`, also for a repeated key."""
    text = decoded(data)
    try:
        return parse_json(text)
    except MisreadError as error:
        raise error.placed_in(text) from None


def write_json(value: Json) -> str:
    """Compact, and with every digit of a `Decimal`. Raises `malformed-message` for what JSON can't hold."""
    try:
        try:
            return _ENCODER.encode(value)
        except TypeError:
            return _with_decimals(value)
    except (TypeError, ValueError, RecursionError) as error:
        raise SemanticError(Code.MALFORMED_MESSAGE, f"this can't be written as JSON: {error}") from None


def _with_decimals(value: Json) -> str:
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return "{" + ",".join(f"{_ENCODER.encode(key)}:{_with_decimals(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_with_decimals, value)) + "]"
    return str(value) if isinstance(value, Decimal) else _ENCODER.encode(value)
