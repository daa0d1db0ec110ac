"""A real A2A agent that acts out what a test tells it to, and a caller, both on the official SDK and on loopback."""

import asyncio
import socket
import threading
from contextlib import asynccontextmanager, contextmanager
from importlib.util import find_spec

import httpx
import uvicorn

import semantic
from tests.serving import eventually
from tests.support import need

if not find_spec("a2a"):
    need(False, "the a2a extra")

from a2a.client import ClientConfig, create_client
from a2a.helpers import new_data_part, new_message, new_task_from_user_message, new_text_part
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard, Part, Role, SendMessageRequest
from google.protobuf.json_format import MessageToDict, ParseDict
from starlette.applications import Starlette

from semantic.bridges.a2a import Upstream, create_app


def record(required=(), **fields):
    return {"type": "object", "required": list(required), "properties": fields}


def amount(unit, kind="number"):
    return {"type": kind, "x-unit": unit}


def tool(name, takes, gives=None, **more):
    return {"name": name, "inputSchema": takes, **({"outputSchema": gives} if gives else {}), **more}


WHOLE, TEXT = {"type": "integer"}, {"type": "string"}
PLANNER = [
    tool(
        "trip",
        record(["length"], length=amount("km"), order=WHOLE, key=TEXT, load=amount("kg"), stops={"items": WHOLE}),
        record(takes=amount("min", "integer"), ticket=WHOLE),
        description="Books a trip.",
    ),
    tool("parcel", record(size=amount("l")), record(eta=amount("min"))),
    tool("flight", record(seats=WHOLE)),
    tool("payout", record(sum=WHOLE)),
]
FLEET = [
    tool(
        "book_ride",
        record(["distance"], distance=amount("m", "integer"), ref=WHOLE, mass=amount("g"), via={"items": WHOLE}),
        record(duration=amount("s", "integer"), receipt=WHOLE),
    ),
    tool("send_box", record(volume=amount("ml")), record(wait=amount("s"))),
    tool("charter", record(["licence"], licence=TEXT, places=WHOLE)),
    tool("settle", record(amount=WHOLE)),
]
SAME = {
    ("trip", "book_ride"): {"length": "distance", "order": "ref", "load": "mass", "stops": "via"},
    ("trip_result", "book_ride_result"): {"takes": "duration", "ticket": "receipt"},
    ("parcel", "send_box"): {"size": "volume"},
    ("parcel_result", "send_box_result"): {"eta": "wait"},
    ("flight", "charter"): {"seats": "places"},
    ("payout", "settle"): {"sum": "amount"},
}
ALIGNMENT = semantic.Alignment(
    tuple(
        semantic.Mapping(f"urn:semantic:planner#{one}", f"urn:semantic:fleet#{other}")
        for (ours, theirs), fields in SAME.items()
        for one, other in [(ours, theirs), *((f"{ours}.{a}", f"{theirs}.{b}") for a, b in fields.items())]
    )
)
SKILLS = [
    {"id": "book-ride", "name": "Ride", "description": "Give the distance in metres.", "tags": ["taxi"]},
    {"id": "7", "name": "Send box", "description": "Sends a box.", "tags": ["freight"]},
    {"id": "charter", "name": "Charter", "description": "Hires a plane.", "tags": ["air"]},
]


class Fleet(AgentExecutor):
    """`script` is called with the task's updater, or `answer` is sent as a bare message."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.heard, self.headers, self.answer = [], [], None
        self.script = lambda task: task.complete()

    async def execute(self, context, event_queue):
        self.heard.append(contents(context.message))
        self.headers.append(context.call_context.state["headers"])
        if self.answer is not None:
            return await event_queue.enqueue_event(new_message(parts(self.answer)))
        if not context.current_task:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
        return await self.script(TaskUpdater(event_queue, context.task_id, context.context_id))

    async def cancel(self, context, event_queue):
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()

    def app(self, url, binding="JSONRPC", version="1.0", **changes):
        card = {
            "name": "Fleet",
            "description": "Moves people and boxes.",
            "version": "2.1",
            "supportedInterfaces": [{"url": f"{url}/rpc", "protocolBinding": binding, "protocolVersion": version}],
            "capabilities": {"streaming": True, "pushNotifications": True},
            "securitySchemes": {"token": {"httpAuthSecurityScheme": {"scheme": "bearer"}}},
            "securityRequirements": [{"schemes": {"token": {}}}],
            "signatures": [{"protected": "e30", "signature": "c2ln"}],
            "defaultInputModes": ["text/plain", "image/png"],
            "defaultOutputModes": ["text/plain"],
            "skills": SKILLS,
        }
        card = ParseDict(card | changes, AgentCard())
        handler = DefaultRequestHandler(self, InMemoryTaskStore(), card)
        routes = create_jsonrpc_routes(handler, "/rpc", enable_v0_3_compat=True)
        routes += create_rest_routes(handler, path_prefix="/rpc")
        return Starlette(routes=[*create_agent_card_routes(card), *routes])


@contextmanager
def listening(make_app):
    """Gives the address, which `make_app` gets too."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(make_app(url), log_config=None, ws="none", timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            eventually(lambda: server.started)
            yield url
        finally:
            server.should_exit = True
            thread.join()


def vocabularies():
    return semantic.load({"tools": PLANNER}, name="planner"), semantic.load({"tools": FLEET}, name="fleet")


def proxy_before(upstream, **options):
    upstream = Upstream(upstream) if isinstance(upstream, str) else upstream
    return listening(lambda url: create_app(upstream, *vocabularies(), ALIGNMENT, url=url, **options))


def parts(*contents):
    return [
        each if isinstance(each, Part) else new_text_part(each) if isinstance(each, str) else new_data_part(each)
        for each in contents
    ]


def contents(holder):
    """Of a message's or an artifact's parts."""
    return [MessageToDict(part.data) if part.HasField("data") else part.text or part.raw for part in holder.parts]


def request(*contents, task_id=None, **configuration):
    message = new_message(parts(*contents), task_id=task_id, role=Role.ROLE_USER)
    return SendMessageRequest(message=message, configuration=configuration)


@asynccontextmanager
async def caller(url, streaming=False, headers=None):
    async with httpx.AsyncClient(headers=headers, timeout=30, trust_env=False, verify=False) as http:
        yield await create_client(url, ClientConfig(streaming=streaming, httpx_client=http))


def stream(url, sent, streaming=True, headers=None):
    async def call():
        async with caller(url, streaming, headers) as client:
            return [getattr(each, each.WhichOneof("payload")) async for each in client.send_message(sent)]

    return asyncio.run(call())


def send(url, *contents, headers=None, **options):
    (answer,) = stream(url, request(*contents, **options), False, headers)
    return answer


def ask(url, method, params):
    async def call():
        async with caller(url) as client:
            return await getattr(client, method)(params)

    return asyncio.run(call())


def problems(holder):
    verdicts = [each for each in contents(holder) if isinstance(each, dict) and each.get("status") == "rejected"]
    return [(problem["code"], problem["path"]) for verdict in verdicts for problem in verdict["problems"]]
