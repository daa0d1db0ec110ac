"""SL and KQML expressions such as `(ocr :pages 5)` as JSON content, and back.

SL is read and written as JADE does: a list of expressions, in which a frame may be wrapped in `action` or the like.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal

from semantic._util.json_codec import read_decimal
from semantic._util.parse_errors import ParseError
from semantic.model import Concept, Json, Ontology, ValueType
from semantic.model.content import type_in, type_key_in

from .envelope import read_utc, receivers_of
from .s_expressions import FIPA, KQML, Atom, Expression, Group, Syntax, is_keyword, is_word, iso_of, slots, token_of

ARGUMENTS = "arguments"
"""The field that holds a predicate's positional arguments."""

# JADE's option for Java types adds L or F. A leading zero marks an identifier, not a number.
_NUMBER = re.compile(
    r"(?P<whole>[+-]?(?:0|[1-9]\d*))L?|(?P<decimal>[+-]?(?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][+-]?\d+)?)F?", re.ASCII
)
_BOOLEANS = {"true": True, "false": False}


class EncodeError(Exception):
    """The content has no form in this notation."""


@dataclass(frozen=True, slots=True)
class Notation:
    syntax: Syntax
    plain_lists: bool
    """KQML nests bare lists and objects. In SL a list is `(sequence ...)` and every object has a type."""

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
        if self.plain_lists:
            return self.syntax.quote(text)
        if (instant := read_utc(text)) and iso_of(token_of(instant)) == text:
            return token_of(instant)
        return self.syntax.quote(text) if text.lower() in _BOOLEANS else self.syntax.word_or_string(text)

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


def _has_slots(group: Group) -> bool:
    return bool(group.head) and len(group.items) > 1 and is_keyword(group.items[1])


def _word(word: Atom) -> Json:
    if number := _NUMBER.fullmatch(word.text):
        try:
            return int(number["whole"]) if number["whole"] else read_decimal(number["decimal"])
        except (ValueError, ArithmeticError):
            raise ParseError("this number is too long to read", word.start) from None
    return _BOOLEANS.get(word.text.lower(), iso_of(word.text) or word.text)


def _group(items: list[str]) -> str:
    return f"({' '.join(items)})"


WRAPPER = "x_sl"
"""The parameter that keeps `done`, or a query's operator and variable, beside the content."""
CONDITION = "condition"
"""The field that holds the expression after an action."""

_QUERY = re.compile(r"(?:iota|any|all) \?[\w-]+")
_ABOUT_ACTIONS = frozenset({"request", "request-when", "request-whenever", "cfp", "agree", "cancel"})


def read_sl(content: Group) -> dict[str, Json]:
    """The parameters of the envelope that hold this content."""
    # People often leave out the outer list.
    expressions = [content] if content.head and len(content.items) > 1 else content.items
    if len(expressions) == 2 and _is_true(expressions[1]):
        expressions = expressions[:1]
    if len(expressions) == 1:
        return _unwrapped(expressions[0])
    first = _unwrapped(expressions[0]) if len(expressions) == 2 else {"content": None}
    if isinstance(first["content"], dict) and CONDITION not in first["content"]:
        first["content"][CONDITION] = SL.read_nested(expressions[1])
        return first
    return {"content": [SL.read(expression) for expression in expressions]}


def _is_true(expression: Expression) -> bool:
    match expression:
        case Atom("true", False) | Group([Atom("true", False)]):
            return True
    return False


def _unwrapped(expression: Expression) -> dict[str, Json]:
    if isinstance(expression, Group) and not any(map(is_keyword, expression.items)):
        match expression.head, expression.items[1:]:
            case "action", [_, value]:
                return {"content": SL.read(value)}
            # The first argument only repeats what was asked.
            case "result" | "=", [Group(head="action" | "iota" | "any" | "all"), value]:
                return {"content": SL.read(value)}
            case "done", [Group(head="action") as action]:
                return _unwrapped(action) | {WRAPPER: "done"}
            case operator, [Atom(variable), Group() as proposition] if _QUERY.fullmatch(f"{operator} {variable}"):
                return {"content": SL.read(proposition), WRAPPER: f"{operator} {variable}"}
    return {"content": SL.read(expression)}


