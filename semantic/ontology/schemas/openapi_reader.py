"""OpenAPI 3 and Swagger 2. An operation's parameters and the fields of its body are the fields of one concept."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from semantic.model import Ontology, Unenforceable
from semantic.model.operation import Location, Operation, Parameter, Response

from .builder import Builder
from .field_reader import Member
from .flattening import Parts, layout_of
from .json_schema import add_definitions
from .nodes import SchemaNode

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
# The specification says that parameters of these names are ignored.
_RESERVED_HEADERS = ("accept", "authorization", "content-type")
_LOCATIONS = {name: Location(name) for name in ("path", "query", "header", "cookie")} | {
    "formData": Location.BODY,
    "querystring": Location.WHOLE_QUERY,
}
_COLLECTION_STYLES = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}
_JSON, _FORM, _MULTIPART = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"
_ORIGIN = re.compile(r"^(?:[^/]*//[^/]*|[^/]*[.:{][^/]*)")


def version_of(root: SchemaNode) -> str:
    version = root.get("openapi") or root.get("swagger")
    return str(version) if isinstance(version, str | float | int) else ""


def read_openapi(root: SchemaNode, builder: Builder) -> Ontology:
    if not root.source.openapi.startswith(("2", "3")):
        raise root.fault(f"is OpenAPI {root.source.openapi[:20]}; we read Swagger 2 and OpenAPI 3")
    readers = list(_operation_readers(root, builder))
    concepts = [builder.new_concept(reader.name, reader.node) for reader in readers]
    for concept, reader in zip(concepts, readers, strict=True):
        reply = reader.read_reply()
        described = replace(
            concept,
            labels=reader.node.texts("summary"),
            descriptions=reader.node.texts("description") or reader.path_item.texts("description", "summary"),
            deprecated=reader.node.get("deprecated") is True,
            reply=None if reply is None else builder.add_reply(concept.name, reply),
        )
        request = reader.read_request()
        builder.add(replace(described, unenforceable=reader.unread_parts()), *request)
    if not readers:
        add_definitions([*root["components"]["schemas"], *root["definitions"]], builder)
    # Finished first, since a broken reference among the errors affects no message and so deserves no warning.
    ontology = builder.finish()
    pairs = zip(concepts, readers, strict=True)
    operations = {each.iri: reader.operation(ontology.concepts[each.iri].reply) for each, reader in pairs}
    return replace(ontology, operations=operations)


class _OperationReader:
    def __init__(
        self,
        root: SchemaNode,
        entry: SchemaNode,
        path_item: SchemaNode,
        method: str,
        node: SchemaNode,
        builder: Builder,
    ) -> None:
        self._root, self.path_item, self.node, self._builder = root, path_item, node, builder
        self._method = method
        self._path = entry.key if entry.parent is root["paths"] else ""
        self.name = node.text("operationId") or "_".join([node.key, *re.findall(r"\w+", entry.key)])
        self._follow = builder.references.follow
        self._reply: SchemaNode | None = None
        self._media_type = ""
        self._parameters: list[Parameter] = []

    def read_reply(self) -> SchemaNode | None:
        responses = self.node["responses"]
        successes = sorted((node for node in responses if node.key.startswith("2")), key=lambda node: node.key)
        # Beside a success, the default response is the error.
        schemas = (_content_schema(self._follow(entry)) for entry in successes or [responses["default"]])
        self._reply = next(filter(None, schemas), None)
        _warn_of_flaws(responses)
        return self._reply

    def read_request(self) -> tuple[list[Parts], list[Member]]:
        """The alternatives of the body, and the call's other fields."""
        parameters = self._declared_parameters()
        body = next((each for each in parameters if each.text("in") == "body"), None)
        parameters = [each for each in parameters if each is not body]
        if "requestBody" in self.node:
            body = self._follow(self.node["requestBody"])
        schema = _content_schema(body)
        variants = self._builder.variants(schema) if schema else []
        names = Counter({name for variant in variants for name in layout_of(variant, self._builder.flattener).members})
        members = []
        if schema and body and not names:
            variants, names = [], Counter(["body"])
            members.append(Member("body", [[schema]], body.get("required") is True, body))
            self._parameters.append(Parameter("body", Location.WHOLE_BODY, ""))
        self._read_encoding(body, parameters, set() if members else set(names))
        names.update(parameter.text("name") for parameter in parameters)
        return variants, [self._member(parameter, names) for parameter in parameters] + members

    def unread_parts(self) -> tuple[Unenforceable, ...]:
        """Call it after the request is read. A parameter or body that we can't read may be required."""
        parts = (*self.path_item["parameters"], *self.node["parameters"], self.node["requestBody"])
        return tuple(dict.fromkeys(flaw for part in parts for flaw in part.flaws))

    def operation(self, reply: str | None) -> Operation:
        """Call it after the reply and the request are read. `reply` is the IRI of the reply's concept."""
        entries = (entry for entry in self.node["responses"] if not entry.key.startswith("x-"))
        responses = tuple(response for entry in entries for response in self._responses(entry, reply))
        base_path = self._base_path() if self._path else ""
        parameters = tuple(self._parameters)
        return Operation(self._method.upper(), self._path, base_path, self._media_type, parameters, responses)

    def _declared_parameters(self) -> list[SchemaNode]:
        """An operation's own parameter replaces its path's."""
        found = {}
        for entry in (*self.path_item["parameters"], *self.node["parameters"]):
            if (parameter := self._follow(entry)) is None:
                continue
            location, name = parameter.text("in"), parameter.text("name")
            if not name and parameter.get("required") is True:
                entry.refuse("required", "the parameter has no name")
            elif not name:
                parameter.warn("is a parameter without a name, and is left out")
            elif location != "header" or name.lower() not in _RESERVED_HEADERS:
                found[location, name] = parameter
        return list(found.values())

    def _member(self, parameter: SchemaNode, names: Counter[str]) -> Member:
        name = written = parameter.text("name")
        if names[name] > 1:
            while names[name]:
                name = f"{parameter.text('in')}_{name}"
            names[name] += 1
            parameter.warn(f"is called {name}, because the operation has another {written}")
        schema = _content_schema(parameter)
        if schema is None:
            # Swagger 2 writes the schema's keywords on the parameter itself.
            own = {key: value for key, value in parameter.value.items() if key != "required" and value != "file"}
            schema = SchemaNode(own, parameter.source, parameter.parent, parameter.key)
        location = _LOCATIONS.get(parameter.text("in"), Location.UNKNOWN)
        media = _preferred_media(parameter)
        self._parameters.append(
            Parameter(name, location, written, *_style(parameter, location), media.key if media else "")
        )
        return Member(name, [[schema]], parameter.get("required") is True or location is Location.PATH, parameter)

    def _read_encoding(self, body: SchemaNode | None, parameters: list[SchemaNode], properties: set[str]) -> None:
        """The media type of the body, and the styles that it gives its properties."""
        form = [each for each in parameters if each.text("in") == "formData"]
        if media := body and _preferred_media(body):
            self._media_type = media.key
            self._parameters += (
                Parameter(each.key, Location.BODY, each.key, *_style(each, Location.BODY), each.text("contentType"))
                for each in media["encoding"]
                if each.key in properties
            )
        elif body:
            self._media_type = min(self._swagger_media_types("consumes"), key=_json_first)
        elif form:
            listed = self._swagger_media_types("consumes")
            has_file = any(each.get("type") == "file" for each in form)
            self._media_type = _MULTIPART if has_file or (_MULTIPART in listed and _FORM not in listed) else _FORM

    def _responses(self, entry: SchemaNode, reply: str | None) -> Iterator[Response]:
        status = entry.key.replace("xx", "XX")
        response = self._follow(entry) or entry
        bodies = {media.key: media["schema"] for media in response["content"]}
        if "schema" in response:
            bodies = dict.fromkeys(self._swagger_media_types("produces"), response["schema"])
        if not bodies:
            yield Response(status)
        for media_type, schema in bodies.items():
            if reply and self._reply and (schema.source, schema.value) == (self._reply.source, self._reply.value):
                yield Response(status, media_type, reply, self._builder.wrappers.get(reply, ""))
            else:
                yield Response(status, media_type)

    def _swagger_media_types(self, key: str) -> list[str]:
        listed = self.node[key] if key in self.node else self._root[key]
        return [each.value for each in listed if isinstance(each.value, str)] or [_JSON]

    def _base_path(self) -> str:
        """The path of the first server that applies, with the defaults of its variables."""
        url = self._root.text("basePath")
        if holder := next((each for each in (self.node, self.path_item, self._root) if each.get("servers")), None):
            server = holder["servers"]["0"]
            url = server.text("url")
            for variable in server["variables"]:
                url = url.replace(f"{{{variable.key}}}", str(variable.get("default") or ""))
        return f"/{_ORIGIN.sub('', url).strip('/')}".rstrip("/")


