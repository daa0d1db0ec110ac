"""Finds where a content graph breaks constraints."""

from collections.abc import Iterator
from typing import NamedTuple

from semantic.errors import Code
from semantic.model import Kind, ValueType
from semantic.model.shapes import PAIRS, Component, Constraint, Path

from .content_graph import ContentGraph, Keys, Term
from .term_tests import has_facets, has_kind, has_node_kind, is_below, literal

_ORDERS = (Component.LESS_THAN, Component.LESS_THAN_OR_EQUALS)


class Breach(NamedTuple):
    keys: Keys
    code: Code
    constraint: Constraint


class Evaluation:
    """Some things can't be known: a waived constraint, and the class of a reference. They never cause a rejection.

    So each test says how it takes them, by `hopeful`, and a negation turns that round.
    """

    def __init__(self, graph: ContentGraph) -> None:
        self._graph, self._shapes = graph, graph.ontology.shapes
        self._known: dict[tuple[str, object, bool], Breach | None] = {}

    def breaches(self, constraint: Constraint, focus: Term, hopeful: bool = True) -> Iterator[Breach]:
        graph, component = self._graph, constraint.component
        terms = graph.follow(constraint.path, [focus]) if constraint.path else [focus]
        graph.spend(1 + len(terms))
        if component is Component.COUNT:
            yield from self._of_count(constraint, focus, terms, hopeful)
        elif component in PAIRS:
            yield from self._of_pair(constraint, focus, terms)
        elif component is Component.UNREAD:
            yield from () if hopeful else [Breach(focus.keys, Code.OUT_OF_RANGE, constraint)]
        else:
            for term in terms:
                yield from self._of_term(constraint, term, hopeful)

    def _first_breach(self, shape: str, term: Term, hopeful: bool) -> Breach | None:
        key = shape, id(term) if isinstance(term.value, dict) else (term.keys, term.identity), hopeful
        if key not in self._known:
            self._known[key] = None  # A shape that leads back to itself holds, as far as that goes.
            found = (breach for each in self._shapes.get(shape, ()) for breach in self.breaches(each, term, hopeful))
            self._known[key] = next(found, None)
        return self._known[key]

    def _fits(self, shape: str, term: Term, hopeful: bool) -> bool:
        return self._first_breach(shape, term, hopeful) is None

    def _of_term(self, constraint: Constraint, term: Term, hopeful: bool) -> Iterator[Breach]:
        component, shapes, code = constraint.component, constraint.shapes, None
        if constraint.value:
            code = self._fault_of(term, constraint.value, hopeful)
        elif component is Component.NODE_KIND:
            code = None if has_node_kind(term, constraint.terms[0]) else Code.WRONG_TYPE
        elif component is Component.CLOSED:
            yield from self._of_closed(constraint, term)
        elif component is Component.NOT:
            code = Code.OUT_OF_RANGE if self._fits(shapes[0], term, not hopeful) else None
        elif component in (Component.OR, Component.XONE):
            yield from self._of_options(constraint, term, hopeful)
        elif component is Component.AND or term.iri in constraint.terms:
            yield from filter(None, (self._first_breach(shape, term, hopeful) for shape in shapes))
        if code:
            yield Breach(term.keys, code, constraint)

    def _of_options(self, constraint: Constraint, term: Term, hopeful: bool) -> Iterator[Breach]:
        found = []
        for shape in constraint.shapes:
            if (breach := self._first_breach(shape, term, hopeful)) is None:
                break
            found.append(breach)
        else:
            codes = {breach.code for breach in found}
            if codes == {Code.MISSING_FIELD}:
                yield found[0]._replace(constraint=constraint)
            else:
                yield Breach(
                    term.keys, Code.WRONG_TYPE if codes == {Code.WRONG_TYPE} else Code.OUT_OF_RANGE, constraint
                )
            return
        fitting = (self._fits(shape, term, not hopeful) for shape in constraint.shapes)
        if constraint.component is Component.XONE and sum(fitting) > 1:
            yield Breach(term.keys, Code.WRONG_TYPE, constraint)

    def _of_closed(self, constraint: Constraint, term: Term) -> Iterator[Breach]:
        allowed = {*constraint.terms, *map(self._graph.name_of, constraint.terms)}
        for name, values in self._graph.properties(term).items():
            if values and name not in allowed:
                keys = next(iter(values.values())).keys
                yield Breach(keys[:-1] if isinstance(keys[-1], int) else keys, Code.UNKNOWN_FIELD, constraint)

    def _of_count(self, constraint: Constraint, focus: Term, terms: list[Term], hopeful: bool) -> Iterator[Breach]:
        def count(hopeful: bool) -> int:
            return sum(self._counts(constraint, term, hopeful) for term in terms)

        too_few = constraint.least and count(hopeful) < constraint.least
        if too_few or (constraint.most is not None and count(not hopeful) > constraint.most):
            code = Code.OUT_OF_RANGE if terms else Code.MISSING_FIELD
            yield Breach(self._place(constraint.path, focus, terms), code, constraint)

    def _counts(self, constraint: Constraint, term: Term, hopeful: bool) -> bool:
        if constraint.value:
            return self._fault_of(term, constraint.value, hopeful) is None
        own, *siblings = constraint.shapes or [""]
        return self._fits(own, term, hopeful) and not any(self._fits(each, term, not hopeful) for each in siblings)

    def _of_pair(self, constraint: Constraint, focus: Term, terms: list[Term]) -> Iterator[Breach]:
        component, others = (
            constraint.component,
            [each for iri in constraint.terms for each in self._graph.follow(Path(iri), [focus])],
        )
        own_values, their_values = ({each.identity for each in side} for side in (terms, others))
        if component in _ORDERS:
            self._graph.spend(len(terms) * len(others))
            or_equal = component is Component.LESS_THAN_OR_EQUALS
            wrong = [
                term
                for term in terms
                if not all(is_below(literal(term), literal(other), or_equal=or_equal) for other in others)
            ]
        else:
            wrong = [term for term in terms if (term.identity in their_values) is (component is Component.DISJOINT)]
        yield from (Breach(term.keys, Code.OUT_OF_RANGE, constraint) for term in wrong)
        if component is Component.EQUALS and not wrong and their_values != own_values:
            code = Code.OUT_OF_RANGE if terms else Code.MISSING_FIELD
            yield Breach(self._place(constraint.path, focus, terms), code, constraint)

    def _place(self, path: Path | None, focus: Term, terms: list[Term]) -> Keys:
        """The field that a path starts with, or for a path of several that has values, the last of them."""
        if terms and not (path and path.iri):
            return terms[-1].keys
        first = path.first_properties[:1] if path and isinstance(focus.value, dict) else []
        return (*focus.keys, *(self._graph.name_of(iri, focus) for iri in first))

    def _fault_of(self, term: Term, wanted: ValueType, hopeful: bool) -> Code | None:
        if wanted.kind is Kind.UNION:
            codes = {self._fault_of(term, option, hopeful) for option in wanted.options}
            return None if None in codes else Code.OUT_OF_RANGE if Code.OUT_OF_RANGE in codes else Code.WRONG_TYPE
        if wanted.kind is Kind.OBJECT:
            return None if self._is_of_class(term, wanted.concept or "", hopeful) else Code.WRONG_TYPE
        if not has_kind(term, wanted):
            return Code.WRONG_TYPE
        return None if has_facets(term, wanted) else Code.OUT_OF_RANGE

    def _is_of_class(self, term: Term, iri: str, hopeful: bool) -> bool:
        fitting = [self._graph.ontology.is_kind_of(each.iri, iri) for each in term.concepts]
        if fitting and all(fitting):
            return True
        return hopeful and (any(fitting) or (bool(term.keys) and term.is_reference))
