"""Puts into words what the examples leave open, and what was assumed."""

from collections.abc import Iterable, Iterator

from semantic._util.phrases import counted
from semantic.model.pointers import Pointer, format_pointer
from semantic.model.wording import listing

from .lessons import Lesson
from .novelty import NEW_CHARACTER, NEW_VALUE
from .program import LearntRule
from .trials import Trial
from .values import distinct, is_private


def open_points(lesson: Lesson, trials: list[Trial]) -> Iterator[str]:
    program, shape = lesson.program, lesson.sent_shape
    for rule in lesson.overruled:
        ends = " to ".join(map(format_pointer, (*rule.sources, rule.target or ())))
        yield f"The examples move {ends}, but a person rejected that mapping. Take that back, or correct the examples."
    for place, examples in _odd_examples(lesson).items():
        lines = f" as on {_lines(examples)}" if examples else ""
        yield f"No rule was found that gives {format_pointer(place)}{lines}. Correct the examples, or write that rule."
    if failing := [each for each in trials if not each.is_right]:
        cause = next((f", as in: {problem}" for each in failing for problem in each.verdict.problems), "")
        yield f"Not reproduced: {_lines(each.example.line for each in failing)}{cause}"
    constants = [rule.target for rule in program.rules if rule.is_constant and not rule.when and rule.target]
    drops = [rule.sources[0] for rule in program.rules if "drop" in rule.keys]
    unguarded = [
        each for each in drops if is_private(each) and (own := shape.at(each)) and not distinct(own.scalars)[1:]
    ]
    lists = [pointer for pointer, own in shape.walk() if own.longest == 1 and not own.is_free]
    for words, pointers in (
        ("Taken for constants, as no example has another value", constants),
        ("Dropped", [each for each in drops if each not in unguarded]),
        ("Dropped whatever its value, though no example has another; check that no constant depends on it", unguarded),
        ("Rejected with a value that no example has", _guarded(program.guards, NEW_VALUE)),
        ("Rejected with a separator that no example has", _guarded(program.guards, NEW_CHARACTER)),
        ("Rejected with a second item", lists),
    ):
        if pointers:
            yield f"{words}: {listing(dict.fromkeys(map(format_pointer, pointers)))}"
    reasons = dict.fromkeys(guard.keys["reject"] for guard in program.guards if "leave open" in guard.keys["reject"])
    yield from (f"{reason[0].upper()}{reason[1:]}, so a message is rejected where that matters." for reason in reasons)


def _odd_examples(lesson: Lesson) -> dict[Pointer, list[int | None]]:
    lines = {id(each.source): each.line for each in lesson.sample}
    odd: dict[Pointer, list[int | None]] = {}
    for place, message in lesson.program.unexplained:
        odd.setdefault(place, []).extend([lines[id(message)]] if id(message) in lines else [])
    return odd


def _guarded(guards: list[LearntRule], reason: str) -> list[Pointer]:
    return [guard.when[0].pointer for guard in guards if guard.keys["reject"] == reason and guard.when]


def _lines(numbers: Iterable[int | None]) -> str:
    lines = [str(each) for each in dict.fromkeys(numbers)]
    return f"line {lines[0]}" if len(lines) == 1 else f"{counted(len(lines), 'line')} ({listing(lines)})"
