"""Every route against every kind of caller. A route without an entry in `ROUTES` fails the first test."""

import re
from datetime import timedelta

import pytest
from semantic.api import page
from semantic.api.app import create_app

import semantic
from tests.serving import populate, serving, trip
from tests.support import message, shift_clock

SECRET = "confidential"
STRANGERS = {"nobody", "unknown", "revoked", "expired", "predecessor"}
AGENTS = {"party", "outsider", "successor"}
ADMINS = {"admin", "named admin"}
REVIEWERS = ADMINS | {"reviewer"}
READERS = REVIEWERS | {"read-only"}
PARTY = {"party"}

# `b` is the party. The successor has the name `old`, whose predecessor had a part in all that `b` has.
OWN = message({"type": "journey"}, sender="b", receiver="a")
TASK = {"manager": "b", "content": OWN["content"], "bid": "journey", "by": "length", "seconds": 600}
MARK, MAPPING = "/v1/boards/{board}/marks/{key}", "/v1/alignments/{id}/mappings/{mapping_id}"

# Who is let in, then the query and the body of a request that is the party's own.
ROUTES = {
    "GET /healthz": (STRANGERS | AGENTS | READERS,),
    "GET /readyz": (STRANGERS | AGENTS | READERS,),
    "GET /": (STRANGERS | AGENTS | READERS,),
    "HEAD /": (STRANGERS | AGENTS | READERS,),
    "GET /review/{name}": (STRANGERS | AGENTS | READERS,),
    "GET /metrics": (READERS,),
    "GET /v1/caller": (AGENTS | READERS,),
    "POST /v1/find": (AGENTS | READERS,),
    # An agent's own.
    "POST /v1/messages": (PARTY | ADMINS, "", OWN),
    "POST /v1/messages/batch": (PARTY | ADMINS, "", [OWN]),
    "POST /v1/messages/validate": (PARTY | READERS, "", OWN),
    "GET /v1/agents/{name}/inbox": (PARTY | READERS,),
    "DELETE /v1/agents/{name}/inbox/{id}": (PARTY | ADMINS,),
    "POST /v1/agents/{name}/inbox/acknowledge": (PARTY | ADMINS, "", {"ids": []}),
    "POST /v1/agents/{name}/leases": (PARTY | ADMINS,),
    "POST /v1/agents/{name}/leases/{id}/renew": (PARTY | ADMINS,),
    "POST /v1/agents/{name}/leases/{id}/release": (PARTY | ADMINS,),
    "GET /v1/conversations/{id}": (PARTY | READERS,),
    "GET /v1/costs/agents": (PARTY | READERS, "agent=b"),
    "GET /v1/costs/conversations": (PARTY | READERS, "agent=b"),
    "POST /v1/tasks": (PARTY | ADMINS, "", TASK | {"workers": ["a"]}),
    "GET /v1/tasks/{id}": (PARTY | READERS,),
    "POST /v1/tasks/{id}/award": (PARTY | ADMINS,),
    "GET /v1/boards/{board}/marks": (PARTY | READERS, "agent=AGENT"),
    f"GET {MARK}": (PARTY | READERS, "agent=AGENT"),
    f"PUT {MARK}": (PARTY | ADMINS, "agent=AGENT", {"type": "journey", "note": SECRET}),
    f"PATCH {MARK}": (PARTY | ADMINS, "agent=AGENT"),
    f"DELETE {MARK}": (PARTY | ADMINS, "agent=AGENT"),
    # Operating.
    "GET /v1/messages/{id}": (READERS,),
    "GET /v1/deliveries": (READERS,),
    "GET /v1/conversations": (READERS,),
    "GET /v1/rejections": (READERS,),
    "GET /v1/rejections/summary": (READERS,),
    "POST /v1/rejections/replay": (ADMINS,),
    "POST /v1/rejections/{id}/replay": (ADMINS,),
    "GET /v1/boards/{board}": (READERS,),
    "PUT /v1/boards/{board}": (ADMINS,),
    "GET /v1/agents": (READERS,),
    "GET /v1/agents/{name}": (READERS,),
    "PUT /v1/agents/{name}": (ADMINS,),
    "DELETE /v1/agents/{name}": (ADMINS,),
    "PATCH /v1/agents/{name}/inbox": (ADMINS,),
    "POST /v1/agents/{name}/inbox/empty": (ADMINS, "unknown=so-that-it-stays-full"),
    "POST /v1/agents/{name}/tokens": (ADMINS,),
    "GET /v1/tokens": (ADMINS,),
    "POST /v1/tokens": (ADMINS,),
    "DELETE /v1/tokens/{id}": (ADMINS,),
    "GET /v1/protocols": (READERS,),
    "GET /v1/protocols/{name}": (READERS,),
    "PUT /v1/protocols/{name}": (ADMINS,),
    # The registry.
    "GET /v1/ontologies": (READERS,),
    "GET /v1/ontologies/{name}": (READERS,),
    "GET /v1/ontologies/{name}/concepts": (READERS,),
    "GET /v1/ontologies/{name}/file": (READERS,),
    "PUT /v1/ontologies/{name}": (ADMINS,),
    "DELETE /v1/ontologies/{name}": (ADMINS,),
    "PUT /v1/ontologies/{name}/units": (REVIEWERS,),
    "PATCH /v1/ontologies/{name}/units": (REVIEWERS,),
    "PUT /v1/ontologies/{name}/waivers": (REVIEWERS,),
    "GET /v1/units/conversion": (READERS,),
    "GET /v1/jobs/{id}": (READERS,),
    "GET /v1/alignments": (READERS,),
    "POST /v1/alignments": (REVIEWERS,),
    "PUT /v1/alignments": (REVIEWERS,),
    "GET /v1/alignments/{id}": (READERS,),
    "PUT /v1/alignments/{id}": (REVIEWERS,),
    "GET /v1/alignments/{id}/file": (READERS,),
    "POST /v1/alignments/{id}/accept-likely": (REVIEWERS,),
    "POST /v1/alignments/{id}/take-back": (REVIEWERS,),
    "POST /v1/alignments/{id}/mappings": (REVIEWERS,),
    f"PATCH {MAPPING}": (REVIEWERS,),
    f"PUT {MAPPING}": (REVIEWERS,),
    f"DELETE {MAPPING}": (REVIEWERS,),
    "GET /v1/alignments/{id}/rules": (READERS,),
    "PUT /v1/alignments/{id}/rules": (REVIEWERS,),
    "DELETE /v1/alignments/{id}/rules": (REVIEWERS,),
    "GET /v1/alignments/{id}/rules/draft": (READERS,),
    "GET /v1/alignments/{id}/rules/waiting": (READERS,),
    "GET /v1/compat": (READERS,),
    "GET /v1/compat/{source}/{target}": (READERS,),
    "GET /v1/alignments/{id}/compat": (READERS,),
    "GET /v1/alignments/{id}/needed": (READERS,),
    "GET /v1/alignments/{id}/units": (READERS,),
    "POST /v1/alignments/{id}/validate": (READERS,),
    "POST /v1/alignments/{id}/impact": (READERS,),
    "GET /v1/alignments/{id}/folder": (READERS,),
    "PUT /v1/pair-folders": (ADMINS,),
    "GET /v1/history": (READERS,),
    "POST /v1/history/{id}/restore": (REVIEWERS,),
}
# For these, another's record must look like none at all.
HIDDEN = ("/v1/conversations/{id}", "/v1/tasks/{id}", "/v1/tasks/{id}/award")
NAMES = {"outsider": "c", "successor": "old"}


