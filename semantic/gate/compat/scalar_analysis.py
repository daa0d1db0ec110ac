"""The outlook for a single value: does all that the sender allows fit the receiver?"""

import math
from collections.abc import Iterator
from fractions import Fraction

from semantic.errors import Code, SemanticError
from semantic.model import Bound, Json, Kind, Rounding, TimeFormat, ValueType
from semantic.model.text_formats import FORMATS
from semantic.model.wording import listing, show
from semantic.units import Conversion

from ..convert import TICKS_A_SECOND, Converter
from ..field_spec import FieldSpec
from ..rules.read import TableStep
from ..scaling import UNCHANGED
from ..state import CheckState, CheckStep
from ..steps.scalar_steps import ScalarStep
from .analysis import Analysis, Risk

# For each format, the others that all its texts are in too.
_ALSO_IN = {
    "date-time": {"local-date-time"},
    "date": {"zoned-date"},
    "time": {"local-time"},
    "uri": {"uri-reference", "iri", "iri-reference"},
    "uri-reference": {"iri-reference"},
    "iri": {"iri-reference"},
}
_WRITABLE_SECONDS = (-62_135_596_800, 253_402_300_799)

Interval = tuple[float | Fraction, float | Fraction]


def analyse_scalar(step: ScalarStep) -> Analysis:
    converter = step.converter
    if converter is None:
        return Analysis()
    if (every := _every_value(step.sender)) is not None:
        return _try_each(step, step.sender, every)
    try:
        if converter.retimes:
            return Analysis(list(_time_risks(converter)))
        return _of_number(converter) if step.sender.type.is_numeric else _of_text(converter)
    except SemanticError as error:
        if _may_bring_its_unit(step.sender, error.code):
            return Analysis([Risk(error.code, error.detail)])
        return Analysis.always_fails(error.code, error.detail)


def analyse_table(table: TableStep) -> Analysis:
    if (every := _every_value(table.sender)) is not None:
        return _try_each(table, table.sender, every)
    known = listing(show(key) for key, _ in table.rows)
    return Analysis([Risk(Code.UNALIGNED_VALUE, f"the rule's table has only {known}; add rows for other values")])


def _every_value(spec: FieldSpec) -> list[Json] | None:
    if spec.type.choices is not None:
        return [choice.value for choice in spec.type.choices if choice.value is not None]
    return [True, False] if spec.kind is Kind.BOOLEAN else None


def _try_each(step: CheckStep, sender: FieldSpec, values: list[Json]) -> Analysis:
    failures = []
    for value in values:
        state = CheckState(value)
        step.run(value, None, state)
        failures += [(value, problem) for problem in state.problems.values()]
    if not failures:
        return Analysis()
    first = failures[0][1]
    others = f" (so too {listing(show(value) for value, _ in failures[1:])})" if len(failures) > 1 else ""
    hopeless = len(failures) == len(values) and not _may_bring_its_unit(sender, first.code)
    return Analysis([Risk(first.code, first.detail + others)], always_fails_if=[[]] * hopeless)


def _may_bring_its_unit(sender: FieldSpec, code: str) -> bool:
    """Whether a value that comes with its own unit can still pass."""
    return code in (Code.UNIT_MISSING, Code.AMBIGUOUS_UNIT) and not sender.unit


def _narrower(converter: Converter, code: Code = Code.OUT_OF_RANGE) -> Risk:
    sender, receiver = converter.sender, converter.receiver
    fix = "add a rule with a values table" if code is Code.UNALIGNED_VALUE else "send only values that fit both"
    return Risk(code, f"{sender} is {sender.expects}, but {receiver} must be {receiver.expects}; {fix}")


def _other_kind(converter: Converter) -> SemanticError:
    sender, receiver = converter.sender, converter.receiver
    detail = f"{sender} is {sender.expects}, but {receiver} is {receiver.expects}; add a rule that casts or looks it up"
    return SemanticError(Code.WRONG_TYPE, detail)


def _of_number(converter: Converter) -> Analysis:
    sender, theirs = converter.sender, converter.receiver.type
    if not (theirs.is_numeric or converter.writes_numbers_as_text):
        raise _other_kind(converter)
    conversion = converter.scaling.conversion_from(sender.unit)
    if not theirs.is_numeric:
        takes_any = theirs == ValueType(Kind.TEXT, theirs.nullable, format=theirs.format and "duration")
        return Analysis([] if takes_any else [_narrower(converter)])
    low, high = _converted_edges(sender.type, conversion, converter.rule.round)
    their_low, their_high = _edges(theirs)
    if low > their_high or high < their_low:
        raise SemanticError(*_narrower(converter)[:2])
    return Analysis(list(_number_risks(converter, conversion)))


