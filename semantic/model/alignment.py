"""Mappings between two ontologies, who stands behind each, and how decisions are merged."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from enum import StrEnum

from semantic.errors import Code, SemanticError

from .ontology import MINTED, Ontology

# Lines of evidence that are read back. Every file format and the store keep evidence as it is.
DOUBT = "doubt: "
CONFLICT = "conflict: "
SHARED_TERM = "both ontologies have this very term"
ASSERTED = "the ontologies assert this link"
REOPENED = DOUBT + "since it was decided, "
DEMOTED = DOUBT + "an earlier release accepted it without review, and the matcher has not judged it since"


class Relation(StrEnum):
    """A mapping's relation, equal to `"="`, `"<"` (the source is narrower) or `">"`."""

    EQUIVALENT = "="
    NARROWER = "<"
    BROADER = ">"

    @property
    def inverse(self) -> Relation:
        return Relation({"<": ">", ">": "<"}.get(self, self))


class Status(StrEnum):
    """A mapping's status, equal to its name in lower case. The gate uses only accepted mappings."""

    ACCEPTED = "accepted"
    """Confirmed. The gate acts on no other status."""
    REVIEW = "review"
    REJECTED = "rejected"


class Temperature(StrEnum):
    """How a pair of temperature fields converts. Each member equals its name in lower case."""

    READING = "reading"
    DIFFERENCE = "difference"


class Method(StrEnum):
    """How a mapping came about, by the local names of SEMAPV, SSSOM's vocabulary for it."""

    MANUAL = "ManualMappingCuration"
    UNSPECIFIED = "UnspecifiedMatching"
    COMPOSITE = "CompositeMatching"


@dataclass(frozen=True, slots=True)
class Mapping:
    """A correspondence between two terms, given by IRI. `doubts` is part of `evidence`; `method` is a SEMAPV name."""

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
    fingerprints: tuple[str, str] | None = field(default=None, compare=False, repr=False)
    """Of the two terms as they were described when it was made. Files keep them; the store tracks changes itself."""
    edited_from: tuple[str | None, str | None] | None = field(default=None, compare=False, repr=False)
    """Who had signed a file's row, and when, before someone edited it. It shows which decision they saw."""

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
        # Our matcher settles only shared terms, asserted links, and the rows that repair rejects.
        if self.status == Status.ACCEPTED:
            return not (ASSERTED in self.evidence or (self.source == self.target and SHARED_TERM in self.evidence))
        return not any(line.startswith(CONFLICT) for line in self.evidence)

    @property
    def is_asserted(self) -> bool:
        """Whether it only repeats what the ontologies said when they were aligned."""
        return self.status == Status.ACCEPTED and ASSERTED in self.evidence and not self.is_decision

    @property
    def is_likely_guess(self) -> bool:
        return self.likely and self.status == Status.REVIEW and not self.is_decision

    @property
    def is_bulk_acceptance(self) -> bool:
        return self.in_bulk and self.status == Status.ACCEPTED

    @property
    def is_reopened(self) -> bool:
        """Whether it waits only because a term has changed since it was decided. Nobody stands behind it."""
        return (
            self.status == Status.REVIEW
            and not self.decided_by
            and any(line.startswith(REOPENED) for line in self.evidence)
        )

    @property
    def doubts(self) -> list[str]:
        return [line.removeprefix(DOUBT) for line in self.evidence if line.startswith(DOUBT)]

    def decided(self, status: Status, by: str, *, in_bulk: bool = False) -> Mapping:
        """With a person's decision, made now."""
        if not isinstance(by, str) or not by.strip():
            raise SemanticError(Code.BAD_ARGUMENT, "by must name who decides")
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        settled = replace(self, evidence=tuple(line for line in self.evidence if not line.startswith(REOPENED)))
        return replace(settled, status=status, method=Method.MANUAL, decided_by=by, decided_at=now, in_bulk=in_bulk)

    def reopened(self, cause: str, *, even_if_rejected: bool = False) -> Mapping:
        """A decision whose terms have changed. It waits for a person, however often the pair is aligned again.

        A rejection only gains the doubt: were it to wait, a shared term or a fallback could deliver what it stopped.
        """
        if self.status == Status.REJECTED and not even_if_rejected:
            return replace(self, evidence=(REOPENED + cause, *self.evidence))
        if self.status != Status.REVIEW:
            when = f" at {self.decided_at}" if self.decided_at else ""
            cause += f"; {self.decided_by or 'someone'} had {self.status} it{when}"
        return replace(self.as_guess(), method=Method.MANUAL, likely=False, evidence=(REOPENED + cause, *self.evidence))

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
            fingerprints=self.fingerprints and self.fingerprints[::-1],
        )


