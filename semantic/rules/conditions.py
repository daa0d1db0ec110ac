"""The conditions of `when` and `unless`, as a rules file writes them. The gate tests them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from semantic.errors import SemanticError
from semantic.model import Json, Kind, ValueType
from semantic.model.content import NUMBERS
from semantic.model.patterns import Dialect, Pattern
from semantic.model.pointers import Pointer
from semantic.model.wording import show
from semantic.units import read_quantity

from .keys import CONSTANT, POINTER, FileValue, KeyType
from .operand import Operand


class Comparison(StrEnum):
    ONE_OF = "one_of"
    ABOVE = "above"
    BELOW = "below"
    MATCHES = "matches"


class Condition(NamedTuple):
    """Holds where the pointer is present and not null or, if `compares`, has that value or passes the `comparison`."""

    pointer: Pointer
    compares: bool = False
    value: Json = None
    comparison: Comparison | None = None
    is_negated: bool = False

    @property
    def values(self) -> list[Json]:
        return self.value if self.comparison is Comparison.ONE_OF else [self.value]

    @property
    def orders(self) -> bool:
        return self.comparison in (Comparison.ABOVE, Comparison.BELOW)

    @property
    def pattern(self) -> Pattern | None:
        return Pattern(self.value, Dialect.ECMA) if self.comparison is Comparison.MATCHES else None

    def opposite(self) -> "Condition":
        return self._replace(is_negated=not self.is_negated)

    def check(self, field: Operand) -> Iterator[str]:
        """Why it could never hold, as where YAML read an unquoted code as a number."""
        declared, key = field.type.element, "unless" if self.is_negated else "when"
        if self.pattern and declared.kind not in (Kind.TEXT, Kind.ANY, Kind.UNION):
            yield f"`matches` tests text, which {field.name} is not"
        for value in (each for each in self.values if not (each is None or isinstance(each, dict | list))):
            compared = f"`{key}` compares it with {show(value)}"
            if declared.kind is Kind.TEXT and not (isinstance(value, str) or self.orders):
                yield f"{field.name} is text, and {compared}; put the value in quotes"
            elif declared.kind is Kind.BOOLEAN and not isinstance(value, bool):
                yield f"{field.name} is true or false, and {compared}"
            elif declared.is_numeric and not _is_quantity(value):
                yield f"{field.name} is a number, and {compared}"
            elif not self.pattern and (listed := _other_spelling(value, declared)):
                yield f"{field.name} lists {show(listed)}, and {compared}; spell it as it is listed"


def _other_spelling(value: Json, declared: ValueType) -> str | None:
    texts = [choice.value for choice in declared.choices or () if isinstance(choice.value, str)]
    if not isinstance(value, str) or value in texts:
        return None
    return next((text for text in texts if _letters(text) == _letters(value)), None)


def _letters(text: str) -> str:
    return re.sub("[-_ ]", "", text.casefold())


def _is_quantity(value: Json) -> bool:
    try:
        return bool(read_quantity(value)) if isinstance(value, str) else type(value) in NUMBERS
    except SemanticError:
        return False


def _read_test(test: FileValue) -> Condition:
    """One `pointer: value` of a mapping."""
    pointer, value = POINTER.read(replace(test, value=test.key)), CONSTANT.read(test)
    if not (isinstance(value, dict) and len(value) == 1 and value.keys() <= set(Comparison)):
        return Condition(pointer, True, value)
    [(word, operand)] = value.items()
    condition = Condition(pointer, True, operand, Comparison(word))
    if word == Comparison.MATCHES:
        return _with_pattern(condition, test)
    if not (_is_quantity(operand) if condition.orders else isinstance(operand, list) and operand):
        wanted = "a number, as in {above: 100}" if condition.orders else "a list, as in {one_of: [user, assistant]}"
        raise test.error(f"`{word}` takes {wanted}")
    return condition


def _with_pattern(condition: Condition, test: FileValue) -> Condition:
    if not (isinstance(condition.value, str) and condition.pattern):
        raise test.error('`matches` takes a regular expression, as in {matches: "^[0-9]+$"}')
    try:
        condition.pattern.check()
    except SemanticError as error:
        raise test.error(error.detail) from None
    return condition


def _read_item(item: FileValue) -> list[Condition]:
    if item.value and isinstance(item.value, dict):
        return [_read_test(item[text]) for text in item.value]
    return [Condition(POINTER.read(item))]


def _read_when(when: FileValue) -> tuple[Condition, ...]:
    return tuple(condition for item in when.one_or_more() for condition in _read_item(item))


def _read_unless(unless: FileValue) -> tuple[Condition, ...]:
    for item in unless.one_or_more():
        if isinstance(item.value, dict) and len(item.value) > 1:
            raise item.error("`unless` could mean both of these or either; list them, and any one stops the rule")
    return tuple(condition.opposite() for condition in _read_when(unless))


def _schema(**counts: int) -> dict[str, Json]:
    comparisons = {
        "one_of": {"description": "Holds for any of the values in this list."},
        "above": {"description": "Holds for a larger number."},
        "below": {"description": "Holds for a smaller number."},
        "matches": {"description": "Holds for text in which this regular expression is found."},
    }
    tests = {"type": "object", "propertyNames": POINTER.schema, "additionalProperties": {"properties": comparisons}}
    item = {"anyOf": [POINTER.schema, {**tests, "minProperties": 1, **counts}]}
    return {"anyOf": [item, {"type": "array", "minItems": 1, "items": item}]}


WHEN = KeyType(_read_when, _schema())
UNLESS = KeyType(_read_unless, _schema(maxProperties=1))
