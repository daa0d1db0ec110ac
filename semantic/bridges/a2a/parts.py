"""The gate's verdict on each part of a message or artifact."""

from collections.abc import Iterable
from dataclasses import dataclass

from a2a.helpers import new_data_part
from a2a.types import Part

from semantic.errors import Code
from semantic.gate import Gate
from semantic.model import Concept, Json, Ontology, Problem, Verdict
from semantic.model.content import type_in

from .doubles import read_value, unsafe_numbers

EXTENSION = "urn:semantic-interop:a2a:ontology:v1"
JSON = "application/json"


@dataclass(frozen=True, slots=True)
class Direction:
    source: Ontology
    target: Ontology
    gate: Gate
    performative: str

    def judge(self, part: Part, expected: Concept | None = None) -> Verdict:
        """Data that names no concept is read as the `expected` one."""
        if part.HasField("data"):
            return self._judge_data(_named(read_value(part.data), expected))
        if _is_json(part):
            detail = "JSON in a text or file part would arrive untranslated; send it as a data part"
            return Verdict.rejection(Code.AMBIGUOUS_CONTENT, "", detail)
        return self.gate.check_content(part.text.strip() or None, self.performative)

    def _judge_data(self, content: Json) -> Verdict:
        verdict = self.gate.check_content(content, self.performative)
        problems = {each.path: each for each in verdict.problems}
        for path, number in unsafe_numbers(content, self.source, concept_of(content, self.source)):
            detail = f"{number:.0f} may have been rounded, as A2A carries integers exactly only below 2^53"
            problems[path] = Problem(str(Code.PRECISION_LOSS), path, detail)
        if not problems:
            delivered = verdict.content
            for path, number in unsafe_numbers(delivered, self.target, concept_of(delivered, self.target)):
                sent_at = next((each.path for each in verdict.changes if str(number)[:15] in each.detail), "")
                detail = f"it makes the receiver's {path} too large: A2A carries integers exactly only below 2^53"
                problems[sent_at] = Problem(str(Code.PRECISION_LOSS), sent_at, detail)
        return Verdict("rejected", problems=problems.values()) if problems else verdict


def concept_of(content: Json, ontology: Ontology) -> Concept | None:
    name = type_in(content)
    return only(ontology.named(name)) if isinstance(name, str) else None


def only(concepts: Iterable[Concept]) -> Concept | None:
    distinct = list({each.iri: each for each in concepts}.values())
    return distinct[0] if len(distinct) == 1 else None


def deliver(part: Part, verdict: Verdict) -> None:
    """Puts what passed into the part. Text and files stay as they are."""
    if part.HasField("data"):
        part.data.CopyFrom(new_data_part(verdict.content).data)


def verdict_part(verdict: Verdict, index: int) -> Part:
    """Tells of the rejected part at `index`."""
    part = new_data_part(verdict.to_dict(), JSON)
    part.metadata[EXTENSION] = {"status": verdict.status, "part": index}
    return part


def _named(content: Json, expected: Concept | None) -> Json:
    if expected and isinstance(content, dict) and not content.keys() & {"@type", expected.type_key}:
        return {expected.type_key: expected.name, **content}
    return content


def _is_json(part: Part) -> bool:
    media_type = part.media_type.partition(";")[0].strip().lower()
    return media_type == JSON or media_type.endswith("+json")
