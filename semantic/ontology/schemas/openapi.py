"""OpenAPI 3 and Swagger 2. An operation's parameters and the fields of its body are the fields of one concept."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from .concepts import Builder
from .fields import Member
from .nodes import Node
from .objects import layout_of
from .parts import Parts
from .plain import add_definitions

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
# The specification says that parameters of these names are ignored.
_RESERVED_HEADERS = ("accept", "authorization", "content-type")


class _Operation(NamedTuple):
    route: str
    path_item: Node
    node: Node

    @property
    def name(self) -> str:
        return self.node.text("operationId") or "_".join([self.node.key, *re.findall(r"\w+", self.route)])


def version_of(root: Node) -> str:
    version = root.get("openapi") or root.get("swagger")
    return str(version) if isinstance(version, str | float | int) else ""


def read_openapi(root: Node, builder: Builder) -> None:
    if not root.source.openapi.startswith(("2", "3")):
        raise root.fault(f"is OpenAPI {root.source.openapi[:20]}; we read Swagger 2 and OpenAPI 3")
    operations = list(_operations(root, builder))
    concepts = [builder.new_concept(operation.name, operation.node) for operation in operations]
    for concept, operation in zip(concepts, operations, strict=True):
        reply = _reply_schema(operation.node, builder)
        described = replace(
            concept,
            labels=operation.node.texts("summary"),
            descriptions=operation.node.texts("description") or operation.path_item.texts("description", "summary"),
            deprecated=operation.node.get("deprecated") is True,
            reply=None if reply is None else builder.add_reply(concept.name, reply),
        )
        builder.add(described, *_request(operation, builder))
    if not operations:
        add_definitions([*root["components"]["schemas"], *root["definitions"]], builder)


def _operations(root: Node, builder: Builder) -> Iterator[_Operation]:
    for entry in (*root["paths"], *root["webhooks"]):
        path_item = None if entry.key.startswith("x-") else builder.references.follow(entry)
        if path_item is not None:
            nodes = (builder.references.follow(node) for node in path_item if node.key in _METHODS)
            yield from (_Operation(entry.key, path_item, node) for node in nodes if node is not None)


def _request(operation: _Operation, builder: Builder) -> tuple[list[Parts], list[Member]]:
    parameters = _parameters(operation, builder)
    body = next((each for each in parameters if each.text("in") == "body"), None)
    parameters = [each for each in parameters if each is not body]
    if "requestBody" in operation.node:
        body = builder.references.follow(operation.node["requestBody"])
    schema = None if body is None else _content_schema(body)
    ways = [] if schema is None else builder.ways(schema)
    names = Counter({name for way in ways for name in layout_of(way, builder.flattener).members})
    members = []
    if schema is not None and body is not None and not names:
        ways, names = [], Counter(["body"])
        members.append(Member("body", [[schema]], body.get("required") is True, body))
    names.update(parameter.text("name") for parameter in parameters)
    return ways, [_parameter_member(parameter, names) for parameter in parameters] + members


def _parameters(operation: _Operation, builder: Builder) -> list[Node]:
    """An operation's own parameter replaces its path's."""
    found = {}
    for entry in (*operation.path_item["parameters"], *operation.node["parameters"]):
        parameter = builder.references.follow(entry)
        if parameter is None:
            continue
        location, name = parameter.text("in"), parameter.text("name")
        if not name:
            parameter.warn("is a parameter without a name, and is left out")
        elif location != "header" or name.lower() not in _RESERVED_HEADERS:
            found[location, name] = parameter
    return list(found.values())


def _parameter_member(parameter: Node, names: Counter[str]) -> Member:
    name = parameter.text("name")
    if names[name] > 1:
        while names[name]:
            name = f"{parameter.text('in')}_{name}"
        names[name] += 1
        parameter.warn(f"is called {name}, because the operation has another {parameter.text('name')}")
    schema = _content_schema(parameter)
    if schema is None:
        # Swagger 2 writes the schema's keywords on the parameter itself.
        own = {key: value for key, value in parameter.value.items() if key != "required" and value != "file"}
        schema = Node(own, parameter.source, parameter.parent, parameter.key)
    required = parameter.get("required") is True or parameter.text("in") == "path"
    return Member(name, [[schema]], required, parameter)


def _reply_schema(operation: Node, builder: Builder) -> Node | None:
    responses = operation["responses"]
    successes = sorted((node for node in responses if node.key.startswith("2")), key=lambda node: node.key)
    # Beside a success, the default response is the error.
    for entry in successes or [responses["default"]]:
        response = builder.references.follow(entry)
        schema = None if response is None else _content_schema(response)
        if schema is not None:
            return schema
    return None


def _content_schema(holder: Node) -> Node | None:
    """The schema of a parameter, body or response; that of JSON where there are several."""
    media = sorted(holder["content"], key=lambda node: (node.key != "application/json", "json" not in node.key))
    return next((node["schema"] for node in (holder, *media) if "schema" in node), None)
