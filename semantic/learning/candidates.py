"""Proposes every simple way to make the values that one of the receiver's places has."""

from collections.abc import Iterator
from functools import cached_property, lru_cache, partial

from semantic.model import Json
from semantic.rules import RuleKind

from .lookup_candidates import lookup_candidates
from .number_candidates import NumberSearch
from .program import Candidate
from .scopes import Column, Input, Rows, Scope, mapped, numbers_of
from .text_candidates import SEPARATORS, join_candidates, parse_candidates, rule_of, template_candidates
from .time_candidates import time_candidates
from .values import ABSENT, FAILS, distinct, is_code, is_container, is_enumeration, is_private, key_of, same

_PROBES = 4
_SAMPLE = 40
_MOST_TABLE_ROWS = 60
_CASES = {"lower": str.lower, "upper": str.upper}


class Proposer:
    def __init__(self, scope: Scope, wanted: Column) -> None:
        self._scope, self._wanted = scope, wanted

    @cached_property
    def _numbers(self) -> NumberSearch:
        return NumberSearch(self._scope, self._wanted)

    def moves(self, rows: Rows) -> Iterator[Iterator[Candidate]]:
        """In groups, from the cheapest to find."""
        sample = list(numbers_of(rows))[:_SAMPLE]
        probes = sample[:: -(-len(sample) // _PROBES)]
        yield self._copies(sample)
        yield (each for row in probes for each in self._conversions(row))
        yield self._texts(sample)
        yield lookup_candidates(self._scope, self._wanted, sample[0])
        yield (each for row in probes for each in self._numbers.formulas(row))

    def _copies(self, rows: list[int]) -> Iterator[Candidate]:
        for source in self._scope.inputs:
            if any(same(source.column[row], self._wanted[row]) for row in rows):
                outputs = [FAILS if is_container(value) else value for value in source.column]
                yield Candidate((source.pointer,), {}, outputs, 0, source.when)

    def _conversions(self, row: int) -> Iterator[Candidate]:
        wanted = self._wanted[row]
        yield from self._numbers.conversions(row)
        for source in self._scope.inputs:
            sent = source.column[row]
            if sent is ABSENT or same(sent, wanted):
                continue
            yield from time_candidates(source, self._wanted, row)
            for case, convert in _CASES.items():
                if isinstance(sent, str) and convert(sent) == wanted:
                    yield Candidate((source.pointer,), {"case": case}, mapped(source.column, convert), 0.3, source.when)
            if isinstance(wanted, str) and len(wanted) > 1:
                is_json = wanted[0] in '{["'
                recodings = [{"encode": "json"}, {"encode": "spaced-json"}] if is_json else []
                is_longer = isinstance(sent, str) and len(wanted) == -(-len(sent.encode(errors="replace")) // 3) * 4
                recodings += [{"encode": "base64"}] if is_longer else []
                recodings += [{"decode": "base64"}] if isinstance(sent, str) and len(sent) % 4 == 0 else []
                yield from _recoded(source, recodings, wanted, row)

    def _texts(self, rows: list[int]) -> Iterator[Candidate]:
        yield from template_candidates(self._scope, self._wanted, rows)
        for view in self._scope.views:
            yield from join_candidates(view, self._wanted, rows)
        for source in self._scope.inputs:
            yield from parse_candidates(source, self._wanted, rows)

    def wholes(self, rows: Rows) -> Iterator[Candidate]:
        """For objects and lists that one rule gives whole."""
        row = next(numbers_of(rows))
        wanted = self._wanted[row]
        for source in self._scope.inputs:
            sent, shape = source.column[row], self._scope.root.at(source.pointer)
            if isinstance(sent, dict) and shape and shape.is_map and same(sent, wanted):
                yield Candidate((source.pointer,), {}, source.column, 0, source.when)
            recodings: list[dict[str, Json]] = []
            if isinstance(sent, str):
                recodings += [{"decode": "json"}] if sent[:1] in ("{", "[") else []
                recodings += self._splits(source, rows)
            for key, pairs, members in ("to_pairs", wanted, sent), ("from_pairs", sent, wanted):
                if isinstance(members, dict) and isinstance(pairs, list) and pairs and isinstance(pairs[0], dict):
                    names = list(pairs[0])
                    recodings += [{key: names}, {key: names[::-1]}] if len(names) == 2 else []
            yield from _recoded(source, recodings, wanted, row)

    def _splits(self, source: Input, rows: Rows) -> list[dict[str, Json]]:
        lists = [(source.column[row], self._wanted[row]) for row in numbers_of(rows)]
        several = [(text, items) for text, items in lists if isinstance(items, list) and items[1:]]
        if not several or not isinstance(text := several[0][0], str):
            return []
        separators = [each for each in SEPARATORS if each in text]
        return [{"split": each, "quote": quote} for each in separators for quote in (True, False)]

    def tables(self, rows: Rows) -> Iterator[Candidate]:
        """Each has a row for the sender's values that always give one result."""
        for source in (each for each in self._scope.inputs if not is_private(each.pointer)):
            results: dict[object, list[Json]] = {}
            for row in numbers_of(rows):
                if source.column[row] is not ABSENT and not isinstance(source.column[row], dict | list | None):
                    results.setdefault(key_of(source.column[row]), []).append((source.column[row], self._wanted[row]))
            pairs = [own[0] for own in results.values() if len(distinct(result for _, result in own)) == 1]
            if len(distinct(result for _, result in pairs)) > 1 and _is_table(source, pairs):
                by_key = {key_of(key): result for key, result in pairs}
                outputs = mapped(source.column, lambda value, table=by_key: table[key_of(value)])  # type: ignore[misc]
                yield Candidate((source.pointer,), {"values": dict(pairs)}, outputs, 0.4 * len(pairs), source.when)

    def constants(self, rows: Rows) -> Iterator[Candidate]:
        for first in (0, 1) if any(positions := self._scope.positions) else ():
            yield Candidate((), {"number_from": first}, [first + each for each in positions], 0.7)
        values = [self._wanted[row] for row in numbers_of(rows)]
        keys = [*map(key_of, values)]
        for value in distinct(values)[:_MOST_TABLE_ROWS]:
            if is_code(value) or keys.count(key_of(value)) > 1:
                yield Candidate((), {"value": value}, [value] * len(self._wanted), 0.6)


def _is_table(source: Input, pairs: list[tuple[Json, Json]]) -> bool:
    """Codes that repeat, or that resemble their results. Anything else would only remember the examples."""
    if len(pairs) > _MOST_TABLE_ROWS or not all(is_code(key) and is_code(result) for key, result in pairs):
        return False
    letters = [["".join(filter(str.isalnum, str(each))).casefold() for each in pair] for pair in pairs]
    return is_enumeration(source.column) or all(one == other for one, other in letters)


def _recoded(source: Input, recodings: list[dict[str, Json]], wanted: Json, row: int) -> Iterator[Candidate]:
    for keys in recodings:
        convert = partial(_evaluated, _rule_with(tuple((key, _frozen(each)) for key, each in keys.items())))
        if same(mapped([source.column[row]], convert)[0], wanted):
            outputs = mapped(source.column, convert)
            yield Candidate((source.pointer,), keys, outputs, 0.4, source.when, reads_text="split" in keys)


def _frozen(value: Json) -> object:
    return tuple(value) if isinstance(value, list) else value


@lru_cache(maxsize=256)
def _rule_with(keys: tuple[tuple[str, object], ...]) -> RuleKind | None:
    return rule_of({"from": "/sent", "to": "/wanted", **dict(keys)})


def _evaluated(rule: RuleKind | None, value: Json) -> Json:
    return rule.evaluate([value])[0] if rule else FAILS