@dataclass(frozen=True, slots=True)
class Alignment:
    """The mappings between two ontologies, for both directions. It iterates over them."""

    mappings: tuple[Mapping, ...] = ()
    source_name: str = ""
    target_name: str = ""
    suggestions: tuple[Mapping, ...] = field(default=(), repr=False)
    """Weaker alternatives for a reviewer. They are not mappings."""
    warnings: tuple[str, ...] = ()
    file: str | None = field(default=None, compare=False, repr=False)
    """The path that it was read from."""
    pair_folder: str | None = field(default=None, compare=False, repr=False)
    """The pair folder that holds that file, if one does."""
    lines: dict[tuple[str, str, str | None], int] = field(default_factory=dict, compare=False, repr=False)
    """Where each row stands in that file, by its key."""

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
        """What `accept_likely` accepts: the likely mappings that no decision on either of their terms contradicts."""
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
        """A copy with the likely mappings accepted in bulk: all of them, or those `among` the given ones."""
        rows = _among(self.likely_guesses(), among)
        return self.merged(row.decided(Status.ACCEPTED, by, in_bulk=True) for row in rows)

    def take_back_bulk(self, among: Iterable[Mapping] | None = None) -> Alignment:
        """A copy with bulk acceptances returned to review: all of them, or those `among` the given mappings."""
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

    def fitted(self, source: Ontology, target: Ontology) -> Alignment:
        """As `between`, with a warning of the rows that it leaves out. It refuses another pair's alignment."""
        fitting = self.between(source, target)
        strays, pair = len(self) - len(fitting), f"between {source.name} and {target.name}"
        if strays > 0 and not fitting:
            detail = f"none of its {strays} mappings is {pair}; is it for another pair?"
            raise SemanticError(Code.BAD_ALIGNMENT, detail, self.file)
        left_out = (f"{strays} of {len(self)} mappings are left out: they are not {pair}",) if strays > 0 else ()
        return replace(fitting, warnings=(*self.warnings, *left_out))

    def strays(self, source: Ontology, target: Ontology) -> list[Mapping]:
        """The mappings that `between` leaves out."""
        fitting = {position for position, _ in _placed(self.mappings, source, target)}
        return [mapping for position, mapping in enumerate(self) if position not in fitting]

    def with_strays_of(self, held: Alignment, source: Ontology, target: Ontology) -> Alignment:
        """With the decisions of `held` on terms that are gone, so that they stand again when the terms return."""
        kept = (each for each in held.strays(source, target) if each.is_decision)
        return replace(self, mappings=(*self.mappings, *kept))

    def stamped(self, source: Ontology, target: Ontology) -> Alignment:
        """With fingerprints on the rows that lack them. It must lead from `source` to `target`."""
        rows = (
            row
            if row.fingerprints
            else replace(row, fingerprints=(source.fingerprint(row.source), target.fingerprint(row.target)))
            for row in self
        )
        return replace(self, mappings=tuple(rows))

    def between(self, source: Ontology, target: Ontology) -> Alignment:
        """The mappings that lead from terms of `source` to terms of `target`, reversed where necessary."""
        return replace(
            self,
            mappings=_between(self.mappings, source, target),
            source_name=source.name,
            target_name=target.name,
            suggestions=_between(self.suggestions, source, target),
        )


def merge(earlier: Iterable[Mapping], later: Iterable[Mapping]) -> list[Mapping]:
    """For each key, the later rows replace the earlier ones, unless those carry more weight.

    A decision outweighs an acceptance in bulk, and that a guess.

    >>> rejected, guess = Mapping("a", "b", status=Status.REJECTED), Mapping("a", "b", status=Status.REVIEW)
    >>> merge([rejected], [guess]) == merge([guess], [rejected]) == [rejected]
    True
    """
    rows = _by_key(earlier)
    for key, newer in _by_key(later).items():
        if max(map(_weight, newer)) >= max(map(_weight, rows[key]), default=0):
            rows[key] = newer
    return [mapping for group in rows.values() for mapping in group]


