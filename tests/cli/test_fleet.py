"""The commands on vendors that a shared ontology joins."""

import json

import pytest

import semantic
from tests.fleet import Fleet
from tests.laws.worlds import envelope

ORDER = envelope({"type": "Haul", "payload": 100}, "alpha", "beta")


@pytest.fixture
def store(tmp_path):
    with semantic.Hub(path := str(tmp_path / "fleet.db")) as hub:
        Fleet(hub).with_newcomer()
    return "--store", path


def test_validate_compat_and_trace_name_the_route(run, store):
    result = run("validate", "-", "--from", "alpha", "--to", "beta", *store, stdin=json.dumps(ORDER))
    assert 'translated through domain {"type":"Fahrt","gewicht":45359.237}' in result.out
    assert "Haul → Fahrt through domain" in run("compat", "alpha", "beta", *store).out
    with semantic.Hub(store[1]) as hub:
        id = hub.messages.dispatch(ORDER)["id"]
    assert "through alpha r1 → domain r1, alignment" in run("trace", id, *store).out


def test_compat_without_a_pair_prints_the_matrix(run, store):
    result = run("compat", *store)
    assert result.status == 1
    assert ["alpha", "-", "1/1", "0/1"] in [line.split() for line in result.out.splitlines()]
    assert "is Trip = Transport, between gamma and domain" in " ".join(result.out.split())
    chosen = run("compat", "--among", "alpha", "--among", "beta", "--json", *store)
    assert (chosen.status, chosen.lines[0]["vendors"]) == (0, ["alpha", "beta"])
    assert run("compat", "alpha", "beta", "--among", "alpha", *store).status == 2
