"""A delta changes only what its writer changed, and an award compares all the like bids and no others."""

import json
from decimal import Decimal

import pytest

import semantic
from semantic import SemanticError
from tests.gate.vendors import document
from tests.service.markets import answer
from tests.support import PREFIXES, message

NUMBER, TEXT = {"type": "number"}, {"type": "string"}


def record(**fields):
    return {"type": "object", "properties": fields}


def store_tool(hub, name, fields, *agents):
    hub.ontologies.put(json.dumps({"tools": [{"name": "it", "inputSchema": fields}]}).encode(), name=name)
    for agent in (name, *agents):
        hub.agents.put(agent, name)


def join(hub, folder, ours, theirs, shared, there="", back=""):
    """`shared` are the fields that have one name on both sides."""
    store_tool(hub, "ours", ours)
    store_tool(hub, "theirs", theirs)
    terms = ["it", *(f"it_{name}" if "." in name else f"it.{name}" for name in shared)]
    rows = (semantic.Mapping(f"urn:semantic:ours#{term}", f"urn:semantic:theirs#{term}") for term in terms)
    hub.alignments.put("ours", "theirs", semantic.Alignment(tuple(rows)), by="a test")
    for pair, rules in ((("ours", "theirs"), there), (("theirs", "ours"), back)):
        if rules:
            (folder / "rules.yaml").write_text(f"- {{from: it, to: it, rules: [{rules}]}}")
            hub.rules.put(*pair, semantic.load_rules(folder / "rules.yaml"))


def after(hub, written, delta, agent="theirs"):
    """The mark as its author then reads it, or the code of the refusal."""
    hub.boards.write("board", "k", {"type": "it", **written}, agent="ours")
    try:
        hub.boards.update("board", "k", delta, agent=agent)
    except SemanticError as error:
        return error.code
    content = hub.boards.read("board", "k", agent="ours")["content"]
    return {name: value for name, value in content.items() if name != "type"}


def test_a_delta_never_leaves_its_number_beside_the_authors_unit(empty_hub, tmp_path):
    there = ", ".join(f"{{from: /dose, to: /dose_mg, from_unit: {u}, when: {{/unit: {u}}}}}" for u in ("g", "mg"))
    back = "{from: /dose_mg, to: /dose, to_unit: mg}, {to: /unit, value: mg}"
    ours, theirs = record(dose=NUMBER, unit={"enum": ["mg", "g"]}), record(dose_mg=NUMBER | {"x-unit": "mg"})
    join(empty_hub, tmp_path, ours, theirs, [], there + ", {from: /unit, drop: true}", back)
    assert after(empty_hub, {"dose": 500, "unit": "mg"}, {"dose_mg": 750}) == {"dose": 750, "unit": "mg"}
    assert after(empty_hub, {"dose": 0.5, "unit": "g"}, {"dose_mg": 750}) == "unaligned-value"


def test_a_delta_gives_no_new_unit_to_a_number_that_its_writer_cannot_read(empty_hub, tmp_path):
    theirs = record(price=NUMBER, currency=TEXT)
    ours = record(**theirs["properties"], cost=NUMBER)
    join(empty_hub, tmp_path, ours, theirs, ["price", "currency"], "{from: /cost, drop: true}")
    written = {"price": 9, "cost": 7, "currency": "EUR"}
    assert after(empty_hub, written, {"price": 8}) == written | {"price": 8}
    assert after(empty_hub, written, {"price": 1400, "currency": "JPY"}) == "unaligned-field"


def test_the_items_of_a_list_keep_what_the_writer_cannot_read(empty_hub, tmp_path):
    ours, theirs = (record(beds={"type": "array", "items": record(n=NUMBER, **more)}) for more in ({"who": TEXT}, {}))
    join(empty_hub, tmp_path, ours, theirs, ["beds", "beds.n"], "{from: /beds/*/who, drop: true}")
    ann, bob = {"n": 1, "who": "Ann"}, {"n": 2, "who": "Bob"}
    beds = {"beds": [ann, bob]}
    assert after(empty_hub, beds, {"beds": [{"n": 2}, {"n": 3}, {"n": 1}]}) == {"beds": [bob, {"n": 3}, ann]}
    assert after(empty_hub, beds, {"beds": [{"n": 2}]}) == {"beds": [bob]}
    assert after(empty_hub, beds, {"beds": [{"n": 1}, {"n": 5}]}) == "unaligned-field"


def test_a_delta_is_not_merged_into_the_spelling_of_a_quantity(empty_hub):
    store_tool(empty_hub, "ours", record(way=NUMBER | {"x-unit": "m"}))
    assert after(empty_hub, {"way": {"value": 5, "unit": "km"}}, {"way": {"value": 7}}, "ours") == "wrong-type"


