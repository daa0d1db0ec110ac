"""Tests of one term of a content graph: its datatype, facets, kind of node, and order."""

import json
from fractions import Fraction

from semantic import units
from semantic.errors import SemanticError
from semantic.model import Bound, Json, Kind, ValueType
from semantic.model.content import NUMBERS, identity_of
from semantic.model.text_formats import FORMATS, read_moment

from ..narrowing import amount
from ..rdf.namespaces import local_name
from .content_graph import Term

_SCALES = (("local-date-time", "zoned-date"), ("local-time",), ("duration",), ("year-month",))
_WIDEST_OFFSET = 14 * 3600


def has_kind(term: Term, wanted: ValueType) -> bool:
    """JSON has no datatypes, so a value is of each one that it can be read as."""
    value = term.value
    if wanted.kind is Kind.ANY or wanted.choices is not None:
        return True
    if not term.is_literal:
        return False
    if wanted.kind is Kind.TEXT:
        if wanted.format is None:
            return isinstance(value, str) and term.declared.format is None
        return isinstance(value, str) and bool(FORMATS[wanted.format].fits(value))
    if wanted.kind is Kind.BOOLEAN:
        return isinstance(value, bool)
    number = _number(value)
    return number is not None and wanted.is_numeric and (wanted.kind is Kind.NUMBER or number.denominator == 1)


def has_facets(term: Term, wanted: ValueType) -> bool:
    """Raises TimeoutError for a pattern that is too slow."""
    if wanted.choices is not None and not any(_is(term, each.value, each.iri) for each in wanted.choices):
        return False
    if wanted.patterns or wanted.min_length or wanted.max_length is not None:
        text = _lexical_form(term)
        if text is None or len(text) < wanted.min_length:
            return False
        if wanted.max_length is not None and len(text) > wanted.max_length:
            return False
        if not all(pattern.matches(text) for pattern in wanted.patterns):
            return False
    if wanted.multiple_of and (_number(term.value) or 0) % wanted.multiple_of:
        return False
    if wanted.total_digits and not wanted.has_digits_for(_number(term.value) or Fraction(0)):
        return False
    low, high = wanted.minimum, wanted.maximum
    return (not low or is_below(low.value, literal(term), or_equal=not low.exclusive)) and (
        not high or is_below(literal(term), high.value, or_equal=not high.exclusive)
    )


def has_node_kind(term: Term, kind: str) -> bool:
    """Text in a field of no stated type may be read as an IRI."""
    may_be_iri = term.declared.kind is Kind.ANY and isinstance(term.value, str) and FORMATS["iri"].fits(term.value)
    own = "Literal" if term.is_literal else "IRI" if term.iri else "BlankNode"
    allowed = local_name(kind).split("Or")
    return own in allowed or (bool(may_be_iri) and "IRI" in allowed)


def literal(term: Term) -> Json:
    return term.value if term.is_literal else None


def is_below(first: Json, second: Json, *, or_equal: bool) -> bool:
    """False for values that can't be compared."""
    low, high = _number(first), _number(second)
    if isinstance(first, str) and isinstance(second, str):
        for formats in _SCALES:
            if (one := _position(first, formats)) and (other := _position(second, formats)):
                # A time without an offset may lie either way, so it must clear the other by that much.
                low, high = one[0] + (_WIDEST_OFFSET if one[1] != other[1] else 0), other[0]
                break
        else:
            if any(FORMATS["duration"].fits(each) for each in (first, second)):
                return False
            return first <= second if or_equal else first < second
    elif isinstance(first, bool) and isinstance(second, bool):
        low, high = Fraction(first), Fraction(second)
    return low is not None and high is not None and (low <= high if or_equal else low < high)


def _position(text: str, formats: tuple[str, ...]) -> tuple[Fraction, bool] | None:
    for name in formats:
        if FORMATS[name].fits(text) and (seconds := amount(Bound(text), name)) is not None:
            moment = read_moment(text, name)
            return seconds, bool(moment and moment.has_offset)
    return None


def _number(value: Json) -> Fraction | None:
    try:
        return units.exact(value) if isinstance(value, NUMBERS) and not isinstance(value, bool) else None
    except SemanticError:
        return None


def _is(term: Term, value: Json, iri: str | None) -> bool:
    if iri and term.iri:
        return term.iri == iri
    return term.is_literal and (term.identity == identity_of(value) or (iri is not None and term.value == iri))


def _lexical_form(term: Term) -> str | None:
    if term.iri or isinstance(term.value, str):
        return term.iri or term.value
    return None if isinstance(term.value, dict | list) else json.dumps(term.value, default=str).strip('"')
