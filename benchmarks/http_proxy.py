"""The CPU time of a call through `semantic http` beside a plain forwarding proxy, and its memory through a long stream.

python benchmarks/http_proxy.py [CALLS [ITEMS]]

It reads /proc, so it needs Linux.
"""

import asyncio
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import httpx
import uvicorn

from semantic.bridges.upstream_http import upstream_client

PLAIN, OURS = "a plain proxy", "semantic http"
CONNECTIONS, ROUNDS = 8, 5
CONNECTION_HEADERS = (b"host", b"content-length", b"transfer-encoding", b"connection", b"date", b"server")


def record(**properties):
    return {"type": "object", "properties": properties}


def api(path: str, names: list[str], units: tuple[str, str], stream: str) -> dict:
    """One operation with a value in its path, one in its query, six in its body and three in its reply."""
    city, limit, rider, distance, seats, tags, identifier, wait = names
    text, whole = {"type": "string"}, {"type": "integer"}
    call = {rider: record(name=text, phone=text), seats: whole, tags: {"type": "array", "items": text}}
    call[distance] = {"type": "number", "x-unit": units[0]}
    reply = record(**{identifier: text, wait: {"type": "number", "x-unit": units[1]}, "state": {"enum": ["open"]}})
    operation = {
        "operationId": "book",
        "parameters": [
            {"name": city, "in": "path", "required": True, "schema": text},
            {"name": limit, "in": "query", "schema": whole},
        ],
        "requestBody": {"content": {"application/json": {"schema": record(**call)}}},
        "responses": {"200": {"content": {"application/json": {"schema": reply}, stream: {"schema": reply}}}},
    }
    return {"openapi": "3.1.0", "paths": {f"/{path}/{{{city}}}": {"post": operation}}}


def write_pair(folder: Path) -> None:
    ours = ["city", "limit", "rider", "length", "seats", "tags", "id", "wait"]
    theirs = ["zone", "count", "customer", "distance", "places", "labels", "ref", "eta"]
    moves = [{"from": f"/{a}", "to": f"/{b}"} for a, b in zip(ours, theirs, strict=True)]
    inner = [{"from": f"/rider/{each}", "to": f"/customer/{each}"} for each in ("name", "phone")]
    back = [{"from": each["to"], "to": each["from"]} for each in moves[6:]] + [{"from": "/state", "to": "/state"}]
    files = {
        "app.json": api("trips", ours, ("km", "min"), "text/event-stream"),
        "fleet.json": api("rides", theirs, ("m", "s"), "application/x-ndjson"),
        "pair.yaml": {"source": {"schema": "app.json"}, "target": {"schema": "fleet.json"}},
        "rules.yaml": [{"from": "book", "to": "book", "rules": [*moves[:2], *inner, *moves[3:6]]}],
        "reply-rules.yaml": [{"from": "book_result", "to": "book_result", "rules": back}],
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))


async def receiver(scope, receive, send) -> None:
    """Streams `count` items where that is over 1,000."""
    await receive()
    count = int(scope["query_string"].partition(b"=")[2])
    kind, items = (b"application/x-ndjson", count) if count > 1000 else (b"application/json", 1)
    lines = (b'{"ref":"r%d","eta":%d,"state":"open"}\n' % (count, 30 * (count + n)) for n in range(items))
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", kind)]})
    for number, line in enumerate(lines, 1):
        await send({"type": "http.response.body", "body": line, "more_body": number < items})


def plain_proxy(url: str):
    """The least proxy that uvicorn and httpx allow. It reads and checks nothing."""
    client = upstream_client(60)

    async def forward(scope, receive, send) -> None:
        body = (await receive())["body"]
        headers = [pair for pair in scope["headers"] if pair[0] not in CONNECTION_HEADERS]
        target = f"{url}{scope['path']}?{scope['query_string'].decode()}"
        answer = await client.request(scope["method"], target, headers=headers, content=body)
        headers = [pair for pair in answer.headers.raw if pair[0].lower() not in CONNECTION_HEADERS]
        headers.append((b"content-length", b"%d" % len(answer.content)))
        await send({"type": "http.response.start", "status": answer.status_code, "headers": headers})
        await send({"type": "http.response.body", "body": answer.content})

    return forward


