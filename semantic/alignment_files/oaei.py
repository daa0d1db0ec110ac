"""The Alignment format of the OAEI. It is read as XML, since many published files are not valid RDF."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from xml.sax.saxutils import escape, quoteattr

from semantic.errors import Code, SemanticError
from semantic.model import Alignment
from semantic.ontology.rdf.xml_prepass import Markup

from .predicates import INTEROP, RDF, RELATIONS, XSD
from .rows import EXTENSIONS, Row, alignment_of, rows_of

_NAMESPACE = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
_INCOMPATIBLE = "%"
"""How a rejected pair is written, so that a tool which knows no status does not take it for a match."""
_WORDS = {"equivalence": "=", "subsumedby": "<", "subsumes": ">"}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def is_oaei(markup: Markup) -> bool:
    return any(re.match(r"<(?:[\w.-]+:)?Alignment[ >]", piece) for piece in markup.pieces)


def read_oaei(markup: Markup, file: str) -> Alignment:
    elements = _elements(markup, file)
    names = (
        next((_text(each) for each, _ in elements if _name(each) == name), "")
        for name in ("source_name", "target_name")
    )
    rows = [_row(element, line) for element, line in elements if _name(element) == "Cell"]
    simple = [row for row in rows if row]
    left_out = [f"{file}: {len(rows) - len(simple)} cells relate expressions, not terms, and are left out"]
    return alignment_of(simple, file, *names, notes=left_out * (len(simple) < len(rows)))


def _elements(markup: Markup, file: str) -> list[tuple[Element, int]]:
    parser: XMLPullParser[Element] = XMLPullParser(["start"])
    elements: list[tuple[Element, int]] = []
    for piece, line in zip(markup.pieces, markup.lines, strict=True):
        parser.feed(piece)
        try:
            elements += ((event[-1], line) for event in parser.read_events() if isinstance(event[-1], Element))
        except ParseError as error:
            cause = str(error).partition(":")[0]
            raise SemanticError(Code.BAD_SYNTAX, f"this is not valid XML: {cause}", file, line) from None
    return elements


def _row(cell: Element, line: int) -> Row | None:
    parts = {_name(part): _text(part) for part in cell}
    if any(len(part) and not _text(part) for part in cell if _name(part) in ("entity1", "entity2")):
        return None
    relation = parts.get("relation", "=")
    negated = relation == _INCOMPATIBLE
    return Row(
        parts.get("entity1", ""),
        parts.get("entity2", ""),
        parts.get("rejected_relation", relation) if negated else _WORDS.get(relation.casefold(), relation),
        negated=negated and "rejected_relation" not in parts,
        confidence=parts.get("measure", ""),
        status=parts.get("ext_status") or parts.get("status") or "rejected" * negated,
        method=parts.get("justification", ""),
        evidence=tuple(part.text or "" for part in cell if _name(part) == "evidence"),
        source_label=parts.get("source_label", ""),
        target_label=parts.get("target_label", ""),
        decided_by=parts.get("decided_by", ""),
        decided_at=parts.get("decided_at", ""),
        extensions={name: parts.get(name, "") for name in EXTENSIONS},
        line=line,
    )


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _text(element: Element) -> str:
    """Its text, or the IRI that it or its one child names."""
    holder, attribute = (element[0], "about") if len(element) == 1 else (element, "resource")
    iri = next((value for key, value in holder.attrib.items() if key.rpartition("}")[2] == attribute), None)
    return (iri or element.text or "").strip()


def write_oaei(alignment: Alignment) -> str:
    lines = [
        '<?xml version="1.0" encoding="utf-8"?>',
        f'<rdf:RDF xmlns="{_NAMESPACE}"\n  xmlns:rdf="{RDF}"\n  xmlns:interop="{INTEROP}">',
        "<Alignment>\n  <xml>yes</xml>\n  <level>0</level>\n  <type>**</type>",
        *_extensions("  ", source_name=alignment.source_name, target_name=alignment.target_name),
        *(line for row in rows_of(alignment) for line in _cell(row)),
        "</Alignment>\n</rdf:RDF>\n",
    ]
    return _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", "\n".join(lines))


def _cell(row: Row) -> Iterator[str]:
    relation = RELATIONS[row.predicate.casefold()]
    yield "  <map>\n    <Cell>"
    yield f"      <entity1 rdf:resource={quoteattr(row.source)}/>"
    yield f"      <entity2 rdf:resource={quoteattr(row.target)}/>"
    yield f"      <relation>{_INCOMPATIBLE if row.negated else escape(relation)}</relation>"
    yield f'      <measure rdf:datatype="{XSD}float">{row.confidence}</measure>'
    yield from _extensions(
        "      ",
        ext_status=row.status,
        rejected_relation=relation * row.negated,
        justification=row.method,
        source_label=row.source_label,
        target_label=row.target_label,
        decided_by=row.decided_by,
        decided_at=row.decided_at,
        **row.extensions,
    )
    for evidence in row.evidence:
        yield from _extensions("      ", evidence=evidence)
    yield "    </Cell>\n  </map>"


def _extensions(indent: str, **texts: str) -> Iterator[str]:
    for name, text in texts.items():
        if text:
            yield f"{indent}<interop:{name}>{escape(text, {chr(13): '&#13;'})}</interop:{name}>"
