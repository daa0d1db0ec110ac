"""Every syntax gives the same ontology, however it was saved, and a broken file gives its line."""

import json
import re
import socket

import pytest
import rdflib

import semantic
from semantic._util.document import Document
from semantic.model import Bound, Kind
from tests.support import PREFIXES, SHARED, need

EX = "https://example.org/v#"
TURTLE = f"""@prefix : <{EX}> . {PREFIXES}
:Job a owl:Class ; rdfs:label "tâche & <co>"@fr ; rdfs:subClassOf :Task .
:Task a owl:Class ; rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :size ; owl:cardinality 1 ] .
:size a owl:DatatypeProperty ; rdfs:domain :Task ; qudt:hasUnit unit:M ;
    rdfs:range [ a rdfs:Datatype ; owl:onDatatype xsd:decimal ; owl:withRestrictions ( [ xsd:maxInclusive 0.1 ] ) ] .
"""
OWL_XML = """<?xml version="1.0"?>
<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="https://example.org/v" ontologyIRI="https://example.org/v">
<Prefix name="" IRI="https://example.org/v#"/>
<Declaration><Class IRI="#Job"/></Declaration><Declaration><Class abbreviatedIRI=":Task"/></Declaration>
<Declaration><DataProperty IRI="#size"/></Declaration>
<SubClassOf><Class IRI="#Job"/><Class IRI="#Task"/></SubClassOf>
<SubClassOf><Class IRI="#Task"/><DataExactCardinality cardinality="1"><DataProperty IRI="#size"/></DataExactCardinality>
</SubClassOf>
<DataPropertyDomain><DataProperty IRI="#size"/><Class IRI="#Task"/></DataPropertyDomain>
<DataPropertyRange><DataProperty IRI="#size"/><DatatypeRestriction><Datatype abbreviatedIRI="xsd:decimal"/>
  <FacetRestriction facet="http://www.w3.org/2001/XMLSchema#maxInclusive">
  <Literal datatypeIRI="http://www.w3.org/2001/XMLSchema#decimal">0.1</Literal></FacetRestriction>
</DatatypeRestriction></DataPropertyRange>
<AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>#Job</IRI>
  <Literal xml:lang="fr">tâche &amp; &lt;co></Literal></AnnotationAssertion>
<AnnotationAssertion><AnnotationProperty IRI="http://qudt.org/schema/qudt/hasUnit"/>
  <AbbreviatedIRI>:size</AbbreviatedIRI><IRI>http://qudt.org/vocab/unit/M</IRI></AnnotationAssertion>
</Ontology>"""
RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"'
GRAPH = rdflib.Graph().parse(data=TURTLE)
TEXTS = {
    "turtle": TURTLE,
    "owl-xml": OWL_XML,
    **{syntax: GRAPH.serialize(format=syntax) for syntax in ("nt", "xml", "json-ld")},
}
CLEAN = semantic.load(TURTLE.encode())


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("loading opened a socket"))


def error_of(text, **options):
    with pytest.raises(semantic.SemanticError) as raised:
        semantic.load(Document("vendor.json", text if isinstance(text, bytes) else text.encode()), **options)
    assert raised.value.file == "vendor.json"
    return raised.value


@pytest.mark.parametrize("syntax", TEXTS)
@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: f"\n \n{text}"])
def test_the_content_decides_the_format(tmp_path, syntax, save):
    path = tmp_path / "vendor.txt"
    path.write_bytes(save(TEXTS[syntax]).encode())
    ontology = semantic.load(path)
    assert (ontology, ontology.name, ontology.warnings) == (CLEAN, "vendor", ())


@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-16"])
def test_xml_in_the_encoding_that_it_declares(encoding):
    assert semantic.load(TEXTS["xml"].replace("utf-8", encoding).encode(encoding)) == CLEAN


def test_graphs_and_parsed_json_ld():
    dataset = rdflib.Dataset()
    dataset.graph(rdflib.URIRef(EX)).parse(data=TURTLE)
    assert semantic.load(GRAPH) == semantic.load(dataset) == semantic.load(json.loads(TEXTS["json-ld"])) == CLEAN


def test_triples_are_counted_once():
    assert semantic.load(f"{TURTLE} :Job a owl:Class, owl:Class .".encode()).triples == len(GRAPH)


