"""Builds an ontology's concepts and properties from the schemas that a carrier finds in its file."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from semantic.model import Concept, Ontology, Property, Text

from .field_units import unit_choosers
from .fields import FieldReader, Member
from .keywords import OF_OBJECTS
from .names import Names, defined_name, inner_name
from .nodes import Node
from .objects import layout_of
from .parts import Flattener, Parts
from .references import References
from .unions import NOTHING, any_of
from .values import Slot, ValueReader


@dataclass(slots=True)
class _Draft:
    concept: Concept
    ways: list[Parts]
    members: list[Member] = field(default_factory=list)


class Builder:
    """A carrier first names its messages, then gives their schemas; so no inner object takes a message's name."""

    def __init__(self, name: str, root: Node, imports: Sequence[Node]) -> None:
        self.name = name
        self.references = References(root, imports)
        self.flattener = Flattener(self.references)
        self.wrappers: dict[str, str] = {}
        """By concept, the one field that holds a value which is not an object."""
        self._root = root
        self._names = Names(name)
        self._values = ValueReader(self.flattener, self._inner_concept)
        self._fields = FieldReader(self.flattener, self._values)
        self._by_schema: dict[object, str] = {}
        self._waiting: deque[_Draft] = deque()
        self._messages: set[str] = set()
        self._concepts: dict[str, Concept] = {}
        self._properties: dict[str, Property] = {}

    def new_concept(self, wanted: str, node: Node) -> Concept:
        name = self._names.claim(wanted)
        if name != wanted:
            node.warn(f"is called {name}, because another has the name {wanted}")
        # Stored at once, so that concepts keep the order of the file.
        return self._concepts.setdefault(self._names.iri(name), Concept(iri=self._names.iri(name), name=name))

    def ways(self, schema: Node) -> list[Parts]:
        """The kinds of object that a schema allows."""
        return self.flattener.alternatives(self.flattener.flatten([schema]))

    def add(self, concept: Concept, ways: Sequence[Parts] = (), members: Sequence[Member] = ()) -> str:
        """Adds a message with the fields of those objects, and further members."""
        forks = {fork for way in ways for fork in way.taken}
        for fork in sorted(forks, key=lambda fork: (fork.node.path, fork.keyword)):
            if len(fork.branches) > 1 and (len(ways) > 1 or fork.keyword == "oneOf"):
                fork.skip(f"{concept.name} takes the fields of all its options")
        self._messages.add(concept.iri)
        self._waiting.append(_Draft(concept, list(ways), list(members)))
        return concept.iri

    def add_record(self, concept: Concept, schema: Node, wrapper: str) -> str:
        """Adds a message that is just this schema, so references to it lead here. What is no object is wrapped."""
        ways = self.ways(schema)
        concept = _described(concept, self.flattener.flatten([schema]))
        if not ways:
            self.wrappers[concept.iri] = wrapper
            return self.add(concept, members=[Member(wrapper, [[schema]], required=True)])
        if len(ways) == 1:
            self._by_schema.setdefault(_object_key(ways[0]), concept.iri)
        return self.add(concept, ways)

    def add_reply(self, operation: str, schema: Node) -> str:
        """Operations that answer with one defined object share its concept."""
        ways = self.ways(schema)
        defined = defined_name(ways[0]) if len(ways) == 1 and not schema.owner and not ways[0].taken else ""
        if defined and _object_key(ways[0]) in self._by_schema:
            self._messages.add(self._by_schema[_object_key(ways[0])])
            return self._by_schema[_object_key(ways[0])]
        name = self._names.claim(defined or f"{operation}_result")
        return self.add_record(Concept(iri=self._names.iri(name), name=name), schema, "result")

    def read_waiting(self) -> None:
        # A queue rather than recursion: a chain of references may be longer than the stack is deep.
        while self._waiting:
            self._read(self._waiting.popleft())

    def finish(self) -> Ontology:
        self.read_waiting()
        concepts = {iri: replace(each, nested=iri not in self._messages) for iri, each in self._concepts.items()}
        return Ontology(self.name, concepts, self._properties, warnings=tuple(self._root.source.warnings))

    def _inner_concept(self, parts: Parts, slot: Slot) -> str:
        key = _object_key(parts)
        if key not in self._by_schema:
            wanted, own = inner_name(parts, slot, self.flattener)
            name = self._names.claim(wanted)
            concept = Concept(iri=self._names.iri(name), name=name, labels=(Text(own),) if own != name else ())
            self._by_schema[key] = concept.iri
            self._waiting.append(_Draft(_described(concept, _from_definition(parts)), [parts]))
        return self._by_schema[key]

    def _read(self, draft: _Draft) -> None:
        concept = draft.concept
        layouts = [layout_of(way, self.flattener, empty_is_closed=True) for way in draft.ways]
        members = draft.members + [
            Member(
                name,
                [layout.members[name] for layout in layouts if name in layout.members],
                required=all(name in layout.required for layout in layouts),
            )
            for name in dict.fromkeys(name for layout in layouts for name in layout.members)
        ]
        choosers = unit_choosers([member.name for member in members])
        fields = []
        for member in members:
            iri = self._names.claim_field(concept.iri, member.name)
            own, self._properties[iri] = self._fields.read(iri, concept, member, choosers.get(member.name), draft.ways)
            fields.append(own)
        others = [self.flattener.flatten(layout.others) for layout in layouts if layout.others is not None]
        other_fields = any_of(self._values.read(parts, Slot(concept.name, "value")) for parts in others)
        self._concepts[concept.iri] = replace(
            concept, fields=tuple(fields), other_fields=None if other_fields == NOTHING else other_fields
        )


def _object_key(parts: Parts) -> object:
    shaping = frozenset(node for node in parts.nodes if not OF_OBJECTS.isdisjoint(node.keywords))
    return (shaping, parts.incomplete) if shaping else parts.key


def _from_definition(parts: Parts) -> Parts:
    """Without the words beside a reference, which describe one use of the object."""
    return Parts(tuple(node for node in parts.nodes if "$ref" not in node.keywords))


def _described(concept: Concept, parts: Parts) -> Concept:
    return replace(
        concept,
        labels=concept.labels or parts.texts("title"),
        descriptions=concept.descriptions or parts.texts("description"),
        deprecated=concept.deprecated or parts.flagged("deprecated"),
    )