def test_a_delta_tells_true_from_one(empty_hub, tmp_path):
    either = record(state={"type": ["boolean", "integer"]})
    join(empty_hub, tmp_path, either, either, ["state"])
    assert after(empty_hub, {"state": 1}, {"state": True})["state"] is True


def test_a_delta_finds_the_fields_of_a_mark_in_json_ld(market):
    context = {"b": "https://example.org/boss#"}
    written = {"@context": context, "@type": "b:position", "b:distance": 5, "b:altitude": 100}
    for agent, delta in (("manager", {"distance": None, "altitude": 7}), ("mia", {"range": None, "elevation": 7})):
        market.boards.write("map", "k", written, agent="manager")
        market.boards.update("map", "k", delta, agent=agent)
        assert market.boards.read("map", "k", agent="manager")["content"] == {"type": "position", "altitude": 7}


def auction(hub, *bids, bid="it", by="amount", **terms):
    """The task, after the workers `w0`, `w1` and so on have made these bids."""
    workers = [f"w{index}" for index in range(len(bids))]
    for worker in workers:
        hub.agents.put(worker, "buyer")
    hub.tasks.announce("buyer", None, bid=bid, by=by, seconds=60, id="t", workers=workers, **terms)
    for worker, content in zip(workers, bids, strict=True):
        sent = message({"type": bid} | content, "propose", sender=worker, receiver="buyer", conversation_id="t")
        assert hub.messages.dispatch(sent)["problems"] == []
    return hub.tasks.award("t")


@pytest.mark.parametrize(
    ("fields", "by"),
    [
        (record(amount_cents=NUMBER, currency=TEXT), "amount_cents"),
        (record(totals=record(gross=NUMBER), currency=TEXT), "/totals/gross"),
        (record(amount=NUMBER, terms=record(ccy=TEXT)), "amount"),
        (record(amount=NUMBER, currency=record(code=TEXT)), "amount"),
        (record(amount=NUMBER, currency={"type": "integer"}), "amount"),
        (record(amount=NUMBER, unitCode=TEXT), "amount"),
        (record(amount=NUMBER, exponent={"type": "integer"}), "amount"),
        (record(amount=NUMBER, paid_in={"enum": ["EUR", "JPY"]}), "amount"),
        (record(amount=NUMBER, billed={"enum": ["per_hour", "per_day"]}), "amount"),
        (record(amount=NUMBER, code=TEXT | {"description": "An ISO 4217 code."}), "amount"),
    ],
)
def test_bids_must_be_in_one_currency_and_unit(empty_hub, fields, by):
    store_tool(empty_hub, "buyer", fields)
    with pytest.raises(SemanticError, match="say in require"):
        auction(empty_hub, by=by)


@pytest.mark.parametrize(
    ("fields", "by"),
    [
        (record(wait_seconds=NUMBER, price=NUMBER, currency=TEXT), "wait_seconds"),
        (record(amount=NUMBER, weight=NUMBER, weight_unit=TEXT), "amount"),
        (record(amount=NUMBER, parcel=record(weight=NUMBER, unit=TEXT)), "amount"),
        (record(amount=NUMBER, units=NUMBER, size={"enum": ["S", "M", "L"]}), "amount"),
        (record(amount=NUMBER, currency={"const": "EUR"}), "amount"),
    ],
)
def test_another_numbers_unit_need_not_be_required(empty_hub, fields, by):
    store_tool(empty_hub, "buyer", fields)
    assert auction(empty_hub, {by: 2}, {by: 1}, by=by)["winner"] == "w1"


def test_bids_that_name_their_currency_in_a_free_key_are_not_compared(empty_hub):
    store_tool(empty_hub, "buyer", record(amount=NUMBER) | {"additionalProperties": TEXT})
    task = auction(empty_hub, {"amount": 900, "currency": "JPY"}, {"amount": 40, "currency": "GBP"})
    assert (task["winner"], "differ in /currency" in task["bids"][0]["excluded"]) == (None, True)


def test_a_bid_whose_currency_contradicts_the_declared_one_does_not_win(empty_hub):
    store_tool(empty_hub, "buyer", record(amount=NUMBER | {"x-unit": "EUR"}) | {"additionalProperties": TEXT})
    bids = {"amount": 9}, {"amount": 8, "currency": "EUR"}, {"amount": 7, "currency": "GBP"}
    assert auction(empty_hub, *bids)["winner"] == "w1"


