"""Builds an ontology's concepts and properties from the schemas in a file, with names that never clash."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from urllib.parse import quote

from semantic.model import Concept, Ontology, Property, Text, minted_namespace

from .discriminators import Discriminators
from .field_reader import FieldReader, Member
from .field_units import conditional_members, declares_unit, remarks_on_other_keys, unit_choosers, with_conditional_unit
from .flattening import Flattener, Fork, Parts, layout_of
from .nodes import CONDITIONAL, OF_OBJECTS, SchemaNode
from .places import patterned_for
from .references import References
from .residue import NO_RESIDUE, Residue, ResidueReader
from .value_types import NOTHING, FieldName, ValueReader, any_of

_DEFINITIONS = ("$defs", "definitions", "schemas")
_LONGEST = 120


class Names:
    def __init__(self, ontology_name: str) -> None:
        self._namespace = minted_namespace(ontology_name)
        self._taken: set[str] = set()
        self._repeats: Counter[str] = Counter()

    def iri(self, name: str) -> str:
        return self._namespace + _quoted(name)

    def claim(self, wanted: str) -> str:
        """A concept's name, with a number after it if it is taken."""
        name = wanted
        while self.iri(name) in self._taken:
            self._repeats[wanted] += 1
            name = f"{wanted}_{self._repeats[wanted] + 1}"
        self._taken.add(self.iri(name))
        return name

    def claim_field(self, concept_iri: str, name: str) -> str:
        """A field's IRI. The field `b` of `a` yields to a tool called `a.b`."""
        iri = f"{concept_iri}.{_quoted(name)}"
        while iri in self._taken:
            iri += "_"
        self._taken.add(iri)
        return iri


def defined_name(parts: Parts) -> str:
    """The name under which the file defines this object, unless the object adds to that definition."""
    declaring = parts.having("properties") or parts.having("required") or list(parts.nodes)
    # The chosen branch is more specific than the definition that holds the fork.
    forking = {fork.node for fork in parts.taken}
    last_fork = max((index for index, node in enumerate(parts.nodes) if node in forking), default=-1)
    for node in parts.nodes[last_fork + 1 :]:
        if node.parent is not None and node.parent.key in _DEFINITIONS:
            return node.key
        if node.source.imported and len(node.path) < 2:
            return node.key or PurePath(node.source.file or "").name.partition(".")[0]
        if node in declaring or len(node.keywords.get("allOf", ())) > 1:
            break
    return ""


def inner_name(parts: Parts, holder: FieldName, flattener: Flattener) -> tuple[str, str]:
    """The preferred name of an inner object, and that name without its owner's prefix."""
    own = defined_name(parts)
    if own:
        # Each tool has its own definitions.
        owner = parts.nodes[0].owner
        return (f"{owner}_{own}" if owner else own), own
    option = (tag_of(parts, flattener) or _own_key(parts)) if parts.taken else ""
    own = f"{holder.field}_{option}" if option else holder.field
    return f"{holder.concept}_{own}"[-_LONGEST:], own


def tag_of(parts: Parts, flattener: Flattener, field: str | None = None) -> str:
    """The text of the first constant field, or of the one named."""
    for node in parts.having("properties"):
        for member in node["properties"]:
            listed = flattener.flatten([member]).enumeration if field in (None, member.key) else None
            if listed and len(listed) == 1 and isinstance(listed[0][1], str):
                return listed[0][1]
    return ""


def _own_key(parts: Parts) -> str:
    """A key that this option requires and the others do not. A number would move when the vendor adds an option."""
    others = (branch for fork in parts.taken for branch in fork.branches if branch not in parts.nodes)
    shared = {name for branch in others for name in branch.keywords.get("required", ())}
    chosen = {branch for fork in parts.taken for branch in fork.branches}
    names = (name for node in parts.having("required") if node in chosen for name in node.keywords["required"])
    return next((name for name in names if name not in shared), "")


