"""Gathers the shapes that apply to a concept's objects, and checks content by them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from semantic import limits, units
from semantic._util.work_budget import charge, too_slow
from semantic.errors import Code, SemanticError
from semantic.model import Concept, Field, Json, Kind, Ontology, ValueType
from semantic.model.assertions import Violation
from semantic.model.content import NUMBERS
from semantic.model.shapes import EVERY_CLASS, Component, Constraint, Path, PathForm, holders_of, shapes_used

from ..narrowing import unit_conversion
from ..rdf.namespaces import RDF
from .content_graph import ContentGraph
from .evaluation import Breach, Evaluation
from .wording import describe_constraint

_OF_IRIS = (Component.VALUE, Component.NODE_KIND, Component.COUNT)


class ShapeCheck:
    """For one concept. It is false where the types of the fields already say all.

    A shape with an inverse path looks at what holds an object, so the check of the whole message judges by it.
    """

    def __init__(self, ontology: Ontology, concept: Concept, *, is_message: bool) -> None:
        self._ontology, self.concept, self._is_message = ontology, concept, is_message
        self._inward: dict[tuple[str, tuple[Path, ...]], list[Constraint]] = {}
        """By the class that states them and the superproperties that they restrict, which give their units."""
        self.outward: list[Constraint] = []
        fields = {own.iri: own for own in concept.fields}
        for owner, constraint in _constraints_of(ontology, concept):
            if _looks_outward(ontology, [constraint]):
                self.outward.append(constraint)
            elif not _is_implied(ontology, concept, constraint, fields):
                self._inward.setdefault((owner, _wide_paths(ontology, constraint)), []).append(constraint)
        has_objects = any(own.value.element.kind in (Kind.OBJECT, Kind.UNION) for own in concept.fields)
        self._walks = is_message and (bool(self.outward) or (has_objects and ontology.has_inverse_paths))
        self._inner: dict[str, ShapeCheck] = {}

    @property
    def constraints(self) -> list[Constraint]:
        return [*(each for several in self._inward.values() for each in several), *self.outward]

    @property
    def descriptions(self) -> list[str]:
        return list(dict.fromkeys(describe_constraint(self._ontology, each) for each in self.constraints))

    def __bool__(self) -> bool:
        return bool(self._inward) or self._walks

    def __str__(self) -> str:
        described = self.descriptions
        return f"the shapes ({'; '.join(described[:3])}{'; …' * (len(described) > 3)})" if described else "the shapes"

    def violations(self, value: Json, extra_key: Code) -> list[Violation]:
        """`extra_key` is the code for a key that may not be there. Raises where the check can't be finished."""
        members = {"@id": value} if isinstance(value, str) else value
        try:
            charge()
            found = list(islice(self._breaches(members), limits.PROBLEMS)) if isinstance(members, dict) else []
        except TimeoutError:
            raise SemanticError(Code.OUT_OF_RANGE, too_slow()) from TimeoutError()
        except RecursionError:
            raise SemanticError(Code.OUT_OF_RANGE, "has shapes that nest too deeply to check") from TimeoutError()
        return [
            Violation(
                keys,
                extra_key if code is Code.UNKNOWN_FIELD else code,
                f"breaks a shape, which demands {describe_constraint(self._ontology, constraint)}",
            )
            for keys, code, constraint in found
        ]

    def _breaches(self, members: dict[str, Json]) -> Iterator[Breach]:
        whole = ContentGraph(self._ontology, self.concept, members)
        if (named := whole.root.concepts[0]).iri != self.concept.iri:
            yield from self._check_of(named)._breaches(members)
            return
        # A reference says nothing of its individual's fields.
        is_reference = whole.root.is_reference and not self._is_message
        for (owner, paths), constraints in self._inward.items():
            converted = self._in_units_of(owner, paths, members)
            graph = whole if converted is members else ContentGraph(self._ontology, self.concept, converted)
            evaluation = Evaluation(graph)
            for constraint in constraints:
                if not is_reference or (constraint.path is None and constraint.component in _OF_IRIS):
                    yield from evaluation.breaches(constraint, graph.root)
        evaluation = Evaluation(whole)
        for term in whole.objects if self._walks else ():
            for concept in term.concepts:
                for constraint in self._check_of(concept).outward:
                    yield from evaluation.breaches(constraint, term)

    def _check_of(self, concept: Concept) -> "ShapeCheck":
        if concept.iri not in self._inner:
            self._inner[concept.iri] = ShapeCheck(self._ontology, concept, is_message=False)
        return self._inner[concept.iri]

    def _in_units_of(self, owner: str, paths: tuple[Path, ...], members: dict[str, Json]) -> dict[str, Json]:
        """An ancestor's or a superproperty's bounds keep their unit where the concept or a subproperty changes it."""
        ancestor = self._ontology.concepts.get(owner)
        if ancestor is None or (ancestor.fields is self.concept.fields and not paths):
            return members
        theirs = {own.iri: own.unit for own in ancestor.fields}
        for path in paths:
            if unit := theirs.get(path.parts[0].iri):
                theirs |= dict.fromkeys(path.first_properties, unit)
        for own in self.concept.fields:
            unit = theirs.get(own.iri)
            if own.unit and unit and unit.text != own.unit.text and own.name in members:
                conversion = unit_conversion(own.unit.text, unit.text, difference=own.unit.difference)
                if conversion is None:
                    raise SemanticError(Code.UNIT_MISMATCH, f"can't give {own.name} in the unit of {ancestor.name}")
                members = {**members, own.name: _converted(members[own.name], conversion)}
        return members


