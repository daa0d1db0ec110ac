"""The evidence from hierarchies and from where properties start and end."""

import numpy as np
import pytest

import semantic
from semantic.matching.background import Background
from semantic.matching.comparison import Comparison
from semantic.matching.neighbours import neighbour_features

PREFIXES = "@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."


def ontology(vendor, hierarchy, more=""):
    """`hierarchy` lists classes as `Name` or `Name<Parent`."""
    lines = [PREFIXES, f"@prefix : <https://example.org/{vendor}#> .", more]
    for name, _, parent in (each.partition("<") for each in hierarchy.split()):
        lines.append(f":{name} a owl:Class {f'; rdfs:subClassOf :{parent}' if parent else ''} .")
    return semantic.load("\n".join(lines).encode())


def features(source, target, matched=()):
    """Each pair's features by its names, given that the `matched` names are certain pairs."""
    every = {(one, other): 0.0 for one in source.concepts for other in target.concepts}
    comparison = Comparison(source, target, Background(), None, every, lambda *_: None)
    ones, others, candidates = comparison.source, comparison.target, comparison.candidates
    names = [(ones.entries[row].term.name, others.entries[column].term.name) for row, column in candidates]
    certain = np.array([one == other and one in matched for one, other in names], dtype=float)
    found = comparison.features | neighbour_features(ones, others, candidates, comparison.features, certain)
    return {pair: {name: values[at] for name, values in found.items()} for at, pair in enumerate(names)}


def test_a_pair_that_would_give_a_class_a_new_ancestor_is_told_from_one_that_would_not():
    formal = ":Plant owl:disjointWith :Tool ."
    source = ontology("a", "Plant Tool Tree<Plant Oak<Tree Plane<Tree", formal)
    target = ontology("b", "Plant Tool Oak<Plant Plane<Tool", formal)
    found = features(source, target, {"Plant", "Tool", "Oak", "Plane"})
    assert found["Oak", "Oak"]["adds ancestors"] == 0
    assert found["Plane", "Plane"]["adds ancestors"] == pytest.approx(2 / 2.5)
    assert found["Plant", "Plant"]["adds descendants"] == pytest.approx(1 / 2.5)


def test_matched_siblings_support_a_pair_but_it_does_not_support_itself():
    source = ontology("a", "Tree Oak<Tree Elm<Tree Tool Saw<Tool")
    target = ontology("b", "Timber Oak<Timber Elm<Timber Gear Saw<Gear")
    found = features(source, target, {"Oak", "Elm", "Saw"})
    assert found["Oak", "Oak"]["siblings in the hierarchy match"] == 0.5
    assert found["Saw", "Saw"]["siblings in the hierarchy match"] == 0


def test_a_qualified_name_stands_for_its_head_only_above_all_others_with_that_head():
    source = ontology("a", "Vehicle Engine")
    target = ontology("b", "MotorVehicle FarmVehicle<MotorVehicle SteamEngine JetEngine")
    shares = {pair: found["heads stand for their hierarchy"] for pair, found in features(source, target).items()}
    assert shares["Vehicle", "MotorVehicle"] == 1
    assert shares["Vehicle", "FarmVehicle"] == shares["Engine", "SteamEngine"] == 0.5


def test_the_class_that_holds_the_properties_rivals_an_idle_namesake_beside_it():
    def fields(owner):
        return "\n".join(f":{name} a owl:DatatypeProperty ; rdfs:domain :{owner} ." for name in ("isbn", "pages"))

    source = ontology("a", "Book", fields("Book"))
    target = ontology("b", "Book Edition<Book Atlas<Book", fields("Edition"))
    excess = {pair: found.get("used more than a namesake") for pair, found in features(source, target).items()}
    assert excess["Book", "Edition"] == 1
    assert excess["Book", "Book"] == excess["Book", "Atlas"] == 0


def test_a_small_ontology_is_found_within_a_far_larger_one():
    names = "Harbour Lighthouse Breakwater"
    filler = " ".join(f"Part{number}" for number in range(1500))
    rows = semantic.align(ontology("a", names), ontology("b", f"{names} {filler}"), model=None)
    assert {(row.source_label, row.target_label) for row in rows} == {(name, name) for name in names.split()}
