"""The IRIs that we read and write."""


class Namespace:
    """`OWL.Class` is the IRI of owl:Class."""

    def __init__(self, iri: str) -> None:
        self._iri = iri

    def __getattr__(self, name: str) -> str:
        iri = self.__dict__[name] = self._iri + name
        return iri

    def __str__(self) -> str:
        return self._iri


RDF = Namespace("http://www.w3.org/1999/02/22-rdf-syntax-ns#")
RDFS = Namespace("http://www.w3.org/2000/01/rdf-schema#")
OWL = Namespace("http://www.w3.org/2002/07/owl#")
XSD = Namespace("http://www.w3.org/2001/XMLSchema#")
SKOS = Namespace("http://www.w3.org/2004/02/skos/core#")
SKOSXL = Namespace("http://www.w3.org/2008/05/skos-xl#")
SH = Namespace("http://www.w3.org/ns/shacl#")
SCHEMA = Namespace("https://schema.org/")
QUDT = Namespace("http://qudt.org/schema/qudt/")
OM = Namespace("http://www.ontology-of-units-of-measure.org/resource/om-2/")
SAREF = Namespace("https://saref.etsi.org/core/")
DC = Namespace("http://purl.org/dc/terms/")
LINKML = Namespace("https://w3id.org/linkml/")
OBO = Namespace("http://purl.obolibrary.org/obo/")
OBO_IN_OWL = Namespace("http://www.geneontology.org/formats/oboInOwl#")
OURS = Namespace("urn:semantic-interop:vocabulary#")
"""An export's annotations, for what no standard vocabulary can express."""

PREFIXES = {
    "rdf": RDF,
    "rdfs": RDFS,
    "owl": OWL,
    "xsd": XSD,
    "skos": SKOS,
    "sh": SH,
    "schema": SCHEMA,
    "qudt": QUDT,
    "sem": OURS,
}

TOP_CLASSES = frozenset({OWL.Thing, RDFS.Resource})
CLASS_TYPES = frozenset({OWL.Class, RDFS.Class, SKOS.Concept})

_OTHER_SPELLINGS = {
    "http://schema.org/": SCHEMA,
    "http://purl.org/dc/dcam/": SCHEMA,  # Only for its domainIncludes and rangeIncludes.
    "http://purl.org/dc/elements/1.1/": DC,
    "https://qudt.org/schema/qudt/": QUDT,
    "http://qudt.org/schema/qudt#": QUDT,
    "http://qudt.org/1.1/schema/qudt#": QUDT,
    "http://qudt.org/2.1/schema/qudt/": QUDT,
    "http://data.nasa.gov/qudt/owl/qudt#": QUDT,
    "https://www.ontology-of-units-of-measure.org/resource/om-2/": OM,
    "https://w3id.org/saref#": SAREF,
    "http://saref.etsi.org/core/": SAREF,
}
_OTHER_NAMESPACES = tuple(_OTHER_SPELLINGS)


def usual_spelling(iri: str) -> str:
    """The IRI in the namespace by which we know its vocabulary."""
    if not iri.startswith(_OTHER_NAMESPACES):
        return iri
    other = next(filter(iri.startswith, _OTHER_NAMESPACES))
    return f"{_OTHER_SPELLINGS[other]}{iri.removeprefix(other)}"


def local_name(iri: str) -> str:
    trimmed = iri.rstrip("#/")
    cut = trimmed.rfind("#") + 1 or trimmed.rfind("/") + 1 or trimmed.rfind(":") + 1
    return trimmed[cut:]


def prefixed(iri: str) -> str | None:
    """`owl:Class` for an IRI of a vocabulary that has a prefix."""
    for prefix, namespace in PREFIXES.items():
        name = iri.removeprefix(str(namespace))
        if name != iri and name.isalnum() and name.isascii():
            return f"{prefix}:{name}"
    return None
