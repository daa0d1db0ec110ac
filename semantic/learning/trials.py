"""Runs examples through the real gate, and corrects a lesson's rules by what it finds."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from semantic.errors import Code
from semantic.model import Json, Verdict
from semantic.model.pointers import Pointer, field_names, format_pointer, is_index, parse_pointer
from semantic.pair_checks.outcomes import differences_between, verdict_for
from semantic.pair_files import Example
from semantic.translator import Pair

from .conditions import Conditions
from .lessons import Lesson
from .program import LearntRule
from .scopes import Scope, Test, numbers_of, rows_where
from .shapes import Shape
from .values import is_container, same

_UNIT_CODES = (Code.AMBIGUOUS_UNIT, Code.UNIT_MISSING, Code.UNIT_MISMATCH, Code.PRECISION_LOSS)
_UNIT_KEYS = ("scale", "offset", "from_unit", "to_unit")


@dataclass(frozen=True, slots=True)
class Trial:
    example: Example
    verdict: Verdict

    @property
    def is_right(self) -> bool:
        if self.example.rejected or self.verdict.problems:
            return self.example.rejected and bool(self.verdict.problems)
        return same(self.verdict.content, self.example.target)

    @property
    def is_wrong(self) -> bool:
        return not (self.verdict.problems or self.is_right)

    @property
    def wrong_places(self) -> set[Pointer]:
        is_compared = self.is_wrong and not self.example.rejected
        differences = differences_between(self.example.target, self.verdict.content) if is_compared else ()
        return {field_names(parse_pointer(each.path)) for each in differences}


def run(pair: Pair, examples: Iterable[Example]) -> list[Trial]:
    return [Trial(each, verdict_for(pair, each)) for each in examples]


class Corrections:
    """`tried` runs the lesson's sample with its rules as they stand."""

    def __init__(self, lesson: Lesson, tried: Callable[[], list[Trial]]) -> None:
        self._lesson, self._program, self._tried = lesson, lesson.program, tried

    def add_drops(self) -> None:
        """A value is dropped only where an example came out right without it. Any other stays unread, and rejects."""
        needs = [dict(self._drops(trial)) for trial in self._tried()]
        rules = list(self._program.rules)
        self._program.rules = [*rules, *{key: drop for own in needs for key, drop in own.items()}.values()]
        self._settle_units()
        shown = (own for own, trial in zip(needs, self._tried(), strict=True) if trial.is_right)
        self._program.rules = [*rules, *{key: drop for own in shown for key, drop in own.items()}.values()]

    def _drops(self, trial: Trial) -> Iterator[tuple[str, LearntRule]]:
        unread = (each.path for each in trial.verdict.problems if each.code == Code.UNALIGNED_FIELD)
        message, shape = self._lesson.message(trial.example), self._lesson.sent_shape
        wrapper = () if isinstance(trial.example.source, dict) else tuple(message)[:1]
        for path in () if trial.example.rejected else unread:
            for pointer, value, own in _leaves(message, shape, (), (*wrapper, *parse_pointer(path))):
                # Null or an empty list may be left out where other values are not.
                is_exception = (value is None or value in ([], {})) and len(own.types) + bool(
                    own.item or own.fields
                ) > 1
                when = (Test(pointer, "one_of", (value,)),) if is_exception else ()
                yield repr((pointer, when)), LearntRule((pointer,), None, {"drop": True}, when)

    def _settle_units(self) -> None:
        """Where a side's fields have units, a number converts by itself, or else the rule must say that it does not."""
        moves = [rule for rule in self._program.rules if rule.target and len(rule.sources) == 1]
        written = {id(rule): rule.keys for rule in moves}
        respellings: list[Callable[[dict[str, Json]], dict[str, Json]]] = [
            lambda keys: {key: each for key, each in keys.items() if key not in _UNIT_KEYS},
            lambda keys: {"from_unit": "1", "to_unit": "1"} | keys,
            lambda keys: keys,
        ]
        for respell in respellings:
            trials = self._tried()
            problems = (each for trial in trials for each in trial.verdict.problems if each.code in _UNIT_CODES)
            sources = {field_names(parse_pointer(each.path)) for each in problems}
            targets = {place for trial in trials for place in trial.wrong_places}
            for rule in moves:
                shape = self._lesson.delivered_shape.at(rule.target or ())
                is_numeric = shape is not None and ("cast" in rule.keys or "number" in shape.types)
                if field_names(rule.sources[0]) in sources or (
                    is_numeric and field_names(rule.target or ()) in targets
                ):
                    rule.keys = respell(written[id(rule)])
            if not (sources or targets):
                return

    def reject_the_wrong(self) -> None:
        """Guards for each example that is still delivered otherwise than it says."""
        trials, lesson = self._tried(), self._lesson
        if not any(trial.is_wrong for trial in trials):
            return
        messages = [lesson.message(trial.example) for trial in trials]
        conditions = Conditions(Scope.of_messages(Shape.of(messages), messages))
        if refused := rows_where(trial.is_wrong and trial.example.rejected for trial in trials):
            passing = rows_where(not trial.example.rejected for trial in trials)
            self._program.guards += conditions.excluding(refused, passing, "the examples reject such a message")
        for place in sorted({place for trial in trials for place in trial.wrong_places}):
            wrong = rows_where(place in trial.wrong_places for trial in trials)
            having = rows_where(_has(trial.example.target, place) for trial in trials)
            reason = f"no rule was found that gives {format_pointer(place)}"
            self._program.guards += conditions.rejecting(wrong, having, reason)
            self._program.unexplained += [(place, messages[row]) for row in numbers_of(wrong)]


def _leaves(value: Json, shape: Shape, pointer: Pointer, way: Pointer) -> Iterator[tuple[Pointer, Json, Shape]]:
    """Those at the end of a path into one message, each by the pointer for all of its kind."""
    if isinstance(value, list) and value and shape.item and not shape.is_free:
        for position, item in enumerate(value):
            if not way or (is_index(way[0]) and int(way[0]) == position):
                yield from _leaves(item, shape.item, (*pointer, shape.item_key), way[1:])
    elif is_container(value) and isinstance(value, dict) and (way or not (shape.is_free or shape.is_map)):
        for key in (key for key in value if key in shape.fields and way[:1] in ((), (key,))):
            yield from _leaves(value[key], shape.fields[key], (*pointer, key), way[1:])
    elif pointer and not way:
        yield pointer, value, shape


def _has(value: Json, names: Pointer) -> bool:
    if isinstance(value, list):
        return any(_has(item, names) for item in value)
    return not names or (isinstance(value, dict) and names[0] in value and _has(value[names[0]], names[1:]))
