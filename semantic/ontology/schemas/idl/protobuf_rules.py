"""The options of protovalidate, and of protoc-gen-validate before it, as JSON Schema."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress

import jsonschema_rs

from semantic.model import Json

from .interface import Schema

FIELD_OPTIONS = ("[buf.validate.field]", "[validate.rules]")
_NUMERIC = re.compile(r"[su]?(?:int|fixed)\d\d|float|double|duration")
_BOUNDS = {"gt": "exclusiveMinimum", "gte": "minimum", "lt": "exclusiveMaximum", "lte": "maximum"}
_COUNTS = {
    "len": ("minLength", "maxLength"),
    "min_len": ("minLength",),
    "max_len": ("maxLength",),
    "min_items": ("minItems",),
    "max_items": ("maxItems",),
    "min_pairs": ("minProperties",),
    "max_pairs": ("maxProperties",),
}
_FORMATS = {"email": "email", "hostname": "hostname", "ipv4": "ipv4", "ipv6": "ipv6", "uri": "uri", "uuid": "uuid"}
_AFFIXES = {"prefix": "^{}", "suffix": "{}$", "contains": "{}"}
# We refuse NaN, infinities and unlisted numbers of an enumeration in any case.
_ALWAYS_MET = ("defined_only", "example", "finite")
_ONLY_IN_RE2 = re.compile(r"\[:|\\[QCz]|\\x\{")


class FieldRules:
    """`unread` names the rules that JSON Schema can't say."""

    def __init__(self, rules: Mapping[str, Json], enumerated: Mapping[int, str]) -> None:
        self._enumerated = enumerated
        self.unread: list[str] = []
        self.is_required = False
        self.skips_zero = False
        self.schemas = self._read(rules)

    def allows(self, zero: Json) -> bool:
        with suppress(ValueError):
            return self.skips_zero or all(
                jsonschema_rs.is_valid(each, zero, validate_formats=True) for each in self.schemas
            )
        return False

    def _read(self, rules: Mapping[str, Json], *, is_inner: bool = False) -> list[Schema]:
        if rules.get("ignore") == "IGNORE_ALWAYS":
            return []
        schemas: list[Schema] = []
        for kind, own in rules.items():
            if kind == "required":
                self.is_required |= own and not is_inner
            elif kind == "ignore":
                self.skips_zero |= own != "IGNORE_UNSPECIFIED" and not is_inner
            elif isinstance(own, dict):
                schemas += self._of_kind(kind, own, is_inner)
            else:
                self.unread.append(kind)
        return schemas

    def _of_kind(self, kind: str, rules: Mapping[str, Json], is_inner: bool) -> list[Schema]:
        schemas = []
        for rule, value in rules.items():
            if rule == "required":
                self.is_required |= value and not is_inner
            elif rule == "ignore_empty":
                self.skips_zero |= value and not is_inner
            elif rule in _ALWAYS_MET or (value is False and rule != "const"):
                continue
            elif schema := self._schema(kind, rule, value, rules):
                schemas.append(schema)
            else:
                self.unread.append(f"{kind}.{rule}")
        return schemas

    def _schema(self, kind: str, rule: str, value: Json, beside: Mapping[str, Json]) -> Schema | None:
        if kind in ("string", "repeated", "map") and rule in _COUNTS:
            return dict.fromkeys(_COUNTS[rule], int(value))
        if kind in ("repeated", "map"):
            if rule in ("items", "values"):
                inner = {"allOf": self._read(value, is_inner=True) or [{}]}
                return {"items" if rule == "items" else "additionalProperties": inner}
            return {"uniqueItems": True} if rule == "unique" else None
        if _NUMERIC.fullmatch(kind):
            with suppress(ValueError):
                return _of_number(rule, value, beside)
        if kind == "enum":
            return _listed(rule, value, self._enumerated.get)
        if kind == "string":
            return _of_text(rule, value)
        return {"const": value} if (kind, rule) == ("bool", "const") else None


def _listed(rule: str, value: Json, read: Callable[[Json], Json]) -> Schema | None:
    if rule not in ("const", "in", "not_in"):
        return None
    listed = {"enum": [read(each) for each in ([value] if rule == "const" else value)]}
    return {"not": listed} if rule == "not_in" else listed


def _number(written: Json) -> int | float:
    """As the JSON mapping writes one, or a duration. Raises ValueError for NaN and the infinities."""
    if not isinstance(written, str):
        return written  # type: ignore[no-any-return]
    digits = written.removesuffix("s")
    return float(digits) if "." in digits else int(digits)


def _of_number(rule: str, value: Json, beside: Mapping[str, Json]) -> Schema | None:
    if rule not in _BOUNDS:
        return _listed(rule, value, _number)
    bounds = {key: _number(beside[key]) for key in _BOUNDS if key in beside}
    lower, upper = bounds.get("gt", bounds.get("gte")), bounds.get("lt", bounds.get("lte"))
    if lower is not None and upper is not None and upper < lower:
        # Bounds in this order mean the numbers outside them.
        return {"not": {"allOf": [{"not": {_BOUNDS[key]: bound}} for key, bound in bounds.items()]}}
    return {_BOUNDS[rule]: bounds[rule]}


def _of_text(rule: str, value: Json) -> Schema | None:
    if rule in _FORMATS:
        return {"format": _FORMATS[rule]}
    if rule == "pattern":
        return None if _ONLY_IN_RE2.search(value) else {"pattern": value}
    if rule in _AFFIXES or rule == "not_contains":
        literal = re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", value)
        return {"pattern": _AFFIXES[rule].format(literal)} if rule in _AFFIXES else {"not": {"pattern": literal}}
    return _listed(rule, value, str)
