"""Stored content of every kind is read as it was meant, or not at all, after an ontology has changed."""

import json

import pytest

import semantic
from semantic import Document
from semantic.service.meanings import Edition, Meanings
from tests.serving import proposed, trip, vendor
from tests.support import PREFIXES, message, refused


def change_globex(hub, unit="cm", more=""):
    hub.ontologies.put(vendor("globex", "journey", "length", unit, more), name="globex", replace=True)


def confirm(hub):
    hub.alignments.put("acme", "globex", proposed("acme", "globex"), by="setup", overwrite=True)


def lengths(hub, **page):
    return [each["content"].get("length") for each in hub.inboxes.read("b", **page)]


def test_a_waiting_message_is_translated_again_in_its_place(hub):
    ids = [hub.messages.dispatch(trip(distance))["id"] for distance in (5, 7)]
    change_globex(hub)
    confirm(hub)
    assert lengths(hub) == [500_000, 700_000]
    assert [each["id"] for each in hub.inboxes.read("b")] == ids


def test_one_that_does_not_translate_is_held_until_a_replay(hub):
    held = hub.messages.dispatch(trip(5, conversation_id="c", protocol="fipa-request"))["id"]
    other = hub.messages.dispatch(trip(content={"type": "trip", "note": "hello"}))["id"]
    change_globex(hub)
    assert [each["id"] for each in hub.inboxes.read("b")] == [other]
    hub.sweep(-1)
    [rejection] = hub.rejections.recent()
    assert rejection["set_aside_from"] == held
    assert [each["code"] for each in rejection["verdict"]["problems"]] == ["stale-message", "unaligned-field"]
    assert "the unit of journey.length" in rejection["verdict"]["problems"][0]["detail"]
    assert hub.rejections.replay(rejection["id"])["problems"][0]["code"] == "stale-message"
    confirm(hub)
    assert list(hub.rejections.replay_all()["delivered"]) == [rejection["id"]]
    assert lengths(hub, after=other) == [500_000]
    assert (hub.agents.get("b").waiting, hub.conversations.get("c")["state"]) == (2, "requested")


def test_a_held_order_is_not_replayed_after_its_cancel(hub):
    talk = {"conversation_id": "c", "protocol": "fipa-request"}
    hub.messages.dispatch(trip(5, **talk))
    hub.messages.dispatch(message(None, "cancel", **talk))
    change_globex(hub)
    assert [each["performative"] for each in hub.inboxes.read("b")] == ["cancel"]
    confirm(hub)
    refused("stale-message", hub.rejections.replay, hub.rejections.recent()[0]["id"])


def test_it_is_never_translated_from_what_its_sender_now_means(hub):
    hub.messages.dispatch(trip(5))
    hub.ontologies.put(vendor("acme", "trip", "distance", "m"), name="acme", replace=True)
    confirm(hub)
    assert lengths(hub) == [5000]
    change_globex(hub)
    confirm(hub)
    assert lengths(hub) == []
    refused("stale-message", hub.rejections.replay, hub.rejections.recent()[0]["id"])


def test_an_agent_that_moves_to_another_ontology_reads_in_that(hub):
    hub.alignments.put("acme", "initech", proposed("acme", "initech"), by="ann")
    hub.messages.dispatch(trip(5, ontology="acme"))
    hub.agents.put("b", "initech")
    [envelope] = hub.inboxes.read("b")
    assert (envelope["content"], envelope["ontology"]) == ({"type": "ride", "span": 500_000}, "initech")


def test_a_message_that_breaks_a_new_bound_is_held(hub):
    for distance in (1, 5):
        hub.messages.dispatch(trip(distance))
    change_globex(hub, "m", "[] sh:targetClass :journey ; sh:property [ sh:path :length ; sh:maxInclusive 2000 ] .")
    assert lengths(hub) == [1000]


def test_an_agent_reads_no_old_number_in_a_conversation(hub):
    hub.inboxes.acknowledge("b", hub.messages.dispatch(trip(5, conversation_id="c"))["id"])
    change_globex(hub)
    [ours], [theirs] = (hub.conversations.get("c", viewer=name)["messages"] for name in "ab")
    assert ours["content"]["distance"] == 5
    assert (theirs["content"], theirs["problems"][0]["code"]) == (None, "stale-message")


def market(job="km", express="s"):
    field = "a owl:DatatypeProperty ; rdfs:range xsd:decimal ; rdfs:domain"
    return f"""@prefix : <https://example.org/market#> .{PREFIXES}
        :job a owl:Class . :distance {field} :job ; schema:unitText "{job}" .
        :quote a owl:Class . :time {field} :quote ; schema:unitText "s" .
        :express a owl:Class ; rdfs:subClassOf :quote .
        [] sh:targetClass :express ; sh:property [ sh:path :time ; schema:unitText "{express}" ] .""".encode()


@pytest.mark.parametrize(("change", "winner"), [({}, "c"), ({"express": "ms"}, "b"), ({"job": "m"}, None)])
def test_a_task_or_a_bid_whose_meaning_changed_wins_nothing(hub, change, winner):
    hub.ontologies.put(market(), name="market")
    for name in "abc":
        hub.agents.put(name, "market")
    hub.tasks.announce("a", {"type": "job", "distance": 5}, bid="quote", by="time", seconds=600, id="t")
    for name, bid in (("b", {"type": "quote", "time": 9}), ("c", {"type": "express", "time": 3})):
        assert "id" in hub.messages.dispatch(message(bid, "propose", sender=name, receiver="a", conversation_id="t"))
    hub.ontologies.put(market(**change), name="market", replace=True)
    task = hub.tasks.award("t")
    assert task["winner"] == winner
    assert (task["content"] is None) == bool(task["problems"]) == ("job" in change)


