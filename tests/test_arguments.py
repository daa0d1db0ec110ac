"""An argument of the wrong type is a SemanticError, like any other fault of a caller's."""

import pytest

import semantic
from tests.support import message, refused, turtle

SHOP = turtle("shop", ":order a owl:Class .")
DEPOT = turtle("depot", ":order a owl:Class .")

CALLS = {
    "load name": lambda wrong: semantic.load(b"", name=wrong),
    "load imports": lambda wrong: semantic.load(b"", imports=wrong),
    "align model": lambda wrong: semantic.align(SHOP, DEPOT, model=wrong),
    "align background": lambda wrong: semantic.align(SHOP, DEPOT, model=None, background=wrong),
    "align decisions": lambda wrong: semantic.align(SHOP, DEPOT, model=None, decisions=wrong),
    "align progress": lambda wrong: semantic.align(SHOP, DEPOT, model=None, progress=wrong),
    "compat concepts": lambda wrong: semantic.Gate(SHOP, SHOP, semantic.align(SHOP, SHOP)).compat(wrong),
    "find model": lambda wrong: semantic.find("order it", SHOP, model=wrong),
    "save_alignment alignment": lambda wrong: semantic.save_alignment(wrong, "never-written.tsv"),
    "save_alignment path": lambda wrong: semantic.save_alignment(semantic.align(SHOP, SHOP), wrong),
    "Hub store": semantic.Hub,
}

HUB_CALLS = {
    "agent's name": lambda hub, wrong: hub.agents.put(wrong, "shop"),
    "agent's ontology": lambda hub, wrong: hub.agents.put("a", wrong),
    "ontology": lambda hub, wrong: hub.ontologies.get(wrong),
    "inbox": lambda hub, wrong: hub.inboxes.read(wrong),
    "message's id": lambda hub, wrong: hub.inboxes.acknowledge("a", wrong),
    "idempotency key": lambda hub, wrong: hub.messages.dispatch(message(None), key=wrong),
    "conversation": lambda hub, wrong: hub.conversations.get(wrong),
}


@pytest.mark.parametrize("wrong", [5, [5]])
@pytest.mark.parametrize("call", CALLS)
def test_functions(call, wrong):
    refused("bad-argument", CALLS[call], wrong)


@pytest.mark.parametrize("call", HUB_CALLS)
def test_the_hub(call):
    with semantic.Hub() as hub:
        refused("bad-argument", HUB_CALLS[call], hub, 5)


def test_a_path_among_decisions_says_how_to_read_it():
    error = refused("bad-argument", semantic.align, SHOP, DEPOT, decisions=["reviewed.sssom.tsv"])
    assert "semantic.load_alignment" in error.detail
