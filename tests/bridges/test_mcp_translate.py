"""The proxy in another ontology's words."""

import json

import jsonschema
import pytest

import semantic
from semantic.model import Alignment, Mapping, Rules
from semantic.ontology import example_content, write_schema
from semantic.ontology.schemas import listed_tools
from semantic.translator import Pair
from tests.bridges.mcp_peers import PIXEL, Vendor, answer, every_tool, proxied, record, text_of, tool
from tests.support import refused, turtle

# isort: split
import mcp_types as types
from mcp import MCPError

from semantic.bridges.mcp.translate import load_tools, translate_tools

pytestmark = pytest.mark.anyio

NUMBER, INTEGER, TEXT = {"type": "number"}, {"type": "integer"}, {"type": "string"}
TRIP = tool(
    "trip",
    record("length_km", length_km=NUMBER, type={"enum": ["by-bike", "on-foot"], "examples": ["on-foot"]}),
    record("time_minutes", time_minutes={**NUMBER, "maximum": 100}),
)
RIDE = tool(
    "ride",
    record("distance", distance={**INTEGER, "x-unit": "m"}, mode={"enum": ["BY_BIKE", "ON_FOOT"]}),
    record("eta_seconds", eta_seconds=INTEGER),
) | {"annotations": {"destructiveHint": True, "title": "Ride"}}
CALL = {"trip": "ride", "trip.length_km": "ride.distance", "trip.type": "ride.mode"}
ROWS = CALL | {"trip_result.time_minutes": "ride_result.eta_seconds"}


@pytest.fixture
def anyio_backend():
    return "asyncio"


def planner(ours, rows, rules="", reply_rules=""):
    is_list = isinstance(ours, list)
    source = semantic.load(ours, name="ours") if is_list else ours
    home = "urn:semantic:ours#" if is_list else "https://example.org/ours#"
    alignment = Alignment(tuple(Mapping(home + a, f"urn:semantic:vendor#{b}") for a, b in rows.items()))
    both = [semantic.load_rules(text.encode()) if text else Rules() for text in (rules, reply_rules)]
    plans = []

    def plan(server, tools):
        target = load_tools(tools, server, [])
        pair = Pair(source, target, alignment, *both)
        plans.append(translate_tools(pair, listed_tools(ours) if is_list else {}, tools, strict=not plans))
        return plans[-1]

    return plan


async def trip(reply, ours=TRIP, theirs=RIDE, rows=ROWS, **rules):
    vendor = Vendor(theirs)
    vendor.replies["ride"] = reply
    async with proxied(vendor.server, planner([ours], rows, **rules)) as client:
        listed = (await every_tool(client))["trip"]
        result = await client.call_tool("trip", {"length_km": 1})
    assert vendor.calls == [("ride", {"distance": 1000})]
    return listed, result


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_names_arguments_results_and_schemas_are_translated(mode):
    vendor = Vendor(tool("a"), tool("b"), RIDE)
    prose, copy = types.TextContent(text="Enjoy."), types.TextContent(text='{\n "eta_seconds": 90}')
    vendor.replies["ride"] = answer({"eta_seconds": 90}, prose, copy, PIXEL)
    async with proxied(vendor.server, planner([TRIP], ROWS), mode) as client:
        tools = await every_tool(client)
        result = await client.call_tool("trip", {"length_km": "1 mi", "type": "on-foot"})
        assert "precision-loss at /length_km" in text_of(result)
        with pytest.raises(MCPError, match="there is no tool"):
            await client.call_tool("ride", {"distance": 1})
        result = await client.call_tool("trip", {"length_km": 1.5, "type": "on-foot"})
    assert vendor.calls == [("ride", {"distance": 1500, "mode": "ON_FOOT"})]
    assert result.structured_content == {"time_minutes": 1.5}
    assert result.content == [prose, types.TextContent(text='{"time_minutes": 1.5}'), PIXEL]
    assert list(tools) == ["trip"]
    assert tools["trip"].output_schema == TRIP["outputSchema"]
    assert tools["trip"].input_schema["properties"]["type"] == TRIP["inputSchema"]["properties"]["type"]
    assert tools["trip"].annotations == types.ToolAnnotations(destructive_hint=True)


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (answer({"eta_seconds": 60_000}), "out-of-range"),
        (answer({"eta_seconds": 60, "surprise": 1}, PIXEL), "unknown-field"),
        (answer(None, types.TextContent(text="Soon.")), "missing-field"),
    ],
)
async def test_a_result_that_cannot_be_translated_says_that_the_call_ran(reply, code):
    _, result = await trip(reply)
    assert result.is_error and result.structured_content is None
    assert text_of(result).startswith("The call ran") and code in text_of(result)
    assert json.dumps(reply.structured_content).replace("null", "Soon.") in text_of(result)


