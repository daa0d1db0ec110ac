"""The IRIs with which alignment files speak."""

import re

from semantic.errors import did_you_mean
from semantic.model import Method, Relation

OWL = "http://www.w3.org/2002/07/owl#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SEMAPV = "https://w3id.org/semapv/vocab/"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SSSOM = "https://w3id.org/sssom/"
XSD = "http://www.w3.org/2001/XMLSchema#"
INTEROP = "urn:semantic-interop:alignment#"
"""What SSSOM and the OAEI format have no word for."""

BUILT_IN_PREFIXES = {"owl": OWL, "rdf": RDF, "rdfs": RDFS, "semapv": SEMAPV, "skos": SKOS, "sssom": SSSOM, "xsd": XSD}

CLOSE_MATCH = SKOS + "closeMatch"
NO_TERM = SSSOM + "NoTermFound"

# SKOS names the object's side: `a broadMatch b` says that b is the broader.
PREDICATES = {
    Relation.EQUIVALENT: SKOS + "exactMatch",
    Relation.NARROWER: SKOS + "broadMatch",
    Relation.BROADER: SKOS + "narrowMatch",
}

_SPELLINGS = {
    Relation.EQUIVALENT: [CLOSE_MATCH, OWL + "equivalentClass", OWL + "equivalentProperty", OWL + "sameAs"],
    Relation.NARROWER: [RDFS + "subClassOf", RDFS + "subPropertyOf"],
    Relation.BROADER: [SSSOM + "superClassOf"],
}
RELATIONS = {
    spelling.casefold(): relation
    for relation, others in _SPELLINGS.items()
    for spelling in (relation.value, PREDICATES[relation], *others)
}

_OTHER_RELATIONS = {
    *("relatedmatch", "related", "broader", "narrower", "mappingrelation", "seealso", "isdefinedby", "type"),
    *("differentfrom", "disjointwith", "propertydisjointwith", "complementof", "inverseof"),
    # The OAEI format's own.
    *("?", "~", "><", "hasinstance", "instanceof", "overlap", "overlaps"),
}

PUT_ON_HOLD = "MappingReview"
"""The justification of a row that a person sent to review, or limited to one operation.

As manual curation, other tools would act on it.
"""

METHODS = {
    method.casefold(): method
    for method in (
        *Method,
        PUT_ON_HOLD,
        "BackgroundKnowledgeBasedMatching",
        "InstanceBasedMatching",
        "LexicalMatching",
        "LexicalSimilarityThresholdMatching",
        "LogicalReasoning",
        "MappingChaining",
        "MappingInversion",
        "SemanticSimilarityThresholdMatching",
        "StructuralMatching",
    )
}


def local_name(iri: str) -> str:
    """What follows the namespace of an IRI, or the prefix of a CURIE."""
    return iri.rpartition("#")[2] if "#" in iri else re.split("[/:]", iri)[-1]


def is_other_relation(predicate: str) -> bool:
    """Whether it truly says something else than equal, narrower or broader, and is no misspelling of one."""
    name = local_name(predicate).casefold()
    if name in _OTHER_RELATIONS or predicate.casefold() in RELATIONS:
        return name in _OTHER_RELATIONS
    is_foreign = ":" in predicate and not predicate.startswith(tuple(BUILT_IN_PREFIXES.values()))
    return is_foreign and not did_you_mean(name, map(local_name, RELATIONS))
