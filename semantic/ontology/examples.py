"""Example content for a concept, to show people what a message looks like."""

import json
import math
import re
import string
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import count, islice
from typing import TYPE_CHECKING
from urllib.parse import quote

from semantic import limits, units
from semantic.errors import Code, SemanticError
from semantic.model import (
    ANY,
    Choice,
    Concept,
    Direction,
    Field,
    Json,
    Kind,
    Ontology,
    Pattern,
    SchemaAssertion,
    Tag,
    ValueType,
)
from semantic.model.text_formats import FORMATS, write_moment
from semantic.model.transcoding import Encoded
from semantic.model.uses import fields_in_use

from .conformance.check import ShapeCheck
from .example_quantities import example_quantity_text, example_unit_keys
from .example_search import ExampleSearch
from .narrowing import amount, choice_key, step_of, within

if TYPE_CHECKING:
    from semantic.model.validator import Validator

_OPTIONAL_FIELDS = 12
_OPTIONAL_DEPTH = 2
_VALUES = 2000
_TRIES = 40


def example_content(ontology: Ontology, concept: Concept) -> dict[str, Json]:
    """Content with the concept's required fields and its first optional ones.

    It is valid unless no value is found for a required field, which is then null, or none that satisfies the concept's
    assertions and shapes.
    """
    members = _ExampleBuilder(ontology, concept.direction).members(concept, ())[0]
    if ontology.has_encodings:
        members = Encoded(ontology, concept, members).content
    return {"type" if concept.names_itself else concept.type_key: ontology.name_in_messages(concept), **members}


