"""The unit of a schema's numbers: declared, or guessed from its words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from semantic.errors import Code
from semantic.model import Fault, Field, FieldUnit, Kind, UnitBasis, ValueType
from semantic.model.operation_rows import types_within
from semantic.units import guess_unit, unit_or_none
from semantic.units.guessing.bases import encoding_remark
from semantic.units.guessing.labels import is_label_of, labelled_by

from .flattening import Flattener, Parts
from .nodes import CHOOSING, CONDITIONAL, SchemaNode, type_names

UNIT_KEY = re.compile(
    r"(?:x[-_]|schema:|qudt:)?(?:has|(?:measurement|engineering)[-_]?)?"
    r"(?:units?(?:[-_]?of[-_]?measure(?:ment)?)?|uom)(?:[-_]?(?:(?P<code>code)|text|symbol))?",
    re.IGNORECASE,
)
_CURRENCY_KEYS = ("x-currency", "currency")
_FACTOR_KEY = re.compile(
    r"x-(?:scale|scaling|factor|multiplier|divisor)|(?:x-)?scal(?:e|ing)[-_]?factor", re.IGNORECASE
)
_OFFSET_KEYS = ("x-offset", "add_offset")
_DEFINITIONS = ("$defs", "definitions", "schemas")
_HOLDING = frozenset({*CHOOSING, "additionalProperties", "items", "prefixItems"})
_STORAGE_FORMAT = re.compile(r"u?int[0-9]*|float|double|decimal|enum|")


def unit_of(
    name: str, value: ValueType, schemas: Sequence[SchemaNode], chooser: str | None, flattener: Flattener
) -> FieldUnit | Fault | None:
    """`chooser` is a field beside this one with which the sender may choose another unit."""
    kinds = set(_kinds(value))
    if kinds.isdisjoint((Kind.INTEGER, Kind.NUMBER, Kind.TEXT, Kind.ANY)):
        maps = [node for node in schemas if isinstance(node.get("additionalProperties"), dict)]
        for node in (*schemas, *flattener.flatten(node["additionalProperties"] for node in maps).nodes):
            for key, _ in _declarations(node):
                node.skip(key, "units are converted only in fields that hold numbers, or lists or maps of them")
        return None
    has_places = (value.item or value.options) and any(each.places for each in types_within(value))
    nodes = _with_items_and_options(schemas, flattener, with_positions=not has_places)
    declared = list(dict.fromkeys(text for node in nodes for _, text in _declarations(node)))
    if len(declared) > 1:
        return Fault(Code.AMBIGUOUS_UNIT, f"the schema gives {name} the units {' and '.join(declared)}; state one")
    if declared:
        return FieldUnit(declared[0])
    if kinds.isdisjoint((Kind.INTEGER, Kind.NUMBER)):
        return None
    if any(UNIT_KEY.fullmatch(key) and node.get(key) for node in nodes for key in _keys(node)):
        return Fault(Code.UNKNOWN_UNIT, f"the schema gives {name} a unit that is not text; state its unit")
    descriptions = dict.fromkeys(node.text(key) for node in nodes for key in ("description", "title"))
    return _guess(name, ".\n".join(filter(None, descriptions)), chooser)


def unit_at_place(value: ValueType, schemas: Sequence[SchemaNode], flattener: Flattener) -> FieldUnit | None:
    """For one position of a tuple or one pattern of a map, where a mere hint leaves the field's own unit."""
    title = next(filter(None, (node.text("title") for node in schemas)), "")
    unit = unit_of(title, value, schemas, None, flattener)
    if isinstance(unit, Fault):
        return FieldUnit("more than one")
    return unit if unit and unit.basis is not UnitBasis.HINTED else None


def declares_unit(schema: SchemaNode, flattener: Flattener) -> bool:
    return any(
        True
        for node in _with_items_and_options(flattener.flatten([schema]).nodes, flattener)
        for _ in _declarations(node)
    )


def conditional_members(parts: Parts, flattener: Flattener) -> dict[str, list[SchemaNode]]:
    """The schemas that an object's properties have only under a condition, such as in a `then`."""
    members: dict[str, list[SchemaNode]] = defaultdict(list)
    seen, nodes = set(parts.nodes), list(parts.nodes)
    while nodes:
        branches = (
            branch
            for node in nodes
            if not CONDITIONAL.isdisjoint(node.keywords)
            for branch in (node["then"], node["else"], *node["dependencies"], *node["dependentSchemas"])
            if isinstance(branch.value, dict)
        )
        nodes = [node for node in flattener.flatten(branches).nodes if node not in seen]
        seen.update(nodes)
        for member in (member for node in nodes for member in node["properties"]):
            members[member.key].append(member)
    return members


