"""A person's word that constraints which can't be enforced need not be."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Concept, Field, Ontology, Unenforceable, ValueType
from semantic.model.wording import listing

from .warnings import CAUSES_SHOWN


def blocking_warnings(constraints: Iterable[Unenforceable]) -> tuple[str, ...]:
    """A line for each that is not waived, up to a limit."""
    lines = [each.warning for each in constraints if not each.waived]
    if len(lines) <= CAUSES_SHOWN:
        return tuple(lines)
    more = f"{len(lines) - CAUSES_SHOWN} more constraints can't be enforced; `semantic show` lists each concept's"
    return (*lines[:CAUSES_SHOWN], more)


def check_waivers(
    owner: str, constraints: Iterable[Unenforceable], names: Collection[str], file: str | None = None
) -> None:
    known = dict.fromkeys(each.name for each in constraints)
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known) or f"; it has {listing(known) or 'none'}"
            detail = f"{owner} has no unenforceable constraint {name[:200]!r} to waive{hint}"
            raise SemanticError(Code.UNKNOWN_CONSTRAINT, detail, file)


def with_waivers(ontology: Ontology, names: Collection[str]) -> Ontology:
    """Also takes back their warnings. A name that the ontology lacks does nothing."""
    if not any(each.name in names for each in ontology.unenforceable):
        return ontology
    known: dict[int, ValueType] = {}
    fields: dict[int, tuple[Field, ...]] = {}

    def marked(constraints: tuple[Unenforceable, ...]) -> tuple[Unenforceable, ...]:
        return tuple(replace(each, waived=True) if each.name in names else each for each in constraints)

    def in_value(value: ValueType) -> ValueType:
        if id(value) not in known:
            item, options = value.item and in_value(value.item), tuple(map(in_value, value.options))
            known[id(value)] = replace(value, unenforceable=marked(value.unenforceable), item=item, options=options)
        return known[id(value)]

    def in_concept(concept: Concept) -> Concept:
        if id(concept.fields) not in fields:
            fields[id(concept.fields)] = tuple(replace(own, value=in_value(own.value)) for own in concept.fields)
        return replace(
            concept,
            fields=fields[id(concept.fields)],
            other_fields=concept.other_fields and in_value(concept.other_fields),
            unenforceable=marked(concept.unenforceable),
        )

    stale = set(blocking_warnings(ontology.unenforceable))
    others = tuple(line for line in ontology.warnings if line not in stale)
    return replace(
        ontology,
        concepts={iri: in_concept(concept) for iri, concept in ontology.concepts.items()},
        warnings=blocking_warnings(marked(tuple(ontology.unenforceable))) + others,
    )
