"""Alignments as RDF: SSSOM's annotated axioms, and bare triples such as `a skos:exactMatch b`."""

from collections.abc import Iterator

from semantic.errors import Code, SemanticError
from semantic.model import Alignment, Status
from semantic.ontology.rdf.graph import Graph, Literal, Node, is_iri
from semantic.ontology.turtle_writer import write_iri, write_prefixes, write_string

from .predicates import BUILT_IN_PREFIXES, INTEROP, OWL, RDF, RELATIONS, SSSOM, local_name
from .rows import EXTENSIONS, Row, alignment_of, rows_of
from .spreadsheets import join_list, split_list

_PREFIXES = BUILT_IN_PREFIXES | {"interop": INTEROP}
_SUBJECTS = (OWL + "annotatedSource", RDF + "subject", SSSOM + "subject_id")


def read_graph(graph: Graph) -> Alignment:
    statements = dict.fromkeys(node for subject in _SUBJECTS for node, _ in graph.having(subject))
    described = [row for node in statements if (row := _described(graph, node))]
    # A triple that has a description says no more than the description does.
    covered = {(row.source, row.target) for row in described}
    bare = [
        Row(subject, value, predicate)
        for subject, predicate, value in graph
        if predicate.casefold() in RELATIONS and is_iri(subject) and is_iri(value) and (subject, value) not in covered
    ]
    sets = graph.typed(SSSOM + "MappingSet")
    if not described and not bare and not sets:
        raise SemanticError(
            Code.BAD_ALIGNMENT, "this RDF holds no mappings, such as skos:exactMatch triples", graph.file
        )
    names = (graph.text(sets[0], f"{INTEROP}{side}_name") or "" for side in ("source", "target") if sets)
    return alignment_of(described + bare, graph.file, *names)


def _described(graph: Graph, node: str) -> Row | None:
    said = {local_name(predicate): values for predicate, values in graph.about(node).items()}

    def text(*names: str) -> str:
        values = next((said[name] for name in names if name in said), [""])
        if len(values) > 1 and names[0] not in ("comment", "reviewer_label"):
            raise SemanticError(
                Code.BAD_ALIGNMENT, f"a mapping has more than one {names[0]}: {_text(values[0])}", graph.file
            )
        return "|".join(map(_text, values))

    target = next((said[name][0] for name in ("annotatedTarget", "object", "object_id") if name in said), None)
    if not is_iri(target):
        return None
    return Row(
        text("annotatedSource", "subject", "subject_id"),
        target,
        text("annotatedProperty", "predicate", "predicate_id"),
        negated=bool(text("predicate_modifier")),
        confidence=text("confidence"),
        status=text("status", "ext_status"),
        agreement=text("reviewer_agreement"),
        method=text("mapping_justification"),
        evidence=split_list(text("comment")),
        source_label=text("subject_label"),
        target_label=text("object_label"),
        decided_by=text("reviewer_label", "reviewer_id"),
        decided_at=text("decided_at", "review_date"),
        extensions={name: text(name) for name in EXTENSIONS},
    )


def _text(node: Node) -> str:
    return node.text.strip() if isinstance(node, Literal) else node


def write_turtle(alignment: Alignment) -> str:
    """Only a mapping that is accepted everywhere is asserted, so that no reasoner acts on the others."""
    names = {"interop:source_name": alignment.source_name, "interop:target_name": alignment.target_name}
    blocks = [
        write_prefixes(_PREFIXES),
        " ;\n    ".join(["[] a sssom:MappingSet", *_literals(names)]) + " .",
        *(_axiom(row) for row in rows_of(alignment)),
    ]
    return "\n\n".join(blocks) + "\n"


def _axiom(row: Row) -> str:
    source, target = write_iri(row.source, verbatim=True), write_iri(row.target, verbatim=True)
    predicate = f"skos:{local_name(row.predicate)}"
    texts = {
        "interop:status": row.status,
        "sssom:predicate_modifier": "Not" * row.negated,
        "sssom:subject_label": row.source_label,
        "sssom:object_label": row.target_label,
        "rdfs:comment": join_list(row.evidence),
        "sssom:reviewer_label": row.decided_by,
        "interop:decided_at": row.decided_at,
        **{f"interop:{name}": text for name, text in row.extensions.items()},
    }
    parts = [
        "[] a owl:Axiom",
        f"owl:annotatedSource {source}",
        f"owl:annotatedProperty {predicate}",
        f"owl:annotatedTarget {target}",
        f'sssom:confidence "{row.confidence}"^^xsd:double',
        f"sssom:mapping_justification semapv:{row.method}",
        *_literals(texts),
    ]
    asserted = (
        f"{source} {predicate} {target} .\n"
        if row.status == Status.ACCEPTED and not row.extensions["operation"]
        else ""
    )
    return asserted + " ;\n    ".join(parts) + " ."


def _literals(texts: dict[str, str]) -> Iterator[str]:
    return (f"{predicate} {write_string(text)}" for predicate, text in texts.items() if text)
