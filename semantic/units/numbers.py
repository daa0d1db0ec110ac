"""Between the numbers of a message and exact fractions."""

import math
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from .._util.work_budget import charge
from ..errors import Code, SemanticError
from ..limits import NUMBER_DIGITS

_TOO_LARGE = 10**NUMBER_DIGITS
_LONG = 10**20


class Unrounded(Fraction):
    """A converted number on its way through a shared ontology. It is rounded when it reaches the receiver."""

    __slots__ = ()


def exact(number: int | float | Decimal | Fraction) -> Fraction:
    """The decimal that a number is written as: 0.1 is a tenth, not the double nearest to it."""
    if isinstance(number, float) and math.isfinite(number):
        return Fraction(Decimal(float.__repr__(number)))
    if isinstance(number, int | Fraction) and not isinstance(number, bool):
        if abs(number.numerator) >= _TOO_LARGE or number.denominator > _TOO_LARGE:
            raise _past_the_limit()
        return Fraction(number)
    if isinstance(number, Decimal) and number.is_finite():
        if abs(number.adjusted()) >= NUMBER_DIGITS or len(number.as_tuple().digits) > NUMBER_DIGITS:
            raise _past_the_limit()
        return Fraction(number)
    found = number if isinstance(number, bool | float | Decimal) else f"a value of type {type(number).__name__}"
    raise SemanticError(Code.WRONG_TYPE, f"expected a finite number, not {found}")


def exact_digits(text: str) -> Fraction:
    """The value of text that is known to be a decimal numeral."""
    try:
        return exact(Decimal(text))
    except InvalidOperation:  # An exponent that even a Decimal can't hold.
        raise _past_the_limit() from None


def plain(amount: Fraction) -> int | float:
    """An integer if the amount is whole, else the nearest double."""
    if amount.denominator == 1:
        if abs(amount.numerator) >= _LONG:
            _check_long(amount.numerator)
        return amount.numerator
    try:
        nearest = amount.numerator / amount.denominator
    except OverflowError:
        raise SemanticError(Code.OUT_OF_RANGE, "the number is too large to be written as a double") from None
    if not nearest:
        raise SemanticError(Code.OUT_OF_RANGE, "the number is too small to be written as a double")
    return nearest


def _check_long(number: int) -> None:
    if abs(number) >= _TOO_LARGE:
        raise _past_the_limit()
    # `1e300` is written out in all its digits, so the gate must measure what it delivers.
    with suppress(TimeoutError):
        charge()


def with_all_digits(amount: Fraction) -> int | float | Decimal:
    """As `plain`, but a `Decimal` where the amount is a decimal that no double is written as.

    >>> with_all_digits(Fraction("0.1")), with_all_digits(Fraction("0.10000000000000000001"))
    (0.1, Decimal('0.10000000000000000001'))
    """
    with suppress(SemanticError):
        if exact(nearest := plain(amount)) == amount:
            return nearest
    text = decimal_text(amount) if amount.denominator > 1 else ""
    return Decimal(text) if text else plain(amount)


def decimal_text(amount: Fraction) -> str:
    """All its digits, without an exponent. Empty where the decimal never ends.

    >>> decimal_text(Fraction(1, 8)), decimal_text(Fraction(1, 3))
    ('0.125', '')
    """
    places = amount.denominator.bit_length() - 1
    digits, remainder = divmod(amount.numerator * 10**places, amount.denominator)
    text = "" if remainder else f"{Decimal(f'{digits}e-{places}'):f}"
    return text.rstrip("0") if places else text


def _past_the_limit() -> SemanticError:
    detail = f"a number may have at most {NUMBER_DIGITS} digits, and an exponent below {NUMBER_DIGITS}"
    return SemanticError(Code.OUT_OF_RANGE, detail)
