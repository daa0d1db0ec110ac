"""Checks content between sides whose formats have JSON forms of their own, as protobuf and Avro do."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from semantic.model import Change, Concept, Json, Ontology, Problem, Verdict
from semantic.model.content import identity_of
from semantic.model.transcoding import Decoded, Encoded


@dataclass(frozen=True, slots=True)
class JsonForms:
    source: Ontology
    sent: Concept
    target: Ontology
    delivered: Concept

    def check(self, check_plain: Callable[[dict[str, Json]], Verdict], fields: Json, content: Json) -> Verdict:
        """`content` is what was sent: the fields, perhaps with their concept's name."""
        decoded = Decoded(self.source, self.sent, fields)
        verdict = check_plain(decoded.content)
        if decoded.problems or verdict.problems:
            return Verdict("rejected", problems=_problems(decoded, verdict.problems))
        encoded = Encoded(self.target, self.delivered, verdict.content)
        if encoded.content == content and identity_of(encoded.content) == identity_of(content):
            return Verdict("accepted", encoded.content)
        return Verdict("translated", encoded.content, lambda: _changes(decoded, encoded, verdict.changes))


def _problems(decoded: Decoded, of_plain: list[Problem]) -> list[Problem]:
    paths = decoded.written_paths()
    by_path = {problem.path: problem for problem in decoded.problems}
    for problem in of_plain:
        path = _written(problem.path, paths)
        by_path.setdefault(path, replace(problem, path=path))
    return list(by_path.values())


def _changes(decoded: Decoded, encoded: Encoded, of_plain: list[Change]) -> list[Change]:
    sent, delivered = decoded.written_paths(), encoded.written_paths()
    changes = [
        replace(
            change,
            path=_written(change.path, sent),
            delivered_path=change.delivered_path and _written(change.delivered_path, delivered),
        )
        for change in of_plain
    ]
    return changes or [Change("", "written in the receiver's JSON form")]


def _written(plain: str, paths: dict[str, str]) -> str:
    known = plain
    while known and known not in paths:
        known = known.rpartition("/")[0]
    return paths.get(known, "") + plain[len(known) :]
