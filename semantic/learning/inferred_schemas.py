"""A schema for a side that has none: a list of tools, which holds a checksum for as long as nobody edits it."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote

from semantic._util.document import Document, document_of
from semantic._util.yaml_reader import read_yaml
from semantic.gate.rule_pointers import REQUEST
from semantic.model import Json
from semantic.ontology.unit_overrides import INFER_UNITS
from semantic.pair_files import Side

from .lessons import Lesson
from .shapes import Shape

_MARK = "Inferred from the examples. Learning again replaces it, unless you edit it. Checksum: {:08x}"
_NO_FIELDS = {"type": "object", "properties": {}, "additionalProperties": False}


def is_open_to_inference(side: Side) -> bool:
    if side.schema is None:
        return True
    document = document_of(side.schema, side.name)
    if side != Side(side.name, side.schema) or _MARK[:20].encode() not in document.data:
        return False
    tree = read_yaml(document)
    return isinstance(tree, dict) and tree == _marked(tree.get("tools"))


def with_inferred_schema(side: Side, lessons: Sequence[Lesson], *, is_source: bool) -> Side:
    """A side whose messages are no objects gets none."""
    tools: dict[str, dict[str, Json]] = {}
    for lesson in lessons:
        sends = is_source != lesson.is_reply
        contents = [each.source if sends else each.target for each in lesson.examples if not each.rejected]
        if not all(isinstance(each, dict) for each in contents):
            return Side(side.name)
        name = (lesson.operation if is_source else lesson.called).name
        shape = _without_request(lesson.sent_shape) if sends else lesson.delivered_shape
        schema = shape.schema() or _NO_FIELDS
        tools.setdefault(name, {"name": name, "inputSchema": _NO_FIELDS})
        tools[name]["outputSchema" if lesson.is_reply else "inputSchema"] = schema
    text = json.dumps(_marked(list(tools.values())), indent=2, ensure_ascii=False) + "\n"
    file = Document(f"{quote(side.name, safe='')}.schema.json", text.encode(errors="backslashreplace"))
    return replace(side, schema=file)


def _without_request(shape: Shape) -> Shape:
    return replace(shape, fields={key: each for key, each in shape.fields.items() if key != REQUEST})


def _marked(tools: Json) -> dict[str, Json]:
    checksum = zlib.crc32(json.dumps(tools, default=str).encode())
    # The examples show what becomes of a number, whatever its name suggests.
    return {"$comment": _MARK.format(checksum), INFER_UNITS: False, "tools": tools}
