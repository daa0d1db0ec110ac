"""Keeps numbers that stand for no measurement apart from measurements. Each function may raise to refuse."""

from fractions import Fraction

from semantic.errors import Code, SemanticError
from semantic.model.wording import show
from semantic.units import conversion

from .constraints import Amount, show_amount
from .field_spec import FieldSpec

_ADD_A_RULE = "add a rule with `when` that says what it becomes"


def is_sentinel(amount: Amount, sender: FieldSpec) -> bool:
    sentinels = sender.hints.sentinels
    if sentinels is None:
        return False
    number = conversion(amount.unit, sender.unit).apply(amount.number) if amount.unit and sender.unit else amount.number
    if number != amount.number and (number in sentinels or (amount.number in sentinels and amount.number < 0)):
        detail = f"{sender} treats {sentinels} as a special value, so {show_amount(*amount)} is unclear"
        raise SemanticError(Code.UNALIGNED_VALUE, f"{detail}; send a bare number")
    return number in sentinels


def kept_sentinel(amount: Amount, sender: FieldSpec, receiver: FieldSpec) -> Fraction:
    if amount.number not in (receiver.hints.sentinels or ()):
        detail = (
            f"{show(amount.number)} is a special value in {sender}, not a measurement, and {receiver} has no such value"
        )
        raise SemanticError(Code.UNALIGNED_VALUE, f"{detail}; send a measurement, or {_ADD_A_RULE}")
    return amount.number


def check_measurement(delivered: Fraction, sender: FieldSpec, receiver: FieldSpec) -> None:
    if delivered in (receiver.hints.sentinels or ()):
        detail = f"{sender} would arrive as {show(delivered)}, which {receiver} treats as a special value"
        raise SemanticError(Code.UNALIGNED_VALUE, f"{detail}; send another value, or {_ADD_A_RULE}")
