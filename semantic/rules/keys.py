"""The types of value that a key in a rules file can take. Each has a reader and a JSON Schema."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from fractions import Fraction
from typing import Any

from semantic import limits
from semantic._util.yaml_reader import Position
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Json
from semantic.model.pointers import Pointer, parse_pointer
from semantic.model.wording import show

_POINTER_FORM = "/([^~]|~[01])*"
_NUMBER_FORM = r"[-+]?([0-9]+ */ *0*[1-9][0-9]*|([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?)"


@dataclass(frozen=True, slots=True)
class FileValue:
    """A value in a rules file, and where it stands."""

    value: Json
    at: Pointer
    file: str
    positions: Mapping[Pointer, Position]

    def __getitem__(self, key: str | int) -> FileValue:
        return replace(self, value=self.value[key], at=(*self.at, str(key)))

    def __str__(self) -> str:
        return "empty" if self.value is None else json.dumps(self.value, ensure_ascii=False)[:80]

    @property
    def key(self) -> str:
        return self.at[-1]

    @property
    def line(self) -> int | None:
        enclosing = (self.at[:length] for length in range(len(self.at), -1, -1))
        return next((self.positions[at].line for at in enclosing if at in self.positions), None)

    def one_or_more(self) -> list[FileValue]:
        """The items of a list, or else the value itself."""
        if not isinstance(self.value, list):
            return [self]
        if not self.value:
            raise self.error(f"`{self.key}` can't be an empty list")
        return [self[index] for index in range(len(self.value))]

    def typed_key(self) -> FileValue:
        """Its key as YAML reads it, so that `1` and `"1"` differ."""
        if self.at in self.positions:
            return replace(self, value=self.positions[self.at].key)
        # What an alias repeats has no position of its own, but the same key stands in the original.
        originals = (each.key for at, each in self.positions.items() if at[-2:] == self.at[-2:])
        readings = {type(key): key for key in originals} or {str: self.key}
        if len(readings) > 1:
            raise self.error(f"the key {show(self.key)} is quoted in one table and not in another; write this one out")
        return replace(self, value=readings.popitem()[1])

    def error(self, detail: str) -> SemanticError:
        return SemanticError(Code.BAD_RULES, detail, self.file, self.line)


@dataclass(frozen=True, slots=True)
class KeyType:
    read: Callable[[FileValue], Any]
    schema: dict[str, Json]
    example: str = ""
    """A whole rule that uses the key rightly."""

    def described(self, description: str, example: str = "") -> KeyType:
        text = f"{description} For example: {example}" if example else description
        return KeyType(self.read, {**self.schema, "description": text}, example)


def rule_key(key_type: KeyType, description: str, example: str = "", default: Any = None) -> Any:
    """Declares a field of a rule's class to be the key of that name in a rules file."""
    # Compiled steps are cached by their rule, and a key may hold a list or an object, which has no hash.
    return field(default=default, hash=False, metadata={KeyType: key_type.described(description, example)})


def declared_keys(rule_class: Any) -> dict[str, KeyType]:
    return {each.name: each.metadata[KeyType] for each in fields(rule_class) if each.metadata}


def _read_any_text(text: FileValue) -> str:
    if not isinstance(text.value, str):
        raise text.error(f"`{text.key}` takes text, but this is {text}; put it in quotes")
    return text.value


def _read_text(text: FileValue) -> str:
    if text.value == "":
        raise text.error(f"`{text.key}` can't be empty")
    return _read_any_text(text)


def _read_unit(unit: FileValue) -> str:
    # The plain number is the one unit that YAML does not read as text.
    return "1" if type(unit.value) is int and unit.value == 1 else _read_text(unit)


def _read_number(number: FileValue) -> Fraction:
    text = str(number.value).strip() if type(number.value) in (int, float, str) else ""
    if len(text) > limits.NUMBER_DIGITS or not re.fullmatch(_NUMBER_FORM, text):
        raise number.error(f"`{number.key}` is a number such as 0.5 or 100/255, not {number}")
    return Fraction(text.replace(" ", ""))


def _read_constant(constant: FileValue) -> Json:
    try:
        json.dumps(constant.value, allow_nan=False)
    except ValueError:
        raise constant.error("no message can hold NaN or an infinity") from None
    return constant.value


def _read_pointer(pointer: FileValue) -> Pointer:
    text = pointer.value if isinstance(pointer.value, str) else ""
    if not text.startswith("/"):
        meant = re.sub(r"[.\[\]]+", "/", text[:80]).strip("$/")
        hint = f"; did you mean /{meant}?" if meant else ", as in /owner"
        raise pointer.error(f"{pointer} is not a pointer to a field, which starts with /{hint}")
    if not re.fullmatch(_POINTER_FORM, text):
        raise pointer.error(f"in the pointer {pointer}, write ~ as ~0, and a / inside a name as ~1")
    return parse_pointer(text)


def _read_pointers(pointers: FileValue) -> tuple[Pointer, ...]:
    if pointers.value and isinstance(pointers.value, dict):
        return tuple(_read_pointer(pointers[name]) for name in pointers.value)
    return tuple(map(_read_pointer, pointers.one_or_more()))


def _read_true(flag: FileValue) -> bool:
    if flag.value is not True:
        raise flag.error(f"write `{flag.key}: true`, or leave it out")
    return True


def whole_number(most: int) -> KeyType:
    def read(number: FileValue) -> int:
        if type(number.value) is not int or not 0 <= number.value <= most:
            raise number.error(f"`{number.key}` is a whole number from 0 to {most}, not {number}")
        return number.value

    return KeyType(read, {"type": "integer", "minimum": 0, "maximum": most})


def two_of(item: KeyType, meaning: str) -> KeyType:
    def read(pair: FileValue) -> tuple[Any, Any]:
        if not (isinstance(pair.value, list) and len(pair.value) == 2 and pair.value[0] != pair.value[1]):
            raise pair.error(f"`{pair.key}` is a list of two, {meaning}, not {pair}")
        first, second = (item.read(replace(pair, value=each)) for each in pair.value)
        return first, second

    return KeyType(read, {"type": "array", "items": item.schema, "minItems": 2, "maxItems": 2, "uniqueItems": True})


def one_of(choices: type[StrEnum]) -> KeyType:
    def read(word: FileValue) -> StrEnum:
        if word.value not in list(choices):
            hint = did_you_mean(word.value, choices) if isinstance(word.value, str) else ""
            raise word.error(f"`{word.key}` is one of {', '.join(choices)}, not {word}{hint}")
        return choices(word.value)

    return KeyType(read, {"enum": [choice.value for choice in choices]})


ANY_TEXT = KeyType(_read_any_text, {"type": "string"})
SOME_TEXT = KeyType(_read_text, {"type": "string", "minLength": 1})
UNIT = KeyType(_read_unit, {"anyOf": [SOME_TEXT.schema, {"const": 1}]})
NUMBER = KeyType(_read_number, {"type": ["number", "string"], "pattern": f"^ *{_NUMBER_FORM} *$"})
CONSTANT = KeyType(_read_constant, {})
POINTER = KeyType(_read_pointer, {"type": "string", "pattern": f"^{_POINTER_FORM}$"})
POINTERS = KeyType(
    _read_pointers,
    {
        "anyOf": [
            POINTER.schema,
            {"type": "array", "minItems": 1, "items": POINTER.schema},
            {"type": "object", "minProperties": 1, "additionalProperties": POINTER.schema},
        ]
    },
)
TRUE = KeyType(_read_true, {"const": True})