def lost_decisions(earlier: Iterable[Mapping], replacement: Iterable[Mapping]) -> list[Mapping]:
    """The decisions that `merge` would keep, and that a replacement lacks: it neither repeats nor overturns them."""
    newer = list(replacement)
    said = {(each.key, each.relation, each.status) for each in newer}
    kept = (each for each in merge(earlier, newer) if each.is_decision)
    return [each for each in kept if (each.key, each.relation, each.status) not in said]


def _weight(mapping: Mapping) -> int:
    return 0 if not mapping.is_decision else 1 if mapping.is_bulk_acceptance else 2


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
    return tuple(dict.fromkeys(mapping for _, mapping in _placed(mappings, source, target)))


def _placed(mappings: tuple[Mapping, ...], source: Ontology, target: Ontology) -> list[tuple[int, Mapping]]:
    """Each mapping that fits, turned to lead from `source`, with its position among the given ones."""
    homes = _minted_home(source), _minted_home(target)
    forward = _fitting(mappings, source, target, homes)
    backward = _fitting(tuple(mapping.reversed() for mapping in mappings), source, target, homes)
    if not any(homes):
        return forward + backward
    # Minted IRIs are not global names: two schemas may mint the same ones, so only one way round can be meant.
    return forward if len(forward) >= len(backward) else backward


def _fitting(
    mappings: tuple[Mapping, ...], source: Ontology, target: Ontology, homes: tuple[str, str]
) -> list[tuple[int, Mapping]]:
    ours = _Renaming([mapping.source for mapping in mappings], source, *homes)
    theirs = _Renaming([mapping.target for mapping in mappings], target, *homes[::-1])
    fitting = []
    for position, mapping in enumerate(mappings):
        before = mapping.fingerprints or (None, None)
        start, end = ours.find(mapping.source, before[0]), theirs.find(mapping.target, before[1])
        operation = mapping.operation and (ours.find(mapping.operation) or theirs.find(mapping.operation))
        if start and end and bool(operation) == bool(mapping.operation):
            if (start, end, operation) != mapping.key:
                mapping = replace(mapping, source=start, target=end, operation=operation)
            fitting.append((position, _doubted_if_changed(mapping, source, target)))
    return fitting


class _Renaming:
    """A schema's IRIs hold its file's name. They follow it to a new name, but never to the other side.

    Another vendor's schema may use the same names, so a term follows only if its fingerprint is the same, or, without
    one, if most of its side's terms are there.
    """

    def __init__(self, iris: list[str], ontology: Ontology, home: str, other_home: str) -> None:
        self._ontology, self._old, self._new = ontology, _usual_home(iter(iris)), home
        if not self._new or self._old == other_home:
            self._old = ""
        terms = {self._moved(iri) for iri in iris} if self._old != self._new else set()
        self._is_mostly_there = 2 * sum(iri in ontology for iri in terms) > len(terms)

    def find(self, iri: str, fingerprint: str | None = None) -> str | None:
        moved = self._moved(iri)
        if moved not in self._ontology:
            return None
        if moved == iri:
            return iri
        is_same = fingerprint == self._ontology.fingerprint(moved) if fingerprint else self._is_mostly_there
        return moved if is_same else None

    def _moved(self, iri: str) -> str:
        return self._new + iri.removeprefix(self._old) if self._old and iri.startswith(self._old) else iri


def _doubted_if_changed(mapping: Mapping, source: Ontology, target: Ontology) -> Mapping:
    """A changed row gets today's fingerprints with its doubt, so that the next decision on it stands."""
    if not mapping.fingerprints:
        return mapping
    now = source.fingerprint(mapping.source), target.fingerprint(mapping.target)
    ends = zip(mapping.terms, mapping.fingerprints, now, (target, source), strict=True)
    # A term that both sides have may have been read from the other.
    changed = [
        iri for iri, was, own, other in ends if was != own and not (iri in other and was == other.fingerprint(iri))
    ]
    if not changed:
        return mapping
    mapping = replace(mapping, fingerprints=now)
    if mapping.is_decision:
        return mapping.reopened(f"the name or description of {' and '.join(changed)} changed")
    doubt = f"{DOUBT}one of its terms has changed since it was matched"
    return replace(mapping, likely=False, evidence=(*mapping.evidence, doubt)) if mapping.likely else mapping


def _minted_home(ontology: Ontology) -> str:
    return _usual_home(iter(ontology.concepts))


def _usual_home(iris: Iterator[str]) -> str:
    homes = Counter(iri[: iri.find("#") + 1] for iri in iris if iri.startswith(MINTED))
    return max(homes, key=homes.__getitem__, default="")
