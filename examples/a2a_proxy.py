"""A caller that speaks Inkwell's words uses an A2A agent that knows only Papyra's.

pip install ".[a2a]" && python examples/a2a_proxy.py
"""

import asyncio
import socket
from pathlib import Path

import uvicorn
from a2a.client import create_client
from a2a.helpers import get_data_parts, new_data_message, new_text_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCard, AgentInterface, AgentSkill, Role, SendMessageRequest
from starlette.applications import Starlette

import semantic
from semantic.bridges.a2a import Upstream, create_app

ONTOLOGIES = Path(__file__).parents[1] / "ontologies"


class Papyra(AgentExecutor):
    async def execute(self, context, event_queue):
        print("the agent got", get_data_parts(context.message.parts))
        await event_queue.enqueue_event(new_text_message("Dear Ada, ..."))

    async def cancel(self, context, event_queue):
        pass


def papyra_app(url):
    card = AgentCard(
        name="Papyra",
        description="Works on documents.",
        version="1.0",
        capabilities={},
        supported_interfaces=[AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version="1.0")],
        default_input_modes=["application/json"],
        default_output_modes=["text/plain"],
        skills=[AgentSkill(id="text-extraction", name="Text extraction", description="Reads scans.", tags=["scan"])],
    )
    handler = DefaultRequestHandler(Papyra(), InMemoryTaskStore(), card)
    return Starlette(routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/")])


def proxy_app(url, agent_url):
    inkwell, papyra = semantic.load(ONTOLOGIES / "inkwell.ttl"), semantic.load(ONTOLOGIES / "papyra.ttl")
    alignment = semantic.align(inkwell, papyra, model=None).accept_likely(by="example")
    return create_app(Upstream(agent_url), inkwell, papyra, alignment, url=url)


async def call(url):
    async with await create_client(url) as client:
        for timeout in ("2 min", "2 kg"):
            content = {"type": "ocr", "scan_url": "https://example.org/a.png", "timeout": timeout}
            request = SendMessageRequest(message=new_data_message(content, role=Role.ROLE_USER))
            async for answer in client.send_message(request):
                if answer.HasField("message"):
                    print("the caller got", answer.message.parts[0].text)
                else:
                    print("rejected:", get_data_parts(answer.task.status.message.parts)[0]["problems"])


async def main():
    servers = {}

    async def serve(make_app, *arguments):
        listener = socket.create_server(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        app = await asyncio.to_thread(make_app, url, *arguments)  # Upstream() waits for the agent's card.
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
        servers[server] = asyncio.create_task(server.serve([listener]))
        return url

    await call(await serve(proxy_app, await serve(papyra_app)))
    for server, running in reversed(servers.items()):
        server.should_exit = True
        await running


if __name__ == "__main__":
    asyncio.run(main())
