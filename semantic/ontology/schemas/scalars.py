"""The constraints on text and numbers."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from semantic import limits
from semantic.errors import SemanticError
from semantic.model import Bound, Dialect, Pattern, ValueType
from semantic.model.text_formats import FORMATS

from .parts import Parts

_OTHER_NAMES = {"byte": "base64", "url": "uri", "guid": "uuid"} | {f"uuid{version}": "uuid" for version in "1345678"}
_INTEGER_RANGES = {f"int{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)} | {
    f"uint{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)
}
_TOO_LARGE = 10**limits.NUMBER_DIGITS
# These say how a value is stored or shown, and rule none out.
_HARMLESS_FORMATS = frozenset({"", "binary", "decimal", "double", "enum", "float", "password", "path"})


def constrain_text(value: ValueType, parts: Parts) -> ValueType:
    return replace(
        value,
        format=_text_format(parts),
        patterns=tuple(dict.fromkeys(_patterns(parts))),
        min_length=greatest_count(parts, "minLength"),
        max_length=least_count(parts, "maxLength"),
    )


def constrain_number(value: ValueType, parts: Parts) -> ValueType:
    lower = list(_bounds(parts, "minimum", "exclusiveMinimum"))
    upper = list(_bounds(parts, "maximum", "exclusiveMaximum"))
    for node in parts.having("format"):
        name = node.keywords["format"]
        if name in _INTEGER_RANGES:
            lower.append(Bound(Fraction(_INTEGER_RANGES[name][0])))
            upper.append(Bound(Fraction(_INTEGER_RANGES[name][1])))
        elif name not in _HARMLESS_FORMATS and _OTHER_NAMES.get(name, name) not in FORMATS:
            node.skip("format", f"{name[:100]} is not a format that we know")
    return replace(
        value,
        minimum=max(lower, key=lambda bound: (bound.value, bound.exclusive), default=None),
        maximum=min(upper, key=lambda bound: (bound.value, not bound.exclusive), default=None),
        multiple_of=_common_multiple(parts),
    )


def greatest_count(parts: Parts, keyword: str) -> int:
    return max(map(int, parts.values(keyword)), default=0)


def least_count(parts: Parts, keyword: str) -> int | None:
    return min(map(int, parts.values(keyword)), default=None)


def _text_format(parts: Parts) -> str | None:
    chosen = None
    for keyword in ("format", "contentEncoding"):
        for node in parts.having(keyword):
            written = node.keywords[keyword]
            name = _OTHER_NAMES.get(written) or written
            if name in FORMATS and chosen in (None, name):
                chosen = name
            elif name in FORMATS:
                node.skip(keyword, f"the value already has the format {chosen}")
            elif name not in _HARMLESS_FORMATS:
                node.skip(keyword, f"{name[:100]} is not a format of text that we know")
    return chosen


def _patterns(parts: Parts) -> Iterator[Pattern]:
    for node in parts.having("pattern"):
        pattern = Pattern(node.keywords["pattern"], Dialect.ECMA)
        try:
            pattern.compile()
        except SemanticError as error:
            node.skip("pattern", error.detail)
        else:
            yield pattern


def _bounds(parts: Parts, inclusive: str, exclusive: str) -> Iterator[Bound]:
    for node in parts.nodes:
        # In draft 4 and OpenAPI 3.0 the exclusive keyword is a flag on the other one.
        strict = node.keywords.get(exclusive, False)
        if inclusive in node.keywords:
            yield Bound(_written(node.keywords[inclusive]), exclusive=strict is True)
        if not isinstance(strict, bool):
            yield Bound(_written(strict), exclusive=True)


def _written(number: int | float) -> Fraction:
    return Fraction(repr(number)) if isinstance(number, float) else Fraction(number)


def _common_multiple(parts: Parts) -> Fraction | None:
    common = None
    for node in parts.having("multipleOf"):
        step = _written(node.keywords["multipleOf"])
        if common is not None:
            step = Fraction(math.lcm(common.numerator, step.numerator), math.gcd(common.denominator, step.denominator))
        if step < _TOO_LARGE:
            common = step
        else:
            node.skip("multipleOf", "with the others, it makes too large a number")
    return common
