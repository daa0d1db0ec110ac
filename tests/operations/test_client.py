import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

import semantic
from semantic import limits
from semantic.client import Client, RejectedError
from tests.service.markets import answer, open_market
from tests.serving import VENDORS, proposed, serving, trip, vendor
from tests.support import refused

TOKEN = "admin-secret"
FIPA_NAME = "b %2F?#é@host:1099/JADE"


@pytest.fixture
def url(hub, tmp_path):
    with serving(tmp_path / "store.db", token=TOKEN, inbox_limit=1200) as http:
        yield str(http.base_url)


@pytest.fixture
def client(url):
    with Client(url, token=TOKEN) as client:
        yield client


def test_a_message_is_sent_read_and_acknowledged(client):
    checked, sent = client.validate(trip()), client.send(trip())
    assert isinstance(sent, semantic.Verdict)
    assert (sent.status, sent.content) == ("translated", {"type": "journey", "length": 5000})
    assert "/distance" in [change.path for change in sent.changes]
    assert (checked, checked.id, sent.revisions["alignment"]) == (sent, None, 1)
    assert [(each["id"], each["content"]) for each in client.inbox("b")] == [(sent.id, sent.content)]
    client.acknowledge("b", sent.id)
    assert client.inbox("b") == []


def test_a_rejection_is_a_verdict_and_any_other_refusal_an_error(client):
    rejected = client.send(trip("8 kg"))
    assert (rejected.status, rejected.id, rejected.problems[0].code) == ("rejected", None, "unit-mismatch")
    assert client.send(trip(), key="k").id == client.send(trip(), key="k").id
    refused("key-reused", client.send, trip(6), key="k")
    refused("unknown-agent", client.inbox, "nobody")
    refused("too-large", client.send, trip(x_pad="x" * limits.MESSAGE_BYTES))
    refused("malformed-message", client.send, trip({5}))
    refused("malformed-message", client.send, trip(x_note="\ud800"))


def test_several_receivers_and_observing(client):
    assert client.send(trip(receiver=["b", "c"])).id is None
    assert client.send(trip(), observe=True).id is None
    sent = client.send(trip(receiver=["b", "c"]), partial=True)
    assert {name: own.status for name, own in sent.receivers.items()} == {"b": "translated", "c": "rejected"}
    assert [each["id"] for each in client.inbox("b")] == [sent.id]


def test_numbers_keep_every_digit(client):
    exact = Decimal("0.1000000000000000000001")
    sent = client.send(trip(1.001, x_exact=exact, x_large=2**70 + 1))
    [read] = client.inbox("b")
    assert (sent.content["length"], read["x_exact"], read["x_large"]) == (1001, exact, 2**70 + 1)
    assert client.send(trip(Decimal("1.001"))).content == sent.content


def test_batches_and_pages(client):
    sent = client.send_batch(trip(n or "8 kg", conversation_id="c/1") for n in range(1000))
    sent += client.send_batch(trip(n, conversation_id="c/1") for n in range(300))
    assert [each.problems[0].code for each in sent if not each.id] == ["unit-mismatch", *["inbox-full"] * 99]
    refused("inbox-full", client.send, trip())
    ids = [each.id for each in sent if each.id]
    assert [each["id"] for each in client.conversation("c/1").messages] == ids
    assert [each["id"] for each in client.inbox("b", after=ids[4], limit=2)] == ids[5:7]
    client.acknowledge("b", *ids)
    assert client.inbox("b") == []


def test_a_long_poll_outlasts_the_timeout_and_wakes_for_a_message(url, client):
    with Client(url, token=TOKEN, timeout=0, retry_for=0) as hasty, ThreadPoolExecutor() as pool:
        waiting = pool.submit(hasty.inbox, "b", wait=60)
        sent = client.send(trip())
        assert [each["id"] for each in waiting.result(30)] == [sent.id]


def test_an_agent_with_a_fipa_name_and_its_token(url, client):
    client.agents.put(FIPA_NAME, "globex")
    token, sent = client.agents.create_token(FIPA_NAME), client.send(trip(receiver=FIPA_NAME))
    assert token.token not in repr(token)
    assert {each.name: each.waiting for each in client.agents.all()}[FIPA_NAME] == 1
    with Client(url, token=token.token + "\n") as agent:
        assert [each["id"] for each in agent.inbox(FIPA_NAME)] == [sent.id]
        agent.acknowledge(FIPA_NAME, sent.id)
        refused("forbidden", agent.send, trip())
        client.agents.revoke_token(token.id)
        refused("unauthenticated", agent.inbox, FIPA_NAME)
    client.agents.remove(FIPA_NAME)
    assert [each.name for each in client.agents.all()] == ["a", "b", "c"]


def test_what_no_request_can_hold_is_refused_before_it_is_sent(url, client):
    for name in ("", ".", ".."):
        refused("bad-name", client.agents.remove, name)
    for key in ("", " k", "é", "k\r\nX: y"):
        refused("bad-request", client.send, trip(), key=key)
    refused("bad-request", client.inbox, "b", after="\ud800")
    refused("bad-request", client.inbox, "b" * 70_000)
    assert "secret" not in str(refused("bad-request", Client, url, token="a\nsecret"))
    for address in ("", "127.0.0.1:8000", "http://", "http://127.0.0.1:port"):
        refused("bad-request", Client, address)


