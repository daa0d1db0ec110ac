"""What the gate would do with a sheet's messages, were the guesses on it confirmed."""

from collections.abc import Iterator
from dataclasses import dataclass

from semantic.gate import Compatibility, Gate
from semantic.model import Alignment, Json, Status, Verdict
from semantic.model.operation_rows import terms_used_by
from semantic.model.pointers import parse_pointer
from semantic.ontology.examples import example_content

from .sheets import Sheet, SheetLine

_TRIES = 4


@dataclass(frozen=True, slots=True)
class Preview:
    messages: list[tuple[Json, Verdict]]
    """Each content as it is sent, with its verdict."""
    compatibility: Compatibility | None
    """For any message of the concept. It is left out where the sheet is about the user's own."""


def preview_of(sheet: Sheet) -> Preview | None:
    if sheet.concept is None or sheet.counterpart is None:
        return None
    view, concept = sheet.view, sheet.concept
    used = {*terms_used_by(view.sender, [concept.iri], replies=False)}
    used.update(*view.sender.generations(concept.iri))
    supposed = (line.rows[0].decided(Status.ACCEPTED, "a preview") for line in sheet.lines if line.waits)
    settled = Alignment(tuple(row for row in view.rows_of(used) if row.status != Status.REVIEW))
    gate = Gate(view.sender, view.receiver, settled.merged(supposed), view.rules)
    if sheet.contents:
        return Preview([(content, gate.check_content(content)) for content in sheet.contents], None)
    content = example_content(view.sender, concept)
    if view.sender.named(concept.name) != [concept]:
        content[concept.type_key] = concept.iri
    return Preview([_passable(gate, content, sheet.lines)], gate.compat([concept.iri])[0])


def _passable(gate: Gate, content: Json, lines: tuple[SheetLine, ...]) -> tuple[Json, Verdict]:
    """The example without the optional fields that can't be delivered. The compatibility report names those."""
    optional = {tuple(own.name for own in line.chain) for line in lines if line.chain and not line.chain[-1].required}
    verdict = gate.check_content(content)
    for _ in range(_TRIES):
        for problem in verdict.problems:
            for holder, key, names in reversed(list(_steps(content, problem.path))):
                if names in optional:
                    del holder[key]
                    break
        verdict = gate.check_content(content)
    return content, verdict


def _steps(content: Json, pointer: str) -> Iterator[tuple[Json, str, tuple[str, ...]]]:
    """Each object on the way, the key that is followed, and all keys so far."""
    names: tuple[str, ...] = ()
    for key in parse_pointer(pointer):
        if isinstance(content, list) and key.isdigit() and int(key) < len(content):
            content = content[int(key)]
        elif isinstance(content, dict) and key in content:
            names += (key,)
            yield content, key, names
            content = content[key]
        else:
            return
