"""The `:name value` pairs of a FIPA or KQML string, other than `:content`, as an envelope's parameters, and back."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from semantic._util.json_codec import write_json
from semantic._util.parse_errors import ParseError, shown
from semantic.model import Json

from .envelope import TEXT_PARAMETERS, read_utc
from .s_expressions import DATE_TOKEN, Expression, Syntax, iso_of, text_of, token_of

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
