"""The demo's contract net, in a store that lasts only as long as the scene."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import semantic

from .output import paragraph, say, table

if TYPE_CHECKING:
    from semantic import Hub

# Each agent is named after the ontology that it speaks.
_MANAGER = "castdeck"
_TASK = {"type": "transcribe", "audio_length": 45}
_BIDS = {
    "earmark": {"type": "Quotation", "turnaroundTime": 2},
    "voxbatch": {"type": "job-quote", "turnaround-time": 90000},
}
_OTHERS = (*_BIDS, "velofleet")


def play_contract_net(options: dict[str, Any]) -> None:
    from importlib.resources import files
    from tempfile import TemporaryDirectory

    say(f"== Contract net: {_MANAGER} looks for the quickest worker ==\n")
    with TemporaryDirectory() as folder, semantic.Hub(Path(folder, "demo.db")) as hub:
        for name in (_MANAGER, *_OTHERS):
            hub.ontologies.put((files("semantic._ontologies") / f"{name}.ttl").read_bytes(), name=name)
            hub.agents.put(name, name)
        for name in _OTHERS:
            hub.alignments.accept_likely(hub.alignments.align(_MANAGER, name, **options).id, by="demo")
        _tender(hub)
    say()


def _tender(hub: Hub) -> None:
    _line(_MANAGER, f"calls for {json.dumps(_TASK)}")
    task = hub.tasks.announce(_MANAGER, _TASK, bid="quote", by="turnaround", seconds=60)
    for worker in task["workers"]:
        [call] = hub.inboxes.read(worker)
        _line(worker, f"reads {json.dumps(call['content'])}")
        reply = {"sender": worker, "receiver": _MANAGER, "conversation_id": task["id"]}
        if "id" in hub.messages.dispatch({"performative": "propose", "content": _BIDS.get(worker), **reply}):
            _line("", f"bids {json.dumps(_BIDS.get(worker))}")
        else:
            hub.messages.dispatch({"performative": "refuse", **reply})
            _line("", "refuses, since the manager can't understand its bid")
    for vendor in task["passed_over"]:
        _line(vendor, "is not called, since no accepted mapping leads there")
    task = hub.tasks.award(task["id"])
    say()
    rows = ((bid["worker"], f"{bid['amount']} s", task["workers"][bid["worker"]]) for bid in task["bids"])
    table(("WORKER", "BID", "OUTCOME"), rows)


def _line(agent: str, does: str) -> None:
    paragraph(f"{agent:<11}{does}", hang=11)
