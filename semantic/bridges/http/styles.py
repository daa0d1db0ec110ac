"""OpenAPI's styles, by which one parameter holds a list or an object: read, and written so that it reads back."""

from collections.abc import Callable
from urllib.parse import quote, unquote

from semantic._util.json_codec import read_json, write_json
from semantic.errors import Code, SemanticError
from semantic.model import Json, Kind
from semantic.model.operation import Location, Parameter

from .failures import UnfitValueError
from .forms import Pairs, nested_pairs
from .routes import Route
from .text_values import as_text, only_holds, option_of, typed

_SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}


def _prefix_and_separator(parameter: Parameter, is_object: bool) -> tuple[str, str]:
    if parameter.style == "label":
        return ".", "." if parameter.explode else ","
    if parameter.style == "matrix":
        named = f";{parameter.name}="
        return (named, ",") if not parameter.explode else (";", ";") if is_object else (named, named)
    return "", _SEPARATORS.get(parameter.style, ",")


def _is_json(parameter: Parameter) -> bool:
    return "json" in parameter.media_type


def _parsed(text: str, field: str) -> Json:
    try:
        return read_json(text)
    except SemanticError as error:
        raise UnfitValueError(Code.WRONG_TYPE, field, f"{field} must be JSON: {error.detail}") from None


def read_value(written: Json, parameter: Parameter, route: Route) -> Json:
    """`written` is what `nested` gives for the key of a query or a form."""
    declared = route.type_of(parameter.field)
    if isinstance(written, str) and not parameter.is_file:
        if _is_json(parameter):
            return _parsed(written, parameter.field)
        if not parameter.explode and parameter.style != "deepObject":
            return read_text(written, parameter, route)
        # A part of a multipart form holds an object as JSON, unless the file says otherwise.
        is_in_body = parameter.location is Location.BODY
        if is_in_body and written.startswith("{") and only_holds(declared.element, Kind.OBJECT):
            parsed = _parsed(written, parameter.field)
            return [parsed] if declared.kind is Kind.LIST else parsed
    if isinstance(written, list) and parameter.location is Location.BODY and only_holds(declared.element, Kind.OBJECT):
        return [_parsed(each, parameter.field) for each in written]
    return typed(written, declared, route.ontology)


def read_text(text: str, parameter: Parameter, route: Route) -> Json:
    """One text that holds the whole value. That of a path is still percent-encoded."""
    field, declared = parameter.field, route.type_of(parameter.field)
    decode: Callable[[str], str] = _unquoted if parameter.location is Location.PATH else str
    if _is_json(parameter):
        return _parsed(decode(text), field)
    is_object = only_holds(declared, Kind.OBJECT)
    prefix, separator = _prefix_and_separator(parameter, is_object)
    if not text.startswith(prefix):
        raise UnfitValueError(Code.WRONG_TYPE, field, f"{field} must start with {prefix}")
    text = text.removeprefix(prefix)
    if not (is_object or only_holds(declared, Kind.LIST) or (option_of(declared, Kind.LIST) and separator in text)):
        return typed(decode(text), declared, route.ontology)
    parts = text.split(separator) if text else []
    parts = [each.strip(" \t") for each in parts] if parameter.location is Location.HEADER else parts
    if not is_object:
        return typed([*map(decode, parts)], declared, route.ontology)
    parts = [piece for each in parts for piece in each.partition("=")[::2]] if parameter.explode else parts
    members = dict(zip(map(decode, parts[::2]), map(decode, parts[1::2]), strict=False))
    if len(members) * 2 != len(parts):
        raise UnfitValueError(Code.WRONG_TYPE, field, f"{field} must give each of its keys once, with a value")
    return typed(members, declared, route.ontology)


def _unquoted(text: str) -> str:
    try:
        return unquote(text, errors="strict")
    except UnicodeError:
        raise UnfitValueError(Code.MALFORMED_MESSAGE, "", "a path must be percent-encoded UTF-8") from None


def write_text(value: Json, parameter: Parameter) -> str:
    """That of a path is percent-encoded."""
    field = parameter.field
    encode: Callable[[str], str] = _quoted if parameter.location is Location.PATH else str
    if _is_json(parameter):
        return encode(write_json(value))
    prefix, separator = _prefix_and_separator(parameter, isinstance(value, dict))
    if not isinstance(value, dict | list):
        return prefix + encode(as_text(value, field))
    items = [piece for member in value.items() for piece in member] if isinstance(value, dict) else value
    parts = [as_text(each, field) for each in items]
    is_keyed = isinstance(value, dict) and parameter.explode
    # Most servers decode before they split, so encoding a separator would not keep it inside its item.
    if parts == [""] or any(separator[0] in each for each in parts) or (is_keyed and "=" in "".join(parts[::2])):
        detail = f"the receiver splits {field} at {separator!r}, so no item may hold that, or be empty and alone"
        raise UnfitValueError(Code.WRONG_TYPE, field, detail)
    if parameter.location is Location.HEADER and any(each != each.strip(" \t") for each in parts):
        raise UnfitValueError(Code.WRONG_TYPE, field, f"in a header, an item of {field} can't start or end in a space")
    parts = [*map(encode, parts)]
    if is_keyed:
        parts = [f"{key}={each}" for key, each in zip(parts[::2], parts[1::2], strict=True)]
    return prefix + separator.join(parts)


def _quoted(text: str) -> str:
    return quote(text, safe="")


def write_pairs(value: Json, parameter: Parameter, *, is_declared: bool = True) -> Pairs:
    """For a query or a form. A field of a form for which no style `is_declared` nests its keys."""
    name, field = parameter.name, parameter.field
    if _is_json(parameter) or not (parameter.explode or parameter.style == "deepObject"):
        return [(name, write_text(value, parameter))]
    if parameter.style != "deepObject" and value:
        if isinstance(value, list) and not any(isinstance(each, dict | list) for each in value):
            return [(name, as_text(each, field)) for each in value]
        if isinstance(value, dict) and is_declared:
            return [pair for key, each in value.items() for pair in nested_pairs(key, each, field)]
    return [*nested_pairs(name, value, field)]
