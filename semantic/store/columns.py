"""Column types that mean the same in SQLite and PostgreSQL."""

import json
import re
from collections.abc import Callable
from types import NoneType
from typing import Any

from sqlalchemy import BigInteger, Dialect, Integer, Text, TypeDecorator

from semantic._util.argcheck import expect

# SQLite keeps a table in the order of its key only where that is spelt INTEGER.
Serial = BigInteger().with_variant(Integer, "sqlite")

_UNSTORABLE = re.compile("[\\\\\0\ud800-\udfff]")
_ESCAPED = re.compile(r"\\([0-9a-f]{4})")
_to_json = json.JSONEncoder(separators=(",", ":")).encode


class AnyText(TypeDecorator[str]):
    """Any Python string. PostgreSQL's text can't hold NUL, and UTF-8 can't hold a lone surrogate."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return _escaped(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return _unescaped(value)

    # Neither driver does anything more to text, and SQLAlchemy's own would make two more calls for each value.
    def bind_processor(self, dialect: Dialect) -> Callable[[str | None], str | None]:
        return _escaped

    def result_processor(self, dialect: Dialect, coltype: Any) -> Callable[[str | None], str | None]:
        return _unescaped


def _escaped(value: str | None) -> str | None:
    if not isinstance(value, str):
        expect(value, NoneType, "a name or an id is text")
    elif "\\" in value or not value.isprintable():
        return _UNSTORABLE.sub(lambda found: f"\\{ord(found[0]):04x}", value)
    return value


def _unescaped(value: str | None) -> str | None:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value) if value and "\\" in value else value


class JsonText(TypeDecorator[Any]):
    """Our own small records. Messages are kept in plain `Text`, as `acl` wrote them, so that numbers stay exact."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else _to_json(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)
