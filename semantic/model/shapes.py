"""What SHACL and OWL say of an object beyond the type of each field, for a check of the finished content."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

from .values import ValueType

EVERY_CLASS = "http://www.w3.org/2002/07/owl#Thing"


class PathForm(StrEnum):
    PROPERTY = "property"
    SEQUENCE = "sequence"
    ALTERNATIVE = "alternative"
    INVERSE = "inverse"
    ZERO_OR_MORE = "zeroOrMore"
    ONE_OR_MORE = "oneOrMore"
    ZERO_OR_ONE = "zeroOrOne"
    SUBPROPERTIES = "subproperties"
    """A property and then its subproperties, whose values OWL counts as its own. SHACL has no such form."""


@dataclass(frozen=True, slots=True)
class Path:
    """A SHACL property path: one property's IRI, or a form with parts."""

    iri: str = ""
    form: PathForm = PathForm.PROPERTY
    parts: tuple[Path, ...] = ()

    @property
    def has_inverse(self) -> bool:
        return self.form is PathForm.INVERSE or any(part.has_inverse for part in self.parts)

    @property
    def first_properties(self) -> list[str]:
        """Those of the object itself with which the path may start."""
        parts = self.parts[:1] if self.form is PathForm.SEQUENCE else self.parts
        if self.form is PathForm.INVERSE:
            return []
        return [self.iri] if self.iri else [iri for part in parts for iri in part.first_properties]


class Component(StrEnum):
    """SHACL's constraint components. Those that a `ValueType` can state are one."""

    VALUE = "value"
    NODE_KIND = "nodeKind"
    COUNT = "count"
    """Counts the values that are of the constraint's type, or that fit its first shape and none of its others."""
    EQUALS = "equals"
    DISJOINT = "disjoint"
    LESS_THAN = "lessThan"
    LESS_THAN_OR_EQUALS = "lessThanOrEquals"
    NOT = "not"
    AND = "and"
    OR = "or"
    XONE = "xone"
    CLOSED = "closed"
    TARGET_NODE = "targetNode"
    """Its shapes hold for the individuals that it names."""
    UNREAD = "unread"
    """Stands for a constraint that can't be enforced. Once that is waived, it may count as met or as broken."""


PAIRS = (Component.EQUALS, Component.DISJOINT, Component.LESS_THAN, Component.LESS_THAN_OR_EQUALS)
"""Those that compare with the values of another property."""


@dataclass(frozen=True, slots=True)
class Constraint:
    component: Component
    path: Path | None = None
    """Leads to the values that it judges. Without one, it judges the object or value itself."""
    value: ValueType | None = None
    terms: tuple[str, ...] = ()
    """The IRIs of properties, individuals or a kind of node."""
    shapes: tuple[str, ...] = ()
    """By their names in the ontology's `shapes`."""
    least: int = 0
    most: int | None = None

    @property
    def is_complete(self) -> bool:
        """Whether it has the parts that its component needs."""
        if self.component in (Component.VALUE, Component.NOT):
            return bool(self.value if self.component is Component.VALUE else self.shapes)
        return bool(self.terms) or self.component not in (Component.NODE_KIND, *PAIRS)


UNSATISFIABLE = Constraint(Component.OR)
"""A choice among no options, which is what owl:Nothing demands."""

Shapes: TypeAlias = Mapping[str, tuple[Constraint, ...]]
"""By name. A class's IRI names the shape of its objects, and `holders_of` that of the objects with some field."""


def holders_of(iri: str) -> str:
    return f"holders of {iri}"


def shapes_used(constraints: Iterable[Constraint], shapes: Shapes) -> Iterator[str]:
    """The names of all that the constraints lead to."""
    names = list(dict.fromkeys(name for each in constraints for name in each.shapes))
    seen = set(names)
    for name in names:
        yield name
        for inner in (inner for each in shapes.get(name, ()) for inner in each.shapes):
            if inner not in seen:
                seen.add(inner)
                names.append(inner)
