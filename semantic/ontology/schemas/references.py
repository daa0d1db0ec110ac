"""Resolves `$ref` within a file and among the files that the user named. Nothing is fetched."""

import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from urllib.parse import unquote, urljoin

from semantic.model.pointers import parse_pointer

from .nodes import SchemaNode

_DATA = frozenset({"const", "default", "enum", "example", "examples"})
_OF_NAMES = frozenset({"$defs", "definitions", "dependentSchemas", "patternProperties", "properties", "schemas"})


class References:
    def __init__(self, root: SchemaNode, imports: Iterable[SchemaNode]) -> None:
        self._imports = list(imports)
        self._roots = [root, *self._imports]
        self._targets: dict[SchemaNode, SchemaNode | None] = {}
        self._indexes: dict[SchemaNode, dict[str, SchemaNode]] = {}

    @property
    def roots(self) -> list[SchemaNode]:
        return self._roots

    @property
    def used(self) -> set[SchemaNode | None]:
        return set(self._targets.values())

    def target(self, node: SchemaNode) -> SchemaNode | None:
        """What the node's `$ref` names. Where that is unknown, the node gets a flaw."""
        if node not in self._targets:
            self._targets[node] = self._resolve(node, "$ref")
        return self._targets[node]

    def follow(self, node: SchemaNode) -> SchemaNode | None:
        """Follows a chain of references to something other than a schema, such as a parameter."""
        first, seen = node, set()
        while node.text("$ref"):
            seen.add(node)
            target = self.target(node)
            if target in seen:
                node.refuse("$ref", "it leads back to itself")
            if target is None or target in seen:
                first.flaws = node.flaws
                return None
            node = target
        return node

    def dynamic_target(self, node: SchemaNode, keyword: str) -> tuple[SchemaNode | None, str | None]:
        """Where a `$dynamicRef` or `$recursiveRef` leads at first, and the anchor by which others may replace that."""
        if keyword == "$recursiveRef" and node.source.openapi and resource_of(node).parent is None:
            # The top of an OpenAPI document is no schema, so its author means the nearest anchor.
            marked = next((each for each in node.ancestry() if _dynamic_anchor(each) == ""), None)
            if marked:
                return marked, None
        target = self._resolve(node, keyword)
        anchor = node.text(keyword).partition("#")[2]
        rivals = [each for each in self.dynamic_anchors if _dynamic_anchor(each) == anchor]
        return target, anchor if target in rivals and len(rivals) > 1 else None

    @cached_property
    def dynamic_anchors(self) -> dict[SchemaNode, str]:
        """The schemas that have one, with its name. That of a `$recursiveAnchor` is empty."""
        nodes = (node for root in self._roots for node in _schemas_in(root))
        return {node: name for node in nodes if (name := _dynamic_anchor(node)) is not None}

    def _resolve(self, node: SchemaNode, keyword: str) -> SchemaNode | None:
        reference = node.text(keyword)
        address, _, fragment = reference.partition("#")
        # Many files give an inner schema an id, and yet point from the top of the file.
        documents = [each for each in node.ancestry() if is_resource(each)]
        if address:
            other = self._document(address, node, documents[-1])
            if other is None:
                why = f"nothing is fetched; download {address[:200]} and name it as an import"
                node.refuse(keyword, why, f"ref:{address[:200]}")
                return None
            documents = [other]
        for document in documents:
            target = self._within(document, unquote(fragment))
            if target is not None:
                return target
        node.refuse(keyword, f"there is nothing at {reference[:200]}")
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
            for node in _schemas_in(document):
                anchors = (f"#{name}" for key in ("$anchor", "$dynamicAnchor") if (name := node.text(key)))
                for name in filter(None, (node.text("$id"), _old_id(node), *anchors)):
                    address, _, anchor = name.partition("#")
                    if address and _identifier(node):
                        index.setdefault(_base(node), node)
                    if anchor:
                        index.setdefault(f"{_base(node)}#{anchor}", node)
        return self._indexes[document]


def is_resource(node: SchemaNode) -> bool:
    """Whether references inside the node start from it."""
    return bool(node.tool or node.parent is None or _identifier(node))


def resource_of(node: SchemaNode) -> SchemaNode:
    return next(filter(is_resource, node.ancestry()))


def _schemas_in(document: SchemaNode) -> Iterator[SchemaNode]:
    """Every object and list that may be or hold a schema."""
    waiting = [document]
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node.value, dict | list):
            pairs = node.value.items() if isinstance(node.value, dict) else enumerate(node.value)
            inner = (str(key) for key, value in pairs if isinstance(value, dict | list))
            waiting += (node[key] for key in inner if key not in _DATA or node.key in _OF_NAMES)


def _dynamic_anchor(node: SchemaNode) -> str | None:
    return node.text("$dynamicAnchor") or ("" if node.get("$recursiveAnchor") is True else None)


def _old_id(node: SchemaNode) -> str:
    """Draft 4 spells it `id`."""
    if node.text("id") and any("draft-04" in each.text("$schema") for each in node.ancestry()):
        return node.text("id")
    return ""


def _identifier(node: SchemaNode) -> str:
    identifier = (node.text("$id") or _old_id(node)).partition("#")[0]
    # Generators write both at the top of a file, and mean both.
    return "" if identifier and node.parent and not node.tool and node.is_only_reference else identifier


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
