"""Whether a composed row carries a field's values as the two legs would, which is tried with sample values.

It may not where the shared ontology adds a meaning of its own, as by labelled codes or a temperature difference.
"""

import math
from collections.abc import Iterator

from semantic._util.work_budget import unmetered
from semantic.errors import Code
from semantic.model import Concept, Field, Json
from semantic.model.content import NUMBERS, identity_of
from semantic.model.operation_rows import concepts_held

from ..compiler import Compiler
from ..context import CompileContext
from ..field_spec import FieldSpec
from ..state import dry_run
from .composition import RouteReading

# The shared ontology is no receiver. What it only lacks, or could not hold, says nothing of the two vendors.
_REFUSES_THE_MEANING = (Code.UNIT_MISMATCH, Code.AMBIGUOUS_UNIT, Code.UNALIGNED_VALUE)
_CLOSE = 1e-9
_SAFE = 2**53


@unmetered()
def field_needing_both_legs(
    direct: Compiler, route: RouteReading, concepts: tuple[Concept, Concept, Concept]
) -> str | None:
    """`concepts` are the sender's, the shared ontology's and the receiver's."""
    first, second = route.first.planner.compiler, route.second.planner.compiler
    for own, middle, theirs in _fields(direct, route, concepts):
        for value in _samples(own):
            halfway, codes = _carried(first, own, middle, value)
            relayed, codes = (None, codes) if codes else _carried(second, middle, theirs, halfway)
            delivered, direct_codes = _carried(direct, own, theirs, value)
            if codes and not direct_codes and not codes.isdisjoint(_REFUSES_THE_MEANING):
                return own.name
            if not codes and (direct_codes or not _are_close(relayed, delivered)):
                return own.name
    return None


def _fields(
    direct: Compiler, route: RouteReading, concepts: tuple[Concept, Concept, Concept]
) -> Iterator[tuple[FieldSpec, FieldSpec, FieldSpec]]:
    """Each field that the route carries, at any depth, as the three ontologies declare it."""
    sides = route.first.source, route.route.via, route.second.target
    roles = "sender", "receiver", "receiver"
    waiting, seen = [tuple(map(FieldSpec.root, sides, roles, concepts))], {tuple(each.iri for each in concepts)}
    for ours, shared, theirs in waiting:
        for own in ours.fields:
            middle = route.first.lookup.field(own, shared.fields, "")
            end = route.second.lookup.field(middle, theirs.fields, "") if isinstance(middle, Field) else None
            if not (isinstance(middle, Field) and isinstance(end, Field)):
                continue
            if direct.lookup.field(own, theirs.fields, "") != end or direct.lookup.is_own(own.iri, end.iri):
                continue
            specs = ours.member(own), shared.member(middle), theirs.member(end)
            yield specs
            for held in zip(*(concepts_held(spec.ontology, spec.type) for spec in specs), strict=False):
                if (key := tuple(each.iri for each in held)) not in seen:
                    seen.add(key)
                    waiting.append(tuple(map(FieldSpec.as_concept, specs, held)))


def _samples(spec: FieldSpec) -> Iterator[Json]:
    declared = spec.flat_type.element
    values: list[Json] = [choice.value for choice in declared.choices or ()]
    if declared.is_numeric and not values:
        values = [1, 20, *(int(edge) for edge in declared.interval if -_SAFE < edge < _SAFE)]
    return ([value] if spec.type.demands_array else value for value in values)


def _carried(compiler: Compiler, sender: FieldSpec, receiver: FieldSpec, value: Json) -> tuple[Json, set[str]]:
    context = CompileContext(approved=compiler.lookup.is_approved(sender.iri, receiver.iri))
    delivered, problems = dry_run(compiler.step(*compiler.lookup.with_temperature(sender, receiver), context), value)
    return delivered, {each.code for each in problems}


def _are_close(one: Json, other: Json) -> bool:
    """The sample was rounded halfway, and may have been put into a list."""
    if isinstance(one, list) or isinstance(other, list):
        return _are_close(*(each[0] if isinstance(each, list) and each else each or None for each in (one, other)))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_are_close(one[key], other[key]) for key in one)
    if isinstance(one, NUMBERS) and isinstance(other, NUMBERS):
        return math.isclose(one, other, rel_tol=_CLOSE, abs_tol=_CLOSE**2)
    return identity_of(one) == identity_of(other)
