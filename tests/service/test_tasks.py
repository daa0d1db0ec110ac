import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import semantic
from semantic import SemanticError
from tests.service.markets import answer, ontology_file
from tests.support import PREFIXES, message

OCR = {"type": "ocr", "size": 2500}


def announce(hub, content=OCR, **options):
    terms = {"bid": "estimate", "by": "duration", "seconds": 60, "id": "t"} | options
    return hub.tasks.announce("manager", content, **terms)


def send(hub, *answers):
    for each in answers:
        verdict = hub.messages.dispatch(each)
        assert "id" in verdict, verdict


def heard(hub, agent):
    return [each["performative"] for each in hub.inboxes.read(agent)]


def code_of(call, *arguments, **options):
    with pytest.raises(SemanticError) as caught:
        call(*arguments, **options)
    return caught.value.code


def two_minutes(worker, **parameters):
    return answer(worker, {"type": "quote", "turnaround": 2}, **parameters)


NINETY_SECONDS = answer("ian", {"type": "offer", "eta": 90000}, reply_with="i1")


def test_each_able_agent_is_called_in_its_own_words(market):
    task = announce(market)
    assert (task["status"], list(task["workers"]), list(task["passed_over"])) == (
        "bidding",
        ["ian", "max", "mia"],
        ["other"],
    )
    assert market.inboxes.read("mia")[0]["content"] == {"type": "text-extraction", "sizeMb": 2.5}
    assert market.inboxes.read("ian")[0]["content"] == {"type": "scan", "bytes": 2500000}
    assert heard(market, "una") == []


@pytest.mark.parametrize(("prefer", "winner"), [("lowest", "ian"), ("highest", "max")])
def test_bids_are_compared_in_the_managers_units_and_the_earlier_wins_a_tie(market, prefer, winner):
    announce(market, prefer=prefer)
    send(market, two_minutes("max"), two_minutes("mia"), NINETY_SECONDS)
    task = market.tasks.award("t")
    assert (task["status"], task["winner"]) == ("awarded", winner)
    assert {bid["worker"]: bid["amount"] for bid in task["bids"]} == {"ian": 90, "max": 120, "mia": 120}
    for worker in task["workers"]:
        assert heard(market, worker) == ["cfp", "accept-proposal" if worker == winner else "reject-proposal"]
    assert market.inboxes.read("ian")[1]["in_reply_to"] == "i1"
    send(market, answer(winner, performative="inform"))
    assert market.conversations.get("t")["state"] == "done"


def test_a_bid_in_another_currency_is_refused(market):
    announce(market, by="price", workers=["ian", "mia"])
    verdict = market.messages.dispatch(answer("ian", {"type": "offer", "fee": 1}))
    assert verdict["problems"][0]["code"] == "unit-mismatch"
    send(market, answer("ian", performative="refuse"), answer("mia", {"type": "quote", "cost": 9}))
    assert market.tasks.award("t")["winner"] == "mia"


def test_amounts_beside_a_currency_field_are_compared_only_in_one_currency(empty_hub):
    hub = empty_hub
    money = {"type": "object", "properties": {"amount": {"type": "number"}, "currency": {"type": "string"}}}
    bid = {"name": "bid", "inputSchema": {"type": "object", "properties": {"price": money}}}
    hub.ontologies.put(json.dumps({"tools": [bid]}).encode(), name="shop")
    for agent in ("manager", "a", "b"):
        hub.agents.put(agent, "shop")
    terms = {"content": None, "bid": "bid", "by": "/price/amount"}
    assert code_of(announce, hub, **terms) == "bad-terms"
    announce(hub, **terms, require={"/price/currency": "EUR"})
    for worker, amount, currency in [("a", 5, "USD"), ("b", 6, "EUR")]:
        send(hub, answer(worker, {"type": "bid", "price": {"amount": amount, "currency": currency}}))
    task = hub.tasks.award("t")
    assert (task["winner"], task["bids"][1]["excluded"]) == ("b", 'its /price/currency is "USD", not "EUR"')


def test_the_classic_case(empty_hub):
    hub = empty_hub
    skills = {
        "alice": ("ocr", "embed"),
        "bob": ("ocr",),
        "carol": ("embed", "rank"),
        "manager": ("ocr", "embed", "rank"),
    }
    loads = {"alice": 2, "bob": 0, "carol": 1}
    for agent, able in skills.items():
        concepts = "".join(
            f":{name} a owl:Class ; rdfs:subClassOf [ owl:onProperty :size ; owl:cardinality 1 ] ." for name in able
        )
        text = f"""@prefix : <https://example.org/work#> . {PREFIXES} {concepts} :bid a owl:Class .
            :size a owl:DatatypeProperty ; rdfs:range xsd:integer .
            :cost a owl:DatatypeProperty ; rdfs:domain :bid ; rdfs:range xsd:integer ."""
        hub.ontologies.put(text.encode(), name=agent)
        hub.agents.put(agent, agent)
    results = []
    for skill, size in [("ocr", 3), ("embed", 1), ("rank", 2)]:
        task = hub.tasks.announce("manager", {"type": skill, "size": size}, bid="bid", by="cost", seconds=60)
        for worker in task["workers"]:
            call = hub.inboxes.read(worker)[-1]
            send(hub, answer(worker, {"type": "bid", "cost": loads[worker] + call["content"]["size"]}, task=task["id"]))
        task = hub.tasks.award(task["id"])
        loads[task["winner"]] += size
        results.append((list(task["workers"]), task["winner"], task["bids"][0]["amount"]))
    assert results == [(["alice", "bob"], "bob", 3), (["alice", "carol"], "carol", 2), (["carol"], "carol", 4)]


