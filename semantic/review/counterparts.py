"""Ranks and searches the terms that a reviewer could map a term to, and guesses again within one operation."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from rapidfuzz import fuzz

from semantic.drafting.guesses import guess_fields
from semantic.errors import SemanticError
from semantic.intent import find
from semantic.matching import rank_again
from semantic.matching.words import split_words
from semantic.model import Mapping, Relation, Status
from semantic.translator import Pair

from .pair_view import Option
from .sheets import LineRole, Sheet, SheetLine

_LONGEST_REQUEST = 200
_EVEN_ODDS = 0.5


class CounterpartRanker:
    def __init__(self, **options: Any) -> None:
        """`options` are those of `align` that choose the model."""
        self._options = options
        self._found: dict[str, list[str]] = {}

    def fresh_guesses(self, sheet: Sheet) -> list[Mapping]:
        """The matcher's guesses from matching only the sheet's two concepts, in the alignment's direction."""
        assert sheet.concept
        assert sheet.counterpart
        pair, ends = sheet.view.pair, sheet.view.turned(Mapping(sheet.concept.iri, sheet.counterpart.iri))
        return guess_fields(pair.source, pair.target, pair.alignment, ends, **self._options)

    def ranked_again(self, pair: Pair, operation: str) -> Pair:
        """With new guesses at the operation's counterpart, so that one answer improves the next."""
        return replace(pair, alignment=rank_again(pair.alignment, pair.source, pair.target, operation, **self._options))

    def ranked(self, sheet: Sheet, line: SheetLine, *, thorough: bool) -> list[Option]:
        """All the line's options, the best first. Only if `thorough` does a model rank the operations."""
        suggested = sorted(sheet.view.suggestions(line.own.iri), key=lambda row: -row.confidence)
        waiting = [row.target for row in line.rows if row.status == Status.REVIEW]
        # The matcher ranks the operations of whole APIs better than a search does.
        searches = thorough and line.role is LineRole.OPERATION and not (suggested and sheet.view.receiver.operations)
        found = self._operations_like(sheet, line.own) if searches else []
        ranks: dict[str, float] = dict.fromkeys(waiting, 2.0)
        for iris in found, [row.target for row in suggested]:
            for place, iri in enumerate(iris):
                ranks[iri] = ranks.get(iri, 0) + 1 / (place + 2)
        last = taken_by_others(sheet, line) | {row.target for row in line.rows if row.status == Status.REJECTED}
        if line.role is LineRole.OPERATION and line.own.iri not in sheet.view.sender.replies:
            # A reply is no counterpart of a call, however alike their names.
            last |= sheet.view.receiver.replies
        own = _words(line.own.name)

        def rank(option: Option) -> tuple[bool, float, float]:
            return option.iri in last, -ranks.get(option.iri, 0), -fuzz.token_sort_ratio(own, _words(option.name))

        return sorted(line.options.values(), key=rank)

    def _operations_like(self, sheet: Sheet, own: Option) -> list[str]:
        if own.iri not in self._found:
            assert sheet.concept
            labels = [label.value for label in sheet.concept.labels]
            request = (labels[0] if labels else f"{_words(own.name)}: {own.description}")[:_LONGEST_REQUEST]
            self._found[own.iri] = []
            with suppress(SemanticError):
                self._found[own.iri] = [hit.concept for hit in find(request, sheet.view.receiver, **self._options)]
        return self._found[own.iri]


def plain_guesses(sheet: Sheet) -> list[Mapping]:
    """Guesses from the sheet's structure alone, once its operations are confirmed. None is marked likely."""
    head = sheet.lines[0]
    if head.role is LineRole.REPLY:
        is_broader = head.waits and head.rows[0].relation == Relation.BROADER and not head.rows[0].is_decision
        if head.row is None or is_broader:
            [expected] = head.options.values()
            return [_guess(sheet, head, expected, "they are the replies of two operations that were confirmed")]
    elif not (head.role is LineRole.OPERATION and head.is_settled):
        return []
    # The matcher gives a field to one term only, but two objects, such as author and committer, may share its type.
    return [
        _guess(sheet, line, option, "they have the same name, in objects that are mapped to each other")
        for line in sheet.lines
        if line.role is LineRole.FIELD and not (line.rows or line.ruled)
        for option in line.options.values()
        if _words(option.name) == _words(line.own.name) and option.iri not in taken_by_others(sheet, line)
    ]


def _guess(sheet: Sheet, line: SheetLine, option: Option, evidence: str) -> Mapping:
    row = Mapping(
        line.own.iri,
        option.iri,
        confidence=_EVEN_ODDS,
        evidence=(evidence,),
        source_label=line.own.name,
        target_label=option.name,
    )
    return sheet.view.turned(row.as_guess())


def taken_by_others(sheet: Sheet, line: SheetLine) -> set[str]:
    """The options that other terms of the same object are mapped or guessed to."""
    siblings = (each for each in sheet.lines if each.options is line.options and each is not line)
    return {each.counterpart.iri for each in siblings if each.counterpart}


def search_options(options: Iterable[Option], query: str) -> list[Option]:
    """Those whose name or description has every word that was typed: by name first, else in the order given."""
    typed, words = query.strip().casefold(), split_words(query)
    hits = []
    for option in options:
        name = option.name.casefold()
        if all(word in name for word in words):
            hits.append((int(name != typed), option))
        elif all(word in name or word in option.description.casefold() for word in words):
            hits.append((2, option))
    return [option for _, option in sorted(hits, key=lambda hit: hit[0])]


@lru_cache(maxsize=2**14)
def _words(name: str) -> str:
    return " ".join(split_words(name))
