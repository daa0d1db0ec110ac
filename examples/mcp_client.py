"""Calls mcp_server.py through the proxy: in the server's own words, then in another vendor's.

python examples/mcp_client.py
"""

import asyncio
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

HERE = Path(__file__).parent


def through_proxy(*options: str) -> Client:
    """As a client's configuration would say: semantic mcp OPTIONS -- python mcp_server.py"""
    arguments = ["-m", "semantic", "mcp", *options, "--", sys.executable, "mcp_server.py"]
    return Client(StdioServerParameters(command=sys.executable, args=arguments, cwd=HERE))


async def main() -> None:
    async with through_proxy() as client:
        for arguments in ({"duration_ms": "2 min"}, {"duration_ms": "2 kg"}, {"duration_ms": 5, "lable": "tea"}):
            result = await client.call_tool("start_timer", arguments)
            print(arguments, "→", result.content[0].text)

    async with through_proxy("--as", "mcp_planner.yaml", "--alignment", "mcp_planner.sssom.tsv") as client:
        print([tool.name for tool in (await client.list_tools()).tools])
        result = await client.call_tool("estimate_trip", {"length_km": 4.5})
        print(result.structured_content)


if __name__ == "__main__":
    asyncio.run(main())
