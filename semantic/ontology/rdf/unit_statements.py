"""Units that a vocabulary which we don't know gives to a property, a restriction or a shape."""

import re
from collections.abc import Iterator

from semantic.errors import Code
from semantic.model import Fault
from semantic.units import is_unit_iri

from .graph import Graph, Literal, Node, is_iri
from .namespaces import OBO, OURS, OWL, QUDT, RDF, RDFS, SCHEMA, SH, SKOS, XSD, local_name

_STRUCTURAL = tuple(map(str, (RDF, RDFS, OWL, XSD, SH, SKOS, OURS)))
# QUDT lists the units that a kind of quantity could have, which says nothing of a value.
_UNRELATED = {QUDT.applicableUnit, SCHEMA.domainIncludes, SCHEMA.rangeIncludes}
_SAYS_UNIT = re.compile(
    "(?:has|in)?(?:(?:measurement|engineering)?units?(?:ofmeasure(?:ment)?)?|uom)|(?:is)?(?:measured|expressed)in"
)
_CURRENCY = re.compile("(?:has|price)?currency(?:code)?", re.IGNORECASE)
_OBO_UNIT = OBO.IAO_0000039  # "has measurement unit label"
_UNCLEAR = "unclear:"


class ForeignUnits:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.predicates = {name for name in graph.predicates if not name.startswith(_STRUCTURAL)} - _UNRELATED
        self._stating = {name for name in self.predicates if _states_unit(name)}

    def stated(self, node: Node) -> Iterator[tuple[str, Node]]:
        """What a predicate that is named for a unit points at, be that a known unit or not."""
        about = self._graph.about(node)
        for predicate in () if self._stating.isdisjoint(about) else about:
            values = about[predicate] if predicate in self._stating else ()
            yield from ((predicate, each) for each in values if not isinstance(each, Literal) or each.text.strip())

    def names_units(self) -> bool:
        return any(_says_unit(local_name(predicate)) for predicate in self.predicates)

    def of(self, node: Node) -> tuple[str, ...]:
        """One whose predicate may mean something else, such as `displayUnit`, is marked for `unclear_unit`."""
        found = list(self._pointing(node))
        plain = [unit for name, unit in found if _says_unit(name)]
        return tuple(plain or (f"{_UNCLEAR}{name} {local_name(unit)}" for name, unit in found))

    def _pointing(self, node: Node) -> Iterator[tuple[str, str]]:
        for predicate, values in self._graph.about(node).items():
            if predicate in self.predicates:
                yield from ((local_name(predicate), each) for each in values if is_iri(each) and is_unit_iri(each))


def _states_unit(predicate: str) -> bool:
    name = local_name(predicate)
    return predicate in (QUDT.ucumCode, _OBO_UNIT) or _says_unit(name) or bool(_CURRENCY.fullmatch(name))


def _says_unit(name: str) -> bool:
    return bool(_SAYS_UNIT.fullmatch(re.sub("[-_]", "", name.lower())))


def unclear_unit(texts: tuple[str, ...]) -> Fault | None:
    for text in texts:
        if text.startswith(_UNCLEAR):
            detail = f"it has {text.removeprefix(_UNCLEAR)}, which may be the unit of its numbers; state their unit"
            return Fault(Code.AMBIGUOUS_UNIT, detail)
    return None
