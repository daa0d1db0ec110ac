"""Where two fields' types, bounds, defaults, enumerations or units disagree."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from semantic.model import Field, Kind, UnitBasis, ValueType
from semantic.model.wording import describe_type
from semantic.units import encoding_of, example_unit, fits_quantity_kind, guess_unit

from ..comparison import ScoredPair
from ..term_index import TermEntry
from ..value_agreement import Agreement, compare_values, unit_of
from ..words import split_words
from .term_profiles import quoted

_USE_PAIRS = 400
# A value in one of these shows what it is, whether or not the other side names the format.
_EVIDENT_FORMATS = (None, "email", "uri")

_guess_unit = lru_cache(maxsize=2**12)(guess_unit)


def value_doubts(pair: ScoredPair) -> Iterator[str]:
    ones, others = _distinct_uses(pair.source), _distinct_uses(pair.target)
    if len(ones) * len(others) > _USE_PAIRS:
        yield "concepts use them with too many different types and units to check"
        return
    for one, other in product(ones, others):
        yield from _type_doubts(one, other)
        yield from _choice_doubts(one, other)
        yield from _default_doubts(one, other)
        yield from _unit_doubts(one, other)
        yield from _encoding_doubts(one, other)
        yield from _undeclared_units(pair.source, one, pair.target, other)


def _distinct_uses(entry: TermEntry) -> list[Field]:
    """A relation such as part-of holds another concept wherever it is used, which changes no doubt."""
    uses = {(None if use.value.element.concept else use.value, use.unit, use.default): use for use in entry.uses}
    return list(uses.values())


def _type_doubts(one: Field, other: Field) -> Iterator[str]:
    fit = compare_values(one, other)
    value, other_value = one.value.element, other.value.element
    if fit.datatype in (Agreement.DIFFERENT, Agreement.CLASH):
        yield f"they hold different types of value: {_both(value, other_value)}"
    elif not fit.same_number and (one.value.demands_array or other.value.demands_array):
        yield "one holds a list, and the other a single value"
    elif value.is_numeric and other_value.is_numeric:
        if fit.unit is Agreement.UNKNOWN and _scales_differ(value, other_value):
            yield f"neither has a unit, and their scales may differ: {_both(value, other_value)}"
    elif value.kind is other_value.kind is Kind.TEXT and _notations_differ(value, other_value):
        yield f"they may be written differently: {_both(value, other_value)}"


def _scales_differ(one: ValueType, other: ValueType) -> bool:
    """Whole numbers may count cents where fractions count dollars, and a count may start at 0 or at 1."""
    bounds = (one.minimum, other.minimum), (one.maximum, other.maximum)
    return one.kind != other.kind or any(ours and theirs and ours.value != theirs.value for ours, theirs in bounds)


def _notations_differ(one: ValueType, other: ValueType) -> bool:
    if one.format != other.format and not (one.format in _EVIDENT_FORMATS and other.format in _EVIDENT_FORMATS):
        return True
    return bool(one.patterns and other.patterns) and one.patterns != other.patterns


def _both(one: ValueType, other: ValueType) -> str:
    return f"one is {describe_type(one)}, the other {describe_type(other)}"


def _choice_doubts(one: Field, other: Field) -> Iterator[str]:
    ours, theirs = _choices(one), _choices(other)
    if ours and theirs:
        left, other_left = (
            [text for key, text in a.items() if key not in b] for a, b in ((ours, theirs), (theirs, ours))
        )
        if len(left) == len(ours):
            yield f"their enumerations share no value: one has {quoted(left)}, the other {quoted(other_left)}"
        elif (left and other_left) or ((left or other_left) and one.value.element.is_numeric):
            yield f"their enumerations differ in {quoted(left + other_left)}, so the shared values may differ too"
    elif ours or theirs:
        listing, free = (one, other) if ours else (other, one)
        values = quoted([*(ours or theirs).values()])
        yield f"only {listing.name} lists its values ({values}), and {free.name} may spell them otherwise"


def _choices(field: Field) -> dict[str, str]:
    texts = (str(choice.value) for choice in field.value.element.choices or () if choice.value is not None)
    return {_spelling(text): text for text in texts}


def _spelling(text: str) -> str:
    return "".join(split_words(text)) if text[:1].isalpha() else text


def _default_doubts(one: Field, other: Field) -> Iterator[str]:
    """Defaults in different units are the gate's to compare."""
    if one.default is None or other.default is None or unit_of(one) != unit_of(other):
        return
    defaults = (json.loads(field.default or "") for field in (one, other))
    ours, theirs = (_spelling(each) if isinstance(each, str) else each for each in defaults)
    if ours != theirs:
        yield f"their defaults differ: {one.default[:40]} and {other.default[:40]}"


def _unit_doubts(one: Field, other: Field) -> Iterator[str]:
    unit, other_unit = unit_of(one), unit_of(other)
    if unit and other_unit and compare_values(one, other).unit is Agreement.CLASH:
        yield f"{unit.symbol} can't be converted to {other_unit.symbol}"
    if one.names_unit and other.names_unit and not _may_share_kind(one, other):
        yield "they measure different quantity kinds"
    if one.unit and other.unit and one.unit.basis is other.unit.basis:
        is_same_hint = one.unit.basis is UnitBasis.HINTED and one.unit.text == other.unit.text
        if is_same_hint or (unit and unit == other_unit):
            return  # Two equal hints, right or wrong, leave nothing to convert.
    for field, known, counterpart in (one, unit, other), (other, other_unit, one):
        if field.unit is None:
            continue
        if field.unit.basis is UnitBasis.HINTED:
            yield f"the unit of {field.name} is only a hint: {field.unit.text}, from {field.unit.clue}"
        elif known is None:
            yield f"the unit of {field.name} can't be read"
        elif counterpart.names_unit:
            if {fits_quantity_kind(known, kind) for kind in counterpart.quantity_kinds} - {None} == {False}:
                yield f"{known.symbol} does not measure the quantity kind of {counterpart.name}"
        elif counterpart.unit is None:
            yield f"only one side gives a unit: {field.name} is in {known.symbol}"


def _encoding_doubts(one: Field, other: Field) -> Iterator[str]:
    ours, theirs = (encoding_of(each.remarks, unit_of(each)) for each in (one, other))
    if ours != theirs:
        yield f"their scale factors differ: {ours or 'none'} against {theirs or 'none'}"


def _may_share_kind(one: Field, other: Field) -> bool:
    examples = filter(None, map(example_unit, one.quantity_kinds))
    return {fits_quantity_kind(unit, kind) for unit in examples for kind in other.quantity_kinds} - {None} != {False}


def _undeclared_units(source: TermEntry, one: Field, target: TermEntry, other: Field) -> Iterator[str]:
    """The gate would pass these numbers on as they are, so any sign of a unit must be the same on both sides."""
    if (
        one.unit
        or other.unit
        or one.names_unit
        or other.names_unit
        or not (one.value.element.is_numeric or other.value.element.is_numeric)
    ):
        return
    guesses = _guess_unit(one.name, source.description), _guess_unit(other.name, target.description)
    if len({guess and guess.text for guess in guesses}) > 1:
        for field, guess in zip((one, other), guesses, strict=True):
            if guess:
                yield f"{field.name} seems to be in {guess.text}, from {guess.clue}, but does not declare it"
