"""Reasons for which a person must see a pair, however probable it is. A difference is a doubt until it is explained."""

from collections.abc import Iterator

from ..comparison import Comparison, Pair
from .descriptions import description_doubts
from .names import name_doubts, wording_doubts
from .prose import Accounts
from .values import value_doubts

_CLOSE_DESCRIPTIONS = 0.1


class Doubter:
    def __init__(self, comparison: Comparison) -> None:
        self._source = Accounts(comparison.source, comparison.background)
        self._target = Accounts(comparison.target, comparison.background)

    def doubts(self, pair: Pair, *, names_vouched_for: bool) -> Iterator[str]:
        """Found as they are asked for, the cheapest first. One may come twice."""
        accounts = self._source[pair.row], self._target[pair.column]
        yield from (f"{each.short_name} is deprecated" for each in (pair.source, pair.target) if each.term.deprecated)
        yield from name_doubts(pair)
        if not names_vouched_for:
            yield from wording_doubts(pair, *accounts)
        yield from value_doubts(pair)
        close = pair.signals.get("description meaning", 0) >= _CLOSE_DESCRIPTIONS
        yield from description_doubts(*accounts, close_in_meaning=close)

    def disagreement(self, row: int, column: int) -> str | None:
        """How the descriptions of two terms disagree, if they do."""
        return next(description_doubts(self._source[row], self._target[column]), None)