def test_decimals_in_text_are_ranked_by_every_digit(empty_hub):
    store_tool(empty_hub, "buyer", record(amount=TEXT))
    amounts = ["10", "9.50000000000000000002", "9.50000000000000000001", "cheap"]
    task = auction(empty_hub, *({"amount": amount} for amount in amounts))
    assert [bid["amount"] for bid in task["bids"]] == [Decimal(amounts[2]), Decimal(amounts[1]), 10, None]


QUOTES = f"""@prefix : <https://example.org/buyer#> . {PREFIXES}
:Quote a owl:Class . :Firm a owl:Class ; rdfs:subClassOf :Quote .
:Slow a owl:Class ; rdfs:subClassOf :Quote, [ owl:onProperty :amount ; schema:unitText "h" ] .
:amount a owl:DatatypeProperty ; rdfs:domain :Quote ; rdfs:range xsd:decimal ; schema:unitText "min" .
:grade a owl:DatatypeProperty ; rdfs:domain :Quote ; rdfs:range xsd:string ; schema:defaultValue "A" ."""


@pytest.mark.parametrize(
    ("bid", "amount"),
    [
        ({"type": "Firm", "amount": 90, "grade": "A"}, 90),
        ({"amount": 90}, 90),
        ({"amount": [90], "grade": ["A"]}, 90),
        ({"type": "Slow", "amount": 1.5}, 90),
    ],
)
def test_no_valid_bid_is_skipped(empty_hub, bid, amount):
    empty_hub.ontologies.put(QUOTES.encode(), name="buyer")
    empty_hub.agents.put("buyer", "buyer")
    task = auction(empty_hub, {"amount": 100, "grade": "A"}, bid, bid="Quote", require={"grade": "A"})
    assert (task["winner"], task["bids"][0]["amount"]) == ("w1", amount)


NODES = """:it a owl:Class . :amount a owl:ObjectProperty, owl:FunctionalProperty ; rdfs:domain :it ; rdfs:range :V .
:V a owl:Class ; rdfs:subClassOf qudt:QuantityValue"""


def test_a_quantity_node_is_ranked_in_one_unit(empty_hub):
    fixed = ", [ a owl:Restriction ; owl:onProperty qudt:unit ; owl:hasValue unit:MIN ]"
    empty_hub.ontologies.put(document("buyer", NODES + " ."))
    empty_hub.agents.put("buyer", "buyer")
    with pytest.raises(SemanticError, match="say in require"):
        auction(empty_hub)
    empty_hub.ontologies.put(document("buyer", NODES + fixed + " ."), replace=True)
    task = auction(empty_hub, {"amount": "2 h"}, {"amount": {"numericValue": 90}})
    assert (task["winner"], [bid["amount"] for bid in task["bids"]]) == ("w1", [90, 120])


def test_nodes_that_name_their_units_are_ranked_in_the_required_one(empty_hub):
    empty_hub.ontologies.put(document("buyer", NODES + " ."))
    empty_hub.agents.put("buyer", "buyer")
    hour, minute = (f"http://qudt.org/vocab/unit/{name}" for name in ("HR", "MIN"))
    bids = {"amount": {"numericValue": 2, "unit": hour}}, {"amount": {"numericValue": 90, "unit": minute}}
    assert auction(empty_hub, *bids, require={"/amount/unit": minute})["winner"] == "w1"


def test_a_worker_is_awarded_only_the_task_that_it_was_called_for(market):
    market.tasks.announce("manager", {"type": "ocr", "size": 2}, bid="estimate", by="duration", seconds=60, id="t")
    for worker in ("mia", "max"):
        market.messages.dispatch(answer(worker, performative="refuse"))
    market.messages.dispatch(answer("ian", {"type": "offer", "eta": 9000}))
    market.agents.put("ian", "metric")
    assert market.tasks.award("t")["bids"][0]["excluded"] == "the task now translates otherwise than in its call"


def test_what_the_envelope_says_of_the_content_reaches_the_inbox(market):
    sl = "((done (action (agent-identifier :name una) (ocr :size 2000L))))"
    agents = ":sender (agent-identifier :name manager) :receiver (set (agent-identifier :name mia))"
    market.messages.dispatch(semantic.acl.read_message(f'(inform {agents} :ontology boss :content "{sl}")'))
    [got] = market.inboxes.read("mia")
    said = {name: value for name, value in got.items() if name.startswith(("x_", "ontology", "content"))}
    content = {"type": "text-extraction", "sizeMb": 2}
    assert said == {"ontology": "metric", "content": content, "x_sl": "done", "x_sl_actor": "una"}
