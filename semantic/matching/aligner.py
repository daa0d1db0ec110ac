"""The entry point: runs the matcher's stages on two ontologies."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from os import PathLike
from typing import Any

from semantic._util.argcheck import PATH, one_or_many
from semantic._util.gc_pause import collector_paused
from semantic._util.installation import require_extra
from semantic.errors import SemanticError
from semantic.model import Alignment, Mapping, Ontology, Status
from semantic.model.alignment import DEMOTED, DOUBT
from semantic.model.flat_quantities import flattened
from semantic.model.operation_rows import operation_named, terms_used_by
from semantic.ontology import load

from .anchors import Anchors, identities
from .background import Background
from .comparison import Comparison, Progress
from .embeddings import DEFAULT_MODEL, Embedder, open_model
from .languages import language_warnings
from .operations import Counterparts, OperationComparison, are_apis, find_counterparts
from .proposals import propose
from .scopes import Scopes, narrowed
from .scoring import OPERATION_WEIGHTS, TERM_WEIGHTS, fitted_weights
from .term_vectors import CenteredEmbedder


def align(
    source: Ontology,
    target: Ontology,
    *,
    model: str | PathLike[str] | None = DEFAULT_MODEL,
    background: Iterable[Ontology | str | PathLike[str]] = (),
    decisions: Iterable[Alignment] = (),
    operations: Iterable[str] | None = None,
    verify: bool = False,
    progress: Progress | None = None,
) -> Alignment:
    """Proposes an `Alignment`, whose mappings each have evidence and a status.

    `model` names an embedding model or its folder; with None, only words and structure count. `background` adds
    ontologies of synonyms to the bundled one. `decisions` are reviewed alignments: what people decided about this
    pair is kept, and their mappings through a third ontology count as evidence. `operations` names those of
    `source` to match, with their fields and replies; by default it is all. `verify` has HermiT check the result,
    which needs Java and the `reasoner` extra. `progress` is called with a stage, the work done and the work in all.
    """
    if not (isinstance(source, Ontology) and isinstance(target, Ontology)):
        raise SemanticError("bad-argument", "align takes two ontologies; read each file with semantic.load first")
    if not (progress is None or callable(progress)):
        raise SemanticError("bad-argument", "progress is a function of a stage, the work done and the work in all")
    extras = one_or_many(background, Ontology | PATH, "background holds ontologies or their paths")
    if verify:
        require_extra("reasoner", "owlready2", "the reasoner")
    reviewed = one_or_many(decisions, Alignment, "decisions holds alignments, as semantic.load_alignment gives them")
    names = None if operations is None else one_or_many(operations, str, "operations holds names of operations")
    chosen = None if names is None else {operation_named(source, name).iri for name in names}
    anchors = Anchors(source, target, reviewed)
    source, target = flattened(source), flattened(target)
    if source == target:
        return Alignment(
            (*anchors.with_decisions(identities(source, target)), *anchors.limited), source.name, target.name
        )
    known = Background(each if isinstance(each, Ontology) else load(each) for each in extras)
    embedder = None if model is None else open_model(model)
    with collector_paused():
        mappings, suggestions = _match(source, target, known, embedder, anchors, chosen, progress or (lambda *_: None))
    warnings = language_warnings(source, target, embedder)
    if verify:
        warnings += _reasoner_warnings(source, target, mappings)
    alignment = Alignment((*mappings, *anchors.limited), source.name, target.name, tuple(suggestions), tuple(warnings))
    return alignment.stamped(source, target)


def _match(
    source: Ontology,
    target: Ontology,
    known: Background,
    embedder: Embedder | None,
    anchors: Anchors,
    chosen: set[str] | None,
    progress: Progress,
) -> tuple[list[Mapping], list[Mapping]]:
    weights, priors = partial(fitted_weights, with_model=embedder is not None), anchors.priors()
    counterparts, scopes = Counterparts(), None
    if are_apis(source, target):
        embed = CenteredEmbedder(embedder, partial(progress, "embedding")) if embedder else None
        operations = OperationComparison(source, target, known, embed, priors)
        counterparts = find_counterparts(operations, weights(OPERATION_WEIGHTS), anchors, chosen)
        scopes = Scopes(source, target, counterparts.probabilities)
    elif chosen is not None:
        ancestors = (iri for each in chosen for generation in source.generations(each) for iri in generation)
        source = narrowed(source, [*terms_used_by(source, chosen), *ancestors])
    comparison = Comparison(source, target, known, embedder, priors, progress, scopes)
    return propose(comparison, weights(TERM_WEIGHTS), anchors, counterparts)


def rank_again(alignment: Alignment, source: Ontology, target: Ontology, operation: str, **options: Any) -> Alignment:
    """With new guesses at one operation's counterpart, in the light of all that has been decided since it was made.

    `operation` is an IRI of `source`, and `options` are `align`'s. No field is compared, so it is quick. Where the two
    sides are not whole APIs, or no operation has been decided on, nothing changes.
    """
    if not (are_apis(source, target) and any(row.source in source.concepts for row in alignment.decisions)):
        return alignment
    sides = (replace(side, properties={}) for side in (source, target))
    fresh = align(*sides, decisions=[alignment, *options.pop("decisions", ())], operations=[operation], **options)

    def is_guess(row: Mapping) -> bool:
        return row.source == operation and row.status == Status.REVIEW and not row.is_decision

    guesses = list(filter(is_guess, fresh))
    # A row that is proposed again stays as it was, with the evidence of its fields.
    known = {row.terms for row in alignment}
    stale = {row.terms for row in alignment if is_guess(row)} - {row.terms for row in guesses}
    mappings = (
        *(row for row in alignment if row.terms not in stale),
        *(row for row in guesses if row.terms not in known),
    )
    suggestions = (*filterfalse(is_guess, alignment.suggestions), *filter(is_guess, fresh.suggestions))
    return replace(alignment, mappings=mappings, suggestions=suggestions)


def rejudge(alignment: Alignment, source: Ontology, target: Ontology, **options: Any) -> Alignment:
    """Matches anew each row that an earlier release accepted by itself. `options` are `align`'s.

    The alignment must lead from `source` to `target`. No row is added, since a person may have deleted it.
    """
    if not (demoted := alignment.demoted):
        return alignment
    fresh = align(source, target, decisions=[alignment, *options.pop("decisions", ())], **options)
    judged = {(each.terms, each.relation): each for each in (*fresh.suggestions, *fresh)}

    def judged_again(row: Mapping) -> Mapping:
        evidence = (*(line for line in row.evidence if line != DEMOTED), f"{DOUBT}the matcher no longer proposes it")
        return judged.get((row.terms, row.relation)) or replace(row, evidence=evidence)

    return alignment.merged(map(judged_again, demoted))


def _reasoner_warnings(source: Ontology, target: Ontology, mappings: list[Mapping]) -> list[str]:
    from .repair.reasoner import unsatisfiable  # owlready2 is slow to import.

    live = [mapping for mapping in mappings if mapping.status != Status.REJECTED]
    return [f"HermiT finds that {iri} can have no member" for iri in unsatisfiable(source, target, live)]
