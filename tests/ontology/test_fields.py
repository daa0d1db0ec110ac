"""How OWL, RDFS and SKOS describe concepts and their fields."""

from fractions import Fraction

import pytest

import semantic
from semantic.model import Bound, Choice, Dialect, Kind, Pattern, Text, ValueType
from tests.support import PREFIXES, turtle

EX = "https://example.org/v#"
UNIT = "http://qudt.org/vocab/unit/"


def concept(ontology, name):
    (found,) = ontology.named(name)
    return found


def fields(ontology, name="Job"):
    return {field.name: field for field in concept(ontology, name).fields}


def on(name, said):
    return f"[ a owl:Restriction ; owl:onProperty :{name} ; {said} ]"


def facets(datatype, *restrictions):
    listed = " ".join(f"[ {each} ]" for each in restrictions)
    return f"[ a rdfs:Datatype ; owl:onDatatype {datatype} ; owl:withRestrictions ( {listed} ) ]"


def value_of(range, extra=""):
    body = f":Job a owl:Class . :x a owl:FunctionalProperty ; rdfs:domain :Job ; rdfs:range {range} . {extra}"
    return fields(turtle("v", body))["x"].value


def test_fields_come_from_domains_unions_superclasses_and_superproperties():
    ontology = turtle(
        "v",
        """:Job a owl:Class ; rdfs:subClassOf :Task ; owl:equivalentClass :Work . :Other a owl:Class .
        :own rdfs:domain :Job . :inherited rdfs:domain :Task . :same rdfs:domain :Work . :all rdfs:domain owl:Thing .
        :shared rdfs:domain [ owl:unionOf ( :Other :Job ) ] . :hinted <http://schema.org/domainIncludes> :Job .
        :sub rdfs:subPropertyOf :own . :loose a owl:DatatypeProperty . :theirs rdfs:domain :Other .
        :note a owl:AnnotationProperty ; rdfs:domain :Job .""",
    )
    assert set(fields(ontology)) == {"own", "inherited", "same", "all", "shared", "hinted", "sub"}
    assert set(fields(ontology, "Other")) == {"all", "shared", "theirs"}
    assert EX + "loose" in ontology.properties
    assert {each.name for each in ontology.concepts.values() if each.declared} == {"Job", "Other"}


@pytest.mark.parametrize(
    ("said", "required", "counts"),
    [
        ("owl:cardinality 1", True, None),
        ('owl:maxCardinality "1"^^xsd:nonNegativeInteger', False, None),
        ("owl:minCardinality 0", False, (0, None)),
        ("owl:minCardinality 2 ; owl:maxCardinality 3", True, (2, 3)),
        ("owl:maxCardinality 0", False, (0, 0)),
        ("owl:someValuesFrom xsd:string", True, (1, None)),
        ("owl:allValuesFrom xsd:string", False, (0, None)),
        ("owl:qualifiedCardinality 1 ; owl:onDataRange xsd:string", True, None),
        ("owl:qualifiedCardinality 4 ; owl:onClass :Wheel", True, (4, 4)),
        ("owl:maxQualifiedCardinality 1 ; owl:onClass :Wheel", False, None),
    ],
)
@pytest.mark.parametrize(
    "axiom",
    ["rdfs:subClassOf {}", "owl:equivalentClass [ owl:intersectionOf ( :Task [ owl:intersectionOf ( {} ) ] ) ]"],
)
def test_restrictions_say_how_many(axiom, said, required, counts):
    field = fields(turtle("v", f":Job a owl:Class ; {axiom.format(on('x', said))} ."))["x"]
    value = field.value
    assert field.required is required
    assert ((value.min_items, value.max_items) if value.kind is Kind.LIST else None) == counts
    assert not value.demands_array


