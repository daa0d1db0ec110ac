"""The fields of an object that fits several options of an `anyOf` at once."""

from collections import defaultdict
from dataclasses import replace

from semantic.errors import Code
from semantic.model import Concept, Fault, Field, Kind, Ontology, ValueType


def combined_concept(ontology: Ontology, value: ValueType) -> Concept:
    """It has the first option's IRI. Each field keeps its own, and so its mappings.

    The type's assertion says which fields are required.
    """
    concepts = [concept for each in value.options if (concept := ontology.concepts.get(each.concept or ""))]
    by_name = defaultdict(list)
    for concept in concepts:
        for field in concept.fields:
            by_name[field.name].append(field)
    return Concept(
        iri=concepts[0].iri,
        name=" or ".join(concept.name for concept in concepts),
        fields=tuple(_shared(ontology, fields) for fields in by_name.values()),
        nested=True,
    )


def _shared(ontology: Ontology, fields: list[Field]) -> Field:
    first = replace(fields[0], required=False, default=None)
    if len({(field.unit, field.fault, ontology.fingerprint(field.iri)) for field in fields}) > 1:
        detail = f"its options describe {first.name} in different ways; send an object that fits one option alone"
        return replace(first, fault=Fault(Code.UNKNOWN_FIELD, detail))
    values = tuple(dict.fromkeys(field.value for field in fields))
    return first if len(values) == 1 else replace(first, value=ValueType(Kind.UNION, options=values))
