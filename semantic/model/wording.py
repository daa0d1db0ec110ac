"""Types and values in words, for errors and listings."""

import json
from collections.abc import Iterable
from fractions import Fraction

from .secrets import Secret
from .values import ANY, Bound, Choice, Json, Kind, Place, ValueType

_quoted = json.JSONEncoder(ensure_ascii=False).encode
_HUGE = 10**60
_NOUNS = {
    Kind.ANY: "any value",
    Kind.TEXT: "text",
    Kind.BOOLEAN: "true or false",
    Kind.INTEGER: "an integer",
    Kind.NUMBER: "a number",
    Kind.OBJECT: "an object",
}


def describe_type(value: ValueType) -> str:
    """A type with its constraints.

    >>> describe_type(ValueType(Kind.INTEGER, minimum=Bound(Fraction(1)), nullable=True))
    'an integer, at least 1, or null'
    """
    return ", ".join([_noun(value), *_limits(value)]) + (", or null" if value.nullable and value != ANY else "")


def show(value: Json) -> str:
    """A value as a short piece of JSON. Never raises, whatever a message holds."""
    if (type(value) is float and -1e15 < value < 1e15) or (type(value) is int and value.bit_length() < 64):
        return repr(value)
    if isinstance(value, dict | list | tuple):
        return "an object" if isinstance(value, dict) else "a list"
    if isinstance(value, Secret):
        return value.placeholder
    if isinstance(value, str):
        text = _quoted(value[:60]) + ("…" if len(value) > 60 else "")
        return text.encode(errors="backslashreplace").decode()
    if value is None or isinstance(value, bool | float):
        return json.dumps(value)
    if isinstance(value, int | Fraction):
        if not -_HUGE < value < _HUGE:
            return "a huge number"
        return str(value) if value.denominator == 1 else repr(float(value))
    return str(value)[:60] if hasattr(value, "as_integer_ratio") else f"a Python {type(value).__name__}"


def show_choice(choice: Choice) -> str:
    """With its label, unless that only spells the value."""
    label = choice.labels[0] if choice.labels else ""
    is_telling = label and [*filter(str.isalnum, label.lower())] != [*filter(str.isalnum, str(choice.value).lower())]
    return show(choice.value) + (f" ({show(label)[1:].replace(chr(34), '')})" if is_telling else "")


def listing(words: Iterable[str], most: int = 12) -> str:
    every = list(words)
    return ", ".join(every[:most]) + (f" and {len(every) - most} more" if len(every) > most else "")


def _noun(value: ValueType) -> str:
    if value.choices is not None:
        return f"one of {listing(map(show_choice, value.choices))}" if value.choices else "nothing"
    if value.places:
        places = zip(value.places, value.options, strict=True)
        return "; ".join(_at_place(place, option) for place, option in places if option.choices != ())
    if value.tag:
        return f"an object whose {value.tag.field} is {' or '.join(map(show, value.tag.values))}"
    if value.kind is Kind.LIST:
        return f"{'a list' if value.demands_array else 'one or a list'} of ({describe_type(value.item or ANY)})"
    if value.kind is Kind.UNION:
        return " or ".join(describe_type(option) for option in value.options)
    if value.format:
        from .text_formats import FORMATS

        return f"{FORMATS[value.format].expects} such as {FORMATS[value.format].example}"
    if value.kind is Kind.OBJECT and value.item and value.item.places:
        return f"an object of ({describe_type(value.item)})"
    return _NOUNS[value.kind]


def _at_place(place: Place, option: ValueType) -> str:
    key = place.key
    where = "any other" if key is None else f"at {key}" if isinstance(key, int) else f"under {key.text}"
    return f"{where}: {describe_type(option)}" + (f", in {place.unit.text}" if place.unit else "")


def _limits(value: ValueType) -> Iterable[str]:
    if value.minimum:
        yield f"{'over' if value.minimum.exclusive else 'at least'} {_bound(value.minimum)}"
    if value.maximum:
        yield f"{'under' if value.maximum.exclusive else 'at most'} {_bound(value.maximum)}"
    if value.multiple_of:
        yield f"a multiple of {show(value.multiple_of)}"
    if value.total_digits:
        yield f"of at most {value.total_digits} digit{'s' * (value.total_digits != 1)}"
    yield from _count(value.min_length, value.max_length, "character")
    # A required RDF field has at least one value, so that is not stated.
    implied = value.min_items == 1 and not value.demands_array
    yield from _count(0 if implied else value.min_items, value.max_items, "item")
    if value.unique:
        yield "without repeats"
    for pattern in value.patterns:
        yield f"matching {pattern.text}"


def _bound(bound: Bound) -> str:
    return bound.value if isinstance(bound.value, str) else show(bound.value)


def _count(least: int, most: int | None, thing: str) -> Iterable[str]:
    things = thing if (least if most is None else most) == 1 else f"{thing}s"
    if most is None:
        if least:
            yield f"at least {least} {things}"
    elif least == most:
        yield f"exactly {most} {things}"
    else:
        yield f"{least} to {most} {things}" if least else f"at most {most} {things}"
