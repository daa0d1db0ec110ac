"""Chooses the few messages whose translations would settle the most, from real ones or else made-up ones."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from semantic.model import Json
from semantic.model.pointers import EACH, Pointer, field_names, format_pointer, is_index, parse_pointer
from semantic.model.wording import listing
from semantic.pair_checks.outcomes import verdict_for
from semantic.pair_files import Example
from semantic.translator import Pair

from .lessons import Lesson
from .scopes import Test
from .shapes import Shape
from .values import ABSENT, distinct, same, scalars_in

MADE_UP = "Made up to settle "
_MOST_QUESTIONS = 5
_POINTS_IN_ONE = 4
_MESSAGES_COMPARED = 200
_MODELS = 5

_Cause = tuple[str | None, bool, Pointer]
_Variation = Callable[[Json], None]


def questions(pair: Pair, lessons: Sequence[Lesson], messages: Sequence[Example]) -> list[Example]:
    """`messages` are real ones that have no translation yet."""
    chosen = _most_telling(pair, messages)
    made_up = (each for lesson in lessons for each in _made_up(pair, lesson))
    return chosen or [each for each, _ in zip(made_up, range(_MOST_QUESTIONS), strict=False)]


def _causes(pair: Pair, message: Example) -> frozenset[_Cause]:
    problems = verdict_for(pair, message).problems
    return frozenset((message.concept, message.reply, field_names(parse_pointer(each.path))) for each in problems)


def _most_telling(pair: Pair, messages: Sequence[Example]) -> list[Example]:
    """Each is the one that, with those before it, shows every cause of the most others' rejections."""
    by_causes: dict[frozenset[_Cause], list[Example]] = {}
    for message in messages:
        by_causes.setdefault(_causes(pair, message), []).append(message)
    by_causes.pop(frozenset(), None)
    chosen: list[Example] = []
    settled: frozenset[_Cause] = frozenset()
    while by_causes and len(chosen) < _MOST_QUESTIONS:
        commonest = sorted(by_causes, key=lambda causes: -len(by_causes[causes]))[:_MESSAGES_COMPARED]
        gains = {own: sum(len(by_causes[each]) for each in by_causes if each <= settled | own) for own in commonest}
        best = max(gains, key=gains.__getitem__)
        name = f"Like {gains[best]:,} of {len(messages):,} messages, it is rejected at {_places(best - settled)}"
        chosen.append(replace(by_causes[best][0], name=name))
        settled |= best
        by_causes = {causes: own for causes, own in by_causes.items() if not causes <= settled}
    return chosen


def _made_up(pair: Pair, lesson: Lesson) -> Iterator[Example]:
    """The fullest examples, each varied in several of the ways that no example shows."""
    passing = (each for each in lesson.sample if isinstance(each.source, dict) and not _causes(pair, each))
    models = sorted(passing, key=lambda each: -sum(1 for _ in scalars_in(each.source)))[:_MODELS]
    waiting, asked = list(_variations(lesson)), set[_Cause]()
    for model in models:
        question, causes = replace(model, target=None, is_open=True), frozenset[_Cause]()
        for variation in list(waiting):
            varied = replace(question, source=copy.deepcopy(question.source))
            variation(varied.source)
            if len(causes) < _POINTS_IN_ONE and causes < (more := _causes(pair, varied)) and more - causes - asked:
                question, causes = varied, more
                waiting.remove(variation)
        if causes:
            asked |= causes
            yield replace(question, name=MADE_UP + _places(causes))


def _variations(lesson: Lesson) -> Iterator[_Variation]:
    root = lesson.sent_shape
    for guard in lesson.program.guards:
        if twins := guard.keys.get("differ"):
            yield partial(
                _change, pointer=parse_pointer(twins[1]), change=partial(_another, root.at(parse_pointer(twins[1])))
            )
        elif guard.when:
            yield partial(_make_hold, root=root, tests=guard.when)
    for pointer, shape in root.walk():
        if shape.longest == 1:
            yield partial(
                _change, pointer=pointer, change=lambda items: items * 2 if isinstance(items, list) else items
            )


def _make_hold(message: Json, root: Shape, tests: Sequence[Test]) -> None:
    for test in tests:
        _change(message, test.pointer, partial(_meeting, test, root.at(test.pointer)))


def _meeting(test: Test, shape: Shape | None, value: Json) -> Json:
    """A value for which the test holds, where the examples or its type suggest one. No code is invented."""
    if test.comparison == "one_of" and test.is_negated:
        others = (each for each in _known(shape) if not any(same(each, own) for own in test.operand))
        return next(others, value) if any(same(value, own) for own in test.operand) else value
    if test.is_negated:
        return value if test.comparison else ABSENT
    if test.comparison == "matches":
        return value.replace(" ", ", ", 1) if isinstance(value, str) and "," in test.operand else value
    if test.comparison:
        return test.operand[0] if test.comparison == "one_of" else value
    return next(iter(_known(shape)), ABSENT) if value is ABSENT else value


def _another(shape: Shape | None, value: Json) -> Json:
    return next((each for each in _known(shape) if not same(each, value)), value)


def _known(shape: Shape | None) -> list[Json]:
    values = [each for each in distinct(shape.scalars if shape else ()) if each is not None]
    return [True, False] if values and isinstance(values[0], bool) else values


def _change(message: Json, pointer: Pointer, change: Callable[[Json], Json]) -> None:
    """In a list's last item, and only where the objects on the way are there."""
    *way, last = pointer
    for key in way:
        if isinstance(message, list) and message and (key == EACH or is_index(key)):
            message = message[-1]
        else:
            message = message.get(key) if isinstance(message, dict) else None
    if isinstance(message, dict):
        message[last] = change(message.get(last, ABSENT))
        if message[last] is ABSENT:
            del message[last]


def _places(causes: frozenset[_Cause]) -> str:
    return listing(sorted(format_pointer(pointer) or "the whole" for *_, pointer in causes))
