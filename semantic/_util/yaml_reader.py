"""Reads YAML 1.2 files, and JSON files, which are a subset of them.

libyaml parses, and we build the values from its events: PyYAML's own loader follows YAML 1.1, in which `no` is
false, `12:30` is 750 and a date is no longer text.
"""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml

from semantic import limits
from semantic.errors import Code, SemanticError

from .document import Document
from .json_codec import DuplicateKeyError, nests_deeper, unique_members

_ODD_BLANK = re.compile(r"(?: *+-?|[^:]*+:(?!\t))([\t\xa0\u2000-\u200b\u202f\u3000\ufeff])")


class Position(NamedTuple):
    line: int
    key: str | int | float | bool | None
    """The key with its YAML type: `200` is a number and `"200"` is text. The parsed value has both as text."""


def read_yaml(document: Document) -> Any:
    """The file's content as JSON values. Keys are always text, and an empty file is None."""
    text = document.text()
    try:
        return _read_json(text, document.name)
    except json.JSONDecodeError as error:
        if _JSON_START.match(text) and not document.name.lower().endswith((".yaml", ".yml")):
            raise SemanticError(Code.BAD_SYNTAX, _json_fault(error), document.name, error.lineno) from None
    return _YamlReader(text, document.name).read()


def read_positions(document: Document) -> dict[tuple[str, ...], Position]:
    """Where each value starts, in a file that `read_yaml` has read. What an alias repeats has no place of its own."""
    places: dict[tuple[str, ...], Position] = {}
    # YAML refuses a few escapes of JSON; the places before one are still of use.
    with suppress(SemanticError):
        _YamlReader(document.text(), document.name, places).read()
    return places


_JSON_START = re.compile(r'[\s\[]*\{\s*(?:"|//|/\*)')


def _read_json(text: str, file: str) -> Any:
    try:
        tree = json.loads(
            text,
            object_pairs_hook=unique_members,
            parse_int=lambda digits: _integer(digits, 10, file, None),
            parse_constant=lambda word: _refuse_constant(word, file),
        )
    except RecursionError:
        raise _too_deep(file, None) from None
    except DuplicateKeyError as error:
        raise _repeated_key(str(error), file, _line_of_repeat(text, file)) from None
    if nests_deeper(tree, limits.FILE_DEPTH):
        raise _too_deep(file, None)
    return tree


def _line_of_repeat(text: str, file: str) -> int | None:
    """The json module gives no line for it, but JSON is also YAML."""
    try:
        _YamlReader(text, file).read()
    except SemanticError as error:
        return error.line if error.code == Code.DUPLICATE_KEY else None
    return None


def _json_fault(error: json.JSONDecodeError) -> str:
    if not error.doc[error.pos :].strip():
        return "the JSON ends too early; was the file cut off?"
    if error.doc.startswith(("//", "/*"), error.pos):
        return "JSON allows no comments"
    if error.doc[error.pos] in "]}" and error.doc[: error.pos].rstrip().endswith(","):
        return f"JSON allows no comma before {error.doc[error.pos]}"
    return f"this is not valid JSON: {error.msg.lower().removesuffix(' at')} at column {error.colno}"


def _refuse_constant(word: str, file: str) -> None:
    raise SemanticError(Code.BAD_SYNTAX, f"JSON has no number {word}", file)


def _integer(digits: str, base: int, file: str, line: int | None) -> int:
    if len(digits) > limits.NUMBER_DIGITS:
        raise SemanticError(Code.TOO_LARGE, f"a number may have at most {limits.NUMBER_DIGITS} digits", file, line)
    return int(digits, base)


def _too_deep(file: str, line: int | None) -> SemanticError:
    return SemanticError(Code.TOO_DEEP, f"values may nest at most {limits.FILE_DEPTH} deep", file, line)


def _repeated_key(key: str, file: str, line: int | None) -> SemanticError:
    return SemanticError(Code.DUPLICATE_KEY, f"the key {key[:100]!r} appears twice in one object; keep one", file, line)


