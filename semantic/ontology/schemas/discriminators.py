"""OpenAPI's `discriminator`: the values of one property select a subtype, or an option of `oneOf` or `anyOf`."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from semantic.model import Scalar

from .flattening import Flattener, Fork, Parts, Selection
from .nodes import CHOOSING, OF_OBJECTS, SchemaNode


class Subtype(NamedTuple):
    definition: SchemaNode
    parts: Parts
    """Their selection is None for a base that no value selects."""


class Discriminators:
    def __init__(self, flattener: Flattener) -> None:
        self._flattener, self._references = flattener, flattener.references
        self._of_branch: dict[SchemaNode, Selection | None] = {}
        self._mappings: dict[SchemaNode, dict[str, SchemaNode | None]] = {}
        self._families: dict[SchemaNode, dict[SchemaNode, Selection | None]] = {}

    def of_branch(self, fork: Fork, branch: SchemaNode) -> Selection | None:
        """None where no value selects this option in particular."""
        if not (field := _field_of(fork.node)):
            return None
        if branch not in self._of_branch:
            target = self._references.target(branch) if "$ref" in branch.keywords else None
            parts = self._flattener.flatten([branch])
            self._of_branch[branch] = self._selection(fork.node, field, target, parts) if target else None
        return self._of_branch[branch]

    def selections(self, parts: Parts) -> list[Selection]:
        """Those that lead to these parts. Where several list values for one field, what they share."""
        forks = sorted(parts.taken, key=lambda fork: parts.nodes.index(fork.node)) if parts.taken else ()
        found: dict[object, Selection] = {}
        for each in (parts.selection, *(self.of_branch(fork, one) for fork in forks for one in _chosen(fork, parts))):
            if each:
                earlier = found.setdefault(key := each.field if each.tag else each, each)
                # An option that has options of its own is named by their values.
                shared = tuple(value for value in each.values if value in earlier.values)
                found[key] = earlier._replace(values=shared or each.values)
        return list(found.values())

    def subtypes(self, parts: Parts) -> list[Subtype]:
        """For an object whose base has a discriminator: the object itself, and then each schema that extends it."""
        base = next((node for node in parts.nodes if _field_of(node) and _is_base(node)), None)
        if base is None or self.selections(parts):
            return []
        family = self._family(base)
        named = [node for node in family if node in parts.nodes]
        own = max(named, key=lambda node: len(self._flattener.flatten([node]).nodes))
        selection = family[own]
        found = [Subtype(own, replace(parts, selection=selection and selection._replace(required=False)))]
        shaping = {node for node in parts.nodes if not OF_OBJECTS.isdisjoint(node.keywords)}
        for node, selection in family.items():
            alone = self._flattener.flatten([node])
            if selection and node is not own and (own is base or own in alone.nodes):
                # An object is named after its first definition, unless this use of the base adds to it.
                schemas = [node, *parts.nodes] if shaping <= set(alone.nodes) else [*parts.nodes, node]
                extended = self._flattener.flatten(schemas, Parts((), parts.taken, parts.incomplete, selection))
                found.append(Subtype(node, extended))
        return found if len(family) > 1 and any(each.parts.selection for each in found) else []

    def _family(self, base: SchemaNode) -> dict[SchemaNode, Selection | None]:
        if base not in self._families:
            members = [base]
            for member in members:
                members += (child for child in self._children.get(member, ()) if child not in members)
            mapped = (*self._mapping(base).values(), self._default(base))
            family = dict.fromkeys((*members, *filter(None, mapped)))
            field, flatten = _field_of(base), self._flattener.flatten
            for node in family:
                selection = self._selection(base, field, node, flatten([node, base]), is_subtype=True)
                family[node] = selection and selection._replace(required=selection.excluded is None)
            self._families[base] = family
        return self._families[base]

    def _selection(
        self, holder: SchemaNode, field: str, target: SchemaNode, parts: Parts, *, is_subtype: bool = False
    ) -> Selection | None:
        mapping = self._mapping(holder)
        declared = self._flattener.flatten(node["properties"][field] for node in _declaring(parts, field))
        listed = None if declared.enumeration is None else [value for _, value in declared.enumeration]
        if target is self._default(holder):
            others = {key for key, node in mapping.items() if node is not target} | self._implicit_names(holder, target)
            return Selection(field, excluded=tuple(sorted(others)))
        values = [key for key, node in mapping.items() if node is target]
        if not values:
            if parts.forks or declared.forks or "object" not in parts.implied_types:
                return None
            name = target.text("x-discriminator-value") or target.text("x-ms-discriminator-value") or target.key
            values = [] if name in mapping else [name]
        if listed is not None:
            values = [value for value in values if value in listed] or self._spelt_as_listed(values, listed)
            if not values and (len(listed) == 1 or (is_subtype and target is not holder)):
                values = [each for each in listed if isinstance(each, str) and mapping.get(each, target) is target]
        return Selection(field, tuple(values)) if values else None

    def _spelt_as_listed(self, names: list[str], listed: list[Scalar]) -> list[str]:
        """For an `enum` that lists the schemas' names in another spelling."""
        texts = {_folded(each): each for each in listed if isinstance(each, str)}
        known = texts.keys() & {_folded(node.key) for node in self._definitions} if len(texts) > 1 else set()
        return [texts[_folded(name)] for name in names if _folded(name) in known] if len(known) > 1 else []

    def _implicit_names(self, holder: SchemaNode, default: SchemaNode) -> set[str]:
        branches = (each for keyword in CHOOSING for each in holder[keyword] if "$ref" in each.keywords)
        members = [*filter(None, map(self._references.target, branches))] or [*self._children.get(holder, ())]
        mapped = set(self._mapping(holder).values())
        return {node.key for node in members if node is not default and node not in mapped}

    def _mapping(self, holder: SchemaNode) -> dict[str, SchemaNode | None]:
        if holder not in self._mappings:
            self._mappings[holder] = {each.key: self._named(each) for each in holder["discriminator"]["mapping"]}
        return self._mappings[holder]

    def _default(self, holder: SchemaNode) -> SchemaNode | None:
        written = holder["discriminator"]["defaultMapping"]
        return None if written.value is None else self._named(written)

    def _named(self, written: SchemaNode) -> SchemaNode | None:
        """A schema's name, or a reference."""
        text = written.value if isinstance(written.value, str) else ""
        found = next((node for node in self._definitions if node.key == text), None) if "#" not in text else None
        if found is None and text:
            found = self._references.target(SchemaNode({"$ref": text}, written.source, written.parent, written.key))
        if found is None:
            written.warn("names no schema that was given, so that value of the discriminator is rejected")
        return found

    @cached_property
    def _definitions(self) -> list[SchemaNode]:
        holders = (
            holder
            for root in self._references.roots
            for holder in (root["components"]["schemas"], root["definitions"], root["$defs"])
        )
        return [node for holder in holders for node in holder]

    @cached_property
    def _children(self) -> dict[SchemaNode | None, list[SchemaNode]]:
        children = defaultdict(list)
        for node in self._definitions:
            for part in node["allOf"]:
                if part.text("$ref"):
                    children[self._references.target(part)].append(node)
        return children


def _field_of(node: SchemaNode) -> str:
    """Swagger 2 gives the property's name alone."""
    if "discriminator" not in node:
        return ""
    return node.text("discriminator") or node["discriminator"].text("propertyName")


def _folded(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def _is_base(node: SchemaNode) -> bool:
    return not any(keyword in node.keywords for keyword in CHOOSING)


def _declaring(parts: Parts, field: str) -> list[SchemaNode]:
    return [node for node in parts.having("properties") if field in node.keywords["properties"]]


def _chosen(fork: Fork, parts: Parts) -> list[SchemaNode]:
    return [branch for branch in fork.branches if branch in parts.nodes] if _field_of(fork.node) else []
