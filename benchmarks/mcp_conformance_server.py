"""An MCP server that acts out the scenarios of the official conformance suite: on standard input, or with `http`."""

import json
import socket
import sys
import warnings

import anyio
import mcp_types as types
import uvicorn
from mcp import MCPDeprecationWarning
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http import EventMessage, EventStore
from mcp.shared.message import ServerMessageMetadata

warnings.simplefilter("ignore", MCPDeprecationWarning)

BYTES = "iVBORw0KGgo="
IMAGE = {"type": "image", "data": BYTES, "mimeType": "image/png"}
TEXT = {"type": "string"}


def text(words):
    return {"type": "text", "text": words}


def embedded(uri):
    return {"type": "resource", "resource": {"uri": uri, "mimeType": "text/plain", "text": "A note."}}


def record(**properties):
    return {"type": "object", "properties": properties}


def titled(*values):
    return [{"const": value, "title": value.title()} for value in values]


CONTENTS = {
    "test_simple_text": [text("Hello.")],
    "test_image_content": [IMAGE],
    "test_audio_content": [{"type": "audio", "data": BYTES, "mimeType": "audio/wav"}],
    "test_embedded_resource": [embedded("test://embedded-resource")],
    "test_multiple_content_types": [text("Three kinds."), IMAGE, embedded("test://mixed-content-resource")],
}
FORMS = {
    "test_elicitation": record(username=TEXT, email=TEXT),
    "test_elicitation_sep1034_defaults": record(
        name=TEXT | {"default": "John Doe"},
        age={"type": "integer", "default": 30},
        score={"type": "number", "default": 95.5},
        status=TEXT | {"enum": ["active", "inactive", "pending"], "default": "active"},
        verified={"type": "boolean", "default": True},
    ),
    "test_elicitation_sep1330_enums": record(
        untitledSingle=TEXT | {"enum": ["option1", "option2"]},
        titledSingle=TEXT | {"oneOf": titled("value1", "value2")},
        legacyEnum=TEXT | {"enum": ["opt1", "opt2"], "enumNames": ["One", "Two"]},
        untitledMulti={"type": "array", "items": TEXT | {"enum": ["option1", "option2"]}},
        titledMulti={"type": "array", "items": {"anyOf": titled("value1", "value2")}},
    ),
}
OTHERS = ("test_tool_with_logging", "test_tool_with_progress", "test_error_handling", "test_reconnection")
SCHEMAS = {name: record() for name in (*CONTENTS, *FORMS, *OTHERS)} | {
    "test_sampling": record(prompt=TEXT),
    "test_elicitation": record(message=TEXT),
    "json_schema_2020_12_tool": record(name=TEXT, address={"$ref": "#/$defs/address"})
    | {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$defs": {"address": record(street=TEXT, city=TEXT)},
        "additionalProperties": False,
    },
}
PROMPTS = {
    "test_simple_prompt": lambda _: text("Hello."),
    "test_prompt_with_arguments": lambda arguments: text(json.dumps(arguments)),
    "test_prompt_with_embedded_resource": lambda arguments: embedded(arguments["resourceUri"]),
    "test_prompt_with_image": lambda _: IMAGE,
}


async def call_tool(ctx, params):
    name, session, content = params.name, ctx.session, CONTENTS.get(params.name, [text("Done.")])
    related = ServerMessageMetadata(related_request_id=ctx.request_id)
    for step in range(3):
        if name == "test_tool_with_logging":
            await session.send_log_message("info", f"step {step}", related_request_id=ctx.request_id)
            await anyio.sleep(0.05)
        elif name == "test_tool_with_progress":
            await session.report_progress(50 * step, 100)
            await anyio.sleep(0.05)
    if name == "test_reconnection" and ctx.close_sse_stream:
        await ctx.close_sse_stream()
        await anyio.sleep(0.1)
    elif name == "test_sampling":
        asked = {"messages": [{"role": "user", "content": text(params.arguments["prompt"])}], "maxTokens": 100}
        request = types.CreateMessageRequest(params=asked)
        content = [(await session.send_request(request, types.CreateMessageResult, metadata=related)).content]
    elif name in FORMS:
        request = types.ElicitRequest(params={"message": "Fill this in.", "requestedSchema": FORMS[name]})
        content = [text((await session.send_request(request, types.ElicitResult, metadata=related)).action)]
    return types.CallToolResult(content=content, is_error=name == "test_error_handling")


def answering(make):
    async def handle(_ctx, params):
        return make(params)

    return handle


def described(name, **more):
    return {"name": name, "description": "For the conformance suite.", **more}


def read_resource(params):
    body = {"mimeType": "image/png", "blob": BYTES} if "binary" in params.uri else {"text": f"This is {params.uri}."}
    return types.ReadResourceResult(contents=[{"uri": params.uri, "mimeType": "text/plain", **body}])


def get_prompt(params):
    return types.GetPromptResult(messages=[{"role": "user", "content": PROMPTS[params.name](params.arguments)}])


done = answering(lambda _: types.EmptyResult())
server = Server(
    "scenarios",
    version="1",
    on_list_tools=answering(
        lambda _: types.ListToolsResult(tools=[described(name, inputSchema=each) for name, each in SCHEMAS.items()])
    ),
    on_call_tool=call_tool,
    on_list_resources=answering(
        lambda _: types.ListResourcesResult(resources=[described("note", uri="test://static-text")])
    ),
    on_read_resource=answering(read_resource),
    on_subscribe_resource=done,
    on_unsubscribe_resource=done,
    on_set_logging_level=done,
    on_list_prompts=answering(lambda _: types.ListPromptsResult(prompts=list(map(described, PROMPTS)))),
    on_get_prompt=answering(get_prompt),
    on_completion=answering(lambda _: types.CompleteResult(completion={"values": ["paris"]})),
)


class Events(EventStore):
    """Enough for one client at a time."""

    def __init__(self):
        self.events = []

    async def store_event(self, stream_id, message):
        self.events.append((stream_id, message))
        return str(len(self.events) - 1)

    async def replay_events_after(self, last_event_id, send_callback):
        stream = self.events[int(last_event_id)][0]
        for number, (other, message) in enumerate(self.events):
            if number > int(last_event_id) and other == stream and message:
                await send_callback(EventMessage(message, str(number)))
        return stream


async def serve_stdio():
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    if sys.argv[1:] == ["http"]:
        listener = socket.create_server(("127.0.0.1", 0))
        print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
        app = server.streamable_http_app(event_store=Events(), retry_interval=100)
        uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
    else:
        anyio.run(serve_stdio)