_WORDS: dict[str, Any] = {
    spelling: value
    for word, value in {"": None, "~": None, "null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
_NUMBER = re.compile(
    r"(?P<whole>[-+]?[0-9]+)|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|(?P<decimal>[-+]?(?:\.[0-9]+|[0-9]++(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<special>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)
_CORE_TAG = "tag:yaml.org,2002:"
_MERGE = "<<"


@dataclass(frozen=True, slots=True)
class _Anchored:
    value: Any
    size: int
    height: int


class _YamlReader:
    def __init__(self, text: str, file: str, places: dict[tuple[str, ...], Position] | None = None) -> None:
        self._text = text
        self._file = file
        self._places = places
        self._events: Iterator[Any] = yaml.parse(text, Loader=yaml.CSafeLoader)
        self._anchors: dict[str, _Anchored] = {}
        self._written = 0
        self._repeated = 0
        self._deepest = 0

    def read(self) -> Any:
        try:
            roots = [(self._value(event, ()), event) for event in self._events if isinstance(event, yaml.NodeEvent)]
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else None
            start = error.context_mark.line + 1 if error.context_mark else line
            context = f" ({error.context} from line {start})" if error.context and start != line else ""
            detail = f"this is not valid YAML: {error.problem}{context}{_invisible_cause(self._text, line)}"
            raise SemanticError(Code.BAD_SYNTAX, detail, self._file, line) from None
        except yaml.reader.ReaderError as error:
            line = self._text.encode().count(b"\n", 0, error.position) + 1
            raise SemanticError(Code.BAD_SYNTAX, f"this is not valid YAML: {error.reason}", self._file, line) from None
        roots = [(value, event) for value, event in roots if value is not None]
        if len(roots) > 1:
            raise self._fault("a second YAML document starts here; a file holds one", roots[1][1])
        return roots[0][0] if roots else None

    def _value(self, event: Any, path: tuple[str, ...]) -> Any:
        if self._places is not None:
            self._places.setdefault(path, Position(_line(event), None))
        if type(event) is yaml.AliasEvent:
            return self._alias(event, len(path))
        if event.anchor is None:
            return self._node(event, path)
        before, deepest, self._deepest = self._written + self._repeated, self._deepest, len(path)
        value = self._node(event, path)
        size = self._written + self._repeated - before
        self._anchors[event.anchor] = _Anchored(value, size, self._deepest - len(path))
        self._deepest = max(deepest, self._deepest)
        return value

    def _node(self, event: Any, path: tuple[str, ...]) -> Any:
        self._written += 1
        if event.tag not in (None, "!") and not event.tag.startswith(_CORE_TAG):
            raise self._fault(f"YAML reads {event.tag[:100]} as a tag; if it is text, put it in quotes", event)
        if type(event) is yaml.ScalarEvent:
            return self._scalar(event)
        self._reach(len(path) + 1, event)
        if type(event) is yaml.MappingStartEvent:
            return self._mapping(path)
        items: list[Any] = []
        while type(event := next(self._events)) is not yaml.SequenceEndEvent:
            items.append(self._value(event, (*path, str(len(items)))))
        return items

    def _mapping(self, path: tuple[str, ...]) -> dict[str, Any]:
        members: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while type(event := next(self._events)) is not yaml.MappingEndEvent:
            if type(event) is not yaml.ScalarEvent:
                raise self._fault("a key must be text or a number; if this is text, put it in quotes", event)
            key = event.value
            if key in members:
                raise _repeated_key(key, self._file, _line(event))
            if self._places is not None:
                self._places[*path, key] = Position(_line(event), self._scalar(event))
            value = self._value(next(self._events), (*path, key))
            if key == _MERGE and event.implicit[0]:
                merged = self._merged(value, event) | merged
            else:
                members[key] = value
        return merged | members if merged else members

    def _merged(self, value: Any, event: Any) -> dict[str, Any]:
        """YAML 1.2 left the merge key out, but the files that people write did not."""
        parts = value if isinstance(value, list) else [value]
        if not all(isinstance(part, dict) for part in parts):
            raise self._fault(f"{_MERGE} merges only mappings", event)
        return {key: member for part in reversed(parts) for key, member in part.items()}

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            detail = f"*{event.anchor[:100]} repeats nothing that ends before it; if it is text, put it in quotes"
            raise self._fault(detail, event)
        anchored = self._anchors[event.anchor]
        self._reach(depth + anchored.height, event)
        self._repeated += anchored.size
        if self._repeated > limits.ALIASED_VALUES:
            detail = f"aliases may repeat at most {limits.ALIASED_VALUES:,} values"
            raise SemanticError(Code.TOO_LARGE, detail, self._file, _line(event))
        return anchored.value

    def _reach(self, depth: int, event: Any) -> None:
        if depth > limits.FILE_DEPTH:
            raise _too_deep(self._file, _line(event))
        self._deepest = max(depth, self._deepest)

    def _scalar(self, event: Any) -> Any:
        text: str = event.value
        if event.tag in ("!", _CORE_TAG + "str") or (event.style and event.tag is None):
            return text
        if text in _WORDS:
            return _WORDS[text]
        number = _NUMBER.fullmatch(text)
        if not number:
            return text
        if number["whole"] or number["based"]:
            return _integer(text, 10 if number["whole"] else 0, self._file, _line(event))
        return float(text if number["decimal"] else text.replace(".", ""))

    def _fault(self, detail: str, event: Any) -> SemanticError:
        return SemanticError(Code.BAD_SYNTAX, detail, self._file, _line(event))


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _invisible_cause(text: str, line: int | None) -> str:
    """Names a blank that looks like a space, in the indentation or after a colon, at or just after a faulty line."""
    first = max((line or 1) - 2, 0)
    for number, content in enumerate(text.split("\n")[first : first + 3], first + 1):
        if found := _ODD_BLANK.match(content):
            name = "tab" if found[1] == "\t" else unicodedata.name(found[1]).lower()
            return f"; line {number} has a {name} (U+{ord(found[1]):04X}) where YAML needs a plain space"
    return ""
