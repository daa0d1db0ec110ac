"""Small RDF vendors for tests, each in its own namespace."""

import json

import semantic
from semantic.model import Alignment, Mapping
from tests.gate.pairs import Rejected

PREFIXES = """
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix schema: <http://schema.org/> .
@prefix qudt: <http://qudt.org/schema/qudt/> . @prefix unit: <http://qudt.org/vocab/unit/> .
@prefix kind: <http://qudt.org/vocab/quantitykind/> . @prefix saref: <https://saref.etsi.org/core/> .
@prefix om: <http://www.ontology-of-units-of-measure.org/resource/om-2/> . @prefix cdt: <https://w3id.org/cdt/> .
@prefix a: <https://a.example/#> . @prefix b: <https://b.example/#> . @prefix dom: <https://dom.example/#> .
"""


def document(name, turtle):
    return semantic.Document(f"{name}.ttl", f"{PREFIXES}@prefix : <https://{name}.example/#> .\n{turtle}".encode())


def vendor(name, turtle, *imports):
    return semantic.load(document(name, turtle), imports=imports)


def holding(said, more="", *, single=True):
    """A class `act` with one field, `x`."""
    return f":act a owl:Class . :x rdfs:domain :act ; {'a owl:FunctionalProperty ;' * single} {said} . {more}"


def joined(source, target, rules=None, rows=()):
    """With only `act` and its fields of one name mapped."""
    [ours], [theirs] = source.named("act"), target.named("act")
    pairs = [(a.iri, b.iri) for a in ours.fields for b in theirs.fields if a.name == b.name]
    alignment = Alignment(tuple(Mapping(*pair) for pair in ((ours.iri, theirs.iri), *pairs, *rows)))
    entry = [{"from": "act", "to": "act", "rules": rules}]
    return semantic.Gate(source, target, alignment, semantic.load_rules(json.dumps(entry).encode()) if rules else None)


def between(ours, theirs, rules=None, rows=()):
    return joined(vendor("a", ours), vendor("b", theirs), rules, rows)


def arrives(gate, value):
    """What the receiver gets as `x`, or else the problems."""
    verdict = gate.check_content({"type": "act", "x": value})
    return Rejected({each.path: each.code for each in verdict.problems}) if verdict.problems else verdict.content["x"]


def refused(code, path="/x"):
    return Rejected({path: code})