def test_a_task_that_all_refuse_or_none_can_serve_is_unallocated(market):
    announce(market, workers=["mia", "ian"])
    send(market, answer("mia", performative="refuse"), answer("ian", "busy", "refuse"))
    market.tasks.award("t")
    announce(market, workers=["una"], id="u")
    recorded = [(task["status"], task["reason"]) for task in map(market.tasks.get, "tu")]
    assert recorded == [("unallocated", "all refused"), ("unallocated", "no agent could be called")]


def test_bidding_stays_open_for_the_silent_until_the_deadline(market):
    announce(market, id="warm")
    announce(market, seconds=1.5)
    send(market, two_minutes("mia"))
    assert code_of(market.tasks.award, "t") == "bidding-open"
    time.sleep(1.5)
    market.tasks.award_due()
    assert [market.tasks.get(id)["winner"] for id in ("t", "warm")] == ["mia", None]
    assert market.messages.dispatch(NINETY_SECONDS)["problems"][0]["code"] == "deadline-passed"


def test_replicas_that_race_award_once(market, store):
    announce(market, workers=["mia", "ian"])
    send(market, two_minutes("mia"), NINETY_SECONDS)
    with semantic.Hub(store) as replica, ThreadPoolExecutor(6) as pool:
        tasks = list(pool.map(lambda hub: hub.tasks.award("t"), [market, replica] * 3))
    assert all(task == tasks[0] for task in tasks)
    assert (heard(market, "ian"), heard(market, "mia")) == (["cfp", "accept-proposal"], ["cfp", "reject-proposal"])


def test_a_bid_that_the_manager_accepted_by_hand_is_the_award(market):
    announce(market)
    send(market, two_minutes("mia"), NINETY_SECONDS)
    send(market, message(None, "accept-proposal", sender="manager", receiver="mia", conversation_id="t"))
    assert market.tasks.award("t")["winner"] == "mia"
    assert heard(market, "ian") == ["cfp", "reject-proposal"]


@pytest.mark.parametrize(
    ("bid", "why"),
    [
        (answer("ian", "very quick"), "its content's type is not estimate"),
        (answer("ian", {"type": "offer"}), "it has no single number for duration"),
        (NINETY_SECONDS | {"reply_by": "2020-01-01T00:00:00Z"}, "the offer had lapsed"),
    ],
)
def test_a_bid_that_cannot_be_compared_is_rejected(market, bid, why):
    announce(market, workers=["mia", "ian"])
    send(market, bid, two_minutes("mia"))
    task = market.tasks.award("t")
    assert (task["winner"], task["bids"][1]["excluded"], task["workers"]["ian"]) == ("mia", why, "rejected")


def test_the_award_passes_over_a_worker_that_has_left(market):
    announce(market, workers=["mia", "ian"])
    send(market, NINETY_SECONDS, two_minutes("mia"))
    market.inboxes.acknowledge("ian", market.inboxes.read("ian")[0]["id"])
    market.agents.remove("ian")
    assert market.tasks.award("t")["winner"] == "mia"


def test_bids_are_not_compared_across_a_change_of_the_managers_unit(market):
    announce(market, workers=["ian"])
    send(market, NINETY_SECONDS)
    market.ontologies.put(ontology_file("boss", time="duration min"), name="boss", replace=True)
    assert market.tasks.award("t")["status"] == "unallocated"


def test_bids_are_sealed(market):
    announce(market, workers=["mia", "ian"])
    send(market, NINETY_SECONDS, two_minutes("mia"))
    market.tasks.award("t")
    seen = market.tasks.get("t", viewer="mia")
    assert (seen["status"], "ian" in str(seen), [bid["amount"] for bid in seen["bids"]]) == ("awarded", False, [120])
    assert "ian" not in str(market.conversations.get("t", viewer="mia"))
    assert code_of(market.tasks.get, "t", viewer="max") == "unknown-task"


def test_a_repeated_announcement_calls_nobody_twice(market):
    assert announce(market) == announce(market)
    assert heard(market, "mia") == ["cfp"]
    assert code_of(announce, market, OCR | {"size": 1}) == "name-taken"


def test_retention_keeps_the_bids_of_an_open_task(market):
    announce(market, workers=["ian"])
    send(market, NINETY_SECONDS)
    market.inboxes.acknowledge("manager", market.inboxes.read("manager")[0]["id"])
    market.sweep(days=-1)
    assert market.tasks.award("t")["winner"] == "ian"
    market.sweep(days=-1)
    assert code_of(market.tasks.get, "t") == "unknown-task"


def test_a_faulty_announcement_sends_nothing(market):
    faults = [
        ({"content": {"type": "ocr", "size": "3 kg"}}, "unit-mismatch"),
        ({"content": {1j}}, "malformed-message"),
        ({"bid": "estimat"}, "bad-terms"),
        ({"by": "/duration/x"}, "bad-terms"),
        ({"prefer": "best"}, "bad-terms"),
        ({"seconds": float("nan")}, "bad-request"),
        ({"workers": ["nobody"]}, "unknown-agent"),
    ]
    assert [code_of(announce, market, **options) for options, _ in faults] == [code for _, code in faults]
    assert heard(market, "mia") == []
