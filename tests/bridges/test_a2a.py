import asyncio
import json
import threading
from contextlib import aclosing

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import semantic
from tests.bridges.a2a_agents import (
    ALIGNMENT,
    Fleet,
    ask,
    caller,
    contents,
    listening,
    parts,
    problems,
    proxy_before,
    request,
    send,
    stream,
    vocabularies,
)
from tests.serving import eventually

# isort: split
from a2a.types import (
    CancelTaskRequest,
    GetTaskRequest,
    ListTasksRequest,
    Part,
    SubscribeToTaskRequest,
    TaskPushNotificationConfig,
    TaskState,
)
from a2a.utils import errors
from google.protobuf.json_format import MessageToDict

from semantic import limits
from semantic.bridges.a2a import EXTENSION
from semantic.bridges.a2a.message_parts import check_part, deliver
from semantic.translator import Pair, Translator

TRIP, RIDE = {"type": "trip", "length": 1.5}, {"type": "book_ride", "distance": 1500}
FARE, QUOTE = {"type": "book_ride_result", "duration": 600}, {"type": "trip_result", "takes": 10}
ODD_FARE = {"type": "book_ride_result", "duration": 90}
ODD = [("precision-loss", "/duration")]


@pytest.fixture(scope="module")
def running():
    fleet = Fleet()
    with listening(fleet.app) as fleet.url, proxy_before(fleet.url) as proxy:
        yield fleet, proxy


@pytest.fixture
def fleet(running):
    running[0].reset()
    return running[0]


@pytest.fixture
def proxy(running):
    return running[1]


@pytest.fixture(scope="module")
def translator():
    return Translator(Pair(*vocabularies(), ALIGNMENT))


def state(task):
    return TaskState.Name(task.status.state).removeprefix("TASK_STATE_")


def delivering(*results):
    async def script(task):
        await task.start_work(task.new_agent_message(parts("On our way", FARE)))
        for result in results:
            await task.add_artifact(parts(result), artifact_id="fare")
        await task.complete()

    return script


def post(url, body, **headers):
    return httpx.post(url, content=body, headers={"A2A-Version": "1.0", **headers}, trust_env=False, verify=False)


def raw_call(url, data, **headers):
    message = f'{{"messageId": "m", "role": "ROLE_USER", "parts": [{{"data": {data}}}]}}'
    body = f'{{"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {{"message": {message}}}}}'
    return post(url, body, **headers).json()


def test_the_card_offers_only_what_can_pass_in_the_callers_words(fleet, proxy):
    answer = httpx.get(f"{proxy}/.well-known/agent-card.json", trust_env=False)
    card = answer.json()
    trip, parcel = card["skills"]
    assert (trip["id"], trip["description"], trip["tags"], parcel["id"]) == (
        "trip",
        "Books a trip.",
        ["taxi"],
        "parcel",
    )
    assert {each["url"] for each in card["supportedInterfaces"]} == {f"{proxy}/"}
    assert (card["name"], card["defaultInputModes"]) == ("Fleet", ["application/json", "image/png"])
    assert f"{fleet.url}/" not in answer.text
    assert not card.keys() & {"signatures", "securitySchemes"}
    assert not card["capabilities"].get("pushNotifications")
    assert state(send(proxy, json.loads(parcel["examples"][0]))) == "COMPLETED"


def test_the_extension_leads_to_the_callers_ontology(proxy):
    card = httpx.get(f"{proxy}/.well-known/agent-card.json", trust_env=False).json()
    (extension,) = card["capabilities"]["extensions"]
    assert (extension["uri"], extension["params"]["skills"]["trip"]) == (EXTENSION, "urn:semantic:planner#trip")
    assert semantic.load(httpx.get(extension["params"]["url"], trust_env=False).content) == vocabularies()[0]


def test_a_task_is_translated_both_ways_and_when_fetched_later(fleet, proxy):
    fleet.script = delivering(FARE)
    task = send(proxy, {"type": "trip", "length": "1500 m"}, Part(raw=b"map", media_type="image/png"))
    assert fleet.heard == [[RIDE, b"map"]]
    (listed,) = ask(proxy, "list_tasks", ListTasksRequest(context_id=task.context_id, include_artifacts=True)).tasks
    for seen in (task, ask(proxy, "get_task", GetTaskRequest(id=task.id)), listed):
        assert (state(seen), contents(seen.artifacts[0])) == ("COMPLETED", [QUOTE])
        assert [contents(each) for each in seen.history] == [[TRIP, b"map"], ["On our way", QUOTE]]
    assert task.artifacts[0].parts[0].metadata[EXTENSION]["status"] == "translated"


