"""Mappings between two ontologies, who stands behind each, and how decisions are merged."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from enum import StrEnum

from semantic.errors import SemanticError

from .ontology import MINTED, Ontology

# Lines of evidence that are read back. Every file format and the store keep evidence as it is.
DOUBT = "doubt: "
CONFLICT = "conflict: "
SHARED_TERM = "both ontologies have this very term"
DEMOTED = DOUBT + "an earlier release accepted it without review, and the matcher has not judged it since"


class Relation(StrEnum):
    EQUIVALENT = "="
    NARROWER = "<"
    BROADER = ">"

    @property
    def inverse(self) -> Relation:
        return Relation({"<": ">", ">": "<"}.get(self, self))


class Status(StrEnum):
    ACCEPTED = "accepted"
    """Confirmed. The gate acts on no other status."""
    REVIEW = "review"
    REJECTED = "rejected"


class Temperature(StrEnum):
    READING = "reading"
    DIFFERENCE = "difference"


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
    likely: bool = False
    """Whether this guess has strong evidence and no doubt. On other statuses than `review` it means nothing."""
    in_bulk: bool = False
    """Whether it was accepted together with other likely rows, and not by itself."""
    temperature: Temperature | None = None
    """What a person says that two fields of temperatures hold. It beats what their names suggest."""
    operation: str | None = None
    """The IRI of the one operation, on either side, to whose calls and replies it is limited."""

    @property
    def terms(self) -> tuple[str, str]:
        return self.source, self.target

    @property
    def key(self) -> tuple[str, str, str | None]:
        """What one decision covers: two terms, everywhere or in one operation."""
        return self.source, self.target, self.operation

    @property
    def is_decision(self) -> bool:
        """Whether a person, a program or a file gave it its status. Aligning again makes all other rows anew."""
        if self.method == Method.MANUAL or self.decided_by is not None:
            return True
        if self.status == Status.REVIEW:
            return False
        if self.method != Method.COMPOSITE:
            return True
        # Our matcher settles only two kinds of row: a term that both sides share, and one that repair rejects.
        if self.status == Status.ACCEPTED:
            return not (self.source == self.target and SHARED_TERM in self.evidence)
        return not any(line.startswith(CONFLICT) for line in self.evidence)

    @property
    def is_likely_guess(self) -> bool:
        return self.likely and self.status == Status.REVIEW and not self.is_decision

    @property
    def is_bulk_acceptance(self) -> bool:
        return self.in_bulk and self.status == Status.ACCEPTED

    @property
    def doubts(self) -> list[str]:
        return [line.removeprefix(DOUBT) for line in self.evidence if line.startswith(DOUBT)]

    def decided(self, status: Status, by: str, *, in_bulk: bool = False) -> Mapping:
        """With a person's decision, made now."""
        if not isinstance(by, str) or not by.strip():
            raise SemanticError("bad-argument", "by must name who decides")
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        return replace(self, status=status, method=Method.MANUAL, decided_by=by, decided_at=now, in_bulk=in_bulk)

    def as_guess(self) -> Mapping:
        """As the matcher proposed it, before any decision."""
        return replace(
            self, status=Status.REVIEW, method=Method.COMPOSITE, decided_by=None, decided_at=None, in_bulk=False
        )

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
    file: str | None = field(default=None, compare=False, repr=False)
    """The path that it was read from."""

    def __iter__(self) -> Iterator[Mapping]:
        return iter(self.mappings)

    def __len__(self) -> int:
        return len(self.mappings)

    @property
    def decisions(self) -> list[Mapping]:
        return [mapping for mapping in self if mapping.is_decision]

    @property
    def demoted(self) -> list[Mapping]:
        """The rows that an earlier release accepted by itself. None is likely until the pair is aligned again."""
        return [mapping for mapping in self if not mapping.is_decision and DEMOTED in mapping.evidence]

    def merged(self, later: Iterable[Mapping]) -> Alignment:
        """See `merge`. A suggestion that has become a mapping is suggested no more."""
        mappings = merge(self, later)
        mapped = {mapping.key for mapping in mappings}
        suggestions = tuple(each for each in self.suggestions if each.key not in mapped)
        return replace(self, mappings=tuple(mappings), suggestions=suggestions)

    def within(self, operations: Collection[str] = (), perhaps: Collection[str] = ()) -> Alignment:
        """The rows that hold in these operations, without their limits.

        An accepted row that is limited to one displaces the general rows of both its terms, except rejections.
        A row of an operation that is only `perhaps` the right one displaces and rejects, but carries nothing.
        """
        limited = [each for each in self if each.operation in operations or each.operation in perhaps]
        accepted = [each for each in limited if each.status == Status.ACCEPTED]
        sources, targets = {each.source for each in accepted}, {each.target for each in accepted}
        own = (each for each in limited if each.operation in operations or each.status == Status.REJECTED)
        general = (
            each
            for each in self
            if each.operation is None
            and (each.status == Status.REJECTED or not (each.source in sources or each.target in targets))
        )
        return replace(self, mappings=(*(replace(each, operation=None) for each in own), *general))

    def likely_guesses(self) -> list[Mapping]:
        """What `accept_likely` accepts: the likely rows that no decision on either of their terms speaks against."""
        general = [each for each in self.decisions if each.operation is None]
        decided = {mapping.terms for mapping in general}
        chosen = [each for each in general if each.status == Status.ACCEPTED and not each.in_bulk]
        sources, targets = {each.source for each in chosen}, {each.target for each in chosen}
        return [
            each
            for each in self
            if each.is_likely_guess and not (each.terms in decided or each.source in sources or each.target in targets)
        ]

    def accept_likely(self, by: str, among: Iterable[Mapping] | None = None) -> Alignment:
        """With the likely rows accepted in bulk: all of them, or those `among` the given rows."""
        rows = _among(self.likely_guesses(), among)
        return self.merged(row.decided(Status.ACCEPTED, by, in_bulk=True) for row in rows)

    def take_back_bulk(self, among: Iterable[Mapping] | None = None) -> Alignment:
        """With the rows that were accepted in bulk waiting again: all of them, or those `among` the given rows."""
        rows = set(_among([each for each in self if each.is_bulk_acceptance], among))
        return replace(self, mappings=tuple(each.as_guess() if each in rows else each for each in self))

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


