"""Guards against what no example has: another value of an enumeration, or other characters in a parsed text."""

import re
from collections import Counter
from collections.abc import Iterator

from semantic.model import Json
from semantic.model.pointers import Pointer, field_names

from .program import LearntRule, Program
from .scopes import Test
from .shapes import Shape
from .values import distinct, is_code, is_number, is_private, key_of

NEW_VALUE = "no example has this value"
NEW_CHARACTER = "no example has such a character here"
_MOST_CHOICES = 5
_RARE = 0.1
_SIGNIFICANT = "\"&'(),/:;<>@\\|"


def novelty_guards(program: Program, source: Shape) -> Iterator[LearntRule]:
    tests = (test for rule in program.rules if rule.target for test in rule.when)
    deciding = {field_names(test.pointer) for test in tests if test.comparison == "one_of" and test.operand != (None,)}
    readers: dict[Pointer, list[LearntRule]] = {}
    for rule in program.rules:
        for pointer in rule.sources:
            readers.setdefault(field_names(pointer), []).append(rule)
    for pointer, shape in source.walk():
        own, values = readers.get(field_names(pointer), []), [each for each in shape.scalars if each is not None]
        is_looked_up = any("values" in rule.keys and not rule.when for rule in own)
        if not (pointer and values) or is_looked_up or shape.takes_lone_item:
            continue
        # Where it may be an object too, an empty pattern tells the texts from those.
        is_sent = Test(pointer) if len(shape.scalars) == shape.count else Test(pointer, "matches", "")
        moves = [rule for rule in own if rule.target]
        if field_names(pointer) in deciding or _is_closed(pointer, values, is_moved=bool(moves)):
            choices = tuple(distinct(values))
            if choices not in ((True, False), (False, True)) or not isinstance(choices[0], bool):
                yield LearntRule.rejection(NEW_VALUE, is_sent, ~Test(pointer, "one_of", choices))
        elif any(rule.reads_text for rule in moves) or (moves and all("@" in str(each) for each in values)):
            yield from _characters(pointer, [each for each in values if isinstance(each, str)])


def _is_closed(pointer: Pointer, values: list[Json], *, is_moved: bool) -> bool:
    """Whether its values are a few codes, and so many examples repeat them that a new one would be a surprise."""
    if is_private(pointer) or field_names(pointer)[-1:] == ("name",) or not all(map(is_code, values)):
        return False
    counts = Counter(map(key_of, values))
    if len(counts) == 1:
        # One value can't show whether it is copied or a constant, unless it looks like no code.
        return len(values) > 2 or not is_moved or not re.search(r"\d", str(values[0]))
    is_measure = is_moved and any(map(is_number, values))
    once = sum(count == 1 for count in counts.values())
    return not is_measure and len(counts) <= _MOST_CHOICES and once <= _RARE * len(values)


def _characters(pointer: Pointer, texts: list[str]) -> Iterator[LearntRule]:
    seen = set().union(*texts)
    unseen = "".join(f"\\{each}" if each == "\\" else each for each in _SIGNIFICANT if each not in seen)
    unseen += r"\n" * ("\n" not in seen) + r"\u0080-\u{10ffff}" * all(map(str.isascii, seen))
    if texts and unseen:
        yield LearntRule.rejection(NEW_CHARACTER, Test(pointer, "matches", f"[{unseen}]"))
