"""Terms that stand in a file which an ontology imports and nobody gave. What that file demands of them is unknown."""

from collections.abc import Iterable, Sequence

from semantic.model import Unenforceable
from semantic.model.ontology import namespace_of

from .graph import Graph
from .namespaces import DC, OM, OWL, PREFIXES, SAREF, local_name, usual_spelling

# We read these vocabularies without their files, or they only annotate.
_UNDERSTOOD = (
    *(str(each).rstrip("#/") for each in (*PREFIXES.values(), OM, DC)),
    *("http://qudt.org/", "http://purl.org/vocab/vann", "http://datashapes.org/dash"),
    *(f"{SAREF}{name}" for name in ("Measurement", "PropertyValue", "UnitOfMeasure", "hasValue", "isMeasuredIn")),
)
_FILE_ENDINGS = (".owl", ".ttl", ".rdf", ".nt", ".jsonld")


def terms_from(imports: Sequence[str], graph: Graph, terms: Iterable[str]) -> dict[str, Unenforceable]:
    """An import has the terms under its own IRI. One without any may have each term that nothing describes."""
    imports = [iri for iri in imports if not _is_understood(iri)]
    if not imports:
        return {}
    own = tuple(f"{header.rstrip('#/')}{end}" for header in graph.typed(OWL.Ontology) for end in "#/")
    foreign = [iri for iri in terms if not _is_understood(iri) and namespace_of(iri) not in own]
    found = {iri: each for each in imports for iri in foreign if iri.startswith(_namespaces(each))}
    for unmatched in [each for each in imports if each not in found.values()][:1]:
        found |= {iri: unmatched for iri in foreign if iri not in found and not graph.about(iri)}
    constraints = {each: _constraint(each) for each in imports}
    return {iri: constraints[each] for iri, each in found.items()}


def _is_understood(iri: str) -> bool:
    return any(usual_spelling(each).startswith(_UNDERSTOOD) for each in (iri, f"{iri}/"))


def _namespaces(iri: str) -> tuple[str, ...]:
    stems = {iri.rstrip("#/"), *(iri.removesuffix(ending) for ending in _FILE_ENDINGS)}
    return tuple(stem + end for stem in stems for end in "#/")


def _constraint(iri: str) -> Unenforceable:
    detail = f"what {iri} demands of its terms can't be enforced: imports are not fetched; name its file with --import"
    return Unenforceable.named(f"import.{local_name(iri)}", detail)
