"""Mappings between two ontologies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum

from .ontology import MINTED, Ontology


class Relation(StrEnum):
    EQUIVALENT = "="
    NARROWER = "<"
    BROADER = ">"

    @property
    def inverse(self) -> Relation:
        return Relation({"<": ">", ">": "<"}.get(self, self))


class Status(StrEnum):
    ACCEPTED = "accepted"
    REVIEW = "review"
    REJECTED = "rejected"


class Method(StrEnum):
    """How a mapping came about, by the local names of SEMAPV, SSSOM's vocabulary for it."""

    MANUAL = "ManualMappingCuration"
    UNSPECIFIED = "UnspecifiedMatching"
    COMPOSITE = "CompositeMatching"


@dataclass(frozen=True, slots=True)
class Mapping:
    source: str
    target: str
    relation: Relation = Relation.EQUIVALENT
    confidence: float = 1.0
    status: Status = Status.ACCEPTED
    evidence: tuple[str, ...] = ()
    method: str = Method.UNSPECIFIED
    source_label: str = ""
    target_label: str = ""
    decided_by: str | None = None
    decided_at: str | None = None
    """ISO 8601."""

    @property
    def is_decision(self) -> bool:
        """Whether a person, and not a matcher, gave it its status."""
        return self.method == Method.MANUAL or self.decided_by is not None

    def reversed(self) -> Mapping:
        return replace(
            self,
            source=self.target,
            target=self.source,
            relation=Relation(self.relation).inverse,
            source_label=self.target_label,
            target_label=self.source_label,
        )


@dataclass(frozen=True, slots=True)
class Alignment:
    """Iterates over its mappings, and serves both directions."""

    mappings: tuple[Mapping, ...] = ()
    source_name: str = ""
    target_name: str = ""
    suggestions: tuple[Mapping, ...] = field(default=(), repr=False)
    """Weaker alternatives for a reviewer. They are not mappings."""
    warnings: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Mapping]:
        return iter(self.mappings)

    def __len__(self) -> int:
        return len(self.mappings)

    def reversed(self) -> Alignment:
        return replace(
            self,
            mappings=tuple(mapping.reversed() for mapping in self.mappings),
            source_name=self.target_name,
            target_name=self.source_name,
            suggestions=tuple(mapping.reversed() for mapping in self.suggestions),
        )

    def between(self, source: Ontology, target: Ontology) -> Alignment:
        """The mappings that lead from terms of `source` to terms of `target`, each turned that way."""
        return replace(
            self,
            mappings=_between(self.mappings, source, target),
            source_name=source.name,
            target_name=target.name,
            suggestions=_between(self.suggestions, source, target),
        )


def _between(mappings: tuple[Mapping, ...], source: Ontology, target: Ontology) -> tuple[Mapping, ...]:
    homes = _minted_home(source), _minted_home(target)
    forward = _fitting(mappings, source, target, homes)
    backward = _fitting(tuple(mapping.reversed() for mapping in mappings), source, target, homes)
    if not any(homes):
        return tuple(dict.fromkeys(forward + backward))
    # Minted IRIs are not global names: two schemas may mint the same ones, so only one way round can be meant.
    return tuple(forward if len(forward) >= len(backward) else backward)


def _fitting(
    mappings: tuple[Mapping, ...], source: Ontology, target: Ontology, homes: tuple[str, str]
) -> list[Mapping]:
    """A schema's IRIs hold its file's name. They follow it to a new name, but never to the other side."""
    old_source = _usual_home(mapping.source for mapping in mappings)
    old_target = _usual_home(mapping.target for mapping in mappings)
    source_home, target_home = homes

    def moved(iri: str, old: str, new: str, other_side: str) -> str:
        return new + iri.removeprefix(old) if old and new and old != other_side and iri.startswith(old) else iri

    fitting = []
    for mapping in mappings:
        start = moved(mapping.source, old_source, source_home, target_home)
        end = moved(mapping.target, old_target, target_home, source_home)
        if start in source and end in target:
            unmoved = (start, end) == (mapping.source, mapping.target)
            fitting.append(mapping if unmoved else replace(mapping, source=start, target=end))
    return fitting


def _minted_home(ontology: Ontology) -> str:
    return _usual_home(iter(ontology.concepts))


def _usual_home(iris: Iterator[str]) -> str:
    homes = Counter(iri[: iri.find("#") + 1] for iri in iris if iri.startswith(MINTED))
    return max(homes, key=homes.__getitem__, default="")
