"""Reads JSON Schema, and the files that carry it, into the same model as RDF."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from semantic._util.document import Document
from semantic.errors import Code, SemanticError
from semantic.model import Json, Ontology

from ..idl_detection import introspection_in, is_avro
from ..thing_contexts import is_thing_description
from .asyncapi_reader import DIALECT, read_asyncapi
from .builder import Builder
from .idl import avro_interface, graphql_interface, protobuf_interface, read_interface
from .json_schema import is_schema, read_plain
from .nodes import SchemaNode, Source
from .openapi_reader import read_openapi, version_of
from .skills import find_skills, read_skills
from .things import as_schemas, read_thing
from .tools import find_tools, listed_tools, read_tools

__all__ = ["listed_tools", "read_classes", "read_idl", "read_schema"]


def read_schema(
    tree: Json,
    *,
    name: str,
    file: str | None = None,
    imports: Mapping[str, Json] | None = None,
    documents: Sequence[Document] = (),
) -> Ontology:
    """`imports` holds the parsed files that a `$ref` may lead to, by file name. `documents` are all files as given."""
    tree = _as_json(tree, file)
    own = next((each for each in documents if each.name == file), Document(file or name, b""))
    if is_avro(tree, own.name):
        return read_interface(avro_interface(tree, own, documents), name, own.name)
    if introspection := introspection_in(tree):
        return read_interface(graphql_interface(own, (), introspection), name, own.name)
    is_thing = is_thing_description(tree)
    root = SchemaNode(as_schemas(tree) if is_thing else tree, Source(file))
    root.source.openapi = version_of(root)
    root.source.dialect = root.text("$schema") or root.text("jsonSchemaDialect")
    if "asyncapi" in root:
        root.source.dialect = DIALECT
    others = [
        SchemaNode(other, replace(root.source, file=other_file, imported=True))
        for other_file, other in (imports or {}).items()
    ]
    builder = Builder(name, root, others)
    if root.source.openapi:
        return read_openapi(root, builder)
    if "asyncapi" in root:
        read_asyncapi(root, builder, documents)
    elif is_thing:
        read_thing(root, builder)
    elif (tools := find_tools(root)) is not None:
        read_tools(tools, builder)
    elif (skills := find_skills(root)) is not None:
        read_skills(skills, builder)
    elif is_schema(root):
        read_plain(root, builder)
    else:
        raise SemanticError(
            Code.UNKNOWN_FORMAT,
            "this is not a JSON Schema, OpenAPI or AsyncAPI document, Avro schema, MCP tool list, A2A agent card, "
            "OASF skill or JSON-LD",
            file,
        )
    return builder.finish()


def read_idl(document: Document, language: str, *, name: str, imports: Sequence[Document]) -> Ontology:
    """A file in the language `protobuf` or `graphql`."""
    restate = protobuf_interface if language == "protobuf" else graphql_interface
    return read_interface(restate(document, imports), name, document.name)


def read_classes(classes: Sequence[type], *, name: str) -> Ontology:
    """Each pydantic model or dataclass becomes a concept with the class's name."""
    from .python_classes import schemas_of  # Imports pydantic.

    root = SchemaNode(schemas_of(classes), Source(None))
    builder = Builder(name, root, ())
    concepts = [builder.new_concept(node.key, node) for node in root["classes"]]
    for concept, node in zip(concepts, root["classes"], strict=True):
        builder.add_record(concept, node, "root")
    return builder.finish()


def _as_json(tree: Json, file: str | None) -> Json:
    """A tree made in Python may hold tuples, dates, the number 200 as a key, or itself."""
    try:
        return json.loads(json.dumps(tree, default=str))
    except (ValueError, TypeError, RecursionError) as error:
        raise SemanticError(Code.BAD_SCHEMA, f"this can't be written as JSON: {error}", file) from None