def _operation_readers(root: SchemaNode, builder: Builder) -> Iterator[_OperationReader]:
    follow = builder.references.follow
    for entry in (*root["paths"], *root["webhooks"]):
        if not entry.key.startswith("x-") and (path_item := follow(entry)):
            for method in (each for each in path_item if each.key in _METHODS):
                if node := follow(method):
                    yield _OperationReader(root, entry, path_item, method.key, node, builder)
            _warn_of_flaws(path_item)
        _warn_of_flaws([entry])


def _warn_of_flaws(nodes: Iterable[SchemaNode]) -> None:
    """For operations and responses that can't be read. They become no concept, so no message gets past them."""
    for node in nodes:
        node.source.warnings.update(dict.fromkeys(flaw.detail for flaw in node.flaws))


def _style(node: SchemaNode, location: Location) -> tuple[str, bool]:
    """`style` and `explode`, with their defaults, or what stands for a `collectionFormat` of Swagger 2."""
    default = "simple" if location in (Location.PATH, Location.HEADER) else "form"
    if node.get("type") == "array":
        return _COLLECTION_STYLES.get(node.text("collectionFormat"), default), node.text("collectionFormat") == "multi"
    style, explode = node.text("style") or default, node.get("explode")
    return style, explode if isinstance(explode, bool) else style in ("form", "cookie")


def _json_first(media_type: str) -> tuple[bool, bool]:
    return media_type != _JSON, "json" not in media_type


def _preferred_media(holder: SchemaNode) -> SchemaNode | None:
    return min(holder["content"], key=lambda node: ("schema" not in node, _json_first(node.key)), default=None)


def _content_schema(holder: SchemaNode | None) -> SchemaNode | None:
    """The schema of a parameter, body or response; that of JSON where there are several."""
    places = (holder, _preferred_media(holder)) if holder else ()
    return next((node["schema"] for node in places if node and "schema" in node), None)
