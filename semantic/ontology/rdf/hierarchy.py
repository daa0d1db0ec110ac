"""A topological order of terms by their parents, at any depth and with cycles."""

from collections.abc import Callable, Iterator, Mapping, Sequence


class Hierarchy:
    """Terms that are each other's ancestors form one group. A group's parents have lower numbers than it has."""

    def __init__(self, parents: Mapping[str, Sequence[str]], spend: Callable[[int], None]) -> None:
        self._spend = spend
        self.groups: list[list[str]] = []
        self.group_of: dict[str, int] = {}
        self.parents: list[list[int]] = []
        self._ancestors: dict[int, set[int]] = {}
        group_of = self.group_of
        for number, group in enumerate(_groups(parents)):
            above: dict[int, None] = {}
            for member in group:
                group_of[member] = number
                for parent in parents.get(member, ()):
                    above[group_of.get(parent, number)] = None
            above.pop(number, None)
            self.groups.append(group)
            self.parents.append(list(above))

    def include(self, iri: str, *parents: str) -> None:
        """Adds a term that has no descendants yet, unless it is known."""
        if iri in self.group_of:
            return
        for parent in parents:
            self.include(parent)
        self.group_of[iri] = len(self.groups)
        self.groups.append([iri])
        self.parents.append([self.group_of[parent] for parent in parents])

    def is_a(self, iri: str, ancestor: str) -> bool:
        own, wanted = self.group_of.get(iri), self.group_of.get(ancestor)
        if own is None or wanted is None or own <= wanted:
            return own is not None and own == wanted
        return wanted in self.parents[own] or wanted in self._above(own)

    def distances(self, group: int) -> dict[int, int]:
        """The longest path to each ancestor, so that none is nearer than one of its own descendants."""
        distances = {group: 0}
        for below in sorted(self._above(group), reverse=True):
            for parent in self.parents[below]:
                distances[parent] = max(distances.get(parent, 0), distances[below] + 1)
        return distances

    def _above(self, group: int) -> set[int]:
        if group not in self._ancestors:
            seen, waiting = {group}, [group]
            while waiting:
                for parent in self.parents[waiting.pop()]:
                    if parent not in seen:
                        seen.add(parent)
                        waiting.append(parent)
            self._spend(len(seen) // 4)
            self._ancestors[group] = seen
        return self._ancestors[group]


def _groups(parents: Mapping[str, Sequence[str]]) -> Iterator[list[str]]:
    """Strongly connected components by the path-based method, ancestors first and without recursion."""
    position: dict[str, int] = {}
    done: set[str] = set()
    path: list[str] = []
    starts: list[int] = []
    walk = [("", iter(parents))]
    while walk:
        term, remaining = walk[-1]
        for parent in remaining:
            if parent not in position:
                position[parent] = len(path)
                starts.append(len(path))
                path.append(parent)
                walk.append((parent, iter(parents.get(parent, ()))))
                break
            while parent not in done and starts[-1] > position[parent]:
                starts.pop()
        else:
            walk.pop()
            if walk and starts[-1] == position[term]:
                group = path[starts.pop() :]
                del path[-len(group) :]
                done.update(group)
                yield group
