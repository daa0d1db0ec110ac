"""Arguments and results are bare objects, whereas the gate's content holds the name of its concept."""

from semantic.errors import Code
from semantic.gate import Gate
from semantic.model import Concept, Json, Verdict


def judge(gate: Gate, concept: Concept, members: dict[str, Json]) -> Verdict:
    for key in (concept.type_key, "@type"):
        if key in members:
            detail = f"{concept.name} has no field {key}; leave it out"
            return Verdict.rejection(Code.UNKNOWN_FIELD, f"/{key}", detail)
    return gate.check_content({concept.type_key: concept.iri, **members})


def members_of(verdict: Verdict, target: Concept) -> dict[str, Json]:
    members = dict(verdict.content)
    del members[target.type_key]
    return members
