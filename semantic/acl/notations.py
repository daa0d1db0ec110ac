"""SL and KQML expressions such as `(ocr :pages 5)` as JSON content, and back."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

from semantic._util.json_codec import read_decimal
from semantic._util.parse_errors import ParseError, shown
from semantic.model import Json
from semantic.model.content import type_key_in

from .envelope import read_utc
from .s_expressions import FIPA, KQML, Atom, Expression, Group, Syntax, is_keyword, is_word, iso_of, slots, token_of

ARGUMENTS = "arguments"
"""The field that holds a predicate's positional arguments."""
VARIABLES = "x_variables"
"""The parameter that lists the free variables in the content, such as `?x`, which are text in JSON."""

# A leading zero marks an identifier, not a number.
_NUMBER = re.compile(r"[+-]?(?:(?P<whole>0|[1-9]\d*)|(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)", re.ASCII)
_BOOLEANS = {"true": True, "false": False}


class Word(str):
    """Text that was written without quotes. What it stands for is settled once the whole content is read."""

    __slots__ = ()


class EncodeError(Exception):
    """The content has no form in this notation."""


@dataclass(frozen=True, slots=True)
class Notation:
    syntax: Syntax
    plain_lists: bool
    """KQML nests bare lists and objects. In SL a list is `(sequence ...)` and every object has a type."""
    variables: tuple[str, ...] = ()
    """Any other text that starts with `?` is written in quotes."""

    def read(self, expression: Expression) -> Json:
        """The content that a whole expression stands for."""
        if isinstance(expression, Atom) or not expression.head or expression.head.startswith(":"):
            return self.read_nested(expression)
        if expression.head in ("set", "sequence") and not _has_slots(expression):
            return self.read_nested(expression)
        name, fields = self._frame(expression)
        return {"@type" if "type" in fields else "type": name, **fields}

    def read_nested(self, expression: Expression) -> Json:
        if isinstance(expression, Atom):
            return expression.text if expression.quoted else _word(expression)
        if expression.head.startswith(":"):
            return self._fields(expression.items)
        if not _has_slots(expression):
            if expression.head in ("set", "sequence"):
                return [self.read_nested(item) for item in expression.items[1:]]
            if self.plain_lists or not expression.head:
                return [self.read_nested(item) for item in expression.items]
        name, fields = self._frame(expression)
        # Never `type`, which the nested class may have as a field.
        return {"@type": name, **fields}

    def _frame(self, group: Group) -> tuple[str, dict[str, Json]]:
        head, *rest = group.items
        assert isinstance(head, Atom)
        if not _has_slots(group):
            return head.text, {ARGUMENTS: [self.read_nested(item) for item in rest]} if rest else {}
        fields = self._fields(rest)
        if "@type" in fields:
            raise ParseError("a frame's first word is its type, so it cannot have :@type too", group.start)
        return head.text, fields

    def _fields(self, items: list[Expression]) -> dict[str, Json]:
        return {name: self.read_nested(value) for name, value in slots(items, fold_case=False).items()}

    def write(self, content: dict[str, Json]) -> str:
        key = type_key_in(content)
        if key not in content:
            raise EncodeError
        return self._written_object(content, key)

    def _written(self, value: Json) -> str:
        if isinstance(value, dict):
            return self._written_object(value, "@type")
        if isinstance(value, list):
            return _group([*([] if self.plain_lists else ["sequence"]), *map(self._written, value)])
        if isinstance(value, str):
            return self._written_text(value)
        if isinstance(value, int | float | Decimal):
            return str(value).lower()
        raise EncodeError

    def _written_text(self, text: str) -> str:
        if text in self.variables and is_word(text):
            return text
        if self.plain_lists:
            return self.syntax.quote(text)
        if (instant := read_utc(text)) and iso_of(token_of(instant)) == text:
            return token_of(instant)
        would_change = text.lower() in _BOOLEANS or text.startswith("?")
        return self.syntax.quote(text) if would_change else self.syntax.word_or_string(text)

    def _written_object(self, value: dict[str, Json], type_key: str) -> str:
        head = [value[type_key]] if type_key in value else []
        fields = {name: item for name, item in value.items() if name != type_key}
        if not (head or self.plain_lists) or not all(
            isinstance(name, str) and is_word(name) for name in (*head, *fields)
        ):
            raise EncodeError
        if head and list(fields) == [ARGUMENTS] and isinstance(fields[ARGUMENTS], list):
            return _group([*head, *map(self._written, fields[ARGUMENTS])])
        return _group([*head, *(f":{name} {self._written(item)}" for name, item in fields.items())])


SL = Notation(FIPA, plain_lists=False)
LISP = Notation(KQML, plain_lists=True)


def variables_in(content: Json, offset: int) -> list[str]:
    """Those of content whose words are not yet settled."""
    marked = [text for text in _texts_in(content) if text.startswith("?") and len(text) > 1]
    variables = dict.fromkeys(str(text) for text in marked if isinstance(text, Word))
    if twin := next((text for text in marked if text in variables and not isinstance(text, Word)), None):
        raise ParseError(f"{shown(twin)} is both a variable and a text; rename the variable", offset)
    return list(variables)


def _texts_in(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)


def for_message(notation: Notation, message: Mapping[str, Json], *bound: str) -> Notation:
    """The notation that writes this message's variables as variables."""
    listed = message.get(VARIABLES)
    return replace(notation, variables=(*bound, *(listed.split() if isinstance(listed, str) else ())))


def _has_slots(group: Group) -> bool:
    return bool(group.head) and len(group.items) > 1 and is_keyword(group.items[1])


def read_number(text: str) -> int | float | Decimal | None:
    """None for text that is no number. Raises `ValueError` or `ArithmeticError` for one that is too long."""
    number = _NUMBER.fullmatch(text)
    return number and (int(text) if number["whole"] else read_decimal(text))


def _word(word: Atom) -> Json:
    try:
        number = read_number(word.text)
    except (ValueError, ArithmeticError):
        raise ParseError("this number is too long to read", word.start) from None
    return _BOOLEANS.get(word.text.lower(), iso_of(word.text) or Word(word.text)) if number is None else number


def _group(items: list[str]) -> str:
    return f"({' '.join(items)})"
