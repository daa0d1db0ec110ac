"""Law 4 for the envelope: content is read in the language and ontology that it names, and keeps its actor."""

import json
import re

import pytest

import semantic
from semantic import acl
from tests.laws.kinds import SECRET
from tests.laws.routes import action, addressed, fipa, received, term
from tests.laws.worlds import SCALE, hold, worlds

PERFORMATIVES = ["inform", "request", "failure", "refuse", "not-understood", "agree"]
PRIVATE = {"type": "Entry", "a": "x", "secret": SECRET}
FRAME = term(PRIVATE)
ENCODED = {
    "json": (
        ["json", "JSON", "application/json"],
        [json.dumps(PRIVATE), json.dumps([PRIVATE]), f" {json.dumps(PRIVATE)}"],
    ),
    "sl": (["fipa-sl", "FIPA-SL", "fipa-sl2"], [f"({FRAME})", f"({action('b', FRAME)} (broken))"]),
    "kif": (["KIF", "kif"], [FRAME, f"(not {FRAME})"]),
}
SL_FORMS = ["({A} (broken))", "({A} true)", "((done {A}))", "((not (done {A})))", "((result {A} ok))", "((broken {F}))"]


def heard(hub, message):
    """What the receiver gets of an envelope or its text, or None."""
    try:
        return received(hub, acl.read_message(message) if isinstance(message, str) else message)
    except semantic.SemanticError:
        return None


@pytest.fixture
def private(hubs):
    """A hub, and a world whose rule drops a private field."""
    world = next(worlds("drop:plain", "tool"))
    hub = hubs.join(world)
    assert heard(hub, addressed(world, PRIVATE))["content"] == {"type": "Record", "b": "x"}
    assert heard(hub, addressed(world, "the scale is broken", "failure"))
    return hub, world


@pytest.mark.parametrize("carrier", ["envelope", "kqml"])
@pytest.mark.parametrize("language", ENCODED)
def test_text_in_a_declared_language_is_read(language, carrier, private):
    hub, world = private
    names, texts = ENCODED[language]
    sent = [addressed(world, text, each, language=name) for each in PERFORMATIVES for name in names for text in texts]
    if carrier == "kqml":
        form = "({performative} :sender {sender} :receiver {receiver} :language {language} :content {0})"
        sent = [form.format(json.dumps(message["content"]), **message) for message in sent]
    hold(f"{message} arrives as {got}" for message in sent if SECRET in str(got := heard(hub, message)))


@pytest.mark.parametrize("form", SL_FORMS, ids=lambda form: re.sub(r"\W+", "-", form).strip("-"))
def test_an_action_within_sl_is_read(form, private):
    hub, world = private
    ours, theirs = world.ours.name, world.theirs.name
    contents = [form.format(A=action(actor, FRAME), F=FRAME) for actor in (ours, theirs)]
    sent = [fipa(performative, ours, theirs, content) for performative in PERFORMATIVES for content in contents]
    hold(f"{message} arrives as {got}" for message in sent if SECRET in str(got := heard(hub, message)))


@pytest.mark.parametrize("actor", ["sender", "receiver", "third"])
@pytest.mark.parametrize("form", ["({})", "((done {}))"], ids=["action", "done"])
def test_an_action_keeps_its_actor(form, actor, private):
    hub, world = private
    ours, theirs = world.ours.name, world.theirs.name
    name = {"sender": ours, "receiver": theirs, "third": "third"}[actor]
    sent = {each: fipa(each, ours, theirs, form.format(action(name, FRAME))) for each in PERFORMATIVES}
    got = {each: acl.write_message(found, "fipa") for each in sent if (found := heard(hub, sent[each]))}
    actors = {each: re.findall(r"action \(agent-identifier :name (\w+)", text) for each, text in got.items()}
    hold(f"{sent[each]} arrives as {got[each]}" for each in got if set(actors[each]) - {name})
    usual = {("({})", "receiver"): "request", ("((done {}))", "sender"): "inform"}.get((form, actor))
    assert usual is None or actors.get(usual) == [name]


@pytest.mark.parametrize("named_by", ["name", "iri"])
def test_content_is_read_in_the_ontology_that_it_names(named_by, hubs):
    """Our agent writes in another stored ontology, which has the same words and perhaps another unit."""
    compared = 0
    for world in (each for family in ("mass", "length", "time") for each in worlds(f"units:{family}", "class")):
        hub, unit = hubs.join(world), world.kind.ours.fields["a"]["x-unit"]
        data = world.ours.document.data.replace(world.ours.name.encode(), b"other" + world.ours.name.encode())
        other = f"other{world.ours.name}"
        data += f"\n<https://example.org/{other}> a owl:Ontology .".encode()
        if other not in hub.ontologies:
            hub.ontologies.put(
                semantic.Document(f"{other}.ttl", data.replace(f'"{unit}"'.encode(), f'"10 {unit}"'.encode()))
            )
        name = other if named_by == "name" else hub.ontologies.get(other).iri
        got = heard(hub, addressed(world, {"type": "Entry", "a": 7}, ontology=name))
        if got and not world.keeps_meaning({"type": "Entry", "a": 70}, got["content"]):
            hold([f"7 in units of 10 {unit}, with ontology {name}, arrives as {got['content']}"], world)
        compared += bool(heard(hub, addressed(world, {"type": "Entry", "a": 7}, ontology=world.ours.name)))
    assert compared == 3 * SCALE