class _ExampleBuilder:
    def __init__(self, ontology: Ontology, direction: Direction | None) -> None:
        self._ontology, self._direction = ontology, direction
        self._room = _VALUES
        self._search = ExampleSearch(ontology, _candidates, _fits)
        self._holder: Field | None = None
        """The field whose value is being made."""
        self._validators: dict[SchemaAssertion, Validator] = {}

    def members(
        self, concept: Concept, inside: tuple[str, ...], tag: Tag | None = None
    ) -> tuple[dict[str, Json], bool]:
        """An object, and whether it is valid."""
        if tag or self._direction:
            concept = replace(concept, fields=fields_in_use(concept, tag, self._direction))
        if concept.quantity:
            return self._quantity(concept, inside)
        members, valid = self._full_members(concept, inside)
        fitting = (each for each in _with_fewer(members, concept) if self._satisfies(concept.assertions, each))
        found = next(fitting, None)
        return (members, False) if found is None else (found, valid)

    def _satisfies(self, assertions: tuple[SchemaAssertion, ...], value: Json) -> bool:
        for assertion in () if value is None else assertions:
            from semantic.model.validator import Validator  # Slow to import.

            if assertion not in self._validators:
                self._validators[assertion] = Validator(assertion, self._ontology.subschemas)
            try:
                if self._validators[assertion].violations(value, Code.UNKNOWN_FIELD):
                    return False
            except SemanticError:
                return False
        return True

    def _full_members(self, concept: Concept, inside: tuple[str, ...]) -> tuple[dict[str, Json], bool]:
        members, valid = {}, True
        optional = _OPTIONAL_FIELDS if len(inside) < _OPTIONAL_DEPTH and concept.iri not in inside else 0
        for field in concept.fields:
            if field.required or (optional and not self._is_blocked(field) and self._room > _VALUES // 2):
                found = list(islice(self._for_field(field, (*inside, concept.iri)), 1))
                if found or field.required:
                    members[field.name] = found[0] if found else None
                    optional -= not field.required
                    valid = valid and bool(found)
        check = self._ontology.has_shapes and ShapeCheck(self._ontology, concept, is_message=not inside)
        if valid and check:
            within = (*inside, concept.iri)
            return self._search.repaired(check, members, lambda field: self._for_field(field, within))
        return members, valid

    def _is_blocked(self, field: Field) -> bool:
        held = self._ontology.concepts.get(field.value.element.concept or "")
        constraints = (*field.value.element.unenforceable, *(held.unenforceable if held else ()))
        return bool(field.fault) or any(not each.waived for each in constraints)

    def _quantity(self, concept: Concept, inside: tuple[str, ...]) -> tuple[dict[str, Json], bool]:
        node = concept.quantity
        assert node
        numbers = self._values(node.number, inside) if node.number.is_numeric else iter(["1"])
        members = {node.number_keys[0]: next(numbers, None), **example_unit_keys(concept, self._holder)}
        for field in (each for each in concept.fields if each.required and each.name not in members):
            members[field.name] = next(self._for_field(field, (*inside, concept.iri)), None)
        return members, None not in members.values()

    def _for_field(self, field: Field, inside: tuple[str, ...]) -> Iterator[Json]:
        self._holder = field
        if text := example_quantity_text(field):
            yield text
        default = json.loads(field.default or "null")
        default = (default or None) if field.encoding else default  # Protobuf gives every field a zero.
        if isinstance(default, str | int | float) and _fits(field.value, default) and not field.value.assertions:
            yield default
        yield from self._values(field.value, inside)

    def _values(self, value: ValueType, inside: tuple[str, ...]) -> Iterator[Json]:
        """Distinct valid values, the most illustrative first."""
        self._room -= 1
        if value.assertions:
            concept = self._ontology.concepts.get(value.concept or "")
            for found in islice(self._values(value.compiled, inside), _TRIES):
                forms = _with_fewer(found, concept) if concept and found else [found]
                yield from islice((each for each in forms if self._satisfies(value.assertions, each)), 1)
            return
        if value.kind is Kind.UNION:
            yield from self._of_union(value, inside)
        elif value.kind is Kind.LIST:
            yield from self._lists(value, inside)
        elif value.kind is Kind.OBJECT:
            yield from self._objects(value, inside)
        else:
            yield from (candidate for candidate in _candidates(value) if _fits(value, candidate))
        if value.nullable:
            yield None

    def _of_union(self, value: ValueType, inside: tuple[str, ...]) -> Iterator[Json]:
        # Two kinds of object may both fit, which is harder to rule out than for scalars.
        for option in sorted(value.options, key=lambda option: option.element.kind is Kind.OBJECT):
            others = [other for other in value.options if other is not option] if value.exactly_one else []
            candidates = islice(self._values(option, inside), _TRIES)
            yield from (each for each in candidates if not any(_fits(other, each) for other in others))

    def _lists(self, value: ValueType, inside: tuple[str, ...]) -> Iterator[Json]:
        if value.item and value.item.places:
            yield from self._tuples(value, value.item, inside)
            return
        size = 0 if value.max_items == 0 else max(1, value.min_items)
        if size > max(1, self._room):
            return
        self._room -= size
        items = list(islice(self._values(value.item or ANY, inside), size if value.unique else min(size, 1)))
        items *= 1 if value.unique else size
        if len(items) == size:
            yield items
        if not value.min_items and size:
            yield []

    def _tuples(self, value: ValueType, item: ValueType, inside: tuple[str, ...]) -> Iterator[Json]:
        size = min(max(len(item.places) - 1, value.min_items), _VALUES if value.max_items is None else value.max_items)
        options = (item.options[item.option_at(position) or 0] for position in range(size))
        items = [found for option in options for found in islice(self._values(option, inside), 1)]
        if len(items) == size:
            yield items

    def _objects(self, value: ValueType, inside: tuple[str, ...]) -> Iterator[Json]:
        concept = self._ontology.concepts.get(value.concept or "")
        if concept is None:
            yield {}
        elif concept.has_individuals and not concept.fields:
            yield {"@id": f"https://example.org/{quote(concept.name, safe='', errors='replace')}/1"}
        elif inside.count(concept.iri) < 2 and len(inside) < limits.MESSAGE_DEPTH // 2 and self._room > 0:
            members, valid = self.members(concept, inside, value.tag)
            if valid:
                yield members


def _with_fewer(members: dict[str, Json], concept: Concept) -> Iterator[dict[str, Json]]:
    """The object, then less one optional field, then with only its first ones, then with each one alone."""
    yield members
    required = {field.name for field in concept.fields if field.required}
    optional = [name for name in members if name not in required]
    yield from ({name: each for name, each in members.items() if name != left_out} for left_out in optional[::-1])
    for kept in (*(optional[:end] for end in reversed(range(len(optional)))), *([name] for name in optional[1:])):
        yield {name: member for name, member in members.items() if name in required or name in kept}


def _candidates(value: ValueType) -> Iterator[Json]:
    if value.choices is not None:
        yield from (choice.value for choice in value.choices if choice.value is not None)
    elif value.kind is Kind.BOOLEAN:
        yield from (True, False)
    elif value.is_numeric:
        with suppress(SemanticError):
            yield from map(units.plain, _numbers(value))
    else:
        yield from dict.fromkeys(_texts(value))


def _numbers(value: ValueType) -> Iterator[Fraction]:
    low, high = (amount(bound, value.format) if bound else None for bound in (value.minimum, value.maximum))
    step = step_of(value) or Fraction(1)
    start = Fraction(1) if low is None else max(low, Fraction(1))
    first = math.ceil((start if high is None else min(start, high)) / step)
    seen = [(first + offset) * step for offset in (*range(_TRIES), *range(-1, -_TRIES, -1))]
    yield from seen
    if low is not None and high is not None:
        yield from (middle for part in (2, 4, 8) if (middle := low + (high - low) / part) not in seen)


def _texts(value: ValueType) -> Iterator[str]:
    if value.format:
        yield FORMATS[value.format].example
        yield from _near_bounds(value)
    for pattern in value.patterns:
        with suppress(RecursionError):
            for stretch in (2, 0, 1, *range(3, 8), value.min_length - 1, value.min_length):
                yield text_for(pattern, max(stretch, 0))
    word = FORMATS[value.format].example if value.format else "text"
    for ending in ("", *map(str, islice(count(2), _TRIES))):
        text = (word + ending).ljust(min(value.min_length, limits.MESSAGE_BYTES), "x")
        yield text[-value.max_length :] if value.max_length else text if value.max_length is None else ""


def _near_bounds(value: ValueType) -> Iterator[str]:
    for bound, inward in ((value.minimum, 1), (value.maximum, -1)):
        edge = amount(bound, value.format) if bound else None
        if bound and edge is not None:
            yield str(bound.value)
            for seconds in (edge + inward * step for step in (86400, 1, 31 * 86400, 366 * 86400)):
                with suppress(OverflowError):
                    moment = write_moment(seconds)
                    yield from (moment, moment[:10], moment[11:], moment[:7], moment[:4], f"PT{int(seconds)}S")


def _fits(value: ValueType, scalar: Json) -> bool:
    if value.kind is Kind.UNION:
        fitting = sum(_fits(option, scalar) for option in value.options)
        return fitting == 1 if value.exactly_one else fitting > 0
    if isinstance(scalar, dict | list):
        return value.kind is Kind.ANY or (value.kind is Kind.LIST and isinstance(scalar, list))
    if value.choices is not None and choice_key(Choice(scalar)) not in map(choice_key, value.choices):
        return False
    if scalar is None:
        return value.nullable
    return within(value, scalar) and (not isinstance(scalar, str) or _has_form(value, scalar))


def _has_form(value: ValueType, text: str) -> bool:
    try:
        matches = all(each.matches(text, limits.PATTERN_SECONDS / _TRIES) for each in value.patterns)
    except TimeoutError:
        return False
    return matches and (not value.format or bool(FORMATS[value.format].fits(text)))


_TOKEN = re.compile(
    r"\[\^?(?:\\.|-\[(?:\\.|[^\]])*\]|[^\]])*\]|\\[pP]\{[^}]*\}|\\u[0-9A-Fa-f]{4}|\\x[0-9A-Fa-f]{2}|\\."
    r"|\(\?(?:<?[=!]|P?<\w+>|\w*:)|(?:[*+?]|\{\d+(?:,\d*)?\})\??|.",
    re.DOTALL,
)
_REPEAT = re.compile(r"(?:[*+?]|\{(\d+)(,?)(\d*)\})\??")
_LOOK_AROUNDS = ("(?=", "(?!", "(?<=", "(?<!")
_ALPHABET = f"aA1{string.printable}"
_LONGEST = 10_000


def text_for(pattern: Pattern, stretch: int) -> str:
    """Takes the first of any alternatives, and repeats each part `stretch` more times than it must, where it may."""
    return _sequence(deque(_TOKEN.findall(pattern.text)), pattern, stretch)


def _sequence(tokens: deque[str], pattern: Pattern, stretch: int) -> str:
    alternatives: list[list[str]] = [[]]
    while tokens and (token := tokens.popleft()) != ")":
        parts = alternatives[-1]
        if token == "|":
            alternatives.append([])
        elif token.startswith("("):
            group = _sequence(tokens, pattern, stretch)
            parts.append("" if token in _LOOK_AROUNDS else group)
        elif parts and (repeat := _REPEAT.fullmatch(token)):
            parts[-1] *= min(_times(repeat, stretch), _LONGEST // (len(parts[-1]) or 1))
        else:
            parts.append(_character(replace(pattern, text=token)))
    return "".join(alternatives[0])


def _times(repeat: re.Match[str], stretch: int) -> int:
    least, comma, most = repeat.groups()
    if least is None:
        return {"*": stretch, "+": stretch + 1, "?": 0}[repeat[0][0]]
    return min(int(least) + stretch, int(most or _LONGEST)) if comma else int(least)


def _character(atom: Pattern) -> str:
    try:
        expression = atom.compile()
    except SemanticError:
        return atom.text
    found = next((character for character in _ALPHABET + atom.text if expression.fullmatch(character)), "")
    return "" if expression.fullmatch("") else found
