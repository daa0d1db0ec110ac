"""What restrictions and shapes say of each class."""

from collections import defaultdict
from collections.abc import Iterable

from semantic.model import Unenforceable
from semantic.model.shapes import EVERY_CLASS, Constraint

from .facts import Facts, Merger
from .namespaces import TOP_CLASSES


class ClassStatements:
    """Each class's own, without those that it inherits. Those of owl:Thing apply to every class."""

    def __init__(self, merger: Merger) -> None:
        self._merger = merger
        self.facts: dict[str, dict[str, Facts]] = defaultdict(dict)
        """By class, and then by property."""
        self.constraints: dict[str, dict[Constraint, None]] = defaultdict(dict)
        self.lost: dict[str, dict[Unenforceable, None]] = defaultdict(dict)
        """What can't be enforced of the object as a whole. Like `constraints`, by the names of `Ontology.shapes`."""
        self.lost_by_property: dict[str, tuple[Unenforceable, ...]] = defaultdict(tuple)
        """What can't be enforced of the objects that have a property, or of its values."""

    def state(self, concept: str, name: str, facts: Facts) -> None:
        said = self.facts[_key(concept)]
        said[name] = self._merger.together(said[name], facts) if name in said else facts

    def constrain(self, concept: str, constraints: Iterable[Constraint]) -> None:
        for constraint in constraints:
            self.constraints[_key(concept)][constraint] = None

    def lose(self, concept: str, lost: Iterable[Unenforceable]) -> None:
        for each in lost:
            self.lost[_key(concept)][each] = None


def _key(concept: str) -> str:
    return EVERY_CLASS if concept in TOP_CLASSES else concept
