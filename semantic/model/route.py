"""A way from one ontology to another through a shared one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from .alignment import Alignment
from .ontology import Ontology
from .rules import Rules
from .values import Json


@dataclass(frozen=True, slots=True)
class Leg:
    """One half of a route. `opposite_rules` are those of the same two ontologies, the other way."""

    source: Ontology
    target: Ontology
    alignment: Alignment
    rules: Rules = field(default_factory=Rules)
    opposite_rules: Rules = field(default_factory=Rules)

    def reversed(self) -> Leg:
        return Leg(self.target, self.source, self.alignment.reversed(), self.opposite_rules, self.rules)


@dataclass(frozen=True, slots=True)
class Route:
    first: Leg
    second: Leg
    restate_request: Callable[[Json], Json] | None = None
    """For replies: gives the call in the shared ontology's terms, in which the first leg's rules read it."""

    @property
    def via(self) -> Ontology:
        return self.first.target

    def between(self, source: Ontology, target: Ontology) -> Route:
        """With its two ends as they are now: a running server's tools may differ from the stored ones."""
        return replace(self, first=replace(self.first, source=source), second=replace(self.second, target=target))

    def reversed(self) -> Route:
        return Route(self.second.reversed(), self.first.reversed())
