"""Awkward values, and what they mean. This is the oracle's arithmetic, so it imports nothing of the product."""

import re
from datetime import datetime
from decimal import Decimal
from fractions import Fraction

ABSENT = "<absent>"
NUMERAL = r"[+-]?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"

# Each unit's size and zero, in the first of its family.
FAMILIES = {
    "mass": {"g": (1, 0), "mg": ("1/1000", 0), "kg": (1000, 0), "lb": ("453.59237", 0)},
    "length": {"m": (1, 0), "mm": ("1/1000", 0), "km": (1000, 0), "ft": ("0.3048", 0)},
    "time": {"s": (1, 0), "ms": ("1/1000", 0), "min": (60, 0), "h": (3600, 0)},
    "volume": {"mL": (1, 0), "dL": (100, 0), "L": (1000, 0)},
    "temperature": {"degC": (1, 0), "K": (1, "-273.15"), "degF": ("5/9", "-160/9")},
}
UNITS = {unit: tuple(map(Fraction, row)) for family in FAMILIES.values() for unit, row in family.items()}
UNITS["F"] = UNITS["degF"]

TEXTS = [
    "a",
    "b",
    "A",
    "",
    " ",
    " a",
    "a b",
    "a/b",
    "a,b",
    "a-b",
    "/",
    "a/",
    ",",
    "007",
    "7",
    "-1",
    "1e3",
    "1.50",
    "5L",
]
TEXTS += ["true", "null", "nil", "t", "(a b)", ":a", "?x", 'a "b"', "a\\", "é", "[1]", "{}", "20300101T120000000Z"]
NUMERALS = ["0", "1", "7", "-7", "-1", "0.5", "-0.25", "0.1", "1.001", "2.5", "250", "1e3", "2.5e-7", "1e21"]
LONG_NUMERALS = ["9007199254740993", "0.12345678901234567890123", "1234567890123456789.5", "1.00000000000000000001"]


def text(rng):
    return rng.choice(TEXTS if rng.random() < 0.6 else ["ant", "bee", "cod"])


def number(numeral):
    """The JSON number with these digits."""
    value = Decimal(numeral)
    if value == int(value):
        return int(value)
    return float(value) if Decimal(repr(float(value))) == value else value


def amount(rng):
    numerals = [rng.choice(NUMERALS), str(rng.randint(1, 999)), f"{rng.uniform(0, 99):.{rng.randint(1, 6)}f}"]
    return number(rng.choice(numerals))


def exact(value):
    """A number, or its digits as text, as a fraction. Anything else stands for itself."""
    if isinstance(value, str) and re.fullmatch(NUMERAL, value):
        return Fraction(Decimal(value))
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return Fraction(Decimal(str(value)))
    return value


def quantity(value, unit):
    """What a quantity, in any spelling, measures in its family's first unit. What is none stands for itself."""
    if isinstance(value, dict):
        value, unit = value["value"], value["unit"]
    elif isinstance(value, str) and (match := re.fullmatch(rf"({NUMERAL}) ?({'|'.join(UNITS)})", value)):
        value, unit = match.groups()
    elif isinstance(value, str) and (match := re.fullmatch(r"PT([\d.]+)S", value)):
        value, unit = match[1], "s"
    value = exact(value)
    if not isinstance(value, Fraction):
        return value
    size, zero = UNITS[unit]
    return value * size + zero


class Quantity(str):
    """A number and its unit in one word, which KQML writes without quotes."""


def spellings(value, unit):
    """The ways to write a quantity that carry their unit."""
    found = [f"{value} {unit}", Quantity(f"{value}{unit.replace('degF', 'F')}"), {"value": value, "unit": unit}]
    if unit == "s" and re.fullmatch(r"[\d.]+", str(value)):
        found.append(f"PT{value}S")
    return found


def instant(value, format):
    """Seconds since the epoch."""
    if format != "iso8601":
        return exact(value) / (1000 if format == "epoch-ms" else 1)
    whole, fraction, offset = re.fullmatch(r"(.{19})(\.\d+)?(.*)", value).groups()
    return int(datetime.fromisoformat(whole + offset).timestamp()) + Fraction(f"0{fraction or ''}") if offset else value


def alike(one, other, tolerance=0):
    """Whether two meanings are one. The tolerance is for a number that was rounded to a double."""
    if isinstance(one, Fraction) and isinstance(other, Fraction):
        return abs(one - other) <= tolerance * (max(abs(one), abs(other)) + 1)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(alike(*pair, tolerance) for pair in zip(one, other, strict=True))
    return type(one) is type(other) and one == other
