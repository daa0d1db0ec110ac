"""Static analysis of a single value: whether all that the sender allows fits the receiver."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from semantic.errors import Code, SemanticError
from semantic.model import Json, Kind, ValueType
from semantic.model.patterns import UNSIGNED_DURATION
from semantic.model.text_formats import FORMATS
from semantic.model.wording import listing, show
from semantic.rules import Operand
from semantic.units import Conversion, plain

from ..code_labels import codes_of
from ..convert import Converter
from ..field_spec import FieldSpec
from ..rules.evaluate import TableStep
from ..scaling import UNCHANGED
from ..state import CheckStep, dry_run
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


def analyse_scalar(step: ScalarStep | TableStep) -> Analysis:
    if isinstance(step, ScalarStep) and step.converter is None:
        return Analysis()
    if (every := _every_value(step.sender)) is not None:
        return _try_each(step, step.sender, every)
    if isinstance(step, TableStep):
        detail = f"the rule's table has only {step.table}; add rows for other values"
        return Analysis().add_risk(Code.UNALIGNED_VALUE, detail)
    converter = step.converter
    assert converter
    try:
        if converter.retimes:
            analysis = Analysis(list(_time_risks(converter)))
        else:
            analysis = _of_number(converter) if step.sender.type.is_numeric else _of_text(converter)
    except SemanticError as error:
        is_certain = not _may_bring_its_unit(step.sender, error.code)
        analysis = Analysis().add_risk(error.code, error.detail, is_certain=is_certain)
    return _with_special_values(step, converter, analysis)


def _with_special_values(step: ScalarStep, converter: Converter, analysis: Analysis) -> Analysis:
    """Tries the values that either side singles out, and one beside them."""
    if not (converter.has_sentinels or converter.follows_labels):
        return analysis
    values = [choice.value for spec in (step.sender, converter.receiver) for choice in codes_of(spec)]
    if step.sender.type.is_numeric:
        numbers = [Fraction(value) for value in values if isinstance(value, int)]
        for spec in (step.sender, converter.receiver):
            if sentinels := spec.hints.sentinels:
                numbers += [*sentinels.numbers, *map(Fraction, [-1, -2, -1000] * sentinels.every_negative)]
        with suppress(SemanticError):
            way = converter.scaling.conversion_from(step.sender.unit)
            numbers += [(number - way.offset) / way.scale for number in numbers]
        values = [plain(number + beside) for number in numbers for beside in (0, 1)]
    for value in [*dict.fromkeys(values), "other"]:
        if not dry_run(ScalarStep(step.sender, None), value)[1]:
            problems = dry_run(step, value)[1]
            analysis.risks += (Risk(problem.code, problem.detail) for problem in problems)
            analysis.always_fails_if *= bool(problems)
    return analysis


def _every_value(spec: FieldSpec) -> list[Json] | None:
    if spec.type.choices is not None:
        return [choice.value for choice in spec.type.choices if choice.value is not None]
    return [True, False] if spec.kind is Kind.BOOLEAN else None


def _try_each(step: CheckStep, sender: FieldSpec, values: list[Json]) -> Analysis:
    failures = [(value, problem) for value in values for problem in dry_run(step, value)[1]]
    if not failures:
        return Analysis()
    first = failures[0][1]
    others = f" (and likewise {listing(show(value) for value, _ in failures[1:])})" if len(failures) > 1 else ""
    hopeless = len(failures) == len(values) and not _may_bring_its_unit(sender, first.code)
    return Analysis().add_risk(first.code, first.detail + others, is_certain=hopeless)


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
    low, high = _converted_edges(converter, conversion)
    if not theirs.is_numeric:
        if low >= 0:
            theirs = replace(theirs, patterns=tuple(each for each in theirs.patterns if each != UNSIGNED_DURATION))
        takes_any = theirs == ValueType(Kind.TEXT, theirs.nullable, format=theirs.format and "duration")
        risks = [*_place_risks(converter, conversion), *([] if takes_any else [_narrower(converter)])]
        in_months = theirs.format == "duration" and sender.unit and sender.unit.is_calendar
        if in_months and not _always_multiple(sender.type, conversion, converter.step, Fraction(1)):
            risks.append(Risk(Code.PRECISION_LOSS, f"{converter.receiver} holds whole months; add a rule that rounds"))
        return Analysis(risks)
    their_low, their_high = theirs.interval
    if low > their_high or high < their_low:
        raise SemanticError(*_narrower(converter)[:2])
    return Analysis([*_place_risks(converter, conversion), *_number_risks(converter, conversion)])


def _place_risks(converter: Converter, conversion: Conversion) -> Iterator[Risk]:
    step, rule = converter.step, converter.rule
    is_exact = rule.round or not step or _always_multiple(converter.sender.type, conversion, None, step)
    if not is_exact or (step and rule.wrap and (rule.wrap[1] - rule.wrap[0]) % step):
        yield Risk(Code.PRECISION_LOSS, f"a value need not be a multiple of {show(step)}; add `round` to the rule")


def _number_risks(converter: Converter, conversion: Conversion) -> Iterator[Risk]:
    own, theirs, step = converter.sender.type, converter.receiver.type, converter.step
    edges = _converted_edges(converter, conversion)
    if wrap := converter.rule.wrap:
        # A whole turn may be added, so the values keep only a step that divides it.
        turn = wrap[1] - wrap[0]
        own = ValueType(Kind.INTEGER if own.kind is Kind.INTEGER and turn.denominator == 1 else Kind.NUMBER)
        if theirs.multiple_of and turn % theirs.multiple_of:
            yield _narrower(converter)
    own_bounds = (own.minimum, own.maximum) if conversion.scale > 0 else (own.maximum, own.minimum)
    for edge, mine, bound, sign in zip(edges, own_bounds, (theirs.minimum, theirs.maximum), (1, -1), strict=True):
        if bound and not isinstance(bound.value, str):
            # A converted number can be rounded onto an edge that it never reaches.
            avoids_edge = mine and mine.exclusive and conversion == UNCHANGED and not step
            avoids_edge = avoids_edge or bool(wrap and step and edge == wrap[1])
            if (edge - bound.value) * sign < 0 or (edge == bound.value and bound.exclusive and not avoids_edge):
                yield _narrower(converter)
    if theirs.choices is not None:
        yield _narrower(converter, Code.UNALIGNED_VALUE)
    if theirs.kind is Kind.INTEGER and not _always_multiple(own, conversion, step, Fraction(1)):
        detail = f"{converter.receiver} must be an integer, and not every value comes out whole; add a rule that rounds"
        yield Risk(Code.PRECISION_LOSS, detail)
    if theirs.multiple_of and not _always_multiple(own, conversion, step, theirs.multiple_of):
        yield _narrower(converter)
    keeps_digits = conversion == UNCHANGED and not step and own.total_digits
    if theirs.total_digits and not (keeps_digits and keeps_digits <= theirs.total_digits):
        yield _narrower(converter)


def _always_multiple(own: ValueType, conversion: Conversion, step: Fraction | None, of: Fraction) -> bool:
    if step:
        return step % of == 0
    steps = [each for each in (own.multiple_of, own.kind is Kind.INTEGER) if each]
    return any(each * conversion.scale % of == 0 for each in steps) and conversion.offset % of == 0


def _converted_edges(converter: Converter, conversion: Conversion) -> tuple[float | Fraction, ...]:
    if converter.rule.wrap:
        return tuple(sorted(converter.rule.wrap))
    declared, step = converter.sender.type, converter.step
    low, high = sorted(
        conversion.apply(edge) if isinstance(edge, Fraction) else edge * (1 if conversion.scale > 0 else -1)
        for edge in declared.interval
    )
    if step:
        low = math.floor(low / step) * step if isinstance(low, Fraction) else low
        high = math.ceil(high / step) * step if isinstance(high, Fraction) else high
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
    return Analysis(list(_text_risks(converter, ValueType(Kind.TEXT) if converter.rule.case else sender.type)))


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
    theirs, times = converter.receiver.type, converter.rule.times
    assert times
    for code, detail in times.risks(Operand(str(converter.sender), converter.sender.type), theirs):
        yield Risk(code, detail)
    if times.writes_epoch:
        if theirs != ValueType(theirs.kind, theirs.nullable) or theirs.kind is Kind.BOOLEAN:
            yield _narrower(converter)
    elif theirs.kind is Kind.TEXT:
        yield from _text_risks(converter, ValueType(Kind.TEXT, format=times.written_format))
    else:
        raise _other_kind(converter)
