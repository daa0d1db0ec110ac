"""Exact rounding to a step."""

import math
from enum import StrEnum
from fractions import Fraction


class Rounding(StrEnum):
    NEAREST = "nearest"
    DOWN = "down"
    UP = "up"


def rounded(number: Fraction, step: Fraction | None, way: Rounding | None) -> Fraction:
    """Without a step or a way, the number stays as it is.

    >>> rounded(Fraction(-5, 2), Fraction(1), Rounding.NEAREST), rounded(Fraction(7), Fraction(5), Rounding.UP)
    (Fraction(-3, 1), Fraction(10, 1))
    """
    if not (way and step):
        return number
    if way is Rounding.NEAREST:
        return math.floor(abs(number) / step + Fraction(1, 2)) * (step if number > 0 else -step)
    return (math.floor if way is Rounding.DOWN else math.ceil)(number / step) * step
