"""How SHACL describes fields."""

import pytest

import semantic
from semantic.model import Bound, Choice, Dialect, Kind, Pattern, Text, ValueType
from semantic.ontology import example_content
from tests.support import turtle

EX = "https://example.org/v#"


def shaped(constraints, extra=""):
    ontology = turtle("v", f":Shape sh:targetClass :Job ; sh:property [ sh:path :x ; {constraints} ] . {extra}")
    (field,) = ontology.concepts[EX + "Job"].fields
    return ontology, field


@pytest.mark.parametrize(
    ("constraints", "expected"),
    [
        ("sh:datatype xsd:integer ; sh:maxExclusive 5", ValueType(Kind.INTEGER, maximum=Bound(5, True))),
        ("sh:minInclusive 0", ValueType(Kind.NUMBER, minimum=Bound(0))),
        ('sh:pattern "^a" ; sh:flags "i"', ValueType(Kind.TEXT, patterns=(Pattern("^a", Dialect.SHACL, "i"),))),
        ('sh:in ( "a" :b )', ValueType(Kind.TEXT, choices=(Choice("a"), Choice("b", EX + "b")))),
        ("sh:hasValue true", ValueType(Kind.BOOLEAN, choices=(Choice(True),))),
        ("sh:class :Part ; sh:nodeKind sh:IRI", ValueType(Kind.OBJECT, concept=EX + "Part")),
        ("sh:node [ sh:targetClass :Part ]", ValueType(Kind.OBJECT, concept=EX + "Part")),
        ("sh:node [ sh:datatype xsd:string ] ; sh:and ( [ sh:maxLength 3 ] )", ValueType(Kind.TEXT, max_length=3)),
        (
            "sh:or ( [ sh:datatype xsd:string ] [ sh:datatype xsd:integer ; sh:minInclusive 1 ] )",
            ValueType(Kind.UNION, options=(ValueType(Kind.TEXT), ValueType(Kind.INTEGER, minimum=Bound(1)))),
        ),
    ],
)
def test_constraints_on_a_value(constraints, expected):
    ontology, field = shaped(f"sh:maxCount 1 ; {constraints}")
    assert field.value == expected
    assert not ontology.warnings


def test_counts_unit_default_and_words():
    ontology, field = shaped(
        'sh:minCount 1 ; sh:maxCount 3 ; qudt:hasUnit unit:FT ; sh:defaultValue 2.50 ; sh:name "span"',
        ":x qudt:hasUnit unit:M .",
    )
    assert (field.required, field.value.min_items, field.value.max_items) == (True, 1, 3)
    assert (field.unit.text, field.default) == ("http://qudt.org/vocab/unit/FT", "2.5")
    assert ontology.properties[EX + "x"].labels == (Text("span"),)


def test_a_class_is_its_own_shape_and_may_include_others():
    ontology = turtle(
        "v",
        """:Job a rdfs:Class, sh:NodeShape ; sh:property [ sh:path :a ] ; sh:node :Common ; sh:and ( :Off ) .
        :Common sh:property [ sh:path :b ; sh:minCount 1 ] ; sh:node :Job .
        :Off sh:deactivated true ; sh:property [ sh:path :c ] . :Rush rdfs:subClassOf :Job .""",
    )
    assert [(field.name, field.required) for field in ontology.concepts[EX + "Rush"].fields] == [
        ("a", False),
        ("b", True),
    ]


@pytest.mark.parametrize(
    "constraints", ["sh:node :Address", "sh:node [ sh:property :City ]", "sh:property :City", "sh:or ( :Address )"]
)
def test_a_shape_without_a_class_is_a_nested_object(constraints):
    ontology, field = shaped(constraints, ":Address sh:property :City . :City sh:path :city ; sh:minCount 1 .")
    inner = ontology.concepts[field.value.element.concept]
    assert inner.nested
    assert [(each.name, each.required) for each in inner.fields] == [("city", True)]


def test_a_shape_may_hold_itself():
    ontology, field = shaped("sh:node :Tree", ":Tree sh:property [ sh:path :branch ; sh:node :Tree ] .")
    assert ontology.concepts[EX + "Tree"].fields[0].value == field.value


def codes(ontology, **fields):
    gate = semantic.Gate(ontology, ontology, semantic.Alignment())
    return [each.code for each in gate.check_content({"type": "Job", **fields}).problems]


@pytest.mark.parametrize(
    ("constraint", "valid", "invalid"),
    [
        ("sh:lessThan :y", {"x": 1, "y": 2}, {"x": 2, "y": 2}),
        ("sh:not [ sh:hasValue 1 ]", {"x": 2}, {"x": 1}),
        ("sh:nodeKind sh:IRI", {"x": "urn:a:1"}, {"x": 1}),
    ],
)
def test_other_constraints_are_checked_on_the_content(constraint, valid, invalid):
    ontology = turtle("v", f":Shape sh:targetClass :Job ; sh:property [ sh:path :x ; {constraint} ] .")
    assert not ontology.warnings and not codes(ontology, **valid) and codes(ontology, **invalid)


def test_a_query_rejects_what_it_covers():
    ontology, _ = shaped("sh:sparql []")
    assert [each.name for each in ontology.unenforceable] == ["Job.x.sparql"]
    assert codes(ontology, x=1) == ["unenforceable"]


def test_a_query_on_a_nested_class_is_named_in_a_union_and_left_out_of_the_example():
    query = ":Tool a owl:Class . :Part a owl:Class ; sh:sparql [] ."
    ontology, _ = shaped("sh:maxCount 1 ; sh:or ( [ sh:class :Tool ] [ sh:class :Part ] )", query)
    assert (codes(ontology, x={"type": "Tool"}), codes(ontology, x={"type": "Part"})) == ([], ["unenforceable"])
    ontology, _ = shaped("sh:class :Part", query)
    assert example_content(ontology, ontology.concepts[EX + "Job"]) == {"type": "Job"}


def test_a_shape_that_applies_to_nothing_is_a_warning():
    ontology = turtle("v", ":Job a owl:Class . :JobShape sh:property [ sh:path :x ; sh:minCount 1 ] .")
    assert ontology.warnings[0].startswith("JobShape: a shape that has no target")


def test_a_choice_of_shapes_gives_optional_fields_of_which_one_is_sent():
    either = "[ sh:path :a ; sh:minCount 1 ] [ sh:property [ sh:path :b ; sh:minCount 1 ; sh:datatype xsd:string ] ]"
    ontology = turtle("v", f":Shape sh:targetClass :Job ; sh:xone ( {either} ) .")
    assert {field.name: field.required for field in ontology.concepts[EX + "Job"].fields} == {"a": False, "b": False}
    assert [bool(codes(ontology, **each)) for each in ({"a": 1}, {}, {"a": 1, "b": "x"})] == [False, True, True]
