"""People's decisions: kept for their own pair, and evidence for others."""

import semantic
from semantic.model import Alignment, Mapping, Method, Relation, Status
from tests.matching.pairs import iri, outline

A = outline("a", "frob\n  amount number kg\nocr\n  url url !")
C = outline("c", "zorch\n  amount number g\nOcr\n  url url !\nTextExtraction\n  url url !")


def decided(source, target, status=Status.ACCEPTED, relation=Relation.EQUIVALENT):
    return Mapping(iri(*source.split(":")), iri(*target.split(":")), relation, status=status, method=Method.MANUAL)


def aligned(*decisions):
    alignment = semantic.align(A, C, decisions=[Alignment((row,)) for row in decisions])
    return {(m.source.partition("#")[2], m.target.partition("#")[2]): m for m in alignment}


def test_a_decision_is_kept_as_it_is_and_bears_out_the_fields():
    assert ("frob", "zorch") not in aligned() or not aligned()["frob", "zorch"].likely
    found = aligned(decided("a:frob", "c:zorch"))
    assert found["frob", "zorch"] == decided("a:frob", "c:zorch")
    assert found["frob.amount", "zorch.amount"].is_likely_guess


def test_a_decision_may_come_from_the_alignment_the_other_way_round():
    found = aligned(decided("c:zorch", "a:frob", relation=Relation.BROADER))
    assert (found["frob", "zorch"].relation, found["frob", "zorch"].status) == ("<", "accepted")


def test_a_refusal_stays_and_makes_way_for_the_next_best():
    found = aligned(decided("a:ocr", "c:Ocr", Status.REJECTED))
    assert found["ocr", "Ocr"].status == "rejected"
    assert found["ocr", "TextExtraction"].is_likely_guess


def test_nothing_is_likely_beside_what_a_person_accepted():
    found = aligned(decided("a:ocr", "c:TextExtraction", relation=Relation.NARROWER))
    assert not found["ocr", "Ocr"].likely


def test_reviewing_two_pairs_improves_the_third():
    row = aligned(decided("a:frob", "b:twiddle"), decided("b:twiddle", "c:zorch"))["frob", "zorch"]
    assert row.is_likely_guess
    assert f"reviewed alignments map both to {iri('b', 'twiddle')}" in row.evidence


def test_a_refusal_carries_over_to_the_third_pair():
    found = aligned(decided("a:ocr", "b:read"), decided("b:read", "c:Ocr", Status.REJECTED))
    assert ("ocr", "Ocr") not in found
    assert found["ocr", "TextExtraction"].is_likely_guess


def test_the_guesses_of_an_earlier_alignment_are_not_decisions():
    guess = Mapping(iri("a", "frob"), iri("c", "Ocr"), status=Status.REVIEW, likely=True, method=Method.COMPOSITE)
    assert aligned(guess) == aligned()
