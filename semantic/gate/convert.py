"""Converts one value that is valid for the sender into the receiver's form: units, casts, time formats and rounding."""

import re
import sys
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import cast

from semantic.errors import Code, SemanticError
from semantic.model import Json, Kind, Scalar
from semantic.model.content import NUMBERS
from semantic.model.wording import show
from semantic.rules import PLAIN_MOVE, RuleKind
from semantic.units import (
    Unit,
    Unrounded,
    conversion,
    decimal_text,
    exact,
    plain,
    read_quantity,
    read_unit,
    with_all_digits,
)

from .code_labels import codes_of
from .constraints import Amount, SentScalar, check_choice, check_number, check_text, show_amount, wrong_type
from .enumerations import Enumeration
from .field_spec import FieldHints, FieldSpec
from .lookup import MappingLookup
from .scaling import UNCHANGED, Scaling, with_units_of_text
from .sentinels import check_measurement, is_sentinel, kept_sentinel

_DIGIT = re.compile(r"\d")
_NUMBER_IN_ANY_FORM = re.compile(
    r"""[\d¼-¾⅐-⅞] | \b (?: one | two | three | four | five | six | seven | eight | nine | ten | eleven | twelve | dozen
      | (?:thir|four|for|fif|six|seven|eigh|nine) (?:teen|ty) | twenty | hundred | thousand | million | half | quarter
      ) \b""",
    re.VERBOSE | re.IGNORECASE,
)
_PLAIN_NUMBER = re.compile(r"[+-]?(?:0|[1-9]\d*)?(?:\.\d+)?(?:[eE][+-]?\d+)?", re.ASCII)
_LETTER = re.compile(r"[^\W\d_]")
_TWO_DIGITS = re.compile("0[0-9]")
_SIGN_THAT_IS_LOST = re.compile(r"\+.*|-[0.]*(?:[eE].*)?")
_LARGEST_DOUBLE = int(sys.float_info.max)


def number_as_text(number: Fraction) -> str:
    """Without an exponent: in full where the decimal ends, and else as the nearest double."""
    return decimal_text(number) or decimal_text(exact(plain(number)))


def _enumeration(sender: FieldSpec, receiver: FieldSpec, lookup: MappingLookup, rule: RuleKind) -> Enumeration | None:
    """A rule that computes the number says how two sides' codes relate, whatever their labels."""
    if rule.converts or rule.case:
        sender = replace(sender, type=replace(sender.type, choices=None), hints=FieldHints())
    if receiver.type.choices is not None:
        return Enumeration(sender, receiver, lookup)
    found = Enumeration(sender, receiver, lookup) if codes_of(receiver) else None
    return found if found and found.labels else None


