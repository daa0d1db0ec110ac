"""Looks up the mapping for a concept, a field or an individual, or explains why there is none."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import replace

from semantic._util.phrases import command_line
from semantic.errors import Code
from semantic.model import MINTED, Alignment, Concept, Field, Mapping, Ontology, Problem, Relation, Status
from semantic.model.links import AssertedLinks
from semantic.model.wording import listing

from .field_spec import FieldSpec, Unmapped


class MappingLookup:
    def __init__(
        self,
        source: Ontology,
        target: Ontology,
        alignment: Alignment,
        ruled: dict[str, str],
        *,
        keeps_exact: bool = False,
    ) -> None:
        """The alignment runs from source to target. `ruled` holds the concepts that rules map, which overrides it.

        With `keeps_exact` the target is only a stopover, so converted numbers are not rounded to doubles.
        """
        self.source, self.target, self.ruled = source, target, ruled
        self.keeps_exact = keeps_exact
        self.same_ontology = source is target or source == target
        self.alignment = alignment
        self._rows: dict[str, list[Mapping]] = defaultdict(list)
        # An asserted link holds only as long as the ontologies assert it, whatever an older alignment repeats.
        for row in self.alignment:
            if not row.is_asserted:
                self._rows[row.source].append(row)
        self._links = (
            None if self.same_ontology or not (source.triples or target.triples) else AssertedLinks(source, target)
        )

    def rows(self, iri: str) -> list[Mapping]:
        return self._rows.get(iri, [])

    def targets(self, iri: str) -> dict[str, Relation]:
        """The terms that this one may become: by accepted rows, or because both sides share it."""
        if iri in self.ruled:
            return {self.ruled[iri]: Relation.EQUIVALENT}
        rows = self.rows(iri)
        found = {row.target: row.relation for row in rows if row.status == Status.ACCEPTED and not self._clash(row)}
        if self.is_shared(iri):
            found.setdefault(iri, Relation.EQUIVALENT)
        return self._unbarred(iri, found)

    def is_shared(self, iri: str) -> bool:
        # Two schemas can mint one IRI for unrelated terms.
        return iri in self.target and (self.same_ontology or not iri.startswith(MINTED))

    def candidates(self, iri: str) -> list[str]:
        """Every term that `targets_among` could give, and those to which a row waits."""
        waiting = (row.target for row in self.rows(iri) if row.status == Status.REVIEW)
        return list(dict.fromkeys((*self.targets(iri), *self.linked(iri), *waiting)))

    def linked(self, iri: str) -> dict[str, Relation]:
        """Where the links that the ontologies assert lead, whatever the rows say."""
        return self._links.of(iri) if self._links else {}

    def bars(self, iri: str, target: str) -> bool:
        """Whether a row rejects that target, or says that it is narrower."""
        return not self._unbarred(iri, {target: Relation.EQUIVALENT})

    @property
    def has_routes(self) -> bool:
        """Whether a shared ontology says anything of any term."""
        return False

    def is_own(self, source: str, target: str) -> bool:
        """Whether a mapping that it follows is the pair's own, and not composed."""
        return True

    def targets_among(self, iri: str, candidates: Container[str]) -> dict[str, Relation]:
        """Those of `targets`. Where no accepted row leads to a candidate, the links that the ontologies assert do."""
        found = {target: relation for target, relation in self.targets(iri).items() if target in candidates}
        if self._links is None or found.keys() - {iri} or iri in self.ruled or not self._links.of(iri):
            return found
        linked = {target: relation for target, relation in self._links.of(iri).items() if target in candidates}
        # The best is chosen first, so that rejecting it does not open the way to its equivalents.
        return self._unbarred(iri, self._links.nearest(iri, found | linked)) or found

    def individuals_for(self, iri: str) -> list[str]:
        """The receiver's own for one of the sender's individuals."""
        mapped = [target for target in self.targets(iri) if target != iri]
        return mapped or list(self.targets_among(iri, self.target))

    def _unbarred(self, iri: str, found: dict[str, Relation]) -> dict[str, Relation]:
        rows = self.rows(iri)
        barred = {row.target for row in rows if _bars(row) and not _is_overruled(row, rows)}
        return {target: relation for target, relation in found.items() if target not in barred}

    def _clash(self, row: Mapping) -> tuple[str, str] | None:
        """The disjoint terms that rule a row out. Only a person who accepted this very row overrides them."""
        is_personal = row.decided_by is not None and not row.in_bulk
        return None if self._links is None or is_personal else self._links.clash(row.source, row.target)

    def explained(self, problems: Iterable[Problem], concept: str) -> list[Problem]:
        """With the command that confirms the rows for which the problems wait."""
        return with_command(problems, self.source, self.target, self.alignment, concept)

    def is_approved(self, source: str, target: str) -> bool:
        """Whether the mapping was confirmed individually, and not in bulk."""
        rows = (row for row in self.rows(source) if row.target == target and row.status == Status.ACCEPTED)
        return any(row.is_decision and not row.in_bulk for row in rows)

    def with_temperature(self, sender: FieldSpec, receiver: FieldSpec) -> tuple[FieldSpec, FieldSpec]:
        """Two fields, with what the row between them says that their temperatures are."""
        rows = (row for row in self.rows(sender.iri) if row.target == receiver.iri and row.status != Status.REJECTED)
        said = next((row.temperature for row in rows if row.temperature), None)
        return sender.with_temperature(said), receiver.with_temperature(said)

    def waiting(self, own: Field, candidates: tuple[Field, ...]) -> list[Field]:
        """The fields to which this one has a row in review."""
        targets = {row.target for row in self.rows(own.iri) if row.status == Status.REVIEW}
        return [each for each in candidates if each.iri in targets]

    def concept(self, concept: Concept) -> Concept | Unmapped:
        own = self._concepts_for([concept.iri])
        if len(own) == 1:
            return self._narrowest(concept, own[0])
        if own:
            names = listing(each.name for each in own)
            return _unaligned(concept, f"it maps to several concepts ({names}); reject all but one, or add a rule")
        return self._inherited(concept)

    def kind(
        self, concept: Concept, declared: Concept, expected: Concept, rivals: tuple[str, ...]
    ) -> Concept | Unmapped | None:
        """What a nested object becomes, where the receiver's field, which holds an `expected`, does not imply it.

        `declared` is the class of the sender's field, and `rivals` are the classes of the receiver's union.
        """
        is_a, route = self.target.is_kind_of, self.concept(concept)
        is_named = not expected.iri.startswith(MINTED)
        if isinstance(route, Concept):
            if is_a(route.iri, expected.iri):
                return route if route.iri != expected.iri or (rivals and is_named) else None
            has_own_option = (is_named or concept.iri in self.ruled) and any(is_a(route.iri, each) for each in rivals)
            if has_own_option or self._are_disjoint(route, expected):
                return _unaligned(concept, f"it maps to {route.name}, and the receiver takes a {expected.name} here")
        if concept.iri == declared.iri:
            return None
        passed = [iri for iri in self._lineage(concept) if iri != declared.iri and self.source.is_a(iri, declared.iri)]
        elsewhere = (each for iri in passed for each in self._concepts_for([iri]) if not is_a(expected.iri, each.iri))
        if self.may_fall_back(passed, expected) and not any(elsewhere):
            return None
        return _unaligned(concept, f"no accepted mapping leads to a kind of {expected.name}; accept one")

    def may_fall_back(self, passed: list[str], target: Concept) -> bool:
        """Whether these concepts may use their ancestor's mapping. A target with subclasses is too general for that."""
        rows = (row for iri in passed for row in self.rows(iri))
        in_doubt = any(_bars(row) if row.target == target.iri else row.status == Status.REVIEW for row in rows)
        return not (in_doubt or self.target.children(target.iri))

    def field(self, own: Field, candidates: tuple[Field, ...], owner: str) -> Field | Unmapped:
        targets = self.targets_among(own.iri, {each.iri for each in candidates})
        found = [each for each in candidates if each.iri in targets]
        if len(found) == 1:
            return found[0]
        if found:
            names = listing(each.name for each in found)
            reason = f"it maps to several fields of {owner} ({names}); reject all but one mapping, or add a rule"
        else:
            names_by_iri = {each.iri: each.name for each in candidates}
            reason = self._why_unmapped(own.iri, names_by_iri, f"a field of {owner}", "leave it out, or ")
        return Unmapped(Code.UNALIGNED_FIELD, f"{own.name} can't be delivered: {reason}")

    def _concepts_for(self, iris: Iterable[str]) -> list[Concept]:
        """The most exact targets: the term itself, else equivalents, and of those the narrowest.

        A term that the receiver only mentions or imports comes after any other.
        """
        ranks: dict[str, int] = {}
        for iri in iris:
            for target, relation in self.targets_among(iri, self.target.concepts).items():
                itself = 0 if self.same_ontology or self.target.owns(target) else 3
                ranks[target] = itself if target == iri else 1 if relation == Relation.EQUIVALENT else 2
        best = [target for target, rank in ranks.items() if rank == min(ranks.values())]
        narrowest = [one for one in best if all(self.target.is_a(one, other) for other in best)]
        return [self.target.concepts[target] for target in narrowest or best]

    def _lineage(self, concept: Concept) -> list[str]:
        return [concept.iri, *(iri for generation in self.source.generations(concept.iri) for iri in generation)]

    def _narrowest(self, concept: Concept, target: Concept) -> Concept | Unmapped:
        """A broad target would lose what the concept's ancestors map to, where that is a kind of it."""
        if self.same_ontology or self.targets(concept.iri).get(target.iri) == Relation.EQUIVALENT:
            return target
        lineage = self._lineage(concept)
        for position, iri in enumerate(lineage[1:], 1):
            for other in self._concepts_for([iri]):
                if self._are_disjoint(other, target):
                    parent = self.source.concepts[iri].name
                    return _unaligned(concept, f"it is a {parent}, which maps to {other.name}: no {target.name}")
                rows = (row for passed in lineage[:position] for row in self.rows(passed) if row.target == other.iri)
                if self.target.is_a(other.iri, target.iri) and not any(map(_bars, rows)):
                    target = other
        return target

    def _are_disjoint(self, one: Concept, other: Concept) -> bool:
        concepts = self.target.concepts
        ours, theirs = (set(self.target.lineage(each.iri)) for each in (one, other))
        return any(not b.isdisjoint(concepts[iri].disjoint) for a, b in ((ours, theirs), (theirs, ours)) for iri in a)

    def _inherited(self, concept: Concept) -> Concept | Unmapped:
        passed = [concept.iri]
        for generation in self.source.generations(concept.iri):
            found = self._concepts_for(generation)
            if len(found) == 1 and self.may_fall_back(passed, found[0]):
                return self._narrowest(concept, found[0])
            if found:
                break
            passed += generation
        names = {
            row.target: self.target.concepts[row.target].name
            for row in self.rows(concept.iri)
            if row.target in self.target.concepts
        }
        return _unaligned(concept, self._why_unmapped(concept.iri, names, f"a concept of {self.target.name}"))

    def _why_unmapped(self, iri: str, names: dict[str, str], wanted: str, other_remedy: str = "") -> str:
        """Why the rows that the term does have can't be followed, and what to do."""
        reasons, waits = [], False
        for row in sorted(self.rows(iri), key=lambda row: not row.is_likely_guess):
            if row.target in names:
                if clash := self._clash(row):
                    reasons.append(f"it can't be {names[row.target]}, as {clash[0]} and {clash[1]} are disjoint")
                elif row.status == Status.REJECTED:
                    reasons.append(f"its mapping to {names[row.target]} was rejected")
                elif row.relation == Relation.BROADER:
                    reasons.append(f"it is broader than {names[row.target]}")
                elif row.status == Status.REVIEW:
                    which = "likely mapping" if row.is_likely_guess else "mapping"
                    cause = ", as one of the two changed after it was decided" if row.is_reopened else ""
                    reasons.append(f"its {which} to {names[row.target]} waits for review{cause}")
                    waits = True
        reason = listing(reasons, most=3) or f"no accepted mapping leads to {wanted}"
        return f"{reason}; {other_remedy}{CONFIRM_IT if waits else 'accept a mapping or add a rule for it'}"


