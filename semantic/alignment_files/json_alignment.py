"""Alignments as JSON: the shape of the HTTP routes, and SSSOM's own JSON for reading."""

import json
from dataclasses import replace

from semantic._util.document import Document
from semantic._util.yaml_reader import read_yaml
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Alignment, Json, Mapping

from .rows import EXTENSIONS, Row, alignment_of, extensions_of, written_confidence
from .sssom_reader import Terms, row_of_slots

_DECIDING = {"status", "confidence", "relation", "method", "operation"}


def mapping_to_dict(mapping: Mapping) -> dict[str, Json]:
    return {
        "source": mapping.source,
        "target": mapping.target,
        "relation": str(mapping.relation),
        "confidence": mapping.confidence,
        "status": str(mapping.status),
        "likely": mapping.likely,
        "evidence": list(mapping.evidence),
        "method": str(mapping.method),
        "source_label": mapping.source_label,
        "target_label": mapping.target_label,
        "decided_by": mapping.decided_by,
        "decided_at": mapping.decided_at,
        "in_bulk": mapping.is_bulk_acceptance,
        "temperature": mapping.temperature and str(mapping.temperature),
        "operation": mapping.operation,
    }


def write_json(alignment: Alignment) -> str:
    tree = {
        "source": alignment.source_name,
        "target": alignment.target_name,
        "mappings": [_written(mapping) for mapping in alignment],
        "suggestions": [mapping_to_dict(mapping) for mapping in alignment.suggestions],
    }
    return json.dumps(tree, indent=2, ensure_ascii=False) + "\n"


def _written(mapping: Mapping) -> dict[str, Json]:
    shown = mapping_to_dict(mapping) | {"confidence": written_confidence(mapping)}
    return shown | {name: text for name, text in extensions_of(mapping).items() if name not in shown}


def read_json(document: Document) -> Alignment:
    tree = read_yaml(document)
    members = tree if isinstance(tree, dict) else {"mappings": tree}
    terms = _terms(members, document.name)
    names = (_text(members.get(side)) for side in ("source", "target"))
    alignment = alignment_of(_rows(members.get("mappings"), terms), document.name, *names)
    suggestions = alignment_of(_rows(members.get("suggestions") or [], terms), document.name)
    return replace(alignment, suggestions=suggestions.mappings)


def _terms(members: dict[str, Json], file: str) -> Terms:
    """sssom-py writes the prefixes into a JSON-LD context."""
    if "curie_map" in members:
        return Terms(members["curie_map"], file, "curie_map")
    context = members.get("@context")
    parts = [part for part in (context if isinstance(context, list) else [context]) if isinstance(part, dict)]
    iris = {key: each.get("@id") if isinstance(each, dict) else each for part in parts for key, each in part.items()}
    return Terms({key: iri for key, iri in iris.items() if isinstance(iri, str)}, file, "@context or curie_map")


def _rows(mappings: Json, terms: Terms) -> list[Row]:
    if not isinstance(mappings, list) or not all(isinstance(mapping, dict) for mapping in mappings):
        raise SemanticError(
            Code.BAD_ALIGNMENT, 'this JSON is not an alignment: it needs a list of "mappings"', terms.file
        )
    return [_row(mapping, terms) for mapping in mappings]


def _row(mapping: dict[str, Json], terms: Terms) -> Row:
    texts = {key: _text(value) for key, value in mapping.items()}
    if "subject_id" in mapping:
        return row_of_slots(texts, terms, None)
    for key in mapping.keys() - _DECIDING:
        # Passing over a misspelt status would accept the mapping.
        if hint := did_you_mean(key, _DECIDING - mapping.keys()):
            raise SemanticError(Code.BAD_ALIGNMENT, f"a mapping has no key {key[:80]!r}{hint}", terms.file)
    evidence = mapping.get("evidence") or []
    return Row(
        texts.get("source", ""),
        texts.get("target", ""),
        texts.get("relation", "="),
        evidence=tuple(map(_text, evidence if isinstance(evidence, list) else [evidence])),
        confidence=texts.get("confidence", ""),
        status=texts.get("status", ""),
        method=texts.get("method", ""),
        source_label=texts.get("source_label", ""),
        target_label=texts.get("target_label", ""),
        decided_by=texts.get("decided_by", ""),
        decided_at=texts.get("decided_at", ""),
        extensions={name: texts.get(name, "") for name in EXTENSIONS},
        # An answer of the service, saved as it came.
        from_first_release="id" in mapping and "likely" not in mapping,
    )


def _text(value: Json) -> str:
    return "" if value is None else "|".join(map(_text, value)) if isinstance(value, list) else str(value).strip()
