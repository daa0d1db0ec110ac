"""What a message costs a service: α and β of T = α + β·b, what batching saves, and messages beside a blackboard.

    python benchmarks/message_cost.py [--url URL] [--agents 40]

Without --url it starts a service of its own. With one, it needs the admin's token in SEMANTIC_TOKEN if the service has
one. It adds two ontologies and some agents, named cost-benchmark-*, and removes them again; the acknowledged messages
(about 30 MB) stay until retention takes them.
"""

import argparse
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any
from uuid import uuid4

import httpx
import numpy as np

FITTED_SIZES = (0, 1000, 16_000, 64_000, 256_000)
HELD_OUT_SIZES = (4000, 128_000)
REPEATS = 25
BATCH = 100

# The two vendors share their terms' IRIs, so they need no alignment, and still differ in names and units.
ONTOLOGY = """
@prefix : <https://example.org/cost-benchmark#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix schema: <https://schema.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:report a owl:Class .
:note a owl:DatatypeProperty ; rdfs:domain :report ; rdfs:range xsd:string .
:way a owl:DatatypeProperty ; rdfs:domain :report ; rdfs:range xsd:decimal ; skos:notation "{}" ; schema:unitText "{}" .
"""
VENDORS = (("distance", "km"), ("range", "m"))


class Fleet:
    """Agents of alternating vendors on one service. `traffic` counts the requests, and the bytes of bodies."""

    def __init__(self, client: httpx.Client, size: int) -> None:
        self.client = client
        self.name = f"cost-benchmark-{uuid4().hex[:6]}"
        self.agents = [f"{self.name}-{number}" for number in range(size)]
        self.traffic: Counter[str] = Counter()

    def call(self, method: str, path: str, body: Any = None) -> Any:
        data = body if isinstance(body, bytes | None) else encoded(body)
        response = self.client.request(method, f"/v1/{path}", content=data)
        if response.is_error:
            sys.exit(f"{method} /v1/{path} gave {response.status_code}: {response.text[:300]}")
        self.traffic.update(requests=1, up=len(data or b""), down=len(response.content))
        return response.json() if response.content else None

    def __enter__(self) -> "Fleet":
        for field, unit in VENDORS:
            self.call("PUT", f"ontologies/{self.name}-{unit}", ONTOLOGY.format(field, unit).encode())
        for number, agent in enumerate(self.agents):
            self.call("PUT", f"agents/{agent}", {"ontology": f"{self.name}-{VENDORS[number % 2][1]}"})
        return self

    def __exit__(self, *_error: object) -> None:
        for agent in self.agents:
            while self.drain(agent):
                pass
            self.call("DELETE", f"boards/{self.name}/marks/{agent}?agent={agent}")
            self.call("DELETE", f"agents/{agent}")
        for _field, unit in VENDORS:
            self.call("DELETE", f"ontologies/{self.name}-{unit}")

    def report(self, number: int, note: str = "") -> dict[str, Any]:
        return {"type": "report", VENDORS[number % 2][0]: number + 0.5, "note": note}

    def message(self, sender: int, receiver: int, note: str = "") -> dict[str, Any]:
        agents = {"sender": self.agents[sender], "receiver": self.agents[receiver]}
        return {"performative": "inform", **agents, "content": self.report(sender, note)}

    def drain(self, agent: str) -> list[Any]:
        """One page of an inbox, acknowledged."""
        if messages := self.call("GET", f"agents/{agent}/inbox")["messages"]:
            self.call("POST", f"agents/{agent}/inbox/acknowledge", {"ids": [each["id"] for each in messages]})
        return [each["content"] for each in messages]

    def seconds(self, path: str, body: bytes) -> float:
        started = time.perf_counter()
        self.call("POST", path, body)
        return time.perf_counter() - started


