"""Generated shapes with every component of SHACL Core, judged by the gate and by pySHACL."""

import random

import pyshacl
import pytest
import rdflib
from rdflib.namespace import RDF, SH

import semantic
from semantic.ontology import example_content, export_turtle
from tests.support import PREFIXES, turtle

V = rdflib.Namespace("https://example.org/v#")
BASE = """:Job a owl:Class . :Part a owl:Class . :Tool a owl:Class ; rdfs:subClassOf :Part .
:Rush a owl:Class ; rdfs:subClassOf :Job . :part rdfs:range :Part . :n rdfs:range xsd:integer .
:a rdfs:domain :Job, :Part . :b rdfs:domain :Job, :Part . :n rdfs:domain :Job, :Part . :part rdfs:domain :Job, :Part .
"""
WORDS = ["x", "ab", "AB", "abc"]
SCALAR_PATHS = [
    *(":a", ":a", ":b", ":n", ":n", "( :part :a )", "( :part :n )", "[ sh:alternativePath ( :a :b ) ]"),
    *("( [ sh:zeroOrMorePath :part ] :n )", "( [ sh:inversePath :part ] :n )", "( [ sh:zeroOrOnePath :part ] :b )"),
]
OBJECT_PATHS = [":part", ":part", "[ sh:oneOrMorePath :part ]", "[ sh:inversePath :part ]", "( :part :part )"]


class Shapes:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def one_of(self, *options):
        chosen = self.random.choice(options)
        return chosen() if callable(chosen) else chosen

    def literal(self):
        return self.one_of(self.random.randint(0, 5), f'"{self.one_of(*WORDS)}"')

    def logic(self, inner, depth):
        several = lambda: " ".join(f"[ {inner(depth + 1)} ]" for _ in range(2))  # noqa: E731
        return self.one_of(
            lambda: f"{self.one_of('sh:not', 'sh:node')} [ {inner(depth + 1)} ]",
            lambda: f"{self.one_of('sh:and', 'sh:or', 'sh:xone')} ( {several()} )",
        )

    def of_scalar(self, depth):
        if depth < 3 and self.random.random() < 0.35:
            return self.logic(self.of_scalar, depth)
        return self.one_of(
            f"sh:datatype xsd:{self.one_of('integer', 'string')}",
            f"sh:{self.one_of('min', 'max')}{self.one_of('In', 'Ex')}clusive {self.random.randint(1, 4)}",
            f"sh:{self.one_of('min', 'max')}Length {self.random.randint(1, 2)}",
            self.one_of('sh:pattern "^ab"', 'sh:pattern "^ab$" ; sh:flags "i"', 'sh:pattern "[12x]"'),
            f"sh:in ( {self.literal()} {self.literal()} {self.literal()} )",
            f"sh:hasValue {self.literal()}",
            f"sh:nodeKind sh:{self.one_of('Literal', 'IRIOrLiteral', 'BlankNodeOrIRI')}",
        )

    def of_object(self, depth):
        if depth < 3 and self.random.random() < 0.3:
            return self.logic(self.of_object, depth)
        if depth < 3 and self.random.random() < 0.8:
            return f"sh:property [ {self.of_property(depth + 1)} ]"
        return self.one_of(
            "sh:class :Tool",
            f"sh:nodeKind sh:{self.one_of('IRI', 'BlankNode')}",
            "sh:closed true ; sh:ignoredProperties ( rdf:type :a :n ) ; sh:property [ sh:path :part ]",
        )

    def of_property(self, depth):
        holds_objects = self.random.random() < 0.3
        inner = self.of_object if holds_objects else self.of_scalar
        qualified = f"sh:qualifiedValueShape [ {inner(depth + 1)} ] ; sh:qualified{self.one_of('Min', 'Max')}Count 1"
        constraint = self.one_of(
            lambda: inner(depth),
            lambda: inner(depth),
            f"sh:{self.one_of('min', 'max')}Count {self.random.randint(1, 2)}",
            qualified,
            f"sh:{self.one_of('equals', 'disjoint', 'lessThan', 'lessThanOrEquals')} :n"
            if not holds_objects
            else qualified,
        )
        extra = self.one_of(*[""] * 12, "; sh:deactivated true", "; sh:uniqueLang true")
        return f"sh:path {self.one_of(*(OBJECT_PATHS if holds_objects else SCALAR_PATHS))} ; {constraint} {extra}"

    def disjoint_counts(self):
        return " ; ".join(
            f"sh:property [ sh:path :n ; sh:qualifiedValueShape [ {self.of_scalar(2)} ] ; sh:qualifiedMinCount 1 ;"
            " sh:qualifiedValueShapesDisjoint true ]"
            for _ in range(2)
        )

    def text(self):
        targets = ["Class :Job"] * 4 + [
            "Class :Rush",
            "Class :Part",
            "SubjectsOf :b",
            "ObjectsOf :part",
            "Node <urn:m0_>",
        ]
        bodies = [lambda: self.of_object(0)] * 15 + [self.disjoint_counts]
        return "".join(
            f"[] a sh:NodeShape ; sh:target{self.one_of(*targets)} ; {self.one_of(*bodies)} .\n"
            for _ in range(self.random.randint(1, 2))
        )

    def content(self, depth=0):
        number, word = (lambda: self.random.randint(0, 5)), (lambda: self.one_of(*WORDS))
        makers = {"a": self.one_of([number], [word])[0], "b": self.one_of([number], [word])[0], "n": number}
        makers |= {"part": lambda: self.part(depth + 1)} if depth < 2 else {}
        return {
            name: self.one_of(make, make, lambda make=make: [make() for _ in range(self.random.randint(1, 3))])
            for name, make in makers.items()
            if self.random.random() < 0.6
        }

    def part(self, depth):
        return {"type": self.one_of("Part", "Part", "Tool"), **self.content(depth)}