def test_relative_iris_do_not_depend_on_the_folder():
    ontology = semantic.load(Document("some/where.ttl", f"{PREFIXES} <#Job> a owl:Class .".encode()))
    assert list(ontology.concepts) == ["urn:semantic:where#Job"]


def test_owl_xml_keeps_nested_cardinalities_datatype_definitions_and_axiom_annotations():
    more = """<DatatypeDefinition><Datatype IRI="#Small"/><DatatypeRestriction><Datatype abbreviatedIRI="xsd:integer"/>
        <FacetRestriction facet="http://www.w3.org/2001/XMLSchema#maxInclusive"><Literal>9</Literal></FacetRestriction>
        </DatatypeRestriction></DatatypeDefinition>
        <SubClassOf><Annotation><AnnotationProperty IRI="https://schema.org/unitText"/><Literal>kg</Literal></Annotation>
        <Class IRI="#Box"/><DataAllValuesFrom><DataProperty IRI="#load"/><Datatype IRI="#Small"/></DataAllValuesFrom>
        </SubClassOf>
        <SubClassOf><Class IRI="#Box"/><ObjectMinCardinality cardinality="2"><ObjectProperty IRI="#side"/>
        <ObjectMinCardinality cardinality="7"><ObjectProperty IRI="#nail"/></ObjectMinCardinality>
        </ObjectMinCardinality></SubClassOf></Ontology>"""
    load, side = semantic.load(OWL_XML.replace("</Ontology>", more).encode()).concepts[EX + "Box"].fields
    assert (load.value.item.kind, load.value.item.maximum, load.unit.text) == (Kind.INTEGER, Bound(9), "kg")
    assert side.value.min_items == 2


def test_entities_are_expanded_and_outside_ones_never_read(tmp_path):
    (tmp_path / "secret").write_text("secret")
    text = f"""<!DOCTYPE rdf:RDF [ <!ENTITY site 'https://example.org/'> <!ENTITY ex "&site;v#">
        <!ENTITY outside SYSTEM "{(tmp_path / "secret").as_uri()}"> ]>
        <rdf:RDF {RDF}><owl:Class rdf:about="&ex;Job">
        <label xmlns="http://www.w3.org/2000/01/rdf-schema#">a<!-- b -->&outside;<![CDATA[<c>]]></label>
        </owl:Class></rdf:RDF>"""
    ontology = semantic.load(text.encode())
    assert ontology.concepts[EX + "Job"].labels[0].value == "a<c>"
    assert [each.name for each in ontology.unenforceable] == ["entity.outside"]


def test_a_lone_node_needs_no_rdf_element():
    assert list(semantic.load(f'<owl:Class {RDF} rdf:about="{EX}Job"/>'.encode()).concepts) == [EX + "Job"]


def test_older_and_looser_rdf_xml():
    text = f'<rdf:RDF {RDF} xml:lang="" version="2"><owl:Class about=" {EX}Job "/></rdf:RDF>'
    ontology = semantic.load(text.encode())
    assert (list(ontology.concepts), ontology.warnings) == ([EX + "Job"], ())


