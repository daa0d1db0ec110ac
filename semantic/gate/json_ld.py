"""Reads JSON-LD content as the plain content that it stands for, remembering where each value was sent."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from semantic import limits, units
from semantic.errors import Code, SemanticError
from semantic.model import Change, Concept, Field, Json, Kind, Ontology, Problem, ValueType, Verdict
from semantic.model.ontology import namespace_of
from semantic.model.pointers import format_key
from semantic.model.wording import show

from .json_ld_context import ActiveContext

_XSD = "www.w3.org/2001/XMLSchema#"
_NUMERIC = re.compile(r"decimal|double|float|long|int|short|byte|unsigned\w+|\w*[iI]nteger|Number|Float")
_NUMERAL = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,4})?", re.ASCII)
_FLAGS = {"true": True, "1": True, "false": False, "0": False}


def may_be_json_ld(content: Json, depth: int = 0) -> bool:
    """Whether it has a key that only JSON-LD explains."""
    if isinstance(content, dict) and depth < limits.MESSAGE_DEPTH:
        keys = (key for key in content if isinstance(key, str))
        return any(key in ("@context", "@value", "@list", "@set", "@graph") or ":" in key for key in keys) or any(
            may_be_json_ld(member, depth + 1) for member in content.values()
        )
    return (
        isinstance(content, list)
        and depth < limits.MESSAGE_DEPTH
        and any(may_be_json_ld(c, depth + 1) for c in content)
    )


class JsonLdReading:
    def __init__(self, ontology: Ontology, content: dict[str, Json]) -> None:
        self._ontology = ontology
        self._sent_paths: dict[str, str] = {}
        self._changes: list[Change] = []
        self._home = ""
        self.problems: list[Problem] = []
        context = ActiveContext(ontology.contexts)
        try:
            for named in () if "@context" in content else ontology.contexts.values():
                context = context.updated(named)
        except SemanticError as error:
            self._reject("", error.code, error.detail)
        self.content = self._node(content, [], context, "", "", 0)

    def explained(self, verdict: Verdict) -> Verdict:
        """The verdict on the plain content, with the paths of what was sent."""
        if verdict.problems:
            return Verdict("rejected", problems=[replace(p, path=self._sent(p.path)) for p in verdict.problems])
        changes = [replace(change, path=self._sent(change.path)) for change in verdict.changes]
        return Verdict("translated", verdict.content, [Change("", "read as JSON-LD"), *self._changes, *changes])

    def _sent(self, path: str) -> str:
        known = path
        while known and known not in self._sent_paths:
            known = known.rpartition("/")[0]
        return self._sent_paths.get(known, "") + path[len(known) :]

    def _reject(self, sent: str, code: Code | str, detail: str) -> None:
        if len(self.problems) < limits.PROBLEMS and all(each.path != sent for each in self.problems):
            self.problems.append(Problem(str(code), sent, detail))

    def _node(
        self, node: dict[str, Json], expected: list[Concept], context: ActiveContext, sent: str, at: str, depth: int
    ) -> Json:
        try:
            context = context.updated(node["@context"]) if "@context" in node else context
            tags = [value for key, value in node.items() if context.keyword(key) == "@type"]
            for name in tags[0] if tags and isinstance(tags[0], list) else tags:
                context = context.scoped(name) if isinstance(name, str) else context
        except SemanticError as error:
            return self._reject(f"{sent}/@context", error.code, error.detail)
        members = {key: value for key, value in node.items() if key != "@context"}
        graph = next((value for key, value in members.items() if context.keyword(key) == "@graph"), None)
        if not depth and len(members) == 1 and isinstance(graph, list) and [*map(type, graph)] == [dict]:
            return self._node(graph[0], [], context, f"{format_key(next(iter(members)))}/0", at, depth + 1)
        self._sent_paths[at] = sent
        out: dict[str, Json] = {}
        tag = self._tag_key(members, context)
        if tag is not None:
            concept = self._concept(members.pop(tag), context, sent + format_key(tag) if at else "/type")
            if concept is None:
                return None
            expected, out["@type" if at else concept.type_key] = [concept], self._name_of(concept)
            self._home = self._home or namespace_of(concept.iri)
        elif not at:
            return members  # The gate says that the concept is missing.
        for key, value in members.items():
            place = sent + format_key(str(key))
            try:
                name, field = self._name_of_key(key, expected, context)
                if name in out:
                    raise SemanticError(Code.WRONG_TYPE, f"{name} is given twice, under different names; send it once")
                inner = at + format_key(str(name))
                self._sent_paths[inner] = place
                if field:
                    out[name] = self._value(value, field.value, key, context.scoped(key), place, inner, depth + 1)
                else:
                    out[name] = context.reference(value) if name == "@id" and isinstance(value, str) else value
            except SemanticError as error:
                self._reject(place, error.code, error.detail)
        return out

    def _name_of_key(self, key: Json, expected: list[Concept], context: ActiveContext) -> tuple[str, Field | None]:
        if keyword := context.keyword(key):
            if keyword != "@id":
                raise SemanticError(Code.UNKNOWN_FIELD, f"{keyword} is not read; send one object with its own fields")
            return keyword, None
        if field := self._field(key, expected, context):
            return field.name, field
        iri = context.expanded(key) if isinstance(key, str) else None
        is_flat_quantity = key in ("value", "unit") and not context.defines(key) and all(c.quantity for c in expected)
        if iri and expected and not is_flat_quantity:
            raise SemanticError(Code.UNKNOWN_FIELD, f"{expected[0].name} has no field {show(iri)}")
        return key, None

    def _value(
        self, value: Json, declared: ValueType, key: str, context: ActiveContext, sent: str, at: str, depth: int
    ) -> Json:
        if depth > limits.MESSAGE_DEPTH:
            raise SemanticError(
                Code.OUT_OF_RANGE, f"the content is nested more than {limits.MESSAGE_DEPTH} levels deep"
            )
        if isinstance(value, list):
            # Expanded JSON-LD writes every value as a list.
            if len(value) == 1 and declared.kind is not Kind.LIST:
                self._sent_paths[at] = f"{sent}/0"
                return self._value(value[0], declared, key, context, f"{sent}/0", at, depth + 1)
            return [
                self._value(item, declared, key, context, f"{sent}/{index}", f"{at}/{index}", depth + 1)
                for index, item in enumerate(value)
            ]
        if not isinstance(value, dict):
            coerced = context.type_of(key)
            if isinstance(value, str) and coerced in ("@id", "@vocab"):
                return context.reference(value, by_vocabulary=coerced == "@vocab")
            if isinstance(value, str) and coerced is None and _holds_individuals(declared):
                return context.reference(value)
            return _typed(value, coerced) if coerced and not coerced.startswith("@") else value
        words = {context.keyword(each) or each: each for each in value}
        if "@value" in words:
            return self._literal({word: value[each] for word, each in words.items()}, context, sent)
        if words.keys() in ({"@list"}, {"@set"}):
            [each] = value
            self._sent_paths[at] = sent = sent + format_key(each)
            return self._value(value[each], declared, key, context, sent, at, depth + 1)
        return self._node(value, list(self._concepts_in(declared)), context, sent, at, depth)

    def _literal(self, parts: dict[str, Json], context: ActiveContext, sent: str) -> Json:
        value, datatype = parts["@value"], parts.get("@type")
        is_sound = parts.keys() <= {"@value", "@type", "@language"} and isinstance(datatype, str | None)
        if not is_sound or (isinstance(value, dict | list) and datatype != "@json"):
            raise SemanticError(
                Code.WRONG_TYPE, "an @value is one string, number or boolean, with an @type or an @language"
            )
        if "@language" in parts:
            self._changes.append(Change(f"{sent}/@language", "left out: the receiver gets plain text"))
        return _typed(value, context.expanded(datatype) or datatype) if datatype and datatype != "@json" else value

    def _tag_key(self, members: dict[str, Json], context: ActiveContext) -> str | None:
        found = next((key for key in members if context.keyword(key) == "@type"), None)
        is_plain = found is None and not self._home and "type" in members and not context.defines("type")
        return "type" if is_plain else found

    def _concept(self, names: Json, context: ActiveContext, sent: str) -> Concept | None:
        """Of several types, the one that is a kind of all the others."""
        ontology, concepts = self._ontology, []
        for name in names if isinstance(names, list) else [names]:
            iri = context.expanded(name) if isinstance(name, str) else None
            found = [ontology.concepts[each] for each in _spellings(iri or "") if each in ontology.concepts][:1]
            if not found and isinstance(name, str):
                found = [each for each in ontology.named(name) if self._may_mean(name, each.iri, context)]
            if len(found) != 1:
                self._reject(sent, Code.UNKNOWN_CONCEPT, f"{ontology.name} has no one concept {show(iri or name)}")
                return None
            concepts += found
        narrowest = next((one for one in concepts if all(ontology.is_a(one.iri, c.iri) for c in concepts)), None)
        if narrowest is None:
            self._reject(sent, Code.UNKNOWN_CONCEPT, "@type must name one concept, or one and its ancestors")
        return narrowest

    def _name_of(self, concept: Concept) -> str:
        return concept.name if self._ontology.named(concept.name) == [concept] else concept.iri

    def _field(self, key: Json, expected: list[Concept], context: ActiveContext) -> Field | None:
        fields = [field for concept in expected for field in concept.fields]
        iris = _spellings(context.expanded(key) or "") if isinstance(key, str) else ()
        named = (each for each in fields if each.name == key and self._may_mean(key, each.iri, context))
        return next((each for each in fields if each.iri in iris), None) or next(named, None)

    def _may_mean(self, name: str, iri: str, context: ActiveContext) -> bool:
        """A name on the wire works too, unless the context gives it to another vocabulary."""
        homes = (*_spellings(namespace_of(iri)), self._home)
        return not context.defines(name) and (context.vocabulary is None or context.vocabulary in homes)

    def _concepts_in(self, value: ValueType) -> Iterator[Concept]:
        for option in (value.element, *value.element.options):
            if concept := self._ontology.concepts.get(option.element.concept or ""):
                yield concept


def _spellings(iri: str) -> tuple[str, ...]:
    """schema.org answers to both schemes."""
    rest = iri.partition("://")[2]
    return (f"https://{rest}", f"http://{rest}") if rest.startswith("schema.org/") else (iri,)


def _holds_individuals(declared: ValueType) -> bool:
    element = declared.element
    return element.kind is Kind.OBJECT or any(each.iri for each in element.choices or ())


def _typed(value: Json, datatype: str) -> Json:
    """A literal as plain JSON."""
    name = datatype.removeprefix(namespace_of(datatype))
    is_standard = _XSD in datatype or "schema.org/" in datatype or datatype.startswith("xsd:")
    is_unit = units.is_unit_iri(datatype)
    if isinstance(value, str) and (is_unit or (is_standard and _NUMERIC.fullmatch(name))):
        if not _NUMERAL.fullmatch(value.strip()):
            raise SemanticError(Code.WRONG_TYPE, f"{show(value)} is not a valid {name}")
        value = Decimal(value)
    if is_unit:
        return {"value": value, "unit": datatype}
    if is_standard and name.lower() == "boolean" and isinstance(value, str):
        return _FLAGS.get(value, value)
    if units.is_quantity_datatype(datatype) and isinstance(value, str):
        digits, _, code = value.partition(" ")
        if _NUMERAL.fullmatch(digits) and code:
            return {"value": Decimal(digits), "unit": f"ucum:{code}"}
    elif not (is_standard or "www.w3.org/1999/02/22-rdf-syntax-ns#" in datatype):
        raise SemanticError(Code.WRONG_TYPE, f"the datatype {show(datatype)} is unknown; send the value without it")
    return value
