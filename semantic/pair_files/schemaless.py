"""The ontology of a side that has no schema."""

from collections.abc import Iterable
from urllib.parse import quote

from semantic.model import ANY, Concept, Ontology, minted_namespace

ONLY_OPERATION = "message"
"""The operation of a side whose folder names none."""

WHOLE_CONTENT = "@value"
"""The key under which rules find content that is no object, and write such content."""


def reply_name(operation: str) -> str:
    return f"{operation}_result"


def schemaless(name: str, operations: Iterable[str] = ()) -> Ontology:
    """Each operation, and its reply, takes any JSON.

    >>> [each.name for each in schemaless("shop").concepts.values()]
    ['message', 'message_result']
    """

    def concept(called: str, reply: str | None = None) -> Concept:
        iri = minted_namespace(name) + quote(called, safe="", errors="backslashreplace")
        return Concept(iri=iri, name=called, reply=reply, other_fields=ANY, wrapper=WHOLE_CONTENT, is_schemaless=True)

    concepts: dict[str, Concept] = {}
    for operation in list(operations) or [ONLY_OPERATION]:
        reply = concept(reply_name(operation))
        call = concept(operation, reply.iri)
        concepts |= {call.iri: call, reply.iri: reply}
    return Ontology(name, concepts, {})


def is_schemaless(ontology: Ontology) -> bool:
    return any(each.is_schemaless for each in ontology.concepts.values())
