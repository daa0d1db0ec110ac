"""The proxy with no ontology, between the SDK's client and server."""

import anyio
import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.bridges.mcp_peers import PIXEL, Vendor, busy_server, every_tool, proxied, record, text_of, tool, until

# isort: split
import mcp_types as types
from mcp import MCPError

from semantic.bridges.mcp.server_tools import valid_tools
from semantic.bridges.mcp.validate_only import ValidatingPlanner
from semantic.errors import SemanticError

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")]
both_revisions = pytest.mark.parametrize("mode", ["legacy", "auto"])

INTEGER, TEXT = {"type": "integer"}, {"type": "string"}
TIMER = tool("timer", record("duration_ms", duration_ms={**INTEGER, "minimum": 1}, label=TEXT))


@pytest.fixture
def anyio_backend():
    return "asyncio"


@both_revisions
async def test_a_quantity_is_converted_and_the_schema_says_so(mode):
    vendor = Vendor(TIMER)
    async with proxied(vendor.server, mode=mode) as client:
        schema = (await every_tool(client))["timer"].input_schema
        result = await client.call_tool("timer", {"duration_ms": "2 min"})
        assert client.instructions == "Be brief."
    assert vendor.calls == [("timer", {"duration_ms": 120000})]
    assert result.structured_content == {"duration_ms": 120000}
    assert list(schema["properties"]["duration_ms"]) == ["anyOf"]
    number, _text = schema["properties"]["duration_ms"]["anyOf"]
    assert (number["type"], number["x-unit"]) == ("integer", "ms") and "is in ms" in number["description"]
    fits = jsonschema.Draft202012Validator(schema).is_valid
    assert [fits({"duration_ms": value}) for value in ("2 min", 5, 0, True)] == [True, True, False, False]


@both_revisions
@pytest.mark.parametrize(
    ("name", "arguments", "code", "fix"),
    [
        ("timer", {"duration_ms": "2 kg"}, "unit-mismatch", "is in ms"),
        ("timer", {"duration_ms": 1, "lable": "x"}, "unknown-field", "did you mean label?"),
        ("timer", {"duration_ms": "0.5 ms"}, "precision-loss", "an integer"),
        ("timer", None, "missing-field", "add it as an integer"),
        ("timer", {"duration_ms": 1, "type": "timer"}, "unknown-field", 'no field "type"'),
        ("timer", {"duration_ms": 1, "@type": "other"}, "unknown-field", 'no field "@type"'),
        ("timer", {"duration_ms": "0"}, "out-of-range", "at least 1"),
        ("timer", {"duration_ms": "soon"}, "wrong-type", "in ms"),
    ],
)
async def test_a_refusal_says_how_to_retry(mode, name, arguments, code, fix):
    vendor = Vendor(TIMER, tool("other"))
    async with proxied(vendor.server, mode=mode) as client:
        result = await client.call_tool(name, arguments)
    assert result.is_error and not vendor.calls
    assert code in text_of(result) and fix in text_of(result)
    assert result.structured_content["problems"][0]["code"] == code


@both_revisions
async def test_an_unknown_tool_is_an_error_of_the_protocol(mode):
    async with proxied(Vendor(TIMER).server, mode=mode) as client:
        with pytest.raises(MCPError, match="did you mean timer") as raised:
            await client.call_tool("timre")
    assert raised.value.code == types.INVALID_PARAMS
    assert raised.value.data["semantic-interop/verdict"]["problems"][0]["code"] == "unknown-concept"


async def test_digits_in_quotes_are_a_number_only_where_the_listed_schema_admits_text():
    offer = ValidatingPlanner()("vendor", [tool("t", record(wait_ms=INTEGER, count=INTEGER, label=TEXT))]).offers["t"]
    assert offer.check_call({"wait_ms": "5", "label": "5"}) == {"wait_ms": 5, "label": "5"}
    assert [each.path for each in offer.check_call({"wait_ms": "5", "count": "5"}).problems] == ["/count"]
    assert offer.check_call({"wait_ms": "1,500"}).problems