def encoded(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def median_times(fleet: Fleet, sizes: tuple[int, ...]) -> list[tuple[int, float]]:
    """The bytes and seconds of a dispatch of each size. Sizes take turns, so that a change of load falls on all."""
    bodies = [encoded(fleet.message(0, 1, random.randbytes(size // 2).hex())) for size in sizes]
    times: dict[bytes, list[float]] = {body: [] for body in bodies}
    for _ in range(REPEATS):
        for body in random.sample(bodies, len(bodies)):
            times[body].append(fleet.seconds("messages", body))
    return [(len(body), statistics.median(times[body])) for body in bodies]


def fit(fleet: Fleet) -> tuple[float, float]:
    points = median_times(fleet, FITTED_SIZES + HELD_OUT_SIZES)
    sizes, seconds = np.array(points[: len(FITTED_SIZES)]).T
    # By relative error, or the largest message alone would decide α.
    beta, alpha = np.polyfit(sizes, seconds, 1, w=1 / seconds)
    print(f"α = {alpha * 1e3:.2f} ms a message, β = {beta * 1e9:.1f} ns a byte; α/β = {alpha / beta:,.0f} bytes")
    for place, (size, measured) in enumerate(points):
        held_out = "  (not fitted to)" if place >= len(FITTED_SIZES) else ""
        print(f"  {size:>8,} bytes: {measured * 1e3:6.2f} ms, predicted {(alpha + beta * size) * 1e3:6.2f}{held_out}")
    return alpha, beta


def batching(fleet: Fleet, alpha: float, beta: float) -> None:
    message = fleet.message(0, 1)
    one, batch = encoded(message), encoded({"messages": [message] * BATCH})
    pairs = [(fleet.seconds("messages", one), fleet.seconds("messages/batch", batch)) for _ in range(REPEATS)]
    alone, together = map(statistics.median, zip(*pairs, strict=True))
    bound = BATCH * (alpha + beta * len(one)) / (alpha + beta * len(batch))
    print(
        f"A batch of {BATCH} small messages is {BATCH * alone / together:.1f} times as fast as sending them one by one."
    )
    print(f"  The model allows {bound:.0f} times; the rest is the gate's and the store's work on each message.")


def break_even(alpha: float, beta: float) -> None:
    print("All-to-all costs n(n−1)(α + βb), and a blackboard n(α + βb) + n(α + β(n−1)b). It wins once n > 3 + βb/α:")
    for size in (200, 100_000, 1_000_000):
        print(f"  from {math.floor(3 + max(beta, 0) * size / alpha) + 1} agents, at {size:,} bytes each")


def by_messages(fleet: Fleet) -> tuple[int, list[list[Any]]]:
    numbers = range(len(fleet.agents))
    ids = [fleet.call("POST", "messages", fleet.message(a, b))["id"] for a in numbers for b in numbers if a != b]
    return len(ids), [fleet.drain(agent) for agent in fleet.agents]


def by_blackboard(fleet: Fleet) -> tuple[int, list[list[Any]]]:
    for number, agent in enumerate(fleet.agents):
        fleet.call("PUT", f"boards/{fleet.name}/marks/{agent}?agent={agent}", fleet.report(number))
    boards = {agent: fleet.call("GET", f"boards/{fleet.name}/marks?agent={agent}")["marks"] for agent in fleet.agents}
    views = [[mark["content"] for mark in marks if mark["key"] != agent] for agent, marks in boards.items()]
    return fleet.traffic["requests"], views


def shared_view(fleet: Fleet) -> None:
    print(f"{len(fleet.agents)} agents of two vendors each learn what all the others know:")
    results = []
    for name, share in (("all-to-all", by_messages), ("blackboard", by_blackboard)):
        fleet.traffic.clear()
        started = time.perf_counter()
        messages, views = share(fleet)
        seconds, traffic = time.perf_counter() - started, fleet.traffic
        results.append((views, np.array([messages, traffic["up"] + traffic["down"], seconds])))
        print(
            f"  {name}: {messages:,} messages in {traffic['requests']:,} requests, "
            f"{traffic['up']:,} bytes up and {traffic['down']:,} down, {seconds:.2f} s"
        )
    (told, cost), (read, lower_cost) = results
    if told != read:
        sys.exit("the two ways gave the agents different views")
    print(
        "  The views are equal. All-to-all takes {:.1f} times the messages, {:.1f} the bytes, {:.1f} the time.".format(
            *cost / lower_cost
        )
    )


@contextmanager
def own_service() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", "from semantic.cli import main; main()", "serve", "--port", "0"]
        with subprocess.Popen([*command, "--store", f"{folder}/store.db"], stderr=subprocess.PIPE) as process:
            try:
                yield json.loads(next(line for line in process.stderr or () if line.startswith(b"{")))["url"]
            finally:
                process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--url", help="a running service")
    parser.add_argument("--agents", type=int, default=40, choices=range(2, 501), metavar="N", help="2 to 500")
    options = parser.parse_args()
    token = os.environ.get("SEMANTIC_TOKEN")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with (
        nullcontext(options.url) if options.url else own_service() as url,
        httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=bool(options.url)) as client,
    ):
        with Fleet(client, 2) as pair:
            alpha, beta = fit(pair)
            batching(pair, alpha, beta)
        break_even(alpha, beta)
        with Fleet(client, options.agents) as fleet:
            shared_view(fleet)


if __name__ == "__main__":
    try:
        main()
    except httpx.HTTPError as error:
        sys.exit(f"the service can't be reached: {error}")
