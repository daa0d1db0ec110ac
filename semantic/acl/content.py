"""The `:content` of a FIPA or KQML string, as the JSON that the gate judges."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from semantic._util.json_codec import parse_json, write_json
from semantic._util.parse_errors import ParseError
from semantic.model import Json

from .expressions import FIPA, KQML, Expression, Group, Syntax, scan_group, text_of
from .frames import ARGUMENTS, LISP, EncodeError
from .sl import CONDITION, read_sl

_GIVES_REASONS = frozenset({"refuse", "failure", "not-understood", "reject-proposal"})
# How content that names no language begins, where it is more than text.
_LIKE_JSON = re.compile(r'\s*+(?:[\[\s]*+\{\s*"|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?\s*\Z)')
_LIKE_SL = re.compile(r"\s*\(\s*(?:\(\s*[A-Za-z=]|[A-Za-z][\w-]*\s+:\w)")


def language_of(message: Mapping[str, Json]) -> str:
    """`json`, `sl`, `lisp`, `other`, or nothing where the message names none."""
    name = (message.get("language") or "").lower()
    if name.endswith("json"):
        return "json"
    if re.fullmatch(r"(?:fipa-)?sl[012]?", name):
        return "sl"
    return "lisp" if name in ("kif", "fipa-kif", "kqml", "lisp") else name and "other"


def read_content(envelope: Mapping[str, Json], expression: Expression, source: str, syntax: Syntax) -> dict[str, Json]:
    """`content`, and any parameter that goes with it."""
    text, language = text_of(expression, source), language_of(envelope)
    if isinstance(expression, Group):
        in_sl = language == "sl" or (syntax is FIPA and language != "lisp")
        return _from_group(envelope, expression, text, in_sl=in_sl)
    try:
        return _from_text(envelope, text, language)
    except ParseError as error:
        raise type(error)(
            f"in the content, at character {error.offset + 1}: {error.detail}", expression.start
        ) from None


def _from_text(envelope: Mapping[str, Json], text: str, language: str) -> dict[str, Json]:
    if "x_JADE_Encoding" in envelope and language != "json":
        return {"content": text}
    if language == "json" or (not language and _LIKE_JSON.match(text)):
        return {"content": parse_json(text)}
    if (language in ("sl", "lisp") and text.lstrip().startswith("(")) or (not language and _LIKE_SL.match(text)):
        group = scan_group(text, text.index("("), KQML if language == "lisp" else FIPA)
        if text[group.end :].strip():
            raise ParseError("more text follows the expression", group.end)
        return _from_group(envelope, group, text, in_sl=language != "lisp")
    return {"content": text}


def _from_group(envelope: Mapping[str, Json], group: Group, text: str, *, in_sl: bool) -> dict[str, Json]:
    found = read_sl(group) if in_sl else {"content": LISP.read(group)}
    content = found["content"]
    # A reason such as (unknown-ontology globex) is in no vendor's ontology, and is still worth hearing.
    is_record = isinstance(content, dict) and len(content) > 1 and not content.keys() & {ARGUMENTS, CONDITION}
    return {"content": text} if envelope["performative"] in _GIVES_REASONS and not is_record else found


@dataclass(frozen=True, slots=True)
class Written:
    language: str | None
    text: str
    """The value of `:content`, quotes and all."""
    means: Json


def write_content(
    message: Mapping[str, Json], syntax: Syntax, write_object: Callable[[dict[str, Json]], Written]
) -> Written:
    """In the format's own notation where that reads back the same, else as JSON."""
    content, language, in_json = message["content"], message.get("language"), language_of(message) == "json"
    with suppress(EncodeError, ParseError, RecursionError):
        written = None
        if isinstance(content, dict) and not in_json:
            written = write_object(content)
        # JADE would miscount the only form of other text that ends in a backslash.
        elif isinstance(content, str) and (content.isascii() or not content.endswith("\\")):
            written = Written(language, syntax.quote(content), content)
        if written and _reads_back(message, written, syntax):
            return written
    return Written(language if in_json else "json", syntax.quote(write_json(content)), content)


def _reads_back(message: Mapping[str, Json], written: Written, syntax: Syntax) -> bool:
    source, meant = f"({written.text})", written.means
    if isinstance(meant, dict) and "type" not in meant:
        meant = {"type" if name == "@type" else name: value for name, value in meant.items()}
    envelope = {**message, "language": written.language}
    return bool(read_content(envelope, scan_group(source, 0, syntax).items[0], source, syntax)["content"] == meant)
