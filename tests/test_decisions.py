"""What counts as a decision, and how decisions merge."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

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
