import json
import resource
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import groupby
from urllib.parse import quote

import pytest

import semantic
from semantic import limits
from semantic.acl import read_message
from semantic.service import AsyncHub
from tests.serving import Command, eventually, populate, proposed, serving, trip, vendor
from tests.support import need


def inbox(http, agent="b", **query):
    return http.get(f"/v1/agents/{quote(agent, safe='')}/inbox", params=query).raise_for_status().json()


def test_dispatch_read_and_acknowledge(http):
    validated = http.post("/v1/messages/validate", json=trip())
    assert validated.status_code == 200 and inbox(http)["messages"] == []
    sent = http.post("/v1/messages", json=trip(), headers={"Idempotency-Key": "k"})
    id = sent.json()["id"]
    assert (sent.status_code, sent.json()) == (202, validated.json() | {"id": id})
    again = http.post("/v1/messages", json=trip(), headers={"Idempotency-Key": "k"})
    assert (again.status_code, again.content) == (202, sent.content)
    assert http.post("/v1/messages", json=trip(6), headers={"Idempotency-Key": "k"}).status_code == 409
    assert inbox(http)["messages"] == [trip(id=id, content={"type": "journey", "length": 5000})]
    assert [http.delete(f"/v1/agents/b/inbox/{id}").status_code for _ in range(2)] == [204, 204]
    assert inbox(http) == {"messages": [], "next": None}


def test_a_bug_is_a_problem_document_on_any_route(http, monkeypatch, caplog):
    for method in ("check", "inbox"):
        monkeypatch.setattr(AsyncHub, method, lambda *_: 1 / 0)
    for answer in (http.post("/v1/messages", json=trip()), http.get("/v1/agents/b/inbox")):
        assert (answer.status_code, answer.json()["code"]) == (500, "internal-error")
    assert [each.exc_info[0] for each in caplog.records if each.exc_info] == [ZeroDivisionError] * 2


def test_each_way_of_sending_has_its_status(http):
    def status(query, message):
        return http.post(f"/v1/messages?{query}", json=message).status_code

    both = trip(receiver=["b", "c"])
    assert (status("", both), status("partial=true", trip("far", ["b", "c"]))) == (422, 422)
    assert (status("observe=true", trip()), status("obsrve=true", trip()), status("observe=", trip())) == (
        200,
        400,
        400,
    )
    assert inbox(http)["messages"] == []
    assert status("partial=true", both) == 202
    verdicts = http.post("/v1/messages/batch", json={"messages": [trip(), 5]}).json()["verdicts"]
    assert [each["status"] for each in verdicts] == ["translated", "rejected"]


def test_validation_knows_the_conversation_and_does_not_move_it(http):
    opening = trip(conversation_id="c", protocol="fipa-request")
    paths = ("/validate", "/validate", "", "/validate")
    statuses = [http.post(f"/v1/messages{path}", json=opening).json()["status"] for path in paths]
    assert statuses == ["translated", "translated", "translated", "rejected"]


def test_a_body_that_cannot_be_read_is_400_and_any_other_gets_a_verdict(http):
    text = json.dumps(trip("@")).encode()
    unreadable = [
        b"",
        b"{",
        b"\xff",
        b"(request :sender",
        b'{"a":1,"a":2}',
        text.replace(b"@", rb"\ud800"),
    ]
    odd = [b"null", b"[]", b"{}", *(text.replace(b'"@"', value) for value in (b"NaN", b"-Infinity", b"1e999999999"))]
    for path, rejected in (("/v1/messages", 422), ("/v1/messages/validate", 200)):
        for body in unreadable:
            answer = http.post(path, content=body)
            assert (answer.status_code, answer.json()["code"]) == (400, "malformed-message"), body[:50]
            assert answer.headers["content-type"] == "application/problem+json"
        too_deep = http.post(path, content=b"[" * 100_000)
        assert (too_deep.status_code, too_deep.json()["code"]) == (413, "too-deep")
        for body in odd:
            answer = http.post(path, content=body)
            assert (answer.status_code, answer.json()["status"]) == (rejected, "rejected"), body
    kept = json.loads(http.get("/v1/rejections").text, parse_constant=pytest.fail)["rejections"]
    assert len(kept) == len(odd)


