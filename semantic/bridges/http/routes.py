"""Finds the operation that a method and a path name, by one vendor's path templates."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote

from semantic.model import ANY, Concept, Ontology, ValueType
from semantic.model.operation import Location, Operation, Parameter
from semantic.model.operation_rows import terms_used_by

from .streams import END_MARK

PATH_SIGNS = "/%:@!$&'()*+,;=?"
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True, eq=False)
class Route:
    """One operation, with what reading and writing its calls needs."""

    ontology: Ontology
    concept: Concept
    operation: Operation

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """By field. A plain property of the body has none."""
        return {each.field: each for each in self.operation.parameters}

    @cached_property
    def places(self) -> defaultdict[Location, list[Parameter]]:
        places = defaultdict(list)
        for each in self.operation.parameters:
            places[each.location].append(each)
        return places

    @cached_property
    def key_names(self) -> frozenset[str]:
        """In lower case: the headers, cookies and query parameters in which the file's security schemes put a key."""
        return frozenset(each.name.lower() for each in self.operation.api_keys)

    @cached_property
    def keys_in_query(self) -> frozenset[str]:
        """Those of the query that are not also parameters."""
        keys = frozenset(each.name for each in self.operation.api_keys if each.location is Location.QUERY)
        return keys - {each.name for each in self.places[Location.QUERY]}

    @cached_property
    def bracketed_names(self) -> frozenset[str]:
        """Names such as `include[]`, whose brackets say nothing of nesting."""
        names = (*self._types, *(each.name for each in self.operation.parameters))
        return frozenset(name for name in names if "[" in name)

    @cached_property
    def _types(self) -> dict[str, ValueType]:
        return {each.name: each.value for each in self.concept.fields}

    @cached_property
    def ends_with_mark(self) -> bool:
        """Whether its file speaks of the event that ends a stream, in what it says of this operation."""
        ontology = self.ontology
        used = terms_used_by(ontology, [self.concept.iri])
        terms = (ontology.concepts.get(iri) or ontology.properties.get(iri) for iri in used)
        return any(END_MARK.decode() in text.value for term in terms if term for text in term.descriptions)

    def type_of(self, field: str) -> ValueType:
        return self._types.get(field) or self.concept.other_fields or ANY

    @cached_property
    def _pieces(self) -> list[str]:
        """The path's fixed text and the names of its parameters, in turn."""
        pieces = PLACEHOLDER.split(self.operation.path.partition("#")[0])
        return [piece if index % 2 else quote(piece, safe=PATH_SIGNS) for index, piece in enumerate(pieces)]

    @cached_property
    def path_fields(self) -> list[str]:
        """In the order of the path."""
        fields = {each.name: each.field for each in self.places[Location.PATH]}
        return [fields[name] for name in self._pieces[1::2] if name in fields]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        fixed = self._pieces[::2]
        # Each value ends at the first text that can follow it, so that no path takes long to match.
        inner = (f"(?>([^/]+?){re.escape(text)})" for text in fixed[1:-1])
        last = f"([^/]+){re.escape(fixed[-1])}" if len(fixed) > 1 else ""
        return re.compile(re.escape(fixed[0]) + "".join(inner) + last)

    def values_in(self, path: str) -> dict[str, str] | None:
        """By the names in the template, and still percent-encoded. None for a path that does not fit."""
        found = self._pattern.fullmatch(path)
        return found and dict(zip(self._pieces[1::2], found.groups(), strict=True))

    def path_with(self, values: dict[str, str]) -> str:
        return "".join([values[piece] if index % 2 else piece for index, piece in enumerate(self._pieces)])


class RouteTable:
    """Where several templates fit a path, fixed text goes before a parameter, from the left."""

    def __init__(self, ontology: Ontology) -> None:
        served = {iri: operation for iri, operation in ontology.operations.items() if operation.path}
        self.by_iri = {iri: Route(ontology, ontology.concepts[iri], operation) for iri, operation in served.items()}
        self.base_paths = sorted({each.base_path for each in served.values()}, key=len, reverse=True)
        self._by_shape: dict[tuple[str, int], list[Route]] = defaultdict(list)
        for route in sorted(self.by_iri.values(), key=_generality):
            self._by_shape[route.operation.method, route.operation.path.count("/")].append(route)
        self.methods = sorted({each.method for each in served.values()})

    def find(self, method: str, path: str) -> tuple[Route, dict[str, str]] | None:
        """`path` is what follows the base path."""
        for route in self._by_shape.get((method, path.count("/")), ()):
            if (values := route.values_in(path)) is not None:
                return route, values
        return None

    def find_served(self, method: str, path: str) -> tuple[Route, dict[str, str]] | None:
        """`path` may start with a base path or not, since some SDKs count that as part of the base URL."""
        return next(filter(None, (self.find(method, each) for each in self._readings(path))), None)

    def _readings(self, path: str) -> Iterator[str]:
        yield from (path.removeprefix(base) for base in self.base_paths if base and path.startswith(f"{base}/"))
        yield path


def _generality(route: Route) -> list[tuple[bool, int]]:
    segments = route.operation.path.split("/")
    return [("{" in each, -len(PLACEHOLDER.sub("", each))) for each in segments]
