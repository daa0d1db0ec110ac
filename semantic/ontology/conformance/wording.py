"""Constraints in words, so that a sender can fix its message."""

from semantic.model import Kind, Ontology, ValueType
from semantic.model.shapes import Component, Constraint, Path, PathForm
from semantic.model.wording import describe_type, listing

from ..rdf.namespaces import local_name

_DEPTH = 3
_LONGEST = 400
_PATHS = {
    PathForm.INVERSE: "what has it as {}",
    PathForm.ZERO_OR_MORE: "({})*",
    PathForm.ONE_OR_MORE: "({})+",
    PathForm.ZERO_OR_ONE: "({})?",
}
_PAIRS = {
    Component.EQUALS: "the same as",
    Component.DISJOINT: "different from",
    Component.LESS_THAN: "less than",
    Component.LESS_THAN_OR_EQUALS: "no more than",
}
_NODE_KINDS = {
    "IRI": "an IRI or an object with an @id",
    "BlankNode": "an object without an @id",
    "Literal": "a plain value",
}


def describe_constraint(ontology: Ontology, constraint: Constraint, depth: int = 0) -> str:
    demand = _demand(ontology, constraint, depth)
    text = f"{_path(ontology, constraint.path)}: {demand}" if constraint.path else demand
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


def _demand(ontology: Ontology, constraint: Constraint, depth: int) -> str:
    component = constraint.component
    shapes = [_shape(ontology, name, depth + 1) for name in constraint.shapes[:6]]
    names = listing(_name(ontology, iri) for iri in constraint.terms)
    if component is Component.COUNT:
        kind = _value(ontology, constraint.value) if constraint.value else " and not ".join(shapes)
        return _count(constraint.least, constraint.most) + (f" that can be {kind}" if kind else "")
    if constraint.value:
        return _value(ontology, constraint.value)
    if component in _PAIRS:
        return f"{_PAIRS[component]} {names}"
    return {
        Component.NODE_KIND: ", or ".join(_NODE_KINDS.get(each, each) for each in names.split("Or")),
        Component.NOT: f"not {''.join(shapes)}",
        Component.OR: " or ".join(shapes) or "what no object can satisfy (owl:Nothing)",
        Component.XONE: f"exactly one of {', '.join(shapes)}",
        Component.CLOSED: f"no fields but {names}" if names else "no fields",
        Component.UNREAD: "something that can't be checked",
    }.get(component, " and ".join(shapes))


def _shape(ontology: Ontology, name: str, depth: int) -> str:
    if depth > _DEPTH:
        return "(…)"
    parts = [describe_constraint(ontology, each, depth) for each in ontology.shapes.get(name, ())[:6]]
    text = "; ".join(parts) or "anything"
    return text if len(parts) == 1 and text.startswith("(") and text.endswith(")") else f"({text})"


def _count(least: int, most: int | None) -> str:
    if most is None or least == most:
        return f"{'at least' if most is None else 'exactly'} {least} value{'s' * (least != 1)}"
    return f"{f'{least} to' if least else 'at most'} {most} value{'s' * (most != 1)}"


def _value(ontology: Ontology, value: ValueType) -> str:
    if value.kind is Kind.UNION:
        return " or ".join(_value(ontology, option) for option in value.options)
    return f"of the type {_name(ontology, value.concept)}" if value.concept else describe_type(value)


def _path(ontology: Ontology, path: Path) -> str:
    parts = [_path(ontology, part) for part in path.parts]
    if path.form in _PATHS:
        return _PATHS[path.form].format(*parts)
    return _name(ontology, path.iri) if path.iri else ("/" if path.form is PathForm.SEQUENCE else " | ").join(parts)


def _name(ontology: Ontology, iri: str) -> str:
    term = ontology.properties.get(iri) or ontology.concepts.get(iri)
    return term.name if term else local_name(iri)
