"""Restates protobuf's messages and gRPC's methods. Content is in the JSON mapping of proto3."""

import base64
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from semantic._util.document import Document
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.model.encoding import Encoding

from ..nodes import ENCODING
from .interface import Call, Interface, Schema, described, record, reference, short_names, unenforceable
from .protobuf_rules import FIELD_OPTIONS, FieldRules
from .protobuf_types import HOLDING_NULL, SCALARS, WELL_KNOWN, map_keys
from .protoc import compile_proto

_CONSTRAINING = re.compile(r"validat|constraint", re.IGNORECASE)
_NO_VALUE = re.compile(r"(?:\A|_)(?:UNSPECIFIED|UNKNOWN|UNSET)\Z")
_DECLARING = ("message_type", "nested_type", "field", "extension", "oneof_decl", "service", "method")


class _Declaration(NamedTuple):
    comment: str
    place: str


def restate(document: Document, imports: Sequence[Document]) -> Interface:
    descriptors, names = compile_proto(document, imports)
    pool = descriptor_pool.DescriptorPool()
    declarations: dict[str, _Declaration] = {}
    for file in descriptors.file:
        try:
            pool.Add(file)
        except TypeError as error:
            raise SemanticError(Code.BAD_SCHEMA, str(error)[:500], names.get(file.name, file.name)) from None
        declarations.update(_declarations(file, names.get(file.name, file.name)))
    files = [pool.FindFileByName(file.name) for file in descriptors.file]
    return _Restater(pool, files, declarations).interface(files[-1])


def _declarations(file: FileDescriptorProto, name: str) -> Iterator[tuple[str, _Declaration]]:
    locations = {tuple(each.path): each for each in file.source_code_info.location}
    waiting: list[tuple[Any, str, tuple[int, ...]]] = [(file, file.package, ())]
    for holder, prefix, path in waiting:
        for part in (each for each in holder.DESCRIPTOR.fields if each.name in _DECLARING):
            for index, child in enumerate(getattr(holder, part.name)):
                full_name, own_path = f"{prefix}.{child.name}".lstrip("."), (*path, part.number, index)
                waiting.append((child, full_name, own_path))
                if at := locations.get(own_path):
                    comment = " ".join(f"{at.leading_comments} {at.trailing_comments}".split())
                    yield full_name, _Declaration(comment, f"{name}, line {at.span[0] + 1}")


