"""The `:name value` pairs of a FIPA or KQML string, `:content` among them, as an envelope's parameters, and back."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from semantic._util.json_codec import parse_json, write_json
from semantic._util.parse_errors import ParseError, shown
from semantic.model import Json

from .content_languages import ARGUMENTS, CONDITION, LISP, EncodeError, read_sl
from .envelope import TEXT_PARAMETERS, read_utc
from .s_expressions import DATE_TOKEN, FIPA, KQML, Expression, Group, Syntax, iso_of, scan_group, text_of, token_of

AGENTS = ("sender", "receiver", "reply_to")
STANDARD = {name.replace("_", "-"): name for name in (*AGENTS, "content", "reply_by", *TEXT_PARAMETERS)}
"""The envelope's name for each keyword."""


def own_parameter(keyword: str) -> str:
    return "x_" + keyword.replace("-", "_")


def plain_parameters(values: Mapping[str, Expression], source: str) -> dict[str, Json]:
    """Those that are neither agents nor content. Each is text, however it is written."""
    texts = {name: text_of(value, source) for name, value in values.items() if name not in (*AGENTS, "content")}
    if "reply_by" in texts:
        texts["reply_by"] = read_deadline(texts["reply_by"], values["reply_by"].start)
    return texts


def add_parameter(values: dict[str, Expression], name: str, value: Expression) -> None:
    if values.setdefault(name, value) is not value:
        raise ParseError("two parameters have names that differ only by - or _", value.start)


def one_or_list(names: list[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else names


def written_standard(message: Mapping[str, Json], syntax: Syntax) -> Iterator[str]:
    for name in TEXT_PARAMETERS:
        if message.get(name) is not None:
            yield f":{name.replace('_', '-')} {syntax.word_or_string(message[name])}"
    if deadline := read_utc(message.get("reply_by")):
        yield f":reply-by {token_of(deadline)}"


def written_own(message: Mapping[str, Json], syntax: Syntax) -> Iterator[tuple[str, str]]:
    """The user's own parameters, each as its keyword without a prefix and its value."""
    for name, value in message.items():
        if name.startswith("x_") and value is not None:
            text = value if isinstance(value, str) else write_json(value)
            yield quote(name[2:].replace("_", "-"), safe=""), syntax.word_or_string(text)


def read_deadline(text: str, offset: int) -> str:
    """A `:reply-by` in ISO 8601."""
    match = DATE_TOKEN.fullmatch(text)
    deadline = _from_now(match) if match and match[1] else iso_of(text) or text
    if not read_utc(deadline):
        expected = ":reply-by is a date in UTC, which ends in Z, such as 20300101T120000000Z"
        raise ParseError(f"{expected}, not {shown(text)}", offset)
    return deadline


def _from_now(match: re.Match[str]) -> str:
    years, months, days, hours, minutes, seconds, milliseconds = map(int, match.groups()[1:8])
    # JADE's lengths of a year and a month.
    span = timedelta(years * 365 + months * 30 + days, seconds, 0, milliseconds, minutes, hours)
    try:
        return (datetime.now(UTC) + (span if match[1] == "+" else -span)).isoformat()
    except OverflowError:
        return ""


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
    # A reason such as (unknown-ontology globex) is in no vendor's ontology, so it is passed on as text.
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