def test_digits_survive_the_wire(http):
    digits = '"x_n":[123456789012345678901234567890,0.12345678901234567890123]'
    body = b"\xef\xbb\xbf" + json.dumps(trip(conversation_id="c"))[:-1].encode() + f",{digits}}}\r\n".encode()
    assert http.post("/v1/messages", content=body).status_code == 202
    assert digits in http.get("/v1/agents/b/inbox").text and digits in http.get("/v1/conversations/c").text


def test_names_may_hold_slashes_and_percent_signs(http):
    for name in ("b@host:1099/JADE", "b/inbox", "100%2F é"):
        quoted = quote(name, safe="")
        assert http.put(f"/v1/agents/{quoted}", json={"ontology": "globex"}).json()["name"] == name
        id = http.post("/v1/messages", json=trip(receiver=name, conversation_id=name)).json()["id"]
        assert [each["id"] for each in inbox(http, name)["messages"]] == [id]
        assert http.get(f"/v1/conversations/{quoted}").json()["id"] == name
        assert http.delete(f"/v1/agents/{quoted}/inbox/{id}").status_code == 204
    assert http.get("/v1/agents/%00%ff/inbox").status_code == 404


def test_fipa_and_kqml_go_in_and_come_out(http):
    a, b = "(agent-identifier :name a)", "(agent-identifier :name b)"
    fipa = f'(request :sender {a} :receiver (set {b}) :content "((action {b} (trip :distance 1)))")'
    for body in (fipa, "(achieve :sender a :receiver b :content (TRIP :DISTANCE 2))"):
        assert http.post("/v1/messages", content=body).status_code == 202
    for format in ("fipa", "kqml"):
        read = [read_message(each["text"], format) for each in inbox(http, format=format)["messages"]]
        assert [each["content"] for each in read] == [{"type": "journey", "length": n} for n in (1000, 2000)]


def test_concurrent_senders_each_keep_their_order_across_pages(http):
    def send(sender):
        return [http.post("/v1/messages", json=trip(x_from=sender, x_number=n)).json()["id"] for n in range(8)]

    with ThreadPoolExecutor(8) as pool:
        sent = list(pool.map(send, range(8)))
    got, after = [], "0"
    while after:
        page = inbox(http, after=after, limit=25)
        got, after = got + page["messages"], page["next"]
    assert [[each["id"] for each in got if each["x_from"] == sender] for sender in range(8)] == sent
    assert http.post("/v1/agents/b/inbox/acknowledge", json={"ids": [each["id"] for each in got]}).status_code == 204
    assert http.get("/v1/agents/b").json()["waiting"] == 0


def test_a_page_is_bounded_in_bytes_too(http, hub, monkeypatch):
    hub.messages.dispatch_batch([trip(x_pad="x" * 1000)] * 3)
    monkeypatch.setattr(limits, "BATCH_BYTES", 2500)
    page = inbox(http)
    assert len(page["messages"]) == 2 and len(inbox(http, after=page["next"])["messages"]) == 1


def test_a_long_poll_wakes_for_a_message_from_this_replica_or_another(http, hub):
    assert inbox(http, wait=0.05)["messages"] == []
    after = "0"
    for send in (lambda: http.post("/v1/messages", json=trip()).json(), lambda: hub.messages.dispatch(trip())):
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(inbox, http, wait=60, after=after)
            time.sleep(0.1)
            after = send()["id"]
            assert [each["id"] for each in waiting.result(30)["messages"]] == [after]


