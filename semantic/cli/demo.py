"""`demo`: the main job on the bundled vendors. Everything that it shows is computed as it runs."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import semantic

from .demo_tasks import play_contract_net
from .mapping_table import print_mappings, summary
from .options import AnyStore, Lexical, Model
from .output import paragraph, progress, say, status_word, warn, wrapped
from .validating import details_of
from .workspace import model_options

if TYPE_CHECKING:
    from semantic import Gate, Ontology
    from semantic.model import Json

_SCENES = (("documents", "inkwell", "papyra"), ("deliveries", "parcelhop", "velofleet"))

_NEXT_STEPS = """Now with your own ontologies or schemas:
  semantic load ours.json theirs.ttl
  semantic align ours theirs
  semantic review ours theirs
  semantic validate messages.jsonl --from ours --to theirs"""


def demo(model: Model = None, lexical: Lexical = False, _store: AnyStore = None) -> None:
    """Align bundled vendors, confirm the likely mappings, then translate and reject messages."""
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
