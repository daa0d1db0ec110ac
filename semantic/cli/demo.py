"""`demo`: the main job on the bundled vendors. Everything that it shows is computed as it runs."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import semantic

from .gate_commands import details_of
from .mapping_table import print_mappings, summary
from .options import AnyStore, Lexical, Model, model_options
from .output import paragraph, progress, say, status_word, table, warn, wrapped

if TYPE_CHECKING:
    from semantic import Gate, Hub, Ontology
    from semantic.model import Json

_SCENES = (("documents", "inkwell", "papyra"), ("deliveries", "parcelhop", "velofleet"))

_NEXT_STEPS = """Now with your own ontologies or schemas:
  semantic load ours.json theirs.ttl
  semantic align ours theirs
  semantic review ours theirs
  semantic validate messages.jsonl --from ours --to theirs"""
# Each agent is named after the ontology that it speaks.
_MANAGER = "castdeck"
_TASK = {"type": "transcribe", "audio_length": 45}
_BIDS = {
    "earmark": {"type": "Quotation", "turnaroundTime": 2},
    "voxbatch": {"type": "job-quote", "turnaround-time": 90000},
}
_OTHERS = (*_BIDS, "velofleet")


def demo(model: Model = None, lexical: Lexical = False, _store: AnyStore = None) -> None:
    """Align the bundled vendors and check sample messages."""
    options = model_options(model, lexical)
    for scene in _SCENES:
        _play(*scene, options)
    play_contract_net(options)
    say(_NEXT_STEPS)


def _play(domain: str, sender: str, receiver: str, options: dict[str, Any]) -> None:
    from importlib.resources import files

    source, target = _vendor(sender), _vendor(receiver)
    with progress() as report:
        alignment = semantic.align(source, target, progress=report, **options)
    say(f"== {domain.title()}: {sender} sends to {receiver} ==\n")
    print_mappings(alignment, source, target, evidence=False)
    say(summary(alignment))
    say(f"Confirming the {len(alignment.likely_guesses())} likely ones, as `semantic review --likely` does.")
    alignment = alignment.accept_likely(by="demo")
    warn(alignment.warnings)
    gate = semantic.Gate(source, target, alignment)
    for line in (files("semantic._data") / f"demo-{domain}.jsonl").read_text(encoding="utf-8").splitlines():
        _send(gate, json.loads(line))
    say()


def _vendor(name: str) -> Ontology:
    from importlib.resources import files

    return semantic.load((files("semantic._ontologies") / f"{name}.ttl").read_bytes(), name=name)


def _send(gate: Gate, message: Json) -> None:
    verdict = gate.check(message)
    say()
    _print_content(message["performative"], message["content"])
    print(status_word(verdict.status))
    for detail in details_of(verdict):
        paragraph(detail, 2, 2)
    if verdict.status == "translated":
        _print_content("arrives as", verdict.content)


def _print_content(lead: str, content: Json) -> None:
    # A line breaks between members, never between a key and its value.
    text = json.dumps(content, ensure_ascii=False, separators=(", ", ":\N{NO-BREAK SPACE}"))
    for line in wrapped(f"{lead:<11}{text}", hang=12):
        say(line.replace("\N{NO-BREAK SPACE}", " "))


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
