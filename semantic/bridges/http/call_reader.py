"""Reads the fields of a call from its path, query, headers and body, as the sender's OpenAPI file says."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from starlette.requests import cookie_parser

from semantic._util.json_codec import read_json
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Json, Kind
from semantic.model.operation import Location, Parameter, essence
from semantic.model.operation_rows import concepts_held
from semantic.model.wording import show

from .failures import ProxyError, UnfitValueError
from .forms import FORM, MULTIPART, Pairs, nested, read_multipart, read_urlencoded
from .routes import Route
from .styles import read_text, read_value
from .text_values import Upload, only_holds, typed


@dataclass(slots=True)
class Incoming:
    """A call as it came. `headers` have their names in lower case, and a byte for each character."""

    path_values: dict[str, str]
    query: Pairs
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""


def read_call(route: Route, call: Incoming) -> dict[str, Json]:
    places, fields = route.places, {}
    for parameter in places[Location.PATH]:
        if parameter.name in call.path_values:
            fields[parameter.field] = read_text(call.path_values[parameter.name], parameter, route)
    if undeclared := len(call.path_values) > len(fields) and call.path_values.keys() - fields.keys():
        raise UnfitValueError(Code.UNKNOWN_FIELD, min(undeclared), "the sender's file lacks this parameter of its path")
    if call.query:
        fields |= _read_query(route, call.query)
    for parameter in places[Location.HEADER]:
        if (text := call.headers.get(parameter.name.lower())) is not None:
            fields[parameter.field] = read_text(_header_text(text, parameter), parameter, route)
    for parameter in places[Location.COOKIE]:
        if (text := cookie_parser(call.headers.get("cookie", "")).get(parameter.name)) is not None:
            fields[parameter.field] = read_text(_header_text(text, parameter), parameter, route)
    return fields | _read_body(route, call) if call.body else fields


def _header_text(text: str, parameter: Parameter) -> str:
    if not text.isascii():
        raise UnfitValueError(Code.WRONG_TYPE, parameter.field, f"the header {parameter.name} must be ASCII")
    return text


def _read_query(route: Route, pairs: Pairs) -> dict[str, Json]:
    pairs = [pair for pair in pairs if pair[0] not in route.keys_in_query]
    for whole in route.places[Location.WHOLE_QUERY]:
        return {whole.field: typed(nested(pairs), route.type_of(whole.field), route.ontology)}
    declared = route.places[Location.QUERY]
    fields, others = _read_pairs(route, pairs, declared)
    for name in others:
        hint = did_you_mean(name, (each.name for each in declared))
        detail = f"{route.concept.name} has no parameter {show(name)} in its query{hint}"
        raise UnfitValueError(Code.UNKNOWN_FIELD, name, detail)
    return fields


def _read_pairs(route: Route, pairs: Pairs, declared: Collection[Parameter]) -> tuple[dict[str, Json], dict[str, Json]]:
    """The fields of these parameters, and what is left."""
    written = nested(pairs, route.bracketed_names)
    fields = {each.field: read_value(written.pop(each.name), each, route) for each in declared if each.name in written}
    # An exploded object gives its keys without its own name.
    for parameter in declared if written else ():
        value = route.type_of(parameter.field)
        is_spread = parameter.style != "deepObject" and parameter.explode and only_holds(value, Kind.OBJECT)
        if is_spread and parameter.field not in fields and not parameter.media_type:
            names = {own.name for concept in concepts_held(route.ontology, value) for own in concept.fields}
            if members := {key: written.pop(key) for key in list(written) if key in names or not names}:
                fields[parameter.field] = typed(members, value, route.ontology)
    return fields, written


def _read_body(route: Route, call: Incoming) -> dict[str, Json]:
    declared = essence(route.operation.media_type)
    content_type = call.headers.get("content-type") or declared
    if call.headers.get("content-encoding", "identity").lower() != "identity":
        raise ProxyError(415, Code.BAD_REQUEST, "The proxy reads no compressed call; send it without Content-Encoding")
    kind, whole = essence(content_type), next(iter(route.places[Location.WHOLE_BODY]), None)
    if whole and not is_structured(declared):
        return {whole.field: Upload.of(call.body, content_type)}
    if not is_structured(kind):
        expected = f"send {declared}" if declared else f"{route.concept.name} takes no body"
        raise ProxyError(415, Code.BAD_REQUEST, f"The proxy can't read a body of {show(kind)}; {expected}")
    if kind in (FORM, MULTIPART):
        pairs = read_urlencoded(call.body) if kind == FORM else read_multipart(call.body, content_type)
        if whole:
            return {whole.field: typed(nested(pairs), route.type_of(whole.field), route.ontology)}
        fields, others = _read_pairs(route, pairs, route.places[Location.BODY])
        members = {key: read_value(each, Parameter(key, Location.BODY, key), route) for key, each in others.items()}
        fields |= _of_body(route, members)
        # Some servers need a file after the fields that describe it, so the order stays.
        return {key: fields[key] for key, _ in pairs if key in fields} | fields
    try:
        content = read_json(call.body)
    except SemanticError as error:
        raise UnfitValueError(Code.MALFORMED_MESSAGE, "", error.detail) from None
    if whole:
        return {whole.field: content}
    if content is None and not declared:
        return {}
    if not isinstance(content, dict):
        raise UnfitValueError(Code.WRONG_TYPE, "", f"the body must be an object, not {show(content)}")
    return _of_body(route, content)


def _of_body(route: Route, members: dict[str, Json]) -> dict[str, Json]:
    """A key of the body never stands in for a parameter that belongs elsewhere."""
    for name in members.keys() & route.parameters.keys():
        if (location := route.parameters[name].location) is not Location.BODY:
            raise UnfitValueError(Code.UNKNOWN_FIELD, name, f"{name} belongs in the {location}, not in the body")
    return members


def is_structured(kind: str) -> bool:
    """Whether a body of this media type has fields. JSON Lines is no single value."""
    return kind in (FORM, MULTIPART, "*/*") or kind.endswith(("/json", "+json"))
