"""OpenAPI 3 and Swagger 2. An operation's parameters and the fields of its body are the fields of one concept."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from semantic.model import Concept, Direction, Ontology, Unenforceable
from semantic.model.operation import Location, Operation, Parameter, Response, is_stream, route_name

from .builder import Builder
from .field_reader import Member
from .flattening import Parts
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
    readers = [
        reader
        for section in ("paths", "webhooks")
        for entry in root[section]
        for reader in _operation_readers(entry, builder, is_served=section == "paths")
    ]
    usual = [reader for reader in readers if not reader.is_additional]
    _add_operations(usual, builder)
    # The rest is named last, so that a new callback or response renames nothing that an alignment may use.
    builder.read_waiting()
    for reader in readers:
        readers += reader.callbacks(readers)
    _add_operations([reader for reader in readers if not reader.iri], builder)
    for reader in readers:
        reader.add_further_replies()
    builder.read_waiting()
    for reader in readers:
        reader.add_streamed_replies()
    if not readers:
        add_definitions([*root["components"]["schemas"], *root["definitions"]], builder)
    # Finished first, since a broken reference among the errors affects no message and so deserves no warning.
    ontology = builder.finish()
    concepts = dict(ontology.concepts)
    if builder.has_one_way_fields:
        for reader in sorted(readers, key=lambda reader: reader.is_served):
            concepts |= {iri: replace(concepts[iri], direction=way) for iri, way in reader.directions().items()}
    return replace(ontology, concepts=concepts, operations={reader.iri: reader.operation() for reader in readers})


def _add_operations(readers: "list[_OperationReader]", builder: Builder) -> None:
    concepts = [builder.new_concept(reader.name, reader.node) for reader in readers]
    for concept, reader in zip(concepts, readers, strict=True):
        reader.add(concept)


class _OperationReader:
    def __init__(
        self, path_item: SchemaNode, method: SchemaNode, node: SchemaNode, builder: Builder, place: str, path: str
    ) -> None:
        """`place` names an operation that has no id. A webhook or a callback has no `path`."""
        self.path_item, self.node, self._builder = path_item, node, builder
        self._root = builder.references.roots[0]
        self.is_additional = method.parent is not path_item
        self._method, self._path = method.key, path
        self.name = node.text("operationId") or route_name(node.key, place)
        self.iri = ""
        self._follow = builder.references.follow
        self._replies: list[tuple[SchemaNode, str]] = []
        self._media_type = ""
        self._parameters: list[Parameter] = []

    @property
    def is_served(self) -> bool:
        return bool(self._path)

    def add(self, concept: Concept) -> None:
        self.iri, self.name = concept.iri, concept.name
        for _, schema in self._successes()[:1]:
            self._replies.append((schema, self._builder.add_reply(concept.name, schema)))
        _warn_of_flaws(self.node["responses"])
        body, variants, members = self._read_request()
        is_optional = bool(variants and body and body.get("required") is not True)
        described = replace(
            concept,
            labels=self.node.texts("summary"),
            descriptions=self.node.texts("description") or self.path_item.texts("description", "summary"),
            deprecated=self.node.get("deprecated") is True,
            reply=self._replies[0][1] if self._replies else None,
            without_body=tuple(member.name for member in members) if is_optional else None,
            unenforceable=self._unread_parts(body),
        )
        self._builder.add(described, variants, members)

    def add_further_replies(self) -> None:
        for status, schema in self._successes()[1:]:
            if self._reply_for(schema) is None:
                self._replies.append((schema, self._builder.add_reply(self.name, schema, f"_{status}")))

    def add_streamed_replies(self) -> None:
        """Where a success may also come as a stream, whose items have a schema of their own."""
        for entry in self._success_entries():
            for media in (self._follow(entry) or entry)["content"]:
                if is_stream(media.key) and (schema := self._media_schema(media)) and not self._reply_for(schema):
                    self._replies.append((schema, self._builder.add_reply(self.name, schema, "_stream")))

    def callbacks(self, known: "list[_OperationReader]") -> "list[_OperationReader]":
        """Those that are not yet known, since operations may share a callback."""
        found: list[_OperationReader] = []
        for entry in self.node["callbacks"]:
            for address in self._follow(entry) or ():
                found += _operation_readers(address, self._builder, is_served=False, place=f"{self.name} {entry.key}")
            _warn_of_flaws([entry])
        seen = {reader.node for reader in known} if found else set()
        return list({reader.node: reader for reader in found if reader.node not in seen}.values())

    def directions(self) -> dict[str, Direction]:
        """Of its messages. It is the server that calls a webhook or a callback."""
        ways = Direction.TO_SERVER, Direction.FROM_SERVER
        call, reply = ways if self.is_served else ways[::-1]
        return {self.iri: call} | {iri: reply for _, iri in self._replies}

    def operation(self) -> Operation:
        entries = (entry for entry in self.node["responses"] if not entry.key.startswith("x-"))
        responses = tuple(response for entry in entries for response in self._responses(entry))
        base_path = self._base_path() if self._path else ""
        parameters = tuple(self._parameters)
        tags = tuple(each.value for each in self.node["tags"] if isinstance(each.value, str))
        route = self._method.upper(), self._path, base_path
        return Operation(*route, self._media_type, parameters, responses, tags, self._api_keys())

    def _api_keys(self) -> tuple[Parameter, ...]:
        schemes = (*self._root["components"]["securitySchemes"], *self._root["securityDefinitions"])
        keys = (each for each in schemes if each.text("type") == "apiKey")
        return tuple(
            Parameter("", _LOCATIONS.get(each.text("in"), Location.UNKNOWN), each.text("name")) for each in keys
        )

    def _success_entries(self) -> list[SchemaNode]:
        """Beside a success, the default response is the error."""
        responses = self.node["responses"]
        successes = sorted((node for node in responses if node.key.startswith("2")), key=lambda node: node.key)
        return successes or [responses["default"]]

    def _successes(self) -> list[tuple[str, SchemaNode]]:
        """Each status that has a schema."""
        pairs = ((entry.key, self._schema(self._follow(entry))) for entry in self._success_entries())
        return [(status, schema) for status, schema in pairs if schema]

    def _reply_for(self, schema: SchemaNode | None) -> str | None:
        same = (
            iri for own, iri in self._replies if schema and (own.source, own.value) == (schema.source, schema.value)
        )
        return next(same, None)

    def _read_request(self) -> tuple[SchemaNode | None, list[Parts], list[Member]]:
        """The body, its alternatives, and the call's other fields."""
        parameters = self._declared_parameters()
        body = next((each for each in parameters if each.text("in") == "body"), None)
        parameters = [each for each in parameters if each is not body]
        if self.node.get("requestBody") is not None:
            body = self._follow(self.node["requestBody"])
        schema = self._schema(body)
        variants = self._builder.variants(schema) if schema else []
        names = Counter(self._builder.field_names(variants))
        members = []
        if body and not names:
            variants, names = [], Counter(["body"])
            members.append(Member("body", [[schema or self._any_body(body)]], body.get("required") is True, body))
            self._parameters.append(Parameter("body", Location.WHOLE_BODY, ""))
        self._read_encoding(body, parameters, set() if members else set(names))
        names.update(parameter.text("name") for parameter in parameters)
        return body, variants, [self._member(parameter, names) for parameter in parameters] + members

    def _any_body(self, body: SchemaNode) -> SchemaNode:
        """The schema of a body that has none: bytes are given as text."""
        kinds = [media.key for media in body["content"]]
        is_raw = kinds and not any(re.search(r"json|form|\*/\*", kind) for kind in kinds)
        return SchemaNode({"type": "string"} if is_raw else {}, body.source, body, "schema")

    def _unread_parts(self, body: SchemaNode | None) -> tuple[Unenforceable, ...]:
        """A parameter or body that we can't read may be required."""
        parts = [*self.path_item["parameters"], *self.node["parameters"], self.node["requestBody"]]
        parts += filter(None, (self._preferred_media(each) for each in (body, *parts[:-1]) if each))
        return tuple(dict.fromkeys(flaw for part in parts for flaw in part.flaws))

    def _preferred_media(self, holder: SchemaNode) -> SchemaNode | None:
        def rank(media: SchemaNode) -> tuple[bool, tuple[bool, bool]]:
            return self._media_schema(media) is None, _json_first(media.key)

        return min(holder["content"], key=rank, default=None) if "content" in holder else None

    def _media_schema(self, media: SchemaNode) -> SchemaNode | None:
        """A stream, which has a schema for its items, is a list."""
        media = self._follow(media) or media
        if "schema" in media:
            return media["schema"]
        if "itemSchema" not in media:
            return None
        return SchemaNode({"type": "array", "items": media.get("itemSchema")}, media.source, media, "itemSchema")

    def _schema(self, holder: SchemaNode | None) -> SchemaNode | None:
        """That of a parameter, body or response; that of JSON where there are several."""
        if holder is None or "schema" in holder:
            return holder and holder["schema"]
        media = self._preferred_media(holder)
        return media and self._media_schema(media)

    def _declared_parameters(self) -> list[SchemaNode]:
        """An operation's own parameter replaces its path's. The case of a header's name does not count."""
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
                found[location, name.lower() if location == "header" else name] = parameter
        return list(found.values())

    def _member(self, parameter: SchemaNode, names: Counter[str]) -> Member:
        name = written = parameter.text("name")
        if names[name] > 1:
            while names[name]:
                name = f"{parameter.text('in')}_{name}"
            names[name] += 1
            parameter.warn(f"is called {name}, because the operation has another {written}")
        schema = self._schema(parameter)
        if schema is None:
            # Swagger 2 writes the schema's keywords on the parameter itself.
            own = {key: value for key, value in parameter.value.items() if key != "required"}
            schema = SchemaNode(own, parameter.source, parameter.parent, parameter.key)
        location = _LOCATIONS.get(parameter.text("in"), Location.UNKNOWN)
        media = self._preferred_media(parameter)
        encoding = *_style(parameter, location), media.key if media else ""
        self._parameters.append(Parameter(name, location, written, *encoding, parameter.get("type") == "file"))
        return Member(name, [[schema]], parameter.get("required") is True or location is Location.PATH, parameter)

    def _read_encoding(self, body: SchemaNode | None, parameters: list[SchemaNode], properties: set[str]) -> None:
        """The media type of the body, and the styles that it gives its properties."""
        form = [each for each in parameters if each.text("in") == "formData"]
        if media := body and self._preferred_media(body):
            self._media_type = media.key
            self._parameters += (
                Parameter(each.key, Location.BODY, each.key, *_style(each, Location.BODY), each.text("contentType"))
                for each in (self._follow(media) or media)["encoding"]
                if each.key in properties
            )
            if media.key.startswith(_MULTIPART) and (schema := self._media_schema(media)):
                self._mark_files(schema)
            self._warn_of_other_schemas(media)
        elif body:
            self._media_type = min(self._swagger_media_types("consumes"), key=_json_first)
        elif form:
            listed = self._swagger_media_types("consumes")
            has_file = any(each.get("type") == "file" for each in form)
            self._media_type = _MULTIPART if has_file or (_MULTIPART in listed and _FORM not in listed) else _FORM

    def _mark_files(self, form: SchemaNode) -> None:
        listed = {each.field: each for each in self._parameters}
        for entry in (self._follow(form) or form)["properties"]:
            value = self._follow(entry) or entry
            if "items" in value:
                value = self._follow(value["items"]) or value
            if value.text("format") == "binary" or value.text("contentMediaType"):
                known = listed.get(entry.key) or Parameter(entry.key, Location.BODY, entry.key)
                listed[entry.key] = replace(known, is_file=True)
        self._parameters = list(listed.values())

    def _warn_of_other_schemas(self, chosen: SchemaNode) -> None:
        read = self._media_schema(chosen)
        for media in chosen.parent or ():
            if (schema := self._media_schema(media)) and read and schema.value != read.value:
                media.warn(f"is not read: the call has the fields of its {chosen.key[:100]} body")

    def _responses(self, entry: SchemaNode) -> Iterator[Response]:
        status = entry.key.replace("xx", "XX")
        response = self._follow(entry) or entry
        bodies = {media.key: self._media_schema(media) for media in response["content"]}
        if "schema" in response:
            bodies = dict.fromkeys(self._swagger_media_types("produces"), response["schema"])
        if not bodies:
            yield Response(status)
        for media_type, schema in bodies.items():
            if reply := self._reply_for(schema):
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


def _operation_readers(
    entry: SchemaNode, builder: Builder, *, is_served: bool, place: str = ""
) -> Iterator[_OperationReader]:
    """For one path, webhook or address of a callback."""
    follow, path = builder.references.follow, entry.key if is_served else ""
    if not entry.key.startswith("x-") and (path_item := follow(entry)):
        methods = [*(each for each in path_item if each.key in _METHODS), *path_item["additionalOperations"]]
        for method in methods:
            if node := follow(method):
                yield _OperationReader(path_item, method, node, builder, place or entry.key, path)
        _warn_of_flaws([*path_item, *methods])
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
