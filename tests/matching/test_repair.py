import random
import shutil
from dataclasses import replace
from importlib.util import find_spec

import pytest
from hypothesis import given
from hypothesis import strategies as st

import semantic
from semantic import SemanticError
from semantic.matching.repair import repair
from semantic.model import Concept, Mapping, Method, Ontology, Relation, Status
from tests.support import SHARED, need, turtle

ZOO = """
:Animal a owl:Class ; owl:disjointWith :Place . :Place a owl:Class .
:Bird a owl:Class ; rdfs:subClassOf :Animal . :Kiwi a owl:Class ; rdfs:subClassOf :Bird .
:Cage a owl:Class ; rdfs:subClassOf :Place . :Fish a owl:Class ; rdfs:subClassOf :Animal .
:livesIn a owl:ObjectProperty ; rdfs:domain [ owl:unionOf ( :Bird :Fish ) ] ; rdfs:range :Place .
:houses a owl:ObjectProperty ; owl:inverseOf :livesIn .
:weight a owl:DatatypeProperty ; rdfs:domain :Animal ; rdfs:range xsd:integer .
:Kiwi rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :livesIn ; owl:someValuesFrom :Cage ] .
"""
FARM = """
:Beast a owl:Class . :Building a owl:Class . :Fowl a owl:Class ; rdfs:subClassOf :Beast .
:Hen a owl:Class ; rdfs:subClassOf :Fowl . :Coop a owl:Class ; rdfs:subClassOf :Building .
:keptIn a owl:ObjectProperty ; rdfs:domain :Beast ; rdfs:range :Building .
:eats a owl:ObjectProperty ; rdfs:domain :Beast ; rdfs:range :Beast .
:mass a owl:DatatypeProperty ; rdfs:domain :Hen ; rdfs:range xsd:string .
:load a owl:DatatypeProperty ; rdfs:domain :Building .
"""


@pytest.fixture(scope="module")
def sides():
    return turtle("zoo", ZOO), turtle("farm", FARM)


def rows(text):
    """From `A = X, B < Y`, each weaker than the one before."""
    return [
        guess(f"https://example.org/zoo#{start}", f"https://example.org/farm#{end}", 0.9 - place / 100, relation)
        for place, (start, relation, end) in enumerate(row.split() for row in text.split(","))
    ]


def guess(source, target, confidence, relation="="):
    return Mapping(source, target, Relation(relation), confidence, Status.REVIEW, method=Method.COMPOSITE)


def reasons(mappings):
    return [mapping.evidence[-1] if mapping.status == "rejected" else None for mapping in mappings]


def unsatisfiable(*arguments):
    need(find_spec("owlready2"), "the reasoner extra")
    from semantic.matching.repair import reasoner

    return reasoner.unsatisfiable(*arguments)


def need_java():
    need(shutil.which("java"), "Java")


@pytest.mark.parametrize(
    "text",
    [
        "Animal = Beast, Place = Building, Bird = Fowl, Cage = Coop, livesIn = keptIn, weight = mass",
        "Animal = Beast, Kiwi < Beast, Fish < Fowl, Animal > Hen",
        "Kiwi = Hen, Fish = Hen",
        "Cage = Hen, Animal > Coop",
    ],
)
def test_sound_mappings_stay_as_they_are(sides, text):
    assert repair(rows(text), *sides) == rows(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "Animal = Beast, Cage = Hen",
            ["with Animal = Beast", "unsatisfiable", "Animal and Place, which are disjoint"],
        ),
        ("Animal > Beast, Cage < Hen", ["with Animal > Beast", "make Cage unsatisfiable"]),
        ("Animal = Beast, livesIn = eats", ["with Animal = Beast", "a value of livesIn"]),
        ("Place = Beast, livesIn = keptIn", ["what has livesIn unsatisfiable"]),
        ("Animal = Beast, houses = keptIn", ["with Animal = Beast", "unsatisfiable"]),
        ("Place = Building, weight = load", ["with Place = Building", "what has weight"]),
        ("Kiwi = Beast, Animal = Hen", ["with Kiwi = Beast", "collapse the hierarchy"]),
        ("Bird = Fowl, Kiwi = Fowl", ["making Kiwi the same as its parent Bird"]),
        ("Kiwi > Fowl, Bird < Hen", ["collapse the hierarchy"]),
    ],
)
def test_the_weakest_of_a_conflict_is_rejected_and_says_which(sides, text, words):
    weakest, strongest = reasons(repair(rows(text)[::-1], *sides))
    assert strongest is None
    assert [word for word in words if word not in weakest] == []


def test_a_rejected_mapping_harms_no_later_one(sides):
    repaired = repair(rows("Animal = Beast, Cage = Hen, Kiwi = Hen"), *sides)
    assert [mapping.status for mapping in repaired] == ["review", "rejected", "review"]


def test_a_persons_decision_stands(sides):
    strong, weak, other = rows("Animal = Beast, Cage = Hen, Fish < Beast")
    decided = replace(weak, status=Status.ACCEPTED, method=Method.MANUAL)
    assert [mapping.status for mapping in repair([strong, decided], *sides)] == ["rejected", "accepted"]
    both = [replace(strong, status=Status.ACCEPTED, decided_by="ana"), decided, other]
    assert repair(both, *sides) == both


