import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import semantic
from semantic.model import Relation, Temperature
from semantic.review.counterparts import search_options
from semantic.review.pair_view import PairView
from semantic.review.session import ReviewSession
from semantic.review.topics import rows_for_topics, topics_of
from semantic.translator import Pair
from tests.review.vendors import guesses, iri, pair
from tests.support import turtle

HEARTH, EMBER = pair()
GUESSES = guesses(HEARTH, EMBER)


class Kept:
    """Applies each change row by row, as the store does."""

    def __init__(self, alignment):
        self.rows = set(alignment)

    def __call__(self, change):
        assert set(change.removed) <= self.rows
        self.rows = self.rows - set(change.removed) | set(change.added)


def session_of(*operations, alignment=GUESSES, contents=(), sides=(HEARTH, EMBER), **more):
    sent = [(sides[0].named(each["type"])[0], each) for each in contents]
    topics = topics_of(sides[0], operations, sent) if operations or sent else None
    pair = Pair(*sides, alignment, more.pop("rules", None))
    return ReviewSession(pair, **{"by": "ann", "save": Kept(alignment), "model": None, "topics": topics, **more})


def names(session):
    return [line.own.name for line in session.sheet.lines]


def go_to(session, name):
    session.move(names(session).index(name) - session.cursor)


def accepted(alignment):
    return {row.terms for row in alignment if row.status == "accepted"}


def test_a_sheet_holds_the_operation_its_fields_and_inner_objects():
    session = session_of("set_heat")
    assert names(session) == ["set_heat", "room", "level", "mood", "retries", "schedule", "starts"]
    assert session.sheet.lines[-1].path == ("schedule", "starts")


def test_the_example_arrives_as_if_accepted_without_what_has_no_counterpart():
    session = session_of("set_heat")
    [(sent, verdict)] = session.preview.messages
    assert "mood" not in sent
    assert verdict.content["target"] == 33.8
    assert "/mood" in [reason.path for reason in session.preview.compatibility.reasons]
    assert session.alignment.decisions == []


def test_likely_rows_inside_something_in_doubt_are_not_accepted():
    session = session_of("set_heat")
    session.accept_likely()
    sources = {source for source, _ in accepted(session.alignment)}
    assert sources == {iri(HEARTH, f"set_heat{key}") for key in ("", ".room", ".level", ".retries")}
    assert all(row.in_bulk and row.decided_by == "ann" for row in session.alignment.decisions)


def test_picking_another_operation_rejects_the_guess_and_matches_the_fields_anew():
    session = session_of("remove_photo")
    session.pick(search_options(session.all_options(), "picture")[0])
    statuses = {row.target: row.status for row in session.alignment.decisions}
    assert statuses == {iri(EMBER, "clearAvatar"): "accepted", iri(EMBER, "deleteUser"): "rejected"}
    assert (session.line.own.name, session.line.counterpart.name, session.line.status) == ("user", "user", "review")


def test_two_objects_that_share_the_receiver_s_type_both_get_guesses():
    def commit(name, person, **more):
        fields = {"author": person, "committer": person}
        schema = {"title": "commit", "type": "object", "properties": fields, **more}
        return semantic.load(json.dumps(schema).encode(), name=name)

    person = {"type": "object", "properties": {"email": {"type": "string"}}}
    sides = commit("a", person), commit("b", {"$ref": "#/$defs/Person"}, **{"$defs": {"Person": person}})
    session = session_of("commit", alignment=semantic.Alignment(), sides=sides)
    session.pick(search_options(session.all_options(), "commit")[0])
    assert [line.counterpart.name for line in session.sheet.lines[1:]] == ["author", "email", "committer", "email"]


def test_picking_again_leaves_one_counterpart():
    session = session_of("remove_photo")
    session.accept()
    go_to(session, "remove_photo")
    session.pick(search_options(session.all_options(), "avatar")[0])
    assert semantic.Gate(HEARTH, EMBER, session.alignment).target_of("remove_photo").name == "clearAvatar"


def test_picking_a_broader_row_s_target_makes_the_two_equal():
    broader = replace(GUESSES.mappings[-1], relation=Relation.BROADER)
    session = session_of("remove_photo", alignment=semantic.Alignment((broader,)))
    session.pick(next(each for each in session.next_best() if each.iri == broader.target))
    assert [(row.relation, row.status) for row in session.alignment.decisions] == [("=", "accepted")]