async def test_a_result_that_is_only_json_text_is_translated():
    _, result = await trip(answer(None, types.TextContent(text='{"eta_seconds": 60}')))
    assert result.structured_content == json.loads(text_of(result)) == {"time_minutes": 1}


async def test_other_json_beside_a_result_is_said_to_be_untranslated():
    _, result = await trip(answer({"eta_seconds": 60}, types.TextContent(text='{"data": {"eta_seconds": 60}}')))
    assert result.structured_content == {"time_minutes": 1} and "is not translated" in text_of(result)


@pytest.mark.parametrize(
    "reply",
    [
        answer({"eta_seconds": 60_000, "driver": "Ann"}),
        answer({"eta_seconds": 60}, types.TextContent(text='{"data": {"driver": "Ann"}}')),
        types.CallToolResult(content=[types.TextContent(text='{"driver": "Ann"}')], is_error=True),
    ],
    ids=["rejected", "beside", "error"],
)
async def test_a_dropped_field_does_not_pass_in_untranslated_json(reply):
    theirs = RIDE | {"outputSchema": record("eta_seconds", eta_seconds=INTEGER, driver=TEXT)}
    back = "- {from: ride_result, to: trip_result, rules: [{from: /driver, drop: true}]}"
    _, result = await trip(reply, theirs=theirs, reply_rules=back)
    assert "Ann" not in result.model_dump_json() and "is left out" in text_of(result)


async def test_a_number_that_the_library_would_round_is_refused():
    theirs = RIDE | {"outputSchema": record("eta", eta=TEXT)}
    ours = TRIP | {"outputSchema": record("time", time=NUMBER)}
    back = "- {from: ride_result, to: trip_result, rules: [{from: /eta, to: /time}]}"
    _, result = await trip(answer({"eta": "0.10000000000000000001"}), ours, theirs, CALL, reply_rules=back)
    assert result.is_error and "precision-loss" in text_of(result)


async def test_the_servers_own_error_passes():
    _, result = await trip(types.CallToolResult(content=[types.TextContent(text="No bikes.")], is_error=True))
    assert result.is_error and text_of(result) == "No bikes."


async def test_a_wrapped_result_is_translated_with_its_text():
    ours = TRIP | {"outputSchema": record("result", result={"type": "array", "items": NUMBER, "x-unit": "min"})}
    theirs = RIDE | {"outputSchema": record("result", result={"type": "array", "items": NUMBER, "x-unit": "s"})}
    blocks = types.TextContent(text="60"), types.TextContent(text="90")
    _, result = await trip(answer({"result": [60, 90]}, *blocks), ours, theirs, CALL)
    assert (result.structured_content, text_of(result)) == ({"result": [1, 1.5]}, "[1, 1.5]")


async def test_without_the_servers_output_schema_nothing_passes_for_translated():
    listed, result = await trip(answer({"time_minutes": 5}), theirs=tool("ride", RIDE["inputSchema"]), rows=CALL)
    assert listed.output_schema is None and result.structured_content is None and not result.is_error
    assert '{"time_minutes": 5}' in text_of(result) and "not translated" in text_of(result)


async def test_without_our_output_schema_the_servers_is_listed():
    listed, result = await trip(answer({"eta_seconds": 5}), ours=tool("trip", TRIP["inputSchema"]), rows=CALL)
    assert listed.output_schema == RIDE["outputSchema"] and result.structured_content == {"eta_seconds": 5}
    assert result.meta["semantic-interop/untranslated"]


async def test_rules_reshape_calls_and_results():
    rules = "- {from: trip, to: ride, rules: [{from: /length_km, to: /distance}]}"
    back = "- {from: ride_result, to: trip_result, rules: [{from: /eta_seconds, to: /time_minutes, round: up}]}"
    _, result = await trip(answer({"eta_seconds": 61}), rows={}, rules=rules, reply_rules=back)
    assert result.structured_content == {"time_minutes": 2}


