"""The scalars and well-known types of protobuf, as its JSON mapping has them."""

from google.protobuf.descriptor import FieldDescriptor

from semantic.model.encoding import Spelling

from .interface import FLOAT, Schema, unenforceable

_Restated = tuple[Schema, Spelling]

_TEXT: _Restated = {"type": "string"}, Spelling.PLAIN
_BOOLEAN: _Restated = {"type": "boolean"}, Spelling.PLAIN
_BYTES: _Restated = {"type": "string", "format": "byte"}, Spelling.BASE64
_DOUBLE: _Restated = {"type": "number"}, Spelling.NUMBER
_FLOAT: _Restated = FLOAT, Spelling.NUMBER
_INT32: _Restated = {"type": "integer", "format": "int32"}, Spelling.NUMBER
_UINT32: _Restated = {"type": "integer", "format": "uint32"}, Spelling.NUMBER
_INT64: _Restated = {"type": "integer", "format": "int64"}, Spelling.DIGITS
_UINT64: _Restated = {"type": "integer", "format": "uint64"}, Spelling.DIGITS

SCALARS = {
    FieldDescriptor.TYPE_STRING: _TEXT,
    FieldDescriptor.TYPE_BOOL: _BOOLEAN,
    FieldDescriptor.TYPE_BYTES: _BYTES,
    FieldDescriptor.TYPE_DOUBLE: _DOUBLE,
    FieldDescriptor.TYPE_FLOAT: _FLOAT,
    **dict.fromkeys((FieldDescriptor.TYPE_INT32, FieldDescriptor.TYPE_SINT32, FieldDescriptor.TYPE_SFIXED32), _INT32),
    **dict.fromkeys((FieldDescriptor.TYPE_INT64, FieldDescriptor.TYPE_SINT64, FieldDescriptor.TYPE_SFIXED64), _INT64),
    **dict.fromkeys((FieldDescriptor.TYPE_UINT32, FieldDescriptor.TYPE_FIXED32), _UINT32),
    **dict.fromkeys((FieldDescriptor.TYPE_UINT64, FieldDescriptor.TYPE_FIXED64), _UINT64),
}

_LONGEST_SECONDS = 315_576_000_000
_DURATION = {"type": "number", "minimum": -_LONGEST_SECONDS, "maximum": _LONGEST_SECONDS, "multipleOf": 1e-9}
# Unlike RFC 3339: no year 0, lower case, leap second or part of a nanosecond.
_TIMESTAMP = r"^(?!0000)[\d-]{10}T\d\d:\d\d:[0-5]\d(\.\d{1,9})?[Z+-]"
_ANY = unenforceable(
    "google.protobuf.Any", "what a google.protobuf.Any holds can't be enforced: its type is not declared"
)
_WELL_KNOWN: dict[str, _Restated] = {
    "Any": ({"type": "object", **_ANY}, Spelling.PLAIN),
    "BoolValue": _BOOLEAN,
    "BytesValue": _BYTES,
    "DoubleValue": _DOUBLE,
    "Duration": (_DURATION | {"x-unit": "s"}, Spelling.SECONDS),
    "FieldMask": ({"type": "string", "pattern": "^[a-zA-Z0-9.,]*$"}, Spelling.PLAIN),
    "FloatValue": _FLOAT,
    "Int32Value": _INT32,
    "Int64Value": _INT64,
    "ListValue": ({"type": "array"}, Spelling.PLAIN),
    "NullValue": ({"type": "null"}, Spelling.PLAIN),
    "StringValue": _TEXT,
    "Struct": ({"type": "object"}, Spelling.PLAIN),
    "Timestamp": ({"type": "string", "format": "date-time", "pattern": _TIMESTAMP}, Spelling.PLAIN),
    "UInt32Value": _UINT32,
    "UInt64Value": _UINT64,
    "Value": ({}, Spelling.PLAIN),
}
WELL_KNOWN = {f"google.protobuf.{name}": restated for name, restated in _WELL_KNOWN.items()}
HOLDING_NULL = ("google.protobuf.NullValue", "google.protobuf.Value")


def map_keys(key: Schema) -> Schema:
    """JSON has only text for keys."""
    if key["type"] == "string":
        return {}
    if key["type"] == "boolean":
        return {"propertyNames": {"enum": ["true", "false"]}}
    bits, is_signed = int(key["format"][-2:]), key["format"].startswith("int")
    negative = f"|-(?:{_from_1_to(2 ** (bits - 1))})" if is_signed else ""
    in_range = {"pattern": f"^(?:0|{_from_1_to(2 ** (bits - is_signed) - 1)}{negative})$"}
    # The short pattern comes first, since an error shows it.
    return {"propertyNames": {"allOf": [{"pattern": "^-?[0-9]+$"}, in_range]}}


def _from_1_to(most: int) -> str:
    """A pattern for those numerals, where `most` has several digits."""
    digits = str(most)
    as_long = (
        f"{digits[:at]}[{int(at == 0)}-{int(digit) - 1}][0-9]{{{len(digits) - at - 1}}}"
        for at, digit in enumerate(digits)
        if int(digit) > (at == 0)
    )
    return "|".join([f"[1-9][0-9]{{0,{len(digits) - 2}}}", *as_long, digits])