async def test_a_refusal_has_no_structured_content_to_break_an_output_schema():
    async with proxied(Vendor(tool("count", output=record("n", n=INTEGER))).server) as client:
        result = await client.call_tool("count", {"x": 1})
    assert result.structured_content is None
    assert result.meta["semantic-interop/verdict"]["status"] == "rejected"


LEG = record(wait_ms=INTEGER)


@pytest.mark.parametrize(
    ("schema", "sent", "delivered"),
    [
        (record(type=TEXT, wait_ms=INTEGER), {"type": "t", "wait_ms": "1 s"}, {"type": "t", "wait_ms": 1000}),
        (record(waits_ms={"type": "array", "items": INTEGER}), {"waits_ms": ["1 s", "2"]}, {"waits_ms": [1000, 2]}),
        (record(legs={"type": "array", "items": LEG}), {"legs": [{"wait_ms": "2"}]}, {"legs": [{"wait_ms": 2}]}),
        (record(tags={"items": TEXT}, a_ms=INTEGER), {"tags": "x", "a_ms": "1 s"}, {"tags": "x", "a_ms": 1000}),
        (record(waits_ms={"items": INTEGER}), {"waits_ms": ["1 s"]}, {"waits_ms": [1000]}),
        (
            record(job={"$ref": "#job"}) | {"$defs": {"job": record(wait_ms=INTEGER) | {"$anchor": "job"}}},
            {"job": {"wait_ms": "1 s"}},
            {"job": {"wait_ms": 1000}},
        ),
        (record(**{"@type": TEXT}, wait_ms=INTEGER), {"@type": "t", "wait_ms": "1 s"}, {"@type": "t", "wait_ms": 1000}),
        (record(wait_ms={"anyOf": [INTEGER, {"type": "null"}]}), {"wait_ms": "PT1S"}, {"wait_ms": 1000}),
        (
            record(waits_ms={"type": ["array", "null"], "items": INTEGER}),
            {"waits_ms": ["1 s"]},
            {"waits_ms": [1000]},
        ),
        (
            record(waits_ms={"anyOf": [{"type": "array", "items": INTEGER}, {"type": "null"}]}),
            {"waits_ms": ["1 s", 2]},
            {"waits_ms": [1000, 2]},
        ),
        (
            record(legs={"type": "array", "items": {"$ref": "#/$defs/Leg"}}) | {"$defs": {"Leg": LEG}},
            {"legs": [{"wait_ms": "1 s"}]},
            {"legs": [{"wait_ms": 1000}]},
        ),
        (record(wait_ms=INTEGER, next={"$ref": "#"}), {"next": {"wait_ms": "1 s"}}, {"next": {"wait_ms": 1000}}),
        (record(wait_ms={**INTEGER, "x-mcp-header": "Wait"}), {"wait_ms": "1 s"}, {"wait_ms": 1000}),
    ],
)
async def test_quantities_are_admitted_and_converted_wherever_they_are(schema, sent, delivered):
    vendor = Vendor(tool("t", schema))
    async with proxied(vendor.server) as client:
        listed = (await every_tool(client))["t"].input_schema
        await client.call_tool("t", sent)
    assert vendor.calls == [("t", delivered)]
    jsonschema.validate(sent, listed)
    jsonschema.validate(delivered, listed)


@pytest.mark.parametrize(
    ("schema", "arguments"),
    [
        ({"type": "object"}, {"type": "t", "@type": "Person", "deep": [{"type": None}]}),
        (record(**{"@type": TEXT}), {"@type": "Person"}),
        *((record(items={"items": TEXT}), {"items": value}) for value in ("x", ["x"], 5, None, {"a": 1})),
        (record(style={"const": {"format": "x"}}), {"style": {"format": "x"}}),
        (record(at={**TEXT, "format": "date-time"}, format=TEXT), {"at": "2030-01-01T12:00", "format": "x"}),
        (record(ratio={"type": "number"}, big=INTEGER), {"ratio": 2.0, "big": 2**70}),
        (record(wait_ms={"type": ["integer", "string"]}), {"wait_ms": "30s"}),
        (record(a={"$ref": "https://example.org/absent.json"}, b=True), {"b": None}),
    ],
)
async def test_a_call_that_was_valid_arrives_as_it_was_sent(schema, arguments):
    vendor = Vendor(tool("t", schema), TIMER)
    async with proxied(vendor.server) as client:
        assert not (await client.call_tool("t", arguments)).is_error
        await client.call_tool("timer", {"duration_ms": "1 s"})
    assert repr(vendor.calls) == repr([("t", arguments), ("timer", {"duration_ms": 1000})])


