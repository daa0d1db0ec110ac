"""A reviewer's answers to what a rule leaves open, as they are typed: `weight=grams,from_unit=kg`."""

import re
from contextlib import suppress

from semantic._util.document import Document
from semantic._util.json_codec import read_json
from semantic._util.platforms import shell_line
from semantic._util.yaml_lines import scalar
from semantic._util.yaml_reader import read_positions, read_yaml
from semantic.drafting.rule_options import BLANK
from semantic.errors import Code, SemanticError
from semantic.model import Json

_KEY = re.compile(r",\s*([a-z_]+)=")
_STRUCTURED = ("values", "wrap", "when", "unless", "beside", "to_pairs", "from_pairs")
_JSON = ("scale", "offset", "places", "min_places", "quote")


def split_answers(text: str) -> tuple[str, dict[str, Json]]:
    """What stands before the first key, and the keys.

    >>> split_answers("state=status,values={A: a, B: b},scale=2")
    ('state=status', {'values': {'A': 'a', 'B': 'b'}, 'scale': 2})
    """
    head, *rest = _KEY.split(text)
    return head, {key: read_answer(key, typed) for key, typed in zip(rest[::2], rest[1::2], strict=True)}


def read_answer(key: str, typed: str) -> Json:
    """Text stays as it was typed, so that a unit such as % or a time pattern needs no quotes."""
    if key in _STRUCTURED:
        try:
            return _read_structure(Document("answer.yaml", typed.encode(errors="replace")))
        except SemanticError as error:
            raise SemanticError(Code.BAD_USAGE, f"{key} is YAML, as in a rules file: {error.detail}") from None
    with suppress(SemanticError):
        return read_json(typed) if key in _JSON else typed
    return typed


def _read_structure(document: Document) -> Json:
    """A table's keys keep their YAML types, so that `true` is not written back as text."""
    value, positions = read_yaml(document), read_positions(document)
    if not isinstance(value, dict):
        return value
    typed = {text: positions[text,].key for text in value if (text,) in positions}
    table = {typed[text] if scalar(typed.get(text)) == text else text: row for text, row in value.items()}
    if len(table) < len(value):
        raise SemanticError(Code.BAD_USAGE, "two of its keys are equal; write this rule in the file")
    return table


def answer_text(value: Json) -> str:
    return str(value) if isinstance(value, str) else scalar(value)


def with_answers(flag: str, text: str, answers: dict[str, Json]) -> str:
    """The option to type, with a placeholder for each blank."""
    parts = (f"{key}={_placeholder(key) if value == BLANK else answer_text(value)}" for key, value in answers.items())
    return shell_line([flag, ",".join((text, *parts))])


def _placeholder(key: str) -> str:
    return "{VALUE: VALUE}" if key == "values" else "UNIT" if key.endswith("_unit") else "VALUE"
