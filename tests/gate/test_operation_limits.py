"""Mappings that hold in one operation alone."""

import json
from dataclasses import replace

import pytest

import semantic
from semantic import Alignment, Document, Gate, Mapping, Status
from semantic.translator import Pair, Translator


def api(name, *user_fields):
    """Three operations whose calls share one object, as do the replies of the last two."""
    user = {"$ref": "#/components/schemas/User"}

    def operation(id, reply):
        body = {"content": {"application/json": {"schema": {"type": "object", "properties": {"user": user}}}}}
        answer = {"description": "", "content": {"application/json": {"schema": reply}}}
        return {"post": {"operationId": id, "requestBody": body, "responses": {"200": answer}}}

    own_reply = {"type": "object", "properties": {"user": user}}
    paths = {f"/{id}": operation(id, own_reply if id == "invite" else user) for id in ("invite", "bill", "ban")}
    schemas = {"User": {"type": "object", "properties": {each: {"type": "string"} for each in user_fields}}}
    tree = {"openapi": "3.1.0", "paths": paths, "components": {"schemas": schemas}}
    return Document(f"{name}.json", json.dumps(tree).encode())


OURS, THEIRS = semantic.load(api("ours", "id")), semantic.load(api("theirs", "login", "account"))
A, B = "urn:semantic:ours#", "urn:semantic:theirs#"
NAMESAKES = tuple(
    Mapping(iri, iri.replace(A, B)) for iri in (*OURS.concepts, *OURS.properties) if iri.replace(A, B) in THEIRS
)
TO_ACCOUNT = Mapping(A + "User.id", B + "User.account")
TO_LOGIN = Mapping(A + "User.id", B + "User.login", operation=A + "invite")
ALIGNMENT = Alignment((*NAMESAKES, TO_ACCOUNT, TO_LOGIN))


def user_in(gate, concept, user):
    verdict = gate.check_content({"type": concept, "user": user})
    return verdict.content and verdict.content["user"]


@pytest.mark.parametrize("operation", [A + "invite", B + "invite"])
def test_a_limited_row_displaces_the_general_one_in_its_operation_alone(operation):
    gate = Gate(OURS, THEIRS, Alignment((*NAMESAKES, TO_ACCOUNT, replace(TO_LOGIN, operation=operation))))
    assert user_in(gate, "invite", {"id": "7"}) == {"login": "7"}
    assert user_in(gate, "bill", {"id": "7"}) == {"account": "7"}
    assert [each.passes for each in gate.compat(["invite", "bill"])] == ["always", "always"]


def test_it_holds_for_the_operations_reply():
    back, reply = Gate(THEIRS, OURS, ALIGNMENT), THEIRS.concepts[B + "invite"].reply
    assert user_in(back, reply, {"login": "7"}) == {"id": "7"}
    assert user_in(back, reply, {"account": "7"}) is None


def test_a_reply_that_several_operations_share_follows_neither_row():
    back = Gate(THEIRS, OURS, Alignment((*NAMESAKES, TO_ACCOUNT, replace(TO_LOGIN, operation=A + "ban"))))
    reply = THEIRS.concepts[B + "ban"].reply
    assert [back.check_content({"type": reply, key: "7"}).status for key in ("login", "account")] == ["rejected"] * 2


def test_a_translator_knows_which_operation_a_shared_reply_answers():
    translator = Translator(
        Pair(OURS, THEIRS, Alignment((*NAMESAKES, TO_ACCOUNT, replace(TO_LOGIN, operation=A + "ban"))))
    )
    ban, bill = OURS.concepts[A + "ban"], OURS.concepts[A + "bill"]
    assert translator.translate_reply({"login": "7"}, ban).content == {"id": "7"}
    assert translator.translate_reply({"account": "7"}, ban).status == "rejected"
    assert translator.translate_reply({"account": "7"}, bill).content == {"id": "7"}


def test_a_limited_rejection_stops_one_operation():
    refusal = replace(TO_ACCOUNT, status=Status.REJECTED, operation=A + "ban")
    gate = Gate(OURS, THEIRS, Alignment((*NAMESAKES, TO_ACCOUNT, refusal)))
    assert (user_in(gate, "ban", {"id": "7"}), user_in(gate, "bill", {"id": "7"})) == (None, {"account": "7"})


def test_the_limit_follows_a_schema_to_a_new_name():
    gate = Gate(semantic.load(api("ours-2", "id")), THEIRS, ALIGNMENT)
    assert user_in(gate, "invite", {"id": "7"}) == {"login": "7"}


def test_the_limit_outlives_storing_and_aligning_again(store):
    with semantic.Hub(store, matching={"model": None}) as hub:
        hub.ontologies.put(api("ours", "id"))
        hub.ontologies.put(api("theirs", "login", "account"))
        id = hub.alignments.put("ours", "theirs", Alignment((*NAMESAKES, TO_ACCOUNT)), by="ann").id
        hub.alignments.add(id, TO_LOGIN.source, TO_LOGIN.target, by="ann", operation="invite")
        hub.alignments.align("theirs", "ours")
        gate = hub.gate("ours", "theirs")
    assert (user_in(gate, "invite", {"id": "7"}), user_in(gate, "bill", {"id": "7"})) == (
        {"login": "7"},
        {"account": "7"},
    )
