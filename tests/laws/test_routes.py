"""The laws hold on every route: a message means at its end what it meant at its start."""

import contextlib

import pytest

import tests.laws.bridge_routes  # noqa: F401
from tests.laws.kinds import KINDS, SECRET
from tests.laws.routes import ROUTES, UnsayableError, travel
from tests.laws.worlds import deliver, hold, places_of, worlds

# A route carries values and knows nothing of rules, so these kinds stand for all.
CARRIED = [
    *("renamed-text", "null-empty-absent:both", "digits:number", "enumeration", "drop:plain", "join:list"),
    *("units:volume", "units:temperature", "units:time", "formats:epoch-ms,iso8601", "formats:iso8601,epoch-ms"),
    *("move-from-inside:list", "number-to-text", "when-default", "subclass-has-unit:fallback"),
]
STORED = ["null-empty-absent:both", "digits:number", "drop:plain", "units:time", "formats:epoch-ms,iso8601"]
CASES = [(name, kind) for name, route in ROUTES.items() for kind in (STORED if route.is_stored else CARRIED)]
# A shared ontology does know of rules, so every kind goes through one.
CASES += [(name, kind) for name in ROUTES if name.startswith("shared-") for kind in KINDS if kind not in CARRIED]


@pytest.mark.parametrize(("name", "kind"), CASES)
def test_a_route_keeps_the_meaning(name, kind, hubs):
    route, arrived, owed = ROUTES[name], 0, 0
    for world in (each for place in places_of(kind)[: 1 if route.is_stored else 3] for each in worlds(kind, place)):
        breaches = []
        for sent in world.sent.values():
            direct = deliver(world.gate, sent)
            if direct is not None and not world.keeps_meaning(sent, direct):
                continue  # The gate's own tests report it.
            with contextlib.suppress(UnsayableError):
                got = travel(route, hubs, world, sent)
                arrived, owed = arrived + (got is not None), owed + route.share * (direct is not None)
                if got is not None and (SECRET in str(got) or not world.keeps_meaning(sent, got)):
                    breaches.append(f"{sent} arrives as {got!r}")
        hold(breaches, world)
    # Only the second leg knows the unit there, so a quantity can't be converted on the first.
    is_excused = name == "shared-ontology-like-ours" and kind.startswith("stated-units")
    assert is_excused or arrived >= owed, "too few are delivered"