def with_reference_rows(fitting: Alignment, given: Alignment, source: Ontology, target: Ontology) -> Alignment:
    """With the rows between individuals that neither file need declare, turned to lead from `source`."""
    is_turned = (given.source_name, given.target_name) == (target.name, source.name) and source.name != target.name
    rows = []
    for row in given:
        is_term = any(iri in side.concepts or iri in side.properties for iri in row.terms for side in (source, target))
        forward, backward = row.source in source or row.target in target, row.source in target or row.target in source
        if not is_term and not any(iri.startswith(MINTED) for iri in row.terms):
            rows.append(row.reversed() if (is_turned if forward == backward else backward) else row)
    return replace(fitting, mappings=tuple(dict.fromkeys((*fitting, *rows))))


def _bars(row: Mapping) -> bool:
    return row.status == Status.REJECTED or (row.status == Status.ACCEPTED and row.relation == Relation.BROADER)


def _is_overruled(row: Mapping, rows: list[Mapping]) -> bool:
    """Accepting one relation between two terms rejects their other relations, but not the pair itself."""
    others = (each for each in rows if each.target == row.target and each.relation != row.relation)
    return row.status == Status.REJECTED and any(each.status == Status.ACCEPTED for each in others)


def _unaligned(concept: Concept, reason: str) -> Unmapped:
    return Unmapped(Code.UNALIGNED_CONCEPT, f"{concept.name} can't be delivered: {reason}")


CONFIRM_IT = "confirm it"
"""Ends the detail of a problem that a review would solve. The gate then adds how."""


def how_to_confirm(source: Ontology, target: Ontology, alignment: Alignment, *options: str) -> str:
    if alignment.pair_folder:
        return f"with `{command_line('review', '--pair', alignment.pair_folder, *options)}`"
    if source.location is None or target.location is None:
        return "with `semantic review`, or in Python with alignment.accept_likely(by=...)"
    is_stored = (source.location, target.location) == (source.name, target.name)
    if alignment.file:
        options = ("--alignment", alignment.file, *options)
    elif not is_stored:
        options = ("-o", f"{source.name}-{target.name}.sssom.tsv", *options)
    return f"with `{command_line('review', source.location, target.location, *options)}`"


def with_command(
    problems: Iterable[Problem], source: Ontology, target: Ontology, alignment: Alignment, operation: str
) -> list[Problem]:
    return [
        replace(each, detail=f"{each.detail} {how_to_confirm(source, target, alignment, '--operation', operation)}")
        if each.detail.endswith(CONFIRM_IT)
        else each
        for each in problems
    ]
