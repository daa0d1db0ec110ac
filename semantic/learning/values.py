"""Which values may be written into a rule, and when two values are the same."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Final

from rapidfuzz.fuzz import token_sort_ratio

from semantic.matching.words import is_credential, words_of
from semantic.model import Json
from semantic.model.content import NUMBERS
from semantic.model.pointers import Pointer, field_names

ABSENT: Final = type("Absent", (), {})()
FAILS: Final = type("Fails", (), {})()
"""What a rule gives where the gate would reject its input."""

_CODE = re.compile(r"""(?:[\w./+:#<>="-]|[;,] ?){0,40}""")
_SERIAL = re.compile(r"\d{5}|[a-zA-Z]\d+[a-zA-Z]+\d|://")
_PERSONAL = frozenset(
    (
        *("account", "address", "birth", "birthday", "email", "firstname", "iban", "key", "lastname", "login", "mail"),
        *("mobile", "nickname", "passport", "phone", "recipient", "ssn", "street", "surname", "token", "user"),
    )
)
_CLASSIFYING = frozenset(("category", "class", "format", "kind", "mode", "role", "status", "type"))
_MOST_CHOICES = 12


def is_number(value: Json) -> bool:
    return isinstance(value, NUMBERS) and not isinstance(value, bool)


def is_container(value: Json) -> bool:
    """An empty one counts as a single value."""
    return isinstance(value, dict | list) and bool(value)


def same(one: Json, other: Json) -> bool:
    """Numbers may differ by the error of a program that computed them as doubles."""
    if isinstance(one, str) or one is ABSENT:
        return bool(one == other)
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(member, other[key]) for key, member in one.items())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    if is_number(one) and is_number(other):
        return one == other or (float in (type(one), type(other)) and math.isclose(one, other, rel_tol=1e-14))
    return one is other


def key_of(value: Json) -> object:
    """Hashable, and different for `true` and 1."""
    return value if isinstance(value, str) or is_number(value) else (type(value), repr(value))


def is_code(value: Json) -> bool:
    """Whether it looks like a member of an enumeration, and not like prose, an address or a serial number."""
    if isinstance(value, str):
        return bool(_CODE.fullmatch(value)) and not _SERIAL.search(value)
    return not is_container(value) and not (is_number(value) and abs(value) >= 10**4)


def is_telling(value: Json) -> bool:
    """Whether it is unlikely to be in both messages by chance."""
    return is_container(value) or (type(value) is not bool and value is not None and len(str(value)) >= 3)


@lru_cache(maxsize=4096)
def is_private(pointer: Pointer) -> bool:
    """Whether the field's name says that its values are secret or personal."""
    name = "".join(field_names(pointer)[-1:])
    words = words_of(name)
    return is_credential(name) or (not _PERSONAL.isdisjoint(words) and _CLASSIFYING.isdisjoint(words[-1:]))


def is_enumeration(values: Iterable[Json]) -> bool:
    """Whether they are a few codes that repeat."""
    present = [value for value in values if value is not ABSENT and value is not FAILS and not is_container(value)]
    counts = Counter(map(key_of, present))
    # A few numbers are more often measurements than codes.
    most = len(present) / 4 if any(map(is_number, present)) else max(3, len(present) / 2)
    is_few = len(counts) <= min(_MOST_CHOICES, most)
    return bool(present) and is_few and all(map(is_code, present))


def distinct(values: Iterable[Json]) -> list[Json]:
    return list({key_of(value): value for value in values if value is not ABSENT}.values())


def scalars_in(value: Json) -> Iterator[Json]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from scalars_in(each)
    else:
        yield value


@lru_cache(maxsize=2**16)
def name_likeness(source: Pointer, target: Pointer) -> float:
    """From 0 to 1. It only breaks ties."""

    def alike(depth: int) -> float:
        one, other = (" ".join(words_of(" ".join(field_names(each)[-depth:]))) for each in (source, target))
        return token_sort_ratio(one, other) / 100

    return (2 * alike(1) + alike(3)) / 3