def tangled():
    """Each subset of these definitions is another object, so the schema is refused as too large."""
    refs = [{"$ref": f"#/$defs/d{n}"} for n in range(41)]
    chain = {f"d{n}": record(a=refs[n + 1], b=refs[n + 1]) for n in range(1, 40)}
    return record(x=refs[0]) | {"$defs": {"d0": record(a={"allOf": refs[:2]}, b=refs[0]), **chain, "d40": record()}}


@pytest.mark.parametrize(
    ("schema", "name"),
    [
        (record(x={**INTEGER, "x-unit": "no such unit"}), "t.x.unit"),
        (record(x={"$ref": "https://example.org/absent.json"}), "ref:https://example.org/absent.json"),
        (record(x={"pattern": "(?<"}), "t.x.pattern"),
        (tangled(), "t.inputSchema"),
    ],
)
async def test_a_call_that_cannot_be_checked_is_refused_until_that_is_waived(schema, name, monkeypatch):
    monkeypatch.setattr("semantic.limits.SCHEMA_STEPS", 1000)
    vendor = Vendor(tool("t", schema))
    async with proxied(vendor.server) as client:
        refused = await client.call_tool("t", {"x": 3})
    assert refused.is_error and "unenforceable" in text_of(refused) and f"--waive {name}" in text_of(refused)
    async with proxied(vendor.server, ValidatingPlanner([name])) as client:
        await client.call_tool("t", {"x": 3})
    assert vendor.calls == [("t", {"x": 3})]


def test_a_waiver_of_no_constraint_is_an_error():
    with pytest.raises(SemanticError, match=r"no unenforceable constraint 'timer\.x'"):
        ValidatingPlanner(["timer.x"])("vendor", [TIMER])


KEYS = st.sampled_from(["type", "properties", "items", "anyOf", "allOf", "$ref", "x-unit", "required", "description"])
WORDS = st.sampled_from(["integer", "array", "object", "null", "ms", "#", "#/properties/a_ms", "#/properties/b/0"])
ODD = st.recursive(
    WORDS | st.sampled_from([INTEGER, LEG, True, None, 1]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS | st.just("a_ms"), inner, max_size=3),
)


@given(ODD, ODD)
def test_no_schema_takes_another_tool_down(first, second):
    offers = ValidatingPlanner()("vendor", [tool("odd", record(a_ms=first, b=second)), TIMER]).offers
    assert list(offers) == ["odd", "timer"]
    assert offers["timer"].check_call({"duration_ms": "1 s"}) == {"duration_ms": 1000}
    assert offers["odd"].check_call({}) == {}


def test_a_malformed_tool_is_mended_or_left_out_alone(caplog):
    tools = [{"name": "bare"}, {"name": "broken", "inputSchema": {"properties": 5}}, 7, tool("list", output=TEXT)]
    assert valid_tools(tools, "2025-11-25") == [{"name": "bare", "inputSchema": {"type": "object"}}, tool("list")]
    assert "broken is malformed" in caplog.text