def _converted(value: Json, conversion: "units.Conversion") -> Json:
    if isinstance(value, list):
        return [_converted(item, conversion) for item in value]
    if isinstance(value, NUMBERS) and not isinstance(value, bool):
        with suppress(SemanticError):
            return units.plain(conversion.apply(units.exact(value)))
    return value


def _constraints_of(ontology: Ontology, concept: Concept) -> Iterator[tuple[str, Constraint]]:
    shapes, fields = ontology.shapes, {own.iri for own in concept.fields}
    for iri in ontology.lineage(concept.iri):
        yield from ((iri, each) for each in shapes.get(iri, ()))
        # An existential restriction is kept only as a link, since large ontologies have thousands.
        for name, other in ontology.concepts[iri].links:
            if name in fields:
                yield iri, Constraint(Component.COUNT, Path(name), ValueType(Kind.OBJECT, concept=other), least=1)
    for name in (EVERY_CLASS, *(holders_of(own.iri) for own in concept.fields)) if shapes else ():
        yield from ((concept.iri, each) for each in shapes.get(name, ()))


def _wide_paths(ontology: Ontology, constraint: Constraint) -> tuple[Path, ...]:
    inner = (each for name in shapes_used([constraint], ontology.shapes) for each in ontology.shapes.get(name, ()))
    paths = (each.path for each in (constraint, *inner) if each.path and each.path.form is PathForm.SUBPROPERTIES)
    return tuple(dict.fromkeys(paths))


def _looks_outward(ontology: Ontology, constraints: Iterable[Constraint]) -> bool:
    if not ontology.has_inverse_paths:
        return False
    inner = [each for name in shapes_used(constraints, ontology.shapes) for each in ontology.shapes.get(name, ())]
    return any(each.path and each.path.has_inverse for each in (*constraints, *inner))


def _is_implied(ontology: Ontology, concept: Concept, constraint: Constraint, fields: dict[str, Field]) -> bool:
    """Whether the concept's fields leave no way to break it."""
    if constraint.component is Component.CLOSED and constraint.path is None:
        return fields.keys() <= set(constraint.terms)
    if constraint.path is None and constraint.value and constraint.component is Component.VALUE:
        return ontology.is_kind_of(concept.iri, constraint.value.concept or "")
    if constraint.component is Component.DISJOINT and concept.other_fields is None:
        return fields.keys().isdisjoint(constraint.terms) and RDF.type not in constraint.terms
    if constraint.path and constraint.path.form is PathForm.SUBPROPERTIES and not constraint.least:
        # A restriction is in the type of its own property's field.
        used = [fields[iri] for iri in constraint.path.first_properties if iri in fields]
        is_single = len(used) == 1 and used[0].value.kind is not Kind.LIST and bool(constraint.most)
        return is_single or all(each.iri == constraint.path.parts[0].iri for each in used)
    own = fields.get(constraint.path.iri) if constraint.path else None
    if own is None or constraint.component is not Component.COUNT or constraint.value is None:
        return False
    element, wanted = own.value.element, constraint.value
    most = own.value.max_items if own.value.kind is Kind.LIST else 1
    if constraint.most is not None and (most is None or most > constraint.most):
        return False
    is_all = element == wanted or (
        not element.broader and ontology.is_kind_of(element.concept or "", wanted.concept or "")
    )
    return constraint.least == 0 or (constraint.least == 1 and own.required and is_all)
