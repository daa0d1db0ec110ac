"""Checks an assertion with `jsonschema-rs`. Patterns and formats are judged by our own code, and nothing is fetched."""

import json
import threading
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, TypeAlias

import jsonschema_rs

from semantic import limits
from semantic._util.json_codec import read_decimal
from semantic._util.parse_errors import SURROGATE
from semantic._util.work_budget import charge, too_slow
from semantic.errors import Code, SemanticError

from .assertions import DEFINITIONS, UNREAD, SchemaAssertion, Violation, subschemas_used
from .patterns import Dialect, Pattern
from .text_formats import FORMATS
from .values import Json
from .wording import show

Keys: TypeAlias = tuple[str | int, ...]
_Matches: TypeAlias = frozenset[tuple[str, str]]
"""Each pattern of a `patternProperties`, with each key of the value that it matches."""

_STEP = "x-step"
_FORMATS = {name: lambda text, fits=each.fits: bool(fits(text)) for name, each in FORMATS.items()}
_OF_SCHEMAS = ("properties", "dependentSchemas")
_DATA = ("const", "enum", "dependentRequired", "required", "type")
_RULING_OUT_A_KEY = ["dependentSchemas", "properties"]


class _Run(threading.local):
    """The validator takes an exception in one of our keywords for a plain failure, which `not` would turn round."""

    steps = 0
    stopped = ""


_run = _Run()


class _PatternKeyword:
    def __init__(self, parent_schema: Json, value: str, schema_path: Json) -> None:
        self._pattern = Pattern(value, Dialect.ECMA)

    def validate(self, instance: Json) -> None:
        if isinstance(instance, str) and SURROGATE.search(instance):
            _run.stopped = "holds text with half a surrogate pair"
        try:
            if isinstance(instance, str) and (_run.stopped or not self._pattern.matches(instance)):
                raise ValueError(f"{show(instance)} does not match {self._pattern.text}")
        except TimeoutError:
            _run.stopped = too_slow()


class _StepKeyword:
    """Guards each subschema, since references inside unions can take exponential time."""

    def __init__(self, parent_schema: Json, value: Json, schema_path: Json) -> None:
        pass

    def validate(self, instance: Json) -> None:
        _run.steps += 1
        if _run.steps > limits.ASSERTION_STEPS:
            _run.stopped = "has a schema that takes too many steps to check on this value; send a simpler one"
        if _run.stopped:
            raise ValueError(_run.stopped)


class Validator:
    def __init__(self, assertion: SchemaAssertion, subschemas: Mapping[str, str]) -> None:
        self._assertion = assertion
        names = subschemas_used(assertion.schema, subschemas)
        self._texts = {name: subschemas[name] for name in names if name in subschemas}
        # A waived part may stand under `not`, so the value passes if it does with that part either way.
        self._unread = (True, False) if UNREAD in names else (True,)
        self._key_patterns: set[str] = set()
        self._compiled = lru_cache(maxsize=32)(self._compile)

    def violations(self, value: Json, extra_key: Code) -> list[Violation]:
        """`extra_key` is the code for a key that may not be there. Raises where the check can't be finished."""
        if self._assertion.other_keys and isinstance(value, dict):
            value = {key: member for key, member in value.items() if key not in self._assertion.other_keys}
        _run.steps, _run.stopped = 0, ""
        found: list[Violation] = []
        try:
            charge()
            self._compiled(frozenset(), True)  # Finds the patterns of keys.
            matches = self._matches(value) if self._key_patterns else frozenset()
            if not any(self._compiled(matches, unread).is_valid(value) for unread in self._unread):
                stopped, _run.steps = _run.stopped, limits.ASSERTION_STEPS * 9 // 10
                errors = islice(self._compiled(matches, True).iter_errors(value), limits.PROBLEMS)
                found = [each for error in errors for each in _explained(error, extra_key)]
                found = [Violation((), Code.OUT_OF_RANGE, "breaks its schema")] if _run.stopped or not found else found
                _run.stopped = stopped
        except TimeoutError:
            _run.stopped = too_slow()
        except UnicodeError:
            return [Violation((), Code.WRONG_TYPE, "holds text with half a surrogate pair")]
        except (ValueError, TypeError, AttributeError, RecursionError, jsonschema_rs.ReferencingError) as error:
            cause = str(error).partition("\n")[0][:200]
            return [Violation((), Code.UNENFORCEABLE, f"has a schema that the validator can't use: {cause}")]
        if _run.stopped:
            raise SemanticError(Code.OUT_OF_RANGE, _run.stopped) from TimeoutError()
        return found

    def _matches(self, value: Json) -> _Matches:
        keys = set(_keys_in(value))
        patterns = [Pattern(text, Dialect.ECMA) for text in self._key_patterns]
        return frozenset((pattern.text, key) for pattern in patterns for key in keys if pattern.matches(key))

    def _compile(self, matches: _Matches, unread: bool) -> jsonschema_rs.Draft202012Validator:
        definitions: dict[str, Json] = {UNREAD: unread}

        def prepared(schema: Json) -> Json:
            """With the keys that match in place of each pattern, which the validator would read in its own way."""
            if isinstance(schema, list):
                return list(map(prepared, schema))
            if not isinstance(schema, dict):
                return schema
            patterned = schema.pop("patternProperties", {})
            for keyword, inner in schema.items():
                if keyword in _OF_SCHEMAS:
                    schema[keyword] = {key: prepared(each) for key, each in inner.items()}
                elif keyword not in _DATA:
                    schema[keyword] = prepared(inner)
            self._key_patterns = self._key_patterns.union(patterned)
            for pattern, inner in patterned.items():
                inner = prepared(inner)
                definitions[name := f"keys{len(definitions)}"] = inner
                members = schema.setdefault("properties", {})
                for key in (key for matched, key in matches if matched == pattern):
                    members[key] = {"allOf": [members.get(key, True), {"$ref": DEFINITIONS + name}]}
            return schema

        for name, text in self._texts.items():
            definitions[name] = {"if": {_STEP: True}, "then": prepared(_parsed(text)), "else": False}
        return jsonschema_rs.Draft202012Validator(
            {"allOf": [prepared(_parsed(self._assertion.schema))], "$defs": definitions},
            formats=_FORMATS,
            validate_formats=True,
            keywords={"pattern": _PatternKeyword, _STEP: _StepKeyword},
            mask="the value",
            offline=True,
        )


