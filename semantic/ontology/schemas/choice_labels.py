"""The labels that a schema gives its enumerated values."""

from collections.abc import Iterator

from semantic.model import Json, Scalar

from .flattening import Parts
from .nodes import SchemaNode

_NAMES = (
    *("x-enum-varnames", "x-enumNames", "x-enum-names", "x-enumnames", "enumNames", "x-speakeasy-enums"),
    *("x-enum-labels", "x-enumLabels", "enumLabels", "enumItemLabels", "x-enum-titles", "enumTitles", "enum_titles"),
)
_DESCRIPTIONS = (
    *("x-enum-descriptions", "x-enumDescriptions", "enumDescriptions", "markdownEnumDescriptions"),
    "meta:enum",
)
_KEYS = frozenset((*_NAMES, *_DESCRIPTIONS, "x-ms-enum", "x-fern-enum", "options"))
_SHORTEST_WORD = 3


def labels_of(parts: Parts, values: list[Scalar]) -> list[tuple[str, ...]]:
    """For each value. Descriptions are worded too freely to compare, so they label only codes that are no words."""
    listing = [node for node in parts.nodes if isinstance(node.value, dict) and not _KEYS.isdisjoint(node.value)]
    option = _option(parts) if parts.taken and len(parts.enumeration or ()) == 1 else None
    if not (listing or option):
        return [()] * len(values)
    names: dict[str, list[str]] = {}
    descriptions: dict[str, list[str]] = {}
    for node in listing:
        for found, pairs in ((names, _names(node)), (descriptions, _under(node, _DESCRIPTIONS))):
            for value, label in pairs:
                if isinstance(label, str) and label.strip():
                    found.setdefault(_text(value), []).append(label.strip())
    for found, key in ((names, "title"), (descriptions, "description")) if option else ():
        found.setdefault(_text(values[0]), []).extend(text.value for text in option.texts(key))  # type: ignore[union-attr]
    labels = []
    for value in values:
        is_code = not isinstance(value, str) or sum(map(str.isalpha, value)) < _SHORTEST_WORD
        described = descriptions.get(_text(value), ()) if is_code else ()
        labels.append(tuple(dict.fromkeys(names.get(_text(value)) or described)))
    return labels


def _option(parts: Parts) -> Parts | None:
    """What describes one constant among several options. A title further out is the field's."""
    starts = [
        parts.nodes.index(branch)
        for fork in parts.taken
        if sum(each.get("type") != "null" for each in fork.branches) > 1
        for branch in fork.branches
        if branch in parts.nodes
    ]
    return Parts(parts.nodes[max(starts) :]) if starts else None


def _names(node: SchemaNode) -> Iterator[tuple[Json, Json]]:
    yield from _under(node, _NAMES)
    yield from zip(node.keywords.get("enum", ()), (each.value for each in node["options"]["enum_titles"]), strict=False)
    yield from ((each.get("value"), each.get("name")) for each in node["x-ms-enum"]["values"])
    yield from ((each.key, each.get("name")) for each in node["x-fern-enum"])


def _under(node: SchemaNode, keys: tuple[str, ...]) -> Iterator[tuple[Json, Json]]:
    """Each is a list in the order of `enum`, or an object by value."""
    listed = node.keywords.get("enum", [])
    for key in keys:
        labels = node.get(key)
        if isinstance(labels, dict):
            yield from labels.items()
        elif isinstance(labels, list) and listed:
            values = listed if len(labels) == len(listed) else [value for value in listed if value is not None]
            if len(labels) == len(values):
                yield from zip(values, labels, strict=True)
            else:
                node[key].warn(f"has {len(labels)} labels for {len(values)} values, so they are not used")


def _text(value: Json) -> str:
    """As the key of an object would spell it."""
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0" * isinstance(value, float))