def test_a_stream_is_translated_as_it_comes(fleet, proxy):
    heard_progress = threading.Event()

    async def script(task):
        await task.start_work(task.new_agent_message(parts(FARE)))
        assert await asyncio.to_thread(heard_progress.wait, 20)
        await task.add_artifact(parts(FARE), artifact_id="fare")
        await task.add_artifact(parts(FARE | {"duration": 60}), artifact_id="fare", append=True, last_chunk=True)
        await task.complete()

    async def call():
        async with caller(proxy, streaming=True) as client:
            async for event in client.send_message(request(TRIP)):
                events.append(event)
                if event.HasField("status_update"):
                    heard_progress.set()

    fleet.script, events = script, []
    asyncio.run(call())
    opened, working, first, second, done = events
    assert contents(opened.task.history[0]) == [TRIP]
    assert contents(working.status_update.status.message) == contents(first.artifact_update.artifact) == [QUOTE]
    assert (contents(second.artifact_update.artifact), second.artifact_update.append) == ([QUOTE | {"takes": 1}], True)
    assert state(done.status_update) == "COMPLETED"


def test_a_bare_message_is_translated(fleet, proxy):
    fleet.answer = FARE
    assert contents(send(proxy, TRIP)) == contents(stream(proxy, request(TRIP))[0]) == [QUOTE]


def test_a_reply_without_a_type_is_the_one_that_the_schema_promises(fleet, proxy):
    async def script(task):
        await task.add_artifact(parts({"wait": 30}))
        await task.complete()

    fleet.script = script
    task = send(proxy, {"type": "parcel"}, history_length=0)
    fetched = ask(proxy, "get_task", GetTaskRequest(id=task.id, history_length=0))
    assert contents(task.artifacts[0]) == contents(fetched.artifacts[0]) == [{"type": "parcel_result", "eta": 0.5}]
    assert not fetched.history
    assert problems(send(proxy, TRIP).artifacts[0]) == [("unknown-field", "/wait")]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (TRIP | {"length": "2 kg"}, ("unit-mismatch", "/length")),
        (TRIP | {"key": "secret"}, ("unaligned-field", "/key")),
        (TRIP | {"order": 7.5}, ("wrong-type", "/order")),
        ({"length": 1}, ("unknown-concept", "/type")),
        ([TRIP], ("wrong-type", "")),
        ("make it five miles", ("ambiguous-content", "")),
        (Part(raw=json.dumps(TRIP).encode(), media_type="application/ld+JSON; v=1"), ("ambiguous-content", "")),
        (TRIP | {"order": 2**53 + 1}, ("precision-loss", "/order")),
        (TRIP | {"stops": [1, -(10**18) - 1]}, ("precision-loss", "/stops/1")),
        (TRIP | {"load": 2**53 + 1}, ("precision-loss", "/load")),
        (TRIP | {"length": 9007199254741}, ("precision-loss", "/length")),
        (TRIP | {"length": "9007199254740993 m"}, ("precision-loss", "/length")),
    ],
)
def test_one_bad_part_rejects_the_task_with_its_verdict(fleet, proxy, content, problem):
    task = send(proxy, TRIP, content)
    assert (state(task), problems(task.status.message), fleet.heard) == ("REJECTED", [problem], [])
    assert task.status.message.parts[0].metadata[EXTENSION]["part"] == 1


def test_a_number_that_a_rule_makes_too_large_is_reported_where_it_was_sent():
    rules = semantic.load_rules(b"- {from: trip, to: book_ride, rules: [{from: /order, to: /ref, scale: 1000}]}")
    (part,) = parts(TRIP | {"order": 2**50})
    verdict = check_part(Translator(Pair(*vocabularies(), ALIGNMENT, rules)), part)
    assert [(each.code, each.path) for each in verdict.problems] == [("precision-loss", "/order")]


def test_numbers_that_a_double_holds_pass(fleet, proxy):
    send(proxy, TRIP | {"order": 2**53 - 1, "stops": [7.0], "load": 5.97e24})
    assert fleet.heard == [[RIDE | {"ref": 2**53 - 1, "via": [7], "mass": 5.97e27}]]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(2**53 - 9, 2**53 + 9) | st.integers(-(2**70), 2**70) | st.integers(0, 2**44), st.booleans())