def test_a_stream_takes_up_after_the_last_event(http, hub):
    first, second = (each["id"] for each in hub.messages.dispatch_batch([trip(1), trip(2)]))
    headers = {"Accept": "text/event-stream", "Last-Event-ID": first}
    assert http.get("/v1/agents/nobody/inbox", headers=headers).status_code == 404
    with http.stream("GET", "/v1/agents/b/inbox", headers=headers) as stream:
        events = (json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data: "))
        assert next(events)["id"] == second
        third = hub.messages.dispatch(trip(3))["id"]
        assert next(events)["id"] == third


def test_another_processs_change_stops_dispatch_at_once_and_reaches_validation(http, hub):
    assert http.post("/v1/messages", json=trip()).status_code == 202
    hub.ontologies.put(vendor("globex", "journey", "length", "ft"), name="globex", replace=True)
    assert http.post("/v1/messages", json=trip()).status_code == 422
    hub.alignments.put("acme", "globex", proposed("acme", "globex"), by="ann")
    eventually(lambda: http.post("/v1/messages/validate", json=trip()).json()["status"] == "translated")


def test_rejections_are_replayed_once(http, hub):
    http.post("/v1/messages", json=trip(receiver="c"))
    [failure] = http.get("/v1/rejections/summary").json()["failures"]
    [rejection] = http.get("/v1/rejections", params={"code": failure["code"]}).json()["rejections"]
    replay = f"/v1/rejections/{rejection['id']}/replay"
    assert http.post(replay).status_code == 422
    hub.alignments.put("acme", "initech", proposed("acme", "initech"), by="ann")
    assert [http.post(replay).status_code for _ in range(2)] == [202, 409]
    assert len(inbox(http, "c")["messages"]) == 1


@contextmanager
def unwritable(hub, store):
    """In PostgreSQL every statement works and the commit itself fails. In SQLite another program holds the lock."""
    if store.startswith("postgresql"):
        fail = "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'"
        late = "CREATE CONSTRAINT TRIGGER late AFTER UPDATE ON counters INITIALLY DEFERRED"
        with hub.store.write() as transaction:
            transaction.connection.exec_driver_sql(f"{fail}; {late} FOR EACH ROW EXECUTE FUNCTION fail()")
        yield
        with hub.store.write() as transaction:
            transaction.connection.exec_driver_sql("DROP FUNCTION fail CASCADE")
    else:
        with closing(sqlite3.connect(store)) as other:
            other.execute("BEGIN IMMEDIATE")
            yield


def test_a_store_that_cannot_be_written_gives_503_and_recovers(hub, store, monkeypatch):
    monkeypatch.setattr(limits, "STORE_WAIT_SECONDS", 1)
    with serving(store) as http:
        with unwritable(hub, store):
            answer = http.post("/v1/messages", json=trip(), headers={"Idempotency-Key": "k"})
            assert (answer.status_code, answer.json()["code"]) == (503, "store-unavailable")
            assert (http.get("/readyz").status_code, http.get("/healthz").status_code) == (503, 200)
            assert http.post("/v1/messages/validate", json=trip()).status_code == 200
        assert inbox(http)["messages"] == []
        assert http.post("/v1/messages", json=trip(), headers={"Idempotency-Key": "k"}).status_code == 202
        assert http.get("/readyz").status_code == 200


def test_a_full_disk_gives_503_and_loses_nothing(tmp_path):
    need(hasattr(resource, "prlimit"), "Linux")
    store = str(tmp_path / "store.db")
    with semantic.Hub(store) as hub:
        populate(hub)
    with Command(store, tmp_path / "log") as service:

        def send():
            return service.client.post("/v1/messages", json=trip(x_pad="x" * 100_000))

        before = resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (1_000_000, before[1]))
        answers = [send() for _ in range(8)]
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, before)
        answers.append(send())
        assert [status for status, _ in groupby(each.status_code for each in answers)] == [202, 503, 202]
        stored = [each.json()["id"] for each in answers if each.status_code == 202]
        assert [each["id"] for each in inbox(service.client)["messages"]] == stored


def test_metrics_count_verdicts_latency_and_depth(http):
    http.post("/v1/messages", json=trip())
    http.post("/v1/messages", json=trip("8 kg"))
    http.get("/v1/agents/b/inbox")
    assert {
        'semantic_verdicts_total{mode="dispatch",status="translated"} 1.0',
        'semantic_problems_total{code="unit-mismatch",mode="dispatch"} 1.0',
        'semantic_request_seconds_count{method="POST",route="/v1/messages",status="202"} 1.0',
        'semantic_request_seconds_count{method="GET",route="/v1/agents/{name}/inbox",status="200"} 1.0',
        'semantic_inbox_depth{agent="b"} 1.0',
    } <= set(http.get("/metrics").text.splitlines())
