"""AsyncAPI 2 and 3. Each message is a concept, whose fields are those of its payload."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from semantic._util.document import Document
from semantic._util.yaml_reader import read_positions
from semantic.errors import Code, SemanticError
from semantic.model import Concept, Text, Unenforceable

from .builder import Builder
from .idl import avro_interface, protobuf_interface
from .nodes import SchemaNode

DIALECT = "http://json-schema.org/draft-07/schema#"
_JSON_SCHEMA = re.compile(r"\Z|application/(?:vnd\.aai\.asyncapi|schema\+(?:json|yaml))")


@dataclass
class _Message:
    node: SchemaNode
    name: str
    operations: list[SchemaNode] = field(default_factory=list)
    replies: list[SchemaNode] = field(default_factory=list)


def read_asyncapi(root: SchemaNode, builder: Builder, documents: Sequence[Document]) -> None:
    """`documents` are the files as they were given, for the payloads in other languages."""
    _Reader(root, builder, documents).read()


class _Reader:
    def __init__(self, root: SchemaNode, builder: Builder, documents: Sequence[Document]) -> None:
        self._root, self._builder = root, builder
        self._documents = {document.name: document for document in documents}
        self._version = str(root.get("asyncapi"))
        self._messages: dict[SchemaNode, _Message] = {}

    def read(self) -> None:
        if not self._version.startswith(("2", "3")):
            raise self._fault(self._root["asyncapi"], f"is {self._version[:20]}; we read AsyncAPI 2 and 3")
        for entry in self._members(self._root["channels"]):
            if channel := self._follow(entry):
                self._read_channel(channel, entry.key)
        for entry in self._members(self._root["operations"]):
            if operation := self._follow(entry):
                self._read_operation(operation, entry)
        for entry in self._members(self._root["components"]["messages"]):
            self._message(entry, entry.key)
        concepts = {node: self._builder.new_concept(each.name, node) for node, each in self._messages.items()}
        for node, message in self._messages.items():
            replies = [concepts[each] for each in dict.fromkeys(message.replies)]
            if len(replies) > 1:
                node.warn(f"has several replies, of which {replies[0].name} is taken for its answer")
            self._add(replace(concepts[node], reply=replies[0].iri if replies else None), message)

    def _read_channel(self, channel: SchemaNode, name: str) -> None:
        for entry in self._members(channel["messages"]):
            self._message(entry, entry.key)
        for operation in (channel[action] for action in ("publish", "subscribe") if action in channel):
            called = operation.text("operationId") or "_".join([operation.key, *re.findall(r"\w+", name)])
            holder = self._follow(operation["message"])
            for entry in () if holder is None or holder.value is None else [*holder["oneOf"]] or [holder]:
                if message := self._message(entry, called):
                    message.operations.append(operation)

    def _read_operation(self, operation: SchemaNode, entry: SchemaNode) -> None:
        reply = self._follow(operation["reply"])
        replies = [message.node for message in self._messages_of(reply)] if reply else []
        for message in self._messages_of(operation):
            if "messages" in operation or message.node not in replies:
                message.operations.append(entry)
                message.replies += replies

    def _messages_of(self, holder: SchemaNode) -> list[_Message]:
        """Those that an operation or its reply lists, else all of its channel's."""
        channel = holder if "messages" in holder else self._follow(holder["channel"])
        found = (self._message(entry, entry.key) for entry in (channel["messages"] if channel else ()))
        return [message for message in found if message]

    def _message(self, entry: SchemaNode, unnamed: str) -> _Message | None:
        node = self._follow(entry)
        if node is None:
            return None
        if not isinstance(node.value, dict):
            raise self._fault(node, "must be a message, which is an object")
        if node not in self._messages:
            key = node.key if node.parent and node.parent.key == "messages" and not node.key.isdecimal() else ""
            self._messages[node] = _Message(node, node.text("messageId") or key or node.text("name") or unnamed)
        return self._messages[node]

    def _add(self, concept: Concept, message: _Message) -> None:
        node = message.node
        traits = [self._builder.references.follow(each) for each in node["traits"]][::-1]
        # A trait overrides its message in AsyncAPI 2, and only adds to it in 3.
        layers = [each for each in ([*traits, node] if self._version < "3" else [node, *traits]) if each]
        names = [node.text("name"), *(each.text("operationId") or self._id_of(each) for each in message.operations)]
        about = [*layers, *filter(None, map(self._follow, message.operations))]
        payload, flaws = self._payload(node["payload"], _first(layers, "schemaFormat"))
        flaws += [flaw for each in node["traits"] for flaw in each.flaws]
        concept = replace(
            concept,
            labels=tuple(Text(text) for text in [_first(layers, "title")] if text),
            synonyms=tuple(Text(name) for name in dict.fromkeys(names) if name and name != concept.name),
            descriptions=tuple(Text(text) for key in ("summary", "description") if (text := _first(about, key))),
            unenforceable=(*flaws, *self._of_headers(concept, layers)),
        )
        self._builder.add_record(concept, payload, "value")

    def _id_of(self, operation: SchemaNode) -> str:
        return operation.key if self._version >= "3" else ""

    def _payload(self, payload: SchemaNode, format: str) -> tuple[SchemaNode, list[Unenforceable]]:
        if payload.text("$ref") and (target := self._builder.references.follow(payload)) and "schemaFormat" in target:
            payload = target
        if "schemaFormat" in payload and "schema" in payload:
            payload, format = payload["schema"], payload.text("schemaFormat")
        anything = SchemaNode({}, payload.source, payload.parent, payload.key)
        if payload.value is None:
            return anything, []
        if _JSON_SCHEMA.match(format):
            return payload, []
        written = self._builder.references.follow(payload)
        if written is None:
            return anything, list(payload.flaws)
        if "vnd.oai.openapi" in format:
            return self._as_openapi(written), []
        if restated := self._restated(written, format):
            return restated, []
        return anything, [payload.flaw("schemaFormat", f"we don't read {format[:100]}")]

    def _as_openapi(self, payload: SchemaNode) -> SchemaNode:
        """The same place in a copy of the file whose schemas have OpenAPI's `nullable`."""
        top = list(payload.ancestry())[-1]
        node = SchemaNode(top.value, replace(top.source, openapi="3.0.0", dialect=""))
        for key in payload.path:
            node = node[key]
        return node

    def _restated(self, written: SchemaNode, format: str) -> SchemaNode | None:
        file, imports = written.source.file or "", list(self._documents.values())
        document = self._documents.get(file) or Document(file, b"")
        if "avro" in format:
            interface = avro_interface(written.value, document, imports, written.path)
        elif "protobuf" in format and isinstance(written.value, str):
            place = f"{file} at {written.place}" if written.parent else file
            interface = protobuf_interface(Document(place, written.value.encode(errors="replace")), imports)
        else:
            return None
        root = interface.as_node(replace(written.source, dialect="", imported=False))
        if interface.whole is not None:
            return root["whole"]
        used = json.dumps(interface.definitions, default=str)
        tops = [key for key in interface.records if f'"#/$defs/{key}"' not in used] or interface.records
        if len(tops) != 1:
            raise self._fault(written, f"must define one message that no other holds, not {len(tops)}")
        return root["$defs"][tops[0]]

    def _of_headers(self, concept: Concept, layers: list[SchemaNode]) -> Iterator[Unenforceable]:
        """Content has no headers, so a message that needs one can't be shown to be valid."""
        for layer in (each for each in layers if "headers" in each):
            headers = self._builder.references.follow(layer["headers"]) or layer["headers"]
            schema, flaws = self._payload(headers, "")
            parts = self._builder.flattener.flatten([schema])
            required = [name for names in parts.values("required") for name in names]
            if required or flaws or parts.incomplete or parts.forks:
                needs = f"requires the header {required[0][:100]}" if required else "may require headers"
                detail = f"{concept.name} {needs}, which can't be enforced: the gate sees only the payload"
                yield Unenforceable.named(f"{concept.name}.headers", detail)
                return

    def _follow(self, node: SchemaNode) -> SchemaNode | None:
        """What can't be followed becomes no concept, so no message gets past it."""
        target = self._builder.references.follow(node)
        if target is None:
            node.source.warnings.update(dict.fromkeys(flaw.detail for flaw in node.flaws))
        return target

    def _members(self, holder: SchemaNode) -> SchemaNode:
        if not isinstance(holder.value, dict | None):
            raise self._fault(holder, "must be an object, with a member for each name")
        return holder

    def _fault(self, node: SchemaNode, predicate: str) -> SemanticError:
        document = self._documents.get(node.source.file or "")
        position = read_positions(document).get(node.path) if document else None
        line = position.line if position else None
        return SemanticError(Code.BAD_SCHEMA, f"{node.place} {predicate}", node.source.file, line)


def _first(nodes: Sequence[SchemaNode], key: str) -> str:
    return next(filter(None, (node.text(key) for node in nodes)), "")