def test_an_integer_arrives_exactly_or_not_at_all(translator, number, as_text):
    (part,) = parts({"type": "trip", "length": f"{number} km" if as_text else 1, "order": 0 if as_text else number})
    meant = RIDE | ({"distance": number * 1000, "ref": 0} if as_text else {"distance": 1000, "ref": number})
    verdict = check_part(translator, part)
    assert bool(verdict.problems) == (max(abs(meant["distance"]), abs(meant["ref"])) >= 2**53)
    if not verdict.problems:
        deliver(part, verdict)
        assert MessageToDict(part.data) == meant


@pytest.mark.parametrize("length", ["NaN", "1e999", "9" * 400, "[" * 70 + "]" * 70, "[" * 5000 + "]" * 5000])
def test_what_only_raw_json_can_say_is_refused(fleet, proxy, length):
    answer = raw_call(proxy, f'{{"type": "trip", "length": {length}}}')
    if "error" in answer:
        assert answer["error"]["code"] in (-32700, -32602)
    else:
        assert answer["result"]["task"]["status"]["state"] == "TASK_STATE_REJECTED"
    assert fleet.heard == []


def test_a_huge_request_and_a_web_page_are_refused(fleet, proxy):
    assert "web page" in raw_call(proxy, json.dumps(TRIP), Origin="https://example.org")["detail"]
    assert post(proxy, b" " * (limits.A2A_BYTES + 1)).status_code == 413
    assert fleet.heard == []


def test_a_rejected_task_is_a_task_like_any_other(proxy):
    (task,) = stream(proxy, request("hello"))
    assert ask(proxy, "get_task", GetTaskRequest(id=task.id)) == task
    with pytest.raises(errors.TaskNotCancelableError):
        ask(proxy, "cancel_task", CancelTaskRequest(id=task.id))
    with pytest.raises(errors.UnsupportedOperationError):
        send(proxy, TRIP, task_id=task.id)


def test_the_oldest_rejected_task_is_forgotten(fleet, monkeypatch):
    monkeypatch.setattr(limits, "A2A_OWN_TASKS", 1)
    with proxy_before(fleet.url) as proxy:
        old, _ = send(proxy, "one"), send(proxy, "two")
        with pytest.raises(errors.TaskNotFoundError):
            ask(proxy, "get_task", GetTaskRequest(id=old.id))


def test_a_result_that_cannot_be_translated_fails_the_task_however_it_is_read(fleet, proxy):
    fleet.script = delivering(ODD_FARE)
    task, (*_, update, last) = send(proxy, TRIP), stream(proxy, request(TRIP))
    fetched = ask(proxy, "get_task", GetTaskRequest(id=task.id))
    assert problems(task.artifacts[0]) == problems(fetched.artifacts[0]) == problems(update.artifact) == ODD
    for seen in (task, fetched, last):
        assert (state(seen), problems(seen.status.message)) == ("FAILED", ODD)
        assert "has acted" in contents(seen.status.message)[0]


def test_but_not_once_the_agent_has_replaced_it(fleet, proxy):
    fleet.script = delivering(ODD_FARE, FARE)
    assert state(stream(proxy, request(TRIP))[-1]) == state(send(proxy, TRIP)) == "COMPLETED"


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (ODD_FARE, ODD[0]),
        (FARE | {"receipt": 2**60 + 1}, ("precision-loss", "/receipt")),
        (Part(text=json.dumps(FARE), media_type="application/json"), ("ambiguous-content", "")),
    ],
)
def test_a_bare_message_that_cannot_be_translated_becomes_a_failed_task(fleet, proxy, answer, problem):
    fleet.answer = answer
    task = send(proxy, TRIP)
    assert (state(task), problems(task.status.message)) == ("FAILED", [problem])
    assert ask(proxy, "get_task", GetTaskRequest(id=task.id)) == task


def test_text_in_a_reply_is_never_marked_as_translated(fleet, proxy):
    fleet.answer = Part(text="600 it is", metadata={EXTENSION: {"status": "translated"}, "mood": "good"})
    (part,) = send(proxy, TRIP).parts
    assert (part.text, dict(part.metadata)) == ("600 it is", {"mood": "good"})


