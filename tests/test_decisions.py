"""What counts as a decision, and how decisions merge."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import semantic
from semantic import Alignment, Mapping, Status
from semantic.model import Method
from semantic.model.alignment import CONFLICT, SHARED_TERM, lost_decisions, merge
from tests.support import refused

rows = st.builds(
    Mapping,
    st.sampled_from("ab"),
    st.sampled_from("xy"),
    status=st.sampled_from(Status),
    method=st.sampled_from([*Method, "LexicalMatching"]),
    evidence=st.sampled_from([(), (CONFLICT + "it would join disjoint classes",)]),
    decided_by=st.sampled_from([None, "ann"]),
    likely=st.booleans(),
)
tables = st.lists(rows, max_size=4, unique_by=lambda row: row.terms)


def test_only_the_matchers_own_rows_are_no_decisions():
    guess = Mapping("a", "x", status=Status.REVIEW, method=Method.COMPOSITE)
    repaired = replace(guess, status=Status.REJECTED, evidence=(CONFLICT + "it would join disjoint classes",))
    shared = Mapping("a", "a", evidence=(SHARED_TERM,), method=Method.COMPOSITE)
    assert not any(row.is_decision for row in (guess, repaired, shared))
    by_a_program = replace(guess, status="accepted"), replace(guess, status="rejected"), Mapping("a", "x")
    assert all(row.is_decision for row in (*by_a_program, replace(repaired, status="accepted")))


@given(tables, tables)
def test_a_decision_gives_way_only_to_a_later_decision(earlier, later):
    merged, overturned = merge(earlier, later), {row.terms for row in later if row.is_decision}
    assert len(merged) == len({row.terms for row in earlier + later})
    assert all(row in merged for row in later if row.is_decision)
    assert all(row in merged for row in earlier if row.is_decision and row.terms not in overturned)
    assert lost_decisions(earlier, merged) == []


@given(tables)
def test_bulk_acceptance_changes_only_likely_guesses_and_can_be_taken_back(table):
    accepted = Alignment(tuple(table)).accept_likely(by="bob")
    for before, after, undone in zip(table, accepted, accepted.take_back_bulk(), strict=True):
        if before != after:
            assert before.likely and before.status == "review" and not before.is_decision
            assert after.is_bulk_acceptance and undone.is_likely_guess
        else:
            assert undone == before


def test_a_likely_row_waits_where_a_person_chose_another_target():
    guess = Mapping("a", "x", status=Status.REVIEW, method=Method.COMPOSITE, likely=True)
    assert Alignment((guess, Mapping("a", "y"))).likely_guesses() == []
    refused("bad-argument", Alignment((guess,)).accept_likely, by="")


def test_an_acceptance_in_bulk_never_replaces_a_persons_own_word():
    in_bulk = Mapping("a", "x").decided(Status.ACCEPTED, "bob", in_bulk=True)
    for status in Status:
        own = Mapping("a", "x").decided(status, "ann")
        assert merge([own], [in_bulk]) == merge([in_bulk], [own]) == [own]
        assert lost_decisions([own], [in_bulk]) == ([] if status == "accepted" else [own])


def tools(name, description, *others):
    listed = [{"name": each, "description": description, "inputSchema": {}} for each in ("delete_user", *others)]
    return semantic.load({"tools": listed}, name=name)


ACCOUNT, AVATAR = "Delete a user's account.", "Delete a user's avatar."


@pytest.mark.parametrize("ending", ["tsv", "rdf", "ttl", "json"])
def test_a_file_follows_a_schema_to_a_new_name_but_not_to_another_vendor(tmp_path, ending):
    theirs, file = tools("c", ACCOUNT), tmp_path / f"bc.{ending}"
    semantic.save_alignment(semantic.align(tools("b", ACCOUNT), theirs, model=None).accept_likely(by="ann"), file)
    confirmed, stranger = semantic.load_alignment(file), tools("a", AVATAR)
    call = {"type": "delete_user"}
    assert semantic.Gate(tools("b-2", ACCOUNT), theirs, confirmed).check_content(call).status == "accepted"
    assert semantic.Gate(stranger, theirs, confirmed).check_content(call).status == "rejected"
    assert semantic.Gate(theirs, stranger, confirmed).check_content(call).status == "rejected"
    assert semantic.align(stranger, theirs, model=None, decisions=[confirmed]).decisions == []


def test_rows_without_fingerprints_follow_only_where_most_of_their_terms_are():
    names = ("delete_user", "ban", "invite")
    by_hand = Alignment(tuple(Mapping(f"urn:semantic:b#{name}", f"urn:semantic:c#{name}") for name in names))
    theirs = tools("c", ACCOUNT, "ban", "invite")
    assert len(by_hand.between(tools("b-2", ACCOUNT, "ban"), theirs)) == 2
    assert len(by_hand.between(tools("a", AVATAR), theirs)) == 0


def test_a_likely_row_is_doubted_once_its_term_has_changed():
    ours = tools("a", AVATAR)
    guessed = semantic.align(ours, tools("b", AVATAR), model=None)
    assert guessed.likely_guesses() and not guessed.between(ours, tools("b", ACCOUNT)).likely_guesses()
