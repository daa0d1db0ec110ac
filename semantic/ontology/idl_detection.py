"""Tells protobuf, GraphQL and Avro by their content, without importing their parsers."""

import re
from pathlib import PurePath

from semantic._util.document import Document
from semantic.model import Json

_BOM = rb"(?:\xef\xbb\xbf)?"
_PROTOBUF = re.compile(
    _BOM
    + rb"""(?:\s++|//[^\r\n]*+|/\*.*?\*/)*+
    (?: (?:syntax|edition)\s*= | package\s+[\w.]+\s*; | import\s+(?:\w+\s+)?["'] | option\s+[\w.()]+\s*=
      | (?:message|service)\s+\w+\s*\{ | enum\s+\w+\s*\{\s*\w+\s*= )""",
    re.DOTALL | re.VERBOSE,
)
_GRAPHQL = re.compile(
    _BOM
    + rb'''(?:\s++|\#[^\r\n]*+|""".*?"""|"(?:[^"\\\r\n]|\\.)*+")*+
    (?: (?:extend\s+)? (?: (?:type|input|interface|union|enum|scalar)\s+\w | schema\s*[{@] )
      | directive\s*@ | (?:query|mutation|subscription)(?:\s+\w+)?\s*[({] )''',
    re.DOTALL | re.VERBOSE,
)
_ENDINGS = {".proto": "protobuf", ".graphql": "graphql", ".graphqls": "graphql", ".gql": "graphql"}
_AVRO_PARTS = {"record": "fields", "error": "fields", "enum": "symbols", "fixed": "size"}


def language_of(document: Document) -> str:
    """`protobuf`, `graphql`, or nothing. The ending counts where a fault in the first lines hides the language."""
    if _PROTOBUF.match(document.data):
        return "protobuf"
    if _GRAPHQL.match(document.data):
        return "graphql"
    is_json = re.match(_BOM + rb'\s*\{\s*"', document.data)
    return "" if is_json else _ENDINGS.get(PurePath(document.name).suffix.lower(), "")


def is_avro(tree: Json, file: str) -> bool:
    if file.lower().endswith((".avsc", ".avpr")):
        return True
    if isinstance(tree, dict) and isinstance(tree.get("protocol"), str):
        return "messages" in tree or "types" in tree
    return any(map(_is_named_avro_type, tree if isinstance(tree, list) else [tree]))


def _is_named_avro_type(tree: Json) -> bool:
    kind = tree.get("type") if isinstance(tree, dict) else None
    if kind in ("array", "map"):
        return _is_named_avro_type(tree.get("items") or tree.get("values"))
    return isinstance(kind, str) and kind in _AVRO_PARTS and ("name" in tree or _AVRO_PARTS[kind] in tree)


def introspection_in(tree: Json) -> Json:
    """The result of GraphQL's introspection query, with or without the `data` around it; else None."""
    data = tree.get("data", tree) if isinstance(tree, dict) else None
    return data if isinstance(data, dict) and "__schema" in data else None