def merge(earlier: Iterable[Mapping], later: Iterable[Mapping]) -> list[Mapping]:
    """For each key, the later rows replace the earlier ones, but only a decision replaces a decision.

    >>> rejected, guess = Mapping("a", "b", status=Status.REJECTED), Mapping("a", "b", status=Status.REVIEW)
    >>> merge([rejected], [guess]) == merge([guess], [rejected]) == [rejected]
    True
    """
    rows = _by_key(earlier)
    for key, newer in _by_key(later).items():
        if any(each.is_decision for each in newer) or not any(each.is_decision for each in rows[key]):
            rows[key] = newer
    return [mapping for group in rows.values() for mapping in group]


def lost_decisions(earlier: Iterable[Mapping], replacement: Iterable[Mapping]) -> list[Mapping]:
    """The decisions that `merge` would keep, and that a replacement lacks: it neither repeats nor overturns them."""
    newer = list(replacement)
    said = {(each.key, each.relation, each.status) for each in newer}
    kept = (each for each in merge(earlier, newer) if each.is_decision)
    return [each for each in kept if (each.key, each.relation, each.status) not in said]


def _by_key(mappings: Iterable[Mapping]) -> dict[object, list[Mapping]]:
    groups: dict[object, list[Mapping]] = defaultdict(list)
    for mapping in mappings:
        groups[mapping.key].append(mapping)
    return groups


def _among(rows: list[Mapping], chosen: Iterable[Mapping] | None) -> list[Mapping]:
    if chosen is None:
        return rows
    keys = {each.key for each in chosen}
    return [row for row in rows if row.key in keys]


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
        operation = mapping.operation
        if operation and old_source and operation.startswith(old_source):
            operation = moved(operation, old_source, source_home, target_home)
        elif operation:
            operation = moved(operation, old_target, target_home, source_home)
        has_operation = operation is None or operation in source.concepts or operation in target.concepts
        if start in source and end in target and has_operation:
            unmoved = (start, end, operation) == mapping.key
            fitting.append(mapping if unmoved else replace(mapping, source=start, target=end, operation=operation))
    return fitting


def _minted_home(ontology: Ontology) -> str:
    return _usual_home(iter(ontology.concepts))


def _usual_home(iris: Iterator[str]) -> str:
    homes = Counter(iri[: iri.find("#") + 1] for iri in iris if iri.startswith(MINTED))
    return max(homes, key=homes.__getitem__, default="")
