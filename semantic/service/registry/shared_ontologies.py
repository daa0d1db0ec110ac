"""Which stored ontologies may join a pair: each side has an alignment or rules with them, or links in its file."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

Namespaces: TypeAlias = Sequence[Sequence[str]] | None
"""Those that an ontology declares and those that it links to. None for one that release 0.1.0 stored."""


class Neighbours:
    def __init__(self, pairs: Iterable[tuple[str, str]], namespaces: Mapping[str, Namespaces]) -> None:
        """`pairs` are those with an alignment or rules."""
        self._namespaces = namespaces
        self._stored: defaultdict[str, set[str]] = defaultdict(set)
        for one, other in pairs:
            self._stored[one].add(other)
            self._stored[other].add(one)
        self._declaring: defaultdict[str, set[str]] = defaultdict(set)
        for name, known in namespaces.items():
            for each in known[0] if known else ():
                self._declaring[each].add(name)
        self._unknown = {name for name, known in namespaces.items() if known is None}

    def shared_by(self, source: str, target: str) -> list[str]:
        if source == target or not (source in self._namespaces and target in self._namespaces):
            return []
        ours, theirs = (
            (self._stored.get(name, set()), self._linked(name, other))
            for name, other in ((source, target), (target, source))
        )
        return sorted({name for one in ours for other in theirs for name in one & other} - {source, target})

    def _linked(self, name: str, other: str) -> set[str]:
        """Where links are unknown, they may lead to whatever the other side is aligned with."""
        aligned = self._stored.get(other, set())
        if (known := self._namespaces[name]) is None:
            return aligned
        declaring = {each for namespace in known[1] for each in self._declaring.get(namespace, ())}
        # Another version of the other side is no third party.
        versions = {each for namespace in (self._namespaces[other] or [()])[0] for each in self._declaring[namespace]}
        return (declaring - versions) | (aligned & self._unknown if known[1] else set())