def add_node(graph, content, name):
    node = rdflib.URIRef(content["@id"]) if "@id" in content else rdflib.BNode(name)
    graph.add((node, RDF.type, V[content["type"]]))
    for key in content.keys() - {"type", "@id"}:
        for at, value in enumerate(content[key] if isinstance(content[key], list) else [content[key]]):
            is_object = isinstance(value, dict)
            inner = add_node(graph, value, f"{name}_{key}{at}") if is_object else rdflib.Literal(value)
            graph.add((node, V[key], inner))
    return node


def invalid_by_pyshacl(shapes, contents):
    """The positions of the invalid ones. They are judged in one graph, which is much faster."""
    graph = rdflib.Graph()
    graph += [(V.Tool, rdflib.RDFS.subClassOf, V.Part), (V.Rush, rdflib.RDFS.subClassOf, V.Job)]
    for at, content in enumerate(contents):
        add_node(graph, content, f"m{at}_")
    _, report, _ = pyshacl.validate(graph, shacl_graph=shapes, max_validation_depth=60)
    results = report.objects(None, SH.result)
    nodes = {str(report.value(each, SH.focusNode)) for each in results}
    return {at for at in range(len(contents)) if any(f"m{at}_" in node for node in nodes)}


def compare(seed):
    """Each content with the gate's verdict, and whether pySHACL finds it valid."""
    generator = Shapes(seed)
    body = f"@prefix rdf: <{RDF}> .{BASE}{generator.text()}"
    ontology = turtle("v", body)
    assert not ontology.unenforceable, body
    assert semantic.load(export_turtle(ontology).encode()) == ontology, body
    gate = semantic.Gate(ontology, ontology, semantic.Alignment())
    contents = [{"type": generator.one_of("Job", "Rush"), **generator.content()} for _ in range(20)]
    contents[0]["@id"], contents[1]["@id"] = "urn:m0_", "urn:m1_"
    contents.append(example_content(ontology, ontology.concepts[str(V.Job)]))
    verdicts = [gate.check_content(each) for each in contents]
    shapes = rdflib.Graph().parse(data=f"@prefix : <{V}> .{PREFIXES}{body}", format="turtle")
    invalid = invalid_by_pyshacl(shapes, contents[:-1])
    return body, [(contents[at], verdicts[at], at not in invalid) for at in range(20)], verdicts[-1]


@pytest.mark.parametrize("seeds", [range(start, start + 40) for start in (0, 40)])
def test_what_is_delivered_is_valid_and_most_valid_content_is_delivered(seeds):
    valid = passed = invalid = examples = 0
    for seed in seeds:
        body, rows, example = compare(seed)
        examples += example.status != "rejected"
        for content, verdict, is_valid in rows:
            assert is_valid or verdict.status == "rejected", (seed, body, content)
            valid, invalid = valid + is_valid, invalid + (not is_valid)
            passed += verdict.status != "rejected"
    assert min(valid, invalid) > 150
    assert passed > 0.95 * valid
    assert examples > 0.75 * len(seeds)
