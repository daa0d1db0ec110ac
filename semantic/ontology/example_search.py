"""Repairs an example until it satisfies its concept's shapes, one field at a time."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations, islice, product

from semantic.errors import Code, SemanticError
from semantic.model import ANY, Field, Json, Kind, Ontology, ValueType
from semantic.model.shapes import shapes_used

from .conformance.check import ShapeCheck
from .rdf.namespaces import local_name

_CHECKS = 2000
_VALUES_EACH = 3
_ABSENT = object()


class ExampleSearch:
    def __init__(
        self,
        ontology: Ontology,
        scalars_of: Callable[[ValueType], Iterator[Json]],
        fits: Callable[[ValueType, Json], bool],
    ) -> None:
        self._ontology, self._scalars_of, self._fits = ontology, scalars_of, fits
        self._checks_left = _CHECKS

    def repaired(
        self, check: ShapeCheck, members: dict[str, Json], values_of: Callable[[Field], Iterator[Json]]
    ) -> tuple[dict[str, Json], bool]:
        """The best object that was found, and whether it is valid."""
        best = self._faults(check, members)
        if not best:
            return members, True
        constraints, shapes = check.constraints, self._ontology.shapes
        constraints += [each for name in shapes_used(constraints, shapes) for each in shapes.get(name, ())]
        named = {
            iri for each in constraints for iri in (*each.terms, *(each.path.first_properties if each.path else ()))
        }
        types = list(dict.fromkeys(each.value for each in constraints if each.value))
        size = min(max(each.least for each in constraints), _CHECKS) if constraints else 0
        options = {
            own.name: list(self._options(own, values_of(own), types, size) if own.iri in named else [_ABSENT])
            for own in check.concept.fields
            if own.iri in named or (own.name in members and not own.required)
        }
        options["@id"] = [f"https://example.org/{local_name(check.concept.iri)}/1"]
        while best and self._checks_left > 0:
            changed = (self._changed(members, names, values) for names, values in _changes(options))
            better = (each for each in islice(changed, self._checks_left) if self._faults(check, each) < best)
            if (found := next(better, None)) is None:
                break
            members, best = found, self._faults(check, found)
        return members, not best

    def _changed(self, members: dict[str, Json], names: tuple[str, ...], values: tuple[Json, ...]) -> dict[str, Json]:
        merged = members | dict(zip(names, values, strict=True))
        return {name: value for name, value in merged.items() if value is not _ABSENT}

    def _faults(self, check: ShapeCheck, members: dict[str, Json]) -> int:
        self._checks_left -= 1
        try:
            return len(check.violations(members, Code.UNKNOWN_FIELD))
        except SemanticError:
            self._checks_left = 0
            return _CHECKS

    def _options(self, field: Field, usual: Iterator[Json], types: list[ValueType], size: int) -> Iterator[Json]:
        """Values of the field's own type: the usual ones, and those that the constraints point to."""
        element, is_list = field.value.element, field.value.kind is Kind.LIST
        if not field.required:
            yield _ABSENT
        first = [each[0] if is_list and each else each for each in islice(usual, _VALUES_EACH)]
        kinds = [
            [each for each in first if each != []],
            *(self._pointed_to(each, element) for each in (element, *types)),
        ]
        items = [each for several in kinds for each in several]
        items = [each for at, each in enumerate(items) if each not in items[:at]]
        lists = [[each] for each in items] + [several[:count] for several in kinds for count in (2, size, size + 1)]
        lists += [[several[0] for several in kinds[2:] if several], [each for several in kinds[2:] for each in several]]
        lists += [[each] * size for each in items if isinstance(each, dict)]
        most = field.value.max_items
        yield from (
            (each for each in lists if max(field.value.min_items, 1) <= len(each) <= (most or len(each)))
            if is_list
            else items
        )

    def _pointed_to(self, wanted: ValueType, element: ValueType) -> list[Json]:
        concepts = (self._ontology.concepts.get(each.concept or "") for each in (element, *element.options))
        if any(each and each.has_individuals for each in concepts) and not wanted.choices:
            # A reference may be of any class.
            return [{"@id": f"https://example.org/{number}"} for number in range(1, 2 * _VALUES_EACH)]
        if wanted.kind is Kind.ANY and wanted.choices is None:
            is_number = any(end and not isinstance(end.value, str) for end in (wanted.minimum, wanted.maximum))
            wanted = replace(wanted, kind=Kind.NUMBER if is_number else element.kind, format=element.format)
        found = (each for each in self._scalars_of(wanted) if self._fits(wanted, each) and self._fits(element, each))
        return list(islice(found, 2 * _VALUES_EACH)) if wanted != ANY else []


def _changes(options: dict[str, list[Json]]) -> Iterator[tuple[tuple[str, ...], tuple[Json, ...]]]:
    """Of one field, and then of two."""
    for names in (*combinations(options, 1), *islice(combinations(options, 2), _CHECKS)):
        yield from ((names, values) for values in product(*(options[name] for name in names)))
