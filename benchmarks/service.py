"""The service beside a trivial FastAPI route, and its latency as the store grows.

    python benchmarks/service.py [--stores URL URL] [--stored 1000000]

Both stores must be empty; by default they are SQLite files in a temporary folder. Load comes from this process, over
raw sockets, so that the client is not what is measured.
"""

import argparse
import asyncio
import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any

import httpx
import uvloop
from fastapi import FastAPI
from pydantic import BaseModel
from sqlalchemy import insert

import semantic
from semantic.service.stored_values import timestamp
from semantic.store import Store, tables

SENDERS = 32

trivial = FastAPI()


class Body(BaseModel):
    performative: str
    sender: str
    receiver: str
    content: dict[str, Any]


@trivial.post("/")
async def acknowledge(body: Body) -> dict[str, str]:
    return {"status": "ok"}


def message(number: int) -> dict[str, Any]:
    content = {"type": "ocr", "scan_url": "https://example.org/a.png", "paper_width": 4 + number % 50 / 10}
    return {"performative": "request", "sender": "a", "receiver": "b", "content": content | {"timeout": "2 min"}}


def in_protocol(number: int) -> dict[str, Any]:
    return message(number) | {"conversation_id": f"c{number}", "protocol": "fipa-request"}


numbers = count()


def request(path: str, make: Callable[[int], dict[str, Any]] = message, keyed: bool = False) -> Callable[[], bytes]:
    def build() -> bytes:
        number = next(numbers)
        body = json.dumps(make(number))
        key = f"Idempotency-Key: {number}\r\n" if keyed else ""
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n{key}"
        return f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()

    return build


async def send_until(port: int, build: Callable[[], bytes], deadline: float) -> int:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    answered = 0
    while time.perf_counter() < deadline:
        writer.write(build())
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(head.partition(b"content-length: ")[2].partition(b"\r")[0]))
        assert head.startswith(b"HTTP/1.1 20") and b"rejected" not in body, (head, body)
        answered += 1
    writer.close()
    return answered


async def rate(port: int, build: Callable[[], bytes], seconds: float) -> float:
    started = time.perf_counter()
    answered = await asyncio.gather(*(send_until(port, build, started + seconds) for _ in range(SENDERS)))
    return sum(answered) / (time.perf_counter() - started)


@contextmanager
def running(*command: str) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with subprocess.Popen([sys.executable, *command, "--port", str(port)], stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                try:
                    httpx.get(f"http://127.0.0.1:{port}/openapi.json", trust_env=False, timeout=60)
                    break
                except httpx.ConnectError:
                    time.sleep(0.2)
            yield port
        finally:
            process.terminate()


def serving(store: str) -> AbstractContextManager[int]:
    with semantic.Hub(store) as hub:
        for name, agent in (("inkwell", "a"), ("papyra", "b")):
            hub.ontologies.put((files("semantic._ontologies") / f"{name}.ttl").read_bytes(), name=name)
            hub.agents.put(agent, name)
        hub.agents.put("probe", "papyra")
        hub.alignments.accept_likely(hub.alignments.align("inkwell", "papyra").id, by="benchmark")
    unlimited = ("--inbox-limit", "100000000", "--rate-limit", "1000000")
    return running("-m", "semantic", "serve", "--store", store, *unlimited)


def throughput(port: int, rounds: int, seconds: float) -> None:
    baseline = ("-m", "uvicorn", "--app-dir", str(Path(__file__).parent), "--no-access-log", "service:trivial")
    rows = {
        "validate": request("/v1/messages/validate"),
        "validate, in a protocol": request("/v1/messages/validate", in_protocol),
        "dispatch": request("/v1/messages"),
        "dispatch, with a key, in a protocol": request("/v1/messages", in_protocol, keyed=True),
    }
    print(f"{SENDERS} senders; each figure is the median of {rounds} rounds, each run next to the trivial route")
    with running(*baseline) as trivial_port:
        for name, build in rows.items():
            uvloop.run(rate(port, build, 0.3))
            pairs = [
                (uvloop.run(rate(port, build, seconds)), uvloop.run(rate(trivial_port, request("/"), seconds)))
                for _ in range(rounds)
            ]
            ours, theirs = (statistics.median(side) for side in zip(*pairs, strict=True))
            ratio = statistics.median(a / b for a, b in pairs)
            print(f"{name:38}{ours:8,.0f}/s   trivial {theirs:8,.0f}/s   ratio {ratio:.2f}")


def one_life(client: httpx.Client) -> Iterator[tuple[str, float]]:
    """The milliseconds of each step in the life of one message."""
    number = next(numbers)
    sent, key = in_protocol(number) | {"receiver": "probe"}, {"Idempotency-Key": str(number)}
    dispatched = client.post("/messages", json=sent, headers=key)
    answers = {
        "dispatch": dispatched,
        "read the inbox": client.get("/agents/probe/inbox"),
        "read the conversation": client.get(f"/conversations/c{number}"),
        "acknowledge": client.delete(f"/agents/probe/inbox/{dispatched.json()['id']}"),
    }
    return ((step, 1000 * answer.raise_for_status().elapsed.total_seconds()) for step, answer in answers.items())


def latency(ports: tuple[int, int], stored: int) -> None:
    clients = [httpx.Client(base_url=f"http://127.0.0.1:{port}/v1", trust_env=False) for port in ports]
    # Turn about, so that whatever else the machine does falls on both alike.
    lives = [[dict(one_life(client)) for client in clients] for _ in range(300)]
    print(f"\nMedian latency, with an empty store and with {stored:,} messages")
    for step in lives[0][0]:
        empty, full = (statistics.median(life[step] for life in side) for side in zip(*lives, strict=True))
        print(f"{step:38}{empty:6.2f} ms {full:6.2f} ms   ratio {full / empty:.2f}")


def fill(location: str, total: int) -> None:
    """Rows as dispatch leaves them, written directly to save minutes: the probe's are acknowledged, b's still wait."""
    store, text, now = Store(location), json.dumps(in_protocol(0)), timestamp()
    for _ in range(total // 10_000):
        with store.write() as transaction:
            serials = [transaction.next_serial() for _ in range(10_000)]
            delivery = {"envelope": text, "bytes": len(text), "tokens": 7}
            states = ({"receiver": "probe", "acknowledged_at": now}, {"receiver": "b", "acknowledged_at": None})
            rows = {
                tables.messages: [{"id": n, "sender": "a", "conversation": f"s{n}", "envelope": text} for n in serials],
                tables.conversations: [
                    {"id": f"s{n}", "state": {}, "finished": True, "last_message": n} for n in serials
                ],
                tables.answers: [{"sender": "a", "key": f"s{n}", "digest": "", "answer": text} for n in serials],
            }
            for table, values in rows.items():
                transaction.execute(insert(table), [row | {"at": now} for row in values])
            transaction.execute(
                insert(tables.deliveries), [{"message": n, **delivery, **states[n % 2]} for n in serials]
            )
    store.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--stores", nargs=2, metavar="URL")
    parser.add_argument("--stored", type=int, default=1_000_000, help="messages for the latency rows; 0 skips them")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        empty, full = options.stores or (f"{folder}/empty.db", f"{folder}/full.db")
        with serving(empty) as empty_port, serving(full) as full_port:
            throughput(full_port, options.rounds, options.seconds)
            if options.stored:
                fill(full, options.stored)
                latency((empty_port, full_port), options.stored)


if __name__ == "__main__":
    main()
