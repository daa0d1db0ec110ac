"""What is published for each message that is read: its translation, or its rejection. It knows no broker."""

import json
import logging
import os
import time
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NoReturn

from semantic import limits
from semantic._util.json_codec import read_json, write_json
from semantic.bridges.credentials import Secrets, forwarded_names, is_credential
from semantic.errors import Code, SemanticError
from semantic.model import Json, Problem, Verdict
from semantic.rules.value_kinds import EnvironmentRule
from semantic.translator import Pair

from .topics import Topics

log = logging.getLogger(__name__)

_SHORT_DETAIL = 200
# JSON may write one byte of a body as six.
_ESCAPED_SIZE = 6


@dataclass(slots=True)
class Output:
    topic: str
    body: bytes
    is_rejection: bool = False


class Router:
    """`concept` is that of every body. Without it, a pair with several has each body name its own, by `type`."""

    def __init__(
        self,
        pair: Pair,
        topics: Topics,
        concept: str | None = None,
        *,
        forward_headers: Iterable[str] = (),
        secrets: Iterable[str] = (),
    ) -> None:
        self.topics, self._pair = topics, pair
        self.concept = pair.operation(concept) if concept is not None or len(pair.operations) <= 1 else None
        self.secrets = Secrets([*secrets, *_environment_values(pair)])
        self.counts: Counter[str] = Counter()
        self._forwarded = forwarded_names(forward_headers)
        self._withheld: set[str] = set()
        self._barred: dict[str, tuple[float, str]] = {}

    @property
    def warnings(self) -> list[str]:
        concepts = [self.concept] if self.concept else self._pair.operations
        if any(self._pair.translator.calls.target_of(each.iri) for each in concepts):
            return []
        return ["no confirmed mapping or rule leads to the receiver's concepts, so every message will be rejected"]

    def route(self, topic: str, body: bytes, room: int, header_bytes: int = 0) -> Output:
        """`room` is how many bytes the broker takes. A rejection may use them all, and then goes without headers."""
        try:
            target, verdict = self._target_of(topic), self._check(_read_body(body))
            if verdict.problems:
                return self._rejection(topic, body, verdict, room)
            translation = write_json(verdict.content).encode()
        except SemanticError as error:
            return self.reject(topic, body, error.code, error.detail, room)
        except Exception:
            # The broker would deliver it again for ever, and no message behind it.
            log.exception(Code.INTERNAL_ERROR)
            return self.reject(topic, body, Code.INTERNAL_ERROR, "the bridge failed on this message; see its log", room)
        if (excess := len(translation) + len(target.encode()) + header_bytes - room) > 0:
            detail = (
                f"its translation, with its headers, is {excess:,} bytes more than the broker or --max-bytes allows"
            )
            return self.reject(topic, body, Code.TOO_LARGE, detail, room)
        self.counts[verdict.status] += 1
        return Output(target, translation)

    def route_deletion(self, topic: str, room: int) -> Output:
        """An empty retained message deletes the one that is retained, so the target's must go too."""
        try:
            return Output(self._target_of(topic), b"")
        except SemanticError as error:
            return self.reject(topic, b"", error.code, error.detail, room)

    def reject(self, topic: str, body: bytes, code: str, detail: str, room: int) -> Output:
        return self._rejection(topic, body, Verdict.rejection(code, "", detail), room)

    def bar_target(self, target: str, detail: str) -> None:
        """Rejects its messages for a while without trying, since a broker may hang up on each one that it refuses."""
        now = time.monotonic()
        self._barred = {topic: bar for topic, bar in self._barred.items() if bar[0] > now}
        self._barred[target] = now + limits.BROKER_SECONDS, detail

    def passes_header(self, name: str) -> bool:
        """A sender's credentials go no further, unless the user has named them."""
        if not is_credential(name) or name.lower() in self._forwarded:
            return True
        if name not in self._withheld and len(self._withheld) < limits.METRIC_LABELS:
            self._withheld.add(name)
            log.warning("header withheld", extra={"header": name[:_SHORT_DETAIL], "fix": "--forward-header NAME"})
        return False

    def _target_of(self, topic: str) -> str:
        target = self.topics.target_of(topic)
        if (bar := self._barred.get(target)) and bar[0] > time.monotonic():
            raise SemanticError(Code.UPSTREAM_ERROR, bar[1])
        return target

    def _check(self, content: Json) -> Verdict:
        if self.concept:
            return self._pair.translate(content, self.concept.iri)
        if not isinstance(content, dict):
            return Verdict.rejection(Code.WRONG_TYPE, "", "expected an object that names its concept by type")
        return self._pair.translator.calls.check_content(content)

    def _rejection(self, topic: str, body: bytes, verdict: Verdict, room: int) -> Output:
        self.counts["rejected"] += 1
        log.info("rejected", extra={"problems": sorted({each.code for each in verdict.problems})})
        topic, shown = self.secrets.redact(topic), self.secrets.redact_bytes(body)
        room -= len(self.topics.rejected.encode())

        def written(body_members: dict[str, Json]) -> bytes:
            members = {"topic": topic, **body_members, "verdict": self.secrets.redact_json(verdict.to_dict())}
            return write_json(members).encode()

        if len(shown) < room and len(whole := written(_whole_body(shown))) <= room:
            return Output(self.topics.rejected, whole, is_rejection=True)
        cut: dict[str, Json] = {"body": "", "cut_from_bytes": len(body)}
        if len(written(cut)) > room // 2:
            first = verdict.problems[0]
            brief = Problem(first.code, first.path[:_SHORT_DETAIL], self.secrets.redact(first.detail)[:_SHORT_DETAIL])
            topic, verdict = topic[:_SHORT_DETAIL], Verdict("rejected", problems=[brief])
        kept = min(limits.CUT_BODY_BYTES, max(room - len(written(cut)), 0) // _ESCAPED_SIZE)
        cut["body"] = shown[:kept].decode(errors="replace")
        return Output(self.topics.rejected, written(cut), is_rejection=True)


def _read_body(body: bytes) -> Json:
    if len(body) > limits.MESSAGE_BYTES:
        detail = f"the body has {len(body):,} bytes, and a message may have {limits.MESSAGE_BYTES:,}"
        raise SemanticError(Code.TOO_LARGE, detail)
    content = read_json(body)
    if b"NaN" in body or b"Infinity" in body:
        json.loads(body, parse_constant=_refuse_constant)
    return content


def _refuse_constant(word: str) -> NoReturn:
    raise SemanticError(Code.MALFORMED_MESSAGE, f"bad JSON: {word} is not a JSON value")


def _whole_body(body: bytes) -> dict[str, Json]:
    """As the JSON that it is, else as text, else in base64."""
    try:
        return {"body": _read_body(body)}
    except SemanticError:
        pass
    try:
        return {"body": body.decode()}
    except UnicodeDecodeError:
        return {"body": b64encode(body).decode(), "body_encoding": "base64"}


def _environment_values(pair: Pair) -> list[str]:
    rules = (rule for entry in (pair.rules.entries if pair.rules else ()) for rule in entry.rules)
    return [os.environ.get(rule.env, "") for rule in rules if isinstance(rule, EnvironmentRule)]
