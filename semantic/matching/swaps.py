"""Words that the ontologies' own synonyms show to be interchangeable, such as `renal` and `kidney`."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations

from .terms import Entry
from .words import Phrase

Swap = tuple[Phrase, Phrase]

_LONGEST = 3
_NAMES = 12


def learn_swaps(entries: Iterable[Entry]) -> dict[Phrase, list[Swap]]:
    """For each run of stems, the swaps that it is part of."""
    seen: Counter[Swap] = Counter()
    for entry in entries:
        seen.update(_swaps_in(entry))
    swaps = defaultdict(list)
    for swap, count in sorted(seen.items()):
        if count >= 2:
            for run in swap:
                swaps[run].append(swap)
    return dict(swaps)


def _swaps_in(entry: Entry) -> Counter[Swap]:
    found: Counter[Swap] = Counter()
    for one, other in combinations(entry.names[:_NAMES], 2):
        if one.language and other.language and one.language != other.language:
            continue
        only_one = tuple(word for word in one.stems if word not in other.stems)
        only_other = tuple(word for word in other.stems if word not in one.stems)
        if 0 < len(only_one) <= _LONGEST and 0 < len(only_other) <= _LONGEST:
            whole = only_one == one.stems
            found[min(only_one, only_other), max(only_one, only_other)] = 2 if whole else 1
    return found
