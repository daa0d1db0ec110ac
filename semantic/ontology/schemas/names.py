"""Mints names and IRIs that never clash."""

from collections import Counter
from pathlib import PurePath
from urllib.parse import quote

from semantic.model import minted_namespace

from .parts import Flattener, Parts
from .values import Slot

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
        """A field's IRI. The field `b` of `a` gives way to a tool called `a.b`."""
        iri = f"{concept_iri}.{_quoted(name)}"
        while iri in self._taken:
            iri += "_"
        self._taken.add(iri)
        return iri


def defined_name(parts: Parts) -> str:
    """The name under which the file defines this object, unless the object adds to that definition."""
    declaring = parts.having("properties") or parts.having("required") or list(parts.nodes)
    # The branch that a fork chose says more than the definition that holds the fork.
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


def inner_name(parts: Parts, slot: Slot, flattener: Flattener) -> tuple[str, str]:
    """The name that an inner object wants, and the words of it that are its own."""
    own = defined_name(parts)
    if own:
        # Each tool has its own definitions.
        owner = parts.nodes[0].owner
        return (f"{owner}_{own}" if owner else own), own
    option = (tag_of(parts, flattener) or _own_key(parts)) if parts.taken else ""
    own = f"{slot.field}_{option}" if option else slot.field
    return f"{slot.concept}_{own}"[-_LONGEST:], own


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
    return quote(name, safe="", errors="backslashreplace")