def _number_risks(converter: Converter, conversion: Conversion) -> Iterator[Risk]:
    own, theirs, rounding = converter.sender.type, converter.receiver.type, converter.rule.round
    edges = _converted_edges(own, conversion, rounding)
    own_bounds = (own.minimum, own.maximum) if conversion.scale > 0 else (own.maximum, own.minimum)
    for edge, mine, bound, sign in zip(edges, own_bounds, (theirs.minimum, theirs.maximum), (1, -1), strict=True):
        if bound and not isinstance(bound.value, str):
            # A converted number can be rounded onto an edge that it never reaches.
            avoids_edge = mine and mine.exclusive and conversion == UNCHANGED and not rounding
            if (edge - bound.value) * sign < 0 or (edge == bound.value and bound.exclusive and not avoids_edge):
                yield _narrower(converter)
    if theirs.choices is not None:
        yield _narrower(converter, Code.UNALIGNED_VALUE)
    if theirs.kind is Kind.INTEGER and not _always_multiple(own, conversion, rounding, Fraction(1)):
        detail = f"{converter.receiver} must be an integer, and not every value comes out whole; add a rule that rounds"
        yield Risk(Code.PRECISION_LOSS, detail)
    if theirs.multiple_of and not _always_multiple(own, conversion, rounding, theirs.multiple_of):
        yield _narrower(converter)


def _always_multiple(own: ValueType, conversion: Conversion, rounding: Rounding | None, of: Fraction) -> bool:
    if rounding:
        return 1 % of == 0
    steps = [step for step in (own.multiple_of, own.kind is Kind.INTEGER) if step]
    return any(step * conversion.scale % of == 0 for step in steps) and conversion.offset % of == 0


def _edges(declared: ValueType) -> Interval:
    def edge(bound: Bound | None, otherwise: float) -> float | Fraction:
        return bound.value if bound and not isinstance(bound.value, str) else otherwise

    return edge(declared.minimum, -math.inf), edge(declared.maximum, math.inf)


def _converted_edges(declared: ValueType, conversion: Conversion, rounding: Rounding | None) -> Interval:
    low, high = sorted(
        conversion.apply(edge) if isinstance(edge, Fraction) else edge * (1 if conversion.scale > 0 else -1)
        for edge in _edges(declared)
    )
    if rounding:
        low = Fraction(math.floor(low)) if isinstance(low, Fraction) else low
        high = Fraction(math.ceil(high)) if isinstance(high, Fraction) else high
    return low, high


def _of_text(converter: Converter) -> Analysis:
    sender, receiver = converter.sender, converter.receiver
    if converter.digits_are_ambiguous and receiver.kind is Kind.TEXT:
        ambiguity = converter.scaling.ambiguity()
        return Analysis([Risk(ambiguity.code, ambiguity.detail), *_text_risks(converter, sender.type)])
    if converter.reads_text_as_number("0"):
        detail = f"{sender} is text, which passes only where it is a number that fits {receiver}: {receiver.expects}"
        return Analysis([Risk(Code.WRONG_TYPE, detail)])
    if receiver.kind is not Kind.TEXT:
        raise _other_kind(converter)
    return Analysis(list(_text_risks(converter, sender.type)))


def _text_risks(converter: Converter, own: ValueType) -> Iterator[Risk]:
    theirs = converter.receiver.type
    if theirs.choices is not None:
        yield _narrower(converter, Code.UNALIGNED_VALUE)
    if theirs.format not in (None, own.format, *_ALSO_IN.get(own.format or "", ())):
        yield _narrower(converter, Code.WRONG_TYPE)
    least = max(own.min_length, 1 if own.format and not FORMATS[own.format].fits("") else 0)
    too_long = theirs.max_length is not None and (own.max_length is None or own.max_length > theirs.max_length)
    other_bounds = theirs.minimum not in (None, own.minimum) or theirs.maximum not in (None, own.maximum)
    if least < theirs.min_length or too_long or other_bounds or not set(theirs.patterns) <= set(own.patterns):
        yield _narrower(converter)


def _time_risks(converter: Converter) -> Iterator[Risk]:
    sender, rule, theirs = converter.sender, converter.rule, converter.receiver.type
    ticks = TICKS_A_SECOND.get(rule.from_format or TimeFormat.ISO8601)
    if not (sender.type.is_numeric if ticks else sender.type.format == "date-time"):
        yield Risk(Code.WRONG_TYPE, f"{sender} need not be {rule.from_format or 'iso8601'}, with an offset if ISO 8601")
    if rule.to_format in TICKS_A_SECOND:
        finer = ticks and sender.kind is Kind.INTEGER and TICKS_A_SECOND[rule.to_format] >= ticks
        if theirs.kind is Kind.INTEGER and not (rule.round or finer):
            yield Risk(Code.PRECISION_LOSS, f"a time need not be whole in {rule.to_format}; add `round` to the rule")
        if theirs != ValueType(theirs.kind, theirs.nullable) or theirs.kind is Kind.BOOLEAN:
            yield _narrower(converter)
        return
    if theirs.kind is not Kind.TEXT:
        raise _other_kind(converter)
    low, high = _edges(sender.type)
    if ticks and not _WRITABLE_SECONDS[0] * ticks <= low <= high <= _WRITABLE_SECONDS[1] * ticks:
        yield Risk(Code.OUT_OF_RANGE, f"{sender} passes only within the years 1 to 9999; give it bounds that say so")
    yield from _text_risks(converter, ValueType(Kind.TEXT, format="date-time"))
