"""Makes a pair from examples: searches for each lesson's rules, tries them in the gate, and guards what is open."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from semantic._util.argcheck import expect
from semantic.errors import Code, SemanticError
from semantic.model import Alignment, Json, Ontology, Rules
from semantic.pair_files import Example, Manifest, Side, examples_of, schemaless, with_examples
from semantic.translator import Pair

from .conditions import Conditions
from .inferred_schemas import is_open_to_inference, with_inferred_schema
from .learnt_lines import PeoplesRules, entry_for, is_written_in, with_learnt, without_learnt
from .lessons import Lesson
from .novelty import novelty_guards
from .operations import lessons_of
from .overruled import overruled
from .program import fewest
from .scopes import Scope
from .synthesis import Synthesis
from .trials import Corrections, Trial, run

_MOST_ROUNDS = 6
_ADDED_EACH_ROUND = 40

_CHUNK = 250

Progress = Callable[[int, int], None]


def learn(examples: Iterable[Json], *, source: Ontology | None = None, target: Ontology | None = None) -> Pair:
    """Learns a `Pair` from examples. Its rules reproduce them, and reject any message that they leave open.

    >>> lines = [{"source": {"km": n}, "target": {"trip": {"length": n * 1000}}} for n in (1.5, 20, 3)]
    >>> learn(lines).translate({"km": 0.25}).content
    {'trip': {'length': 250}}
    """
    expect(source, Ontology | None, "source must be what semantic.load returns")
    expect(target, Ontology | None, "target must be what semantic.load returns")
    if isinstance(examples, str | bytes | dict) or not isinstance(examples, Iterable):
        raise SemanticError(Code.BAD_ARGUMENT, 'examples are a list of {"source": …, "target": …}')
    start = Pair(source or schemaless("source"), target or schemaless("target"), Alignment())
    return Learner(start, with_examples((), None, examples_of(examples), None)).learn()


class Learner:
    """Adds to a pair, and keeps all that people wrote in it."""

    def __init__(self, start: Pair, examples: Sequence[Example], file: str | None = None) -> None:
        """`examples` are all of the pair's, and `file` holds them."""
        if all(each.rejected for each in examples):
            raise SemanticError(Code.BAD_PAIR, "there is no example with a target to learn from", file)
        self._manifest = start.manifest or Manifest(Side.of(start.source), Side.of(start.target))
        self._infers = [is_open_to_inference(side) for side in (self._manifest.source, self._manifest.target)]
        rules, reply_rules = (without_learnt(each or Rules()) for each in (start.rules, start.reply_rules))
        entries = [each for each in rules.entries if not each.draft]
        names = [each.source for each in entries], [each.target for each in entries]
        source, target = (
            schemaless(side.name, own) if infers else side
            for side, own, infers in zip((start.source, start.target), names, self._infers, strict=True)
        )
        self._start = replace(start, source=source, target=target, rules=rules, reply_rules=reply_rules)
        self._start = replace(self._start, examples=tuple(examples))
        self.lessons = lessons_of(self._start, examples)
        self.trials: list[Trial] = []
        """Of every example, with the final rules."""

    def learn(self, progress: Progress = lambda _done, _total: None) -> Pair:
        total = len(self._start.examples)
        for number in range(_MOST_ROUNDS):
            progress(0, total)
            for lesson in self.lessons:
                self._search(lesson)
            sides = self._with_schemas()
            for lesson in self.lessons:
                self._correct(lesson, sides)
            pair, self.trials, is_settled = self._fitting(sides), [], True
            for lesson in self.lessons:
                first = len(self.trials)
                for start in range(0, len(lesson.examples), _CHUNK):
                    self.trials += run(pair, lesson.examples[start : start + _CHUNK])
                    progress(len(self.trials), total)
                is_settled &= not _widen_sample(lesson, self.trials[first:], is_last=number >= _MOST_ROUNDS - 2)
            if is_settled:
                break
        return pair

    def _search(self, lesson: Lesson) -> None:
        shown = [each for each in lesson.sample if not each.rejected]
        scope = Scope.of_messages(lesson.sent_shape, [*map(lesson.message, shown)])
        synthesis = Synthesis(self._peoples(lesson).fill)
        lesson.program = synthesis.place(Conditions(scope), (), [*map(lesson.result, shown)])
        for pointers in lesson.program.whole:
            for shape, pointer in zip((lesson.sent_shape, lesson.delivered_shape), pointers, strict=True):
                if pointer and (own := shape.at(pointer)):
                    own.is_free = True

    def _correct(self, lesson: Lesson, sides: Pair) -> None:
        program, peoples = lesson.program, self._peoples(lesson)
        lesson.overruled = list(overruled(sides, lesson))
        for rule in lesson.overruled:
            program.give_up(rule)
        corrections = Corrections(lesson, lambda: run(self._fitting(sides), lesson.sample))
        corrections.add_drops()
        program.guards += novelty_guards(program, lesson.sent_shape)
        program.guards = fewest([guard for guard in program.guards if not peoples.settle(guard)])
        corrections.reject_the_wrong()

    def _peoples(self, lesson: Lesson) -> PeoplesRules:
        rules = self._start.reply_rules if lesson.is_reply else self._start.rules
        return PeoplesRules(entry_for(rules or Rules(), lesson.sent.name))

    def _with_schemas(self) -> Pair:
        pair, manifest, lessons = self._start, self._manifest, self.lessons
        if self._infers[0]:
            side = with_inferred_schema(manifest.source, lessons, is_source=True)
            manifest = replace(manifest, source=side)
            pair = replace(pair, source=side.load(each.operation.name for each in lessons))
        if self._infers[1]:
            side = with_inferred_schema(manifest.target, lessons, is_source=False)
            manifest = replace(manifest, target=side)
            pair = replace(pair, target=side.load(each.called.name for each in lessons))
        operations = dict.fromkeys((*manifest.operations, *(each.operation.name for each in lessons)))
        return replace(pair, manifest=replace(manifest, operations=tuple(operations)))

    def _fitting(self, sides: Pair) -> Pair:
        """With the learnt rules, but for those that a given schema refuses."""
        while True:
            pair = self._with_rules(sides)
            try:
                pair.translator.check_fit()
            except SemanticError as error:
                texts = (each.text.split("\n") for each in (pair.rules, pair.reply_rules) if each)
                named = [line for lines in texts for line in lines[(error.line or 0) - 1 : error.line]]
                learnt = ((own, rule) for own in self.lessons for rule in (*own.program.rules, *own.program.guards))
                if not (refused := next((each for each in learnt if is_written_in(named, each[1])), None)):
                    raise
                refused[0].program.give_up(refused[1])
            else:
                return pair

    def _with_rules(self, pair: Pair) -> Pair:
        rules, reply_rules = pair.rules or Rules(), pair.reply_rules or Rules()
        for lesson in sorted(self.lessons, key=lambda each: each.is_reply):
            ends, learnt = (lesson.sent.name, lesson.delivered.name), (*lesson.program.rules, *lesson.program.guards)
            if not lesson.is_reply:
                rules = with_learnt(rules, *ends, learnt)
                continue
            reply_rules = with_learnt(reply_rules, *ends, learnt)
            if not entry_for(rules, lesson.operation.name):
                rules = with_learnt(rules, lesson.operation.name, lesson.called.name, ())
        return replace(pair, rules=rules, reply_rules=reply_rules)


def _widen_sample(lesson: Lesson, trials: list[Trial], *, is_last: bool) -> bool:
    """Adds examples that fail. For the last round, that is each one that would be delivered wrong."""
    seen = set(map(id, lesson.sample))
    failing = [trial for trial in trials if not trial.is_right and id(trial.example) not in seen]
    failing.sort(key=lambda trial: not trial.is_wrong)
    count = max(_ADDED_EACH_ROUND, is_last * sum(trial.is_wrong for trial in failing))
    lesson.sample += [trial.example for trial in failing[:count]]
    return bool(failing)