def routes_of(app):
    documented = app.openapi()["paths"].items()
    return {f"{method.upper()} {path}" for path, methods in documented for method in methods} | {
        f"{method} {route.path}" for route in page.router.routes for method in route.methods
    }


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """The service, and a token for each kind of caller. Every id in a path is `1`."""
    store = tmp_path_factory.mktemp("callers") / "store.db"
    with semantic.Hub(store) as hub:
        populate(hub)
        hub.agents.put("old", "globex")
        tokens = {
            "nobody": "",
            "unknown": "sem_unknown",
            "admin": "admin-secret",
            "predecessor": hub.tokens.create("old")[1],
        }
        hub.tasks.announce(**TASK | {"content": {"type": "journey", "note": SECRET}}, id="1", workers=["old"])
        hub.messages.dispatch(trip(1, ["b", "old"], x_secret=SECRET))
        hub.messages.dispatch(trip("far", x_secret=SECRET))
        hub.boards.write("1", "1", {"type": "journey", "note": SECRET}, agent="b")
        hub.boards.limit("1", ["b", "old"])
        hub.inboxes.acknowledge("old", *(each["id"] for each in hub.inboxes.read("old")))
        hub.agents.remove("old")
        hub.agents.put("old", "globex")
        tokens |= {kind: hub.tokens.create(NAMES.get(kind, "b"))[1] for kind in AGENTS}
        tokens |= {role: hub.tokens.create("b", role=role)[1] for role in ("read-only", "reviewer")}
        tokens["named admin"] = hub.tokens.create("ann", role="admin", expires_in=3600)[1]
        revoked, tokens["revoked"] = hub.tokens.create("b")
        hub.tokens.revoke(revoked.id)
        with pytest.MonkeyPatch.context() as earlier:
            shift_clock(earlier, timedelta(hours=-2))
            tokens["expired"] = hub.tokens.create("ann", role="admin", expires_in=3600)[1]
        with serving(store, token=tokens["admin"]) as http:
            yield hub, http, tokens


def ask(world, caller, route, query="", body=None):
    _hub, http, tokens = world
    method, path = route.split()
    url = re.sub(r"\{\w+\}", "1", path.replace("{name}", "b"))
    query = query.replace("AGENT", NAMES.get(caller, "b"))
    headers = {"Authorization": f"Bearer {tokens[caller]}".strip()}
    return http.request(method, f"{url}?{query}", json={} if body is None else body, headers=headers)


def test_every_route_has_an_entry(world):
    hub, _http, tokens = world
    assert routes_of(create_app(hub)) == set(ROUTES), "say in ROUTES who may call it, and in api/access.py"
    assert set(tokens) == STRANGERS | AGENTS | READERS


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_lets_in_its_callers_and_no_other(world, route):
    allowed, *request = ROUTES[route]
    is_hidden = route.split()[1] in HIDDEN
    for caller in sorted(world[2]):
        answer = ask(world, caller, route, *request)
        if caller in allowed:
            assert answer.status_code < 500 and answer.status_code not in (401, 403, *[404] * is_hidden), caller
        else:
            expected = 401 if caller in STRANGERS else 404 if is_hidden and caller in AGENTS else 403
            assert (answer.status_code, SECRET in answer.text) == (expected, False), caller


@pytest.mark.parametrize("caller", NAMES)
def test_an_agent_that_asks_for_its_own_finds_nothing_of_others(world, caller):
    for path in ("costs/agents", "costs/conversations", f"agents/{NAMES[caller]}/inbox"):
        assert not any(ask(world, caller, f"GET /v1/{path}").json().values())


def test_no_route_ignores_a_query_parameter(world):
    for route, (_allowed, *request) in ROUTES.items():
        if " /v1/" in route:
            answer = ask(world, "admin", route, "agnet=b", *request[1:])
            assert (answer.status_code, "agnet" in answer.text or "the query may hold" in answer.text) == (400, True), (
                route
            )