def test_a_cycle_that_was_there_is_no_mappings_fault(sides):
    looped = turtle("zoo", ZOO + ":Animal rdfs:subClassOf :Kiwi .")
    assert repair(rows("Bird = Fowl"), looped, sides[1]) == rows("Bird = Fowl")


def test_a_shared_class_joins_the_two_sides(sides):
    farm = turtle("farm", FARM + ":Building rdfs:subClassOf <https://example.org/zoo#Place> .")
    assert "unsatisfiable" in reasons(repair(rows("Kiwi = Coop"), sides[0], farm))[0]


def test_nothing_to_repair():
    empty = Ontology("empty", {}, {})
    assert repair([], empty, empty) == []


def test_a_very_deep_hierarchy():
    def chain(name):
        concepts = [Concept(iri=f"{name}:{n}", name=str(n), parents=(f"{name}:{n + 1}",)) for n in range(3000)]
        return Ontology(name, {concept.iri: concept for concept in concepts}, {})

    repaired = repair([guess("a:0", "b:2999", 0.9), guess("a:2999", "b:0", 0.8)], chain("a"), chain("b"))
    assert [mapping.status for mapping in repaired] == ["review", "rejected"]


NUMBERS = st.integers(0, 5)
PAIRS = st.lists(st.tuples(NUMBERS, NUMBERS), max_size=4)


def generated(name, edges, disjoint):
    concepts = [
        Concept(
            iri=f"{name}:{n}",
            name=str(n),
            parents=tuple(f"{name}:{upper}" for lower, upper in edges if lower == n),
            disjoint=tuple(f"{name}:{other}" for one, other in disjoint if one == n),
        )
        for n in range(6)
    ]
    return Ontology(name, {concept.iri: concept for concept in concepts}, {})


def harm(source, target, mappings):
    """The unsatisfiable classes and collapsed edges, by brute force."""
    concepts = {**source.concepts, **target.concepts}
    above = {iri: {iri, *concept.parents} for iri, concept in concepts.items()}
    for mapping in mappings:
        above[mapping.source] |= {mapping.target} if mapping.relation != ">" else set()
        above[mapping.target] |= {mapping.source} if mapping.relation != "<" else set()
    for _ in concepts:
        above = {iri: set().union(*(above[upper] for upper in uppers)) for iri, uppers in above.items()}
    empty = {iri for iri, uppers in above.items() if any(uppers & {*concepts[upper].disjoint} for upper in uppers)}
    return empty | {(iri, parent) for iri in concepts for parent in concepts[iri].parents if iri in above[parent]}


@given(PAIRS, PAIRS, PAIRS, PAIRS, st.lists(st.tuples(NUMBERS, NUMBERS, st.sampled_from("==<>")), max_size=8))
def test_what_is_kept_is_sound_and_nothing_more_could_be(edges, disjoint, other_edges, other_disjoint, drawn):
    source, target = generated("a", edges, disjoint), generated("b", other_edges, other_disjoint)
    mappings = [
        guess(f"a:{one}", f"b:{other}", 1 / (2 + n), relation) for n, (one, other, relation) in enumerate(drawn)
    ]
    before, kept = harm(source, target, []), []
    for mapping, repaired in zip(mappings, repair(mappings, source, target), strict=True):
        assert (repaired.status == "rejected") == (harm(source, target, [*kept, mapping]) != before)
        kept += [mapping] * (repaired.status != "rejected")


def test_hermit_finds_what_repair_removes(sides):
    need_java()
    mappings = rows("Animal = Beast, livesIn = eats, Cage = Hen, weight = mass")
    names = [iri.partition("#")[2] for iri in unsatisfiable(*sides, mappings)]
    assert names == ["Hen", "Cage", "Kiwi"]
    assert unsatisfiable(*sides, repair(mappings, *sides)) == []


def test_verifying_without_java_says_so(sides, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SemanticError, match="needs Java"):
        unsatisfiable(*sides, [])


@pytest.mark.parametrize("pair", ["cmt-ekaw", "conference-confof", "cmt-conference", "ekaw-sigkdd"])
def test_hermit_agrees_on_conference(pair):
    """The reference, and many wrong guesses that are weaker."""
    folder = SHARED / "data/oaei/conference"
    need(folder.is_dir(), "the OAEI Conference track")
    need_java()
    source, target = (semantic.load(folder / f"{name}.owl") for name in pair.split("-"))
    mappings = [guess(row.source, row.target, 0.9) for row in semantic.load_alignment(folder / f"{pair}.rdf")]
    draw = random.Random(0)
    for starts, ends in ((source.concepts, target.concepts), (source.properties, target.properties)):
        mappings += [guess(draw.choice([*starts]), draw.choice([*ends]), draw.random() / 2) for _ in range(15)]
    assert unsatisfiable(source, target, mappings)
    assert unsatisfiable(source, target, repair(mappings, source, target)) == []
