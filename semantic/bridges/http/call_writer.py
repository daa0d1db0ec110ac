"""Writes the fields of a call to their places, as the receiver's OpenAPI file says. No value can leave its place."""

import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

from semantic._util.json_codec import write_json
from semantic.errors import Code
from semantic.model import Json
from semantic.model.operation import Location, Parameter, essence

from ..credentials import CONNECTION_HEADERS
from .call_reader import is_structured
from .failures import UnfitValueError
from .forms import BYTES, FORM, MULTIPART, Pairs, media_type_of, nested_pairs, write_multipart, write_urlencoded
from .routes import Route, RouteTable
from .styles import write_pairs, write_text
from .text_values import Upload, as_text

JSON = "application/json"
# Some servers decode a path before they resolve it, and some ignore what follows a semicolon in a segment.
_DOT_SEGMENT = re.compile(r"(?:^|[/\\])\.\.?(?:$|[/\\;])")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_HEADER_VALUE = re.compile(r"(?:[!-~](?:[ -~]*[!-~])?)?")
_HEADER_NAME = re.compile(r"[\w.-]+", re.ASCII)
_COOKIE_VALUE = re.compile(r"[!#-+\--:<-\[\]-~]*")


@dataclass(slots=True)
class Outgoing:
    path: str
    """What follows the base path, percent-encoded."""
    query: Pairs
    headers: dict[str, str]
    body: bytes = b""


def write_call(route: Route, fields: dict[str, Json], table: RouteTable) -> Outgoing:
    try:
        call = Outgoing(_write_path(route, fields, table), _write_query(route, fields), _write_headers(route, fields))
        _write_body(route, fields, call)
    except UnicodeError:
        detail = "the call holds bytes that are not text, which the receiver takes only as a file or a raw body"
        raise UnfitValueError(Code.WRONG_TYPE, "", detail) from None
    return call


def _write_path(route: Route, fields: dict[str, Json], table: RouteTable) -> str:
    values = {}
    for parameter in route.places[Location.PATH]:
        values[parameter.name] = text = write_text(fields.get(parameter.field), parameter)
        if not text or _DOT_SEGMENT.search(plain := unquote(text)) or _CONTROL.search(plain):
            detail = f"{parameter.field} goes in the receiver's path, so it can't be empty, . or .., or break a line"
            raise UnfitValueError(Code.OUT_OF_RANGE, parameter.field, detail)
    try:
        path = route.path_with(values)
    except KeyError as error:
        raise UnfitValueError(Code.MISSING_FIELD, error.args[0], "the receiver's file lacks this parameter") from None
    if not values:
        return path
    method = route.operation.method
    found = table.find(method, path)
    if found and found[1].items() <= values.items() and "%2F" in path:
        # A server that decodes a slash first must not find another operation.
        found = table.find(method, path.replace("%2F", "/")) or found
    if not (found and found[0].operation.path == route.operation.path and found[1].items() <= values.items()):
        detail = f"these values would make the path of {route.concept.name} name another operation or other values"
        raise UnfitValueError(Code.OUT_OF_RANGE, route.places[Location.PATH][-1].field, detail)
    return path


def _write_query(route: Route, fields: dict[str, Json]) -> Pairs:
    pairs = []
    for whole in route.places[Location.WHOLE_QUERY]:
        if whole.field in fields:
            pairs += _form_pairs(route, _members(fields[whole.field], whole.field), {}, FORM)
    declared = {each.field: each for each in route.places[Location.QUERY]}
    pairs += _form_pairs(route, {name: fields[name] for name in declared if name in fields}, declared, FORM)
    for _, value in pairs:
        value.encode()  # Raises for bytes that are not text.
    return pairs


def _members(value: Json, field: str) -> dict[str, Json]:
    if not isinstance(value, dict):
        raise UnfitValueError(Code.WRONG_TYPE, field, f"the receiver takes {field} as a form, so it must be an object")
    return value


def _form_pairs(route: Route, members: dict[str, Json], declared: dict[str, Parameter], kind: str) -> Pairs:
    pairs = []
    for name, value in members.items():
        parameter = declared.get(name) or Parameter(name, Location.BODY, name)
        if "[" in name and name not in route.bracketed_names:
            raise UnfitValueError(Code.WRONG_TYPE, name, "a key with a bracket would move inside the receiver's form")
        if kind == MULTIPART and parameter.style == "form" and parameter.explode:
            own = _parts(value, parameter)
        else:
            own = write_pairs(value, parameter, is_declared=name in declared)
        if isinstance(value, dict) and any(_is_taken(key, parameter, route, members) for key, _ in own):
            raise UnfitValueError(Code.WRONG_TYPE, name, f"a key of {name} would stand for another parameter")
        pairs += own
    return pairs


