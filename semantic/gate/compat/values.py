"""The outlook for a single value: does all that the sender allows fit the receiver?"""

import math
from collections.abc import Iterator
from fractions import Fraction

from semantic.errors import Code, SemanticError
from semantic.model import Bound, Json, Kind, Rounding, TimeFormat, ValueType
from semantic.model.text_formats import FORMATS
from semantic.model.wording import listing, show
from semantic.units import Conversion

from ..leaves import Leaf
from ..rules.reading import TableStep
from ..scaling import UNCHANGED
from ..sides import Side
from ..trail import Step, Trail
from ..transfer import TICKS_A_SECOND, Transfer
from .outlook import Outlook, Risk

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

Edges = tuple[float | Fraction, float | Fraction]


def of_leaf(leaf: Leaf) -> Outlook:
    transfer = leaf.transfer
    if transfer is None:
        return Outlook()
    if (every := _every_value(leaf.sender)) is not None:
        return _try_each(leaf, leaf.sender, every)
    try:
        if transfer.retimes:
            return Outlook(list(_time_risks(transfer)))
        return _of_number(transfer) if leaf.sender.type.is_numeric else _of_text(transfer)
    except SemanticError as error:
        if _may_bring_its_unit(leaf.sender, error.code):
            return Outlook([Risk(error.code, error.detail)])
        return Outlook.doomed(error.code, error.detail)


def of_table(table: TableStep) -> Outlook:
    if (every := _every_value(table.sender)) is not None:
        return _try_each(table, table.sender, every)
    known = listing(show(key) for key, _ in table.rows)
    return Outlook([Risk(Code.UNALIGNED_VALUE, f"the rule's table has only {known}; add rows for other values")])


def _every_value(side: Side) -> list[Json] | None:
    if side.type.choices is not None:
        return [choice.value for choice in side.type.choices if choice.value is not None]
    return [True, False] if side.kind is Kind.BOOLEAN else None


def _try_each(step: Step, sender: Side, values: list[Json]) -> Outlook:
    failures = []
    for value in values:
        trail = Trail(value)
        step.run(value, None, trail)
        failures += [(value, problem) for problem in trail.problems.values()]
    if not failures:
        return Outlook()
    first = failures[0][1]
    others = f" (so too {listing(show(value) for value, _ in failures[1:])})" if len(failures) > 1 else ""
    hopeless = len(failures) == len(values) and not _may_bring_its_unit(sender, first.code)
    return Outlook([Risk(first.code, first.detail + others)], doomed_if=[[]] * hopeless)


def _may_bring_its_unit(sender: Side, code: str) -> bool:
    """Whether a value that comes with its own unit can still pass."""
    return code in (Code.UNIT_MISSING, Code.AMBIGUOUS_UNIT) and not sender.unit


def _narrower(transfer: Transfer, code: Code = Code.OUT_OF_RANGE) -> Risk:
    sender, receiver = transfer.sender, transfer.receiver
    mend = "add a rule with a values table" if code is Code.UNALIGNED_VALUE else "send only values that fit both"
    return Risk(code, f"{sender} is {sender.expects}, but {receiver} must be {receiver.expects}; {mend}")


def _other_kind(transfer: Transfer) -> SemanticError:
    sender, receiver = transfer.sender, transfer.receiver
    detail = f"{sender} is {sender.expects}, but {receiver} is {receiver.expects}; add a rule that casts or looks it up"
    return SemanticError(Code.WRONG_TYPE, detail)


def _of_number(transfer: Transfer) -> Outlook:
    sender, theirs = transfer.sender, transfer.receiver.type
    if not (theirs.is_numeric or transfer.writes_numbers_as_text):
        raise _other_kind(transfer)
    way = transfer.scaling.conversion_from(sender.unit)
    if not theirs.is_numeric:
        takes_any = theirs == ValueType(Kind.TEXT, theirs.nullable, format=theirs.format and "duration")
        return Outlook([] if takes_any else [_narrower(transfer)])
    low, high = _converted_edges(sender.type, way, transfer.rule.round)
    their_low, their_high = _edges(theirs)
    if low > their_high or high < their_low:
        raise SemanticError(*_narrower(transfer)[:2])
    return Outlook(list(_number_risks(transfer, way)))