def test_the_reply_is_reviewed_the_way_that_it_travels():
    session = session_of("set_heat")
    session.accept()
    session.next_sheet()
    assert names(session)[1:] == ["success"]
    session.accept()
    go_to(session, "success")
    session.pick(session.all_options()[0])
    reply = EMBER.named("setTemperature")[0].reply
    verdict = semantic.Gate(EMBER, HEARTH, session.alignment).check_content({"@type": reply, "success": True})
    assert verdict.content["ok"] is True


def test_the_reply_of_an_unconfirmed_operation_is_not_asked_about():
    session = session_of("set_heat")
    session.next_sheet()
    assert session.is_over


def test_messages_need_their_own_fields_and_those_with_differing_defaults():
    content = {"type": "set_heat", "room": "hall", "level": 20}
    assert names(session_of(contents=[content])) == ["set_heat", "room", "level", "retries"]
    topics = topics_of(HEARTH, [], [(HEARTH.named("set_heat")[0], {**content, "schedule": {"starts": "now"}})])
    assert rows_for_topics(PairView(Pair(HEARTH, EMBER, GUESSES)), topics) == list(GUESSES)[:-1]


def test_what_a_rule_settles_is_not_asked():
    rules = semantic.load_rules(b"[{from: remove_photo, to: clearAvatar, rules: [{from: /user, to: /user}]}]")
    session = session_of("remove_photo", rules=rules)
    assert session.is_sheet_done
    assert session.preview.messages[0][1].content == {"type": "clearAvatar", "user": "text"}


def test_a_change_that_cannot_be_saved_is_not_made():
    def fail(change):
        raise semantic.SemanticError("unwritable-file", "the disk is full")

    session = session_of("set_heat", save=fail)
    with pytest.raises(semantic.SemanticError):
        session.accept()
    assert session.alignment == GUESSES


def test_every_waiting_row_is_reached_also_values_and_rows_of_no_concept():
    body = """:Job a owl:Class . :{0} a owl:ObjectProperty ; rdfs:domain :Job ; rdfs:range [ owl:oneOf (:{1} :slow) ] .
              :stray a owl:DatatypeProperty ."""
    one, other = turtle("a", body.format("speed", "fast")), turtle("b", body.format("pace", "quick"))
    pairs = [("Job", "Job"), ("speed", "pace"), ("fast", "quick"), ("stray", "stray")]
    rows = (semantic.Mapping(f"https://example.org/a#{a}", f"https://example.org/b#{b}").as_guess() for a, b in pairs)
    session = session_of(alignment=semantic.Alignment(tuple(rows)), sides=(one, other))
    while not session.is_over:
        session.accept() if session.line.waits else session.skip()
    assert {tuple(term.partition("#")[2] for term in terms) for terms in accepted(session.alignment)} >= set(pairs)


_ACTIONS = ["accept", "reject", "pick", "accept_likely", "temperature", "undo", "skip", "next_sheet", "previous_sheet"]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.booleans(), st.lists(st.tuples(st.sampled_from(_ACTIONS), st.integers(-3, 3)), max_size=14))
def test_only_a_key_accepts_all_is_saved_and_undo_restores(narrowed, steps):
    kept = Kept(GUESSES)
    session = session_of(*["set_heat", "remove_photo"] * narrowed, save=kept)
    earlier = []
    for action, number in steps:
        session.move(number)
        before, line, turned = session.alignment, session.line, session.sheet.view.turned
        place, may_accept, said = (session.sheet.concept, session.cursor), set(), ""
        if action == "pick" and (options := session.all_options()):
            option = options[number % len(options)]
            may_accept = {turned(semantic.Mapping(line.own.iri, option.iri)).terms}
            said = session.pick(option)
        elif action == "temperature" and line.counterpart:
            said = session.set_temperature(Temperature.DIFFERENCE)
        elif action == "undo":
            session.undo()
            if earlier:
                assert (session.alignment, (session.sheet.concept, session.cursor)) == earlier.pop()
                may_accept = accepted(session.alignment)
        elif action not in ("pick", "temperature"):
            shown = {turned(each.row).terms for each in session.sheet.lines if each.row and each.row.is_likely_guess}
            may_accept = {"accept": {line.row and turned(line.row).terms}, "accept_likely": shown}.get(action, set())
            said = getattr(session, action)()
        if said.startswith(("Accepted", "Rejected")) or " is now a " in said:
            earlier.append((before, place))
        assert accepted(session.alignment) - accepted(before) <= may_accept
        assert kept.rows == set(session.alignment)
        assert action == "undo" or {row.terms for row in before.decisions} <= {
            r.terms for r in session.alignment.decisions
        }
    for _ in earlier:
        session.undo()
    assert session.alignment.decisions == []