def schema(**properties):
    return Document("v.json", json.dumps({"tools": [{"name": "go", "inputSchema": inner(**properties)}]}).encode())


def inner(**properties):
    return {"type": "object", "properties": properties}


def number(unit=None, **more):
    return {"type": "number", **({"x-unit": unit} if unit else {}), **more}


def turtle(text):
    return Document("v.ttl", f"@prefix : <https://example.org/v#> .{PREFIXES} :go a owl:Class . {text}".encode())


def flights(unit):
    return turtle(f""":leg a owl:Class . :flight a owl:Class ; rdfs:subClassOf :leg .
        :x a owl:ObjectProperty ; rdfs:domain :go ; rdfs:range :leg .
        :far a owl:DatatypeProperty ; rdfs:domain :flight ; rdfs:range xsd:decimal ; schema:unitText "{unit}" .""")


def node(unit):
    return turtle(f""":x a owl:ObjectProperty ; rdfs:domain :go ; rdfs:range :length .
        :length a owl:Class ; rdfs:subClassOf schema:QuantitativeValue ,
            [ a owl:Restriction ; owl:onProperty schema:unitCode ; owl:hasValue "{unit}" ] .""")


def coded(label):
    return schema(x={"oneOf": [{"const": 1, "title": label}, {"const": 2, "title": "Closed"}]})


def position(unit):
    return schema(x={"type": "array", "prefixItems": [number("s"), number(unit)]})


def legs(default):
    return schema(x={"type": "array", "items": inner(far=number("km", default=default))})


IN_JSON_LD = {"@context": {"@vocab": "https://example.org/v#", "d": "https://example.org/v#far"}, "@type": "go"}
CHANGES = {
    "unit": (schema(x=number("km")), schema(x=number("m")), 5, True),
    "spelling of a unit": (schema(x=number("km")), schema(x=number("kilometre")), 5, False),
    "description": (schema(x=number(description="Net")), schema(x=number(description="Gross")), 5, True),
    "bound": (schema(x=number("km", maximum=9)), schema(x=number("km", maximum=99)), 5, False),
    "another field": (
        schema(x=number(), y=number("km")),
        schema(x=number(), y=number("m"), z=number(default=1)),
        5,
        False,
    ),
    "same name elsewhere": (
        schema(x=inner(y=number("km")), y=number("km")),
        schema(x=inner(y=number("km")), y=number("m")),
        {"y": 5},
        False,
    ),
    "default of an item": (legs(1), legs(2), [{"far": 3}, {}], True),
    "unused default": (legs(1), legs(2), [{"far": 3}], False),
    "label of a code": (coded("Open"), coded("Lost"), 1, True),
    "unit of a map's values": (
        *(schema(x={"type": "object", "additionalProperties": number(unit)}) for unit in ("km", "m")),
        {"first": 5},
        True,
    ),
    "unit of further keys": (
        *(schema(x=inner(name={"type": "string"}) | {"additionalProperties": number(unit)}) for unit in ("km", "m")),
        {"first": 5},
        True,
    ),
    "unit of a position": (position("km"), position("m"), [1, 5], True),
    "value of a map": (
        *(schema(x={"type": "object", "additionalProperties": inner(far=number(unit))}) for unit in ("km", "m")),
        {"first": {"far": 5}},
        True,
    ),
    "option": (
        *(schema(x={"oneOf": [{"type": "string"}, inner(far=number(unit))]}) for unit in ("km", "m")),
        {"far": 5},
        True,
    ),
    "subclass": (flights("km"), flights("m"), [{"type": "flight", "far": 5}], True),
    "bare quantity node": (node("KMT"), node("MTR"), 5, True),
}


@pytest.fixture
def compare(tmp_path):
    def change_in(before, after, envelope, **options):
        with semantic.Hub(tmp_path / "store.db") as hub:
            editions = [
                Edition("v", hub.ontologies.put(each, name="v", replace=True).revision) for each in (before, after)
            ]
            return Meanings(hub.ontologies).change_in(envelope, *editions, **options)

    return change_in


@pytest.mark.parametrize(("before", "after", "value", "matters"), CHANGES.values(), ids=CHANGES)
def test_only_a_change_of_what_content_uses_matters(compare, before, after, value, matters):
    assert bool(compare(before, after, {"content": {"type": "go", "x": value}})) == matters


@pytest.mark.parametrize(
    "envelope",
    [
        {"content": IN_JSON_LD | {"x": {"@type": "flight", "d": 5}}},
        message('{"type": "go", "x": {"type": "flight", "far": 5}}', language="json"),
    ],
    ids=["json-ld", "text"],
)
def test_content_in_another_notation_is_read_first(compare, envelope):
    assert "the unit of flight.far" in compare(flights("km"), flights("m"), envelope)


@pytest.mark.parametrize("before", [schema(x=number()), schema()], ids=["unit", "field"])
def test_only_a_rejection_may_gain_what_it_lacked(compare, before):
    envelope = {"content": {"type": "go", "x": 5}}
    assert compare(before, schema(x=number("km")), envelope)
    assert compare(before, schema(x=number("km")), envelope, gains=True) is None