def start(stack: ExitStack, *arguments: str) -> tuple[int, int]:
    """The process's id and port, once it listens."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = stack.enter_context(subprocess.Popen([sys.executable, *arguments, str(port)], stderr=subprocess.PIPE))
    stack.callback(process.terminate)
    if not any(b"serving" in line or b"running" in line for line in process.stderr):
        raise SystemExit(f"{arguments} did not start")
    return process.pid, port


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def resident_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def body_of(number: int) -> str:
    """No two calls are alike, so that nothing which the gate remembers helps it."""
    rider = {"name": f"Rider {number}", "phone": "555 0100"}
    return json.dumps({"rider": rider, "length": number / 1000, "seats": 2, "tags": ["quiet", "pet"]})


async def load(port: int, numbers: range) -> None:
    async def call_in_turn(own: range) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number in own:
            head = f"POST /trips/c{number}?limit={number % 1000} HTTP/1.1\r\nhost: 127.0.0.1\r\n"
            body = body_of(number)
            writer.write(f"{head}content-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode())
            answer = await reader.readuntil(b"}")
            assert answer.lstrip().startswith(b"HTTP/1.1 200"), answer
        writer.close()

    await asyncio.gather(*(call_in_turn(numbers[each::CONNECTIONS]) for each in range(CONNECTIONS)))


def measure_calls(proxies: dict[str, tuple[int, int]], calls: int) -> None:
    costs: dict[str, list[float]] = {name: [] for name in proxies}
    for turn in range(ROUNDS + 1):
        for name, (pid, port) in proxies.items():
            before = cpu_seconds(pid)
            asyncio.run(load(port, range(turn * calls, (turn + 1) * calls)))
            costs[name] += [(cpu_seconds(pid) - before) / calls] if turn else []  # The first turn warms up.
    for name, each in costs.items():
        rate = statistics.median(plain / own for plain, own in zip(costs[PLAIN], each, strict=True))
        print(f"{name:14} {statistics.median(each) * 1e6:5.0f} µs of CPU a call, {rate:.2f} of the plain proxy's rate")


def measure_stream(pid: int, port: int, items: int) -> None:
    url, seen, before = f"http://127.0.0.1:{port}/trips/c?limit={items}", 0, cpu_seconds(pid)
    with httpx.stream("POST", url, content=body_of(1), timeout=60, trust_env=False) as answer:
        for seen, _ in enumerate((line for line in answer.iter_lines() if line.startswith('data: {"id"')), 1):
            if seen % (items // 4) == 0 or seen == 1000:
                print(f"after {seen:9,} items: {resident_megabytes(pid):.1f} MB")
    assert seen == items, seen
    print(f"{(cpu_seconds(pid) - before) / items * 1e6:.0f} µs of CPU an item")


def main(calls: int = 2000, items: int = 1_000_000) -> None:
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        write_pair(Path(folder))
        url = f"http://127.0.0.1:{start(stack, __file__, 'receiver')[1]}"
        proxies = {
            PLAIN: start(stack, __file__, "plain", url),
            OURS: start(stack, "-m", "semantic", "http", url, "--pair", folder, "--port"),
        }
        measure_calls(proxies, calls)
        measure_stream(*proxies[OURS], items)


if __name__ == "__main__":
    if sys.argv[1:2] in (["receiver"], ["plain"]):
        app = receiver if sys.argv[1] == "receiver" else plain_proxy(sys.argv[2])
        uvicorn.run(app, port=int(sys.argv[-1]), lifespan="off", access_log=False, proxy_headers=False)
    else:
        main(*map(int, sys.argv[1:]))
