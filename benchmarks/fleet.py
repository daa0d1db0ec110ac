"""What a shared ontology costs: adding one more vendor to a fleet, and a composed pair's gate beside a direct one.

python benchmarks/fleet.py
"""

import json
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import semantic

SIZES = (10, 100, 300)
SAMPLES = 9
UNITS = ("lb", "g", "oz", "t", "kg")
FIELDS = ("mass", "tare", "origin", "destination", "note")


def store_vendor(hub: semantic.Hub, name: str, unit: str) -> None:
    types = ({"type": "number", "x-unit": unit},) * 2 + ({"type": "string"},) * 3
    properties = {f"{name}_{field}": each for field, each in zip(FIELDS, types, strict=True)}
    schema = {"title": f"{name}_job", "type": "object", "properties": properties, "additionalProperties": False}
    hub.ontologies.put(semantic.Document(f"{name}.json", json.dumps(schema).encode()))
    hub.agents.put(name, name)


def align(hub: semantic.Hub, source: str, target: str) -> None:
    def iris(name: str) -> list[str]:
        [concept] = hub.ontologies.get(name).concepts.values()
        return [concept.iri, *(field.iri for field in concept.fields)]

    rows = tuple(map(semantic.Mapping, iris(source), iris(target)))
    hub.alignments.put(source, target, semantic.Alignment(rows), by="benchmark")


def message(sender: str, receiver: str) -> dict[str, Any]:
    fields = zip(FIELDS, (1250, 80.5, "Oslo", "Turin", "keep dry"), strict=True)
    content = {"type": f"{sender}_job", **{f"{sender}_{field}": value for field, value in fields}}
    return {"performative": "request", "sender": sender, "receiver": receiver, "content": content}


def add_vendor(hub: semantic.Hub, number: int) -> None:
    """Up to its first exchange with the first vendor, in both directions."""
    name = f"v{number}"
    store_vendor(hub, name, UNITS[number % len(UNITS)])
    align(hub, name, "domain")
    for ends in ((name, "v0"), ("v0", name)):
        assert hub.messages.validate(message(*ends))["status"] != "rejected"


def seconds(work: Callable[[], object], times: int = 1) -> float:
    start = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - start) / times


def fleet_of(size: int, folder: str, stack: ExitStack) -> semantic.Hub:
    hub = stack.enter_context(semantic.Hub(Path(folder) / f"{size}.db"))
    store_vendor(hub, "domain", "kg")
    for number in range(size):
        store_vendor(hub, f"v{number}", UNITS[number % len(UNITS)])
        align(hub, f"v{number}", "domain")
    return hub


def report_growth(hubs: dict[int, semantic.Hub]) -> None:
    """The fleets take turns, so that a busy machine slows all alike."""
    times: dict[int, list[float]] = {size: [] for size in hubs}
    for sample in range(SAMPLES):
        for size, hub in hubs.items():
            times[size].append(seconds(partial(add_vendor, hub, size + sample)))
    first = statistics.median(times[SIZES[0]])
    for size, taken in times.items():
        median = statistics.median(taken)
        print(f"adding a vendor to {size:3}: {median * 1e3:5.1f} ms, {median / first:.2f} times the first")


def report_gates(hub: semantic.Hub) -> None:
    rules = "- {from: v0_job, to: %s_job, rules: [{from: /v0_note, to: /%s_note, case: upper}]}"

    def with_rules(target: str) -> None:
        hub.rules.put(
            "v0", target, semantic.load_rules(semantic.Document("r.yaml", (rules % (target, target)).encode()))
        )

    composed = hub.gate("v0", "v1")
    with_rules("domain")
    relayed = hub.gate("v0", "v1")
    hub.rules.put("v0", "domain", semantic.Rules())
    ours, theirs = hub.ontologies.get("v0"), hub.ontologies.get("v1")
    align(hub, "v0", "v1")
    with_rules("v1")
    alignment = hub.alignments.current("v0", "v1") or semantic.Alignment()
    direct, ruled = (semantic.Gate(ours, theirs, alignment, each) for each in (None, hub.rules.get("v0", "v1")))
    sent = message("v0", "v1")
    for title, gates in (("mappings alone", (composed, direct)), ("with a rule", (relayed, ruled))):
        assert gates[0].check(sent).content == gates[1].check(sent).content is not None
        rounds = [[seconds(partial(gate.check, sent), 2000) for gate in gates] for _ in range(SAMPLES)]
        through, own = map(min, zip(*rounds, strict=True))
        print(f"{title}: composed {through * 1e6:.1f} µs, direct {own * 1e6:.1f} µs, {through / own:.2f} times")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        hubs = {size: fleet_of(size, folder, stack) for size in SIZES}
        report_growth(hubs)
        report_gates(hubs[SIZES[0]])


if __name__ == "__main__":
    main()