def _number_risks(transfer: Transfer, way: Conversion) -> Iterator[Risk]:
    own, theirs, rounding = transfer.sender.type, transfer.receiver.type, transfer.rule.round
    edges = _converted_edges(own, way, rounding)
    own_bounds = (own.minimum, own.maximum) if way.scale > 0 else (own.maximum, own.minimum)
    for edge, mine, bound, sign in zip(edges, own_bounds, (theirs.minimum, theirs.maximum), (1, -1), strict=True):
        if bound and not isinstance(bound.value, str):
            # A converted number can be rounded onto an edge that it never reaches.
            avoids_edge = mine and mine.exclusive and way == UNCHANGED and not rounding
            if (edge - bound.value) * sign < 0 or (edge == bound.value and bound.exclusive and not avoids_edge):
                yield _narrower(transfer)
    if theirs.choices is not None:
        yield _narrower(transfer, Code.UNALIGNED_VALUE)
    if theirs.kind is Kind.INTEGER and not _always_multiple(own, way, rounding, Fraction(1)):
        detail = f"{transfer.receiver} must be an integer, and not every value comes out whole; add a rule that rounds"
        yield Risk(Code.PRECISION_LOSS, detail)
    if theirs.multiple_of and not _always_multiple(own, way, rounding, theirs.multiple_of):
        yield _narrower(transfer)


def _always_multiple(own: ValueType, way: Conversion, rounding: Rounding | None, of: Fraction) -> bool:
    if rounding:
        return 1 % of == 0
    steps = [step for step in (own.multiple_of, own.kind is Kind.INTEGER) if step]
    return any(step * way.scale % of == 0 for step in steps) and way.offset % of == 0


def _edges(declared: ValueType) -> Edges:
    def edge(bound: Bound | None, otherwise: float) -> float | Fraction:
        return bound.value if bound and not isinstance(bound.value, str) else otherwise

    return edge(declared.minimum, -math.inf), edge(declared.maximum, math.inf)


def _converted_edges(declared: ValueType, way: Conversion, rounding: Rounding | None) -> Edges:
    low, high = sorted(
        way.apply(edge) if isinstance(edge, Fraction) else edge * (1 if way.scale > 0 else -1)
        for edge in _edges(declared)
    )
    if rounding:
        low = Fraction(math.floor(low)) if isinstance(low, Fraction) else low
        high = Fraction(math.ceil(high)) if isinstance(high, Fraction) else high
    return low, high


def _of_text(transfer: Transfer) -> Outlook:
    sender, receiver = transfer.sender, transfer.receiver
    if transfer.doubts_digits and receiver.kind is Kind.TEXT:
        ambiguity = transfer.scaling.ambiguity()
        return Outlook([Risk(ambiguity.code, ambiguity.detail), *_text_risks(transfer, sender.type)])
    if transfer.reads_text_as_number("0"):
        detail = f"{sender} is text, which passes only where it is a number that fits {receiver}: {receiver.expects}"
        return Outlook([Risk(Code.WRONG_TYPE, detail)])
    if receiver.kind is not Kind.TEXT:
        raise _other_kind(transfer)
    return Outlook(list(_text_risks(transfer, sender.type)))


def _text_risks(transfer: Transfer, own: ValueType) -> Iterator[Risk]:
    theirs = transfer.receiver.type
    if theirs.choices is not None:
        yield _narrower(transfer, Code.UNALIGNED_VALUE)
    if theirs.format not in (None, own.format, *_ALSO_IN.get(own.format or "", ())):
        yield _narrower(transfer, Code.WRONG_TYPE)
    least = max(own.min_length, 1 if own.format and not FORMATS[own.format].fits("") else 0)
    too_long = theirs.max_length is not None and (own.max_length is None or own.max_length > theirs.max_length)
    other_bounds = theirs.minimum not in (None, own.minimum) or theirs.maximum not in (None, own.maximum)
    if least < theirs.min_length or too_long or other_bounds or not set(theirs.patterns) <= set(own.patterns):
        yield _narrower(transfer)


def _time_risks(transfer: Transfer) -> Iterator[Risk]:
    sender, rule, theirs = transfer.sender, transfer.rule, transfer.receiver.type
    ticks = TICKS_A_SECOND.get(rule.from_format or TimeFormat.ISO8601)
    if not (sender.type.is_numeric if ticks else sender.type.format == "date-time"):
        yield Risk(Code.WRONG_TYPE, f"{sender} need not be {rule.from_format or 'iso8601'}, with an offset if ISO 8601")
    if rule.to_format in TICKS_A_SECOND:
        finer = ticks and sender.kind is Kind.INTEGER and TICKS_A_SECOND[rule.to_format] >= ticks
        if theirs.kind is Kind.INTEGER and not (rule.round or finer):
            yield Risk(Code.PRECISION_LOSS, f"a time need not be whole in {rule.to_format}; add `round` to the rule")
        if theirs != ValueType(theirs.kind, theirs.nullable) or theirs.kind is Kind.BOOLEAN:
            yield _narrower(transfer)
        return
    if theirs.kind is not Kind.TEXT:
        raise _other_kind(transfer)
    low, high = _edges(sender.type)
    if ticks and not _WRITABLE_SECONDS[0] * ticks <= low <= high <= _WRITABLE_SECONDS[1] * ticks:
        yield Risk(Code.OUT_OF_RANGE, f"{sender} passes only within the years 1 to 9999; give it bounds that say so")
    yield from _text_risks(transfer, ValueType(Kind.TEXT, format="date-time"))
