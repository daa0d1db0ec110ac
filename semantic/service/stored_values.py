"""Names, ids, timestamps, content and pages, as every part of the service checks, stores and reads them."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, TypeAlias, TypeVar

from sqlalchemy import Column, Connection, Row, select

from semantic import limits
from semantic._util.argcheck import expect
from semantic._util.json_codec import read_decimal, read_json, write_json
from semantic._util.work_budget import one_request
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Json

AnyRow: TypeAlias = Row[*tuple[Any, ...]]
Item = TypeVar("Item")
Result = TypeVar("Result")

_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")
_SERIAL = re.compile("[0-9]{1,18}")
# No limit on depth, since rules may deepen what was sent. Only a rejected message can hold NaN or an infinity, and
# there it becomes text, so that what we give back is JSON.
read_stored = json.JSONDecoder(parse_float=read_decimal, parse_constant=str).decode


def check_name(name: str, of: str) -> None:
    expect(name, str, f"the name of {of} is text")
    # A URL can't hold "." or ".." as a segment, however it is encoded.
    if not 0 < len(name) <= limits.NAME_LENGTH or _UNPRINTABLE.search(name) or name in (".", ".."):
        detail = f"the name of {of} is 1 to {limits.NAME_LENGTH} printable characters, not {name[:60]!r}"
        raise SemanticError(Code.BAD_NAME, detail)


def not_found(code: Code, name: str, known: Iterable[str] = ()) -> SemanticError:
    expect(name, str, "a name or an id is text")
    return SemanticError(code, f"there is no {code.removeprefix('unknown-')} {name[:80]!r}{did_you_mean(name, known)}")


def require_row(connection: Connection, key: Column[Any], value: str, code: Code) -> AnyRow:
    """The row with this key. The error suggests no other name, since an agent's token must not learn of any."""
    if row := connection.execute(select(key.table).where(key == value)).first():
        return row
    raise not_found(code, value)


def id_of(serial: int) -> str:
    """Padded, so that ids sort as text in the order in which they were given."""
    return f"{serial:012d}"


def serial_of(id: str) -> int:
    expect(id, str, "an id is text")
    if not _SERIAL.fullmatch(id):
        raise SemanticError(Code.BAD_ID, f"an id is one that the service gave, such as {id_of(17)}, not {id[:60]!r}")
    return int(id)


def timestamp(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def checked_time(text: object, what: str) -> str:
    from semantic.acl.envelope import read_utc

    if instant := read_utc(text):
        return timestamp(instant)
    raise SemanticError(Code.BAD_REQUEST, f"{what} is a date and time with an offset, such as 2030-01-01T12:00:00Z")


def check_seconds(seconds: float, what: str) -> None:
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 < seconds <= limits.DURATION_SECONDS:
        raise SemanticError(
            Code.BAD_REQUEST, f"{what} is a number of seconds, over 0 and up to {limits.DURATION_SECONDS}"
        )


def time_after(seconds: float, what: str) -> str:
    check_seconds(seconds, what)
    return timestamp(datetime.now(UTC) + timedelta(seconds=seconds))


def cut_to_page(
    sizes: Sequence[Sequence[int]], limit: int, page_bytes: int | None = None
) -> tuple[list[int], str | None]:
    """Of (serial, bytes) rows, the serials that one page holds, and the cursor after them if rows are left."""
    serials: list[int] = []
    total = 0
    for serial, size in sizes:
        total += size
        if serials and (len(serials) >= limit or total > (page_bytes or limits.BATCH_BYTES)):
            return serials, id_of(serials[-1])
        serials.append(serial)
    return serials, None


def fill_page(
    items: Iterable[Item], check: Callable[[Item], Result], size_of: Callable[[Result], int] = lambda _result: 0
) -> list[Result]:
    """Checks the first items, until they have spent a request's time or their results fill a page.

    Each has a whole budget of its own, so that its verdict does not depend on its neighbours.
    """
    results, seconds, size = [], 0.0, 0
    for item in items:
        with one_request() as budget:
            results.append(check(item))
        seconds += budget.seconds - budget.seconds_left
        size += size_of(results[-1])
        if seconds > limits.CHECK_SECONDS or size > limits.BATCH_BYTES:
            break
    return results


def checked_content(content: Json) -> Json:
    """A copy, checked as if it had come over HTTP."""
    text = write_json(content)
    if len(text.encode(errors="replace")) > limits.MESSAGE_BYTES:
        raise SemanticError(Code.TOO_LARGE, f"content may have {limits.MESSAGE_BYTES} bytes at most")
    return read_json(text)