class Converter:
    def __init__(
        self, sender: FieldSpec, receiver: FieldSpec, lookup: MappingLookup, rule: RuleKind | None, approved: bool
    ) -> None:
        self.rule = rule or PLAIN_MOVE
        if not (self.rule.rescales or self.rule.retimes):
            sender, receiver = with_units_of_text(sender, receiver)
        self.sender, self.receiver = sender, receiver
        self.casts, self.keeps_exact = rule is not None, lookup.keeps_exact
        self.scaling = Scaling(sender, receiver, self.rule, approved or self.casts)
        self.enumeration = _enumeration(sender, receiver, lookup, self.rule)
        self.has_sentinels = bool(sender.hints.sentinels or (sender.hints.names and receiver.hints.sentinels))
        if self.follows_labels and sender.type.choices is not None:
            self.has_sentinels = False
        self.retimes, self.step = self.rule.retimes, self.rule.step_for(receiver.type)
        self._may_read_numbers = self._reads_as_number("0")

    @property
    def is_plain(self) -> bool:
        """Whether a fast path may do its work."""
        rule = self.rule
        is_reshaped = self.retimes or rule.shapes_number or rule.keeps_fractions or rule.case
        return not (is_reshaped or self.has_sentinels or self.enumeration)

    @property
    def follows_labels(self) -> bool:
        return bool(self.enumeration and self.enumeration.labels)

    @property
    def writes_numbers_as_text(self) -> bool:
        may_be_text = self.casts or self.receiver.type.format == "duration" or self.sender.kind is Kind.TEXT
        return self.receiver.kind is Kind.TEXT and may_be_text

    @property
    def digits_are_ambiguous(self) -> bool:
        """Whether the sender's text, where it is a number, may be on another scale than the receiver's."""
        return self.sender.kind is Kind.TEXT and not self.sender.type.format and self.scaling.hints_differ

    @cached_property
    def wording(self) -> tuple[str, str, str, str]:
        """The fixed parts of a change such as `2500 kB → sizeMb 2.5 MB`: unit, arrow, unit and any inference."""
        specs = self.sender, self.receiver
        own_unit, their_unit = (f" {spec.unit.symbol}" if spec.unit else "" for spec in specs)
        arrow = " → " if self.sender.name == self.receiver.name else f" → {self.receiver.name} "
        clues = "; ".join(f"{spec}: unit inferred from {spec.inferred_from}" for spec in specs if spec.inferred_from)
        return own_unit, arrow, their_unit, clues and f" ({clues})"

    def convert(self, reading: SentScalar) -> Scalar | Decimal:
        if self.has_sentinels and isinstance(reading, Amount) and is_sentinel(reading, self.sender):
            return self._write_number(kept_sentinel(reading, self.sender, self.receiver))
        if self.enumeration and self.enumeration.labels and self._is_code(reading):
            return self._write_code(self.enumeration.translate(reading.number if type(reading) is Amount else reading))
        if isinstance(reading, bool):
            if self.receiver.kind is Kind.BOOLEAN:
                return self._choose(reading)
        elif self.retimes:
            return self._convert_time(reading)
        elif isinstance(reading, Amount):
            return self._convert_amount(reading)
        elif self.reads_text_as_number(reading):
            return self._convert_text_as_number(reading)
        elif self.receiver.kind is Kind.TEXT:
            return self._write_text(self.rule.recased(reading))
        raise wrong_type(self.receiver, reading)

    def _is_code(self, reading: SentScalar) -> bool:
        """An unlabelled number between two scales that may differ is none."""
        if not isinstance(reading, Amount):
            return True
        is_labelled = self.enumeration is not None and self.enumeration.is_labelled(reading.number)
        return not reading.unit and (is_labelled or not self.scaling.hints_differ)

    def _write_code(self, code: Scalar) -> Scalar:
        if self.receiver.type.is_numeric and isinstance(code, NUMBERS):
            if self.receiver.kind is Kind.INTEGER and code % 1:
                raise wrong_type(self.receiver, code)
            check_number(self.receiver, exact(code))
        elif self.receiver.kind is Kind.TEXT and isinstance(code, str):
            check_text(self.receiver, code)
        elif not (self.receiver.kind is Kind.BOOLEAN and isinstance(code, bool)):
            raise wrong_type(self.receiver, code)
        return code

    def reads_text_as_number(self, text: str) -> bool:
        return self._may_read_numbers and self._reads_as_number(text)

    def _reads_as_number(self, text: str) -> bool:
        if self.receiver.type.is_numeric:
            return self.casts or self.sender.type.format == "duration"
        if self.scaling.rescales or self.rule.shapes_number:
            return True
        if (
            self.digits_are_ambiguous
            and _DIGIT.search(text)
            and (_PLAIN_NUMBER.fullmatch(text) or not _LETTER.search(text))
        ):
            return True
        # In a field with a unit, a number is an amount even as text, and must not arrive unconverted.
        converts = self.sender.unit != self.receiver.unit and not self.sender.type.format
        return converts and bool(_NUMBER_IN_ANY_FORM.search(text))

    def _convert_amount(self, amount: Amount) -> Scalar | Decimal:
        as_duration = self.receiver.type.format == "duration"
        as_text = self.writes_numbers_as_text
        if not (as_text or self.receiver.type.is_numeric):
            raise wrong_type(self.receiver, amount.number)
        number = self.rule.shaped(self.scaling.conversion_from(amount.unit).apply(amount.number), self.step)
        if self.has_sentinels:
            check_measurement(number, self.sender, self.receiver)
        if as_duration:
            return self._write_duration(number, in_months=bool(amount.unit and amount.unit.is_calendar))
        if as_text:
            return self._write_text(self.rule.padded(number_as_text(number)))
        if self.rule.keeps_fractions:
            return cast(Scalar, number)
        return self._write_number(number, is_as_sent=number == amount.number or self.rule.places is not None)

    def _write_duration(self, number: Fraction, *, in_months: bool) -> Scalar:
        if in_months and number.denominator != 1:
            detail = f"{self.receiver} holds whole months, not {show(number)}; send those, or add a rule that rounds"
            raise SemanticError(Code.PRECISION_LOSS, detail)
        length = f"{abs(number)}M" if in_months else f"T{number_as_text(abs(number))}S"
        return self._write_text(f"{'-' if number < 0 else ''}P{length}")

    def _convert_text_as_number(self, text: str) -> Scalar | Decimal:
        number, unit = self._read_text_as_number(text)
        amount = Amount(
            number, unit.read_for(self.sender.unit) if unit and self.sender.unit else unit or self.sender.unit
        )
        if self.has_sentinels and is_sentinel(amount, self.sender):
            return self._write_number(kept_sentinel(amount, self.sender, self.receiver))
        only_cast = not self.rule.round and self.scaling.conversion_from(amount.unit) == UNCHANGED
        if only_cast and not unit and self.receiver.type.is_numeric:
            whole_enough = number.denominator == 1 or self.receiver.kind is Kind.NUMBER
            # `+4930123` is a telephone number, and the `-0` of `-0:30` holds the sign of the whole.
            loses_sign = _SIGN_THAT_IS_LOST.fullmatch(text.strip()) and (text.lstrip()[0] == "-" or not amount.unit)
            if loses_sign or not whole_enough:
                raise wrong_type(self.receiver, text)
        return self._convert_amount(amount)

    def _read_text_as_number(self, text: str) -> tuple[Fraction, Unit | None]:
        try:
            number, unit = read_quantity(text, difference=self.scaling.reads_differences)
        except SemanticError as error:
            if self.receiver.unit and error.code != Code.WRONG_TYPE:
                raise
            raise self._no_number(text) from None
        # `007` and `1,000` would not come back from a number as they were sent. A space may follow a separator.
        digits = text.strip() if self.rule.distributes else text
        if not (unit or _PLAIN_NUMBER.fullmatch(digits) or (self.rule.pads_parts and _TWO_DIGITS.fullmatch(digits))):
            raise self._no_number(text)
        return number, unit

    def _no_number(self, text: str) -> SemanticError:
        return SemanticError(Code.WRONG_TYPE, f"{self.receiver} needs a plain number, not {show(text)}")

    def _convert_time(self, sent: Amount | str) -> Scalar | Decimal:
        times = self.rule.times
        assert times
        if isinstance(sent, str) and times.reads_epoch:
            sent = Amount(*self._read_text_as_number(sent))
        if isinstance(sent, Amount) and times.reads_epoch and sent.unit and sent.unit != self.sender.unit:
            seconds = conversion(sent.unit, read_unit("s")).apply(sent.number)
        else:
            seconds = times.read(sent.number if isinstance(sent, Amount) else sent, self.sender).seconds
        time = times.write(seconds, self.step)
        if isinstance(time, str):
            return self._write_text(time)
        return self._write_text(number_as_text(time)) if self.receiver.kind is Kind.TEXT else self._write_number(time)

    def _write_number(self, number: Fraction, *, is_as_sent: bool = False) -> Scalar | Decimal:
        receiver = self.receiver
        if not receiver.type.is_numeric:
            raise wrong_type(receiver, number)
        if self.enumeration and not self.enumeration.labels:
            self.enumeration.translate(number)
        elif receiver.type.choices is not None:
            check_choice(receiver, number)
        if receiver.kind is Kind.INTEGER and number.denominator != 1:
            detail = (
                f"{receiver} must be an integer, and the value comes to {show_amount(number, receiver.unit)}; "
                "send one that comes out whole, or add a rule that rounds"
            )
            raise SemanticError(Code.PRECISION_LOSS, detail)
        if receiver.kind is Kind.NUMBER and abs(number) > _LARGEST_DOUBLE:
            raise SemanticError(Code.OUT_OF_RANGE, f"{receiver} would read a number past 1.8e308 as an infinity")
        check_number(receiver, number)
        delivered = with_all_digits(number) if is_as_sent else plain(number)
        if isinstance(delivered, float):
            # The nearest double can land on an exclusive bound that the exact value clears.
            check_number(receiver, exact(delivered))
            if self.keeps_exact and exact(delivered) != number:
                return cast(Scalar, Unrounded(number))
        return delivered

    def _write_text(self, text: str) -> Scalar:
        if self.receiver.kind is not Kind.TEXT:
            raise wrong_type(self.receiver, text)
        chosen = self._choose(text)
        check_text(self.receiver, str(chosen))
        return chosen

    def _choose(self, value: Json) -> Scalar:
        return self.enumeration.translate(value) if self.enumeration else value
