"""Chooses a pair's operations, and guesses and drafts what each needs in both directions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from semantic.drafting.guesses import guess_fields, guess_operations
from semantic.drafting.operation_rules import counterpart_of, redrafted, reply_ends
from semantic.errors import Code, SemanticError
from semantic.model import Concept, Mapping, Status
from semantic.model.operation_rows import operation_named, terms_used_by
from semantic.translator import Pair

from .counterparts import plain_guesses
from .pair_view import PairView
from .sheets import operation_sheet, reply_sheet


@dataclass(frozen=True, slots=True)
class Choice:
    operation: Concept
    counterpart: Concept | None = None


def read_choice(pair: Pair, text: str) -> Choice:
    """`NAME` or `NAME=NAME`. A name may itself hold `=`."""
    if "=" not in text or pair.source.named(text):
        return Choice(operation_named(pair.source, text.strip()))
    cuts = [(text[:at].strip(), text[at + 1 :].strip()) for at, sign in enumerate(text) if sign == "="]
    own, theirs = next((cut for cut in cuts if pair.source.named(cut[0])), cuts[0])
    return Choice(operation_named(pair.source, own), operation_named(pair.target, theirs))


def with_operations(pair: Pair, choices: Sequence[Choice], by: str, **options: Any) -> Pair:
    """All that people decided or wrote stays. `options` are `align`'s."""
    assert pair.manifest
    for choice in choices:
        if any(each.operation == choice.operation and each != choice for each in choices):
            raise SemanticError(Code.BAD_USAGE, f"{choice.operation.name} is chosen twice; it has one counterpart")
    operations = list({each.operation.iri: each.operation for each in choices}.values())
    names = (each.name if pair.source.named(each.name) == [each] else each.iri for each in operations)
    manifest = replace(pair.manifest, operations=tuple(dict.fromkeys((*pair.manifest.operations, *names))))
    pair = replace(pair, manifest=manifest)
    for choice in choices:
        if choice.counterpart:
            pair = _decided(pair, choice.operation, choice.counterpart, by)
    if open_ones := [each for each in operations if counterpart_of(pair, each)[0] is None]:
        found = guess_operations(pair.source, pair.target, pair.alignment, open_ones, **options)
        suggestions = tuple({each.key: each for each in (*pair.alignment.suggestions, *found.suggestions)}.values())
        pair = replace(pair, alignment=replace(pair.alignment, suggestions=suggestions).merged(found))
    matched: set[tuple[str, str]] = set()
    for operation in operations:
        pair = _with_guessed_fields(pair, operation, matched, options)
    return redrafted(_without_spare_guesses(pair), operations)


def _without_spare_guesses(pair: Pair) -> Pair:
    """Such as those for a candidate that was not taken."""
    ours = terms_used_by(pair.source, [each.iri for each in pair.operations])
    counterparts = (counterpart_of(pair, each)[0] for each in pair.operations)
    theirs = terms_used_by(pair.target, [each.iri for each in counterparts if each])
    rows = (row for row in pair.alignment if row.is_decision or row.source not in ours or row.target in theirs)
    return replace(pair, alignment=replace(pair.alignment, mappings=tuple(rows)))


def _decided(pair: Pair, operation: Concept, counterpart: Concept, by: str) -> Pair:
    confirmed = pair.translator.calls.target_of(operation.iri)
    if confirmed == counterpart:
        return pair
    if confirmed:
        detail = f"{operation.name} is already joined to {confirmed.name}; change that in a review, or in its rules"
        raise SemanticError(Code.WOULD_OVERWRITE, detail)
    row = Mapping(operation.iri, counterpart.iri, source_label=operation.name, target_label=counterpart.name)
    kept = tuple(each for each in pair.alignment if each.source != operation.iri or each.is_decision)
    suggestions = tuple(each for each in pair.alignment.suggestions if each.source != operation.iri)
    alignment = replace(pair.alignment, mappings=kept, suggestions=suggestions)
    return replace(pair, alignment=alignment.merged([row.decided(Status.ACCEPTED, by)]))


def _with_guessed_fields(
    pair: Pair, operation: Concept, matched: set[tuple[str, str]], options: dict[str, Any]
) -> Pair:
    counterpart, is_confirmed = counterpart_of(pair, operation)
    if counterpart is None:
        return pair
    reply = reply_ends(pair, operation, counterpart)
    is_sure = is_confirmed or any(
        row.terms == (operation.iri, counterpart.iri) and row.likely for row in pair.alignment
    )
    for own, theirs in [(operation, counterpart), *([reply[::-1]] if reply else [])]:
        if (own.iri, theirs.iri) not in matched:
            matched.add((own.iri, theirs.iri))
            guesses = guess_fields(pair.source, pair.target, pair.alignment, Mapping(own.iri, theirs.iri), **options)
            # They hold only if the operations are the same, so none is likely while that is in doubt.
            guesses = [each if is_sure else replace(each, likely=False) for each in guesses]
            pair = replace(pair, alignment=pair.alignment.merged(guesses))
    # A guess on an object brings its fields onto the sheet.
    while is_confirmed:
        sheets = [operation_sheet(PairView(pair), operation)]
        sheets += [reply_sheet(PairView(pair, backward=True), *reply)] if reply else []
        if not (guesses := [row for sheet in sheets for row in plain_guesses(sheet)]):
            break
        pair = replace(pair, alignment=pair.alignment.merged(guesses))
    return pair