@pytest.mark.parametrize(
    ("range", "expected"),
    [
        ("xsd:dateTime", ValueType(Kind.TEXT, format="local-date-time")),
        ("<http://schema.org/Number>", ValueType(Kind.NUMBER)),
        ("rdfs:Literal", ValueType()),
        (":Part", ValueType(Kind.OBJECT, concept=EX + "Part")),
        ("xsd:unsignedByte", ValueType(Kind.INTEGER, minimum=Bound(0), maximum=Bound(255))),
        (facets("xsd:byte", "xsd:maxInclusive 999"), ValueType(Kind.INTEGER, minimum=Bound(-128), maximum=Bound(127))),
        (facets("xsd:double", "xsd:minExclusive 1e-1"), ValueType(Kind.NUMBER, minimum=Bound(Fraction(1, 10), True))),
        (facets("xsd:decimal", "xsd:fractionDigits 2"), ValueType(Kind.NUMBER, multiple_of=Fraction(1, 100))),
        (facets("xsd:string", "xsd:length 2"), ValueType(Kind.TEXT, min_length=2, max_length=2)),
        (facets("xsd:string", 'xsd:pattern "a+"'), ValueType(Kind.TEXT, patterns=(Pattern("a+", Dialect.XSD),))),
        (
            facets("xsd:date", 'xsd:maxInclusive "2030-01-01"^^xsd:date'),
            ValueType(Kind.TEXT, format="zoned-date", maximum=Bound("2030-01-01")),
        ),
        ("[ owl:oneOf ( 1 2.5 ) ]", ValueType(Kind.NUMBER, choices=(Choice(1), Choice(2.5)))),
        (
            "[ owl:unionOf ( xsd:string xsd:boolean ) ]",
            ValueType(Kind.UNION, options=(ValueType(Kind.TEXT), ValueType(Kind.BOOLEAN))),
        ),
    ],
)
def test_ranges(range, expected):
    assert value_of(range) == expected


def test_named_datatypes_build_on_each_other():
    extra = f""":Percent a rdfs:Datatype ; owl:equivalentClass {facets("xsd:integer", "xsd:maxInclusive 100")} .
        :Most a rdfs:Datatype ; owl:onDatatype :Percent ; owl:withRestrictions ( [ xsd:minExclusive 50 ] ) ."""
    assert value_of(":Most", extra) == ValueType(Kind.INTEGER, minimum=Bound(50, True), maximum=Bound(100))


def test_a_class_of_listed_individuals_is_an_enumeration():
    extra = ':Speed owl:equivalentClass [ owl:oneOf ( :Slow :Fast ) ] . :Fast skos:notation "express" .'
    assert value_of(":Speed", extra).choices == (Choice("Slow", EX + "Slow"), Choice("express", EX + "Fast"))


def test_a_restriction_narrows_the_range():
    assert value_of(":Speed", f":Job rdfs:subClassOf {on('x', 'owl:hasValue :Slow')} .").choices[0].value == "Slow"
    narrower = f":Pdf rdfs:subClassOf :File . :Job rdfs:subClassOf {on('x', 'owl:someValuesFrom :Pdf')} ."
    assert value_of(":File", narrower).concept == EX + "Pdf"
    broader = f":Pdf rdfs:subClassOf :File . :Job rdfs:subClassOf {on('x', 'owl:allValuesFrom :File')} ."
    assert value_of(":Pdf", broader).concept == EX + "Pdf"