@pytest.mark.parametrize(
    ("rows", "why"),
    [({}, "no accepted mapping"), ({"trip": "ride"}, "length_km can't be delivered"), (CALL, "its result")],
)
async def test_a_tool_that_can_never_pass_is_not_offered(rows, why, caplog):
    vendor = Vendor(RIDE)
    async with proxied(vendor.server, planner([TRIP], rows)) as client:
        assert not await every_tool(client)
        with pytest.raises(MCPError, match=why):
            await client.call_tool("trip", {"length_km": 1})
    assert not vendor.calls
    assert caplog.text.count("trip is not offered") == 1 and why in caplog.text


def test_rules_that_do_not_fit_are_an_error_at_first_and_later_cost_only_their_tool():
    rules = "- {from: trip, to: ride, rules: [{from: /type, to: /mode}]}"
    ours, rows = [TRIP, tool("ping")], ROWS | {"ping": "ping"}
    changed = [RIDE | {"inputSchema": record(distance=INTEGER)}, tool("ping")]
    refused("bad-rules", planner(ours, rows, rules), "vendor", changed)
    plan = planner(ours, rows, rules)
    assert list(plan("vendor", [RIDE, tool("ping")]).offers) == ["trip", "ping"]
    later = plan("vendor", changed)
    assert list(later.offers) == ["ping"] and "no longer fit" in later.withheld["trip"]


OURS = """
:trip a owl:Class ; skos:notation "plan trip" ; rdfs:comment "Plans a trip." ;
    rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :length ; owl:cardinality 1 ] .
:length a owl:DatatypeProperty ; rdfs:domain :trip ; rdfs:range xsd:decimal ; qudt:hasUnit unit:KiloM .
:Estimate a owl:Class .
:time a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:domain :Estimate ; rdfs:range xsd:decimal ;
    qudt:hasUnit unit:MIN .
"""


async def test_an_rdf_ontology_gets_its_schemas_written():
    rows = {"trip": "ride", "length": "ride.distance", "Estimate": "ride_result", "time": "ride_result.eta_seconds"}
    vendor = Vendor(RIDE)
    vendor.replies["ride"] = answer({"eta_seconds": 90})
    async with proxied(vendor.server, planner(turtle("ours", OURS), rows)) as client:
        (listed,) = (await every_tool(client)).values()
        result = await client.call_tool("plan_trip", {"length": "500 m"})
    assert (listed.name, listed.description) == ("plan_trip", "Plans a trip.")
    assert listed.input_schema["required"] == ["length"] and list(listed.output_schema["properties"]) == ["time"]
    jsonschema.validate({"length": "500 m"}, listed.input_schema)
    assert vendor.calls == [("ride", {"distance": 500})] and result.structured_content == {"time": 1.5}


def test_a_written_schema_loads_back_as_the_same_concept():
    stop = record("name", name={**TEXT, "pattern": "^[a-z]+$", "maxLength": 9}, next={"$ref": "#/$defs/stop"})
    schema = record(
        "stops",
        stops={"type": "array", "items": {"$ref": "#/$defs/stop"}, "minItems": 1, "uniqueItems": True},
        weight={"type": ["number", "null"], "exclusiveMinimum": 0, "maximum": 2.5, "x-unit": "kg", "default": None},
        day={**TEXT, "format": "date"},
        speed={"enum": ["slow", "fast", None]},
        size={"anyOf": [{**INTEGER, "multipleOf": 2}, TEXT]},
        tags={"type": "object", "additionalProperties": {"type": "boolean"}},
    ) | {"$defs": {"stop": stop}, "title": "route"}
    ontology = semantic.load(schema, name="a")
    written = write_schema(ontology, ontology.named("route")[0])
    jsonschema.Draft202012Validator.check_schema(written)
    assert semantic.load(written | {"title": "route"}, name="a") == ontology


def test_a_written_schema_takes_what_rdf_allows():
    ontology = turtle("ours", ":a a owl:Class . :tag a owl:DatatypeProperty ; rdfs:domain :a ; rdfs:range xsd:int .")
    concept = ontology.named("a")[0]
    fits = jsonschema.Draft202012Validator(write_schema(ontology, concept)).is_valid
    example = {key: value for key, value in example_content(ontology, concept).items() if key != "type"}
    assert all(map(fits, (example, {"tag": 1}, {"tag": [1, 2]})))
    assert not any(map(fits, ({"tag": "x"}, {"tag": 2**40}, {"other": 1})))
