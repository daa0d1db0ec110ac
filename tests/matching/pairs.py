"""Pairs of invented vendors, with model-labelled references. The tests and the matcher's fit both read them.

A file holds the source's outline, a line `---`, and the target's:

    concept "label" < parent = the source's concepts : description
      field type unit * ! = the source's fields : description

A type is a key of TYPES, `@concept` or `(its values)`. `*` marks a list and `!` a required field.
"""

import json
import re
from pathlib import Path

from tests.support import turtle

FOLDER = Path(__file__).with_name("outlines")
NAMES = sorted(path.stem for path in FOLDER.glob("*.txt"))
TYPES = {
    "text": "string",
    "number": "decimal",
    "integer": "integer",
    "boolean": "boolean",
    "url": "anyURI",
    "date": "date",
    "time": "dateTime",
}

_TAIL = r"(?: = (?P<same>[^:]+?))?(?: : (?P<description>.+))?"
_CONCEPT = re.compile(r'(?P<name>\S+)(?: "(?P<label>.+?)")?(?: < (?P<parent>\S+))?' + _TAIL)
_FIELD = re.compile(
    r"  (?P<name>\S+) (?P<type>\(.+?\)|\S+)(?: (?P<unit>[^*!=: ]+))?(?P<many> \*)?(?P<needed> !)?" + _TAIL
)


def read_pair(name):
    """The source, the target, and the equivalences between them."""
    return parse_pair((FOLDER / f"{name}.txt").read_text(encoding="utf-8"))


def parse_pair(text):
    source, target = text.split("---\n")
    reference = {
        (iri("source", same), iri("target", path))
        for path, _, line in _lines(target)
        for same in (line["same"] or "").split()
    }
    return outline("source", source), outline("target", target), reference


def outline(side, text):
    return turtle(side, "\n".join(_statements(side, *line) for line in _lines(text)))


def iri(side, path):
    return f"https://example.org/{side}#{path}"


def _lines(text):
    owner = None
    for line in filter(str.strip, text.splitlines()):
        if field := _FIELD.fullmatch(line):
            yield f"{owner}.{field['name']}", owner, field
        else:
            concept = _CONCEPT.fullmatch(line)
            owner = concept["name"]
            yield owner, None, concept


def _statements(side, path, owner, line):
    term = f"<{iri(side, path)}>"
    said = [f"skos:notation {json.dumps(line['name'])}"]
    if line["description"]:
        said.append(f"rdfs:comment {json.dumps(line['description'])}")
    if owner is None:
        said.append("a owl:Class")
        said += [f"rdfs:label {json.dumps(line['label'])}"] if line["label"] else []
        said += [f"rdfs:subClassOf <{iri(side, line['parent'])}>"] if line["parent"] else []
        return f"{term} {'; '.join(said)} ."
    said += [f"rdfs:domain <{iri(side, owner)}>", _range(side, line["type"])]
    said += [f"schema:unitText {json.dumps(line['unit'])}"] if line["unit"] else []
    said += [] if line["many"] else ["a owl:FunctionalProperty"]
    required = (
        f"<{iri(side, owner)}> rdfs:subClassOf [ a owl:Restriction; owl:onProperty {term}; owl:minCardinality 1 ] ."
    )
    return f"{term} {'; '.join(said)} . {required if line['needed'] else ''}"


def _range(side, written):
    if written.startswith("@"):
        return f"a owl:ObjectProperty; rdfs:range <{iri(side, written[1:])}>"
    if written.startswith("("):
        values = " ".join(map(json.dumps, written[1:-1].split()))
        return f"a owl:DatatypeProperty; rdfs:range [ a rdfs:Datatype; owl:oneOf ({values}) ]"
    return f"a owl:DatatypeProperty; rdfs:range xsd:{TYPES[written]}"
