"""Resolves `$ref` within a file and among the files that the user named. Nothing is fetched."""

import posixpath
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote, urljoin

from semantic.model.pointers import parse_pointer

from .nodes import SchemaNode

_DATA = frozenset({"const", "default", "enum", "example", "examples"})


class References:
    def __init__(self, root: SchemaNode, imports: Iterable[SchemaNode]) -> None:
        self._imports = list(imports)
        self._roots = [root, *self._imports]
        self._targets: dict[SchemaNode, SchemaNode | None] = {}
        self._indexes: dict[SchemaNode, dict[str, SchemaNode]] = {}

    @property
    def used(self) -> set[SchemaNode | None]:
        return set(self._targets.values())

    def target(self, node: SchemaNode) -> SchemaNode | None:
        """What the node's `$ref` names. Where that is unknown, it warns."""
        if node not in self._targets:
            self._targets[node] = self._resolve(node, node.text("$ref"))
        return self._targets[node]

    def follow(self, node: SchemaNode) -> SchemaNode | None:
        """Follows a chain of references to something other than a schema, such as a parameter."""
        seen = set()
        while node.text("$ref"):
            seen.add(node)
            target = self.target(node)
            if target in seen:
                node.skip("$ref", "it leads back to itself")
            if target is None or target in seen:
                return None
            node = target
        return node

    def _resolve(self, node: SchemaNode, reference: str) -> SchemaNode | None:
        address, _, fragment = reference.partition("#")
        # Many files give an inner schema an id, and yet point from the top of the file.
        documents = [each for each in node.ancestry() if each.tool or each.parent is None or _identifier(each)]
        if address:
            other = self._document(address, node, documents[-1])
            if other is None:
                node.skip("$ref", f"nothing is fetched; download {address[:200]} and name it as an import")
                return None
            documents = [other]
        for document in documents:
            target = self._within(document, unquote(fragment))
            if target is not None:
                return target
        node.skip("$ref", f"there is nothing at {reference[:200]}")
        return None

    def _within(self, document: SchemaNode, fragment: str) -> SchemaNode | None:
        if fragment and not fragment.startswith("/"):
            return self._index(document).get(_join(_base(document), f"#{fragment}"))
        for key in parse_pointer(fragment):
            if key not in document:
                return None
            document = document[key]
        return document

    def _document(self, address: str, node: SchemaNode, root: SchemaNode) -> SchemaNode | None:
        uri = _join(_base(node), address)
        tools = [each for each in node.ancestry() if each.tool]
        for scope in (*tools, root, *self._roots):
            if uri in self._index(scope):
                return self._index(scope)[uri]
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(_file(root)), unquote(address)))
        found = [each for each in self._roots if _file(each) == beside]
        found = found or [each for each in self._imports if each is not root and _is_copy_of(each, uri)]
        return found[0] if len(found) == 1 else None

    def _index(self, document: SchemaNode) -> dict[str, SchemaNode]:
        """The schemas under a node that have an id or an anchor, by URI."""
        if document not in self._indexes:
            index = self._indexes[document] = {}
            waiting = [document]
            while waiting:
                node = waiting.pop()
                for name in (node.text("$id"), _old_id(node), node.text("$anchor") and "#" + node.text("$anchor")):
                    if name:
                        index.setdefault(_join(_base(node), name) if name[0] == "#" else _base(node), node)
                if isinstance(node.value, dict | list):
                    pairs = node.value.items() if isinstance(node.value, dict) else enumerate(node.value)
                    inner = (str(key) for key, value in pairs if isinstance(value, dict | list))
                    waiting += (node[key] for key in inner if key not in _DATA or node.key == "properties")
        return self._indexes[document]


def _old_id(node: SchemaNode) -> str:
    """Draft 4 spells it `id`."""
    if node.text("id") and any("draft-04" in each.text("$schema") for each in node.ancestry()):
        return node.text("id")
    return ""


def _identifier(node: SchemaNode) -> str:
    return (node.text("$id") or _old_id(node)).partition("#")[0]


def _base(node: SchemaNode) -> str:
    base = ""
    for identifier in filter(None, map(_identifier, reversed(list(node.ancestry())))):
        base = _join(base, identifier)
    return base


def _join(base: str, reference: str) -> str:
    if reference.startswith("#"):
        return base + reference
    with suppress(ValueError):
        return urljoin(base, reference)
    return reference


def _file(root: SchemaNode) -> str:
    return posixpath.normpath((root.source.file or "").replace("\\", "/"))


def _is_copy_of(root: SchemaNode, uri: str) -> bool:
    """A download keeps its name. Many are called schema.json, so the folder of an id must agree too."""
    steps = unquote(uri).split("/")
    if "://" in _identifier(root) and "://" in uri:
        return _identifier(root).split("/")[-2:] == steps[-2:]
    return posixpath.basename(_file(root)) == steps[-1]