def with_conditional_unit(own: Field, schemas: Sequence[SchemaNode], flattener: Flattener) -> Field:
    """Only the validator reads these schemas, and it converts nothing. So another unit in one is a fault."""
    for schema in schemas:
        unit = unit_of("", own.value, flattener.flatten([schema]).nodes, None, flattener)
        is_other = isinstance(unit, FieldUnit) and unit.basis is not UnitBasis.HINTED and not _is_same(unit, own.unit)
        if is_other or isinstance(unit, Fault):
            detail = (
                f"the unit of {own.name} depends on a condition; give it rules with `when` and from_unit or to_unit"
            )
            return replace(own, unit=None, fault=Fault(Code.AMBIGUOUS_UNIT, detail))
        if InnerUnits(flattener).first_below([schema]):
            detail = f"a unit inside {own.name} depends on a condition; correct the schema to state it outside that"
            return replace(own, fault=Fault(Code.AMBIGUOUS_UNIT, detail))
    return own


def _is_same(unit: FieldUnit, other: FieldUnit | None) -> bool:
    return other is not None and (unit_or_none(unit.text) or unit.text) == (unit_or_none(other.text) or other.text)


class InnerUnits:
    """Finds a property with a unit at any depth below a value, which matters where the gate does not look inside."""

    def __init__(self, flattener: Flattener) -> None:
        self._flattener = flattener
        self._without: set[SchemaNode] = set()
        self._found: dict[tuple[SchemaNode, ...], SchemaNode | None] = {}

    def first_below(self, schemas: Sequence[SchemaNode]) -> SchemaNode | None:
        if (key := tuple(schemas)) not in self._found:
            self._found[key] = self._search(schemas)
        return self._found[key]

    def _search(self, schemas: Sequence[SchemaNode]) -> SchemaNode | None:
        seen, waiting = set(schemas), list(schemas)
        while waiting:
            for node in _with_items_and_options(self._flattener.flatten([waiting.pop()]).nodes, self._flattener):
                members = [
                    each for key in ("properties", "patternProperties") if key in node.keywords for each in node[key]
                ]
                for member in (each for each in members if each not in seen and each not in self._without):
                    if self._has_unit(member):
                        return member
                    seen.add(member)
                    waiting.append(member)
        self._without |= seen.difference(schemas)
        return None

    def _has_unit(self, member: SchemaNode) -> bool:
        nodes = _with_items_and_options(self._flattener.flatten([member]).nodes, self._flattener)
        if any(True for node in nodes for _ in _declarations(node)):
            return True
        if all({"number", "integer"}.isdisjoint(type_names(node.keywords.get("type", []))) for node in nodes):
            return False
        guess = guess_unit(member.key, ".\n".join(node.text("description") for node in nodes))
        return bool(guess and guess.sure)


def remarks_on(value: ValueType, schemas: Sequence[SchemaNode], flattener: Flattener) -> str:
    """What is said of a field's numbers and texts, other than its own title and description."""
    has_numbers = not {Kind.INTEGER, Kind.NUMBER}.isdisjoint(_kinds(value))
    if not has_numbers and ((len(schemas) == 1 and _is_leaf(schemas[0])) or not _may_hold_text(value)):
        return ""
    nodes = _with_items_and_options(schemas, flattener)
    maps = (node["patternProperties"] for node in nodes if "patternProperties" in node and not node.get("properties"))
    if patterned := [each for patterns in maps for each in patterns]:
        nodes += _with_items_and_options(flattener.flatten(patterned).nodes, flattener)
    own = [next(filter(None, (node.text(key) for node in schemas)), "") for key in ("description", "title")]
    telling = nodes if has_numbers else filter(_may_describe_text, nodes)
    said = [node.text(key) for node in telling for key in ("description", "title")]
    said += _notes_on_numbers(nodes) if has_numbers else ()
    return ". ".join(dict.fromkeys(text for text in said if text and text not in own))


def remarks_on_other_keys(value: ValueType, schemas: Sequence[SchemaNode], flattener: Flattener) -> str:
    """All that is said of an object's undeclared keys, since they have no field to describe them."""
    nodes = flattener.flatten(schemas).nodes
    said = [node.text(key) for node in filter(_may_describe_text, nodes) for key in ("description", "title")]
    return ". ".join(dict.fromkeys(filter(None, (*said, remarks_on(value, nodes, flattener)))))


