"""Interface definition languages. Each one's own parser reads a file, and we restate its types as JSON Schema."""

from collections.abc import Sequence

from semantic._util.document import Document
from semantic._util.installation import require_extra
from semantic.model import Json

from .interface import Interface, read_interface

__all__ = ["Interface", "avro_interface", "graphql_interface", "protobuf_interface", "read_interface"]


def protobuf_interface(document: Document, imports: Sequence[Document]) -> Interface:
    require_extra("protobuf", "grpc_tools", "the reader of protobuf", document.name)
    from .protobuf_reader import restate

    return restate(document, imports)


def avro_interface(tree: Json, document: Document, imports: Sequence[Document], at: Sequence[str] = ()) -> Interface:
    """`at` is the place of the tree in the document."""
    require_extra("avro", "avro", "the reader of Avro", document.name)
    from .avro_reader import restate

    return restate(tree, document, imports, at)


def graphql_interface(document: Document, imports: Sequence[Document], introspection: Json = None) -> Interface:
    require_extra("graphql", "graphql", "the reader of GraphQL", document.name)
    from .graphql_reader import restate

    return restate(document, imports, introspection)
