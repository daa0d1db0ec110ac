"""One message in any of the three formats."""

import re
from collections.abc import Mapping
from typing import Literal, TypeAlias, get_args

from semantic import limits
from semantic._util.json_codec import scan_json, write_json
from semantic._util.parse_errors import ParseError, decoded, shown
from semantic.errors import Code, SemanticError
from semantic.model import Json, Ontology

from .envelope import PERFORMATIVES, envelope_problem
from .fipa_kqml import OntologyOf, read_fipa, read_kqml, write_fipa, write_kqml
from .s_expressions import FIPA, KQML, scan_group

WireFormat: TypeAlias = Literal["json", "fipa", "kqml"]

_FORMATS = get_args(WireFormat)
_HEAD = re.compile(r"\(\s*([^\s()]*)")
_FIRST_AGENT = re.compile(
    r'(?:[^":]++|"(?:[^"\\]++|\\"|\\)*+"|:(?!sender\b|receiver\b))*+:\w+\s*(?P<fipa>\(\s*(?:set|agent-identifier)\b)?',
    re.IGNORECASE,
)


def read_message(data: bytes | str, format: WireFormat | None = None, ontology_of: OntologyOf | None = None) -> Json:
    """Parses an envelope. `envelope_problem` may still refuse it. Without a format, the text tells which it is.

    `ontology_of(sender)` settles what KQML's words stand for. Raises `malformed-message` with the fault's line
    and column, `too-large` or `too-deep`.
    """
    if format is not None:
        _check_format(format)
    text = decoded(data)
    if len(data) > limits.MESSAGE_BYTES:
        raise SemanticError(Code.TOO_LARGE, f"a message may have {limits.MESSAGE_BYTES} bytes at most")
    try:
        message, end = scan_message(text, _skip_whitespace(text, 0), format, ontology_of)
        if _skip_whitespace(text, end) < len(text):
            raise ParseError("more text follows the message", _skip_whitespace(text, end))
    except ParseError as error:
        raise error.located_in(text) from None
    return message


def scan_message(
    text: str, start: int, format: WireFormat | None, ontology_of: OntologyOf | None, *, among_messages: bool = False
) -> tuple[Json, int]:
    """The message that begins at `start`, and where it ends."""
    opens = text.startswith("(", start)
    if format == "json" or not (format or opens):
        return scan_json(text, start)
    if not opens:
        raise ParseError("a FIPA or KQML message starts with (", start)
    is_fipa = format == "fipa" or (format is None and _looks_like_fipa(text, start))
    group = scan_group(text, start, FIPA if is_fipa else KQML, among_messages=among_messages)
    try:
        return (read_fipa if is_fipa else read_kqml)(group, text, ontology_of), group.end
    except ParseError as error:
        # A lost quote lets a message run into the next ones, so its end is only trusted where no line opens in it.
        error.resume = None if text.find("\n(", start, group.end) >= 0 else group.end
        raise


def _looks_like_fipa(text: str, start: int) -> bool:
    """The two share `request` and `subscribe`, but KQML's agents are bare words."""
    head = _HEAD.match(text, start)
    if not (head and head[1].lower() in PERFORMATIVES):
        return False
    agent = _FIRST_AGENT.match(text, start)
    return not agent or bool(agent["fipa"])


def _skip_whitespace(text: str, start: int) -> int:
    return len(text) - len(text[start:].lstrip())


def write_message(message: Mapping[str, Json], format: WireFormat, ontology: Ontology | None = None) -> str:
    """Serialises an envelope.

    `ontology` is the reader's; with it, FIPA content that nests objects can be SL rather than JSON.

    The `id` of a message from an inbox becomes the parameter `X-id`, and the sender's own `X-sent-id`.
    Raises `malformed-message`.
    """
    _check_format(format)
    text = write_json(message)
    envelope: Json = dict(message) if isinstance(message, dict) else message
    if isinstance(envelope, dict) and "id" in envelope:
        if "x_id" in envelope:
            envelope["x_sent_id"] = envelope["x_id"]
        envelope["x_id"] = envelope.pop("id")
    if problem := envelope_problem(envelope):
        raise SemanticError(problem.code, problem.detail)
    if format == "json":
        return text
    return write_fipa(envelope, ontology) if format == "fipa" else write_kqml(envelope)


def _check_format(format: str) -> None:
    if format not in _FORMATS:
        raise SemanticError(Code.UNKNOWN_FORMAT, f"a message's format is json, fipa or kqml, not {shown(format)}")