def _is_leaf(node: SchemaNode) -> bool:
    return _HOLDING.isdisjoint(node.keywords) and "patternProperties" not in node.keywords


def _may_hold_text(value: ValueType) -> bool:
    return any(each.kind in (Kind.TEXT, Kind.ANY, Kind.OBJECT) and not each.concept for each in types_within(value))


def _may_describe_text(node: SchemaNode) -> bool:
    """An object's words are about its own fields, and a constant's are its label."""
    listed = node.get("enum")
    return not (node.get("properties") or "const" in node or (isinstance(listed, list) and len(listed) == 1))


def _notes_on_numbers(nodes: Sequence[SchemaNode]) -> tuple[str, ...]:
    formats = [node.text("format") for node in nodes if not _STORAGE_FORMAT.fullmatch(node.text("format") or "")]
    currencies = [f"In {node.text(key)}" for node in nodes for key in _CURRENCY_KEYS if node.text(key)]
    encodings = [each for node in nodes for each in _encodings(node)]
    # A definition may be called `Kilograms` or `DurationMs`.
    named = (guess_unit(node.key, "") for node in nodes if node.parent and node.parent.key in _DEFINITIONS)
    return *formats, *currencies, *encodings, *(f"Unit: {guess.text}" for guess in named if guess)


def _encodings(node: SchemaNode) -> Iterator[str]:
    for key in _keys(node):
        # Beside a precision, a scale counts decimal places, as in SQL.
        is_factor = _FACTOR_KEY.fullmatch(key) and node.get("x-precision") is None
        if (is_factor or key in _OFFSET_KEYS) and str(node.get(key)) not in (
            ("1", "1.0") if is_factor else ("0", "0.0")
        ):
            yield encoding_remark(key, node.get(key))


def unit_choosers(names: Sequence[str]) -> dict[str, str]:
    """For each field that has one, the sibling that may choose its unit, such as `unit` or `speed_unit`."""
    subjects = {name: subject for name in names if (subject := labelled_by(name, "")) is not None}
    found = (
        (name, label)
        for label, subject in subjects.items()
        for name in names
        if not subject or is_label_of(subject, name)
    )
    return dict(found)


def _guess(name: str, description: str, chooser: str | None) -> FieldUnit | None:
    guess = guess_unit(name, description)
    if guess is None:
        return None
    if guess.sure and chooser and not ((by_name := guess_unit(name, "")) and by_name.sure):
        return FieldUnit(guess.text, UnitBasis.HINTED, f"{guess.clue}, though {chooser} may choose another")
    return FieldUnit(guess.text, UnitBasis.INFERRED if guess.sure else UnitBasis.HINTED, guess.clue)


def _keys(node: SchemaNode) -> Iterable[str]:
    return node.value if isinstance(node.value, dict) else ()


def _declarations(node: SchemaNode) -> Iterator[tuple[str, str]]:
    for key in _keys(node):
        spelling = UNIT_KEY.fullmatch(key)
        if not spelling:
            continue
        unit = node.get(key)
        # YAML reads the plain number's unit, 1, as a number.
        text = str(unit).strip() if type(unit) in (str, int) else ""
        if text:
            yield key, f"unece:{text}" if spelling["code"] and ":" not in text else text
        elif unit not in (None, ""):
            node.skip(key, "a unit must be text")


def _kinds(value: ValueType) -> Iterator[Kind]:
    element = value.element
    yield element.kind
    for inner in (*element.options, *filter(None, [element.item])):
        yield from _kinds(inner)


def _with_items_and_options(
    schemas: Sequence[SchemaNode], flattener: Flattener, *, with_positions: bool = True
) -> list[SchemaNode]:
    if all(_HOLDING.isdisjoint(node.keywords) for node in schemas):
        return list(schemas)
    found: dict[SchemaNode, None] = {}
    while schemas := [node for node in schemas if node not in found]:
        found |= dict.fromkeys(schemas)
        whole = [
            node for node in schemas if with_positions or not ("prefixItems" in node or "patternProperties" in node)
        ]
        inner = [node["items"] for node in whole if isinstance(node.get("items"), dict)]
        maps = (node for node in whole if not node.get("properties"))
        inner += (node["additionalProperties"] for node in maps if isinstance(node.get("additionalProperties"), dict))
        for keyword in (*CHOOSING, "prefixItems", "items") if with_positions else CHOOSING:
            inner += (each for node in schemas if isinstance(node.get(keyword), list) for each in node[keyword])
        schemas = flattener.flatten(inner).nodes if inner else ()
    return list(found)