def _quoted(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else quote(name, safe="", errors="backslashreplace")


@dataclass(slots=True)
class _Draft:
    concept: Concept
    variants: list[Parts]
    members: list[Member] = field(default_factory=list)
    tags: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For a message, the values of its discriminator, by that field's name."""


class Builder:
    """A format's reader names all its messages before it adds their schemas, so no inner object takes their names."""

    def __init__(self, name: str, root: SchemaNode, imports: Sequence[SchemaNode]) -> None:
        self.name = name
        self.references = References(root, imports)
        self.flattener = Flattener(self.references)
        self.wrappers: dict[str, str] = {}
        """By concept, the one field that holds a value which is not an object."""
        self._root = root
        self._names = Names(name)
        self._discriminators = Discriminators(self.flattener)
        self._residues = ResidueReader(self.flattener, self._discriminators)
        self._values = ValueReader(self.flattener, self._residues, self._discriminators, self._inner_concept)
        self._fields = FieldReader(self.flattener, self._values)
        self._by_schema: dict[object, str] = {}
        self._waiting: deque[_Draft] = deque()
        self._messages: set[str] = set()
        self._added: list[_Draft] = []
        self._concepts: dict[str, Concept] = {}
        self._properties: dict[str, Property] = {}

    def new_concept(self, wanted: str, node: SchemaNode) -> Concept:
        name = self._names.claim(wanted)
        if name != wanted:
            node.warn(f"is called {name}, because another has the name {wanted}")
        # Stored at once, so that concepts keep the order of the file.
        return self._concepts.setdefault(self._names.iri(name), Concept(iri=self._names.iri(name), name=name))

    def variants(self, schema: SchemaNode) -> list[Parts]:
        """The kinds of object that a schema allows."""
        return self.flattener.alternatives(self.flattener.flatten([schema]))

    def add(self, concept: Concept, variants: Sequence[Parts] = (), members: Sequence[Member] = ()) -> str:
        """Adds a message with the fields of those objects, and further members."""
        self._messages.add(concept.iri)
        residue, families = self._residue_of(variants), [*map(self._discriminators.subtypes, variants)]
        if all(families) and sum(map(len, families)) > 1:
            residue += self._residues.of_subtypes(each for family in families for each in family)
        kinds = self._with_subtypes(variants)
        self._added.append(_Draft(_beside(members, residue).on(concept), kinds, list(members), self._tags(kinds)))
        self._waiting.append(self._added[-1])
        return concept.iri

    def field_names(self, variants: Sequence[Parts]) -> set[str]:
        return {name for each in self._with_subtypes(variants) for name in layout_of(each, self.flattener).members}

    @property
    def has_one_way_fields(self) -> bool:
        return self._fields.has_one_way_fields

    def _with_subtypes(self, variants: Sequence[Parts]) -> list[Parts]:
        kinds = []
        for variant in variants:
            selected = [each.parts for each in self._discriminators.subtypes(variant) if each.parts.selection]
            kinds += [kind for parts in selected for kind in self.flattener.alternatives(parts)] or [variant]
        return kinds

    def _tags(self, kinds: Sequence[Parts]) -> dict[str, tuple[str, ...]]:
        selections = [self._discriminators.selections(kind) for kind in kinds]
        by_field = [{each.field: each.values for each in own if each.tag} for own in selections]
        shared = [name for name in (by_field[0] if by_field else ()) if all(name in own for own in by_field)]
        return {name: tuple(dict.fromkeys(value for own in by_field for value in own[name])) for name in shared}

    def _residue_of(self, variants: Sequence[Parts]) -> Residue:
        """A message has the fields of all its options, so the validator must see that it fits one."""
        if not variants:
            return NO_RESIDUE
        if len(variants) == 1 and not (variants[0].incomplete and variants[0].taken):
            nodes = variants[0].nodes
            taken = (Fork(node, "oneOf") for node in nodes if Fork(node, "oneOf") in variants[0].taken)
            forks = [fork for fork in taken if len(fork.branches) > 1 and not self._is_settled(fork, nodes)]
            return self._residues.of_nodes(nodes) + self._residues.of_forks(forks)
        around = self.flattener.flatten(variants[0].nodes[:1])
        return self._residues.of_nodes(around.nodes) + self._residues.of_forks(around.forks)

    def _is_settled(self, fork: Fork, nodes: Sequence[SchemaNode]) -> bool:
        """Whether the message is a subtype that repeats its base, and the fork is the base's list of subtypes."""
        before = nodes[: nodes.index(fork.node)]
        return any("$ref" in each.keywords and self.references.target(each) in before for each in fork.branches)

    def _shared_key(self, variant: Parts) -> object:
        """Uses of an object share a message's concept, unless a schema around the object adds to its residue."""
        around = (node for node in variant.nodes if OF_OBJECTS.isdisjoint(node.keywords))
        return _object_key(variant) if self._residues.of_nodes(around) == NO_RESIDUE else variant.nodes

    def add_record(self, concept: Concept, schema: SchemaNode, wrapper: str) -> str:
        """Adds a message for this schema, shared by references to it. A non-object becomes the field `wrapper`."""
        variants = self.variants(schema)
        concept = _described(concept, self.flattener.flatten([schema]))
        if not variants:
            self.wrappers[concept.iri] = wrapper
            return self.add(replace(concept, wrapper=wrapper), members=[Member(wrapper, [[schema]], required=True)])
        if len(variants) == 1:
            self._by_schema.setdefault(self._shared_key(variants[0]), concept.iri)
        return self.add(concept, variants)

    def add_reply(self, operation: str, schema: SchemaNode, ending: str = "") -> str:
        """Operations that answer with one defined object share its concept, unless that is an inner object already."""
        variants = self.variants(schema)
        defined = defined_name(variants[0]) if len(variants) == 1 and not schema.owner and not variants[0].taken else ""
        if defined and (shared := self._by_schema.get(self._shared_key(variants[0]))):
            if shared in self._messages:
                return shared
            defined = ""
        name = self._names.claim(defined or f"{operation}_result{ending}")
        return self.add_record(Concept(iri=self._names.iri(name), name=name), schema, "result")

    def read_waiting(self) -> None:
        # A queue rather than recursion: a chain of references may be longer than the stack is deep.
        while self._waiting:
            self._read(self._waiting.popleft())

    def finish(self) -> Ontology:
        self.read_waiting()
        for draft in self._added:
            iri = draft.concept.iri
            self._concepts[iri] = self._dynamic_residue(draft).on(self._concepts[iri])
        concepts = {iri: replace(each, nested=iri not in self._messages) for iri, each in self._concepts.items()}
        return Ontology(
            self.name,
            concepts,
            self._properties,
            warnings=tuple(self._root.source.warnings),
            subschemas=self._residues.subschemas,
        )

    def _dynamic_residue(self, draft: _Draft) -> Residue:
        of_dynamic = self._residues.of_dynamic
        whole = _beside(draft.members, of_dynamic(draft.variants[0].nodes[0], None)) if draft.variants else NO_RESIDUE
        return sum((of_dynamic(member.options[0][0], member.name) for member in draft.members), whole)

    def _inner_concept(self, parts: Parts, holder: FieldName) -> str:
        key = _object_key(parts)
        if key not in self._by_schema:
            wanted, own = inner_name(parts, holder, self.flattener)
            name = self._names.claim(wanted)
            concept = Concept(iri=self._names.iri(name), name=name, labels=(Text(own),) if own != name else ())
            self._by_schema[key] = concept.iri
            # The text beside a reference describes one use of the object, not the object.
            self._waiting.append(_Draft(_described(concept, parts.without_references()), [parts]))
        return self._by_schema[key]

    def _read(self, draft: _Draft) -> None:
        concept = draft.concept
        layouts = [layout_of(variant, self.flattener, empty_is_closed=True) for variant in draft.variants]
        for variant, layout in zip(draft.variants, layouts, strict=True):
            for name, schemas in layout.members.items() if variant.having("patternProperties") else ():
                patterned = (each for each in patterned_for(variant, name) if declares_unit(each, self.flattener))
                layout.members[name] = [*schemas, *patterned]
        members = draft.members + [
            Member(
                name,
                [layout.members[name] for layout in layouts if name in layout.members],
                required=all(name in layout.required for layout in layouts),
                tags=draft.tags.get(name, ()),
            )
            for name in dict.fromkeys(name for layout in layouts for name in layout.members)
        ]
        choosers = unit_choosers([member.name for member in members])
        conditional = [conditional_members(each, self.flattener) for each in draft.variants if each.uses(CONDITIONAL)]
        fields = []
        for member in members:
            iri = self._names.claim_field(concept.iri, member.name)
            own, self._properties[iri] = self._fields.read(iri, concept, member, choosers.get(member.name))
            for each in conditional:
                own = with_conditional_unit(own, each.get(member.name, ()), self.flattener)
            fields.append(own)
        other_fields = any_of(
            self._values.read_others(variant, layout.others, FieldName(concept.name, "value"), is_map=False)
            for variant, layout in zip(draft.variants, layouts, strict=True)
            if layout.others is not None
        )
        others = [each for layout in layouts for each in layout.others or ()]
        self._concepts[concept.iri] = replace(
            concept,
            fields=tuple(fields),
            other_fields=None if other_fields == NOTHING else other_fields,
            other_remarks=remarks_on_other_keys(other_fields, others, self.flattener) if others else "",
        )


def _beside(members: Sequence[Member], residue: Residue) -> Residue:
    """The residue of an object whose keys stand beside those members."""
    names = tuple(member.name for member in members)
    return replace(residue, assertions=tuple(replace(each, other_keys=names) for each in residue.assertions))


def _object_key(parts: Parts) -> object:
    shaping = frozenset(node for node in parts.nodes if not OF_OBJECTS.isdisjoint(node.keywords))
    return (shaping, parts.incomplete) if shaping else parts.key


def _described(concept: Concept, parts: Parts) -> Concept:
    return replace(
        concept,
        labels=concept.labels or parts.texts("title"),
        descriptions=concept.descriptions or parts.texts("description"),
        deprecated=concept.deprecated or parts.flagged("deprecated"),
    )
