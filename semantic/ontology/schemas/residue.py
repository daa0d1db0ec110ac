"""What the model's types leave over of a schema: assertions for a validator, and what nothing can check."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from semantic.model import Concept, Json, SchemaAssertion, Unenforceable, ValueType
from semantic.model.assertions import DEFINITIONS, subschemas_used

from .discriminators import Discriminators, Subtype
from .flattening import Flattener, Fork, Selection
from .formats import ASSERTED_FORMATS
from .nodes import ASSERTED, SchemaNode
from .rewriting import Rewriter, is_in_draft

_Holder = TypeVar("_Holder", ValueType, Concept)

_SUSPECTS = ASSERTED | {"const", "enum", "format", "items", "prefixItems"}
_COMPANIONS = {
    "if": ("then", "else"),
    "contains": ("minContains", "maxContains"),
    "patternProperties": ("additionalProperties",),
    "prefixItems": ("items",),
}


@dataclass(frozen=True, slots=True)
class Residue:
    assertions: tuple[SchemaAssertion, ...] = ()
    unenforceable: tuple[Unenforceable, ...] = ()
    refuses_null: bool = False

    def __add__(self, other: "Residue") -> "Residue":
        return Residue(
            tuple(dict.fromkeys(self.assertions + other.assertions)),
            tuple(dict.fromkeys(self.unenforceable + other.unenforceable)),
            self.refuses_null or other.refuses_null,
        )

    def on(self, holder: _Holder) -> _Holder:
        if self == NO_RESIDUE:
            return holder
        joined = Residue(holder.assertions, holder.unenforceable) + self
        return replace(holder, assertions=joined.assertions, unenforceable=joined.unenforceable)


NO_RESIDUE = Residue()


class ResidueReader:
    def __init__(self, flattener: Flattener, discriminators: Discriminators) -> None:
        self._rewriter = Rewriter(flattener, discriminators)
        self.subschemas = self._rewriter.subschemas
        self._of_node: dict[SchemaNode, Residue] = {}
        self._takes_null: dict[str, bool] = {}

    def of_nodes(self, nodes: Iterable[SchemaNode]) -> Residue:
        """Of the keywords that no type can hold, wherever the nodes are used."""
        residue = NO_RESIDUE
        for node in nodes:
            if not _SUSPECTS.isdisjoint(node.keywords):
                if node not in self._of_node:
                    self._of_node[node] = self._read(node)
                if self._of_node[node] is not NO_RESIDUE:
                    residue += self._of_node[node]
            if node.flaws:
                residue += Residue(unenforceable=node.flaws)
        return residue

    def of_forks(self, forks: Iterable[Fork]) -> Residue:
        return sum((self.of_keywords(fork.node, [fork.keyword]) for fork in forks), NO_RESIDUE)

    def of_keywords(self, node: SchemaNode, keywords: Iterable[str]) -> Residue:
        return self._asserting(self._rewriter.part(node, keywords, None))

    def of_whole(self, nodes: Iterable[SchemaNode]) -> Residue:
        return sum((self._asserting(self._rewriter.reference(node, None)) for node in nodes), NO_RESIDUE)

    def of_selection(self, selection: Selection) -> Residue:
        return self._asserting(selection.schema)

    def of_subtypes(self, subtypes: Iterable[Subtype]) -> Residue:
        """That an object is the subtype which its discriminator names."""
        options = [
            {"allOf": [each.parts.selection.schema, self._rewriter.reference(each.definition, None)]}
            for each in subtypes
            if each.parts.selection
        ]
        return self._asserting({"anyOf": options})

    def of_dynamic(self, schema: SchemaNode, member: str | None) -> Residue:
        """For a message's schema, or that of one member: all of it, if a reference depends on the way to it."""
        if not self._rewriter.dynamic:
            return NO_RESIDUE
        whole = self._rewriter.reference(schema, self._rewriter.scope_at(schema))
        text = self._rewriter.text_of(whole if member is None else {"properties": {member: whole}})
        used = subschemas_used(text, self.subschemas)
        return (
            NO_RESIDUE
            if self._rewriter.dynamic.isdisjoint(used)
            else Residue((SchemaAssertion(text),), self._flaws(used))
        )

    def _read(self, node: SchemaNode) -> Residue:
        asserted = [keyword for keyword, value in node.keywords.items() if _is_asserted(keyword, value)]
        if not asserted:
            return NO_RESIDUE
        if any(keyword.startswith("unevaluated") for keyword in asserted):
            return self.of_whole([node])
        # A keyword of a later draft is enforced too, as its author means, but can't loosen one of the draft's own.
        companions = (each for keyword in asserted for each in _COMPANIONS.get(keyword, ()) if each in node.keywords)
        asserted += [each for each in companions if each != "minContains" or is_in_draft(each, node)]
        schema = self._rewriter.part(node, dict.fromkeys(asserted), None)
        if "patternProperties" in schema:
            schema["properties"] = dict.fromkeys(node.keywords.get("properties", ()), True)
        residue = self._asserting(schema)
        if "prefixItems" in asserted and "items" in asserted and not is_in_draft("prefixItems", node):
            residue += self.of_keywords(node, ["items"])
        return residue

    def _asserting(self, schema: Json) -> Residue:
        rewriter = self._rewriter
        text = rewriter.text_of(schema)
        used = subschemas_used(text, self.subschemas) if rewriter.flaws or rewriter.dynamic else []
        if not rewriter.dynamic.isdisjoint(used):
            return Residue(unenforceable=self._flaws(used))  # The message's own assertion covers it.
        flaws = self._flaws(used)
        try:
            refuses_null = not flaws and not self._admits_null(schema)
        except RecursionError:
            refuses_null = True
            self._takes_null.clear()
        return Residue((SchemaAssertion(text),), flaws, refuses_null)

    def _flaws(self, used: Sequence[str]) -> tuple[Unenforceable, ...]:
        return tuple(self._rewriter.flaws[name] for name in used if name in self._rewriter.flaws)

    def _admits_null(self, schema: Mapping[str, Json] | bool) -> bool:
        """Decided here, since a union holds one flag for the null of all its options."""
        if isinstance(schema, bool):
            return schema
        admits = self._admits_null
        name = schema.get("$ref", "").removeprefix(DEFINITIONS)
        if name and name not in self._takes_null:
            self._takes_null[name] = True
            self._takes_null[name] = admits(json.loads(self.subschemas[name]))
        return (
            self._takes_null.get(name, True)
            and "null" in schema.get("type", ["null"])
            and None in schema.get("enum", [None])
            and schema.get("const") is None
            and not admits(schema.get("not", False))
            and all(map(admits, schema.get("allOf", ())))
            and any(map(admits, schema.get("anyOf", [True])))
            and sum(map(admits, schema.get("oneOf", [True]))) == 1
            and ("if" not in schema or admits(schema.get("then" if admits(schema["if"]) else "else", True)))
        )


def _is_asserted(keyword: str, value: Json) -> bool:
    if keyword in ("const", "enum"):
        return any(isinstance(each, dict | list) for each in (value if keyword == "enum" else [value]))
    if keyword in ("items", "prefixItems"):
        return isinstance(value, list)
    if keyword == "format":
        return value in ASSERTED_FORMATS
    return keyword in ASSERTED and not (keyword.startswith("unevaluated") and value is True)
