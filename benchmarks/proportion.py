"""Time and memory at ten times the usual size, as ratios to the usual size. In proportion, each ratio is about 10.

python benchmarks/proportion.py
"""

import gc
import json
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from typing import Any, TypeAlias

import semantic
from semantic import limits

Work: TypeAlias = Callable[[], object]
ROUNDS = 3


def schema(items: dict[str, Any]) -> dict[str, Any]:
    return {"title": "record", "type": "object", "properties": {"values": {"type": "array", "items": items}}}


def first_check(items: dict[str, Any], values: list[Any]) -> Work:
    """Through a new gate, so that compiling counts too."""
    ontology = semantic.load(schema(items), name="own")

    def check() -> None:
        verdict = semantic.Gate(ontology, ontology, semantic.Alignment()).check_fields("record", {"values": values})
        assert verdict.status == "accepted", verdict.problems
        json.dumps(verdict.to_dict())

    return check


def union(_hub: semantic.Hub, size: int) -> Work:
    kinds = ({"kind": {"const": f"v{number}"}, "size": {"type": "number"}} for number in range(size))
    options = [{"type": "object", "required": ["kind"], "properties": each} for each in kinds]
    return first_check({"oneOf": options}, [{"kind": f"v{number}", "size": 1} for number in range(size)])


def patterns(_hub: semantic.Hub, size: int) -> Work:
    return first_check({"type": "string", "pattern": "^[a-z]+[0-9]+$"}, [f"ab{number}" for number in range(size)])


def long_numbers(_hub: semantic.Hub, size: int) -> Work:
    return first_check({"type": "number"}, [1e300] * size)


def message(receiver: str | list[str]) -> dict[str, Any]:
    content = {"type": "record", "values": ["x" * 1000]}
    return {"performative": "inform", "sender": "a", "receiver": receiver, "content": content}


def batch(hub: semantic.Hub, size: int) -> Work:
    receivers = [hub.agents.put(f"r{number}", "own").name for number in range(20)]
    return lambda: hub.messages.dispatch_batch([message(receivers)] * size)


def inbox(hub: semantic.Hub, size: int) -> Work:
    hub.messages.dispatch_batch([message("a")] * size)
    return lambda: hub.inboxes.read("a")


def board(hub: semantic.Hub, size: int) -> Work:
    for number in range(size):
        hub.boards.write("board", str(number), message("a")["content"], agent="a")
    return lambda: hub.boards.changes("board", agent="a")


CASES = {
    "Options of a union, each used once": (union, 100),
    "Values with a pattern": (patterns, 5000),
    "Numbers of 300 digits": (long_numbers, 2000),
    "Messages of a batch, each to 20 receivers": (batch, 50),
    "Messages on a page of an inbox": (inbox, 100),
    "Marks on a page of a board": (board, 100),
}


def measure(prepare: Callable[[semantic.Hub, int], Work], size: int) -> tuple[float, int]:
    """The least processor time, and the peak of what Python allocates."""
    with tempfile.TemporaryDirectory() as folder, semantic.Hub(f"{folder}/store.db") as hub:
        hub.ontologies.put(json.dumps(schema({"type": "string"})).encode(), name="own")
        hub.agents.put("a", "own")
        work, seconds = prepare(hub, size), []
        for _ in range(ROUNDS):
            gc.collect()
            started = time.process_time()
            work()
            seconds.append(time.process_time() - started)
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return min(seconds), peak


def main() -> None:
    limits.CHECK_SECONDS = 600  # Tracing allocations slows a check many times over.
    for name, (prepare, size) in CASES.items():
        (seconds, peak), (more_seconds, higher_peak) = measure(prepare, size), measure(prepare, 10 * size)
        ratios = f"time {more_seconds / seconds:5.1f}   memory {higher_peak / peak:5.1f}"
        print(f"{name:44}{size:6,} to {10 * size:6,}   {ratios}")


if __name__ == "__main__":
    main()