def _is_taken(key: str, parameter: Parameter, route: Route, members: dict[str, Json]) -> bool:
    name = key.partition("[")[0]
    names = {*members, *(each.name for each in route.operation.parameters), *route.keys_in_query}
    return name != parameter.name and name in names


def _parts(value: Json, parameter: Parameter) -> Pairs:
    """Each item of a list is a part, and an object is JSON."""
    name = parameter.name
    if "json" in parameter.media_type and not parameter.is_file:
        return [(name, Upload.of(write_json(value).encode(), JSON))]
    if value == []:
        return [*nested_pairs(name, value, parameter.field)]
    parts: Pairs = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict | list):
            parts.append((name, Upload.of(write_json(item).encode(), JSON)))
        elif parameter.is_file and not (isinstance(item, Upload) and item.filename is not None):
            data = as_text(item, parameter.field).encode(errors="surrogateescape")
            parts.append((name, Upload.of(data, media_type_of(item, parameter.media_type), name)))
        else:
            parts.append((name, as_text(item, parameter.field)))
    return parts


def _write_headers(route: Route, fields: dict[str, Json]) -> dict[str, str]:
    headers, cookies = {}, []
    for parameter in route.places[Location.HEADER]:
        if parameter.field in fields:
            name = parameter.name.lower()
            if name in CONNECTION_HEADERS or not _HEADER_NAME.fullmatch(name):
                raise UnfitValueError(Code.UNALIGNED_FIELD, parameter.field, f"no call may set the header {name}")
            headers[name] = _header_value(fields[parameter.field], parameter, _HEADER_VALUE)
    for parameter in route.places[Location.COOKIE]:
        if parameter.field in fields:
            value = _header_value(fields[parameter.field], parameter, _COOKIE_VALUE)
            cookies.append(f"{quote(parameter.name)}={value}")
    for parameter in route.places[Location.UNKNOWN]:
        if parameter.field in fields:
            raise UnfitValueError(Code.UNALIGNED_FIELD, parameter.field, "the receiver's file gives it no place")
    return headers | {"cookie": "; ".join(cookies)} if cookies else headers


def _header_value(value: Json, parameter: Parameter, form: re.Pattern[str]) -> str:
    if not form.fullmatch(text := write_text(value, parameter)):
        allowed = "ASCII on one line, with no space at its ends"
        allowed = allowed if form is _HEADER_VALUE else "ASCII with no space, quote, comma, semicolon or backslash"
        detail = f"{parameter.field} goes in a {parameter.location} of the receiver, which holds only {allowed}"
        raise UnfitValueError(Code.OUT_OF_RANGE, parameter.field, detail)
    return text


def _write_body(route: Route, fields: dict[str, Json], call: Outgoing) -> None:
    elsewhere = {name for name, each in route.parameters.items() if each.location is not Location.BODY}
    content: Json = {name: value for name, value in fields.items() if name not in elsewhere}
    media_type, whole = route.operation.media_type, next(iter(route.places[Location.WHOLE_BODY]), None)
    if content and (whole or not media_type):
        raise UnfitValueError(Code.UNALIGNED_FIELD, min(content), f"{route.concept.name} has no place for it")
    if whole and whole.field in fields:
        content = fields[whole.field]
    elif not content and (whole or not media_type or route.concept.without_body is not None):
        return
    call.body, call.headers["content-type"] = _encoded(route, content, whole.field if whole else "")


def _encoded(route: Route, content: Json, field: str) -> tuple[bytes, str]:
    media_type = route.operation.media_type
    kind, declared = essence(media_type), {each.field: each for each in route.places[Location.BODY]}
    if kind == FORM:
        return write_urlencoded(_form_pairs(route, _members(content, field), declared, kind)).encode(), FORM
    if kind == MULTIPART:
        return write_multipart(_form_pairs(route, _members(content, field), declared, kind))
    if is_structured(kind):
        return write_json(content).encode(), JSON if "*" in kind else media_type
    if not isinstance(content, str):
        raise UnfitValueError(Code.WRONG_TYPE, field, f"the proxy can't write fields as {kind}")
    return content.encode(errors="surrogateescape"), media_type_of(content, BYTES) if "*" in kind else media_type
