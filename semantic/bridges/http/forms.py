"""Queries and forms as pairs of a key and a value: percent-encoded or multipart, with nested keys such as `a[b][0]`."""

import re
from collections.abc import Container, Iterable, Iterator
from secrets import token_hex
from typing import TypeAlias
from urllib.parse import parse_qsl, quote

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from semantic import limits
from semantic.errors import Code
from semantic.model import Json

from .failures import UnfitValueError
from .text_values import Upload, as_text

Pairs: TypeAlias = list[tuple[str, str]]

FORM, MULTIPART, BYTES = "application/x-www-form-urlencoded", "multipart/form-data", "application/octet-stream"
_NESTED_KEY = re.compile(r"([^\[\]]+)((?:\[[^\[\]]+\])*)(\[\])?")
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+(?:;[ -~]*)?", re.ASCII)
# As browsers write a name in a multipart form.
_NAME_ESCAPES = str.maketrans({'"': "%22", "\r": "%0D", "\n": "%0A", "\\": "%5C"})


def _malformed(detail: str) -> UnfitValueError:
    return UnfitValueError(Code.MALFORMED_MESSAGE, "", detail)


def read_urlencoded(data: bytes) -> Pairs:
    try:
        return parse_qsl(data.decode(), keep_blank_values=True, errors="strict", max_num_fields=limits.FORM_FIELDS)
    except UnicodeError:
        raise _malformed("a query or a form must be percent-encoded UTF-8") from None
    except ValueError:
        raise _malformed(f"a query or a form may have at most {limits.FORM_FIELDS:,} values") from None


def write_urlencoded(pairs: Pairs) -> str:
    return "&".join(f"{quote(key, safe='[]')}={quote(value, safe=',')}" for key, value in pairs)


def nested(pairs: Iterable[tuple[str, str]], plain: Container[str] = ()) -> dict[str, Json]:
    """A key that is repeated or ends in `[]` gives a list. The `plain` keys are names, whatever brackets they have.

    >>> nested([("to[0][name]", "Jo"), ("tag", "a"), ("tag", "b"), ("cc[]", "c")])
    {'to': {'0': {'name': 'Jo'}}, 'tag': ['a', 'b'], 'cc': ['c']}
    """
    tree: dict[str, Json] = {}
    for key, value in pairs:
        found = None if key in plain else _NESTED_KEY.fullmatch(key)
        *way, last = [found[1], *re.findall(r"[^\[\]]+", found[2])] if found else [key]
        if len(way) > limits.MESSAGE_DEPTH:
            raise _malformed(f"a key nests more than {limits.MESSAGE_DEPTH} deep")
        holder = tree
        for step in way:
            holder = holder.setdefault(step, {})
            if not isinstance(holder, dict):
                raise _both_forms(way[0])
        if last not in holder:
            holder[last] = [value] if found and found[3] else value
        elif isinstance(holder[last], dict):
            raise _both_forms(way[0] if way else last)
        elif isinstance(holder[last], list):
            holder[last].append(value)
        else:
            holder[last] = [holder[last], value]
    return tree


def _both_forms(field: str) -> UnfitValueError:
    return UnfitValueError(Code.WRONG_TYPE, field, f"{field} is given both as a value and with keys inside it")


def nested_pairs(key: str, value: Json, field: str) -> Iterator[tuple[str, str]]:
    if not isinstance(value, dict | list):
        yield key, as_text(value, field)
        return
    if not value:
        raise UnfitValueError(Code.WRONG_TYPE, field, f"the receiver's form can't tell an empty {key} from none")
    for inner, each in value.items() if isinstance(value, dict) else enumerate(value):
        if inner == "" or re.search(r"[\[\]]", str(inner)):
            raise UnfitValueError(Code.WRONG_TYPE, field, f"a key in {key} is empty or has a bracket, so it would move")
        yield from nested_pairs(f"{key}[{inner}]", each, field)


class _Parts:
    """Collects what the multipart parser reports."""

    def __init__(self) -> None:
        self.pairs: Pairs = []
        self.is_complete = False
        self._headers: dict[bytes, bytes] = {}
        self._name, self._value, self._data = bytearray(), bytearray(), bytearray()

    def read(self, data: bytes, boundary: bytes) -> None:
        parser = MultipartParser(
            boundary,
            {
                "on_header_field": lambda chunk, start, end: self._name.extend(chunk[start:end]),
                "on_header_value": lambda chunk, start, end: self._value.extend(chunk[start:end]),
                "on_part_data": lambda chunk, start, end: self._data.extend(chunk[start:end]),
                "on_header_end": self._end_header,
                "on_part_end": self._end_part,
                "on_end": lambda: setattr(self, "is_complete", True),
            },
        )
        parser.write(data)

    def _end_header(self) -> None:
        self._headers[bytes(self._name).lower()] = bytes(self._value)
        self._name.clear()
        self._value.clear()

    def _end_part(self) -> None:
        _, options = parse_options_header(self._headers.get(b"content-disposition"))
        if b"name" not in options or len(self.pairs) == limits.FORM_FIELDS:
            raise _malformed(f"each part of a form needs a name, and there may be at most {limits.FORM_FIELDS:,}")
        if self._headers.get(b"content-transfer-encoding", b"binary").lower() not in (b"binary", b"8bit", b"7bit"):
            raise _malformed("a part of a form may have no Content-Transfer-Encoding")
        media_type = self._headers.get(b"content-type", b"").decode()
        if b"filename" in options:
            value: str = Upload.of(bytes(self._data), media_type, options[b"filename"].decode())
        else:
            value = self._data.decode()
        self.pairs.append((options[b"name"].decode(), value))
        self._headers.clear()
        self._data.clear()


def read_multipart(data: bytes, content_type: str) -> Pairs:
    parts = _Parts()
    try:
        parts.read(data, parse_options_header(content_type)[1][b"boundary"])
    except UnicodeError:
        raise _malformed("the names and text of a multipart form must be UTF-8") from None
    except (KeyError, FormParserError):
        raise _malformed("the body is not a multipart form with the boundary that Content-Type names") from None
    if not parts.is_complete:
        raise _malformed("the multipart form is cut off")
    return parts.pairs


def media_type_of(value: str, otherwise: str) -> str:
    return value.media_type if isinstance(value, Upload) and _MEDIA_TYPE.fullmatch(value.media_type) else otherwise


def write_multipart(pairs: Pairs) -> tuple[bytes, str]:
    """The body and its Content-Type."""
    boundary, lines = token_hex(16), []
    for name, value in pairs:
        disposition = f'Content-Disposition: form-data; name="{name.translate(_NAME_ESCAPES)}"'
        if isinstance(value, Upload) and value.filename is not None:
            disposition += f'; filename="{value.filename.translate(_NAME_ESCAPES)}"'
        kind = [f"Content-Type: {media_type_of(value, BYTES)}"] if isinstance(value, Upload) else []
        lines += [f"--{boundary}", disposition, *kind, "", value]
    body = "\r\n".join([*lines, f"--{boundary}--", ""]).encode(errors="surrogateescape")
    return body, f"{MULTIPART}; boundary={boundary}"