def test_the_nearest_class_wins_the_unit_and_a_bound_keeps_its_own():
    ontology = turtle(
        "v",
        f""":x a owl:FunctionalProperty ; rdfs:domain :Base ; qudt:hasUnit unit:M ; schema:defaultValue 5 ;
            rdfs:range {facets("xsd:decimal", "xsd:minInclusive 1", "xsd:maxInclusive 10")} .
        :Mid rdfs:subClassOf :Base, {on("x", "qudt:hasUnit unit:FT ; owl:allValuesFrom xsd:int")} .
        :Job rdfs:subClassOf :Mid, {on("x", "owl:allValuesFrom " + facets("xsd:decimal", "xsd:maxInclusive 50"))} .
        :Inch rdfs:subClassOf :Mid, {on("x", 'qudt:unit unit:IN ; sh:defaultValue "7"')} .
        :Diamond rdfs:subClassOf :Mid, :Inch, :Base .""",
    )
    seen = {name: fields(ontology, name)["x"] for name in ("Base", "Mid", "Job", "Diamond")}
    assert [field.unit.text.removeprefix(UNIT) for field in seen.values()] == ["M", "FT", "FT", "IN"]
    foot, inch = Fraction("0.3048"), Fraction("0.0254")
    assert [(each.value.minimum.value, each.value.maximum.value) for each in seen.values()] == [
        *[(1, 10), (1 / foot, 10 / foot), (1 / foot, 50), (1 / inch, 10 / inch)]
    ]
    assert [field.default for field in seen.values()] == ["5", "5", "5", "7"]
    assert not ontology.warnings


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("qudt:hasUnit unit:KiloM", UNIT + "KiloM"),
        ('<http://www.ontology-of-units-of-measure.org/resource/om-2/hasUnit> "km"', "km"),
        ('<http://schema.org/unitCode> "KMT"', "unece:KMT"),
        ('schema:unitCode "KMT" ; schema:unitText "Kilometer (Luftlinie)"', "unece:KMT"),
        ('schema:unitText " km "', "km"),
        ('qudt:hasUnit [ qudt:ucumCode "km" ]', "ucum:km"),
        ('qudt:hasUnit unit:KiloM ; schema:unitCode "KMT"', UNIT + "KiloM"),
    ],
)
def test_ways_to_give_a_unit(said, text):
    field = fields(turtle("v", f":x rdfs:domain :Job ; {said} ."))["x"]
    assert (field.unit.text, field.fault, field.value.element.kind) == (text, None, Kind.NUMBER)


def test_a_unit_on_an_annotated_axiom_or_a_datatype():
    ontology = turtle(
        "v",
        f""":Job rdfs:subClassOf {on("x", "owl:cardinality 1")} . :y rdfs:domain :Job ; rdfs:range :Grams .
        [] a owl:Axiom ; owl:annotatedSource :Job ; owl:annotatedProperty rdfs:subClassOf ;
            owl:annotatedTarget {on("x", "owl:cardinality 1")} ; qudt:hasUnit unit:M .
        :Grams a rdfs:Datatype ; owl:equivalentClass xsd:decimal ; qudt:hasUnit unit:GM .""",
    )
    assert [field.unit.text for field in fields(ontology).values()] == [UNIT + "M", UNIT + "GM"]


def test_names_give_no_unit_in_rdf():
    assert fields(turtle("v", ':timeout_ms rdfs:domain :Job ; rdfs:comment "In ms." .'))["timeout_ms"].unit is None


@pytest.mark.parametrize(
    ("name", "said", "difference"),
    [
        ("temperatureRise", "", True),
        ("delta_t", "", True),
        ("temp_offset_c", "", True),
        ("x", '; rdfs:label "change in temperature"', True),
        ("x", '; rdfs:comment "The temperature difference across the coil."', True),
        ("x", "; qudt:hasQuantityKind <http://qudt.org/vocab/quantitykind/TemperatureDifference>", True),
        ("drop_off_temp", "", False),
        ("oil_change_temperature", "", False),
        ("temp_at_drop", "", False),
        ("supply", '; rdfs:comment "Supply temperature, from which the temperature difference follows."', False),
    ],
)
def test_a_temperature_is_a_reading_unless_its_field_says_otherwise(name, said, difference):
    field = fields(turtle("v", f":{name} rdfs:domain :Job ; qudt:hasUnit unit:DEG_C {said} ."))[name]
    assert (field.unit.difference, field.fault) == (difference, None)


def test_words_in_every_language_and_vocabulary():
    job = concept(
        turtle(
            "v",
            """@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
            :Job a skos:Concept ; skos:notation "job-1" ; skos:prefLabel "job"@en-GB ; rdfs:label "Auftrag"@de ;
                xl:altLabel [ xl:literalForm "tâche"@fr ] ; owl:deprecated true ;
                <http://www.geneontology.org/formats/oboInOwl#hasRelatedSynonym> :genid1 ;
                <http://purl.org/dc/elements/1.1/description> "Work." .
            :genid1 rdfs:label "chore" .""",
        ),
        "job-1",
    )
    assert job.labels == (Text("job", "en-gb"), Text("Auftrag", "de"))
    assert job.synonyms == (Text("tâche", "fr"), Text("chore"))
    assert (job.descriptions, job.deprecated) == ((Text("Work."),), True)


