"""A tool call through `semantic mcp`, beside a bare pass-through proxy and the server alone, all over stdio.

python benchmarks/mcp_proxy.py [CALLS]
"""

import asyncio
import random
import statistics
import sys
import time
from contextlib import AsyncExitStack
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp.server import Server
from mcp.server.stdio import stdio_server

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
SERVER = str(EXAMPLES / "mcp_server.py")
AS_PLANNER = ["--as", str(EXAMPLES / "mcp_planner.yaml"), "--alignment", str(EXAMPLES / "mcp_planner.sssom.tsv")]
BARE = "a bare proxy"
WARM_UP = 100

# No two calls are alike, so that nothing which the gate remembers helps it.
WAYS = {
    "the server alone": ([SERVER], "quote_ride", lambda n: {"distance": n}),
    BARE: ([__file__, "bare"], "quote_ride", lambda n: {"distance": n}),
    "semantic mcp": (
        ["-m", "semantic", "mcp", "--", sys.executable, SERVER],
        "quote_ride",
        lambda n: {"distance": f"{n / 1000} km"},
    ),
    "semantic mcp --as": (
        ["-m", "semantic", "mcp", *AS_PLANNER, "--", sys.executable, SERVER],
        "estimate_trip",
        lambda n: {"length_km": n / 1000},
    ),
}


def python(arguments: list[str]) -> StdioServerParameters:
    return StdioServerParameters(command=sys.executable, args=arguments)


async def serve_bare() -> None:
    """The least proxy that the SDK allows. It checks nothing."""
    async with Client(python([SERVER]), validate_tool_results=False) as upstream, stdio_server() as streams:

        async def list_tools(_context, _params):
            return await upstream.session.list_tools()

        async def call_tool(_context, params):
            return await upstream.session.call_tool(params.name, params.arguments)

        server = Server("bare", on_list_tools=list_tools, on_call_tool=call_tool)
        await server.run(*streams, server.create_initialization_options())


async def measure(calls: int) -> None:
    seconds: dict[str, list[float]] = {name: [] for name in WAYS}
    async with AsyncExitStack() as stack:
        clients = {name: await stack.enter_async_context(Client(python(way[0]))) for name, way in WAYS.items()}
        # The ways take turns in a shuffled order, so that a busy machine slows them alike.
        turns = random.Random(0)
        for n in range(WARM_UP + calls):
            for name, (_, tool, arguments) in turns.sample(list(WAYS.items()), len(WAYS)):
                start = time.perf_counter()
                result = await clients[name].call_tool(tool, arguments(n))
                seconds[name].append(time.perf_counter() - start)
                if result.is_error:
                    sys.exit(f"{name}: {result.content}")
    # On a busy machine the median is mostly waiting for a processor, and the first decile says more.
    deciles = {name: statistics.quantiles(times[WARM_UP:], n=10) for name, times in seconds.items()}
    print(f"{'':20}{'median':>18}{'first decile':>18}")
    for name, own in deciles.items():
        print(f"{name:20}" + "".join(f"{own[n] * 1000:8.2f} ms  {own[n] / deciles[BARE][n]:.2f}×" for n in (4, 0)))


if __name__ == "__main__":
    argument = sys.argv[1] if sys.argv[1:] else "2000"
    asyncio.run(serve_bare() if argument == "bare" else measure(int(argument)))