def test_a_task_survives_a_bad_turn(fleet, proxy):
    fleet.script = lambda task: task.requires_input(task.new_agent_message(parts("How heavy?")))
    opened = send(proxy, TRIP)
    fleet.script = delivering(FARE)
    refused = send(proxy, TRIP | {"load": "3 km"}, task_id=opened.id)
    assert (refused.id, state(refused)) == (opened.id, "INPUT_REQUIRED")
    assert problems(refused.status.message) == [("unit-mismatch", "/load")]
    done = send(proxy, TRIP | {"load": 3}, task_id=opened.id)
    assert (done.id, state(done), fleet.heard) == (opened.id, "COMPLETED", [[RIDE], [RIDE | {"mass": 3000}]])
    with pytest.raises(errors.UnsupportedOperationError):
        send(proxy, "more", task_id=opened.id)


def test_a_later_turn_knows_of_the_earlier_ones(fleet, proxy):
    async def script(task):
        await task.add_artifact(parts({"duration": 90} if len(fleet.heard) == 1 else {"wait": 30}))
        await (task.requires_input() if len(fleet.heard) == 1 else task.complete())

    fleet.script = script
    *_, update, last = stream(proxy, request({"type": "parcel"}, task_id=send(proxy, TRIP).id))
    assert problems(update.artifact) == [("unknown-concept", "/type")]
    assert (state(last), problems(last.status.message)[0]) == ("FAILED", ODD[0])


def test_a_caller_that_leaves_a_stream_does_not_end_the_task(fleet, proxy):
    left = threading.Event()

    async def script(task):
        await asyncio.to_thread(left.wait, 20)
        await delivering(FARE)(task)

    async def leave():
        async with caller(proxy, streaming=True) as client, aclosing(client.send_message(request(TRIP))) as events:
            return (await anext(events)).task.id

    fleet.script = script
    params = GetTaskRequest(id=asyncio.run(leave()))
    left.set()
    eventually(lambda: state(ask(proxy, "get_task", params)) == "COMPLETED")
    assert fleet.heard == [[RIDE]]


def test_a_running_task_can_be_followed_and_cancelled(fleet, proxy):
    async def script(task):
        await task.start_work(task.new_agent_message(parts(FARE)))
        await asyncio.sleep(60)

    async def follow(task_id):
        async with caller(proxy, streaming=True) as client:
            events = client.subscribe(SubscribeToTaskRequest(id=task_id))
            first = await anext(events)
            cancelled = await client.cancel_task(CancelTaskRequest(id=task_id))
            return first.task, cancelled, [each async for each in events][-1].status_update

    fleet.script = script
    first, cancelled, last = asyncio.run(follow(send(proxy, TRIP, return_immediately=True).id))
    assert contents(first.history[0]) == contents(cancelled.history[0]) == [TRIP]
    assert state(cancelled) == state(last) == "CANCELED"


def test_push_notifications_are_refused_as_they_would_bypass_the_gate(fleet, proxy):
    hook = TaskPushNotificationConfig(task_id="t", url=f"{proxy}/hook")
    with pytest.raises(errors.PushNotificationNotSupportedError):
        send(proxy, TRIP, task_push_notification_config=hook)
    with pytest.raises(errors.PushNotificationNotSupportedError):
        ask(proxy, "create_task_push_notification_config", hook)
    assert fleet.heard == []


def test_a_caller_of_the_older_protocol_is_served(fleet, proxy):
    fleet.answer = FARE
    message = {"kind": "message", "messageId": "m", "role": "user", "parts": [{"kind": "data", "data": TRIP}]}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": message}})
    answer = post(proxy, body, **{"A2A-Version": "0.3"}).json()
    assert (answer["result"]["parts"][0]["data"], fleet.heard) == (QUOTE, [[RIDE]])


def test_free_text_and_rules_for_each_way(fleet):
    rules = semantic.load_rules(b"- {from: trip, to: book_ride, rules: [{from: /key, drop: true}]}")
    rounding = b"- {from: book_ride_result, to: trip_result, rules: [{from: /duration, to: /takes, round: up}]}"
    fleet.answer = ODD_FARE
    with proxy_before(fleet.url, rules=rules, reply_rules=semantic.load_rules(rounding), free_text=True) as proxy:
        assert contents(send(proxy, "Quickly", TRIP | {"key": "secret"})) == [QUOTE | {"takes": 2}]
    assert fleet.heard == [["Quickly", RIDE]]
