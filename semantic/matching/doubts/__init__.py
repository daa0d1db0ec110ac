"""The reasons why a person must check a pair, however probable. A difference is a doubt until it is explained.

No word list contains every contrast, and embeddings place opposites close together. So a word counts as a difference
unless the other term has it or a synonym, it only restates the other's unit or format (`warm` for °C), or it is in
data/plain-words.txt. Descriptions in other languages than English therefore raise a doubt if they differ at all.
"""

from collections.abc import Iterator

from ..comparison import Comparison, ScoredPair
from ..flag_senses import FlagWords, sign_of_opposite_sense
from .description_doubts import description_doubts
from .name_doubts import name_doubts, wording_doubts
from .symbol_doubts import symbol_doubts
from .term_profiles import TermProfiles
from .value_doubts import value_doubts

_CLOSE_DESCRIPTIONS = 0.1


class DoubtFinder:
    def __init__(self, comparison: Comparison) -> None:
        self._source = TermProfiles(comparison.source, comparison.background)
        self._target = TermProfiles(comparison.target, comparison.background)

    def doubts(self, pair: ScoredPair, *, names_vouched_for: bool) -> Iterator[str]:
        """Lazily, the cheapest first. A doubt may be repeated."""
        profiles = self._source[pair.row], self._target[pair.column]
        yield from (f"{each.short_name} is deprecated" for each in (pair.source, pair.target) if each.term.deprecated)
        yield from name_doubts(pair)
        if not names_vouched_for:
            yield from wording_doubts(pair, *profiles)
        yield from value_doubts(pair)
        yield from symbol_doubts(*profiles)
        close = pair.features.get("description meaning", 0) >= _CLOSE_DESCRIPTIONS
        yield from description_doubts(*profiles, close_in_meaning=close)
        if all(each.holds_flags for each in profiles):
            flags = (FlagWords(each.entry.short_name, each.text) for each in profiles)
            yield from filter(None, [sign_of_opposite_sense(*flags)])

    def disagreement(self, row: int, column: int) -> str | None:
        """How the descriptions of two terms disagree, if they do."""
        return next(description_doubts(self._source[row], self._target[column]), None)