def test_a_bad_iri_is_a_warning_with_its_line():
    ontology = semantic.load(f'<rdf:RDF {RDF}>\n\n<owl:Class rdf:about="{EX}a b"/>\n</rdf:RDF>'.encode())
    assert (list(ontology.concepts), ontology.warnings[0][:7]) == ([EX + "a b"], "line 3:")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("@prefix : <x:> .\n:a :b :c\n:d :e :f .", 3, "valid Turtle"),
        ("# comment\n:a :b :c .", 2, "prefix"),
        ("PREFIX : <x:>\n:a :b [ :c\n", 3, "valid Turtle"),
        ('<x:a> <x:b> "c" .\n<x:a> <x:b> "caf\xe9" .'.encode("latin-1"), 2, "UTF-8"),
        ("<x:a> <x:b> <x:c> .\n<x:a> <x:b> <x:c .\n<x:a> <x:b> <x:d> .", 2, "valid Turtle"),
        ("@prefix : <x:> .\n:a :b :c\n\n# next\n:d :e :f .", 5, "line 2 may lack its ."),
        ('<x:a> <x:b> "c .\n<x:a> <x:b> d" .', 1, "quote is not closed"),
        ("<x:a> <x:b> <x y> .\n<x:a> <x:b> <x:c .\n<x:a> .", 2, "closing >"),
        ('```json\n{"type": "object"}\n```', None, "Markdown"),
        (f"\n<rdf:RDF {RDF}>\n<owl:Class/>\n", 4, "cut off"),
        (f"<rdf:RDF {RDF}>\n<owl:Class>\n</rdf:RDF>", 3, "mismatched tag"),
        (f"<rdf:RDF {RDF}>\n<owl:Class/>\n<no:Class/>\n<owl:Class/>\n</rdf:RDF>", 3, "prefix"),
        (f'<rdf:RDF {RDF}>\n<owl:Class\nrdf:ID="a" rdf:about="b"/>\n\n</rdf:RDF>', 2, "RDF/XML"),
        (OWL_XML.replace(":Task", "no:Task"), 4, "'no' is missing"),
        (OWL_XML.replace('<Class IRI="#Job"/><Class IRI="#Task"/>', '<Class IRI="#Job"/>'), 6, "malformed"),
        ("<!DOCTYPE html>\n<html><head><meta charset=utf-8>", None, "web page"),
        ('<?xml version="1.0"?>\n<catalog/>', 2, "neither RDF/XML nor OWL/XML"),
        ('{"@context": {},\n"@graph": [\n}', 3, "JSON"),
        ('{"@context": 5}', None, "JSON-LD"),
        ("Prefix(:=<x:>)\nOntology(<x:o>)", None, "functional syntax"),
        (b"\x1f\x8b\x08", None, "compressed"),
    ],
)
def test_a_broken_file_gives_its_line_and_cause(text, line, cause):
    error = error_of(text)
    assert (error.line, cause in error.detail) == (line, True), error


@pytest.mark.parametrize("syntax", ["xml", "owl-xml", "json-ld"])
def test_a_file_that_is_cut_off_anywhere_is_refused(syntax):
    text = TEXTS[syntax].rstrip()
    assert all(error_of(text[:end]).code == "bad-syntax" for end in range(10, len(text), 37))


@pytest.mark.parametrize("source", ["no/such/file.ttl", "https://example.org/v.ttl", ".", "a\0b", TURTLE, 5, None])
def test_what_is_no_source(source):
    with pytest.raises(semantic.SemanticError):
        semantic.load(source)


@pytest.mark.parametrize("text", ["", "# nothing yet", "<x:a> <x:b> <x:c> ."])
def test_no_concepts_is_a_warning(text):
    assert "no concepts" in semantic.load(text.encode()).warnings[0]


def test_imports_come_only_from_named_files():
    main = f"{PREFIXES} <x:v> owl:imports <x:base> . <x:Job> a owl:Class ; rdfs:subClassOf <x:Task>, _:r ."
    base = f"""{PREFIXES} <x:base> a owl:Ontology ; owl:imports <x:far> . <x:Task> a owl:Class .
        <x:size> rdfs:domain <x:Task> . _:r owl:onProperty <x:other> ."""
    assert semantic.load(main.encode()).warnings[-1].startswith("x:base: this import is not fetched")
    ontology = semantic.load(main.encode(), imports=[Document("any.ttl", base.encode())])
    assert [field.name for field in ontology.concepts["x:Job"].fields] == ["size"]
    assert (ontology.triples, ontology.concepts["x:Task"].declared) == (4, False)
    assert [warning[:6] for warning in ontology.warnings] == ["x:far:"]


def test_a_remote_context_comes_only_from_a_named_file():
    text = json.dumps({"@context": "https://example.org/terms.jsonld", "@id": EX + "Job", "@type": "Class"}).encode()
    terms = Document("saved/terms.json", b'{"@context": {"Class": "http://www.w3.org/2002/07/owl#Class"}}')
    assert "context is not fetched" in semantic.load(text).warnings[0]
    ontology = semantic.load(text, imports=[terms])
    assert (list(ontology.concepts), ontology.warnings) == ([EX + "Job"], ())


def test_published_ontologies_count_as_other_parsers_count_them():
    folder = SHARED / "data/ontologies"
    need(folder.is_dir(), "the published ontologies")
    rows = re.findall(r"^\| `(\S+)` .*\| (\d+) \| (\d+) \|$", (folder / "README.md").read_text("utf-8"), re.M)
    assert rows
    for file, triples, concepts in rows:
        ontology = semantic.load(folder / file)
        declared = sum(concept.declared for concept in ontology.concepts.values())
        assert (file, ontology.triples, declared) == (file, int(triples), int(concepts))
        assert len(ontology.warnings) < 20