class _Restater:
    def __init__(self, pool: Any, files: list[Any], declarations: dict[str, _Declaration]) -> None:
        self._pool, self._declarations = pool, declarations
        messages = [each for file in files for each in file.message_types_by_name.values()]
        for message in messages:
            messages += message.nested_types
        self._keys = short_names(
            {each.full_name: each.full_name.removeprefix(f"{each.file.package}.") for each in messages}
        )
        self._reached: dict[str, Any] = {}

    def interface(self, file: Any) -> Interface:
        methods = [method for service in file.services_by_name.values() for method in service.methods]
        names = short_names({f"{each.containing_service.name}.{each.name}": each.name for each in methods})
        calls = [
            Call(
                name,
                self._whole(method.input_type),
                self._whole(method.output_type),
                self._comment(method),
                method.GetOptions().deprecated,
            )
            for name, method in zip(names.values(), methods, strict=True)
        ]
        own = list(file.message_types_by_name.values())
        self._reached |= {message.full_name: message for message in own}
        definitions: dict[str, Schema] = {}
        while unread := [each for name, each in self._reached.items() if self._keys[name] not in definitions]:
            definitions |= {self._keys[message.full_name]: self._message(message) for message in unread}
        return Interface(definitions, calls, [self._keys[message.full_name] for message in own])

    def _whole(self, message: Any) -> Schema:
        schema, encoding = self._of_message(message)
        return schema | {ENCODING: encoding}

    def _of_message(self, message: Any) -> tuple[Schema, Encoding]:
        if message.full_name in WELL_KNOWN:
            schema, spelling = WELL_KNOWN[message.full_name]
            return schema, Encoding(spelling=spelling)
        self._reached[message.full_name] = message
        return reference(self._keys[message.full_name]), Encoding()

    def _message(self, message: Any) -> Schema:
        schema = record({}) | described(self._comment(message), message.GetOptions().deprecated)
        for field in (*message.fields, *self._pool.FindAllExtensions(message)):
            self._add_field(field, schema)
        for oneof in message.oneofs:
            self._add_oneof(oneof, schema)
        return schema | self._unread_options(message, self._options(message))

    def _add_oneof(self, oneof: Any, holder: Schema) -> None:
        keys, options = [*map(_key, oneof.fields)], self._options(oneof)
        for key in keys[:-1]:
            later = keys[keys.index(key) + 1 :]
            holder.setdefault("dependentSchemas", {})[key] = {"properties": dict.fromkeys(later, False)}
        if options.pop("[validate.required]", False) or options.pop("[buf.validate.oneof]", {}).get("required"):
            holder.setdefault("allOf", []).append({"not": {"properties": dict.fromkeys(keys, False)}})
        holder |= self._unread_options(oneof, options)

    def _add_field(self, field: Any, holder: Schema) -> None:
        schema, encoding = self._field_type(field)
        options, zero = self._options(field), _zero(field)
        numbered = {alias: name for alias, name in encoding.aliases if isinstance(alias, int)}
        rules = FieldRules({k: v for name in FIELD_OPTIONS for k, v in options.pop(name, {}).items()}, numbered)
        unread = self._unread_options(field, options | {f"[validate {rule}]": True for rule in rules.unread})
        constraints = rules.schemas
        is_required = rules.is_required or "REQUIRED" in options.get("[google.api.field_behavior]", ())
        if not field.has_presence:
            # Such a field can't be told from one that holds its zero, so its rules judge a message without it too.
            constraints = [*constraints, _other_than(zero)] if rules.is_required else constraints
            is_required |= not rules.allows(zero)
            holder |= unread
        if is_required or _is_required(field):
            holder["required"].append(_key(field))
        elif _has_default(field, zero):
            schema = schema | {"default": zero}
        held = field.message_type or field.enum_type
        encoding = replace(
            encoding,
            other_name="" if field.is_extension or field.name == field.json_name else field.name,
            null_is_absent=_is_repeated(field) or not (held and held.full_name in HOLDING_NULL),
        )
        about = described(self._comment(field), field.GetOptions().deprecated)
        holder["properties"][_key(field)] = (
            schema | about | unread | ({"allOf": constraints} if constraints else {}) | {ENCODING: encoding}
        )

    def _field_type(self, field: Any) -> tuple[Schema, Encoding]:
        if _is_map(field):
            key, value = field.message_type.fields
            values, encoding = self._single(value)
            return {"type": "object", "additionalProperties": values, **map_keys(SCALARS[key.type][0])}, encoding
        schema, encoding = self._single(field)
        return {"type": "array", "items": schema} if _is_repeated(field) else schema, encoding

    def _single(self, field: Any) -> tuple[Schema, Encoding]:
        if field.message_type:
            return self._of_message(field.message_type)
        if not field.enum_type:
            schema, spelling = SCALARS[field.type]
            return schema, Encoding(spelling=spelling)
        if field.enum_type.full_name in WELL_KNOWN:
            return self._of_message(field.enum_type)
        values = field.enum_type.values
        first: dict[int | str, str] = {}
        for value in values:
            first.setdefault(value.number, value.name)
        others = [(value.name, first[value.number]) for value in values if value.name != first[value.number]]
        return {"type": "string", "enum": [*first.values()]}, Encoding(aliases=(*first.items(), *others))

    def _comment(self, declared: Any) -> str:
        return self._declarations.get(declared.full_name, _Declaration("", "")).comment

    def _options(self, declared: Any) -> dict[str, Json]:
        """Custom options are extensions, which only the file's own pool can read."""
        options = declared.GetOptions()
        data = options.SerializeToString()
        try:
            own = self._pool.FindMessageTypeByName(options.DESCRIPTOR.full_name)
        except KeyError:
            return {}
        parsed = message_factory.GetMessageClass(own).FromString(data)
        written = json_format.MessageToDict(parsed, preserving_proto_field_name=True, descriptor_pool=self._pool)
        # Older runtimes write a repeated extension under its bare name.
        custom = (field for field, _ in parsed.ListFields() if field.is_extension)
        return {_key(field): written.get(_key(field), written.get(field.name)) for field in custom}

    def _unread_options(self, declared: Any, options: dict[str, Json]) -> Schema:
        flaws: Schema = {}
        for option in (key.strip("[]") for key, value in options.items() if value and _CONSTRAINING.search(key)):
            name = f"{declared.full_name}.{option.removeprefix('validate ')}"
            place = self._declarations.get(declared.full_name, _Declaration("", "its file")).place
            flaws |= unenforceable(name, f"the option {option} of {declared.name} ({place}) can't be enforced")
        return flaws


def _key(field: Any) -> str:
    return f"[{field.full_name}]" if field.is_extension else str(field.json_name)


# The runtime that AutoGen allows has only `label`, and the newest has none.
def _is_repeated(field: Any) -> bool:
    return bool(field.is_repeated if hasattr(field, "is_repeated") else field.label == FieldDescriptor.LABEL_REPEATED)


def _is_required(field: Any) -> bool:
    return bool(field.is_required if hasattr(field, "is_required") else field.label == FieldDescriptor.LABEL_REQUIRED)


def _is_map(field: Any) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def _zero(field: Any) -> Json:
    """What a reader takes the field to hold where it is left out. None for a message, NaN or an infinity."""
    if _is_repeated(field):
        return {} if _is_map(field) else []
    value = None if field.message_type else field.default_value
    if field.enum_type:
        return next(each.name for each in field.enum_type.values if each.number == value)
    if isinstance(value, float):
        digits = f"{value:.7g}" if field.type == FieldDescriptor.TYPE_FLOAT else value
        return float(digits) if math.isfinite(value) else None
    return base64.b64encode(value).decode() if isinstance(value, bytes) else value


def _has_default(field: Any, zero: Json) -> bool:
    """By custom an enumeration's zero stands for no value, so it is no default."""
    if zero is None or (field.enum_type and not _is_repeated(field) and _NO_VALUE.search(zero)):
        return False
    is_null = field.enum_type and field.enum_type.full_name in HOLDING_NULL
    return not is_null and (not field.has_presence or field.has_default_value)


def _other_than(zero: Json) -> Schema:
    counts: dict[type, Schema] = {list: {"minItems": 1}, dict: {"minProperties": 1}}
    return {"minLength": 1} if zero == "" else counts.get(type(zero), {"not": {"const": zero}})