@both_revisions
async def test_all_but_tool_calls_passes_through(mode):
    async with proxied(busy_server().server, mode=mode) as client:
        assert (await client.list_tools()).next_cursor and len(await every_tool(client)) == 11
        first = await client.list_resources()
        assert (await client.list_resources(cursor=first.next_cursor)).resources[0].uri == "note://b"
        assert (await client.list_resource_templates()).resource_templates[0].uri_template == "note://{id}"
        assert (await client.read_resource("note://a")).contents[0].blob == "AAE="
        assert (await client.list_prompts()).prompts[0].name == "greet"
        assert (await client.get_prompt("greet", {"who": "Ada"})).messages[0].content.text == "Ada"
        completed = await client.complete(types.PromptReference(name="greet"), {"name": "who", "value": "A"})
        assert completed.completion.values == ["Ada"]
        assert (await client.call_tool("picture")).content == [PIXEL]
        with pytest.raises(MCPError, match="no such note"):
            await client.read_resource("note://z")
        with pytest.raises(MCPError, match="cursor is unknown"):
            await client.list_tools(cursor="99")


async def test_only_the_servers_capabilities_are_announced():
    async with proxied(Vendor(TIMER).server, mode="legacy") as client:
        able = client.server_capabilities
    assert able.tools and (able.resources, able.prompts, able.logging) == (None, None, None)


@both_revisions
async def test_progress_logs_and_meta_pass_through(mode):
    heard = []

    async def hear(*what):
        heard.append(what[0].data if len(what) == 1 else what)

    async with proxied(busy_server().server, mode=mode, logging_callback=hear, log_level="warning") as client:
        if mode == "legacy":
            await client.set_logging_level("warning")
        result = await client.call_tool("work", progress_callback=hear, meta={"example.org/trace": "t1"})
        await until(lambda: len(heard) >= 2)
    assert set(heard) == {(1, 2, "half"), "an error line"}
    assert result.structured_content == {"meta": "t1"}


@both_revisions
async def test_cancelling_reaches_the_server(mode):
    vendor = busy_server()
    async with proxied(vendor.server, mode=mode) as client:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(client.call_tool, "hang")
            await until(lambda: vendor.calls)
            tasks.cancel_scope.cancel()
        await until(lambda: "cancelled" in vendor.calls)
        assert vendor.calls == [("hang", None), "cancelled"]


@both_revisions
async def test_a_time_out_is_an_error_and_the_call_is_not_repeated(mode):
    vendor = busy_server()
    async with proxied(vendor.server, mode=mode, timeout=1) as client:
        result = await client.call_tool("hang")
        await until(lambda: "cancelled" in vendor.calls)
    assert result.is_error and "timed out" in text_of(result) and "not repeated" in text_of(result)
    assert vendor.calls == [("hang", None), "cancelled"]


async def test_an_old_client_hears_of_changes_and_the_plan_follows():
    vendor, heard = busy_server(), []

    async def hear(message):
        heard.append(message.method)

    async with proxied(vendor.server, mode="legacy", message_handler=hear) as client:
        await client.subscribe_resource("note://a")
        await client.call_tool("touch")
        await client.call_tool("grow")
        await until(lambda: len(heard) == 2)
        await client.call_tool("wait", {"duration_ms": "2 min"})
    assert heard == ["notifications/resources/updated", "notifications/tools/list_changed"]
    assert vendor.calls[-1] == ("wait", {"duration_ms": 120})


async def test_a_new_client_hears_of_changes_and_the_plan_follows():
    vendor = busy_server()
    async with (
        proxied(vendor.server) as client,
        client.listen(tools_list_changed=True, resource_subscriptions=["note://a"]) as events,
    ):
        with anyio.fail_after(20):
            await client.call_tool("touch")
            assert (await anext(events)).uri == "note://a"
            await client.call_tool("grow")
            assert type(await anext(events)).__name__ == "ToolsListChanged"
        await client.call_tool("wait", {"duration_ms": "2 min"})
    assert vendor.calls[-1] == ("wait", {"duration_ms": 120})


async def test_a_tool_that_was_never_announced_is_found():
    vendor = Vendor(tool("first"))
    async with proxied(vendor.server) as client:
        vendor.tools.append(TIMER)
        await client.call_tool("timer", {"duration_ms": "1 s"})
    assert vendor.calls == [("timer", {"duration_ms": 1000})]