def test_ontologies_with_imports_and_corrections(client, tmp_path):
    (main := tmp_path / "timer.json").write_text('{"title": "wait", "properties": {"time": {"$ref": "common.json"}}}')
    (common := tmp_path / "common.json").write_text('{"type": "number"}')
    stored = client.ontologies.put(main, imports=[common], units={"wait.time": "ms"})
    assert (stored.name, stored.revision, stored.quantities, stored.warnings) == ("timer", 1, 1, [])
    refused("unknown-constraint", client.ontologies.put, main, waive=["none"])
    assert client.ontologies.put(main, name="bare", waive=["ref:common.json"]).waivers == ["ref:common.json"]
    assert client.ontologies.waive("bare", []).waivers == []
    client.ontologies.remove("bare")
    refused("stale-revision", client.ontologies.put, main, if_revision=7)
    refused("unreadable-file", client.ontologies.put, tmp_path / "absent.ttl")
    refused("bad-name", client.ontologies.put, b"")
    assert "line 2" in str(refused("bad-syntax", client.ontologies.put, b"@prefix : <urn:x#> .\n:a :b .", name="x"))
    client.ontologies.remove("timer")
    assert [each.name for each in client.ontologies.all()] == sorted(VENDORS)


def test_aligning_deciding_and_replaying(client, hub, tmp_path):
    client.ontologies.put(vendor("twin", *VENDORS["acme"]), name="twin/1")
    client.agents.put("t", "twin/1")
    refused("unknown-alignment", client.alignments.current, "acme", "twin/1")
    made = client.alignments.align("acme", "twin/1")
    assert made == client.alignments.current("twin/1", "acme") and len(made) == 3
    for mapping in made:
        decided = client.alignments.decide(made.id, mapping.id, "accepted", by="Ada")
        assert isinstance(decided, semantic.Mapping) and (decided.status, decided.decided_by) == ("accepted", "Ada")
    reviewed = client.alignments.current("acme", "twin/1")
    gate = semantic.Gate(hub.ontologies.get("acme"), hub.ontologies.get("twin/1"), reviewed)
    assert gate.check(trip()) == client.validate(trip(receiver="t")) and gate.check(trip()).problems == []
    semantic.save_alignment(reviewed, tmp_path / "saved.sssom.tsv")
    assert len(semantic.load_alignment(tmp_path / "saved.sssom.tsv")) == 3

    client.send(trip(receiver="c"))
    client.send(trip("8 kg"))
    concept, field, _note = proposed("acme", "initech")
    stored = client.alignments.put("acme", "initech", semantic.Alignment((concept,)), by="Ada")
    assert client.alignments.add(stored.id, field.source, field.target, by="Ada").is_decision
    [failure] = [each for each in client.rejections.summary() if each.target == "initech"]
    assert client.rejections.replay(failure) == [each["id"] for each in client.inbox("c")] != []
    assert [each.code for each in client.rejections.summary()] == ["unit-mismatch"]


def test_a_failed_alignment_raises_its_jobs_code(hub, tmp_path):
    with (
        serving(tmp_path / "store.db", matching={"model": str(tmp_path / "absent")}) as http,
        Client(str(http.base_url)) as client,
    ):
        refused("model-unavailable", client.alignments.align, "acme", "initech")


def test_rules_and_compat_serve_one_direction(client, hub):
    rules = semantic.load_rules(b"- {from: journey, to: trip, rules: [{to: /note, value: hello}]}")
    client.rules.put("globex", "acme", rules)
    assert (client.rules.get("globex", "acme").text, client.rules.get("acme", "globex")) == (rules.text, None)
    assert client.alignments.compat("globex", "acme") == hub.gate("globex", "acme").compat() != []
    refused("bad-rules", client.rules.put, "acme", "globex", rules)
    client.rules.put("globex", "acme", semantic.Rules())
    assert client.rules.get("globex", "acme") is None


def test_a_task_is_announced_and_awarded(client, hub):
    open_market(hub)
    terms = {"bid": "estimate", "by": "duration", "seconds": 600, "workers": ["mia", "ian"]}
    task = client.tasks.announce("manager", {"type": "ocr", "size": 1}, **terms)
    refused("bidding-open", client.tasks.award, task.id)
    client.send(answer("ian", {"type": "offer", "eta": 1500}, task=task.id))
    client.send(answer("mia", {"type": "quote", "turnaround": 1}, task=task.id))
    awarded = client.tasks.award(task.id)
    assert (awarded.winner, [bid.amount for bid in awarded.bids]) == ("ian", [1.5, 60])
    assert client.tasks.get(task.id) == awarded
    assert client.conversation(task.id).protocol == "fipa-contract-net"
    error = refused("unit-mismatch", client.tasks.announce, "manager", {"type": "ocr", "size": "1 kg"}, **terms)
    assert isinstance(error, RejectedError) and error.verdict.problems[0].path == "/size"
    assert {each.name: each.agents for each in client.find("text extraction")}["text-extraction"] == ["max", "mia"]


def test_a_board(client):
    place = "map/1", "a key?"
    first = client.boards.write(*place, trip()["content"], agent="a", if_version="0", ttl=600)
    refused("version-conflict", client.boards.write, *place, trip()["content"], agent="a", if_version="0")
    refused("unit-mismatch", client.boards.update, *place, {"length": "1 kg"}, agent="b")
    second = client.boards.update(*place, {"length": 1500}, agent="b", if_version=first)
    mark = client.boards.read(*place, agent="a")
    assert (mark.version, mark.author, mark.content["distance"]) == (second, "b", 1.5)
    seen = client.boards.changes("map/1", agent="a")
    assert seen.marks == [mark]
    client.boards.delete(*place, agent="a")
    later = client.boards.changes("map/1", agent="a", after=seen.cursor, wait=30)
    assert [each.status for each in later.marks] == ["removed"]


def test_the_client_loads_none_of_the_services_libraries():
    script = "import sys, semantic.client; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"fastapi", "numpy", "pint", "rdflib", "sqlalchemy"} & set(loaded)
