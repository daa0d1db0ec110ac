"""`examples.jsonl`: messages, each with what should arrive or with the word that it is rejected."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from semantic._util.document import Document
from semantic._util.json_codec import parse_json, read_json, write_json
from semantic._util.parse_errors import ParseError
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Json
from semantic.model.content import identity_of
from semantic.model.wording import show

_FORM = 'write {"source": …, "target": …}, or {"source": …, "rejected": true}'
_OPTIONAL = {"name": str, "concept": str, "reply": bool, "status": int, "stream": bool, "rejected": bool}
_EXPECTED = {str: "text", bool: "true or false", int: "a whole number"}
_KEYS = (*_OPTIONAL, "request", "source", "target")


@dataclass(frozen=True, slots=True)
class Example:
    source: Json
    """What is sent: a call, or with `reply` the other vendor's answer."""
    target: Json = None
    rejected: bool = False
    concept: str | None = None
    """The sender's operation, for its reply too."""
    reply: bool = False
    request: Json = None
    """The call that a reply answers, as the sender wrote it."""
    name: str | None = None
    status: int | None = None
    """A reply's HTTP status, where its schema depends on that."""
    stream: bool = False
    """Whether a reply is one item of a stream."""
    line: int | None = field(default=None, compare=False)
    is_open: bool = False
    """Whether it has no outcome yet, and so is only a message to ask about."""

    def to_dict(self) -> dict[str, Json]:
        marks: dict[str, Json] = {"name": self.name, "concept": self.concept, "reply": self.reply or None}
        marks |= {"status": self.status, "stream": self.stream or None, "request": self.request}
        outcome = {} if self.is_open else {"rejected": True} if self.rejected else {"target": self.target}
        return {key: mark for key, mark in marks.items() if mark is not None} | {"source": self.source} | outcome


def read_examples(document: Document, *, allow_open: bool = False) -> tuple[Example, ...]:
    """Blank lines are skipped."""
    examples = []
    # Not `splitlines`, which also splits at characters that JSON allows inside a text.
    for line, text in enumerate(document.text().split("\n"), 1):
        if text := text.strip(" \t\r\ufeff"):
            try:
                examples.append(_example(parse_json(text), document.name, line, allow_open))
            except ParseError as error:
                detail = f"{error.args[0]}; each example is one line of JSON"
                raise SemanticError(Code.BAD_SYNTAX, detail, document.name, line) from None
    return tuple(examples)


def examples_of(lines: Iterable[Json]) -> tuple[Example, ...]:
    """From lines that are parsed already."""
    examples = []
    for line, each in enumerate(lines, 1):
        try:
            examples.append(_example(read_json(write_json(each)), None, line, False))
        except SemanticError as error:
            raise SemanticError(Code.BAD_PAIR, f"example {line}: {error.detail}", line=line) from None
    return tuple(examples)


def with_examples(
    held: Sequence[Example], held_in: str | None, added: Iterable[Example], added_from: str | None
) -> tuple[Example, ...]:
    """Without repeats, and numbered as they will be saved. Raises where one message gets two outcomes."""
    first: dict[object, tuple[Example, str | None]] = {}
    kept: list[Example] = []
    for example, file in (*((each, held_in) for each in held), *((each, added_from) for each in added)):
        sent = identity_of(replace(example, name=None, is_open=True).to_dict())
        earlier, earlier_file = first.setdefault(sent, (example, file))
        if (earlier.rejected, identity_of(earlier.target)) != (example.rejected, identity_of(example.target)):
            other = f"line {earlier.line}" + (f" of {earlier_file}" if earlier_file != file else "")
            detail = f"line {example.line} and {other} give one message different outcomes; keep the right one"
            raise SemanticError(Code.BAD_PAIR, detail, file, example.line)
        kept += [example] if earlier is example or len(kept) < len(held) else []
    is_unchanged = len(kept) == len(held)
    return tuple(kept if is_unchanged else (replace(each, line=line) for line, each in enumerate(kept, 1)))


def dump_examples(examples: Iterable[Example]) -> str:
    return "".join(write_json(each.to_dict()) + "\n" for each in examples)


def _example(keys: Json, file: str | None, line: int, allow_open: bool) -> Example:
    is_open = allow_open and isinstance(keys, dict) and keys.keys().isdisjoint(("target", "rejected"))
    if fault := _fault_in(keys | {"target": None} if is_open else keys):
        raise SemanticError(Code.BAD_PAIR, fault, file, line)
    return Example(**keys, line=line, is_open=is_open)


def _fault_in(keys: Json) -> str | None:
    if not isinstance(keys, dict):
        return f"this is {show(keys)}, and no example; {_FORM}"
    for key, value in keys.items():
        if key not in _KEYS:
            return f"an example has no key {show(key)}{did_you_mean(str(key), _KEYS) or f'; {_FORM}'}"
        if not isinstance(value, _OPTIONAL.get(key, object)):
            return f'"{key}" is {_EXPECTED[_OPTIONAL[key]]}, not {show(value)}'
    if "source" not in keys or ("target" in keys) == keys.get("rejected", False):
        return f"an example has a source and one outcome; {_FORM}"
    if "request" in keys and not keys.get("reply"):
        return '"request" is the call that a reply answers; add "reply": true'
    if ("status" in keys or "stream" in keys) and not keys.get("reply"):
        return '"status" and "stream" describe a reply; add "reply": true'
    return None