def test_relations_between_concepts():
    ontology = turtle(
        "v",
        f""":Job skos:broader :A ; skos:related :B ; rdfs:subClassOf owl:Thing, {on("in", "owl:someValuesFrom :C")} .
        :B skos:narrower :Job . :D owl:equivalentClass [ owl:unionOf ( :Job :E ) ] .
        :E owl:disjointWith :Job . [] a owl:AllDisjointClasses ; owl:members ( :Job :F :G ) .""",
    )
    job = concept(ontology, "Job")
    assert job.parents == (EX + "A", EX + "B", EX + "D")
    assert job.disjoint == (EX + "E", EX + "F", EX + "G")
    assert [other for _, other in job.links] == [EX + "C", EX + "B"]


def test_counts_of_different_kinds_are_not_mixed_up():
    wheels = on("part", "owl:qualifiedCardinality 5 ; owl:onClass :Wheel")
    spare = on("part", "owl:qualifiedCardinality 1 ; owl:onClass :Spare")
    ontology = turtle("v", f":Spare rdfs:subClassOf :Wheel . :Job rdfs:subClassOf {wheels}, {spare} .")
    part = fields(ontology)["part"]
    assert (part.required, part.fault, part.value.max_items) == (True, None, None)
    gate = semantic.Gate(ontology, ontology, semantic.Alignment())
    loads = [[{"type": "Wheel"}] * wheels + [{"type": "Spare"}] * spares for wheels, spares in [(4, 1), (5, 1), (3, 2)]]
    assert [gate.check_content({"type": "Job", "part": each}).status for each in loads] == [
        "accepted",
        *["rejected"] * 2,
    ]


@pytest.mark.parametrize(
    ("body", "name"),
    [
        (f":x rdfs:range {facets('xsd:decimal', 'xsd:totalDigits 0')}", "x.totalDigits"),
        (f":x rdfs:range {facets('xsd:string', 'xsd:minInclusive 3')}", "x.bound"),
        (f":x rdfs:range {facets('xsd:integer', 'xsd:maxLength 3')}", "x.length"),
        (":x rdfs:range " + facets("xsd:string", 'xsd:pattern "("'), "x.pattern"),
        (":x rdfs:range xsd:intger", "x.intger"),
        (":x a owl:DatatypeProperty ; rdfs:range :Undefined", "x.Undefined"),
        (":x rdfs:range [ owl:datatypeComplementOf xsd:string ]", "x.type"),
        (f":Job rdfs:subClassOf {on('x', 'owl:cardinality -1')}", "Job.cardinality"),
    ],
)
def test_what_cannot_be_enforced_rejects_until_it_is_waived(body, name):
    text = f"@prefix : <{EX}> . {PREFIXES} :x rdfs:domain :Job . {body} .".encode()
    content = {"type": "Job", "x": "1" if "xsd:string" in body else 1}
    strict, waived = semantic.load(text), semantic.load(text, waive=[name])
    assert ([line.split()[-1] for line in strict.warnings], waived.warnings) == ([name], ())
    (problem,) = semantic.Gate(strict, strict, semantic.Alignment()).check_content(content).problems
    assert (problem.code, problem.detail.split()[-1]) == ("unenforceable", name)
    assert semantic.Gate(waived, waived, semantic.Alignment()).check_content(content).status == "accepted"


def test_a_thousand_constraints_give_a_hundred_warnings():
    text = PREFIXES + "".join(f"<x:x{n}> rdfs:domain <x:Job> ; rdfs:range xsd:intger ." for n in range(1000))
    ontology = semantic.load(text.encode())
    assert len(ontology.warnings) == 101 and ontology.warnings[-1].startswith("900 more")
    waived = semantic.load(text.encode(), waive=[each.name for each in ontology.unenforceable][1:])
    assert waived.warnings == ontology.warnings[:1]