def _parsed(text: str) -> Json:
    return json.loads(text, parse_float=read_decimal)


def _keys_in(value: Json) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from _keys_in(inner)


def _explained(error: jsonschema_rs.ValidationError, extra_key: Code) -> list[Violation]:
    keys, keyword, about = tuple(error.instance_path), error.kind.name, error.kind.as_dict()
    if keyword == "required":
        return [Violation((*keys, about["property"]), Code.MISSING_FIELD, f"needs {about['property']} here; add it")]
    if keyword in ("additionalProperties", "unevaluatedProperties"):
        return [Violation((*keys, key), extra_key, f"takes no key {show(key)}") for key in about["unexpected"]]
    if keyword == "propertyNames":
        key = about["error"].instance
        return [Violation((*keys, key), extra_key, f"takes no key {show(key)}: {about['error'].message[:300]}")]
    if keyword in ("anyOf", "oneOf"):
        return _of_options(keys, about.get("context", ()), extra_key)
    code = Code.WRONG_TYPE if keyword in ("type", "format") else Code.OUT_OF_RANGE
    reason = error.message[:300]
    if keyword == "not":
        reason = "the value is one that it rules out" + (
            "" if DEFINITIONS in error.message else f", {_ruled_out(about)}"
        )
    elif keyword == "falseSchema":
        way = [*error.schema_path][-4:]
        beside = f" beside {way[1]}; send only one of the two" if way[::2] == _RULING_OUT_A_KEY else ""
        reason = f"it allows no such value or key there{beside}"
    elif keyword == "contains":
        reason = "too few or too many of the items are of the kind that it counts"
    return [Violation(keys, code, f"breaks its schema: {reason}")]


def _ruled_out(about: Mapping[str, Any]) -> str:
    return f"by not: {json.dumps(about['schema'], ensure_ascii=False, default=str)[:300]}"


def _of_options(keys: Keys, options: Any, extra_key: Code) -> list[Violation]:
    """The problems with the option that the sender probably meant."""
    if not all(options):
        return [Violation(keys, Code.WRONG_TYPE, "must fit exactly one of its options, and the value fits several")]
    likeliest = min(options, key=lambda errors: (any(map(_is_other_kind, errors)), len(errors)), default=())
    found = (each for error in likeliest for each in _explained(error, extra_key))
    return [each._replace(detail=f"fits none of its options, and for the nearest it {each.detail}") for each in found]


def _is_other_kind(error: jsonschema_rs.ValidationError) -> bool:
    return error.kind.name in ("const", "enum", "type")
