"""Restates Avro's schemas and protocols. Content is in Avro's JSON encoding."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import avro.protocol

from semantic._util.document import Document
from semantic.model import Json
from semantic.model.encoding import Encoding, Spelling

from ..field_units import UNIT_KEY
from ..nodes import ENCODING
from .avro_parsing import bad_default, parse_avro
from .interface import FLOAT, Call, Interface, Schema, described, or_null, record, reference, unenforceable

_RECORDS = ("record", "error")
_PRIMITIVES: dict[str, Schema] = {
    "null": {"type": "null"},
    "boolean": {"type": "boolean"},
    "int": {"type": "integer", "format": "int32"},
    "long": {"type": "integer", "format": "int64"},
    "float": FLOAT,
    "double": {"type": "number"},
    "string": {"type": "string"},
}
_UNITS = {"millis": "ms", "micros": "µs", "nanos": "ns"}
_LOGICAL: dict[tuple[str, str], Schema] = {
    ("uuid", "string"): {"format": "uuid"},
    ("date", "int"): {"x-unit": "d", "title": "Date, in days since the Unix epoch"},
    ("time-millis", "int"): {"x-unit": "ms", "minimum": 0, "exclusiveMaximum": 86_400_000, "title": "Time of day"},
    ("time-micros", "long"): {"x-unit": "µs", "minimum": 0, "exclusiveMaximum": 86_400_000_000, "title": "Time of day"},
    **{
        (f"{prefix}timestamp-{name}", "long"): {"x-unit": unit, "title": f"{words} since the Unix epoch"}
        for prefix, words in (("", "Timestamp"), ("local-", "Local time"))
        for name, unit in _UNITS.items()
    },
}
_MOST_DIGITS = 300


def restate(tree: Json, document: Document, imports: Sequence[Document], at: Sequence[str]) -> Interface:
    parsed = parse_avro(tree, document, imports, at)
    restater = _Restater([document, *imports])
    interface = restater.interface
    if isinstance(parsed, avro.protocol.Protocol):
        for name, message in (parsed.messages or {}).items():
            reply = None if message.response.type == "null" else restater.member(message.response)
            doc = tree["messages"][name].get("doc")
            interface.calls.append(Call(name, restater.fields(message.request), reply, str(doc or "")))
        tops: Sequence[Any] = parsed.types or ()
    else:
        interface.whole = restater.member(parsed)
        tops = parsed.schemas if parsed.type == "union" else [parsed]
    interface.records = [restater.define(each) for each in tops if each.type in _RECORDS]
    restater.finish()
    return interface


class _Restater:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.interface, self._documents = Interface(), documents
        self._keys: dict[str, str] = {}
        self._waiting: list[Any] = []

    def define(self, schema: Any) -> str:
        if schema.fullname not in self._keys:
            key = schema.name if schema.name not in self.interface.definitions else schema.fullname.replace(".", "_")
            while key in self.interface.definitions:
                key += "_"
            self._keys[schema.fullname], self.interface.definitions[key] = key, {}
            self._waiting.append(schema)
        return self._keys[schema.fullname]

    def finish(self) -> None:
        for schema in self._waiting:
            self.interface.definitions[self._keys[schema.fullname]] = self.fields(schema) | described(schema.doc)

    def fields(self, schema: Any) -> Schema:
        required = (field.name for field in schema.fields if not field.has_default)
        return record({field.name: self._field(field) for field in schema.fields}, required)

    def member(self, schema: Any) -> Schema:
        restated, encoding = self._type(schema)
        return restated | {ENCODING: encoding}

    def _field(self, field: Any) -> Schema:
        schema = self.member(field.type) | described(field.doc) | _units(field.props)
        if not field.has_default:
            return schema
        try:
            default = _plain_default(field.default, field.type)
        except (ValueError, RecursionError):
            raise bad_default(field, self._documents) from None
        return schema | {"default": default, ENCODING: replace(schema[ENCODING], writes_default=True)}

    def _type(self, schema: Any) -> tuple[Schema, Encoding]:
        if schema.type in _RECORDS:
            return reference(self.define(schema)), Encoding()
        if schema.type == "union":
            return self._union(schema.schemas)
        if schema.type in ("array", "map"):
            inner, encoding = self._type(schema.items if schema.type == "array" else schema.values)
            restated = {"type": "array", "items": inner}
            if schema.type == "map":
                restated = {"type": "object", "additionalProperties": inner}
            return restated, replace(encoding, branches=("", *encoding.branches) if encoding.branches else ())
        if schema.type == "enum":
            return {"type": "string", "enum": list(schema.symbols), **described(schema.doc)}, Encoding()
        if schema.type in ("bytes", "fixed"):
            return self._bytes(schema)
        logical = schema.props.get("logicalType")
        if logical and (str(logical), schema.type) not in _LOGICAL:
            self._warn_of(logical, schema)
        restated = _PRIMITIVES[schema.type] | _LOGICAL.get((str(logical), schema.type), {})
        return restated | _units(schema.props), Encoding()

    def _union(self, branches: list[Any]) -> tuple[Schema, Encoding]:
        """One branch beside null is its plain value. Among several, the name of the branch is part of the meaning."""
        others = [each for each in branches if each.type != "null"]
        if not others:
            return {"enum": [None] * len(branches)}, Encoding()
        if len(others) == 1:
            schema, encoding = self._type(others[0])
            encoding = replace(encoding, branches=(_branch_name(others[0]), *encoding.branches[1:]))
        else:
            members = {_branch_name(each): self.member(each) for each in others}
            schema, encoding = record(members) | {"minProperties": 1, "maxProperties": 1}, Encoding()
        return schema if len(others) == len(branches) else or_null(schema), encoding

    def _bytes(self, schema: Any) -> tuple[Schema, Encoding]:
        size = schema.size if schema.type == "fixed" else 0
        if decimal := _decimal(schema):
            precision, scale = decimal
            if precision > _MOST_DIGITS:
                detail = f"a decimal of {precision} digits can't be enforced: we read at most {_MOST_DIGITS}"
                return {"type": "string", **unenforceable(f"decimal:{precision}", detail)}, Encoding()
            limit = 10 ** (precision - scale)
            bounds = {"exclusiveMinimum": -limit, "exclusiveMaximum": limit, "multipleOf": float(f"1e-{scale}")}
            encoding = Encoding(spelling=Spelling.DECIMAL, scale=scale, size=size)
            return {"type": "number", **bounds, **_units(schema.props)}, encoding
        if logical := schema.props.get("logicalType"):
            self._warn_of(logical, schema)
        restated: Schema = {"type": "string", "format": "byte"}
        if schema.type == "fixed":
            padding = -size % 3
            restated["pattern"] = f"^[A-Za-z0-9+/]{{{(size + padding) // 3 * 4 - padding}}}{'=' * padding}$"
        return restated, Encoding(spelling=Spelling.LATIN_1, size=size)

    def _warn_of(self, logical: Json, schema: Any) -> None:
        self.interface.warnings.append(
            f"the logical type {str(logical)[:100]} is read as the {schema.type} that carries it, as Avro prescribes"
        )


def _branch_name(schema: Any) -> str:
    return str(getattr(schema, "fullname", schema.type))


def _units(properties: dict[str, Json]) -> Schema:
    return {key: value for key, value in properties.items() if UNIT_KEY.fullmatch(key)}


def _decimal(schema: Any) -> tuple[int, int] | None:
    """The precision and the scale. Only a decimal that the parser found valid has them."""
    return (schema.precision, schema.scale or 0) if hasattr(schema, "precision") else None


def _plain_default(value: Json, schema: Any) -> Json:
    """A default names no branch, but is of the first that it fits. Raises ValueError where it fits none."""
    if schema.type == "union":
        return _default_of_union(value, schema.schemas)
    if schema.type in _RECORDS and isinstance(value, dict):
        given = {field.name: field.default for field in schema.fields if field.has_default} | value
        if all(field.name in given for field in schema.fields):
            return {field.name: _plain_default(given[field.name], field.type) for field in schema.fields}
    elif schema.type == "array" and isinstance(value, list):
        return [_plain_default(item, schema.items) for item in value]
    elif schema.type == "map" and isinstance(value, dict):
        return {key: _plain_default(item, schema.values) for key, item in value.items()}
    elif schema.type in ("bytes", "fixed") and isinstance(value, str):
        data, decimal = value.encode("latin-1"), _decimal(schema)
        if len(data) == getattr(schema, "size", len(data)):
            unscaled = int.from_bytes(data, signed=True)
            return float(f"{unscaled}e-{decimal[1]}") if decimal else base64.b64encode(data).decode()
    elif value in schema.symbols if schema.type == "enum" else type(value) in _DEFAULT_TYPES.get(schema.type, ()):
        return value
    raise ValueError(value)


_DEFAULT_TYPES: dict[str, tuple[type, ...]] = {
    "null": (type(None),),
    "boolean": (bool,),
    "string": (str,),
    **dict.fromkeys(("int", "long"), (int,)),
    **dict.fromkeys(("float", "double"), (int, float)),
}


def _default_of_union(value: Json, branches: list[Any]) -> Json:
    names_branch = sum(each.type != "null" for each in branches) > 1
    for branch in branches:
        try:
            plain = _plain_default(value, branch)
        except ValueError:
            continue
        return {_branch_name(branch): plain} if names_branch and plain is not None else plain
    raise ValueError(value)