def write_sl(message: Mapping[str, Json], content: dict[str, Json]) -> str:
    performative, wrapper = message["performative"], wrapper_of(message)
    condition = ""
    if performative.startswith("request-when") and isinstance(content.get(CONDITION), dict):
        condition = " " + SL.write(content[CONDITION])
        content = {name: value for name, value in content.items() if name != CONDITION}
    frame = SL.write(content)
    if wrapper == "done":
        frame = f"(done (action {agent_identifier(message['sender'])} {frame}))"
    elif wrapper:
        frame = f"({wrapper} {frame})"
    elif performative in _ABOUT_ACTIONS:
        actor = message["sender"] if performative == "agree" else receivers_of(message)[0]
        frame = f"(action {agent_identifier(actor)} {frame})"
    return f"({frame}{condition})"


def wrapper_of(message: Mapping[str, Json]) -> str | None:
    wrapper = message.get(WRAPPER)
    return wrapper if isinstance(wrapper, str) and (wrapper == "done" or _QUERY.fullmatch(wrapper)) else None


def agent_identifier(name: str) -> str:
    return f"(agent-identifier :name {FIPA.word_or_string(name)})"


def with_nested_types(content: dict[str, Json], ontology: Ontology) -> dict[str, Json]:
    """Adds the `@type` that SL wants at the head of each nested object."""
    concept = _concept_named(type_in(content), ontology)
    return _typed_fields(content, concept, ontology) if concept else content


def _typed_fields(fields: dict[str, Json], concept: Concept, ontology: Ontology) -> dict[str, Json]:
    types = {field.name: field.value for field in concept.fields}
    return {name: _typed(value, types[name], ontology) if name in types else value for name, value in fields.items()}


def _typed(value: Json, declared: ValueType, ontology: Ontology) -> Json:
    if isinstance(value, list):
        return [_typed(item, declared, ontology) for item in value]
    concept = ontology.concepts.get(declared.element.concept or "")
    if not (concept and isinstance(value, dict)):
        return value
    fields = _typed_fields(value, concept, ontology)
    return {"@type": fields.pop(concept.type_key, concept.name), **fields}


def in_declared_case(content: Json, ontology: Ontology) -> Json:
    """KQML ignores case, so `(OCR :PAGES 5)` takes the ontology's spelling wherever only one name fits."""
    if not isinstance(content, dict):
        return content
    key = type_key_in(content)
    concept = _concept_in_any_case(content.get(key), ontology)
    if concept is None:
        return content
    fields = _respelled_fields({name: value for name, value in content.items() if name != key}, concept, ontology)
    return {"@type" if "type" in fields else "type": concept.name, **fields}


def _respelled_fields(fields: dict[str, Json], concept: Concept, ontology: Ontology) -> dict[str, Json]:
    types = {field.name: field.value for field in concept.fields}
    names = [_spelling(name, types) for name in fields]
    if len(set(names)) < len(names):
        return fields
    return {
        name: _respelled(value, types[name], ontology) if name in types else value
        for name, value in zip(names, fields.values(), strict=True)
    }


def _respelled(value: Json, declared: ValueType, ontology: Ontology) -> Json:
    element = declared.element
    if isinstance(value, list):
        return [_respelled(item, declared, ontology) for item in value]
    if isinstance(value, str):
        return _spelling(value, [choice.value for choice in element.choices or () if isinstance(choice.value, str)])
    expected = ontology.concepts.get(element.concept or "")
    if not (expected and isinstance(value, dict)):
        return value
    named = _concept_in_any_case(value.get("@type"), ontology)
    fields = _respelled_fields(value, named or expected, ontology)
    return fields | {"@type": named.name} if named else fields


def _concept_in_any_case(name: Json, ontology: Ontology) -> Concept | None:
    if not isinstance(name, str):
        return None
    names = (concept.name for concept in ontology.concepts.values())
    return _concept_named(name if ontology.named(name) else _spelling(name, names), ontology)


def _concept_named(name: Json, ontology: Ontology) -> Concept | None:
    found = ontology.named(name) if isinstance(name, str) else []
    return found[0] if len(found) == 1 else None


def _spelling(word: str, declared: Iterable[str]) -> str:
    folded = word.casefold()
    fitting = {name for name in declared if name.casefold() == folded}
    return fitting.pop() if len(fitting) == 1 else word
