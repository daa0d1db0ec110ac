import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

import semantic
from semantic import limits
from semantic.store import tables
from tests.serving import eventually, proposed, serving, trip, vendor


@pytest.fixture
def admin(hub, store):
    with serving(store, token="admin-secret") as client:
        yield client


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def as_agent(admin, name):
    return bearer(admin.post(f"/v1/agents/{name}/tokens").json()["token"])


def test_a_wrong_token_or_an_encoded_path_opens_nothing(admin):
    for wrong in ({"Authorization": ""}, bearer("admin"), bearer("sem_unknown"), {"Authorization": b"Bearer \xff"}):
        assert admin.get("/v1/agents", headers=wrong).status_code == 401
    assert admin.get("/v%31/agents", headers={"Authorization": ""}).status_code == 404


def test_an_agent_sends_only_as_itself(admin, hub):
    a, b = as_agent(admin, "a"), as_agent(admin, "b")
    for path, body in (("", trip()), ("/validate", trip()), ("/batch", [trip(sender="b"), trip()])):
        assert admin.post(f"/v1/messages{path}", json=body, headers=b).status_code == 403
    assert admin.post("/v1/messages", content="(tell :sender a :receiver b)", headers=b).status_code == 403
    assert hub.inboxes.read("b") == hub.rejections.recent() == []
    assert admin.post("/v1/messages", json=trip(), headers=a).status_code == 202
    assert len(admin.get("/v1/agents/b/inbox", headers=b).json()["messages"]) == 1


def test_an_agent_reads_only_its_part_of_a_conversation(admin, hub):
    hub.alignments.put("acme", "initech", proposed("acme", "initech"), by="ann")
    hub.messages.dispatch(trip(1, ["b", "c"], performative="cfp", protocol="fipa-contract-net", conversation_id="t"))
    bid = {"performative": "propose", "sender": "c", "receiver": "a", "content": {"type": "ride", "span": 700_000}}
    hub.messages.dispatch(bid | {"conversation_id": "t"})
    seen = {name: admin.get("/v1/conversations/t", headers=as_agent(admin, name)).json() for name in "ab"}
    assert [each["content"] for each in seen["b"]["messages"]] == [{"type": "journey", "length": 1000}]
    assert '"c"' not in str(seen["b"]).replace("'", '"')
    assert [each["content"]["distance"] for each in seen["a"]["messages"]] == [1, 7]
    assert admin.get("/v1/conversations/t").json()["messages"][1]["delivered"] == {"a": {"type": "trip", "distance": 7}}


def test_a_token_is_stored_hashed_and_its_revocation_reaches_every_replica_and_poll(admin, hub):
    token, secret = hub.tokens.create("b")
    with hub.store.read() as connection:
        assert secret[4:] not in str(connection.execute(select(tables.tokens)).all())
    assert admin.get("/v1/agents/b/inbox", headers=bearer(secret)).status_code == 200
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(admin.get, "/v1/agents/b/inbox?wait=60", headers=bearer(secret))
        time.sleep(0.1)
        hub.tokens.revoke(token.id)
        eventually(lambda: admin.get("/v1/agents/b/inbox", headers=bearer(secret)).status_code == 401)
        hub.messages.dispatch(trip())
        assert waiting.result().status_code == 401


def test_without_a_token_other_hosts_and_origins_are_kept_out(http):
    def status(**headers):
        return http.post("/v1/messages", json=trip(), headers=headers).status_code

    own = str(http.base_url)
    assert [status(Host=host) for host in ("localhost:1", "[::1]:1", "127.0.0.1")] == [202] * 3
    assert [status(Host=host) for host in ("site.test", "localhost.site.test", "x@localhost", "[")] == [403] * 4
    assert [status(Origin=origin) for origin in (own, "http://site.test", "http://127.0.0.1:1", "null")] == [
        202,
        403,
        403,
        403,
    ]
    assert http.get("/v1/agents", headers={"Host": "site.test"}).status_code == 403


def test_what_is_too_large_is_413(http):
    large = b" " * (limits.MESSAGE_BYTES + 1)
    for answer in (
        http.post("/v1/messages", content=large),
        http.post("/v1/messages", content=iter([large])),
        http.put("/v1/agents/x", content=iter([large])),
        http.post("/v1/messages/batch", json=[trip()] * (limits.BATCH_MESSAGES + 1)),
        http.post("/v1/messages/batch", json=[trip(x_pad=large.decode())]),
    ):
        assert (answer.status_code, answer.json()["code"]) == (413, "too-large")


def test_a_full_inbox_and_a_hasty_caller_get_429(hub, store):
    with serving(store, inbox_limit=1, rate_limit=5) as http:
        full = [http.post("/v1/messages", json=trip()) for _ in range(2)][1]
        assert (full.status_code, full.json()["code"], full.headers["retry-after"]) == (429, "inbox-full", "1")
        assert http.post("/v1/messages/batch", json=[None] * 900).status_code == 200
        assert http.get("/v1/agents").json()["code"] == "too-many-requests"
        assert http.get("/v1/agents/b/inbox", headers=bearer(hub.tokens.create("b")[1])).status_code == 200
        assert http.get("/healthz").status_code == 200


def test_a_reviewers_token_signs_its_decisions_and_replaces_no_ontology(admin, hub, alignment):
    made = admin.post("/v1/tokens", json={"name": "ann", "role": "reviewer", "expires_in": 3600}).json()
    ann = bearer(made["token"])
    assert admin.get("/v1/caller", headers=ann).json() == {
        "role": "reviewer",
        "name": "ann",
        "expires_at": made["expires_at"],
    }
    new = {"source": "https://example.org/acme#note", "target": "https://example.org/globex#length", "by": "bob"}
    assert admin.post(f"{alignment}/mappings?by=bob", json=new, headers=ann).json()["decided_by"] == "ann"
    hub.ontologies.put(vendor("initech", "ride", "span", "m"), name="initech", replace=True)
    decision, version = hub.history.read("acme", "globex")[0], hub.history.read("initech")[0]
    assert decision.by == "ann"
    undone = [
        admin.post(f"/v1/history/{each.id}/restore", json={"how": "undo"}, headers=ann) for each in (decision, version)
    ]
    assert [each.status_code for each in undone] == [200, 403]


@pytest.mark.parametrize(("role", "signer"), [("reviewer", "ann"), ("admin", "bob")])
def test_only_an_admins_import_signs_for_another_person(admin, hub, alignment, role, signer):
    file = admin.get(f"{alignment}/file?format=json").json()
    before = {each.terms: each.decided_by for each in hub.alignments.current("acme", "globex")}
    terms = "https://example.org/acme#note", "https://example.org/globex#length"
    file["mappings"].append({"source": terms[0], "target": terms[1], "relation": "=", "decided_by": "bob"})
    answer = admin.put(alignment, json=file, headers=bearer(hub.tokens.create("ann", role=role)[1]))
    assert answer.status_code == 200, answer.text
    assert {each.terms: each.decided_by for each in hub.alignments.current("acme", "globex")} == before | {
        terms: signer
    }


def test_a_senders_token_reads_no_constant_in_any_answer(admin, hub):
    rules = b"[{from: trip, to: journey, rules: [{to: /note, value: confidential}]}]"
    hub.rules.put("acme", "globex", semantic.load_rules(rules))
    assert (
        admin.post("/v1/messages", json=trip(), headers={"Idempotency-Key": "k"}).json()["content"]["note"]
        == "confidential"
    )
    sender = as_agent(admin, "a") | {"Idempotency-Key": "k"}
    for path, body in (("", trip()), ("?observe=true", trip()), ("/validate", trip()), ("/batch", [trip(1, ["b"])])):
        answer = admin.post(f"/v1/messages{path}", json=body, headers=sender)
        assert "confidential" not in answer.text and "(set by a rule)" in answer.text
